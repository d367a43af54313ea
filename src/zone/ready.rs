//! Which players need attention.
//!
//! A zone is one task, not one for each player, so the tick can reach every connection without a
//! lock. Each player has a waker of its own, which puts it on this list.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Wake, Waker};

use tokio::sync::Notify;

use crate::base::EntityId;

/// Holds each bell at most once, so the number of players bounds it.
#[derive(Default)]
pub(super) struct ReadyList {
    players: Mutex<Vec<EntityId>>,
    changed: Notify,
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

    fn lock(&self) -> MutexGuard<'_, Vec<EntityId>> {
        self.players.lock().unwrap_or_else(PoisonError::into_inner)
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
