//! A player's connection, the requests that have been read from it, and the updates that go to it.

use std::collections::VecDeque;
use std::task::{Context, Poll};

use tokio::time::Instant;
use zoneline_model::EntityId;
use zoneline_proto::ClientMessage;
use zoneline_sim::{ByteBudget, Observer, Relief, Replicator, Scene, is_immediate};

use crate::net::{Connection, End};
use crate::settings::Settings;

/// Beyond this, requests wait in the socket, which slows their sender down.
const MAX_WAITING_REQUESTS: usize = 32;

pub(super) struct Link {
    connection: Connection,
    /// Requests that wait their turn behind a transaction.
    waiting: VecDeque<(u32, ClientMessage)>,
    /// The input has ended, and the connection does once `waiting` is answered.
    input_end: Option<End>,
    /// When silence, or the wait for a new connection, has lasted too long.
    idle_due: Instant,
    observer: Observer,
    budget: ByteBudget,
}

/// What a look at a link has found.
pub(super) enum Received {
    Nothing,
    /// Something that the game need not see, or not yet.
    Absorbed,
    Request(u32, ClientMessage),
    Ended(End),
}

impl Link {
    pub(super) fn new(
        connection: Connection,
        waiting: VecDeque<(u32, ClientMessage)>,
        id: EntityId,
        settings: &Settings,
        now: Instant,
    ) -> Self {
        let patience =
            if connection.is_dropped() { settings.resume.grace() } else { settings.limits.idle() };
        let (observer, budget) = (Observer::new(id), ByteBudget::default());
        Self { connection, waiting, input_end: None, idle_due: now + patience, observer, budget }
    }

    pub(super) fn into_parts(self) -> (Connection, VecDeque<(u32, ClientMessage)>) {
        (self.connection, self.waiting)
    }

    pub(super) fn connection(&mut self) -> &mut Connection {
        &mut self.connection
    }

    pub(super) fn warm(&self) {
        self.connection.warm();
        std::hint::black_box((
            self.idle_due,
            self.waiting.len(),
            self.budget.is_spent(),
            self.observer.first_in_view(),
        ));
    }

    pub(super) fn warm_for_writing(&self) {
        self.connection.warm();
    }

    pub(super) fn is_idle(&self, now: Instant) -> bool {
        self.idle_due <= now
    }

    pub(super) fn expect_input_by(&mut self, due: Instant) {
        self.idle_due = due;
    }

    /// The next request that has been waiting, or the end that follows the last of them.
    pub(super) fn next_waiting(&mut self) -> Option<Received> {
        let request = self
            .waiting
            .pop_front()
            .map(|(request_id, message)| Received::Request(request_id, message));
        request.or_else(|| self.input_end.take().map(Received::Ended))
    }

    /// Inputs and pings take effect as they are read. Other requests keep their order.
    pub(super) fn read(
        &mut self,
        context: &mut Context<'_>,
        idle_due: impl FnOnce() -> Instant,
    ) -> Received {
        if self.input_end.is_some() || self.waiting.len() == MAX_WAITING_REQUESTS {
            return Received::Nothing;
        }
        let Poll::Ready(received) = self.connection.poll_receive(context) else {
            if self.connection.take_heartbeat() {
                self.idle_due = idle_due();
            }
            return Received::Nothing;
        };
        self.idle_due = idle_due();
        match received {
            Ok((0, Ok(message))) if self.observer.absorbs(&message) => {}
            Ok((request_id, Ok(message))) if is_immediate(&message) => {
                return Received::Request(request_id, message);
            }
            Ok((request_id, Ok(message))) => self.waiting.push_back((request_id, message)),
            Ok((request_id, Err(refusal))) => self.connection.send(request_id, &refusal.to_wire()),
            Err(End::Lost) => return Received::Ended(End::Lost),
            Err(end) => self.input_end = Some(end),
        }
        Received::Absorbed
    }

    /// The most lag that the client can have, with a margin for its own work.
    pub(super) fn lag_ceiling_ms(&self) -> Option<u32> {
        let round_trip = self.connection.round_trip()?;
        (round_trip.as_millis() * 5 / 4 + 20).try_into().ok()
    }

    pub(super) fn flush(&mut self, context: &mut Context<'_>) -> Result<(), End> {
        match self.connection.poll_flush(context) {
            Poll::Ready(result) => result,
            Poll::Pending => Ok(()),
        }
    }

    /// Leaves a dropped connection in its place. What is returned closes the old one.
    pub(super) fn hang_up(&mut self, end: End) -> impl Future<Output = ()> + use<> {
        self.input_end = None;
        let unanswered = self.waiting.drain(..).map(|(request_id, _)| request_id).collect();
        self.connection.detach().close(end, unanswered)
    }

    /// The client knows of nothing but its own entity.
    pub(super) fn reset_view(&mut self, id: EntityId, visit: u32) {
        self.observer = match self.connection.datagram_bytes() {
            Some(_) => Observer::with_datagrams(id, visit),
            None => Observer::new(id),
        };
    }

    /// Encodes the player's update of this tick, and returns how it was thinned.
    pub(super) fn take_update(
        &mut self,
        id: EntityId,
        replicator: &mut Replicator,
        scene: &Scene,
        is_overloaded: bool,
        settings: &Settings,
    ) -> Relief {
        let relief = match (is_overloaded, self.budget.is_spent()) {
            (true, _) => Relief::Time,
            (false, true) => Relief::Bytes,
            (false, false) => Relief::None,
        };
        let connection = &mut self.connection;
        let before = connection.outbox().len();
        if !connection.is_dropped() {
            replicator.update(scene, id, &mut self.observer, relief, connection.outbox());
        }
        let mut bytes = connection.outbox().len() - before;
        if let Some(max_bytes) = connection.datagram_bytes() {
            replicator.send_datagrams(scene, &mut self.observer, max_bytes, |frame| {
                bytes += frame.len();
                connection.send_datagram(frame);
            });
        }
        self.budget.spend(bytes, settings.limits.update_bytes_per_second, scene.zone().tick_hz);
        relief
    }
}
