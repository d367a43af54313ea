//! A client's own address, as a proxy in front tells it.

use std::io;
use std::net::{IpAddr, SocketAddr};

use proxy_header::{ParseConfig, ProxyHeader};
use tokio::io::AsyncReadExt;
use tokio::net::TcpStream;

const VERSION_1: &[u8] = b"PROXY ";
const VERSION_2: &[u8] = b"\r\n\r\n\0\r\nQUIT\n";
const MAX_VERSION_1_BYTES: usize = 107;
const PEEK_BYTES: usize = 512;

/// Takes a PROXY header off the socket, and no byte more. `None` is the proxy's own connection,
/// such as a health check. A bad header is `InvalidData`.
pub(crate) async fn read_proxy_header(socket: &mut TcpStream) -> io::Result<Option<IpAddr>> {
    let (mut header, mut chunk) = (Vec::new(), [0; PEEK_BYTES]);
    loop {
        let (taken, count) = (header.len(), socket.peek(&mut chunk).await?);
        if count == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        header.extend_from_slice(&chunk[..count]);
        let parsed = parse(&header)?;
        let length = parsed.map_or(header.len(), |(_, length)| length);
        socket.read_exact(&mut chunk[..length - taken]).await?;
        if let Some((client, _)) = parsed {
            return Ok(client);
        }
    }
}

/// The client and the header's length, once it is whole.
fn parse(bytes: &[u8]) -> io::Result<Option<(Option<IpAddr>, usize)>> {
    let bad = |why| io::Error::new(io::ErrorKind::InvalidData, why);
    // The parser would wait for more of these, which may never come.
    let may_be = |start: &[u8]| bytes.iter().zip(start).all(|(byte, wanted)| byte == wanted);
    if !may_be(VERSION_1) && !may_be(VERSION_2) {
        return Err(bad("it sent no PROXY header"));
    }
    let is_line = bytes.starts_with(VERSION_1);
    match ProxyHeader::parse(bytes, ParseConfig { include_tlvs: false, ..ParseConfig::default() }) {
        Ok((header, length)) if !is_line || length <= MAX_VERSION_1_BYTES => {
            Ok(Some((header.proxied_address().map(|address| address.source.ip()), length)))
        }
        Err(proxy_header::Error::BufferTooShort) if !(is_line && bytes.contains(&b'\n')) => {
            Ok(None)
        }
        _ => Err(bad("its PROXY header is malformed")),
    }
}

/// The client in the lines of `X-Forwarded-For`, or `None` if they are malformed.
///
/// Each proxy appends whom it heard from. So the client is the last address that is no proxy's,
/// and whatever stands before that is the client's own claim.
pub(crate) fn forwarded_client<'a>(
    lines: impl DoubleEndedIterator<Item = &'a [u8]>,
    is_proxy: impl Fn(IpAddr) -> bool,
) -> Option<IpAddr> {
    let mut client = None;
    for entry in lines.rev().flat_map(|line| line.rsplit(|&byte| byte == b',')) {
        let address = *client.insert(parse_address(str::from_utf8(entry).ok()?.trim())?);
        if !is_proxy(address) {
            break;
        }
    }
    client
}

/// Some proxies add the port, or brackets.
fn parse_address(text: &str) -> Option<IpAddr> {
    let bare = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(text);
    bare.parse().or_else(|_| text.parse().map(|address: SocketAddr| address.ip())).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_client_is_the_last_address_that_is_no_proxy() {
        let cases: [(&[&[u8]], _); 9] = [
            (&[b"192.0.2.1"], Some("192.0.2.1")),
            (&[b"192.0.2.9, 192.0.2.1,10.0.0.1"], Some("192.0.2.1")),
            (&[b"192.0.2.9", b"192.0.2.1:4000", b"10.0.0.1"], Some("192.0.2.1")),
            (&[b"\xff nonsense, [2001:db8::1]:4000"], Some("2001:db8::1")),
            (&[b"[2001:db8::1]"], Some("2001:db8::1")),
            (&[b"10.0.0.2, 10.0.0.1"], Some("10.0.0.2")),
            (&[b"192.0.2.9, unknown"], None),
            (&[b"192.0.2.9,"], None),
            (&[b"unknown, 10.0.0.1"], None),
        ];
        for (lines, client) in cases {
            let is_proxy = |address: IpAddr| address.to_string().starts_with("10.");
            let found = forwarded_client(lines.iter().copied(), is_proxy);
            assert_eq!(found, client.map(|client| client.parse().unwrap()), "{lines:?}");
        }
    }
}
