//! The round trip that the kernel has measured on a TCP connection.

use std::time::Duration;

use tokio::net::TcpStream;

#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "no safe crate reads TCP_INFO")]
pub(super) fn of(stream: &TcpStream) -> Option<Duration> {
    use std::os::fd::AsRawFd;

    let mut size = size_of::<libc::tcp_info>() as libc::socklen_t;
    // SAFETY: the struct holds only integers, and the kernel writes at most `size` bytes of it.
    let (status, info) = unsafe {
        let mut info: libc::tcp_info = std::mem::zeroed();
        let (socket, place) = (stream.as_raw_fd(), (&raw mut info).cast());
        (libc::getsockopt(socket, libc::IPPROTO_TCP, libc::TCP_INFO, place, &raw mut size), info)
    };
    (status == 0).then(|| Duration::from_micros(info.tcpi_rtt.into()))
}

#[cfg(not(target_os = "linux"))]
pub(super) fn of(_: &TcpStream) -> Option<Duration> {
    None
}
