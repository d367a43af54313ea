//! A layer's times: the machine's, which are an input, and its own, which passes in ticks.

use core::mem;

use serde::Serialize;
use zoneline_model::EntityId;

use crate::door::Moment;

/// Less may be a pause between reading one clock and the other.
const MIN_JUMP_MS: u64 = 1000;

#[derive(Serialize)]
pub(crate) struct Clock {
    now: Moment,
    opened_ms: u64,
    tick_hz: u32,
    /// The game time at which the present tick rate began, and the ticks since.
    origin_ms: i64,
    ticks: u64,
}

impl Clock {
    pub(crate) fn new(tick_hz: u32) -> Self {
        Self { now: Moment::default(), opened_ms: 0, tick_hz, origin_ms: 0, ticks: 0 }
    }

    /// For what is stored: mutes, and loot on the ground.
    pub(crate) fn unix_ms(&self) -> u64 {
        self.now.unix_ms
    }

    pub(crate) fn unix_ms_after(&self, seconds: f64) -> u64 {
        self.unix_ms() + (seconds * 1000.0) as u64
    }

    /// For what goes on while the zone stands empty, such as respawns and chests.
    pub(crate) fn steady_ms(&self) -> u64 {
        self.now.steady_ms
    }

    pub(crate) fn steady_ms_after(&self, seconds: f64) -> u64 {
        self.steady_ms() + (seconds * 1000.0) as u64
    }

    pub(crate) fn note_opening(&mut self) {
        self.opened_ms = self.steady_ms();
    }

    pub(crate) fn ms_since_opening(&self) -> u64 {
        self.steady_ms().saturating_sub(self.opened_ms)
    }

    /// For fights and quests.
    pub(crate) fn game_ms(&self) -> i64 {
        self.origin_ms + (self.ticks * 1000 / u64::from(self.tick_hz)).cast_signed()
    }

    pub(crate) fn game_ms_after(&self, seconds: f64) -> i64 {
        self.game_ms() + (seconds * 1000.0) as i64
    }

    /// Returns by how many milliseconds the time of day has jumped, if it has.
    pub(crate) fn set(&mut self, now: Moment) -> Option<i64> {
        let offset = |moment: Moment| moment.unix_ms.wrapping_sub(moment.steady_ms);
        let before = mem::replace(&mut self.now, now);
        let jump_ms = offset(now).wrapping_sub(offset(before)).cast_signed();
        (before != Moment::default() && jump_ms.unsigned_abs() >= MIN_JUMP_MS).then_some(jump_ms)
    }

    pub(crate) fn tick(&mut self) {
        self.ticks += 1;
    }

    pub(crate) fn set_tick_hz(&mut self, tick_hz: u32) {
        *self = Self { tick_hz, origin_ms: self.game_ms(), ticks: 0, ..*self };
    }
}

/// Spreads the entities' regular chores evenly over the ticks.
#[derive(Clone, Copy)]
pub(crate) struct Cadence {
    phase: u32,
    tick_hz: u32,
}

impl Cadence {
    pub(crate) fn at(tick: u64, tick_hz: u32) -> Self {
        Self { phase: (tick % u64::from(tick_hz)) as u32, tick_hz }
    }

    pub(crate) fn is_second_of(self, id: EntityId) -> bool {
        (self.phase + id.number()).is_multiple_of(self.tick_hz)
    }

    /// Includes the entity's second.
    pub(crate) fn is_quarter_second_of(self, id: EntityId) -> bool {
        (self.phase + id.number()) * 4 % self.tick_hz < 4
    }
}
