//! What the bots count together.

use std::sync::{Mutex, MutexGuard, PoisonError};

use hdrhistogram::Histogram;
use tokio::time::Instant;

const MAX_EXAMPLES: usize = 10;
const LONGEST_REPLY_US: u64 = 600_000_000;

/// Counted from the start of the measurement.
pub(crate) struct Load {
    pub(crate) reply_us: Histogram<u64>,
    pub(crate) operations: u64,
    pub(crate) retries: u64,
    pub(crate) transfers: u64,
    pub(crate) quests_finished: u64,
    pub(crate) trades: u64,
    pub(crate) letters: u64,
    pub(crate) sales: u64,
    pub(crate) withdrawals: u64,
    pub(crate) reloads: u64,
    pub(crate) visible_sum: u64,
    pub(crate) visible_samples: u64,
}

impl Default for Load {
    fn default() -> Self {
        let reply_us = Histogram::new_with_max(LONGEST_REPLY_US, 3).expect("the bounds are valid");
        Self {
            reply_us,
            operations: 0,
            retries: 0,
            transfers: 0,
            quests_finished: 0,
            trades: 0,
            letters: 0,
            sales: 0,
            withdrawals: 0,
            reloads: 0,
            visible_sum: 0,
            visible_samples: 0,
        }
    }
}

/// Counted over the whole run, warm-up included.
#[derive(Clone, Default)]
pub(crate) struct Findings {
    pub(crate) dropped: u64,
    pub(crate) violations: u64,
    pub(crate) positions_compared: u64,
    /// From a kill until the last bot that it cut off had a reply again.
    pub(crate) longest_recovery: Option<std::time::Duration>,
    /// The first of a far bot. It is a violation unless the server says that it was overloaded.
    pub(crate) far_mistake: Option<String>,
    pub(crate) examples: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Tally {
    load: Mutex<Load>,
    findings: Mutex<Findings>,
}

impl Tally {
    pub(crate) fn load(&self) -> MutexGuard<'_, Load> {
        self.load.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn findings(&self) -> MutexGuard<'_, Findings> {
        self.findings.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Timed from when the request was due, so that a bot that runs late cannot hide a delay.
    pub(crate) fn replied(&self, due: Instant) {
        self.load().reply_us.saturating_record(due.elapsed().as_micros() as u64);
    }

    pub(crate) fn violation(&self, what: String) {
        self.findings().violations += 1;
        self.example(what);
    }

    pub(crate) fn dropped(&self, why: String) {
        self.findings().dropped += 1;
        self.example(why);
    }

    fn example(&self, text: String) {
        let examples = &mut self.findings().examples;
        if examples.len() < MAX_EXAMPLES {
            examples.push(text);
        }
    }
}
