//! A zone's thread: it feeds the game, carries out its outputs, and hands players over.

mod handle;
mod handoff;
mod layers;
mod leaving;
mod metrics;
mod outputs;
mod player;
mod ready;
mod resume;
mod roster;
mod social;
mod society;

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use tokio::sync::broadcast;
use tokio::task::JoinSet;
use tokio::time::Instant;

pub(crate) use handle::{Seat, ZoneHandle};
pub(crate) use handoff::{Traveller, hand_over};
pub(crate) use metrics::Metrics;
pub(crate) use resume::Comeback;
pub(crate) use roster::{Claim, Roster};

use crate::base::{EntityId, EntityMap};
use crate::content::Content;
use crate::game::{Game, Opening, Setup};
use crate::items::GroundItem;
use crate::replication::Replicator;
use crate::store::{Store, now_ms};
use handle::Mail;
use layers::Layers;
use metrics::ZoneMetrics;
use outputs::Errand;
use player::Player;
use ready::ReadyList;

/// A zone that falls further behind than this lets the time go, and does not race to catch up.
const MAX_TICKS_BEHIND: u32 = 4;
/// Then the players who are already here get their turn.
const MAIL_A_TURN: usize = 64;
const WRITES_A_TURN: usize = 128;

/// How many world chat messages a zone may be behind.
const SHOUT_BACKLOG: usize = 256;
/// How soon an empty layer looks again whether it can close.
const CLOSE_RETRY: Duration = Duration::from_millis(100);

/// What every thread shares.
pub(crate) struct Services {
    pub(crate) content: Arc<Content>,
    pub(crate) store: Store,
    pub(crate) roster: Arc<Roster>,
    pub(crate) metrics: Metrics,
    pub(crate) layers: Layers,
    setup: Arc<Setup>,
    shouts: broadcast::Sender<Arc<[u8]>>,
}

impl Services {
    pub(crate) fn new(content: Arc<Content>, setup: Setup, store: Store) -> Self {
        let (setup, shouts) = (Arc::new(setup), broadcast::Sender::new(SHOUT_BACKLOG));
        Self {
            content,
            store,
            roster: Arc::default(),
            metrics: Metrics::default(),
            layers: Layers::default(),
            setup,
            shouts,
        }
    }
}

/// Starts one layer of a zone on a thread of its own.
fn spawn(
    services: Arc<Services>,
    handle: Arc<ZoneHandle>,
    mailbox: flume::Receiver<Mail>,
    ground: Vec<GroundItem>,
) -> io::Result<JoinHandle<()>> {
    let (name, layer) = (handle.template.name.clone(), handle.layer);
    let suffix = if layer == 0 { String::new() } else { format!("-{layer}") };
    thread::Builder::new().name(format!("zone-{name}{suffix}")).spawn(move || {
        let _span = tracing::info_span!("zone", zone = name, layer).entered();
        let mailbox =
            ClosingMailbox { services: services.clone(), handle: handle.clone(), mailbox };
        // Built here, since a runtime cannot be dropped on another zone's thread if this one never starts.
        let runtime = match tokio::runtime::Builder::new_current_thread().enable_all().build() {
            Ok(runtime) => runtime,
            Err(cause) => return tracing::error!(%cause, "the zone cannot start"),
        };
        let zone = Zone::new(services, handle, ground);
        // The zone shares its time out itself, and tokio's budget would cut a tick's writes short.
        runtime.block_on(tokio::task::coop::unconstrained(zone.run(&mailbox.mailbox)));
    })
}

/// However the thread ends, the zone shows as stopped and its unread mail goes back.
struct ClosingMailbox {
    services: Arc<Services>,
    handle: Arc<ZoneHandle>,
    mailbox: flume::Receiver<Mail>,
}

impl Drop for ClosingMailbox {
    fn drop(&mut self) {
        if thread::panicking() {
            tracing::error!("the zone panicked and has stopped; its players can log in again");
        }
        self.handle.stop();
        self.services.layers.retire(&self.handle);
        self.mailbox.drain();
    }
}

struct Zone {
    services: Arc<Services>,
    handle: Arc<ZoneHandle>,
    metrics: ZoneMetrics,
    game: Game,
    replicator: Replicator,
    players: EntityMap<Box<Player>>,
    ready: Arc<ReadyList>,
    /// The player whose turn it is, and whose frames will be flushed without a ring.
    serving: Option<EntityId>,
    /// Logouts, handoffs and searches for paths.
    errands: JoinSet<Errand>,
    searches: usize,
    shouts: broadcast::Receiver<Arc<[u8]>>,
    /// Set until the last of the tick's updates is written.
    tick_started: Option<Instant>,
    /// The players whose update of this tick is still in their outbox.
    unwritten: VecDeque<EntityId>,
    stopping: bool,
    now: Instant,
    idle_limit: Duration,
    save_interval: Duration,
}

impl Zone {
    fn new(services: Arc<Services>, handle: Arc<ZoneHandle>, ground: Vec<GroundItem>) -> Self {
        let settings = &services.content.settings;
        Self {
            metrics: services.metrics.of_zone(&handle.template.name),
            game: Game::new(Opening {
                content: services.content.clone(),
                setup: services.setup.clone(),
                zone: handle.template.id,
                layer: handle.layer,
                ground,
                seed: rand::random(),
            }),
            replicator: Replicator::default(),
            players: EntityMap::default(),
            ready: Arc::default(),
            serving: None,
            errands: JoinSet::new(),
            searches: 0,
            shouts: services.shouts.subscribe(),
            tick_started: None,
            unwritten: VecDeque::new(),
            stopping: false,
            now: Instant::now(),
            idle_limit: settings.limits.idle(),
            save_interval: Duration::from_secs_f64(settings.database.save_seconds),
            services,
            handle,
        }
    }

    async fn run(mut self, mailbox: &flume::Receiver<Mail>) {
        let period = Duration::from_secs(1) / self.handle.template.tick_hz;
        let (ready, mut stopped) = (self.ready.clone(), self.handle.stopped.subscribe());
        let mut stop = std::pin::pin!(async { drop(stopped.wait_for(|&stopped| stopped).await) });
        let mut next_tick = std::pin::pin!(tokio::time::sleep_until(self.now));
        let linger = self.handle.template.linger;
        let mut closing_time = std::pin::pin!(tokio::time::sleep(linger));
        let mut next_mail = mailbox.recv_async();
        let mut turns = Vec::new();

        while !(self.stopping && self.players.is_empty() && self.errands.is_empty()) {
            let (mut first_mail, mut errand) = (None, None);
            let was_empty = self.players.is_empty();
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
                () = &mut closing_time, if was_empty && self.handle.layer != 0 => {
                    if self.errands.is_empty() && self.services.layers.retire(&self.handle) {
                        return;
                    }
                    closing_time.as_mut().reset(Instant::now() + CLOSE_RETRY);
                }
            }
            self.now = Instant::now();
            self.game.set_time(now_ms());

            while let Some(done) = errand.take().or_else(|| self.errands.try_join_next()?.ok()) {
                self.finish(done);
            }
            if let Some(first) = first_mail {
                std::iter::once(first)
                    .chain(mailbox.try_iter())
                    .take(MAIL_A_TURN)
                    .for_each(|mail| self.open(mail));
            }
            ready.take_into(&mut turns);
            for id in turns.drain(..) {
                self.serving = Some(id);
                self.serve(id);
            }
            self.serving = None;
            if self.players.is_empty() && !was_empty {
                closing_time.as_mut().reset(self.now + linger);
            }

            let due = next_tick.deadline();
            let ticks = due <= self.now && self.tick_started.is_none() && !self.players.is_empty();
            if ticks {
                self.tick();
                let is_far_behind = was_empty || self.now > due + period * MAX_TICKS_BEHIND;
                next_tick.as_mut().reset(if is_far_behind { self.now } else { due } + period);
            }
            let writes = self.tick_started.is_some();
            self.write_some_updates();
            // Sockets and errands get their turn only while this task is not running.
            if writes || !ready.is_empty() {
                tokio::task::yield_now().await;
            }
        }
    }

    fn tick(&mut self) {
        self.tick_started = Some(Instant::now());
        self.game.step();
        self.carry_out_outputs();
        self.relay_shouts();
        self.replicator.prepare(&self.game.world);
        for (id, player) in self.players.iter_mut() {
            let (world, connection) = (&self.game.world, &mut player.connection);
            if !connection.is_dropped() {
                self.replicator.update(world, id, &mut player.view, connection.outbox());
            }
            if let Some(max_bytes) = connection.datagram_bytes() {
                let send = |frame: &[u8]| connection.send_datagram(frame);
                self.replicator.send_datagrams(world, &mut player.view, max_bytes, send);
            }
            if !connection.outbox().is_empty() {
                self.unwritten.push_back(id);
            }
            if player.has_deadline_by(self.now) {
                player.bell.ring();
            }
        }
    }

    /// Writes are most of a tick, so they go in slices, and requests are answered in between.
    fn write_some_updates(&mut self) {
        for id in self.unwritten.drain(..self.unwritten.len().min(WRITES_A_TURN)) {
            // The player's turn meets the same error, and acts on it.
            if let Some(player) = self.players.get_mut(id)
                && player.flush().is_err()
            {
                player.bell.ring();
            }
        }
        if let Some(started) = self.tick_started.take_if(|_| self.unwritten.is_empty()) {
            self.metrics.tick_seconds.observe(started.elapsed().as_secs_f64());
        }
    }
}

impl Drop for Zone {
    /// Only a panic leaves players behind.
    fn drop(&mut self) {
        self.metrics.players.dec_by(self.players.len() as i64);
    }
}
