//! A player's connection, wherever it is served, and the requests that have been read from it.

use std::collections::VecDeque;
use std::mem;
use std::task::{Context, Poll, Waker};

use tokio::time::Instant;
use zoneline_model::EntityId;
use zoneline_proto::{ClientMessage, Framed, frame};
use zoneline_sim::{Entry, is_immediate};

use crate::net::{Connection, End, Wire};
use crate::settings::{Limits, Settings};
use crate::zone::line::Line;
use crate::zone::sockets::{RemoteLine, SocketThreads};

/// Beyond this, requests wait in the socket, which slows their sender down.
const MAX_WAITING_REQUESTS: usize = 32;

pub(super) struct Link {
    served: Served,
    /// Requests that wait their turn behind a transaction.
    waiting: VecDeque<(u32, ClientMessage)>,
    /// The input has ended, and the connection does once `waiting` is answered.
    input_end: Option<End>,
    /// When silence, or the wait for a new connection, has lasted too long.
    idle_due: Instant,
    /// As the client last entered the zone.
    entry: Entry,
    limits: Limits,
}

#[expect(clippy::large_enum_variant, reason = "a box would be one more cache miss in each turn")]
enum Served {
    /// By the layer's own thread, as a dropped connection always is.
    Here(Line),
    Remote(RemoteLine),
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
        entry: Entry,
        settings: &Settings,
        now: Instant,
    ) -> Self {
        let limits = settings.limits;
        let patience =
            if connection.is_dropped() { settings.resume.grace() } else { limits.idle() };
        let served = Served::Here(Line::new(connection, entry));
        Self { served, waiting, input_end: None, idle_due: now + patience, entry, limits }
    }

    /// In place of one that has dropped.
    pub(super) fn reconnect(&mut self, connection: Connection) {
        debug_assert!(self.is_dropped(), "the old connection has been hung up");
        self.served = Served::Here(Line::new(connection, self.entry));
    }

    /// Hands a new connection to a further thread, if the layer has any.
    pub(super) fn share_out(&mut self, id: EntityId, threads: &mut SocketThreads, session: &Waker) {
        if let Some(thread) = (!self.is_dropped()).then(|| threads.choose()).flatten() {
            self.served = match self.take_served() {
                Served::Here(line) => Served::Remote(thread.adopt(id, line, session.clone())),
                remote => remote,
            };
        }
    }

    pub(super) fn into_parts(
        mut self,
    ) -> (impl Future<Output = Connection> + use<>, VecDeque<(u32, ClientMessage)>) {
        (self.take_connection(), self.waiting)
    }

    /// If the layer's own thread serves it.
    pub(super) fn line(&mut self) -> Option<&mut Line> {
        match &mut self.served {
            Served::Here(line) => Some(line),
            Served::Remote(_) => None,
        }
    }

    pub(super) fn warm(&self) {
        if let Served::Here(line) = &self.served {
            line.warm();
        }
        std::hint::black_box((self.idle_due, self.waiting.len()));
    }

    pub(super) fn is_dropped(&self) -> bool {
        matches!(&self.served, Served::Here(line) if line.connection.is_dropped())
    }

    /// As in a URL. `None` once it is dropped.
    pub(super) fn scheme(&self) -> Option<&'static str> {
        match &self.served {
            Served::Here(line) => line.connection.scheme(),
            Served::Remote(remote) => remote.scheme,
        }
    }

    /// The frames that were kept while it was dropped.
    pub(super) fn missed(&mut self) -> Vec<u8> {
        self.line().map(|line| line.connection.missed()).unwrap_or_default()
    }

    pub(super) fn send(&mut self, request_id: u32, message: &impl Framed) {
        self.send_frames(&frame::to_bytes(request_id, message));
    }

    pub(super) fn send_frames(&mut self, frames: &[u8]) {
        match &mut self.served {
            Served::Here(line) => line.connection.outbox().extend_from_slice(frames),
            Served::Remote(_) if frames.is_empty() => {}
            Served::Remote(remote) => remote.send_frames(frames),
        }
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
        if self.input_end.is_some() || self.waiting.len() >= MAX_WAITING_REQUESTS {
            return Received::Nothing;
        }
        let heard = match &mut self.served {
            Served::Here(line) => line.poll_hear(context),
            Served::Remote(remote) => remote.poll_hear(),
        };
        let Poll::Ready(heard) = heard else { return Received::Nothing };
        self.idle_due = idle_due();
        match heard {
            Ok(None) => {}
            Ok(Some((request_id, Ok(message)))) if is_immediate(&message) => {
                return Received::Request(request_id, message);
            }
            Ok(Some((request_id, Ok(message)))) => self.waiting.push_back((request_id, message)),
            Ok(Some((request_id, Err(refusal)))) => self.send(request_id, &refusal.to_wire()),
            Err(End::Lost) => return Received::Ended(End::Lost),
            Err(end) => self.input_end = Some(end),
        }
        Received::Absorbed
    }

    /// The most lag that the client can have, with a margin for its own work.
    pub(super) fn lag_ceiling_ms(&self) -> Option<u32> {
        let round_trip = match &self.served {
            Served::Here(line) => line.connection.round_trip(),
            Served::Remote(remote) => remote.round_trip(),
        };
        (round_trip?.as_millis() * 5 / 4 + 20).try_into().ok()
    }

    pub(super) fn flush(&mut self, context: &mut Context<'_>) -> Result<(), End> {
        match &mut self.served {
            Served::Here(line) => line.flush(context),
            Served::Remote(remote) => remote.flush(),
        }
    }

    /// Leaves a dropped connection in its place. What is returned closes the old one.
    pub(super) fn hang_up(&mut self, end: End) -> impl Future<Output = ()> + use<> {
        self.input_end = None;
        let unanswered = self.waiting.drain(..).map(|(request_id, _)| request_id).collect();
        let connection = self.take_connection();
        async move { connection.await.close(end, unanswered).await }
    }

    /// The client knows of nothing but its own entity.
    pub(super) fn reset_view(&mut self, entry: Entry) {
        self.entry = entry;
        match &mut self.served {
            Served::Here(line) => line.reset_view(entry),
            Served::Remote(remote) => remote.reset_view(entry),
        }
    }

    /// Call once the further threads have been given the tick.
    pub(super) fn note_tick(&mut self) {
        if let Served::Remote(remote) = &mut self.served {
            remote.note_tick();
        }
    }

    /// Leaves a dropped connection in its place.
    fn take_served(&mut self) -> Served {
        mem::replace(&mut self.served, Served::Here(Line::new(dropped(self.limits), self.entry)))
    }

    fn take_connection(&mut self) -> impl Future<Output = Connection> + use<> {
        let limits = self.limits;
        let connection = match self.take_served() {
            Served::Here(line) => Ok(line.connection),
            Served::Remote(remote) => Err(remote.release()),
        };
        async move {
            match connection {
                Ok(connection) => connection,
                Err(on_its_way) => on_its_way.await.unwrap_or_else(|_| dropped(limits)),
            }
        }
    }
}

fn dropped(limits: Limits) -> Connection {
    Connection::new(Wire::Dropped(Vec::new()), limits, None)
}
