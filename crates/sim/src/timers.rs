//! When each of the rules' timers is due. What it then does waits in a table, under its number.

use alloc::collections::{BTreeMap, BTreeSet};

use chrono::DateTime;
use croner::Cron;
use serde::Serialize;
use zoneline_model::prelude::*;
use zoneline_model::{ErrorCode, Refusal};

use crate::clock::Clock;

/// A day's time may be set meanwhile, so an empty layer looks at least this often.
const CALENDAR_LOOK_MS: u64 = 60_000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) enum Due {
    Steady(u64),
    Unix(u64),
}

#[derive(Default, Serialize)]
pub(crate) struct Timers {
    queue: BTreeSet<(Due, u64)>,
    due: BTreeMap<u64, Due>,
}

impl Timers {
    pub(crate) fn set(&mut self, number: u64, due: Due) {
        self.queue.insert((due, number));
        self.due.insert(number, due);
    }

    /// Returns whether it was set.
    pub(crate) fn cancel(&mut self, number: u64) -> bool {
        self.due.remove(&number).is_some_and(|due| self.queue.remove(&(due, number)))
    }

    /// They stay set, since one may cancel the next.
    pub(crate) fn due_now(&self, clock: &Clock) -> Vec<u64> {
        let steady = self.queue.range(..=(Due::Steady(clock.steady_ms()), u64::MAX));
        let unix = self.queue.range((Due::Unix(0), 0)..=(Due::Unix(clock.unix_ms()), u64::MAX));
        steady.chain(unix).map(|&(_, number)| number).collect()
    }

    pub(crate) fn ms_to_next(&self, clock: &Clock) -> Option<u64> {
        let firsts =
            self.queue.first().into_iter().chain(self.queue.range((Due::Unix(0), 0)..).next());
        let wait = |&(due, _): &(Due, u64)| match due {
            Due::Steady(ms) => ms.saturating_sub(clock.steady_ms()),
            Due::Unix(ms) => ms.saturating_sub(clock.unix_ms()).min(CALENDAR_LOOK_MS),
        };
        firsts.map(wait).min()
    }
}

/// Times by the calendar, in UTC.
#[derive(Clone)]
pub(crate) struct Calendar(Cron);

impl Calendar {
    pub(crate) fn parse(cron: &str) -> Result<Self, Refusal> {
        cron.parse().map(Self).map_err(|error| {
            let why = format!("a schedule is written as for cron, such as `0 20 * * SAT`: {error}");
            Refusal::new(ErrorCode::InvalidArgument, why)
        })
    }

    pub(crate) fn next_after(&self, unix_ms: u64) -> Option<u64> {
        let now = DateTime::from_timestamp((unix_ms / 1000).cast_signed(), 0)?;
        Some(self.0.find_next_occurrence(&now, false).ok()?.timestamp_millis().cast_unsigned())
    }
}
