//! The task that drives the connection: it reads, notices silence, and resumes.

use std::future::poll_fn;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::{Instant, MissedTickBehavior, interval_at, sleep, timeout};
use zoneline_proto::{CLogoutReq, CPingReq, Framed};

use crate::endpoint::Endpoint;
use crate::state::{Session, State};
use crate::wire::Wire;
use crate::{Error, Event, Options, resume};

const CHECK_INTERVAL: Duration = Duration::from_secs(1);
const SILENT_CHECKS_TO_PING: u32 = 2;
const SILENT_CHECKS_TO_GIVE_UP: u32 = 7;
/// Keeps the round trip known, and the connection well under the server's default idle limit.
const PING_INTERVAL: Duration = Duration::from_secs(10);
const INPUT_REPEAT_INTERVAL: Duration = Duration::from_millis(50);
const FAREWELL_TIMEOUT: Duration = Duration::from_secs(2);

pub(crate) struct Link {
    state: Mutex<State>,
    pub(crate) options: Options,
    /// Signalled after each read, and at the end.
    pub(crate) changed: Notify,
    abandoned: Notify,
}

impl Link {
    pub(crate) fn start(wire: Wire, endpoint: Endpoint, options: Options) -> Arc<Self> {
        let (changed, abandoned) = (Notify::new(), Notify::new());
        let link =
            Arc::new(Self { state: Mutex::new(State::new(wire)), options, changed, abandoned });
        tokio::spawn(link.clone().run(endpoint));
        link
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Nobody holds the client any more. Without a logout, its character would wait for it.
    pub(crate) fn abandon(&self) {
        let mut state = self.state();
        let is_resumable = !std::mem::take(&mut state.session).token.is_empty();
        if is_resumable {
            let _ = state.send_request((CLogoutReq::OPCODE, &[]), Instant::now(), Box::new(|_| {}));
        } else {
            state.line = None;
        }
        self.abandoned.notify_one();
    }

    /// Reads now, and from now on only when asked or while a call is open.
    pub(crate) fn catch_up(&self) {
        let mut state = self.state();
        state.reads_on_demand = true;
        // With a call open, the task is reading, and its waker must stay registered.
        if state.calls.is_empty()
            && let Err(reason) = state.read(&mut Context::from_waker(Waker::noop()))
        {
            (state.line, state.failure) = (None, Some(reason));
            state.waker.wake_by_ref();
        }
    }

    async fn run(self: Arc<Self>, endpoint: Endpoint) {
        let reason = tokio::select! {
            reason = self.keep_session(endpoint) => reason,
            () = self.abandoned.notified() => {
                if self.state().line.is_some() {
                    let _ = timeout(FAREWELL_TIMEOUT, self.drive()).await;
                }
                Error::Closed
            }
        };
        let state = &mut *self.state();
        state.calls.fail_all(state.end.insert(reason));
        (state.line, state.events) = (None, None);
        self.changed.notify_waiters();
    }

    /// Returns why the session ended.
    async fn keep_session(&self, first: Endpoint) -> Error {
        let mut current = first.clone();
        loop {
            let reason = self.drive().await;
            let Some(session) = self.disconnect(&reason) else { return reason };
            let resuming = resume::find_way_back(self, session, [&current, &first], reason);
            // Boxed, since every client would otherwise carry the room for all its handshakes.
            match Box::pin(resuming).await {
                Ok(reached) => current = reached,
                Err(reason) => return reason,
            }
        }
    }

    /// Returns the session, if it can go on.
    fn disconnect(&self, reason: &Error) -> Option<Session> {
        let state = &mut *self.state();
        state.line = None;
        let session = std::mem::take(&mut state.session);
        let can_go_on = !session.token.is_empty() || session.redirect.is_some();
        if !can_go_on || matches!(reason, Error::Protocol(_)) {
            return None;
        }
        state.calls.interrupt();
        if session.redirect.is_none() {
            state.tell(|| Event::Disconnected(reason.clone()));
        }
        Some(session)
    }

    /// Returns why the connection ended.
    async fn drive(&self) -> Error {
        let mut checks = interval_at(Instant::now() + CHECK_INTERVAL, CHECK_INTERVAL);
        checks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let (mut silent_checks, mut bytes_seen) = (0, 0);
        let mut repeat = std::pin::pin!(sleep(Duration::ZERO));
        let mut is_repeating = false;
        poll_fn(|context| {
            let state = &mut *self.state();
            state.waker.clone_from(context.waker());
            if let Some(reason) = state.failure.take() {
                return Poll::Ready(reason);
            }
            if !state.reads_on_demand || !state.calls.is_empty() {
                let read = state.read(context);
                if !matches!(read, Ok(false)) {
                    self.changed.notify_waiters();
                }
                if let Err(reason) = read {
                    return Poll::Ready(reason);
                }
            }
            while checks.poll_tick(context).is_ready() {
                let was_silent =
                    std::mem::replace(&mut bytes_seen, state.bytes_received) == bytes_seen;
                silent_checks = if was_silent { silent_checks + 1 } else { 0 };
                // Outside the game a ping waits behind the login, and there is nothing to resume.
                let can_resume = !state.session.token.is_empty();
                if can_resume && silent_checks >= SILENT_CHECKS_TO_GIVE_UP {
                    return Poll::Ready(Error::Timeout);
                }
                let is_due = (can_resume && silent_checks >= SILENT_CHECKS_TO_PING)
                    || state.measured_at.elapsed() >= PING_INTERVAL;
                if is_due && !state.calls.has(CPingReq::OPCODE) {
                    let _ = state.send_request(
                        (CPingReq::OPCODE, &[]),
                        Instant::now(),
                        Box::new(|_| {}),
                    );
                }
            }
            let was_repeating = std::mem::replace(&mut is_repeating, state.has_input_to_repeat());
            if is_repeating && (!was_repeating || repeat.as_mut().poll(context).is_ready()) {
                if was_repeating {
                    state.repeat_input();
                }
                repeat.as_mut().reset(Instant::now() + INPUT_REPEAT_INTERVAL);
                context.waker().wake_by_ref();
            }
            state.flush();
            Poll::Pending
        })
        .await
    }
}
