//! The game endpoints: from a new socket, through its handshakes, to the lobby.
//!
//! Whichever endpoint a client connects to, the lobby sends it to its own zone.

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};
use tokio_rustls::TlsAcceptor;
use zoneline_model::{ErrorCode, Refusal};
use zoneline_proto::{SError, frame};

use super::accounts::Accounts;
use super::http::{self, Visitor};
use super::lobby::Lobby;
use super::warnings::Warnings;
use crate::net::{
    Connection, Permit, QuicEndpoint, QuicHandshake, Stream, Wire, read_proxy_header,
};

/// Out of file descriptors, `accept` fails at once and would spin.
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(100);
/// A peek cannot wait for more bytes than are there.
const PEEK_PAUSE: Duration = Duration::from_millis(20);
const TLS_REQUIRED: Refusal =
    Refusal::fixed(ErrorCode::TlsRequired, "this server takes only encrypted connections");

/// A game client's connection, and by when it must log in. `None` if it has had its answer.
type Opened = io::Result<Option<(Wire, Permit, Instant)>>;

/// What a TCP port speaks, with or without TLS.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Speaks {
    Frames,
    Http,
}

#[derive(Clone)]
pub(super) struct Acceptor {
    pub(super) accounts: Arc<Accounts>,
    pub(super) tls: TlsAcceptor,
    pub(super) stopping: watch::Receiver<bool>,
}

impl Acceptor {
    pub(super) async fn admit_tcp(self, listener: TcpListener, speaks: Speaks) {
        let (services, warnings) = (&self.accounts.services, Warnings::default());
        loop {
            let (socket, from) = accept(&listener, &warnings).await;
            let (settings, from) = (services.settings(), from.ip());
            let proxy = (settings.server.is_proxy(from)
                && (speaks == Speaks::Http || settings.server.proxy_protocol))
                .then_some(from);
            let permit = match proxy {
                Some(_) => services.gate.admit_unknown(&settings.limits),
                None => services.gate.admit(from, &settings),
            };
            match permit {
                Ok(permit) => {
                    let (acceptor, warnings) = (self.clone(), warnings.clone());
                    self.greet(permit, async move |permit, deadline| {
                        let visitor = Visitor { permit, deadline, proxy, warnings };
                        acceptor.open(socket, speaks, visitor).await
                    });
                }
                Err(why) => {
                    warnings.turned_away(format_args!("{why} ({from})"));
                    say_no(socket, speaks, &why);
                }
            }
        }
    }

    /// It takes new clients until the sender of `is_open` is gone, and then serves those that it has.
    pub(super) async fn admit_quic(self, endpoint: QuicEndpoint, is_open: watch::Receiver<()>) {
        let warnings = Warnings::default();
        let admit = move |from| {
            let (acceptor, services) = (self.clone(), &self.accounts.services);
            let permit = services.gate.admit(from, &services.settings());
            let permit = permit
                .inspect_err(|why| warnings.turned_away(format_args!("{why} ({from})")))
                .ok()?;
            Some(move |handshake: QuicHandshake| {
                acceptor.greet(permit, async |permit, deadline| {
                    let quic = timeout_at(deadline, handshake.finish()).await??;
                    Ok(Some((Wire::Quic(Box::new(quic)), permit, deadline)))
                })
            })
        };
        endpoint.run(is_open, admit).await
    }

    /// The handshakes and the login share one deadline.
    fn greet<F>(&self, permit: Permit, handshake: impl FnOnce(Permit, Instant) -> F)
    where
        F: Future<Output = Opened> + Send + 'static,
    {
        let (accounts, mut stopping) = (self.accounts.clone(), self.stopping.clone());
        let limits = accounts.services.settings().limits;
        let handshake = Box::pin(handshake(permit, Instant::now() + limits.time_to_log_in()));
        tokio::spawn(async move {
            let opened = tokio::select! {
                opened = handshake => opened,
                _ = stopping.wait_for(|&stopping| stopping) => return,
            };
            match opened {
                Ok(Some((wire, permit, deadline))) => {
                    let connection = Connection::new(wire, limits, Some(permit));
                    Lobby::new(connection, accounts, stopping, deadline).run().await;
                }
                Ok(None) => {}
                Err(cause) => tracing::debug!(%cause, "a handshake failed"),
            }
        });
    }

    async fn open(&self, mut socket: TcpStream, speaks: Speaks, mut visitor: Visitor) -> Opened {
        let (services, deadline) = (&self.accounts.services, visitor.deadline);
        let settings = services.settings();
        let refuse = async |stream, why: Refusal| {
            let connection = Connection::new(Wire::Stream(stream), settings.limits, None);
            connection.close(why.into(), Vec::new()).await;
            Ok(None)
        };
        socket.set_nodelay(true)?;
        if let (Speaks::Frames, Some(proxy)) = (speaks, visitor.proxy) {
            let client = client_behind(proxy, &mut socket, &visitor.warnings);
            let client = timeout_at(deadline, client).await??;
            if let Err(why) = visitor.permit.count_for(client, &settings) {
                visitor.warnings.turned_away(format_args!("{why} ({client})"));
                return refuse(Stream::clear(socket), why).await;
            }
        }
        // A client that says nothing is told so by the lobby, in clear.
        let is_tls = timeout_at(deadline, starts_tls(&socket)).await.unwrap_or(Ok(false))?;
        let stream = if is_tls {
            timeout_at(deadline, Stream::encrypted(socket, &self.tls)).await??
        } else {
            Stream::clear(socket)
        };
        let is_allowed = is_tls || services.settings().tls.takes_clear();
        let wire = match speaks {
            Speaks::Http => http::serve(stream, services, is_allowed, &mut visitor).await?,
            Speaks::Frames if is_allowed => Some(Wire::Stream(stream)),
            Speaks::Frames => return refuse(stream, TLS_REQUIRED).await,
        };
        Ok(wire.map(|wire| (wire, visitor.permit, visitor.deadline)))
    }
}

pub(super) async fn accept(listener: &TcpListener, warnings: &Warnings) -> (TcpStream, SocketAddr) {
    loop {
        match listener.accept().await {
            Ok(accepted) => return accepted,
            Err(error) => warnings.turned_away(error),
        }
        tokio::time::sleep(PAUSE_AFTER_ERROR).await;
    }
}

/// Whom the PROXY header names, or else the proxy itself.
async fn client_behind(
    proxy: IpAddr,
    socket: &mut TcpStream,
    warnings: &Warnings,
) -> io::Result<IpAddr> {
    let client = read_proxy_header(socket).await.inspect_err(|error| {
        if error.kind() == io::ErrorKind::InvalidData {
            warnings.turned_away(format_args!("{proxy} is in server.proxies, but {error}"));
        }
    });
    Ok(client?.unwrap_or(proxy))
}

/// Read as a frame, the start of a TLS handshake would be a first request of over 64 KiB.
async fn starts_tls(socket: &TcpStream) -> io::Result<bool> {
    let mut start = [0; 3];
    loop {
        let count = socket.peek(&mut start).await?;
        match start[..count] {
            [0x16] | [0x16, 3] => tokio::time::sleep(PEEK_PAUSE).await,
            [0x16, 3, 1..=4] => return Ok(true),
            _ => return Ok(false),
        }
    }
}

/// A courtesy only. tokio would not write before it has polled the socket.
pub(super) fn say_no(socket: TcpStream, speaks: Speaks, why: &Refusal) {
    let bytes = match speaks {
        Speaks::Frames => frame::to_bytes(0, &SError { closing: true, ..why.to_wire() }),
        Speaks::Http => format!("HTTP/1.0 503 Service Unavailable\r\n\r\n{why}\n").into_bytes(),
    };
    let _ = socket.into_std().and_then(|mut socket| io::Write::write(&mut socket, &bytes));
}
