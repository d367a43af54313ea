//! The engine's side of a client. Callbacks and their pointers never leave the engine's thread:
//! the network thread knows a call only by its number.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ffi::{CString, c_void};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::task::{Context, Poll, Waker};
use std::thread::JoinHandle;
use std::time::Duration;

use tokio::runtime::{Builder, Handle};
use tokio::sync::oneshot;
use zoneline_client::{Client, Error, Event, Events, Scene};
use zoneline_proto::frame::Frame;
use zoneline_proto::{Framed, Kind, SInventoryOperationResult, SMotionUpdate, SWorldUpdate, json};

use crate::{ZlCallback, ZlEvent, ZlEventCallback, ZlEventKind, ZlMessage, ZlResult, ZlStatus};

const MAX_OPEN_CALLS: usize = 4096;
const EVENTS_A_POLL: usize = 4096;
const LOGOUT_TIMEOUT: Duration = Duration::from_millis(500);

/// An opcode and a body.
pub(crate) type Encoded = (u16, Vec<u8>);

pub(crate) enum Done {
    Connected(Client),
    Plain,
    Replied(Encoded),
}

type Outcome = Result<Done, Error>;

pub(crate) struct Session {
    pub(crate) timeout: Cell<Duration>,
    pub(crate) client_build: Cell<u32>,
    pub(crate) listener: Cell<(ZlEventCallback, *mut c_void)>,
    pub(crate) scene: RefCell<Scene>,
    client: RefCell<Option<(Client, Option<Events>)>>,
    runtime: Handle,
    /// `None` once the client is being freed.
    running: RefCell<Option<Running>>,
    open: RefCell<BTreeMap<u64, (ZlCallback, *mut c_void)>>,
    last_call: Cell<u64>,
    outcomes: (SyncSender<Completed>, Receiver<Completed>),
}

/// What tells the runtime's thread to log out and end, and that thread.
type Running = (oneshot::Sender<Option<Client>>, JoinHandle<()>);
/// A call's number, and how it ended.
type Completed = (u64, Outcome);

impl Session {
    pub(crate) fn start() -> std::io::Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let (handle, (running, ended)) = (runtime.handle().clone(), oneshot::channel());
        let thread = std::thread::Builder::new().name("zoneline".into()).spawn(move || {
            runtime.block_on(async {
                let client: Client = ended.await.ok().flatten()?;
                client.with_timeout(LOGOUT_TIMEOUT).logout().await.ok()
            });
        })?;
        Ok(Self {
            timeout: Cell::new(Duration::from_secs(10)),
            client_build: Cell::new(0),
            listener: Cell::new((None, std::ptr::null_mut())),
            scene: RefCell::default(),
            client: RefCell::default(),
            runtime: handle,
            running: RefCell::new(Some((running, thread))),
            open: RefCell::default(),
            last_call: Cell::new(0),
            outcomes: sync_channel(MAX_OPEN_CALLS),
        })
    }

    pub(crate) fn client(&self) -> Result<Client, Error> {
        let client = self.client.borrow();
        client
            .as_ref()
            .map(|(client, _)| client.with_timeout(self.timeout.get()))
            .ok_or(Error::Closed)
    }

    /// The work starts on this thread, so that calls go out in the order in which they were made.
    pub(crate) fn call<F>(
        &self,
        callback: ZlCallback,
        user: *mut c_void,
        begin: impl FnOnce() -> Result<F, Error>,
    ) -> ZlStatus
    where
        F: Future<Output = Outcome> + Send + 'static,
    {
        if self.running.borrow().is_none() {
            return ZlStatus::Cancelled;
        } else if self.open.borrow().len() == MAX_OPEN_CALLS {
            return ZlStatus::Overloaded;
        }
        let _on_runtime = self.runtime.enter();
        let mut work = match begin() {
            Ok(work) => Box::pin(work),
            Err(error) => return (&error).into(),
        };
        let done = at_once(&mut work);
        let work = tokio::spawn(async move {
            match done {
                Some(outcome) => outcome,
                None => work.await,
            }
        });
        let (number, outcomes) =
            (self.last_call.replace(self.last_call.get() + 1), self.outcomes.0.clone());
        self.open.borrow_mut().insert(number, (callback, user));
        tokio::spawn(async move {
            let outcome =
                work.await.unwrap_or_else(|panic| Err(Error::Protocol(panic.to_string())));
            let _ = outcomes.try_send((number, outcome));
        });
        ZlStatus::Ok
    }

    pub(crate) fn poll(&self) {
        let _on_runtime = self.runtime.enter();
        // Only those that are due now, so that a callback which calls again cannot keep this going.
        let outcomes: Vec<_> = self.outcomes.1.try_iter().collect();
        if let Ok(client) = self.client() {
            self.scene.borrow_mut().update(&client);
        }
        std::iter::from_fn(|| self.next_event())
            .take(EVENTS_A_POLL)
            .for_each(|event| self.report(event));
        for (number, outcome) in outcomes {
            let Some((callback, user)) = self.open.borrow_mut().remove(&number) else { continue };
            match outcome {
                Ok(Done::Connected(client)) => {
                    let events = Some(client.events());
                    self.client.replace(Some((client, events)));
                    complete(callback, user, Ok(None));
                }
                Ok(Done::Plain) => complete(callback, user, Ok(None)),
                Ok(Done::Replied(reply)) => complete(callback, user, Ok(Some(&reply))),
                Err(error) => complete(callback, user, Err(((&error).into(), &error))),
            }
        }
    }

    /// Returns whether this was the call that closed it.
    pub(crate) fn close(&self) -> bool {
        let Some((running, thread)) = self.running.take() else { return false };
        self.listener.set((None, std::ptr::null_mut()));
        let _ = running.send(self.client.take().map(|(client, _)| client));
        // The engine may unload the library next.
        let _ = thread.join();
        for (callback, user) in self.open.take().into_values() {
            complete(callback, user, Err((ZlStatus::Cancelled, &Error::Closed)));
        }
        true
    }

    /// An error is why the session ended, and comes once.
    fn next_event(&self) -> Option<Result<Event, Error>> {
        let mut client = self.client.borrow_mut();
        let (client, events) = client.as_mut()?;
        match at_once(events.as_mut()?.next())? {
            Some(event) => Some(Ok(event)),
            None => {
                *events = None;
                Some(Err(at_once(client.closed()).unwrap_or(Error::Closed)))
            }
        }
    }

    fn report(&self, event: Result<Event, Error>) {
        let (Some(callback), user) = self.listener.get() else { return };
        let (kind, error, push) = match event {
            Ok(Event::Push(push))
                if [SWorldUpdate::OPCODE, SMotionUpdate::OPCODE].contains(&push.opcode()) =>
            {
                return;
            }
            Ok(Event::Push(push)) => {
                (ZlEventKind::Push, None, Some((push.opcode(), push.encode_to_vec())))
            }
            Ok(Event::Disconnected(error)) => (ZlEventKind::Disconnected, Some(error), None),
            Ok(Event::Resumed) => (ZlEventKind::Resumed, None, None),
            Ok(Event::Missed(_)) => (ZlEventKind::Missed, None, None),
            Ok(_) => return,
            Err(error) => (ZlEventKind::Closed, Some(error), None),
        };
        let (code, message) = explain(error.as_ref());
        lend(push.as_ref(), |push| {
            // SAFETY: the engine gave this function for such events, and all in it outlives the call.
            unsafe { callback(&ZlEvent { kind, code, message: message.as_ptr(), push }, user) }
        });
    }
}

fn at_once<T>(future: impl Future<Output = T>) -> Option<T> {
    match std::pin::pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(value) => Some(value),
        Poll::Pending => None,
    }
}

fn complete(
    callback: ZlCallback,
    user: *mut c_void,
    outcome: Result<Option<&Encoded>, (ZlStatus, &Error)>,
) {
    let Some(callback) = callback else { return };
    let reply = outcome.unwrap_or_default();
    let (code, message) = explain(outcome.err().map(|(_, error)| error));
    let result = reply.filter(|(opcode, _)| *opcode == SInventoryOperationResult::OPCODE);
    let result: SInventoryOperationResult = result
        .and_then(|(_, body)| prost::Message::decode(body.as_slice()).ok())
        .unwrap_or_default();
    lend(reply, |reply| {
        let result = ZlResult {
            status: outcome.map_or_else(|(status, _)| status, |_| ZlStatus::Ok),
            code,
            message: message.as_ptr(),
            item_instance_id: result.item_instance_id,
            equipment_slot: result.equipment_slot.cast_unsigned(),
            reply,
        };
        // SAFETY: the engine gave this function for this call, and all in it outlives the call.
        unsafe { callback(&result, user) }
    });
}

fn explain(error: Option<&Error>) -> (i32, CString) {
    let code = error.and_then(Error::code).map_or(0, i32::from);
    (code, c_string(error.map(Error::to_string).unwrap_or_default()))
}

fn lend(message: Option<&Encoded>, borrow: impl FnOnce(ZlMessage)) {
    let (opcode, body) = message.map_or((0, &[][..]), |(opcode, body)| (*opcode, body));
    let name = c_string(Kind::of(opcode).map_or("", |kind| kind.name).into());
    let json =
        c_string(json::from_frame(Frame { opcode, request_id: 0, body }).unwrap_or_default());
    borrow(ZlMessage {
        opcode,
        name: name.as_ptr(),
        body: body.as_ptr(),
        length: body.len(),
        json: json.as_ptr(),
    });
}

fn c_string(text: String) -> CString {
    CString::new(text.replace('\0', " ")).unwrap_or_default()
}
