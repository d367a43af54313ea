//! An endpoint's UDP socket, to which any thread writes.

use std::io::{self, IoSliceMut};
use std::net::UdpSocket;
use std::time::Instant;

use quinn_proto::Transmit;
use quinn_udp::{EcnCodepoint, RecvMeta, UdpSocketState};

/// Thousands of clients share the one socket. Linux gives at most `net.core.rmem_max` and `wmem_max`.
const BUFFER_BYTES: usize = 4 << 20;

pub(super) struct Socket {
    udp: UdpSocket,
    pub(super) state: UdpSocketState,
    opened: Instant,
}

impl Socket {
    pub(super) fn new(udp: UdpSocket) -> io::Result<Self> {
        let state = UdpSocketState::new((&udp).into())?;
        // A system that refuses keeps its default.
        let _ = state.set_recv_buffer_size((&udp).into(), BUFFER_BYTES);
        let _ = state.set_send_buffer_size((&udp).into(), BUFFER_BYTES);
        Ok(Self { udp, state, opened: Instant::now() })
    }

    /// Microseconds since it opened, which fit an atomic.
    pub(super) fn time_of(&self, moment: Instant) -> u64 {
        (moment - self.opened).as_micros() as u64
    }

    pub(super) fn max_segments(&self) -> usize {
        self.state.max_gso_segments()
    }

    /// False if the system has no room for them yet. After any other failure they count as lost.
    pub(super) fn send(&self, transmit: &Transmit, packets: &[u8]) -> bool {
        let transmit = quinn_udp::Transmit {
            destination: transmit.destination,
            ecn: transmit.ecn.and_then(|ecn| EcnCodepoint::from_bits(ecn as u8)),
            contents: &packets[..transmit.size],
            segment_size: transmit.segment_size,
            src_ip: transmit.src_ip,
        };
        let sent = self.state.try_send((&self.udp).into(), &transmit);
        !sent.is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock)
    }

    pub(super) fn receive(
        &self,
        buffers: &mut [IoSliceMut<'_>],
        notes: &mut [RecvMeta],
    ) -> io::Result<usize> {
        self.state.recv((&self.udp).into(), buffers, notes)
    }
}
