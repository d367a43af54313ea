//! The game endpoints: from a new socket, through its handshakes, to the lobby.
//!
//! Whichever endpoint a client connects to, the lobby sends it to its own zone.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};
use tokio_rustls::TlsAcceptor;
use zoneline_model::{ErrorCode, Refusal};
use zoneline_proto::{SError, frame};

use super::accounts::Accounts;
use super::http;
use super::lobby::Lobby;
use crate::net::{Connection, Permit, Quic, Stream, Wire};

/// Out of file descriptors, `accept` fails at once and would spin.
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(100);
const WARNING_INTERVAL: Duration = Duration::from_secs(10);
/// A peek cannot wait for more bytes than are there.
const PEEK_PAUSE: Duration = Duration::from_millis(20);
const TLS_REQUIRED: Refusal =
    Refusal::fixed(ErrorCode::TlsRequired, "this server takes only encrypted connections");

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

/// Keeps a lasting trouble to a line of log now and then.
#[derive(Default)]
struct Warnings(Option<Instant>);

impl Warnings {
    fn turned_away(&mut self, cause: impl std::fmt::Display) {
        if self.0.is_none_or(|at| at.elapsed() >= WARNING_INTERVAL) {
            self.0 = Some(Instant::now());
            tracing::warn!(%cause, "turning connections away");
        }
    }
}

impl Acceptor {
    pub(super) async fn admit_tcp(self, listener: TcpListener, speaks: Speaks) {
        let mut warnings = Warnings::default();
        loop {
            let (stream, from) = match listener.accept().await {
                Ok(accepted) => accepted,
                Err(error) => {
                    warnings.turned_away(error);
                    tokio::time::sleep(PAUSE_AFTER_ERROR).await;
                    continue;
                }
            };
            match self.take_permit(from) {
                Ok(permit) => {
                    let acceptor = self.clone();
                    self.greet(permit, async move |deadline| {
                        acceptor.open(stream, speaks, deadline).await
                    });
                }
                Err(why) => {
                    warnings.turned_away(format_args!("{why} ({})", from.ip()));
                    say_no(stream, speaks, &why);
                }
            }
        }
    }

    /// Run it on the runtime that drives `endpoint`.
    pub(super) async fn admit_quic(self, endpoint: quinn::Endpoint) {
        let mut warnings = Warnings::default();
        while let Some(incoming) = endpoint.accept().await {
            // A forged source address must not hold a permit.
            if !incoming.remote_address_validated() {
                let _ = incoming.retry();
                continue;
            }
            match self.take_permit(incoming.remote_address()) {
                Ok(permit) => self.greet(permit, async |deadline| {
                    let quic = timeout_at(deadline, Quic::accept(incoming)).await??;
                    Ok(Some(Wire::Quic(Box::new(quic))))
                }),
                Err(why) => {
                    warnings
                        .turned_away(format_args!("{why} ({})", incoming.remote_address().ip()));
                    incoming.refuse();
                }
            }
        }
    }

    fn take_permit(&self, from: SocketAddr) -> Result<Permit, Refusal> {
        let services = &self.accounts.services;
        services.gate.admit(from.ip(), &services.settings())
    }

    /// The handshakes and the login share one deadline.
    fn greet<F>(&self, permit: Permit, handshake: impl FnOnce(Instant) -> F)
    where
        F: Future<Output = io::Result<Option<Wire>>> + Send + 'static,
    {
        let (accounts, mut stopping) = (self.accounts.clone(), self.stopping.clone());
        let limits = accounts.services.settings().limits;
        let deadline = Instant::now() + limits.time_to_log_in();
        let handshake = Box::pin(handshake(deadline));
        tokio::spawn(async move {
            let wire = tokio::select! {
                wire = handshake => wire,
                _ = stopping.wait_for(|&stopping| stopping) => return,
            };
            match wire {
                Ok(Some(wire)) => {
                    let connection = Connection::new(wire, limits, Some(permit));
                    Lobby::new(connection, accounts, stopping, deadline).run().await;
                }
                Ok(None) => {}
                Err(cause) => tracing::debug!(%cause, "a handshake failed"),
            }
        });
    }

    /// `None` if the connection has had its answer, and is no game client's.
    async fn open(
        &self,
        socket: TcpStream,
        speaks: Speaks,
        deadline: Instant,
    ) -> io::Result<Option<Wire>> {
        socket.set_nodelay(true)?;
        // A client that says nothing is told so by the lobby, in clear.
        let is_tls = timeout_at(deadline, starts_tls(&socket)).await.unwrap_or(Ok(false))?;
        let stream = if is_tls {
            timeout_at(deadline, Stream::encrypted(socket, &self.tls)).await??
        } else {
            Stream::clear(socket)
        };
        let settings = self.accounts.services.settings();
        let is_allowed = is_tls || settings.tls.takes_clear();
        match speaks {
            Speaks::Http => {
                timeout_at(deadline, http::serve(stream, &self.accounts.services, is_allowed))
                    .await?
            }
            Speaks::Frames if is_allowed => Ok(Some(Wire::Stream(stream))),
            Speaks::Frames => {
                let connection = Connection::new(Wire::Stream(stream), settings.limits, None);
                connection.close(TLS_REQUIRED.into(), Vec::new()).await;
                Ok(None)
            }
        }
    }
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
fn say_no(socket: TcpStream, speaks: Speaks, why: &Refusal) {
    let bytes = match speaks {
        Speaks::Frames => frame::to_bytes(0, &SError { closing: true, ..why.to_wire() }),
        Speaks::Http => format!("HTTP/1.0 503 Service Unavailable\r\n\r\n{why}\n").into_bytes(),
    };
    let _ = socket.into_std().and_then(|mut socket| io::Write::write(&mut socket, &bytes));
}
