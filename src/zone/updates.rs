//! What a tick sends to everyone: world chat, each player's update, and the writes.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::broadcast;
use tokio::sync::broadcast::error::TryRecvError;
use tokio::time::Instant;
use zoneline_model::{EntityId, EntityMap};
use zoneline_sim::{PendingNotices, Replicator, Scene, Snapshot};

use super::line::Allowance;
use super::pace::{WARM_GROUP, WRITES_A_TURN};
use super::session::{Session, Shared};
use super::sockets::SocketThreads;
use crate::process::{LayerMetrics, Phase};

/// The mean is over about this many ticks, so that a busy moment of the machine is no overload.
const OVERLOAD_MEMORY: u32 = 64;
/// Then the zone tries without it again.
const RELIEF_LASTS: Duration = Duration::from_secs(5);

type Sessions = EntityMap<Box<Session>>;

pub(super) struct Updates {
    pub(super) notices: PendingNotices,
    /// The further threads hold it only within a tick, so it changes in place.
    snapshot: Arc<Snapshot>,
    replicator: Replicator,
    shouts: broadcast::Receiver<Arc<[u8]>>,
    /// Set until the last of the tick's updates is written.
    tick_started: Option<Instant>,
    /// The players whose update of this tick is still in their outbox.
    unwritten: VecDeque<EntityId>,
    mean_tick: Duration,
    /// Set when the zone is past its time budget.
    relieved_until: Option<Instant>,
}

impl Updates {
    pub(super) fn new(shouts: broadcast::Receiver<Arc<[u8]>>) -> Self {
        let (notices, snapshot, replicator, unwritten) = Default::default();
        Self {
            notices,
            snapshot,
            replicator,
            shouts,
            tick_started: None,
            unwritten,
            mean_tick: Duration::ZERO,
            relieved_until: None,
        }
    }

    pub(super) fn is_writing(&self) -> bool {
        !self.unwritten.is_empty()
    }

    pub(super) fn is_in_a_tick(&self) -> bool {
        self.tick_started.is_some()
    }

    /// For a zone that has stood empty, with no tick to pass on what was shouted or struck.
    pub(super) fn forget_old_news(&mut self) {
        self.notices = PendingNotices::default();
        self.shouts = self.shouts.resubscribe();
    }

    /// World chat waits in one shared ring, and goes out with each zone's next tick.
    pub(super) fn relay_shouts(&mut self, sessions: &mut Sessions) {
        loop {
            match self.shouts.try_recv() {
                Ok(frame) => {
                    sessions.iter_mut().for_each(|(_, session)| session.send_frames(&frame))
                }
                Err(TryRecvError::Lagged(_)) => {}
                Err(_) => return,
            }
        }
    }

    /// Puts the news of the tick that began at `started` into each player's outbox.
    pub(super) fn prepare(
        &mut self,
        started: Instant,
        scene: &Scene,
        sessions: &mut Sessions,
        shared: &mut Shared,
        metrics: &mut LayerMetrics,
    ) {
        metrics.begin_phase(Phase::Replication);
        self.tick_started = Some(started);
        let is_overloaded = self.relieved_until.is_some_and(|until| shared.now < until);
        let bytes_a_second = shared.settings.limits.update_bytes_per_second;
        let allowance = Allowance { is_overloaded, bytes_a_second };
        Arc::make_mut(&mut self.snapshot).advance(scene, &mut self.notices);
        shared.threads.publish(&self.snapshot, allowance);
        for group in sessions.ids().chunks(WARM_GROUP) {
            group.iter().for_each(|&id| sessions[id].warm(shared.now));
            for &id in group {
                sessions[id].line().into_iter().for_each(|line| line.warm_view());
            }
            for &id in group {
                sessions[id].note_tick(shared);
                let Some(line) = sessions[id].line() else { continue };
                if line.take_update(
                    &mut self.replicator,
                    &self.snapshot,
                    allowance,
                    &mut metrics.counts,
                ) {
                    self.unwritten.push_back(id);
                }
            }
        }
        metrics.end_phase(Phase::Replication);
    }

    /// Writes a slice of the tick's updates. Returns false if it only waits for the next tick or for others.
    pub(super) fn write_some(
        &mut self,
        budget: Duration,
        sessions: &mut Sessions,
        threads: &SocketThreads,
        metrics: &mut LayerMetrics,
    ) -> bool {
        let Some(started) = self.tick_started else { return false };
        if self.unwritten.is_empty() && threads.is_writing() {
            return false;
        }
        metrics.begin_phase(Phase::Writes);
        for _ in 0..WRITES_A_TURN / WARM_GROUP {
            let group = ..self.unwritten.len().min(WARM_GROUP);
            self.unwritten
                .range(group)
                .filter_map(|&id| sessions.get(id))
                .for_each(|session| session.warm_for_writing());
            for id in self.unwritten.drain(group) {
                sessions.get_mut(id).into_iter().for_each(|session| session.write());
            }
        }
        let ended = metrics.end_phase(Phase::Writes);
        if self.unwritten.is_empty() && !threads.is_writing() {
            self.tick_started = None;
            metrics.end_tick(ended - started);
            // One long stall is not an overload.
            let counted = (ended - started).min(budget * 2 + Duration::from_micros(1));
            self.mean_tick = (self.mean_tick * (OVERLOAD_MEMORY - 1) + counted) / OVERLOAD_MEMORY;
            if self.mean_tick > budget {
                self.relieved_until = Some(ended + RELIEF_LASTS);
            }
        }
        true
    }
}
