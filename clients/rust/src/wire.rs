//! One connection, of any transport, as bytes in and bytes out.

use std::io;
use std::mem::MaybeUninit;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use futures_util::{SinkExt, Stream, StreamExt, stream};
use quinn::crypto::rustls::QuicClientConfig;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::{WebSocketStream, client_async_with_config};
use zoneline_proto::QUIC_ALPN;
use zoneline_proto::frame::Frame;

use crate::Error;
use crate::endpoint::{Endpoint, Scheme};

const READ_BYTES: usize = 32_768;
/// The library clears this much before every read.
const WEBSOCKET_READ_BYTES: usize = 2048;

pub(crate) trait Socket: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Socket for T {}

pub(crate) enum Wire {
    Stream(Box<dyn Socket>),
    WebSocket(Box<WebSocketStream<Box<dyn Socket>>>),
    Quic(Box<Quic>),
}

pub(crate) struct Quic {
    connection: quinn::Connection,
    sender: quinn::SendStream,
    receiver: quinn::RecvStream,
    datagrams: Pin<Box<dyn Stream<Item = Bytes> + Send>>,
}

impl Wire {
    pub(crate) async fn open(endpoint: &Endpoint, roots_pem: Option<&[u8]>) -> Result<Self, Error> {
        if endpoint.scheme == Scheme::Quic {
            return Ok(Self::Quic(Box::new(Quic::open(endpoint, roots_pem).await?)));
        }
        let socket = TcpStream::connect((&*endpoint.host, endpoint.port)).await?;
        socket.set_nodelay(true)?;
        let socket: Box<dyn Socket> = if endpoint.is_encrypted() {
            let tls = TlsConnector::from(Arc::new(endpoint.tls_config(roots_pem)?));
            Box::new(tls.connect(endpoint.server_name()?, socket).await?)
        } else {
            Box::new(socket)
        };
        if matches!(endpoint.scheme, Scheme::Tcp | Scheme::Tls) {
            return Ok(Self::Stream(socket));
        }
        let config = WebSocketConfig::default().read_buffer_size(WEBSOCKET_READ_BYTES);
        let upgraded = client_async_with_config(endpoint.to_string(), socket, Some(config)).await;
        Ok(Self::WebSocket(Box::new(upgraded.map_err(io::Error::other)?.0)))
    }

    /// Adds to `inbox`, and returns how many bytes that took on the wire.
    pub(crate) fn poll_read(
        &mut self,
        inbox: &mut Vec<u8>,
        context: &mut Context<'_>,
    ) -> Poll<Result<usize, Error>> {
        let source: &mut (dyn AsyncRead + Unpin) = match self {
            Self::Stream(socket) => socket,
            Self::Quic(quic) => &mut quic.receiver,
            Self::WebSocket(websocket) => {
                return websocket.poll_next_unpin(context).map(|message| match message {
                    Some(Ok(Message::Binary(bytes))) => {
                        inbox.extend_from_slice(&bytes);
                        Ok(bytes.len() + websocket_header_bytes(bytes.len()))
                    }
                    Some(Ok(Message::Close(_))) | None => Err(Error::Closed),
                    Some(Ok(_)) => Ok(0),
                    Some(Err(error)) => Err(io::Error::other(error).into()),
                });
            }
        };
        let mut space = [MaybeUninit::uninit(); READ_BYTES];
        let mut chunk = ReadBuf::uninit(&mut space);
        ready!(Pin::new(source).poll_read(context, &mut chunk))?;
        inbox.extend_from_slice(chunk.filled());
        Poll::Ready(Some(chunk.filled().len()).filter(|&count| count > 0).ok_or(Error::Closed))
    }

    /// `unsent` holds whole frames, unless this has left a part of one.
    pub(crate) fn poll_flush(
        &mut self,
        unsent: &mut Vec<u8>,
        context: &mut Context<'_>,
    ) -> Poll<io::Result<()>> {
        let sink: &mut (dyn AsyncWrite + Unpin) = match self {
            Self::Stream(socket) => socket,
            Self::Quic(quic) => &mut quic.sender,
            Self::WebSocket(websocket) => {
                // A frame to a message, since the server bounds a message's size.
                while let Ok(Some(frame)) = Frame::parse(unsent, usize::MAX) {
                    ready!(websocket.poll_ready_unpin(context)).map_err(io::Error::other)?;
                    let message = Message::Binary(unsent.drain(..frame.wire_bytes()).collect());
                    websocket.start_send_unpin(message).map_err(io::Error::other)?;
                }
                return websocket.poll_flush_unpin(context).map_err(io::Error::other);
            }
        };
        while !unsent.is_empty() {
            match ready!(Pin::new(&mut *sink).poll_write(context, unsent))? {
                0 => return Poll::Ready(Err(io::ErrorKind::WriteZero.into())),
                count => drop(unsent.drain(..count)),
            }
        }
        Pin::new(sink).poll_flush(context)
    }

    /// False if this transport has no datagrams.
    pub(crate) fn send_datagram(&self, frame: &[u8]) -> bool {
        let Self::Quic(quic) = self else { return false };
        quic.connection.send_datagram(Bytes::copy_from_slice(frame)).is_ok()
    }

    pub(crate) fn next_datagram(&mut self, context: &mut Context<'_>) -> Option<Bytes> {
        let Self::Quic(quic) = self else { return None };
        let Poll::Ready(datagram) = quic.datagrams.poll_next_unpin(context) else { return None };
        datagram
    }
}

impl Quic {
    async fn open(endpoint: &Endpoint, roots_pem: Option<&[u8]>) -> Result<Self, Error> {
        let mut tls = endpoint.tls_config(roots_pem)?;
        tls.alpn_protocols = vec![QUIC_ALPN.into()];
        let tls = QuicClientConfig::try_from(tls).map_err(io::Error::other)?;
        let config = quinn::ClientConfig::new(Arc::new(tls));
        // UDP gives no quick refusal to go on from, and `localhost` often names ::1 first.
        let addresses = tokio::net::lookup_host((&*endpoint.host, endpoint.port)).await?;
        let server = addresses.min_by_key(SocketAddr::is_ipv6);
        let server = server.ok_or(io::Error::from(io::ErrorKind::NotFound))?;
        let own: SocketAddr = match server {
            SocketAddr::V4(_) => (Ipv4Addr::UNSPECIFIED, 0).into(),
            SocketAddr::V6(_) => (Ipv6Addr::UNSPECIFIED, 0).into(),
        };
        let connecting = quinn::Endpoint::client(own)?.connect_with(config, server, &endpoint.host);
        let connection = connecting.map_err(io::Error::other)?.await.map_err(io::Error::from)?;
        let (sender, receiver) = connection.open_bi().await.map_err(io::Error::from)?;
        let datagrams = stream::unfold(connection.clone(), async |connection| {
            Some((connection.read_datagram().await.ok()?, connection))
        });
        Ok(Self { connection, sender, receiver, datagrams: Box::pin(datagrams.fuse()) })
    }
}

fn websocket_header_bytes(payload_bytes: usize) -> usize {
    match payload_bytes {
        0..126 => 2,
        126..65_536 => 4,
        _ => 10,
    }
}
