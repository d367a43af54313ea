//! The handle that a game holds.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use tokio::net::{TcpStream, ToSocketAddrs};
use tokio::sync::oneshot;
use tokio::task::AbortHandle;
use tokio::time::{Instant, timeout, timeout_at};
use zoneline_proto::{
    CEnterGameReq, CInventorySnapshotReq, CLoginReq, CMoveToInput, CSteerInput, Framed, Operation,
    PROTOCOL_VERSION, Request, SInventoryOperationResult,
};

use crate::link::Link;
use crate::{Error, Events, Mirror};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

/// A connection to a world. Clones share it, and it closes when the last one is dropped.
#[derive(Clone)]
pub struct Client {
    connection: Arc<Connection>,
    timeout: Duration,
}

struct Connection {
    link: Arc<Link>,
    task: AbortHandle,
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.link.end(Error::Closed);
        self.task.abort();
    }
}

impl Client {
    /// Connects to any of a world's endpoints. Needs a tokio runtime.
    pub async fn connect(address: impl ToSocketAddrs) -> Result<Self, Error> {
        let stream = timeout(DEFAULT_TIMEOUT, TcpStream::connect(address))
            .await
            .map_err(|_| Error::Timeout)??;
        stream.set_nodelay(true)?;
        let link = Arc::new(Link::new(stream));
        let task = tokio::spawn(link.clone().run()).abort_handle();
        Ok(Self { connection: Arc::new(Connection { link, task }), timeout: DEFAULT_TIMEOUT })
    }

    /// A handle to the same connection whose calls and waits give up after `timeout`, not 10 s.
    #[must_use]
    pub fn with_timeout(&self, timeout: Duration) -> Self {
        Self { timeout, ..self.clone() }
    }

    /// Sends `request` now, and completes once: with its reply, `S_Error`, a timeout or the end of
    /// the connection. The mirror already includes the reply, also one that comes too late.
    pub fn call<R: Request>(
        &self,
        request: R,
    ) -> impl Future<Output = Result<R::Reply, Error>> + Send + use<R> {
        let deadline = self.deadline();
        let (sender, reply) = oneshot::channel();
        let sent =
            self.connection.link.send_request(&request, move |result| drop(sender.send(result)));
        async move {
            sent?;
            timeout_at(deadline, reply)
                .await
                .map_err(|_| Error::Timeout)?
                .unwrap_or(Err(Error::Closed))
        }
    }

    /// Gives an operation a new id and the mirror's revision. To retry it, send a clone.
    pub fn stamp<R: Operation>(&self, mut operation: R) -> R {
        let (id, revision) = operation.stamp_mut();
        (*id, *revision) =
            (new_request_id().into(), self.mirror(|mirror| mirror.inventory().revision));
        operation
    }

    /// Sends an operation, stamped unless it already has an id. A refusal is an error.
    pub async fn operate<R>(&self, mut operation: R) -> Result<SInventoryOperationResult, Error>
    where
        R: Operation<Reply = SInventoryOperationResult>,
    {
        if operation.stamp_mut().0.is_empty() {
            operation = self.stamp(operation);
        }
        let result = self.call(operation).await?;
        if result.success { Ok(result) } else { Err(Error::refused(result.code, result.message)) }
    }

    /// Logs in to an account that exists.
    pub async fn login(&self, account: &str, password: &str) -> Result<(), Error> {
        self.log_in(CLoginReq {
            account: account.into(),
            password: password.into(),
            ..CLoginReq::default()
        })
        .await
    }

    /// Logs in, and registers the account first if it is new.
    pub async fn register(&self, account: &str, password: &str) -> Result<(), Error> {
        self.log_in(CLoginReq {
            account: account.into(),
            password: password.into(),
            create: true,
            ..CLoginReq::default()
        })
        .await
    }

    /// Logs in with a JWT from the studio's login service.
    pub async fn login_with_token(&self, token: &str) -> Result<(), Error> {
        self.log_in(CLoginReq { token: token.into(), ..CLoginReq::default() }).await
    }

    /// Enters the world, and returns the character's id once the mirror has its zone and bag.
    pub async fn enter(&self, character: &str, create: bool) -> Result<u64, Error> {
        let entered = self.call(CEnterGameReq { character_name: character.into(), create }).await?;
        if !entered.success {
            return Err(Error::refused(entered.code, entered.message));
        }
        self.call(CInventorySnapshotReq {}).await?;
        Ok(entered.character_id)
    }

    /// Walks in a direction, at a share of full speed, turning by `turn_rate` radians a second.
    /// Returns the input's sequence number.
    pub fn steer(&self, heading: f32, throttle: f32, turn_rate: f32) -> Result<u32, Error> {
        self.input(|sequence, visit| CSteerInput { sequence, visit, heading, throttle, turn_rate })
    }

    /// Walks in a line to a point. Returns the input's sequence number.
    pub fn move_to(&self, x: f32, y: f32) -> Result<u32, Error> {
        self.input(|sequence, visit| CMoveToInput { sequence, visit, x, y })
    }

    /// Reads the mirror. `read` must not use this client, which is locked meanwhile.
    pub fn mirror<T>(&self, read: impl FnOnce(&Mirror) -> T) -> T {
        read(&self.connection.link.state().mirror)
    }

    /// Waits until the mirror meets `condition`, which must not use this client.
    pub async fn wait_until(
        &self,
        mut condition: impl FnMut(&Mirror) -> bool,
    ) -> Result<(), Error> {
        let (link, deadline) = (&self.connection.link, self.deadline());
        loop {
            let changed = link.changed.notified();
            {
                let state = link.state();
                if condition(&state.mirror) {
                    return Ok(());
                }
                state.end.clone().map_or(Ok(()), Err)?;
            }
            timeout_at(deadline, changed).await.map_err(|_| Error::Timeout)?;
        }
    }

    /// The pushes from now on.
    pub fn events(&self) -> Events {
        Events(self.connection.link.state().subscribe())
    }

    /// Waits, with no timeout, for the connection to end, and returns why it did.
    pub async fn closed(&self) -> Error {
        loop {
            match self.wait_until(|_| false).await {
                Ok(()) | Err(Error::Timeout) => {}
                Err(reason) => return reason,
            }
        }
    }

    /// For load tests, where a wake-up for each push costs more than the server does. Reads what
    /// has arrived; from then on nothing is read but here, and while a call is open.
    #[doc(hidden)]
    pub fn catch_up(&self) {
        self.connection.link.catch_up();
    }

    /// How many bytes the server has sent.
    pub fn bytes_received(&self) -> u64 {
        self.connection.link.state().bytes_received
    }

    fn deadline(&self) -> Instant {
        const YEAR: Duration = Duration::from_secs(365 * 86_400);
        Instant::now() + self.timeout.min(YEAR)
    }

    async fn log_in(&self, request: CLoginReq) -> Result<(), Error> {
        let reply = self.call(CLoginReq { protocol_version: PROTOCOL_VERSION, ..request }).await?;
        if reply.success { Ok(()) } else { Err(Error::refused(reply.code, reply.message)) }
    }

    fn input<M: Framed>(&self, build: impl FnOnce(u32, u32) -> M) -> Result<u32, Error> {
        let mut sequence = 0;
        self.connection.link.send_input(|state| {
            state.input_sequence = state.input_sequence.checked_add(1).unwrap_or(1);
            sequence = state.input_sequence;
            build(sequence, state.mirror.zone().visit)
        })?;
        Ok(sequence)
    }
}

/// A new `client_request_id`: the time, then random bytes. Ids in time order are the cheapest for
/// the server's database to index.
pub fn new_request_id() -> [u8; 16] {
    let now_ms = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis());
    (now_ms << 80 | rand::random::<u128>() >> 48).to_be_bytes()
}
