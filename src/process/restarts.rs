//! How long a zone that has panicked waits before it starts again.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::Instant;

use crate::sync::lock;

/// A zone that panics again within this time waits longer before each new start.
const HEALTHY_AFTER: Duration = Duration::from_secs(60);
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const MAX_PAUSE: Duration = Duration::from_secs(16);

#[derive(Default)]
pub(crate) struct Restarts {
    alarm: Notify,
    /// By zone: its last panic, and how long to wait after it.
    panics: Mutex<HashMap<String, (Instant, Duration)>>,
}

impl Restarts {
    pub(crate) fn note_panic(&self, zone: &str) {
        let (now, mut panics) = (Instant::now(), self.panics());
        panics.retain(|_, (at, _)| now - *at < HEALTHY_AFTER);
        let pause = panics.get(zone).map(|(_, pause)| (*pause * 2).clamp(FIRST_PAUSE, MAX_PAUSE));
        panics.insert(zone.into(), (now, pause.unwrap_or_default()));
        self.alarm.notify_one();
    }

    pub(super) async fn next_panic(&self) {
        self.alarm.notified().await;
    }

    pub(super) fn may_start(&self, zone: &str) -> bool {
        self.panics().get(zone).is_none_or(|(at, pause)| at.elapsed() >= *pause)
    }

    fn panics(&self) -> MutexGuard<'_, HashMap<String, (Instant, Duration)>> {
        lock(&self.panics)
    }
}
