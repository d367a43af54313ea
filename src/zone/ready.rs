//! Which players need attention.
//!
//! A zone is one task, not one for each player, so the tick can reach every connection without a
//! lock. Each player has a waker of its own, which puts it on this list.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::{Wake, Waker};
use std::thread::{self, Thread};

use tokio::sync::Notify;
use tokio::time::Instant;
use zoneline_model::EntityId;

use crate::sync::lock;

/// Holds each bell at most once, so the number of players bounds it.
pub(super) struct ReadyList {
    players: Mutex<Vec<EntityId>>,
    changed: Notify,
    zone_thread: Thread,
    is_resting: AtomicBool,
}

/// Make it on the zone's thread.
impl Default for ReadyList {
    fn default() -> Self {
        Self {
            players: Mutex::default(),
            changed: Notify::new(),
            zone_thread: thread::current(),
            is_resting: AtomicBool::new(false),
        }
    }
}

impl ReadyList {
    /// Swaps the list with an empty one.
    pub(super) fn take_into(&self, empty: &mut Vec<EntityId>) {
        std::mem::swap(&mut *self.lock(), empty);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.lock().is_empty()
    }

    pub(super) async fn changed(&self) {
        self.changed.notified().await;
    }

    /// Waits without watching the sockets. A ring from another thread, such as a receipt, ends it.
    pub(super) fn rest_until(&self, deadline: Instant) {
        self.is_resting.store(true, Ordering::SeqCst);
        if self.is_empty() {
            thread::park_timeout(deadline - Instant::now());
        }
        self.is_resting.store(false, Ordering::SeqCst);
    }

    fn lock(&self) -> MutexGuard<'_, Vec<EntityId>> {
        lock(&self.players)
    }
}

struct Ringer {
    list: Arc<ReadyList>,
    player: EntityId,
    listed: AtomicBool,
}

impl Wake for Ringer {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        if self.listed.swap(true, Ordering::AcqRel) {
            return;
        }
        let mut players = self.list.lock();
        players.push(self.player);
        let is_first = players.len() == 1;
        drop(players);
        if is_first {
            self.list.changed.notify_one();
            if self.list.is_resting.load(Ordering::SeqCst) {
                self.list.zone_thread.unpark();
            }
        }
    }
}

pub(super) struct Bell {
    ringer: Arc<Ringer>,
    pub(super) waker: Waker,
}

impl Bell {
    pub(super) fn new(list: &Arc<ReadyList>, player: EntityId) -> Self {
        let ringer =
            Arc::new(Ringer { list: list.clone(), player, listed: AtomicBool::new(false) });
        Self { waker: Waker::from(ringer.clone()), ringer }
    }

    pub(super) fn ring(&self) {
        self.ringer.wake_by_ref();
    }

    /// Call before looking for the cause, so that a ring during the look is not lost.
    pub(super) fn answer(&self) {
        self.ringer.listed.swap(false, Ordering::AcqRel);
    }
}
