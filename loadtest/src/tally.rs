//! What the bots count together.

use std::sync::{Mutex, MutexGuard, PoisonError};

use hdrhistogram::Histogram;
use tokio::time::Instant;

const MAX_EXAMPLES: usize = 10;
const BOTS_FOR_EVERY_DEED: u32 = 20;
const SECONDS_FOR_EVERY_DEED: u32 = 15;
const LONGEST_REPLY_US: u64 = 600_000_000;

/// How long replies took.
pub(crate) struct Times(Histogram<u64>);

impl Default for Times {
    fn default() -> Self {
        Self(Histogram::new_with_max(LONGEST_REPLY_US, 3).expect("the bounds are valid"))
    }
}

impl Times {
    /// From when the request was due, so that a bot that runs late cannot hide a delay.
    pub(crate) fn record(&mut self, due: Instant) {
        self.0.saturating_record(due.elapsed().as_micros() as u64);
    }

    pub(crate) fn count(&self) -> u64 {
        self.0.len()
    }

    pub(crate) fn ms_at(&self, quantile: f64) -> f64 {
        self.0.value_at_quantile(quantile) as f64 / 1000.0
    }
}

/// Counted from the start of the measurement.
#[derive(Default)]
pub(crate) struct Load {
    pub(crate) replies: Times,
    /// The moves of items that were answered "busy". They are not among `replies`.
    pub(crate) turned_away: Times,
    pub(crate) operations: u64,
    pub(crate) retries: u64,
    pub(crate) transfers: u64,
    pub(crate) blows: u64,
    pub(crate) kills: u64,
    pub(crate) loot: u64,
    pub(crate) routes: u64,
    pub(crate) quests_finished: u64,
    pub(crate) trades: u64,
    pub(crate) letters: u64,
    pub(crate) sales: u64,
    pub(crate) withdrawals: u64,
    pub(crate) reloads: u64,
    pub(crate) visible_sum: u64,
    pub(crate) visible_samples: u64,
}

impl Load {
    /// The parts of `world` that a run has left out, though it had the bots and the time for all.
    pub(crate) fn left_undone(&self, bots: u32, seconds: u32) -> Vec<&'static str> {
        let is_enough = bots >= BOTS_FOR_EVERY_DEED && seconds >= SECONDS_FOR_EVERY_DEED;
        let deeds = [
            ("kills", self.kills),
            ("loot", self.loot),
            ("routes", self.routes),
            ("finished quests", self.quests_finished),
            ("sales", self.sales),
        ];
        deeds.into_iter().filter(|&(_, count)| is_enough && count == 0).map(|deed| deed.0).collect()
    }
}

/// Counted over the whole run, warm-up included.
#[derive(Clone, Default)]
pub(crate) struct Findings {
    pub(crate) dropped: u64,
    pub(crate) violations: u64,
    pub(crate) positions_compared: u64,
    pub(crate) healths_compared: u64,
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

    pub(crate) fn replied(&self, due: Instant) {
        self.load().replies.record(due);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_world_without_one_of_its_deeds_fails_unless_the_run_was_small() {
        let load = Load { kills: 9, routes: 4, quests_finished: 1, ..Load::default() };
        assert_eq!(load.left_undone(20, 15), ["loot", "sales"]);
        assert!(load.left_undone(19, 15).is_empty() && load.left_undone(20, 14).is_empty());
        assert_eq!(Load::default().left_undone(2000, 30).len(), 5);
    }
}
