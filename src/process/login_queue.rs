//! Who waits for room in a full world, and whose turn it is.
//!
//! Whoever is let in is put on the roster under the queue's lock, so a rush cannot overshoot.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::Instant;
use zoneline_model::{AccountId, ErrorCode, Refusal, require};
use zoneline_proto::SLoginQueue;

use super::parties::Member;
use super::roster::{Expected, Roster};
use crate::settings::Settings;
use crate::sync::lock;

/// How long room is kept for an account whose turn it is.
const TURN: Duration = Duration::from_secs(30);
/// Those behind this place hear of it only in one round of so many, since each costs a write.
const FRONT: u32 = 100;
const ROUNDS_FOR_THE_REST: u64 = 5;

#[derive(Default)]
pub(crate) struct LoginQueue(Arc<Mutex<Line>>);

/// How full the world is, and may be.
pub(crate) struct Census<'a> {
    pub(crate) settings: Arc<Settings>,
    pub(crate) roster: &'a Arc<Roster>,
    /// The players of each other node.
    pub(crate) elsewhere: BTreeMap<String, u32>,
}

/// The order of arrival.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Number(u64);

pub(crate) enum Verdict {
    /// Hold the first until the character is claimed. The second is there if it has queued.
    Enter(Expected, Option<Number>),
    Wait(Place),
}

/// A connection's hold on its account's place. Dropping it gives the place up.
pub(crate) struct Place {
    line: Arc<Mutex<Line>>,
    account: AccountId,
    holder: u64,
    news: watch::Receiver<News>,
}

/// `None` once another connection of the account has the place.
type News = Option<SLoginQueue>;

struct Waiter {
    number: Number,
    holder: u64,
    news: watch::Sender<News>,
}

#[derive(Default)]
struct Line {
    /// Each is either in `order` or in `turns`.
    waiters: HashMap<AccountId, Waiter>,
    order: BTreeMap<Number, AccountId>,
    /// Until when room is kept for each.
    turns: HashMap<AccountId, Instant>,
    last_id: u64,
    rounds: u64,
    /// In a cluster: those let in here, and those gone to another node.
    arrivals: Unreported,
    departures: Unreported,
}

/// Players who may not yet be in the counts that the nodes have of each other.
#[derive(Default)]
struct Unreported(VecDeque<Instant>);

impl Unreported {
    /// A node writes its count, and reads the others', ten times a lease.
    fn add(&mut self, settings: &Settings) {
        if settings.accounts.max_online > 0 {
            self.0.push_back(Instant::now() + settings.cluster.lease() / 3);
        }
    }

    fn count(&mut self) -> usize {
        while self.0.front().is_some_and(|&until| until <= Instant::now()) {
            self.0.pop_front();
        }
        self.0.len()
    }
}

impl LoginQueue {
    /// How many accounts wait, with those whose turn it is.
    pub(crate) fn len(&self) -> usize {
        lock(&self.0).waiters.len()
    }

    /// Lets the player in, or gives this connection the account's place. `node` is the one that
    /// the database says has the character.
    pub(crate) fn ask(
        &self,
        player: &Member,
        node: Option<&str>,
        census: &Census<'_>,
    ) -> Result<Verdict, Refusal> {
        let (line, Census { settings, roster, elsewhere }) = (&mut *lock(&self.0), census);
        if roster.is_seated(player.id) || node.is_some_and(|node| elsewhere.contains_key(node)) {
            return Ok(Verdict::Enter(roster.expect(player), None));
        }
        // With room left over, every earlier account has been given its turn.
        let has_room = line.give_turns(census);
        if has_room || line.turns.contains_key(&player.account) {
            let waiter = line.remove(player.account).inspect(Waiter::displace);
            if !elsewhere.is_empty() {
                line.arrivals.add(settings);
            }
            return Ok(Verdict::Enter(roster.expect(player), waiter.map(|waiter| waiter.number)));
        }
        let (number, place) = match line.waiters.get(&player.account) {
            Some(waiter) => (waiter.number, waiter.place()),
            None => {
                // The other connections are left for those who resume, or only log in.
                let free = (settings.limits.connections as usize).saturating_sub(roster.len());
                let fits = line.waiters.len() < free * 3 / 4;
                require(fits, ErrorCode::Busy, "the world is full, and so is its queue")?;
                (Number(line.next_id()), line.order.len() as u32 + 1)
            }
        };
        Ok(Verdict::Wait(self.line_up(line, player.account, number, place)))
    }

    /// For an account that had its turn, and then could not enter through no fault of its own.
    pub(crate) fn put_back(&self, account: AccountId, number: Number) -> Place {
        let line = &mut *lock(&self.0);
        let ahead = line.order.range(..number).count();
        self.line_up(line, account, number, ahead as u32 + 1)
    }

    /// One round: ends the turns that were not taken, gives new ones, and tells of new places.
    pub(crate) fn advance(&self, census: &Census<'_>) {
        let (line, now) = (&mut *lock(&self.0), Instant::now());
        for (account, _) in line.turns.extract_if(|_, until| *until <= now) {
            line.waiters.remove(&account);
        }
        line.give_turns(census);
        line.rounds += 1;
        let last = if line.rounds % ROUNDS_FOR_THE_REST == 0 { u32::MAX } else { FRONT };
        let waiters = line.order.values().filter_map(|account| line.waiters.get(account));
        for (place, waiter) in (1..=last).zip(waiters) {
            waiter.tell(place, line.order.len());
        }
    }

    /// A player has left for another node, whose count will take a moment to say so.
    pub(super) fn note_departure(&self, settings: &Settings) {
        lock(&self.0).departures.add(settings);
    }

    fn line_up(&self, line: &mut Line, account: AccountId, number: Number, place: u32) -> Place {
        line.remove(account).iter().for_each(Waiter::displace);
        line.order.insert(number, account);
        let (holder, length) = (line.next_id(), line.order.len() as u32);
        let (sender, news) = watch::channel(Some(SLoginQueue { place: place.min(length), length }));
        line.waiters.insert(account, Waiter { number, holder, news: sender });
        Place { line: self.0.clone(), account, holder, news }
    }
}

impl Line {
    fn next_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    fn remove(&mut self, account: AccountId) -> Option<Waiter> {
        let waiter = self.waiters.remove(&account)?;
        self.order.remove(&waiter.number);
        self.turns.remove(&account);
        Some(waiter)
    }

    /// Returns whether there is room left over.
    fn give_turns(&mut self, census: &Census<'_>) -> bool {
        let mut room = self.room(census);
        while room > 0
            && let Some((_, account)) = self.order.pop_first()
        {
            self.turns.insert(account, Instant::now() + TURN);
            if let Some(waiter) = self.waiters.get(&account) {
                waiter.tell(0, self.order.len());
            }
            room -= 1;
        }
        room > 0
    }

    /// How many more this node may let in. Each other node may be doing the same at this moment,
    /// unseen, so it takes only its share.
    fn room(&mut self, Census { settings, roster, elsewhere }: &Census<'_>) -> usize {
        let unreported = self.departures.count() + self.arrivals.count() * elsewhere.len();
        if settings.accounts.max_online == 0 {
            return usize::MAX;
        }
        let reported: usize = elsewhere.values().map(|&players| players as usize).sum();
        let online = roster.len() + reported + unreported;
        let free = (settings.accounts.max_online as usize).saturating_sub(online);
        free.div_ceil(elsewhere.len() + 1).saturating_sub(self.turns.len())
    }
}

impl Waiter {
    fn place(&self) -> u32 {
        self.news.borrow().map_or(0, |news| news.place)
    }

    fn tell(&self, place: u32, length: usize) {
        if place != self.place() {
            self.news.send_replace(Some(SLoginQueue { place, length: length as u32 }));
        }
    }

    fn displace(&self) {
        self.news.send_replace(None);
    }
}

impl Place {
    /// Fails once another connection of the account has taken the place.
    pub(crate) fn current(&mut self) -> Result<SLoginQueue, Refusal> {
        (*self.news.borrow_and_update()).ok_or(Refusal::LOGGED_IN_ELSEWHERE)
    }

    /// Waits for a change. After a turn that was not taken, there is none.
    pub(crate) async fn changed(&mut self) -> Result<SLoginQueue, Refusal> {
        match self.news.changed().await {
            Ok(()) => self.current(),
            Err(_) => std::future::pending().await,
        }
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        let line = &mut *lock(&self.line);
        if line.waiters.get(&self.account).is_some_and(|waiter| waiter.holder == self.holder) {
            line.remove(self.account);
        }
    }
}

#[cfg(test)]
mod tests {
    use zoneline_model::CharacterId;

    use super::*;

    struct World {
        queue: LoginQueue,
        roster: Arc<Roster>,
        settings: Arc<Settings>,
        elsewhere: BTreeMap<String, u32>,
    }

    impl World {
        fn of(max_online: u32) -> Self {
            let mut settings = Settings::default();
            settings.accounts.max_online = max_online;
            let (queue, roster, elsewhere) = Default::default();
            Self { queue, roster, settings: Arc::new(settings), elsewhere }
        }

        fn census(&self) -> Census<'_> {
            let (settings, elsewhere) = (self.settings.clone(), self.elsewhere.clone());
            Census { settings, roster: &self.roster, elsewhere }
        }

        fn ask(&self, id: u64) -> Verdict {
            let name = format!("Player{id}");
            let player = Member { id: CharacterId(id), account: AccountId(id), name };
            self.queue.ask(&player, None, &self.census()).unwrap()
        }

        fn enters(&self, id: u64) -> (Expected, Option<Number>) {
            let Verdict::Enter(expected, number) = self.ask(id) else { panic!("{id} waits") };
            (expected, number)
        }

        fn waits(&self, id: u64) -> Place {
            let Verdict::Wait(place) = self.ask(id) else { panic!("{id} enters") };
            place
        }

        async fn pass(&self, time: Duration) {
            tokio::time::advance(time).await;
            self.queue.advance(&self.census());
        }
    }

    fn place(place: &mut Place) -> u32 {
        place.current().unwrap().place
    }

    #[tokio::test(start_paused = true)]
    async fn a_turn_that_is_not_taken_in_30_seconds_passes_to_the_next() {
        let world = World::of(1);
        let (playing, mut slow, mut next) = (world.enters(1), world.waits(2), world.waits(3));
        drop(playing);
        world.pass(Duration::ZERO).await;
        world.pass(Duration::from_secs(29)).await;
        assert_eq!([place(&mut slow), place(&mut next)], [0, 1]);
        world.pass(Duration::from_secs(1)).await;
        assert_eq!([place(&mut world.waits(2)), place(&mut next)], [1, 0]);
    }

    #[tokio::test(start_paused = true)]
    async fn one_who_is_put_back_is_ahead_of_those_who_came_later() {
        let world = World::of(1);
        let (playing, _unlucky, mut next) = (world.enters(1), world.waits(2), world.waits(3));
        drop(playing);
        let (expected, number) = world.enters(2);
        let mut again = world.queue.put_back(AccountId(2), number.unwrap());
        drop(expected);
        world.pass(Duration::ZERO).await;
        assert_eq!([place(&mut again), place(&mut next)], [0, 1]);
    }

    #[tokio::test(start_paused = true)]
    async fn the_back_of_a_long_queue_is_told_less_often() {
        let world = World::of(1);
        let _playing = world.enters(0);
        let mut places: VecDeque<_> = (1..=200).map(|id| world.waits(id)).collect();
        let mut told = [0, 0];
        for _ in 0..10 {
            places.pop_front();
            world.pass(Duration::from_secs(1)).await;
            for (count, from_the_back) in told.iter_mut().zip([150, 1]) {
                let index = places.len() - from_the_back;
                *count += u32::from(places[index].news.has_changed().unwrap());
                place(&mut places[index]);
            }
        }
        assert_eq!((told, place(&mut places[189])), ([10, 2], 190));
    }

    #[tokio::test(start_paused = true)]
    async fn a_node_takes_its_share_of_the_room_and_counts_those_it_has_just_sent_away() {
        let mut world = World::of(10);
        world.elsewhere.insert("b".into(), 4);
        for id in 1..=3 {
            let _leaving = world.enters(id);
            world.queue.note_departure(&world.settings);
        }
        let mut waiting = world.waits(4);
        world.elsewhere.insert("b".into(), 7);
        world.pass(world.settings.cluster.lease()).await;
        assert_eq!(place(&mut waiting), 0);
    }
}
