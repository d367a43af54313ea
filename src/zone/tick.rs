//! One tick: the step, each player's update, and the writes.

use std::time::Duration;

use tokio::time::Instant;

use super::{Phase, Zone};
use crate::replication::Relief;

const WRITES_A_TURN: usize = 128;
/// The mean is over about this many ticks, so that a busy moment of the machine is no overload.
const OVERLOAD_MEMORY: u32 = 64;
/// Then the zone tries without it again.
const RELIEF_LASTS: Duration = Duration::from_secs(5);

/// Whether the zone keeps to its time budget.
#[derive(Default)]
pub(super) struct Pace {
    mean_tick: Duration,
    relieved_until: Option<Instant>,
}

impl Zone {
    pub(super) fn tick(&mut self) {
        self.tick_started = Some(Instant::now());
        self.handle.readings.set_phase(Phase::Simulation);
        self.game.step();
        self.carry_out_outputs();
        self.relay_shouts();
        if self.evacuation_due.is_some_and(|due| due <= self.now) {
            self.evacuate();
        }
        self.end_phase(Phase::Simulation);
        self.handle.readings.set_phase(Phase::Replication);
        self.replicate();
        self.end_phase(Phase::Replication);
    }

    fn replicate(&mut self) {
        let world = &self.game.world;
        let (budget, tick_hz) = (self.settings.limits.update_bytes_per_second, world.zone.tick_hz);
        let is_overloaded = self.pace.relieved_until.is_some_and(|until| self.now < until);
        self.replicator.prepare(world);
        for (id, player) in self.players.iter_mut() {
            let relief = match (is_overloaded, player.allowance.is_spent()) {
                (true, _) => Relief::Time,
                (false, true) => Relief::Bytes,
                (false, false) => Relief::None,
            };
            let connection = &mut player.connection;
            let before = connection.outbox().len();
            if !connection.is_dropped() {
                self.replicator.update(world, id, &mut player.view, relief, connection.outbox());
            }
            let mut bytes = connection.outbox().len() - before;
            if let Some(max_bytes) = connection.datagram_bytes() {
                self.replicator.send_datagrams(world, &mut player.view, max_bytes, |frame| {
                    bytes += frame.len();
                    connection.send_datagram(frame);
                });
            }
            player.allowance.spend(bytes, budget, tick_hz);
            self.metrics.count_relief(relief);
            connection.count_traffic(&mut self.metrics.traffic);
            if !connection.outbox().is_empty() {
                self.unwritten.push_back(id);
            }
            if let Some(set_out) = player.set_out_at.take() {
                self.services.metrics.handoff_seconds.observe(set_out.elapsed().as_secs_f64());
                // Its first view does not queue behind everyone else's news.
                player.bell.ring();
            }
            if player.has_deadline_by(self.now) {
                player.bell.ring();
            }
        }
    }

    /// Writes are most of a tick, so they go in slices, and requests are answered in between.
    pub(super) fn write_some_updates(&mut self) {
        self.handle.readings.set_phase(Phase::Writes);
        for id in self.unwritten.drain(..self.unwritten.len().min(WRITES_A_TURN)) {
            // The player's turn meets the same error, and acts on it.
            if let Some(player) = self.players.get_mut(id)
                && player.flush().is_err()
            {
                player.bell.ring();
            }
        }
        self.end_phase(Phase::Writes);
        let Some(started) = self.tick_started.take_if(|_| self.unwritten.is_empty()) else {
            return;
        };
        let (took, budget) = (self.lap - started, self.game.world.zone.tick_budget);
        self.metrics.end_tick(took, &self.handle.readings);
        // One long stall is not an overload.
        let counted = took.min(budget * 2 + Duration::from_micros(1));
        self.pace.mean_tick =
            (self.pace.mean_tick * (OVERLOAD_MEMORY - 1) + counted) / OVERLOAD_MEMORY;
        if self.pace.mean_tick > budget {
            self.pace.relieved_until = Some(self.lap + RELIEF_LASTS);
        }
    }

    pub(super) fn end_phase(&mut self, phase: Phase) {
        let began = std::mem::replace(&mut self.lap, Instant::now());
        self.metrics.spent[phase as usize] += self.lap - began;
    }
}
