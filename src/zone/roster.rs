//! Which characters are logged in to this process.
//!
//! A login's [`Claim`] travels with the player, so it can be reached in any zone and between two.
//! It spares a new login a stale load. Safety does not rest on it, but on the epoch in SQL.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Waker;
use std::time::Duration;

use dashmap::DashMap;
use tokio::sync::OwnedMutexGuard;

use crate::base::CharacterId;
use crate::items::Inventory;

#[derive(Clone, Default)]
pub(crate) struct Roster(Arc<DashMap<CharacterId, Arc<Presence>>>);

#[derive(Default)]
struct Presence {
    /// Held from before the load until after the last save.
    turn: Arc<tokio::sync::Mutex<()>>,
    newest_login: AtomicU64,
    has_inventory: AtomicBool,
    notices: Mutex<Notices>,
}

#[derive(Default)]
struct Notices {
    waker: Option<Waker>,
    inventory: Option<Inventory>,
}

impl Presence {
    fn notices(&self) -> MutexGuard<'_, Notices> {
        self.notices.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wake(&self) {
        self.notices().waker.iter().for_each(Waker::wake_by_ref);
    }
}

pub(crate) struct Claim {
    login: u64,
    turn: Option<OwnedMutexGuard<()>>,
    presence: Arc<Presence>,
    // Last, so that `presence` has been dropped when this looks for other holders.
    _entry: Entry,
}

struct Entry(Roster, CharacterId);

impl Drop for Entry {
    fn drop(&mut self) {
        self.0.0.remove_if(&self.1, |_, presence| Arc::strong_count(presence) == 1);
    }
}

impl Roster {
    /// Evicts the earlier logins, and waits up to `patience` for their last save.
    pub(crate) async fn claim(&self, id: CharacterId, patience: Duration) -> Claim {
        let presence = self.0.entry(id).or_default().clone();
        let login = presence.newest_login.fetch_add(1, Ordering::AcqRel) + 1;
        presence.wake();
        let mut claim = Claim { login, turn: None, presence, _entry: Entry(self.clone(), id) };
        claim.turn =
            tokio::time::timeout(patience, claim.presence.turn.clone().lock_owned()).await.ok();
        claim
    }

    /// Tells the owner, if logged in here, of an inventory that the server has changed.
    pub(crate) fn announce(&self, inventory: Inventory) {
        let Some(presence) = self.0.get(&inventory.owner) else { return };
        let mut notices = presence.notices();
        if notices.inventory.as_ref().is_none_or(|known| known.revision < inventory.revision) {
            notices.inventory = Some(inventory);
        }
        drop(notices);
        presence.has_inventory.store(true, Ordering::Release);
        presence.wake();
    }
}

impl Claim {
    pub(crate) fn is_evicted(&self) -> bool {
        self.presence.newest_login.load(Ordering::Acquire) != self.login
    }

    /// `waker` is woken on eviction, and when an inventory is announced.
    pub(super) fn wake_with(&self, waker: &Waker) {
        let mut notices = self.presence.notices();
        if !self.is_evicted() {
            notices.waker = Some(waker.clone());
        }
    }

    pub(super) fn take_announced(&self) -> Option<Inventory> {
        let flag = &self.presence.has_inventory;
        let is_there = flag.load(Ordering::Acquire) && flag.swap(false, Ordering::AcqRel);
        is_there.then(|| self.presence.notices().inventory.take()).flatten()
    }
}
