//! The ways to reach a server, and a plain byte pipe over each.

use std::any::Any;
use std::net::SocketAddr;
use std::sync::Arc;

use futures_util::{SinkExt, StreamExt};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpSocket;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use zoneline_proto::frame::Frame;
use zoneline_proto::{QUIC_ALPN, json};

/// How a client connects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Transport {
    Tcp,
    Tls,
    Ws,
    Wss,
    /// WebSocket, in the JSON form. The Rust client speaks binary here.
    Json,
    Quic,
}

/// Makes a test for each transport, from an `async fn(Transport)`.
#[macro_export]
macro_rules! on_every_transport {
    ($($test:ident),+ $(,)?) => {$(
        $crate::on_every_transport!(@cases $test: tcp Tcp, tls Tls, ws Ws, wss Wss, json Json, quic Quic);
    )+};
    (@cases $test:ident: $($name:ident $transport:ident),+) => {
        mod $test {$(
            #[tokio::test]
            async fn $name() {
                super::$test($crate::Transport::$transport).await;
            }
        )+}
    };
}

/// As [`on_every_transport`], for tests that use only the Rust client.
#[macro_export]
macro_rules! on_every_client_transport {
    ($($test:ident),+ $(,)?) => {$(
        $crate::on_every_transport!(@cases $test: tcp Tcp, tls Tls, ws Ws, wss Wss, quic Quic);
    )+};
}

/// An endpoint, and how to talk to it.
#[derive(Clone, Debug)]
pub struct Route {
    /// Which one.
    pub transport: Transport,
    /// The game's, or for WebSocket the HTTP one.
    pub address: SocketAddr,
    /// The server's certificate, as PEM.
    pub certificate: String,
}

impl From<SocketAddr> for Route {
    fn from(address: SocketAddr) -> Self {
        Self { transport: Transport::Tcp, address, certificate: String::new() }
    }
}

impl Route {
    /// For the Rust client.
    pub fn url(&self) -> String {
        let scheme = match self.transport {
            Transport::Tcp => "tcp",
            Transport::Tls => "tls",
            Transport::Ws | Transport::Json => "ws",
            Transport::Wss => "wss",
            Transport::Quic => "quic",
        };
        format!("{scheme}://{}", self.address)
    }

    /// Trusts the server's certificate alone.
    #[allow(deprecated, reason = "ring is the only provider in the build")]
    pub fn tls(&self) -> rustls::ClientConfig {
        let mut roots = rustls::RootCertStore::empty();
        roots.add(CertificateDer::from_pem_slice(self.certificate.as_bytes()).unwrap()).unwrap();
        rustls::ClientConfig::builder().with_root_certificates(roots).with_no_client_auth()
    }
}

pub(crate) trait Socket: Any + AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: Any + AsyncRead + AsyncWrite + Send + Unpin> Socket for T {}

/// It shares no code with the Rust client, and over QUIC it takes no datagrams.
pub(crate) enum Pipe {
    Stream(Box<dyn Socket>),
    WebSocket { stream: Box<WebSocketStream<Box<dyn Socket>>>, is_json: bool },
}

impl Pipe {
    /// With small receive buffers, so that not reading soon backs the server up.
    pub(crate) async fn open(route: &Route) -> Self {
        if route.transport == Transport::Quic {
            return Self::open_quic(route).await;
        }
        let socket = TcpSocket::new_v4().unwrap();
        socket.set_recv_buffer_size(65_536).unwrap();
        let stream = socket.connect(route.address).await.unwrap();
        stream.set_nodelay(true).unwrap();
        let mut stream: Box<dyn Socket> = Box::new(stream);
        if matches!(route.transport, Transport::Tls | Transport::Wss) {
            let tls = tokio_rustls::TlsConnector::from(Arc::new(route.tls()));
            stream = Box::new(tls.connect(route.address.ip().into(), stream).await.unwrap());
        }
        if matches!(route.transport, Transport::Tcp | Transport::Tls) {
            return Self::Stream(stream);
        }
        let upgraded = tokio_tungstenite::client_async(route.url() + "/ws", stream).await.unwrap();
        Self::WebSocket {
            stream: Box::new(upgraded.0),
            is_json: route.transport == Transport::Json,
        }
    }

    async fn open_quic(route: &Route) -> Self {
        let mut tls = route.tls();
        tls.alpn_protocols = vec![QUIC_ALPN.into()];
        let tls = quinn::crypto::rustls::QuicClientConfig::try_from(tls).unwrap();
        let mut config = quinn::ClientConfig::new(Arc::new(tls));
        let mut transport = quinn::TransportConfig::default();
        transport.datagram_receive_buffer_size(None).stream_receive_window(65_536u32.into());
        config.transport_config(Arc::new(transport));
        let endpoint = quinn::Endpoint::client(([127, 0, 0, 1], 0).into()).unwrap();
        let connection = endpoint.connect_with(config, route.address, "localhost").unwrap();
        let (sender, receiver) = connection.await.unwrap().open_bi().await.unwrap();
        Self::Stream(Box::new(tokio::io::join(receiver, sender)))
    }

    /// Over WebSocket that is one binary message, or a text for each frame that has a JSON form.
    pub(crate) async fn write(&mut self, mut bytes: &[u8]) -> Option<()> {
        match self {
            Self::Stream(stream) => {
                stream.write_all(bytes).await.ok()?;
                stream.flush().await.ok()
            }
            Self::WebSocket { stream, is_json } => {
                while let Ok(Some(frame)) = Frame::parse(bytes, usize::MAX)
                    && let Some(text) = json::from_frame(frame).filter(|_| *is_json)
                {
                    stream.feed(Message::text(text)).await.ok()?;
                    bytes = &bytes[frame.wire_bytes()..];
                }
                if !bytes.is_empty() {
                    stream.feed(Message::binary(bytes.to_vec())).await.ok()?;
                }
                stream.flush().await.ok()
            }
        }
    }

    /// `None` at the end.
    pub(crate) async fn read(&mut self, inbox: &mut Vec<u8>) -> Option<()> {
        match self {
            Self::Stream(stream) => {
                inbox.reserve(16_384);
                stream.read_buf(inbox).await.ok().filter(|&count| count > 0).map(drop)
            }
            Self::WebSocket { stream, .. } => {
                match stream.next().await?.ok()? {
                    Message::Text(text) => json::to_frame(&text, inbox).unwrap(),
                    Message::Binary(bytes) => inbox.extend(bytes),
                    _ => {}
                }
                Some(())
            }
        }
    }
}
