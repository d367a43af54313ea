//! A zone's thread: it feeds the game, carries out its outputs, and hands players over.

mod edits;
mod handle;
mod handoff;
mod layers;
mod leaving;
mod metrics;
mod outputs;
mod peers;
mod player;
mod post;
mod ready;
mod resume;
mod roster;
mod seating;
mod services;
mod social;
mod society;
mod supervisor;
mod thread;
mod tick;
mod transfer;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::broadcast;
use tokio::task::JoinSet;
use tokio::time::Instant;
use zoneline_content::Content;
use zoneline_model::{EntityId, EntityMap, GroundItem, ZoneId};

use crate::clock::now_ms;
use crate::game::{Game, Opening, Search};
use crate::replication::Replicator;
use crate::settings::Settings;
use handle::Mail;
use metrics::ZoneMetrics;
use outputs::Finished;
use player::Player;
use ready::ReadyList;

pub(crate) use handle::{Group, Seat, ZoneHandle};
pub(crate) use handoff::Traveller;
pub(crate) use layers::Layers;
pub(crate) use metrics::{Metrics, Phase};
pub(crate) use peers::{Answer, Berth, Peers, Placement};
pub(crate) use resume::Comeback;
pub(crate) use roster::{Claim, Claimant, Expected, Order, Roster};
pub(crate) use seating::Willing;
pub(crate) use services::Services;
pub(crate) use society::{Member, PartyChange, Society};
pub(crate) use thread::NewLayer;

/// A zone that falls further behind than this lets the time go, and does not race to catch up.
const MAX_TICKS_BEHIND: u32 = 4;
/// Then the players who are already here get their turn.
const MAIL_A_TURN: usize = 64;
/// Being woken costs more than reading an input. So a zone that had this many turns in its last
/// tick lets input gather for a moment, and reads it in one go.
const BUSY_TURNS: usize = 24;
const GATHER_FOR: Duration = Duration::from_millis(10);
/// How soon an empty layer looks again whether it can close.
const CLOSE_RETRY: Duration = Duration::from_millis(100);

struct Zone {
    services: Arc<Services>,
    handle: Arc<ZoneHandle>,
    /// The world as the game has it.
    content: Arc<Content>,
    settings: Arc<Settings>,
    metrics: ZoneMetrics,
    game: Game,
    replicator: Replicator,
    players: EntityMap<Box<Player>>,
    ready: Arc<ReadyList>,
    /// The player whose turn it is, and whose frames will be flushed without a ring.
    serving: Option<EntityId>,
    /// Logouts, handoffs and searches for paths.
    errands: JoinSet<Finished>,
    /// Who has a search under way, and the newest one that waits behind it.
    searches: BTreeMap<EntityId, Option<Search>>,
    shouts: broadcast::Receiver<Arc<[u8]>>,
    /// Set until the last of the tick's updates is written.
    tick_started: Option<Instant>,
    /// The players whose update of this tick is still in their outbox.
    unwritten: VecDeque<EntityId>,
    pace: tick::Pace,
    stopping: bool,
    now: Instant,
    /// When the present phase began.
    lap: Instant,
    /// Set while the layer closes: when its players next try to leave.
    evacuation_due: Option<Instant>,
}

impl Zone {
    fn new(
        services: Arc<Services>,
        handle: Arc<ZoneHandle>,
        (content, zone): (Arc<Content>, ZoneId),
        ground: Vec<GroundItem>,
        seed: u64,
    ) -> Self {
        Self {
            metrics: services.metrics.of_zone(&handle.name),
            game: Game::new(Opening {
                content: content.clone(),
                setup: services.setup.clone(),
                zone,
                layer: handle.layer,
                ground,
                seed,
            }),
            replicator: Replicator::default(),
            players: EntityMap::default(),
            ready: Arc::default(),
            serving: None,
            errands: JoinSet::new(),
            searches: BTreeMap::new(),
            shouts: services.shouts.subscribe(),
            tick_started: None,
            unwritten: VecDeque::new(),
            pace: tick::Pace::default(),
            stopping: false,
            now: Instant::now(),
            lap: Instant::now(),
            evacuation_due: None,
            settings: services.settings(),
            content,
            services,
            handle,
        }
    }

    async fn run(mut self, mailbox: &flume::Receiver<Mail>) {
        let (ready, mut stopped) = (self.ready.clone(), self.handle.stopped.subscribe());
        let mut stop = std::pin::pin!(async { drop(stopped.wait_for(|&stopped| stopped).await) });
        let mut next_tick = std::pin::pin!(tokio::time::sleep_until(self.now));
        let mut closing_time = std::pin::pin!(tokio::time::sleep(self.game.world.zone.linger));
        let mut next_mail = mailbox.recv_async();
        let (mut turns, mut turns_this_tick, mut is_busy) = (Vec::new(), 0, false);

        while !(self.stopping && self.players.is_empty() && self.errands.is_empty()) {
            let (mut first_mail, mut errand) = (None, None);
            let was_empty = self.players.is_empty();
            let may_close = was_empty && (self.handle.layer != 0 || self.evacuation_due.is_some());
            self.handle.readings.set_busy(None);
            tokio::select! {
                biased;
                () = &mut stop, if !self.stopping => {
                    self.stopping = true;
                    self.players.iter().for_each(|(_, player)| player.bell.ring());
                }
                Some(done) = self.errands.join_next() => errand = done.ok(),
                mail = &mut next_mail => {
                    first_mail = mail.ok();
                    next_mail = mailbox.recv_async();
                }
                () = std::future::ready(()), if self.tick_started.is_some() => {}
                () = ready.changed() => {}
                () = &mut next_tick, if !was_empty => {}
                () = &mut closing_time, if may_close => {
                    if self.errands.is_empty() && self.services.layers.retire(&self.handle) {
                        return;
                    }
                    closing_time.as_mut().reset(Instant::now() + CLOSE_RETRY);
                }
            }
            let now_ms = now_ms();
            self.now = Instant::now();
            self.lap = self.now;
            self.game.set_time(now_ms);
            self.handle.readings.set_busy(Some(now_ms));
            self.handle.readings.set_phase(Phase::Requests);

            while let Some(done) = errand.take().or_else(|| self.errands.try_join_next()?.ok()) {
                self.finish(done);
            }
            let errands_before = self.errands.len();
            if let Some(first) = first_mail {
                std::iter::once(first)
                    .chain(mailbox.try_iter())
                    .take(MAIL_A_TURN)
                    .for_each(|mail| self.open(mail));
            }
            ready.take_into(&mut turns);
            turns_this_tick += turns.len();
            for id in turns.drain(..) {
                self.serving = Some(id);
                self.serve(id);
            }
            self.serving = None;
            if self.players.is_empty() && self.evacuation_due.is_some() {
                let soon = closing_time.deadline().min(self.now + CLOSE_RETRY);
                closing_time.as_mut().reset(soon);
            } else if self.players.is_empty() && !was_empty {
                closing_time.as_mut().reset(self.now + self.game.world.zone.linger);
            }
            self.end_phase(Phase::Requests);

            let due = next_tick.deadline();
            let ticks = due <= self.now && self.tick_started.is_none() && !self.players.is_empty();
            if ticks {
                is_busy = std::mem::take(&mut turns_this_tick) >= BUSY_TURNS;
                self.tick();
                let period = Duration::from_secs(1) / self.game.world.zone.tick_hz;
                let is_far_behind = was_empty || self.now > due + period * MAX_TICKS_BEHIND;
                next_tick.as_mut().reset(if is_far_behind { self.now } else { due } + period);
            }
            let writes = self.tick_started.is_some();
            if writes {
                self.write_some_updates();
            }
            // A new errand, such as a handoff, starts only once this task yields.
            if is_busy
                && self.errands.len() == errands_before
                && self.tick_started.is_none()
                && !self.players.is_empty()
                && mailbox.is_empty()
            {
                ready.rest_until(next_tick.deadline().min(self.lap + GATHER_FOR));
            }
            // Sockets and errands get their turn only while this task is not running.
            if writes || !ready.is_empty() {
                tokio::task::yield_now().await;
            }
        }
    }
}

impl Drop for Zone {
    /// Only a panic leaves players behind.
    fn drop(&mut self) {
        self.metrics.players.dec_by(self.players.len() as i64);
        self.metrics.panics.inc_by(std::thread::panicking().into());
    }
}
