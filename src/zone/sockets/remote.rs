//! A session's end of a line that a further thread serves.

use std::mem;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use tokio::sync::oneshot;
use zoneline_model::EntityId;
use zoneline_sim::Entry;

use super::inbox::Inbox;
use super::orders::{Order, Orders};
use crate::net::{Connection, End, Incoming};

/// Past this between two ticks, a player counts as not reading. It allows for the largest catalog.
const MAX_BYTES_A_TICK: usize = 64 << 20;

pub(in crate::zone) struct RemoteLine {
    id: EntityId,
    thread: Arc<Orders>,
    inbox: Arc<Inbox>,
    pub(in crate::zone) scheme: Option<&'static str>,
    bytes_this_tick: usize,
    /// Frames have been sent since the last flush or tick.
    has_unwritten: bool,
}

impl RemoteLine {
    pub(super) fn new(
        id: EntityId,
        thread: Arc<Orders>,
        inbox: Arc<Inbox>,
        scheme: Option<&'static str>,
    ) -> Self {
        Self { id, thread, inbox, scheme, bytes_this_tick: 0, has_unwritten: false }
    }

    pub(in crate::zone) fn send_frames(&mut self, frames: &[u8]) {
        if self.has_overflowed() {
            return self.inbox.session.wake_by_ref();
        }
        self.thread.send(self.id, frames);
        (self.bytes_this_tick, self.has_unwritten) = (self.bytes_this_tick + frames.len(), true);
    }

    /// As `Line::poll_hear`. The session's waker is the one that it was adopted with.
    pub(in crate::zone) fn poll_hear(&mut self) -> Poll<Result<Option<Incoming>, End>> {
        let mut contents = self.inbox.contents();
        if let Some(received) = contents.received.pop_front() {
            return Poll::Ready(received.map(Some));
        }
        if mem::take(&mut contents.is_paused) {
            self.thread.give(Order::Serve(self.id));
        }
        if mem::take(&mut contents.has_heartbeat) { Poll::Ready(Ok(None)) } else { Poll::Pending }
    }

    /// Fails once an earlier write has.
    pub(in crate::zone) fn flush(&mut self) -> Result<(), End> {
        if mem::take(&mut self.has_unwritten) {
            self.thread.give(Order::Serve(self.id));
        }
        let failure = self.inbox.contents().write_failure.clone();
        failure.or(self.has_overflowed().then_some(End::Backlog)).map_or(Ok(()), Err)
    }

    pub(in crate::zone) fn round_trip(&self) -> Option<Duration> {
        self.inbox.contents().round_trip
    }

    pub(in crate::zone) fn reset_view(&self, entry: Entry) {
        self.thread.give(Order::ResetView(self.id, entry));
    }

    /// Call it after the tick's order, which writes all that came before.
    pub(in crate::zone) fn note_tick(&mut self) {
        if !self.has_overflowed() {
            (self.bytes_this_tick, self.has_unwritten) = (0, false);
        }
    }

    /// The connection comes back with all that was sent to it, and all that the session has not taken.
    pub(in crate::zone) fn release(self) -> oneshot::Receiver<Connection> {
        let (sender, connection) = oneshot::channel();
        self.thread.give(Order::Release(self.id, sender));
        connection
    }

    fn has_overflowed(&self) -> bool {
        self.bytes_this_tick > MAX_BYTES_A_TICK
    }
}
