//! What the workers have lately seen of the database, for `/readyz` and the metrics.

use std::fmt::Display;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;

use crate::sync::lock;

/// With no heartbeat for this long, the database counts as down.
const MAX_HEARTBEAT_AGE: Duration = Duration::from_secs(14);
/// A heartbeat may fit on a disk where larger writes do not. So failures of the storage count too,
/// once they have gone on for the first of these, and until they have paused for the second.
const FAULTS_BEGIN: Duration = Duration::from_secs(1);
const FAULTS_END: Duration = Duration::from_secs(8);

pub(crate) struct Health {
    state: Mutex<State>,
    pub(super) errors: Counter,
    pub(crate) backup_failures: Counter,
    pub(crate) last_backup: Gauge,
}

struct State {
    last_heartbeat: Instant,
    /// The first and the last of the latest run.
    faults: Option<(Instant, Instant)>,
    is_damaged: bool,
    /// Keeps an outage to one line of log.
    in_outage: bool,
}

impl Health {
    pub(super) fn new() -> Self {
        let last_heartbeat = Instant::now();
        let state = State { last_heartbeat, faults: None, is_damaged: false, in_outage: false };
        Self {
            state: state.into(),
            errors: Counter::default(),
            backup_failures: Counter::default(),
            last_backup: Gauge::default(),
        }
    }

    /// Why players cannot be served, if they cannot. The log has the details.
    pub(crate) fn trouble(&self) -> Option<&'static str> {
        let state = lock(&self.state);
        let is_failing = |(first, last): (Instant, Instant)| {
            last - first >= FAULTS_BEGIN && last.elapsed() < FAULTS_END
        };
        if state.is_damaged {
            Some("the database file is damaged")
        } else if state.last_heartbeat.elapsed() > MAX_HEARTBEAT_AGE
            || state.faults.is_some_and(is_failing)
        {
            Some("the database takes no writes")
        } else {
            None
        }
    }

    pub(crate) fn register(&self, registry: &mut Registry) {
        let errors = self.errors.clone();
        registry.register("database_errors", "Failed attempts to use the database", errors);
        let failures = self.backup_failures.clone();
        registry.register("backup_failures", "Scheduled backups that failed", failures);
        registry.register(
            "last_backup_timestamp_seconds",
            "When the newest scheduled backup was made, or 0",
            self.last_backup.clone(),
        );
    }

    pub(super) fn note_heartbeat(&self) {
        let mut state = lock(&self.state);
        state.last_heartbeat = Instant::now();
        let has_faults = state.faults.is_some_and(|(_, last)| last.elapsed() < FAULTS_END);
        if !has_faults && std::mem::take(&mut state.in_outage) {
            tracing::info!("the database is back");
        }
    }

    pub(super) fn note_lost_link(&self, cause: &dyn Display) {
        if !std::mem::replace(&mut lock(&self.state).in_outage, true) {
            tracing::warn!(%cause, "the database is unreachable");
        }
    }

    /// It is full, damaged or read-only.
    pub(super) fn note_fault(&self, cause: &dyn Display) {
        let (mut state, now) = (lock(&self.state), Instant::now());
        let run = state.faults.filter(|(_, last)| last.elapsed() < FAULTS_END);
        (state.faults, state.in_outage) = (Some((run.map_or(now, |run| run.0), now)), true);
        if run.is_none() {
            tracing::warn!(%cause, "the database takes no writes");
        }
    }

    pub(super) fn has_had_fault_since(&self, then: Instant) -> bool {
        lock(&self.state).faults.is_some_and(|(_, last)| last >= then)
    }

    /// What a check of the file has found.
    pub(super) fn note_damage(&self, finding: Option<&str>) {
        self.errors.inc_by(finding.is_some().into());
        match (finding, std::mem::replace(&mut lock(&self.state).is_damaged, finding.is_some())) {
            (Some(cause), false) => {
                tracing::error!(cause, "the database file is damaged; restore a backup")
            }
            (None, true) => tracing::info!("the database file is whole again"),
            _ => {}
        }
    }
}
