//! Connections that can be given up.
//!
//! A driver's call blocks for as long as its link is silent, and nothing interrupts it. So each
//! connection to a server has a thread of its own, which is left behind when that happens. The
//! server ends its transaction by the idle timeout.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use diesel::Connection;
use diesel::connection::InstrumentationEvent;
use flume::RecvTimeoutError;
use tokio::sync::Semaphore;

use super::connection::{Db, on_backend};
use super::{DatabaseUrl, StoreError};

/// For the answer to one statement. Well past the wait for a lock, and short of the idle timeout.
pub(super) const PATIENCE: Duration = Duration::from_secs(12);
const LOOK_INTERVAL: Duration = Duration::from_millis(500);
/// Counting those that were left behind, each of which ends when its socket does.
const MAX_THREADS: usize = 1024;
/// Also caps the pool's pause between attempts to connect, at half of this.
const CHECK_OUT_TIMEOUT: Duration = Duration::from_secs(1);
/// So that a server's name is looked up again now and then.
const LIFETIME: Duration = Duration::from_secs(30 * 60);

pub(super) type Pool = r2d2::Pool<Links>;

/// Opens the links of one store.
#[derive(Clone)]
pub(super) struct Links {
    pub(super) url: DatabaseUrl,
    threads: Arc<Semaphore>,
    /// How many have fallen silent.
    silences: Arc<AtomicU64>,
}

pub(super) enum Link {
    /// A thread that was left behind would keep SQLite's one write lock, so nothing is gained.
    File(Box<Db>),
    Server(Remote),
    /// The pool replaces it.
    Closed,
}

type Call = Box<dyn FnOnce(&mut Db) + Send>;

pub(super) struct Remote {
    calls: Option<flume::Sender<Call>>,
    /// Rises whenever a statement starts or ends.
    progress: Arc<AtomicU64>,
    /// Disconnects when the thread has closed the connection.
    closed: flume::Receiver<()>,
    silences: Arc<AtomicU64>,
    silences_before: u64,
    opened: Instant,
}

impl Links {
    pub(super) fn to(url: &DatabaseUrl) -> Self {
        let threads = Arc::new(Semaphore::new(MAX_THREADS));
        Self { url: url.clone(), threads, silences: Arc::default() }
    }

    pub(super) fn pool(&self, size: u32) -> Pool {
        let pool = Pool::builder().max_size(size).connection_timeout(CHECK_OUT_TIMEOUT);
        pool.max_lifetime(None)
            .idle_timeout(None)
            .error_handler(Box::new(r2d2::NopErrorHandler))
            .build_unchecked(self.clone())
    }

    pub(super) fn connect(&self) -> Result<Link, StoreError> {
        if self.url.file().is_some() {
            return Ok(Link::File(Box::new(Db::connect(&self.url)?)));
        }
        let place = self.threads.clone().try_acquire_owned().map_err(|_| {
            StoreError::Connect(format!("{MAX_THREADS} silent connections are still open"))
        })?;
        let ((calls, queue), (closing, closed)) = (flume::bounded::<Call>(1), flume::bounded(0));
        let (report, connected) = flume::bounded(1);
        let (url, progress) = (self.url.clone(), Arc::<AtomicU64>::default());
        let counted = progress.clone();
        thread::Builder::new().name("db-link".into()).spawn(move || {
            let _held = (place, closing);
            match Db::connect(&url) {
                Ok(mut db) => {
                    let count = move |_: InstrumentationEvent<'_>| {
                        counted.fetch_add(1, Ordering::Relaxed);
                    };
                    on_backend!(&mut db, |connection| connection.set_instrumentation(count));
                    let _ = report.send(Ok(()));
                    queue.into_iter().for_each(|call| call(&mut db));
                }
                Err(error) => drop(report.send(Err(error))),
            }
        })?;
        let mut remote = Remote {
            calls: Some(calls),
            progress,
            closed,
            silences: self.silences.clone(),
            silences_before: self.silences.load(Ordering::Relaxed),
            opened: Instant::now(),
        };
        remote.wait(&connected, PATIENCE)??;
        Ok(Link::Server(remote))
    }
}

impl r2d2::ManageConnection for Links {
    type Connection = Link;
    type Error = StoreError;

    fn connect(&self) -> Result<Link, StoreError> {
        Self::connect(self)
    }

    fn is_valid(&self, link: &mut Link) -> Result<(), StoreError> {
        if link.is_stale() { Err(StoreError::Silent) } else { Ok(()) }
    }

    fn has_broken(&self, link: &mut Link) -> bool {
        link.is_stale()
    }
}

impl Link {
    /// Fails once a statement has had no answer for `patience`. `work` may then still go on, but
    /// no later call runs on this link.
    pub(super) fn call<T: Send + 'static>(
        &mut self,
        patience: Duration,
        work: impl FnOnce(&mut Db) -> T + Send + 'static,
    ) -> Result<T, StoreError> {
        let remote = match self {
            Self::File(db) => return Ok(work(db)),
            Self::Server(remote) => remote,
            Self::Closed => return Err(StoreError::Silent),
        };
        let (reply, answer) = flume::bounded(1);
        let call = Box::new(move |db: &mut Db| drop(reply.send(work(db))));
        remote.calls.as_ref().ok_or(StoreError::Silent)?.send(call).or(Err(StoreError::Panic))?;
        remote.wait(&answer, patience)
    }

    /// Whether a new link would be the better bet.
    fn is_stale(&self) -> bool {
        match self {
            Self::File(_) => false,
            Self::Server(remote) => remote.is_suspect() || remote.opened.elapsed() > LIFETIME,
            Self::Closed => true,
        }
    }
}

impl Remote {
    /// Links fall silent together, as when a firewall forgets them.
    fn is_suspect(&self) -> bool {
        self.silences.load(Ordering::Relaxed) != self.silences_before
    }

    /// Counts its looks and not the time, of which much may pass while this process is stopped.
    fn wait<T>(
        &mut self,
        answer: &flume::Receiver<T>,
        patience: Duration,
    ) -> Result<T, StoreError> {
        let (mut seen, mut silence) = (self.progress.load(Ordering::Relaxed), Duration::ZERO);
        while silence < patience && !(silence >= PATIENCE && self.is_suspect()) {
            match answer.recv_timeout(LOOK_INTERVAL) {
                Ok(answer) => return Ok(answer),
                Err(RecvTimeoutError::Disconnected) => return Err(StoreError::Panic),
                Err(RecvTimeoutError::Timeout) => {}
            }
            let before = std::mem::replace(&mut seen, self.progress.load(Ordering::Relaxed));
            silence = if seen == before { silence + LOOK_INTERVAL } else { Duration::ZERO };
        }
        if !self.is_suspect() {
            self.silences.fetch_add(1, Ordering::Relaxed);
        }
        self.calls = None;
        Err(StoreError::Silent)
    }
}

impl Drop for Remote {
    /// Lets the driver say goodbye before the process ends.
    fn drop(&mut self) {
        if self.calls.take().is_some() {
            let _ = self.closed.recv_timeout(LOOK_INTERVAL);
        }
    }
}
