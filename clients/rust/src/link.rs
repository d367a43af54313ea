//! The socket, and the task that reads it.

use std::future::poll_fn;
use std::io::ErrorKind;
use std::mem::MaybeUninit;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker, ready};
use std::time::Duration;

use tokio::io::{AsyncRead, ReadBuf};
use tokio::net::TcpStream;
use tokio::net::tcp::{OwnedReadHalf, OwnedWriteHalf};
use tokio::sync::{Notify, broadcast};
use zoneline_proto::frame::{self, Frame};
use zoneline_proto::{CPingReq, Framed, Request, ServerMessage};

use crate::calls::Calls;
use crate::{Error, Mirror};

const MAX_FRAME_BYTES: usize = 64 << 20;
const MAX_UNSENT_BYTES: usize = 1 << 20;
const READ_BYTES: usize = 32_768;
const EVENT_BACKLOG: usize = 1024;
/// Well under the server's default idle limit.
const KEEPALIVE_INTERVAL: Duration = Duration::from_secs(10);

pub(crate) struct Link {
    state: Mutex<State>,
    writer: OwnedWriteHalf,
    write_blocked: Notify,
    /// Signalled after each read, and at the end.
    pub(crate) changed: Notify,
}

pub(crate) struct State {
    pub(crate) mirror: Mirror,
    pub(crate) end: Option<Error>,
    pub(crate) bytes_received: u64,
    pub(crate) input_sequence: u32,
    calls: Calls,
    reader: OwnedReadHalf,
    read_task: Waker,
    reads_on_demand: bool,
    inbox: Vec<u8>,
    unsent: Vec<u8>,
    sent_lately: bool,
    events: Option<broadcast::Sender<Arc<ServerMessage>>>,
}

impl State {
    pub(crate) fn subscribe(&mut self) -> broadcast::Receiver<Arc<ServerMessage>> {
        if self.end.is_some() {
            return broadcast::channel(1).1;
        }
        self.events.get_or_insert_with(|| broadcast::Sender::new(EVENT_BACKLOG)).subscribe()
    }

    fn check_open(&self) -> Result<(), Error> {
        match &self.end {
            Some(end) => Err(end.clone()),
            None if self.unsent.len() > MAX_UNSENT_BYTES => Err(Error::Overloaded),
            None => Ok(()),
        }
    }

    fn receive(&mut self, frame: Frame<'_>) -> Result<(), Error> {
        let message = ServerMessage::decode(frame.opcode, frame.body);
        let message = message.map_err(|error| Error::Protocol(error.to_string()))?;
        message.iter().try_for_each(|message| self.mirror.apply(message))?;
        match (frame.request_id, message, &self.events) {
            (1.., ..) => self.calls.complete(frame)?,
            (0, Some(ServerMessage::Error(error)), _) if error.closing => return Err(error.into()),
            (0, Some(push), Some(events)) => drop(events.send(Arc::new(push))),
            _ => {}
        }
        Ok(())
    }
}

impl Link {
    pub(crate) fn new(stream: TcpStream) -> Self {
        let (reader, writer) = stream.into_split();
        let state = State {
            mirror: Mirror::default(),
            end: None,
            bytes_received: 0,
            input_sequence: 0,
            calls: Calls::default(),
            reader,
            read_task: Waker::noop().clone(),
            reads_on_demand: false,
            inbox: Vec::new(),
            unsent: Vec::new(),
            sent_lately: false,
            events: None,
        };
        Self {
            state: Mutex::new(state),
            writer,

            write_blocked: Notify::new(),
            changed: Notify::new(),
        }
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn send_input<M: Framed>(
        &self,
        build: impl FnOnce(&mut State) -> M,
    ) -> Result<(), Error> {
        let state = &mut *self.state();
        state.check_open()?;
        let input = build(state);
        self.write(state, 0, &input);
        Ok(())
    }

    /// Unless this fails, `complete` is called exactly once.
    pub(crate) fn send_request<R: Request>(
        &self,
        request: &R,
        complete: impl FnOnce(Result<R::Reply, Error>) + Send + 'static,
    ) -> Result<(), Error> {
        let state = &mut *self.state();
        state.check_open()?;
        let request_id = state.calls.open(complete)?;
        self.write(state, request_id, request);
        if state.reads_on_demand {
            state.read_task.wake_by_ref();
        }
        Ok(())
    }

    /// The first reason stands.
    pub(crate) fn end(&self, reason: Error) {
        let state = &mut *self.state();
        state.calls.fail_all(state.end.get_or_insert(reason));
        state.events = None;
        self.changed.notify_waiters();
    }

    pub(crate) async fn run(self: Arc<Self>) {
        let reason = tokio::select! {
            biased;
            Err(reason) = self.read() => reason,
            reason = self.finish_writes() => reason,
            reason = self.keep_alive() => reason,
        };
        self.end(reason);
    }

    fn write(&self, state: &mut State, request_id: u32, message: &impl Framed) {
        frame::encode(&mut state.unsent, request_id, message);
        state.sent_lately = true;
        self.flush(state);
    }

    fn flush(&self, state: &mut State) {
        match self.writer.try_write(&state.unsent) {
            Ok(count) => drop(state.unsent.drain(..count)),
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            // The reader meets the failure too, after any last words from the server.
            Err(_) => state.unsent.clear(),
        }
        if !state.unsent.is_empty() {
            self.write_blocked.notify_one();
        }
    }

    /// Reads now, and from now on only when asked or while a call is open.
    pub(crate) fn catch_up(&self) {
        let mut state = self.state();
        state.reads_on_demand = true;
        // With a call open, the task is reading, and its waker must stay registered.
        if state.calls.is_empty()
            && let Poll::Ready(Err(reason)) =
                self.poll_read(&mut state, &mut Context::from_waker(Waker::noop()))
        {
            drop(state);
            self.end(reason);
        }
    }

    async fn read(&self) -> Result<(), Error> {
        loop {
            poll_fn(|context| {
                let state = &mut *self.state();
                state.read_task.clone_from(context.waker());
                if state.reads_on_demand && state.calls.is_empty() {
                    return Poll::Pending;
                }
                self.poll_read(state, context)
            })
            .await?;
        }
    }

    fn poll_read(&self, state: &mut State, context: &mut Context<'_>) -> Poll<Result<(), Error>> {
        let mut space = [MaybeUninit::uninit(); READ_BYTES];
        let mut chunk = ReadBuf::uninit(&mut space);
        ready!(Pin::new(&mut state.reader).poll_read(context, &mut chunk))?;
        if chunk.filled().is_empty() {
            return Poll::Ready(Err(Error::Closed));
        }
        state.bytes_received += chunk.filled().len() as u64;
        let mut inbox = std::mem::take(&mut state.inbox);
        inbox.extend_from_slice(chunk.filled());
        let mut consumed = 0;
        let parse = |from| {
            Frame::parse(&inbox[from..], MAX_FRAME_BYTES)
                .map_err(|error| Error::Protocol(error.to_string()))
        };
        while let Some(frame) = parse(consumed)? {
            consumed += frame.wire_bytes();
            state.receive(frame)?;
        }
        inbox.drain(..consumed);
        state.inbox = inbox;
        self.changed.notify_waiters();
        Poll::Ready(Ok(()))
    }

    async fn finish_writes(&self) -> Error {
        loop {
            self.write_blocked.notified().await;
            if let Err(error) = self.writer.writable().await {
                return error.into();
            }
            self.flush(&mut self.state());
        }
    }

    async fn keep_alive(&self) -> Error {
        loop {
            tokio::time::sleep(KEEPALIVE_INTERVAL).await;
            let was_quiet = !std::mem::take(&mut self.state().sent_lately);
            if was_quiet && let Err(error) = self.send_request(&CPingReq {}, drop) {
                return error;
            }
        }
    }
}
