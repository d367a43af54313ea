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

/// Holds each player at most once, so the number of players bounds it.
pub(super) struct ReadyList {
    players: Mutex<Vec<EntityId>>,
    changed: Notify,
    /// The one that serves the list.
    thread: Thread,
    is_resting: AtomicBool,
}

impl ReadyList {
    pub(super) fn new(thread: Thread) -> Self {
        let (players, changed, is_resting) = Default::default();
        Self { players, changed, thread, is_resting }
    }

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

    /// Waits without watching the sockets. A wake from another thread, such as a receipt, ends it.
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

struct Listing {
    list: Arc<ReadyList>,
    player: EntityId,
    listed: AtomicBool,
}

impl Wake for Listing {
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
                self.list.thread.unpark();
            }
        }
    }
}

pub(super) struct PlayerWaker {
    listing: Arc<Listing>,
    waker: Waker,
}

impl PlayerWaker {
    pub(super) fn new(list: &Arc<ReadyList>, player: EntityId) -> Self {
        let listing =
            Arc::new(Listing { list: list.clone(), player, listed: AtomicBool::new(false) });
        Self { waker: Waker::from(listing.clone()), listing }
    }

    /// Wakes the list's thread for some other cause.
    pub(super) fn for_nobody(list: &Arc<ReadyList>) -> Self {
        Self::new(list, EntityId::from(0))
    }

    pub(super) fn wake(&self) {
        self.listing.wake_by_ref();
    }

    pub(super) fn is_woken(&self) -> bool {
        self.listing.listed.load(Ordering::Relaxed)
    }

    pub(super) fn waker(&self) -> &Waker {
        &self.waker
    }

    pub(super) fn context(&self) -> std::task::Context<'_> {
        std::task::Context::from_waker(&self.waker)
    }

    /// Call before looking for the cause, so that a wake during the look is not lost.
    pub(super) fn acknowledge(&self) {
        self.listing.listed.swap(false, Ordering::AcqRel);
    }
}
