//! A layer's two times: the time of day, which is an input, and its own, which passes in ticks.

use serde::Serialize;
use zoneline_model::EntityId;

#[derive(Serialize)]
pub(crate) struct Clock {
    unix_ms: u64,
    tick_hz: u32,
    /// The game time at which the present tick rate began, and the ticks since.
    origin_ms: i64,
    ticks: u64,
}

impl Clock {
    pub(crate) fn new(tick_hz: u32) -> Self {
        Self { unix_ms: 0, tick_hz, origin_ms: 0, ticks: 0 }
    }

    /// For what goes on while the zone stands empty: respawns, chests and loot.
    pub(crate) fn unix_ms(&self) -> u64 {
        self.unix_ms
    }

    pub(crate) fn unix_ms_after(&self, seconds: f64) -> u64 {
        self.unix_ms + (seconds * 1000.0) as u64
    }

    /// For fights and quests.
    pub(crate) fn game_ms(&self) -> i64 {
        self.origin_ms + (self.ticks * 1000 / u64::from(self.tick_hz)).cast_signed()
    }

    pub(crate) fn game_ms_after(&self, seconds: f64) -> i64 {
        self.game_ms() + (seconds * 1000.0) as i64
    }

    pub(crate) fn set_unix_ms(&mut self, unix_ms: u64) {
        self.unix_ms = unix_ms;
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
