//! The queue from a layer to one of its further threads, and that thread's word when a tick is out.

use std::mem;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::task::Waker;

use tokio::sync::oneshot;
use zoneline_model::EntityId;
use zoneline_sim::{Entry, Snapshot};

use super::inbox::Inbox;
use crate::net::Connection;
use crate::process::UpdateCounts;
use crate::sync::lock;
use crate::zone::line::{Allowance, Line};

pub(super) enum Order {
    Adopt(EntityId, Box<Line>, Arc<Inbox>),
    /// This many of the queue's bytes go to the player's outbox.
    Send(EntityId, usize),
    /// Write its outbox now, and read on if its inbox was full.
    Serve(EntityId),
    ResetView(EntityId, Entry),
    Tick(Arc<Snapshot>, Allowance),
    Release(EntityId, oneshot::Sender<Connection>),
    Close,
}

/// The layer starts no tick until the last one's orders are taken, and bounds what it sends to
/// each player between two ticks. That bounds this.
#[derive(Default)]
pub(super) struct Queue {
    pub(super) orders: Vec<Order>,
    pub(super) bytes: Vec<u8>,
}

/// Its locks are held for a copy, and never over a system call.
pub(super) struct Orders {
    queue: Mutex<Queue>,
    thread: Waker,
    layer: Waker,
    /// Some order since the last nudge should not wait for the tick.
    is_urgent: AtomicBool,
    players: AtomicUsize,
    report: Mutex<Option<UpdateCounts>>,
    has_ended: AtomicBool,
}

impl Orders {
    pub(super) fn new(thread: Waker, layer: Waker) -> Self {
        let (queue, is_urgent, players, report, has_ended) = Default::default();
        Self { queue, thread, layer, is_urgent, players, report, has_ended }
    }

    // The layer's side.

    pub(super) fn players(&self) -> usize {
        self.players.load(Ordering::Relaxed)
    }

    pub(super) fn give(&self, order: Order) {
        match order {
            Order::Adopt(..) => _ = self.players.fetch_add(1, Ordering::Relaxed),
            Order::Release(..) => _ = self.players.fetch_sub(1, Ordering::Relaxed),
            _ => {}
        }
        lock(&self.queue).orders.push(order);
        self.is_urgent.store(true, Ordering::Relaxed);
    }

    pub(super) fn send(&self, id: EntityId, frames: &[u8]) {
        let mut queue = lock(&self.queue);
        queue.bytes.extend_from_slice(frames);
        queue.orders.push(Order::Send(id, frames.len()));
    }

    pub(super) fn nudge(&self) {
        if self.is_urgent.swap(false, Ordering::Relaxed) {
            self.thread.wake_by_ref();
        }
    }

    pub(super) fn close(&self) {
        self.give(Order::Close);
        self.nudge();
    }

    pub(super) fn take_report(&self) -> Option<UpdateCounts> {
        lock(&self.report).take()
    }

    pub(super) fn has_ended(&self) -> bool {
        self.has_ended.load(Ordering::Acquire)
    }

    // The thread's side.

    /// Swaps the queue with an empty one.
    pub(super) fn take_into(&self, empty: &mut Queue) {
        mem::swap(&mut *lock(&self.queue), empty);
    }

    pub(super) fn report(&self, counts: UpdateCounts) {
        *lock(&self.report) = Some(counts);
        self.layer.wake_by_ref();
    }

    pub(super) fn note_end(&self) {
        self.has_ended.store(true, Ordering::Release);
        self.layer.wake_by_ref();
    }
}
