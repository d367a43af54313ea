//! A QUIC port: it hands each packet to its connection, lets new ones in, and keeps their timers.

use std::io::{self, ErrorKind, IoSliceMut};
use std::net::{IpAddr, UdpSocket};
use std::sync::Arc;
use std::task::Waker;
use std::time::{Duration, Instant};

use bytes::BytesMut;
use quinn_proto::crypto::rustls::QuicServerConfig;
use quinn_proto::{
    Connection, ConnectionHandle, DatagramEvent, EcnCodepoint, EndpointConfig, Incoming,
    RandomConnectionIdGenerator, ServerConfig, TransportConfig,
};
use quinn_udp::{BATCH_SIZE, RecvMeta};
use tokio::io::Interest;
use tokio::sync::watch;
use zoneline_proto::QUIC_ALPN;

use super::Handshake;
use super::peer::Peer;
use super::socket::Socket;
use crate::settings::Limits;

/// What quinn may hold for one connection, in each direction.
const WINDOW_BYTES: u32 = 256 << 10;
const DATAGRAM_BUFFER_BYTES: usize = 64 << 10;
/// QUIC goes by the shorter idle timeout of the two sides, and a client's is often 30 s or less.
const KEEP_ALIVE_INTERVAL: Duration = Duration::from_secs(5);
/// How often the timers are looked at. A busy endpoint reads no more often either, since being
/// woken costs more than a packet does.
const ROUND: Duration = Duration::from_millis(5);
const BUSY_PACKETS_A_ROUND: usize = 8;
/// Then the timers and the lobby get their turn.
const BATCHES_A_TURN: usize = 32;

pub(crate) struct Endpoint {
    protocol: quinn_proto::Endpoint,
    socket: Arc<Socket>,
    /// The same socket, for waiting on.
    watched: tokio::net::UdpSocket,
    /// By handle. Each is counted by the gate, until a moment before it goes.
    peers: Vec<Option<Arc<Peer>>>,
    /// Woken together, so that each zone's thread wakes once.
    owners_with_news: Vec<Waker>,
    answer: Vec<u8>,
}

impl Endpoint {
    /// Call it on the runtime that is to run it.
    pub(crate) fn new(
        udp: UdpSocket,
        tls: rustls::ServerConfig,
        limits: &Limits,
    ) -> io::Result<Self> {
        let socket = Arc::new(Socket::new(udp.try_clone()?)?);
        let (config, server) = (Arc::new(endpoint_config()), Arc::new(server_config(tls, limits)?));
        Ok(Self {
            protocol: quinn_proto::Endpoint::new(
                config,
                Some(server),
                !socket.state.may_fragment(),
                None,
            ),
            socket,
            watched: tokio::net::UdpSocket::from_std(udp)?,
            peers: Vec::new(),
            owners_with_news: Vec::new(),
            answer: Vec::new(),
        })
    }

    /// For each client that has proved its address, `admit` returns what is to take it, if anything.
    /// Once the sender of `is_open` is gone it drops `admit`, and ends with its last connection.
    pub(crate) async fn run<Take: FnOnce(Handshake)>(
        mut self,
        mut is_open: watch::Receiver<()>,
        admit: impl FnMut(IpAddr) -> Option<Take>,
    ) {
        let mut admit = Some(admit);
        let packet_bytes = self.protocol.config().get_max_udp_payload_size() as usize;
        let mut room = vec![0; packet_bytes * self.socket.state.gro_segments() * BATCH_SIZE];
        let (mut round_ends, mut packets, mut is_busy, mut has_peers) =
            (Instant::now(), 0, false, false);
        while has_peers || admit.is_some() {
            tokio::select! {
                biased;
                _ = self.watched.readable() => {}
                () = tokio::time::sleep_until(round_ends.into()), if has_peers => {}
                _ = is_open.changed(), if !has_peers => {}
            }
            admit.take_if(|_| is_open.has_changed().is_err());
            let (received, has_more) = self.receive(&mut room, |from| admit.as_mut()?(from));
            packets += received;
            if round_ends <= Instant::now() || !has_peers {
                has_peers = self.run_timers();
                is_busy = std::mem::take(&mut packets) >= BUSY_PACKETS_A_ROUND;
                round_ends = Instant::now() + ROUND;
            }
            self.owners_with_news.drain(..).for_each(Waker::wake);
            if is_busy && !has_more {
                // Any wait of the runtime's would end with the next packet.
                std::thread::sleep(round_ends.saturating_duration_since(Instant::now()));
            }
            tokio::task::yield_now().await;
        }
    }

    /// Returns how many packets it took, and whether it left any.
    fn receive<Take: FnOnce(Handshake)>(
        &mut self,
        room: &mut [u8],
        mut admit: impl FnMut(IpAddr) -> Option<Take>,
    ) -> (usize, bool) {
        let mut buffers: Vec<_> =
            room.chunks_mut(room.len() / BATCH_SIZE).map(IoSliceMut::new).collect();
        let (mut notes, mut received) = ([RecvMeta::default(); BATCH_SIZE], 0);
        for _ in 0..BATCHES_A_TURN {
            let read = || self.socket.receive(&mut buffers, &mut notes);
            let count = match self.watched.try_io(Interest::READABLE, read) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => return (received, false),
                // Any other is about one packet, such as an earlier one that came back.
                count => count.unwrap_or(0),
            };
            let now = Instant::now();
            for (note, buffer) in notes.iter().zip(&buffers).take(count) {
                for packet in buffer[..note.len].chunks(note.stride.max(1)) {
                    self.take_packet(packet.into(), note, now, &mut admit);
                    received += 1;
                }
            }
        }
        (received, true)
    }

    fn take_packet<Take: FnOnce(Handshake)>(
        &mut self,
        packet: BytesMut,
        from: &RecvMeta,
        now: Instant,
        admit: impl FnOnce(IpAddr) -> Option<Take>,
    ) {
        let ecn = from.ecn.and_then(|ecn| EcnCodepoint::from_bits(ecn as u8));
        self.answer.clear();
        let answer = match self.protocol.handle(
            now,
            from.addr,
            from.dst_ip,
            ecn,
            packet,
            &mut self.answer,
        ) {
            Some(DatagramEvent::ConnectionEvent(handle, event)) => {
                return self.drive(handle, |connection| connection.handle_event(event));
            }
            // A forged source address must not hold a permit.
            Some(DatagramEvent::NewConnection(incoming))
                if !incoming.remote_address_validated() =>
            {
                let retry = self.protocol.retry(incoming, &mut self.answer);
                retry.map_err(|error| self.protocol.ignore(error.into_incoming())).ok()
            }
            Some(DatagramEvent::NewConnection(incoming)) => match admit(from.addr.ip()) {
                Some(take) => self.accept(incoming, now).map(take).err().flatten(),
                None => Some(self.protocol.refuse(incoming, &mut self.answer)),
            },
            Some(DatagramEvent::Response(answer)) => Some(answer),
            None => None,
        };
        answer.iter().for_each(|answer| _ = self.socket.send(answer, &self.answer));
    }

    fn accept(
        &mut self,
        incoming: Incoming,
        now: Instant,
    ) -> Result<Handshake, Option<quinn_proto::Transmit>> {
        let accepted = self.protocol.accept(incoming, now, &mut self.answer, None);
        let (handle, connection) = accepted.map_err(|error| error.response)?;
        let peer = Arc::new(Peer::new(connection, self.socket.clone()));
        self.peers.resize(self.peers.len().max(handle.0 + 1), None);
        self.peers[handle.0] = Some(peer.clone());
        self.drive(handle, |_| {});
        Ok(Handshake(peer))
    }

    /// Returns whether there is any connection.
    fn run_timers(&mut self) -> bool {
        let now = Instant::now();
        let socket_time = self.socket.time_of(now);
        for index in 0..self.peers.len() {
            if self.peers[index].as_ref().is_some_and(|peer| peer.is_due(socket_time)) {
                self.drive(ConnectionHandle(index), |connection| connection.handle_timeout(now));
            }
        }
        self.protocol.open_connections() > 0
    }

    /// Carries out all that follows from `change`.
    fn drive(&mut self, handle: ConnectionHandle, change: impl FnOnce(&mut Connection)) {
        let Some(Some(peer)) = self.peers.get(handle.0) else { return };
        let (mut state, mut is_drained) = (peer.state(), false);
        change(&mut state.connection);
        while let Some(event) = state.connection.poll_endpoint_events() {
            is_drained |= event.is_drained();
            if let Some(answer) = self.protocol.handle_event(handle, event) {
                state.connection.handle_event(answer);
            }
        }
        self.owners_with_news.extend(state.take_news());
        drop(state);
        peer.transmit();
        if is_drained {
            self.peers[handle.0] = None;
        }
    }
}

/// The default connection ids have 24 bits of chance, and that of a retry is not checked against
/// those in use. Among a thousand clients, one handshake in a few thousand would never end.
fn endpoint_config() -> EndpointConfig {
    let mut config = EndpointConfig::default();
    config.cid_generator(|| Box::new(RandomConnectionIdGenerator::new(8)));
    config
}

fn server_config(mut tls: rustls::ServerConfig, limits: &Limits) -> io::Result<ServerConfig> {
    tls.alpn_protocols = vec![QUIC_ALPN.into()];
    let mut transport = TransportConfig::default();
    transport
        .max_concurrent_bidi_streams(1u8.into())
        .max_concurrent_uni_streams(0u8.into())
        .stream_receive_window(WINDOW_BYTES.into())
        .receive_window(WINDOW_BYTES.into())
        .send_window(WINDOW_BYTES.into())
        .datagram_receive_buffer_size(Some(DATAGRAM_BUFFER_BYTES))
        .datagram_send_buffer_size(DATAGRAM_BUFFER_BYTES)
        .keep_alive_interval(Some(KEEP_ALIVE_INTERVAL.min(limits.idle() / 10)))
        // The server's own idle limit comes first, and says why.
        .max_idle_timeout((limits.idle() * 2).try_into().ok());
    let tls = QuicServerConfig::try_from(tls).map_err(io::Error::other)?;
    let mut config = ServerConfig::with_crypto(Arc::new(tls));
    config.transport_config(Arc::new(transport));
    Ok(config)
}
