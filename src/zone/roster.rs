//! Which characters are logged in to this process, and how to reach them.
//!
//! A login's [`Claim`] travels with the player, so it can be reached in any zone and between two.
//! It spares a new login a stale load. Safety does not rest on it, but on the epoch in SQL.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::Waker;
use std::time::Duration;

use dashmap::DashMap;
use tokio::sync::{OwnedMutexGuard, oneshot};
use zoneline_model::{CharacterId, Inventory, Refusal};

use super::handle::Group;
use super::handoff::Parcel;
use super::resume::Comeback;
use super::{Member, PartyChange, Society, ZoneHandle};
use crate::game::Entrance;
use crate::sync::lock;

/// Chat for a player whose zone is stalled is dropped beyond this.
const MAX_POST_BYTES: usize = 65_536;
const MAX_ORDERS: usize = 16;

#[derive(Default)]
pub(crate) struct Roster {
    present: DashMap<CharacterId, Arc<Presence>>,
    /// By the name in lower case.
    named: DashMap<String, CharacterId>,
    society: Mutex<Society>,
    /// In a cluster, leaving this process is not leaving the party.
    is_society_shared: AtomicBool,
}

#[derive(Default)]
struct Presence {
    name: String,
    /// Held from before the load until after the last save.
    turn: Arc<tokio::sync::Mutex<()>>,
    newest_login: AtomicU64,
    newest_is_a_resume: AtomicBool,
    has_post: AtomicBool,
    has_comeback: AtomicBool,
    desk: Mutex<Desk>,
}

#[derive(Default)]
struct Desk {
    /// Set while the newest login is in the game.
    waker: Option<Waker>,
    /// A new connection for the login of this epoch.
    comeback: Option<(u64, Parcel<Comeback>)>,
    /// The zone and layer that it is in, or is going to.
    place: Option<(String, u32)>,
    post: Post,
}

/// What other threads have left for a player.
#[derive(Default)]
pub(super) struct Post {
    pub(super) inventory: Option<Inventory>,
    pub(super) frames: Vec<u8>,
    pub(super) party_changed: bool,
    pub(super) orders: Vec<Order>,
}

#[derive(Clone, Copy, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
pub(crate) enum Claimant {
    Login,
    /// It may have been overtaken on its way, so whoever it evicts may try its own token.
    Resume,
}

/// From an operator.
pub(crate) enum Order {
    Kick(Refusal),
    Mute { until_ms: u64 },
    Teleport { zone: String, entrance: Entrance, done: oneshot::Sender<Result<(), Refusal>> },
}

impl Presence {
    fn desk(&self) -> MutexGuard<'_, Desk> {
        lock(&self.desk)
    }

    fn wake(&self) {
        self.desk().waker.iter().for_each(Waker::wake_by_ref);
    }
}

pub(crate) struct Claim {
    login: u64,
    turn: Option<OwnedMutexGuard<()>>,
    expected: Expected,
}

/// Keeps a character on the roster, so that its post waits for it.
pub(crate) struct Expected {
    presence: Arc<Presence>,
    // Last, so that `presence` has been dropped when this looks for other holders.
    entry: Entry,
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.leave_the_game();
    }
}

struct Entry(Arc<Roster>, CharacterId);

impl Drop for Entry {
    fn drop(&mut self) {
        let Self(roster, id) = self;
        let is_last = |_: &CharacterId, presence: &Arc<Presence>| {
            let is_last = Arc::strong_count(presence) == 1;
            roster
                .named
                .remove_if(&presence.name.to_lowercase(), |_, named| is_last && named == id);
            is_last
        };
        let has_left = roster.present.remove_if(id, is_last).is_some();
        if has_left && !roster.is_society_shared.load(Ordering::Relaxed) {
            let _ = roster.change_society(|society| society.apply(PartyChange::Forget(*id)));
        }
    }
}

impl Roster {
    pub(crate) fn expect(self: &Arc<Self>, Member { id, name }: &Member) -> Expected {
        let new = || Arc::new(Presence { name: name.clone(), ..Presence::default() });
        let presence = self.present.entry(*id).or_insert_with(new).clone();
        self.named.insert(name.to_lowercase(), *id);
        Expected { presence, entry: Entry(self.clone(), *id) }
    }

    /// Evicts the earlier logins, and waits up to `patience` for their last save.
    pub(crate) async fn claim(
        self: &Arc<Self>,
        player: &Member,
        claimant: Claimant,
        patience: Duration,
    ) -> Claim {
        let expected = self.expect(player);
        expected.presence.newest_is_a_resume.store(claimant == Claimant::Resume, Ordering::Release);
        let login = expected.presence.newest_login.fetch_add(1, Ordering::AcqRel) + 1;
        expected.presence.wake();
        let turn = expected.presence.turn.clone().lock_owned();
        let mut claim = Claim { login, turn: None, expected };
        claim.turn = tokio::time::timeout(patience, turn).await.ok();
        claim
    }

    /// Whether it is in this process, or on its way in or out.
    pub(crate) fn is_present(&self, id: CharacterId) -> bool {
        self.present.contains_key(&id)
    }

    pub(crate) fn order(&self, to: CharacterId, order: Order) -> Result<(), Refusal> {
        let mut result = Err(Refusal::NOT_ONLINE);
        self.post(to, |post| {
            result = if post.orders.len() < MAX_ORDERS { Ok(()) } else { Err(Refusal::BUSY) };
            post.orders.extend(result.is_ok().then_some(order));
        });
        result
    }

    /// Tells the owner, if logged in here, of an inventory that the server has changed.
    pub(crate) fn announce(&self, inventory: Inventory) {
        self.post(inventory.owner, |post| {
            if post.inventory.as_ref().is_none_or(|known| known.revision < inventory.revision) {
                post.inventory = Some(inventory);
            }
        });
    }

    /// Drops the parcel at once unless the character is in the game.
    pub(super) fn offer_comeback(&self, id: CharacterId, epoch: u64, parcel: Parcel<Comeback>) {
        let Some(presence) = self.present.get(&id) else { return };
        let mut desk = presence.desk();
        let Some(waker) = desk.waker.clone() else { return };
        desk.comeback = Some((epoch, parcel));
        presence.has_comeback.store(true, Ordering::Release);
        waker.wake();
    }

    pub(super) fn send(&self, to: CharacterId, frame: &[u8]) {
        self.post(to, |post| {
            post.frames.extend_from_slice(if post.frames.len() < MAX_POST_BYTES {
                frame
            } else {
                &[]
            })
        });
    }

    pub(super) fn find(&self, name: &str) -> Option<CharacterId> {
        self.named.get(&name.to_lowercase()).map(|id| *id)
    }

    /// Hold it for a look, and across nothing else.
    pub(crate) fn society(&self) -> MutexGuard<'_, Society> {
        lock(&self.society)
    }

    /// `change` returns whose party has changed. They are told.
    pub(crate) fn change_society(
        &self,
        change: impl FnOnce(&mut Society) -> Result<Vec<CharacterId>, Refusal>,
    ) -> Result<(), Refusal> {
        let affected = change(&mut self.society())?;
        affected.into_iter().for_each(|member| self.post(member, |post| post.party_changed = true));
        Ok(())
    }

    pub(super) fn share_society(&self) {
        self.is_society_shared.store(true, Ordering::Relaxed);
    }

    pub(crate) fn party(&self, id: CharacterId) -> Option<(u64, Vec<Member>)> {
        self.society().party(id).map(|(party, members)| (party, members.to_vec()))
    }

    /// The player's group, and the layers of `zone` in this process in which others of it are.
    pub(crate) fn company(&self, id: CharacterId, zone: &str) -> (Group, Vec<u32>) {
        let Some((party, members)) = self.party(id) else { return (Group::Solo(id), Vec::new()) };
        let others = members.iter().filter(|member| member.id != id);
        let places = others.filter_map(|member| self.present.get(&member.id)?.desk().place.clone());
        (Group::Party(party), places.filter(|place| place.0 == zone).map(|place| place.1).collect())
    }

    pub(super) fn set_place(&self, id: CharacterId, layer: &ZoneHandle) {
        if let Some(presence) = self.present.get(&id) {
            presence.desk().place = Some((layer.name.clone(), layer.layer));
        }
    }

    fn post(&self, to: CharacterId, leave: impl FnOnce(&mut Post)) {
        let Some(presence) = self.present.get(&to) else { return };
        leave(&mut presence.desk().post);
        presence.has_post.store(true, Ordering::Release);
        presence.wake();
    }
}

impl Claim {
    pub(crate) fn member(&self) -> Member {
        Member { id: self.expected.entry.1, name: self.expected.presence.name.clone() }
    }

    pub(crate) fn is_evicted(&self) -> bool {
        self.expected.presence.newest_login.load(Ordering::Acquire) != self.login
    }

    /// Why it has to go, if it is evicted.
    pub(crate) fn eviction(&self) -> Option<Refusal> {
        self.is_evicted().then(|| {
            match self.expected.presence.newest_is_a_resume.load(Ordering::Acquire) {
                true => Refusal::DISPLACED,
                false => Refusal::LOGGED_IN_ELSEWHERE,
            }
        })
    }

    pub(super) fn has_orders(&self) -> bool {
        !self.expected.presence.desk().post.orders.is_empty()
    }

    /// `waker` is woken on eviction, and when there is post.
    pub(super) fn wake_with(&self, waker: &Waker) {
        let mut desk = self.expected.presence.desk();
        if !self.is_evicted() {
            desk.waker = Some(waker.clone());
        }
    }

    /// From now on, a client that resumes is sent to load the character again.
    pub(super) fn leave_the_game(&self) {
        let mut desk = self.expected.presence.desk();
        if !self.is_evicted() {
            (desk.waker, desk.comeback) = (None, None);
        }
    }

    pub(super) fn take_comeback(&self) -> Option<(u64, Parcel<Comeback>)> {
        self.take_flag(&self.expected.presence.has_comeback)
            .then(|| self.expected.presence.desk().comeback.take())?
    }

    pub(super) fn take_post(&self) -> Option<Post> {
        self.take_flag(&self.expected.presence.has_post)
            .then(|| std::mem::take(&mut self.expected.presence.desk().post))
    }

    /// An evicted login leaves what has come for the new one.
    fn take_flag(&self, flag: &AtomicBool) -> bool {
        flag.load(Ordering::Acquire) && !self.is_evicted() && flag.swap(false, Ordering::AcqRel)
    }
}
