//! How far behind each client sees the world.
//!
//! A client claims nothing. The server times its echoes, and judges every blow at that one delay,
//! so a player cannot pick whichever moment suits the blow.

use alloc::collections::VecDeque;

use serde::Serialize;
use zoneline_model::prelude::*;
use zoneline_model::{EntityId, EntityMap, Vec3};
use zoneline_proto::SLagProbe;

use crate::bus::Bus;
use crate::clock::Clock;
use crate::facts::Facts;
use crate::scene::Scene;

/// The least of these counts, since a queue can only add to a round trip.
const SAMPLES: usize = 8;
const PROBE_INTERVAL_MS: u64 = 2000;

#[derive(Default, Serialize)]
pub(crate) struct Lags {
    /// Of the players whose clients echo.
    all: EntityMap<Box<Lag>>,
    last_tick_ms: u64,
}

#[derive(Default, Serialize)]
struct Lag {
    samples_ms: VecDeque<u32>,
    /// What the transport itself has measured. Holding an echo back does not raise it.
    ceiling_ms: Option<u32>,
    token: u32,
    is_awaited: bool,
    probed_ms: Option<u64>,
}

/// The moment by which a check of range or aim goes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Viewpoint {
    /// Who sees the others as they were at this tick, and itself as it is.
    behind: Option<(EntityId, f64)>,
}

impl Viewpoint {
    pub(crate) const PRESENT: Self = Self { behind: None };

    pub(crate) fn position(self, id: EntityId, scene: &Scene) -> Vec3 {
        match self.behind {
            Some((viewer, tick)) if viewer != id => {
                scene[id].position_at(tick, scene.zone().tick_hz)
            }
            _ => scene[id].position(),
        }
    }

    pub(crate) fn seconds_behind(self, scene: &Scene) -> f32 {
        let ticks = self.behind.map_or(0.0, |(_, tick)| scene.tick() as f64 - tick);
        ticks as f32 / scene.zone().tick_hz as f32
    }
}

impl Lags {
    /// Returns for how many ticks bodies must remember where they were.
    pub(crate) fn tick(&mut self, facts: &Facts) -> u32 {
        self.last_tick_ms = facts.clock.steady_ms();
        let ticks =
            (facts.content.combat_settings.max_lag_ms * facts.scene.zone().tick_hz).div_ceil(1000);
        if self.all.is_empty() || !has_fights(facts) { 0 } else { ticks }
    }

    pub(crate) fn hear_echo(&mut self, player: EntityId, token: u32, facts: &Facts, bus: &mut Bus) {
        if !self.all.contains(player) {
            self.all.insert(player, Box::default());
        }
        let (lag, now_ms) = (&mut self.all[player], facts.clock.steady_ms());
        if token == 0 {
            // A new connection has not seen the last probe.
            lag.is_awaited = false;
            self.probe(player, facts, bus);
        } else if let Some(probed_ms) =
            lag.probed_ms.filter(|_| lag.is_awaited && token == lag.token)
        {
            lag.is_awaited = false;
            lag.samples_ms.truncate(SAMPLES - 1);
            lag.samples_ms.push_front((now_ms - probed_ms).try_into().unwrap_or(u32::MAX));
        }
    }

    pub(crate) fn set_ceiling(&mut self, player: EntityId, ceiling_ms: u32) {
        self.all.get_mut(player).into_iter().for_each(|lag| lag.ceiling_ms = Some(ceiling_ms));
    }

    /// Takes any player, and sends a probe if one is due.
    pub(crate) fn probe(&mut self, player: EntityId, facts: &Facts, bus: &mut Bus) {
        let Some(lag) = self.all.get_mut(player).filter(|lag| !lag.is_awaited) else { return };
        let now_ms = facts.clock.steady_ms();
        let is_due = lag.probed_ms.is_none_or(|last_ms| now_ms >= last_ms + PROBE_INTERVAL_MS);
        if is_due && has_fights(facts) {
            (lag.token, lag.is_awaited, lag.probed_ms) =
                (lag.token % u32::MAX + 1, true, Some(now_ms));
            bus.push(player, &SLagProbe { token: lag.token });
        }
    }

    pub(crate) fn forget(&mut self, player: EntityId) {
        self.all.remove(player);
    }

    /// What the player had on the screen when it sent what arrives now. Takes any id.
    pub(crate) fn viewpoint(&self, id: EntityId, facts: &Facts) -> Viewpoint {
        let Some(lag) = self.all.get(id) else { return Viewpoint::PRESENT };
        let measured_ms = lag.samples_ms.iter().copied().min().unwrap_or(0);
        let bound_ms =
            facts.content.combat_settings.max_lag_ms.min(lag.ceiling_ms.unwrap_or(u32::MAX));
        let ticks = |ms: u64| ms as f64 * f64::from(facts.scene.zone().tick_hz) / 1000.0;
        let behind =
            ticks(measured_ms.min(bound_ms).into()) - self.ticks_since_step(&facts.clock, ticks);
        Viewpoint { behind: (behind > 0.0).then(|| (id, facts.scene.tick() as f64 - behind)) }
    }

    fn ticks_since_step(&self, clock: &Clock, ticks: impl Fn(u64) -> f64) -> f64 {
        ticks(clock.steady_ms().saturating_sub(self.last_tick_ms)).min(1.0)
    }
}

fn has_fights(facts: &Facts) -> bool {
    let may_fight = facts.scene.zone().pvp || !facts.npcs.is_empty() || !facts.teams.is_empty();
    may_fight && facts.content.combat_settings.max_lag_ms > 0
}
