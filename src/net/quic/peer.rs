//! One client's QUIC state, which the endpoint and the thread that has the player share.

use std::cell::RefCell;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::{Context, Poll, Waker};
use std::time::Instant;

use quinn_proto::{Connection, Event, Transmit};

use super::socket::Socket;
use crate::net::incoming::End;
use crate::sync::lock;

/// Packets that one system call may take.
const MAX_SEGMENTS: usize = 10;

thread_local! {
    /// One for the thread, which stays in the cache.
    static PACKETS: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

pub(super) struct Peer {
    /// Never held over a system call.
    state: Mutex<State>,
    socket: Arc<Socket>,
    /// Of its next timer, in the socket's time. The endpoint looks at this without the lock.
    deadline: AtomicU64,
}

pub(super) struct State {
    pub(super) connection: Connection,
    /// Set by any news of the stream, and cleared by a read that finds nothing.
    pub(super) may_be_readable: bool,
    /// quinn forgets a stream that has been read to its end.
    pub(super) input_end: Option<End>,
    owner: Option<Waker>,
    /// Packets for which the socket had no room. They go first in the next round.
    held: Option<Box<(Transmit, Vec<u8>)>>,
}

impl State {
    /// Ready once the connection has ended. Until then, any news of it wakes `context`.
    pub(super) fn wait(&mut self, context: &Context<'_>) -> Poll<End> {
        if self.connection.is_closed() {
            return Poll::Ready(End::Lost);
        }
        match &mut self.owner {
            Some(owner) => owner.clone_from(context.waker()),
            none => *none = Some(context.waker().clone()),
        }
        Poll::Pending
    }

    /// Returns whom to wake, if there is news.
    pub(super) fn take_news(&mut self) -> Option<Waker> {
        let mut has_news = false;
        while let Some(event) = self.connection.poll() {
            self.may_be_readable |= matches!(event, Event::Stream(_));
            has_news |= !matches!(event, Event::DatagramsUnblocked);
        }
        self.owner.as_ref().filter(|_| has_news).cloned()
    }
}

impl Peer {
    pub(super) fn new(connection: Connection, socket: Arc<Socket>) -> Self {
        let state =
            State { connection, may_be_readable: true, input_end: None, owner: None, held: None };
        Self { state: Mutex::new(state), socket, deadline: AtomicU64::new(0) }
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    pub(super) fn is_due(&self, socket_time: u64) -> bool {
        self.deadline.load(Ordering::Relaxed) <= socket_time
    }

    /// Sends all that may be sent now. Call it after every change, since it also sets the deadline.
    pub(super) fn transmit(&self) {
        let segments = self.socket.max_segments().min(MAX_SEGMENTS);
        PACKETS.with_borrow_mut(|packets| {
            loop {
                packets.clear();
                let mut state = self.state();
                let next = match state.held.take() {
                    Some(held) => {
                        packets.extend(&held.1);
                        Some(held.0)
                    }
                    None => state.connection.poll_transmit(Instant::now(), segments, packets),
                };
                let Some(transmit) = next else {
                    let deadline =
                        state.connection.poll_timeout().map(|at| self.socket.time_of(at));
                    return self.deadline.store(deadline.unwrap_or(u64::MAX), Ordering::Relaxed);
                };
                drop(state);
                if !self.socket.send(&transmit, packets) {
                    let mut state = self.state();
                    state.held = Some(Box::new((transmit, packets.clone())));
                    return self.deadline.store(0, Ordering::Relaxed);
                }
            }
        });
    }
}
