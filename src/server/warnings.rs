//! Telling the operator that a port turns connections away.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::time::Instant;

use crate::sync::lock;

const WARNING_INTERVAL: Duration = Duration::from_secs(10);

/// Keeps a lasting trouble to a line of log now and then.
#[derive(Clone, Default)]
pub(super) struct Warnings(Arc<Mutex<Option<Instant>>>);

impl Warnings {
    pub(super) fn turned_away(&self, cause: impl std::fmt::Display) {
        let last = &mut *lock(&self.0);
        if last.is_none_or(|at| at.elapsed() >= WARNING_INTERVAL) {
            *last = Some(Instant::now());
            tracing::warn!(%cause, "turning connections away");
        }
    }
}
