//! What a further thread has read from one player, until its session takes it.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard};
use std::task::Waker;
use std::time::Duration;

use crate::net::{End, Incoming};
use crate::sync::lock;

/// Beyond this, requests wait in the socket, which slows their sender down.
const MAX_UNTAKEN: usize = 32;

pub(super) struct Inbox {
    pub(super) session: Waker,
    contents: Mutex<Contents>,
}

#[derive(Default)]
pub(super) struct Contents {
    pub(super) received: VecDeque<Result<Incoming, End>>,
    /// The client has shown in some other way that it is there.
    pub(super) has_heartbeat: bool,
    /// Reading has stopped for lack of room, and goes on when the session asks.
    pub(super) is_paused: bool,
    /// As of the client's last echo.
    pub(super) round_trip: Option<Duration>,
    pub(super) write_failure: Option<End>,
}

impl Inbox {
    pub(super) fn new(session: Waker) -> Self {
        Self { session, contents: Mutex::default() }
    }

    pub(super) fn contents(&self) -> MutexGuard<'_, Contents> {
        lock(&self.contents)
    }

    /// Returns whether there is room for more.
    pub(super) fn add(&self, received: Result<Incoming, End>) -> bool {
        let mut contents = self.contents();
        contents.received.push_back(received);
        contents.is_paused = contents.received.len() >= MAX_UNTAKEN;
        !contents.is_paused
    }
}
