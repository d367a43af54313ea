//! The handle that a game holds.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::oneshot;
use tokio::time::{Instant, timeout, timeout_at};
use zoneline_proto::frame::Frame;
use zoneline_proto::{
    CEnterGameReq, CInventorySnapshotReq, CLoginReq, CLogoutReq, CPingReq, ErrorCode, Operation,
    PROTOCOL_VERSION, Request, SInventoryOperationResult,
};

use crate::calls::{check_reply, decode};
use crate::endpoint::Endpoint;
use crate::link::Link;
use crate::timeline::Intent;
use crate::wire::Wire;
use crate::{Error, Events, Mirror, Options};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
/// How often a client in the login queue makes sure that the server is still there.
const QUEUE_PING_INTERVAL: Duration = Duration::from_secs(5);

/// A session with a world, which outlasts a dropped connection. Clones share it, and it logs out
/// when the last one is dropped.
#[derive(Clone)]
pub struct Client {
    owner: Arc<Owner>,
    timeout: Duration,
}

struct Owner(Arc<Link>);

impl Drop for Owner {
    fn drop(&mut self) {
        self.0.abandon();
    }
}

impl Client {
    /// Connects to any of a world's endpoints. Needs a tokio runtime.
    ///
    /// `url` is `host:port` for TCP, or starts with `tcp://`, `tls://`, `ws://`, `wss://` or
    /// `quic://`. To accept one certificate alone, add `#pin=` and its SHA-256 in hex.
    pub async fn connect(url: impl ToString) -> Result<Self, Error> {
        Self::connect_with(url, Options::default()).await
    }

    /// As [`Client::connect`], with other options.
    pub async fn connect_with(url: impl ToString, options: Options) -> Result<Self, Error> {
        let endpoint = Endpoint::parse(&url.to_string())?;
        let opening = Box::pin(Wire::open(&endpoint, options.roots_pem.as_deref()));
        let wire = timeout(DEFAULT_TIMEOUT, opening).await.map_err(|_| Error::Timeout)??;
        let owner = Arc::new(Owner(Link::start(wire, endpoint, options)));
        Ok(Self { owner, timeout: DEFAULT_TIMEOUT })
    }

    /// A handle to the same connection whose calls and waits give up after `timeout`, not 10 s.
    #[must_use]
    pub fn with_timeout(&self, timeout: Duration) -> Self {
        Self { timeout, ..self.clone() }
    }

    /// Sends `request` now, and completes once: with its reply, `S_Error`, a timeout or the end of
    /// the session. The mirror already includes the reply, also one that comes too late.
    ///
    /// Through a dropped connection, operations and plain reads are sent again by themselves.
    pub fn call<R: Request>(
        &self,
        request: R,
    ) -> impl Future<Output = Result<R::Reply, Error>> + Send + use<R> {
        self.send(R::OPCODE, &request.encode_to_vec(), decode)
    }

    /// As [`Client::call`], for a message that is already encoded. Returns the reply's opcode and body.
    pub fn call_encoded(
        &self,
        opcode: u16,
        body: &[u8],
    ) -> impl Future<Output = Result<(u16, Vec<u8>), Error>> + Send + use<> {
        self.send(opcode, body, |reply| Ok((reply.opcode, reply.body.to_vec())))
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
    ///
    /// If the world is full, this waits in its queue for as long as the server answers, and
    /// [`Mirror::login_queue`] has the place. To leave the queue, log out or drop the client.
    pub async fn enter(&self, character: &str, create: bool) -> Result<u64, Error> {
        let resumable = !self.link().options.resume_for.is_zero();
        let request = CEnterGameReq { character_name: character.into(), create, resumable };
        let mut entered = self.call(request.clone()).await?;
        while entered.code() == ErrorCode::Queued {
            self.wait_for_turn().await?;
            entered = self.call(request.clone()).await?;
        }
        if !entered.success {
            return Err(Error::refused(entered.code, entered.message));
        }
        // The ping tells prediction the round trip.
        tokio::try_join!(self.call(CInventorySnapshotReq {}), self.call(CPingReq {}))?;
        Ok(entered.character_id)
    }

    /// Leaves the game at once, and ends the session.
    pub async fn logout(&self) -> Result<(), Error> {
        self.call(CLogoutReq {}).await.map(drop)
    }

    /// Walks in a direction, at a share of full speed, turning by `turn_rate` radians a second.
    /// Returns the input's sequence number.
    pub fn steer(&self, heading: f32, throttle: f32, turn_rate: f32) -> Result<u32, Error> {
        self.link().state().send_input(Intent::Steer { heading, throttle, turn_rate })
    }

    /// Walks in a line to a point. Returns the input's sequence number.
    pub fn move_to(&self, x: f32, y: f32) -> Result<u32, Error> {
        self.link().state().send_input(Intent::MoveTo([x, y]))
    }

    /// An estimate of the zone's tick at this moment, with a fraction, for cast bars and cooldowns.
    pub fn server_tick(&self) -> f64 {
        self.link().state().timeline.tick_at(Instant::now())
    }

    /// Reads the mirror. `read` must not use this client, which is locked meanwhile.
    pub fn mirror<T>(&self, read: impl FnOnce(&Mirror) -> T) -> T {
        read(&self.link().state().mirror)
    }

    /// Waits until the mirror meets `condition`, which must not use this client.
    pub async fn wait_until(
        &self,
        mut condition: impl FnMut(&Mirror) -> bool,
    ) -> Result<(), Error> {
        let (link, deadline) = (self.link(), self.deadline());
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
        Events(self.link().state().subscribe())
    }

    /// Waits, with no timeout, for the session to end, and returns why it did.
    pub async fn closed(&self) -> Error {
        loop {
            let changed = self.link().changed.notified();
            if let Some(reason) = self.link().state().end.clone() {
                return reason;
            }
            changed.await;
        }
    }

    /// For load tests, where a wake-up for each push costs more than the server does. Reads what
    /// has arrived; from then on nothing is read but here, and while a call is open.
    #[doc(hidden)]
    pub fn catch_up(&self) {
        self.link().catch_up();
    }

    /// For load tests, where a mirror of a crowd in every bot costs more than the server does.
    /// Call it before entering: the mirror then holds no entity but the player's own.
    #[doc(hidden)]
    pub fn mirror_only_self(&self) {
        self.link().state().mirror.is_solitary = true;
    }

    /// How many bytes the server has sent.
    #[doc(hidden)]
    pub fn bytes_received(&self) -> u64 {
        self.link().state().bytes_received
    }

    /// For load tests: the count and the summed damage of the blows given, and of those taken.
    #[doc(hidden)]
    pub fn own_blows(&self) -> [(u64, u64); 2] {
        self.link().state().mirror.own_blows
    }

    /// How many times the session has been resumed after a dropped connection.
    #[doc(hidden)]
    pub fn resumes(&self) -> u64 {
        self.link().state().resumes
    }

    pub(crate) fn link(&self) -> &Link {
        &self.owner.0
    }

    fn send<T: Send + 'static>(
        &self,
        opcode: u16,
        body: &[u8],
        read: fn(Frame<'_>) -> Result<T, Error>,
    ) -> impl Future<Output = Result<T, Error>> + Send + use<T> {
        let (deadline, (sender, reply)) = (self.deadline(), oneshot::channel());
        let complete = Box::new(move |reply: Result<Frame<'_>, Error>| {
            let _ = sender.send(reply.and_then(check_reply).and_then(read));
        });
        let sent = self.link().state().send_request((opcode, body), deadline, complete);
        async move {
            sent?;
            let reply = timeout_at(deadline, reply).await.map_err(|_| Error::Timeout)?;
            reply.unwrap_or(Err(Error::Closed))
        }
    }

    fn deadline(&self) -> Instant {
        const YEAR: Duration = Duration::from_secs(365 * 86_400);
        Instant::now() + self.timeout.min(YEAR)
    }

    async fn wait_for_turn(&self) -> Result<(), Error> {
        let is_up = |mirror: &Mirror| mirror.login_queue().is_none_or(|queue| queue.place == 0);
        loop {
            match self.with_timeout(QUEUE_PING_INTERVAL).wait_until(is_up).await {
                Err(Error::Timeout) => self.call(CPingReq {}).await?,
                ended => return ended,
            };
        }
    }

    async fn log_in(&self, request: CLoginReq) -> Result<(), Error> {
        let Options { client_build, packed_blows, .. } = self.link().options;
        let protocol_version = PROTOCOL_VERSION;
        let reply = self
            .call(CLoginReq { protocol_version, client_build, packed_blows, ..request })
            .await?;
        if reply.success { Ok(()) } else { Err(Error::refused(reply.code, reply.message)) }
    }
}

/// A new `client_request_id`: a UUID of version 7. Ids in time order are the cheapest for the
/// server's database to index.
pub fn new_request_id() -> [u8; 16] {
    uuid::Uuid::now_v7().into_bytes()
}
