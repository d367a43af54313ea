//! A layer's further threads. Each serves some of its players' sockets, and works out their views.
//!
//! All that the layer has for a thread's players goes through one queue, so replies and updates
//! keep their order. What a player sends comes back through an inbox of its own.

mod inbox;
mod orders;
mod remote;
mod thread;

use std::sync::Arc;
use std::task::Waker;

use zoneline_model::EntityId;
use zoneline_sim::Snapshot;

use super::line::{Allowance, Line};
use crate::process::{LayerHandle, UpdateCounts};
use inbox::Inbox;
use orders::{Order, Orders};

pub(super) use remote::RemoteLine;

pub(super) struct SocketThreads {
    name: String,
    /// Wakes the layer's own thread.
    layer: Waker,
    wanted: usize,
    /// Started as players come. Those past `wanted` end with their last player.
    threads: Vec<Arc<Orders>>,
    /// How many have yet to write their updates of the last tick.
    writing: usize,
}

impl SocketThreads {
    pub(super) fn new(handle: &LayerHandle, layer: Waker) -> Self {
        let name = handle.thread_name("net");
        Self { name, layer, wanted: 0, threads: Vec::new(), writing: 0 }
    }

    /// Players who are here stay on their threads.
    pub(super) fn set_count(&mut self, count: u32) {
        self.wanted = count as usize;
    }

    /// The thread with the fewest players, unless the layer's own is to serve the next one.
    pub(super) fn choose(&mut self) -> Option<SocketThread> {
        let has_idle = self.threads.iter().any(|thread| thread.players() == 0);
        if self.threads.len() < self.wanted && !has_idle {
            match thread::start(self.name.clone(), self.layer.clone()) {
                Ok(thread) => self.threads.push(thread),
                Err(cause) => tracing::warn!(%cause, "a further thread of the zone cannot start"),
            }
        }
        let open = self.threads.iter().take(self.wanted);
        open.min_by_key(|thread| thread.players()).cloned().map(SocketThread)
    }

    pub(super) fn publish(&mut self, snapshot: &Arc<Snapshot>, allowance: Allowance) {
        while self.threads.len() > self.wanted
            && let Some(idle) = self.threads.pop_if(|thread| thread.players() == 0)
        {
            idle.close();
        }
        for thread in self.threads.iter().filter(|thread| thread.players() > 0) {
            thread.give(Order::Tick(snapshot.clone(), allowance));
            self.writing += 1;
        }
        self.nudge();
    }

    /// Wakes the threads that have orders. Once a turn, so that each takes them in one go.
    pub(super) fn nudge(&self) {
        self.threads.iter().for_each(|thread| thread.nudge());
    }

    pub(super) fn is_writing(&self) -> bool {
        self.writing > 0
    }

    /// Adds the counts of those that have written their updates.
    pub(super) fn collect(&mut self, total: &mut UpdateCounts) {
        for thread in &self.threads {
            // Its players are gone with it, so the layer starts again as after a panic of its own.
            assert!(!thread.has_ended(), "a further thread of the zone has panicked");
            if let Some(counts) = thread.take_report() {
                total.add(counts);
                self.writing -= 1;
            }
        }
    }
}

impl Drop for SocketThreads {
    fn drop(&mut self) {
        self.threads.iter().for_each(|thread| thread.close());
    }
}

pub(super) struct SocketThread(Arc<Orders>);

impl SocketThread {
    /// `session` is woken when the player has sent something.
    pub(super) fn adopt(self, id: EntityId, mut line: Line, session: Waker) -> RemoteLine {
        let inbox = Arc::new(Inbox::new(session));
        let remote = RemoteLine::new(id, self.0.clone(), inbox.clone(), line.connection.scheme());
        line.connection.park();
        self.0.give(Order::Adopt(id, Box::new(line), inbox));
        remote
    }
}
