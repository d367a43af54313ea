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
use zoneline_model::{CharacterId, Circle, Inventory, Notice, Refusal, names};
use zoneline_proto::SResumeRes;
use zoneline_sim::Entrance;

use super::handoff::{Parcel, deliver};
use super::parties::{Group, Member, Parties, PartyChange};
use crate::net::Connection;
use crate::sync::lock;

/// Chat for a player whose zone is stalled is dropped beyond this.
const MAX_POST_BYTES: usize = 65_536;
const MAX_COMMANDS: usize = 16;

#[derive(Default)]
pub(crate) struct Roster {
    present: DashMap<CharacterId, Arc<Presence>>,
    /// By the name in lower case.
    named: DashMap<String, CharacterId>,
    parties: Mutex<Parties>,
    /// In a cluster, leaving this process is not leaving the party.
    are_parties_shared: AtomicBool,
}

struct Presence {
    member: Mutex<Member>,
    /// Held from before the load until after the last save.
    turn: Arc<tokio::sync::Mutex<()>>,
    newest_login: AtomicU64,
    newest_is_a_resume: AtomicBool,
    has_post: AtomicBool,
    has_reconnection: AtomicBool,
    inbox: Mutex<Inbox>,
}

#[derive(Default)]
struct Inbox {
    /// Set while the newest login is in the game.
    waker: Option<Waker>,
    /// A new connection for the login of this epoch.
    reconnection: Option<(u64, Parcel<Reconnection>)>,
    /// The zone and layer that it is in, or is going to.
    place: Option<(String, u32)>,
    circle: Circle,
    post: Post,
}

/// What other threads have left for a player.
#[derive(Default)]
pub(crate) struct Post {
    pub(crate) inventory: Option<Inventory>,
    pub(crate) frames: Vec<u8>,
    pub(crate) party_changed: bool,
    /// As it is now, if it has changed.
    pub(crate) circle: Option<Circle>,
    pub(crate) commands: Vec<OperatorCommand>,
}

#[derive(Clone, Copy, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
pub(crate) enum Claimant {
    Login,
    /// A newer login may have come in first, so whoever this evicts may try to resume.
    Resume,
}

/// A new connection for a login, with the reply that it waits for.
pub(crate) struct Reconnection {
    pub(crate) connection: Connection,
    pub(crate) request_id: u32,
    pub(crate) reply: SResumeRes,
}

pub(crate) enum OperatorCommand {
    Kick(Refusal),
    Mute {
        until_ms: u64,
    },
    /// Its claim has the new name.
    Renamed,
    Teleport {
        zone: String,
        entrance: Entrance,
        done: oneshot::Sender<Result<(), Refusal>>,
    },
}

impl Presence {
    fn new(member: Member) -> Self {
        Self {
            member: Mutex::new(member),
            turn: Arc::default(),
            newest_login: AtomicU64::new(0),
            newest_is_a_resume: AtomicBool::new(false),
            has_post: AtomicBool::new(false),
            has_reconnection: AtomicBool::new(false),
            inbox: Mutex::default(),
        }
    }

    fn member(&self) -> Member {
        lock(&self.member).clone()
    }

    fn inbox(&self) -> MutexGuard<'_, Inbox> {
        lock(&self.inbox)
    }

    fn wake(&self) {
        self.inbox().waker.iter().for_each(Waker::wake_by_ref);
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
    _entry: Entry,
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
                .remove_if(&names::key(&presence.member().name), |_, named| is_last && named == id);
            is_last
        };
        let has_left = roster.present.remove_if(id, is_last).is_some();
        if has_left && !roster.are_parties_shared.load(Ordering::Relaxed) {
            let _ = roster.change_parties(|parties| parties.apply(PartyChange::Forget(*id)));
        }
    }
}

impl Roster {
    pub(crate) fn expect(self: &Arc<Self>, member: &Member) -> Expected {
        let new = || Arc::new(Presence::new(member.clone()));
        let presence = self.present.entry(member.id).or_insert_with(new).clone();
        self.named.insert(names::key(&member.name), member.id);
        Expected { presence, _entry: Entry(self.clone(), member.id) }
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

    /// Whether it is present and has been given a seat, unlike one that is claimed to be deleted.
    pub(super) fn is_seated(&self, id: CharacterId) -> bool {
        self.present.get(&id).is_some_and(|presence| presence.inbox().place.is_some())
    }

    /// How many are present.
    pub(super) fn len(&self) -> usize {
        self.present.len()
    }

    pub(crate) fn command(&self, to: CharacterId, command: OperatorCommand) -> Result<(), Refusal> {
        let mut result = Err(Refusal::NOT_ONLINE);
        self.post(to, |post| {
            result = if post.commands.len() < MAX_COMMANDS { Ok(()) } else { Err(Refusal::BUSY) };
            post.commands.extend(result.is_ok().then_some(command));
        });
        result
    }

    pub(crate) fn kick(&self, is_meant: impl Fn(&Member) -> bool, why: &Refusal) {
        let all: Vec<_> = self.present.iter().map(|presence| presence.member()).collect();
        for member in all.into_iter().filter(is_meant) {
            // It has just left.
            let _ = self.command(member.id, OperatorCommand::Kick(why.clone()));
        }
    }

    pub(crate) fn rename(&self, renamed: Member) {
        let (id, key) = (renamed.id, names::key(&renamed.name));
        if let Some(presence) = self.present.get(&id) {
            let old = std::mem::replace(&mut *lock(&presence.member), renamed);
            self.named.remove_if(&names::key(&old.name), |_, named| *named == id);
            self.named.insert(key, id);
        }
        let _ = self.command(id, OperatorCommand::Renamed);
    }

    /// The zone and layer that it is in, or is going to.
    pub(crate) fn place(&self, id: CharacterId) -> Option<(String, u32)> {
        self.present.get(&id)?.inbox().place.clone()
    }

    /// Tells the owner, if logged in here, of an inventory that the server has changed.
    pub(crate) fn announce(&self, inventory: Inventory) {
        self.post(inventory.owner, |post| {
            if post.inventory.as_ref().is_none_or(|known| known.revision < inventory.revision) {
                post.inventory = Some(inventory);
            }
        });
    }

    /// Hands a new connection to the login of this epoch, in whichever zone it is. It comes back if
    /// that login is no longer in the game.
    pub(crate) async fn reconnect(
        &self,
        mut reconnection: Reconnection,
        epoch: u64,
    ) -> Option<Reconnection> {
        reconnection.connection.park();
        let id = CharacterId(reconnection.reply.character_id);
        deliver(reconnection, |parcel| self.offer_reconnection(id, epoch, parcel)).await
    }

    /// Unless the character is in the game, the parcel is dropped, and so the sender takes it back.
    fn offer_reconnection(&self, id: CharacterId, epoch: u64, parcel: Parcel<Reconnection>) {
        let Some(presence) = self.present.get(&id) else { return };
        let mut inbox = presence.inbox();
        let Some(waker) = inbox.waker.clone() else { return };
        inbox.reconnection = Some((epoch, parcel));
        presence.has_reconnection.store(true, Ordering::Release);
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

    pub(super) fn notify(&self, to: CharacterId, notice: &Notice) {
        if let Some(presence) = self.present.get(&to) {
            let inbox = &mut *presence.inbox();
            if inbox.circle.follow(notice) {
                inbox.post.circle = Some(inbox.circle.clone());
            }
        }
        self.send(to, &notice.frame());
    }

    pub(super) fn friends(&self, id: CharacterId) -> Vec<CharacterId> {
        self.present
            .get(&id)
            .map(|presence| presence.inbox().circle.friends.clone())
            .unwrap_or_default()
    }

    /// `None` unless it plays here.
    pub(super) fn blocks(&self, id: CharacterId, other: CharacterId) -> Option<bool> {
        let presence = self.present.get(&id)?;
        let inbox = presence.inbox();
        inbox.place.as_ref().map(|_| inbox.circle.blocked.contains(&other))
    }

    pub(super) fn find(&self, name: &str) -> Option<CharacterId> {
        names::keys(name).find_map(|key| self.named.get(&key).map(|id| *id))
    }

    /// Hold it for a look, and across nothing else.
    pub(crate) fn parties(&self) -> MutexGuard<'_, Parties> {
        lock(&self.parties)
    }

    /// `change` returns whose party has changed. They are told.
    pub(crate) fn change_parties(
        &self,
        change: impl FnOnce(&mut Parties) -> Result<Vec<CharacterId>, Refusal>,
    ) -> Result<(), Refusal> {
        let affected = change(&mut self.parties())?;
        affected.into_iter().for_each(|member| self.post(member, |post| post.party_changed = true));
        Ok(())
    }

    pub(super) fn share_parties(&self) {
        self.are_parties_shared.store(true, Ordering::Relaxed);
    }

    pub(crate) fn party(&self, id: CharacterId) -> Option<(u64, Vec<Member>)> {
        self.parties().party(id).map(|(party, members)| (party, members.to_vec()))
    }

    /// The player's group, and the layers of `zone` in this process in which others of it are.
    pub(crate) fn company(
        &self,
        id: CharacterId,
        zone: &str,
        together: Option<u64>,
    ) -> (Group, Vec<u32>) {
        if let Some(number) = together {
            return (Group::Chosen(number), Vec::new());
        }
        let Some((party, members)) = self.party(id) else { return (Group::Solo(id), Vec::new()) };
        let others = members.iter().filter(|member| member.id != id);
        let places = others.filter_map(|member| self.place(member.id));
        (Group::Party(party), places.filter(|place| place.0 == zone).map(|place| place.1).collect())
    }

    pub(crate) fn set_place(&self, id: CharacterId, zone: &str, layer: u32) {
        if let Some(presence) = self.present.get(&id) {
            presence.inbox().place = Some((zone.to_owned(), layer));
        }
    }

    fn post(&self, to: CharacterId, leave: impl FnOnce(&mut Post)) {
        let Some(presence) = self.present.get(&to) else { return };
        leave(&mut presence.inbox().post);
        presence.has_post.store(true, Ordering::Release);
        presence.wake();
    }
}

impl Claim {
    pub(crate) fn member(&self) -> Member {
        self.expected.presence.member()
    }

    pub(crate) fn set_circle(&self, circle: Circle) {
        let mut inbox = self.expected.presence.inbox();
        (inbox.circle, inbox.post.circle) = (circle, None);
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

    pub(super) fn has_commands(&self) -> bool {
        !self.expected.presence.inbox().post.commands.is_empty()
    }

    /// `waker` is woken on eviction, and when there is post.
    pub(crate) fn wake_with(&self, waker: &Waker) {
        let mut inbox = self.expected.presence.inbox();
        if !self.is_evicted() {
            inbox.waker = Some(waker.clone());
        }
    }

    /// From now on, a client that resumes is sent to load the character again.
    pub(crate) fn leave_the_game(&self) {
        let mut inbox = self.expected.presence.inbox();
        if !self.is_evicted() {
            (inbox.waker, inbox.reconnection) = (None, None);
        }
    }

    pub(crate) fn take_reconnection(&self) -> Option<(u64, Parcel<Reconnection>)> {
        self.take_flag(&self.expected.presence.has_reconnection)
            .then(|| self.expected.presence.inbox().reconnection.take())?
    }

    pub(crate) fn take_post(&self) -> Option<Post> {
        self.take_flag(&self.expected.presence.has_post)
            .then(|| std::mem::take(&mut self.expected.presence.inbox().post))
    }

    /// An evicted login leaves what has come for the new one.
    fn take_flag(&self, flag: &AtomicBool) -> bool {
        flag.load(Ordering::Acquire) && !self.is_evicted() && flag.swap(false, Ordering::AcqRel)
    }
}
