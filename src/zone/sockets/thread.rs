//! One further thread of a layer: take orders, read, write, and rest.

use std::collections::VecDeque;
use std::sync::Arc;
use std::task::{Poll, Waker};
use std::{io, mem, thread};

use tokio::runtime::{self, Runtime};
use tokio::time::Instant;
use zoneline_model::{EntityId, EntityMap};
use zoneline_proto::ClientMessage;
use zoneline_sim::{Replicator, Snapshot};

use super::inbox::Inbox;
use super::orders::{Order, Orders, Queue};
use crate::process::UpdateCounts;
use crate::zone::line::{Allowance, Line};
use crate::zone::pace::{BUSY_TURNS, FRAMES_A_TURN, GATHER_FOR, WARM_GROUP, WRITES_A_TURN};
use crate::zone::ready::{PlayerWaker, ReadyList};

/// What a burst grew the queue beyond this is given back.
const KEPT_QUEUE_BYTES: usize = 1 << 20;

pub(super) fn start(name: String, layer: Waker) -> io::Result<Arc<Orders>> {
    let (hand_over, kit) = flume::bounded::<(Runtime, Worker)>(1);
    let span = tracing::Span::current();
    let thread = thread::Builder::new().name(name).spawn(move || {
        let (_span, Ok((runtime, worker))) = (span.entered(), kit.recv()) else { return };
        runtime.block_on(tokio::task::coop::unconstrained(worker.run()));
    })?;
    // Built last, since a runtime cannot be dropped on a thread that runs another.
    let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
    let ready = Arc::new(ReadyList::new(thread.thread().clone()));
    let own_waker = PlayerWaker::for_nobody(&ready);
    let orders = Arc::new(Orders::new(own_waker.waker().clone(), layer));
    let worker = Worker {
        orders: orders.clone(),
        ready,
        own_waker,
        players: EntityMap::default(),
        replicator: Replicator::default(),
        unwritten: VecDeque::new(),
        counts: None,
        heard_from: Vec::new(),
        turns_this_tick: 0,
        is_busy: false,
    };
    hand_over.try_send((runtime, worker)).map_err(|_| io::Error::other("it ended at once"))?;
    Ok(orders)
}

struct Worker {
    orders: Arc<Orders>,
    ready: Arc<ReadyList>,
    own_waker: PlayerWaker,
    players: EntityMap<Box<Player>>,
    replicator: Replicator,
    /// The players whose update of this tick is still in their outbox.
    unwritten: VecDeque<EntityId>,
    /// Set until the last of them is written.
    counts: Option<UpdateCounts>,
    /// Their sessions are woken together, so that the layer's thread wakes once.
    heard_from: Vec<EntityId>,
    turns_this_tick: usize,
    is_busy: bool,
}

struct Player {
    line: Line,
    inbox: Arc<Inbox>,
    waker: PlayerWaker,
    /// Its input has ended.
    is_silent: bool,
    /// Its inbox is full.
    is_paused: bool,
}

impl Worker {
    async fn run(mut self) {
        let (mut queue, mut turns) = (Queue::default(), Vec::new());
        loop {
            // A nudge during the last orders has left the list, but is still to be acted on.
            if self.counts.is_none() && !self.own_waker.is_woken() {
                self.ready.changed().await;
            }
            self.own_waker.acknowledge();
            self.orders.take_into(&mut queue);
            if !self.carry_out(&mut queue) {
                return;
            }
            self.ready.take_into(&mut turns);
            self.turns_this_tick += turns.len();
            self.serve_all(&turns);
            turns.clear();
            let has_written = self.write_some();
            for id in self.heard_from.drain(..) {
                self.players[id].inbox.session.wake_by_ref();
            }
            if self.is_busy && self.counts.is_none() {
                self.ready.rest_until(Instant::now() + GATHER_FOR);
            }
            // Sockets get their turn only while this task is not running.
            if has_written || !self.ready.is_empty() {
                tokio::task::yield_now().await;
            }
        }
    }

    /// Empties the queue. Returns whether the thread goes on.
    fn carry_out(&mut self, Queue { orders, bytes }: &mut Queue) -> bool {
        let mut unsent = &bytes[..];
        for order in orders.drain(..) {
            match order {
                Order::Adopt(id, line, inbox) => {
                    let waker = PlayerWaker::new(&self.ready, id);
                    waker.wake();
                    let player =
                        Player { line: *line, inbox, waker, is_silent: false, is_paused: false };
                    self.players.insert(id, Box::new(player));
                }
                Order::Send(id, count) => {
                    let frames;
                    (frames, unsent) = unsent.split_at(count);
                    self.players[id].line.connection.outbox().extend_from_slice(frames);
                }
                Order::Serve(id) => self.players[id].waker.wake(),
                Order::ResetView(id, entry) => self.players[id].line.reset_view(entry),
                Order::Tick(snapshot, allowance) => self.take_updates(&snapshot, allowance),
                Order::Release(id, session) => {
                    let Some(player) = self.players.remove(id) else { continue };
                    let mut connection = player.line.connection;
                    connection.put_back(mem::take(&mut player.inbox.contents().received));
                    connection.park();
                    drop(session.send(connection));
                }
                Order::Close => return false,
            }
        }
        bytes.clear();
        bytes.shrink_to(KEPT_QUEUE_BYTES);
        true
    }

    fn serve_all(&mut self, players: &[EntityId]) {
        for group in players.chunks(WARM_GROUP) {
            group.iter().filter_map(|&id| self.players.get(id)).for_each(|it| it.line.warm());
            for &id in group {
                let Some(player) = self.players.get_mut(id) else { continue };
                player.waker.acknowledge();
                if player.read() | !player.write() {
                    self.heard_from.push(id);
                }
            }
        }
    }

    fn take_updates(&mut self, snapshot: &Snapshot, allowance: Allowance) {
        self.is_busy = mem::take(&mut self.turns_this_tick) >= BUSY_TURNS;
        let counts = self.counts.insert(UpdateCounts::default());
        for group in self.players.ids().chunks(WARM_GROUP) {
            group.iter().for_each(|&id| self.players[id].line.warm());
            group.iter().for_each(|&id| self.players[id].line.warm_view());
            for &id in group {
                let line = &mut self.players[id].line;
                if line.take_update(&mut self.replicator, snapshot, allowance, counts) {
                    self.unwritten.push_back(id);
                }
            }
        }
    }

    /// Returns whether a tick was under way.
    fn write_some(&mut self) -> bool {
        if self.counts.is_none() {
            return false;
        }
        for _ in 0..WRITES_A_TURN / WARM_GROUP {
            let group = ..self.unwritten.len().min(WARM_GROUP);
            let players = self.unwritten.range(group).filter_map(|&id| self.players.get(id));
            players.for_each(|player| player.line.warm());
            for id in self.unwritten.drain(group) {
                if self.players.get_mut(id).is_some_and(|player| !player.write()) {
                    self.heard_from.push(id);
                }
            }
        }
        if let Some(counts) = self.counts.take_if(|_| self.unwritten.is_empty()) {
            self.orders.report(counts);
        }
        true
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.orders.note_end();
    }
}

impl Player {
    /// Returns whether its session has anything to take.
    fn read(&mut self) -> bool {
        if self.is_silent || (self.is_paused && self.inbox.contents().is_paused) {
            return false;
        }
        for turn in 0..FRAMES_A_TURN {
            let Poll::Ready(heard) = self.line.poll_hear(&mut self.waker.context()) else {
                return turn > 0;
            };
            let Some(received) = heard.transpose() else {
                self.inbox.contents().has_heartbeat = true;
                continue;
            };
            if matches!(received, Ok((_, Ok(ClientMessage::LagEchoInput(_))))) {
                let round_trip = self.line.connection.round_trip();
                self.inbox.contents().round_trip = round_trip;
            }
            self.is_silent = received.is_err();
            self.is_paused = !self.inbox.add(received);
            if self.is_silent || self.is_paused {
                return true;
            }
        }
        self.waker.wake();
        true
    }

    /// Returns whether the connection still takes writes.
    fn write(&mut self) -> bool {
        let Err(end) = self.line.flush(&mut self.waker.context()) else { return true };
        self.inbox.contents().write_failure.get_or_insert(end);
        false
    }
}
