//! The game endpoints. Whichever one a client connects to, the lobby sends it to its own zone.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::net::TcpListener;
use tokio::sync::{Semaphore, watch};
use zoneline_proto::{SError, frame};

use super::accounts::Accounts;
use super::lobby::Lobby;
use crate::base::{ErrorCode, Refusal};
use crate::net::Connection;

/// Out of file descriptors, `accept` fails at once and would spin.
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(100);
const WARNING_INTERVAL: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub(super) struct Door {
    pub(super) accounts: Arc<Accounts>,
    /// One for each connection that may be open.
    pub(super) places: Arc<Semaphore>,
    pub(super) stopping: watch::Receiver<bool>,
}

impl Door {
    pub(super) async fn admit_from(self, listener: TcpListener) {
        let limits = self.accounts.services.content.settings.limits;
        let mut warned: Option<Instant> = None;
        let mut warn = |cause: &dyn std::fmt::Display| {
            if warned.is_none_or(|at| at.elapsed() >= WARNING_INTERVAL) {
                warned = Some(Instant::now());
                tracing::warn!(%cause, "turning connections away");
            }
        };
        loop {
            match (listener.accept().await, self.places.clone().try_acquire_owned()) {
                (Ok((stream, _)), Ok(place)) => {
                    let connection = Connection::new(stream, limits, place);
                    tokio::spawn(
                        Lobby::new(connection, self.accounts.clone(), self.stopping.clone()).run(),
                    );
                }
                (Ok((stream, _)), Err(_)) => {
                    warn(&"limits.connections is reached");
                    let full = Refusal::fixed(ErrorCode::Busy, "the server is full");
                    let bytes = frame::to_bytes(0, &SError { closing: true, ..full.to_wire() });
                    // A courtesy only. tokio would not write before it has polled the socket.
                    let _ = stream
                        .into_std()
                        .and_then(|mut stream| std::io::Write::write(&mut stream, &bytes));
                }
                (Err(error), _) => {
                    warn(&error);
                    tokio::time::sleep(PAUSE_AFTER_ERROR).await;
                }
            }
        }
    }
}
