//! QUIC: frames on the one stream that the client opens, and motion in datagrams.
//!
//! quinn's drivers stay on the runtime that accepted the connection. Only these handles travel.

use std::io;
use std::net::UdpSocket;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use bytes::Bytes;
use futures_util::{Stream, stream};
use quinn::crypto::rustls::QuicServerConfig;
use quinn::{Endpoint, EndpointConfig, RecvStream, SendStream, ServerConfig, TransportConfig};
use zoneline_proto::{QUIC_ALPN, frame};

use super::buffer::{Buffer, frames};
use super::incoming::{End, INPUTS, Incoming, decode};
use crate::settings::Limits;

/// What quinn may hold for one connection, in each direction.
const WINDOW_BYTES: u32 = 256 << 10;
const DATAGRAM_BUFFER_BYTES: usize = 64 << 10;
const MAX_WAITING_HANDSHAKES: usize = 4096;
/// QUIC goes by the shorter idle timeout of the two sides, and a client's is often 30 s or less.
const KEEP_ALIVE_INTERVAL: Duration = Duration::from_secs(5);

/// Call it on the runtime that is to drive the endpoint.
pub(crate) fn endpoint(
    socket: UdpSocket,
    mut tls: rustls::ServerConfig,
    limits: &Limits,
) -> io::Result<Endpoint> {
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
    config.transport_config(Arc::new(transport)).max_incoming(MAX_WAITING_HANDSHAKES);
    Endpoint::new(EndpointConfig::default(), Some(config), socket, Arc::new(quinn::TokioRuntime))
}

pub(crate) struct Quic {
    connection: quinn::Connection,
    sender: SendStream,
    receiver: RecvStream,
    datagrams: Pin<Box<dyn Stream<Item = Bytes> + Send>>,
}

impl Quic {
    pub(crate) async fn accept(incoming: quinn::Incoming) -> io::Result<Self> {
        let connection = incoming.await?;
        let (sender, receiver) = connection.accept_bi().await?;
        let datagrams = stream::unfold(connection.clone(), async |connection| {
            Some((connection.read_datagram().await.ok()?, connection))
        });
        let datagrams = Box::pin(futures_util::StreamExt::fuse(datagrams));
        Ok(Self { connection, sender, receiver, datagrams })
    }

    pub(super) fn round_trip(&self) -> Duration {
        self.connection.rtt()
    }

    /// `None` if the client takes no datagrams.
    pub(super) fn datagram_bytes(&self) -> Option<usize> {
        self.connection.max_datagram_size()
    }

    /// One that cannot be sent counts as lost.
    pub(super) fn send_datagram(&self, frame: &[u8]) {
        let _ = self.connection.send_datagram(Bytes::copy_from_slice(frame));
    }

    /// Moves bytes of the stream to `inbox`, or else returns a datagram's input.
    pub(super) fn poll_read(
        &mut self,
        inbox: &mut Buffer,
        context: &mut Context<'_>,
    ) -> Poll<Result<Option<Incoming>, End>> {
        if let Poll::Ready(read) = inbox.poll_fill(&mut self.receiver, context) {
            return Poll::Ready(read.map(|()| None));
        }
        self.datagrams.as_mut().poll_next(context).map(|datagram| {
            let datagram = datagram.ok_or(End::Lost)?;
            // An empty one costs as much to take.
            inbox.filled += datagram.len().max(frame::HEADER_BYTES);
            let input = frames(&datagram)
                .next()
                .map(|(frame, _)| frame)
                .filter(|frame| frame.request_id == 0 && INPUTS.contains(&frame.opcode));
            Ok(input.map(decode))
        })
    }

    pub(super) fn poll_flush(
        &mut self,
        outbox: &mut Buffer,
        context: &mut Context<'_>,
    ) -> Poll<Result<(), End>> {
        outbox.poll_drain(&mut self.sender, context)
    }

    /// Waits for the client to close: closing first could discard the last frames.
    pub(super) async fn close(&mut self) -> Option<()> {
        self.sender.finish().ok()?;
        self.connection.closed().await;
        Some(())
    }
}
