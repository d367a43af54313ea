//! All SQL. Callers queue a job and get a [`Pending`]; worker threads do the blocking.

mod accounts;
mod audit;
mod batch;
mod characters;
mod connection;
mod counter;
mod error;
pub(crate) mod flows;
mod former_names;
mod job;
mod keys;
mod ledger;
mod listing;
mod moderation;
mod names;
mod once;
mod pending;
mod rows;
mod schema;
mod secrets;
mod sessions;
mod setup;
#[cfg(test)]
pub(crate) mod simulated;
pub(crate) mod support;
mod upkeep;
mod url;
mod worker;
mod writes;

use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use diesel::connection::SimpleConnection;
use tokio::sync::{Semaphore, watch};
use zoneline_model::{Catalog, GroundItem, Receipt, Refusal, Save, Transaction};

use crate::clock::WallClock;
use crate::settings::DatabaseSettings;
use connection::Db;
use job::{Failure, FnTask, Job, SaveJob, Session, TransactionJob, Work};
use pending::job_ends;
use worker::{Connector, Worker};

pub(crate) use accounts::{Account, Credential};
pub(crate) use audit::{Audit, Difference, Holding, Trace, audit};
pub(crate) use characters::{Allowance, NewCharacter};
pub(crate) use error::StoreError;
pub(crate) use job::Saved;
pub(crate) use ledger::{EntryRow, TraceEntry};
pub(crate) use listing::Listed;
pub(crate) use moderation::{Ban, FOREVER_MS};
pub(crate) use pending::Pending;
pub(crate) use sessions::{Admission, Login};
pub(crate) use setup::back_up;
pub(crate) use url::DatabaseUrl;

/// Also caps the pool's pause between attempts to reconnect, at half of this.
const CONNECTION_TIMEOUT: Duration = Duration::from_secs(1);

/// How many of the operators' questions the database gets at once.
const MAX_INSPECTIONS: usize = 4;
const INSPECTION_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub(crate) struct Store {
    queue: flume::Sender<Job>,
    catalog: watch::Sender<Arc<Catalog>>,
    url: DatabaseUrl,
    inspections: Arc<Semaphore>,
    clock: WallClock,
    /// How long anyone waits for a job.
    pub(crate) timeout: Duration,
}

pub(crate) struct Opened {
    pub(crate) store: Store,
    /// These end once every `Store` is dropped and the queue is empty.
    pub(crate) workers: Vec<JoinHandle<()>>,
}

impl Store {
    pub(crate) fn open(
        url: &DatabaseUrl,
        settings: &DatabaseSettings,
        catalog: Arc<Catalog>,
        clock: WallClock,
    ) -> Result<Opened, StoreError> {
        setup::open_to_serve(url)?;
        let (store, worker) = Self::unstaffed(url, settings, catalog, clock);
        let spawn = |number| {
            let worker = worker.clone();
            thread::Builder::new().name(format!("db-{number}")).spawn(move || worker.run())
        };
        let workers = (1..=settings.workers).map(spawn).collect::<Result<_, _>>()?;
        Ok(Opened { store, workers })
    }

    fn unstaffed(
        url: &DatabaseUrl,
        settings: &DatabaseSettings,
        catalog: Arc<Catalog>,
        clock: WallClock,
    ) -> (Self, Worker) {
        let catalog = watch::Sender::new(catalog);
        let sole_writer = matches!(url, DatabaseUrl::Sqlite(_)).then(Arc::default);
        let pool = match url {
            // A file's connection does not go stale.
            DatabaseUrl::Sqlite(_) => r2d2::Pool::builder().max_lifetime(None).idle_timeout(None),
            #[cfg(any(feature = "mariadb", feature = "postgres"))]
            _ => r2d2::Pool::builder(),
        };
        let pool = pool
            // Workers that take turns share one connection, and with it a warm page cache.
            .max_size(if sole_writer.is_some() { 1 } else { settings.workers })
            .connection_timeout(CONNECTION_TIMEOUT)
            .test_on_check_out(false)
            .error_handler(Box::new(r2d2::NopErrorHandler))
            .build_unchecked(Connector(url.clone()));
        let (sender, queue) = flume::bounded(settings.queue as usize);
        let batch_limit = settings.batch as usize;
        let worker = Worker {
            queue,
            pool,
            catalog: catalog.subscribe(),
            batch_limit,
            clock,
            sole_writer,
            item_ids: 1..1,
            in_outage: false,
        };
        let (url, inspections) = (url.clone(), Arc::new(Semaphore::new(MAX_INSPECTIONS)));
        (
            Self { queue: sender, catalog, url, inspections, clock, timeout: settings.timeout() },
            worker,
        )
    }

    /// What lies on the ground in these zones.
    pub(crate) async fn ground(&self, zones: Vec<String>) -> Result<Vec<GroundItem>, Refusal> {
        self.run(move |session| Ok(rows::load_ground(session.db, &zones, session.now_ms)?)).await
    }

    /// Refuses a catalog that would strand an item.
    pub(crate) async fn check_catalog(&self, catalog: Arc<Catalog>) -> Result<(), Refusal> {
        self.inspect(move |db| setup::check_templates(db, &catalog)).await
    }

    /// Stores a catalog, and plans every later transaction with it.
    pub(crate) async fn store_catalog(&self, catalog: Arc<Catalog>) -> Result<(), Refusal> {
        let stored = catalog.clone();
        self.run(move |session| match setup::sync_templates(session.db, &stored) {
            Err(StoreError::Query(error)) => Err(error.into()),
            synced => Ok(synced.map_err(Refusal::from)?),
        })
        .await?;
        self.catalog.send_replace(catalog);
        Ok(())
    }

    pub(crate) fn transact(&self, transaction: Transaction) -> Result<Pending<Receipt>, Refusal> {
        let (promise, pending) = job_ends();
        self.enqueue(Work::Transaction(Box::new(TransactionJob {
            transaction,
            promise,
            receipt: None,
            doubted: None,
        })))?;
        Ok(pending)
    }

    pub(crate) fn save(&self, save: Save) -> Result<Pending<Saved>, Refusal> {
        let (promise, pending) = job_ends();
        self.enqueue(Work::Save(SaveJob { save, promise, result: None }))?;
        Ok(pending)
    }

    pub(crate) fn queued_jobs(&self) -> usize {
        self.queue.len()
    }

    /// Runs `body` in a database transaction of its own, and again if that fails.
    async fn run<T: Send + 'static>(
        &self,
        body: impl Fn(&mut Session<'_>) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Refusal> {
        let (promise, pending) = job_ends();
        self.enqueue(Work::Task(Box::new(FnTask { body, promise, result: None })))?;
        pending.wait(self.timeout).await
    }

    /// Reads one snapshot on a connection of its own, so that a long scan holds up no player.
    async fn inspect<T: Send + 'static>(
        &self,
        read: impl FnOnce(&mut Db) -> Result<T, StoreError> + Send + 'static,
    ) -> Result<T, Refusal> {
        let place = tokio::time::timeout(self.timeout, self.inspections.clone().acquire_owned());
        let (place, url) = (place.await.map_err(|_| Refusal::BUSY)?, self.url.clone());
        let (sender, result) = tokio::sync::oneshot::channel();
        // Not tokio's blocking pool, which a shutdown would wait for.
        let reader = thread::Builder::new().name("db-inspect".into()).spawn(move || {
            let snapshot = Db::connect(&url).and_then(|mut db| {
                db.batch_execute(db.dialect().begin_snapshot)?;
                read(&mut db)
            });
            drop((sender.send(snapshot), place));
        });
        reader.map_err(|_| Refusal::BUSY)?;
        let result = tokio::time::timeout(INSPECTION_TIMEOUT, result).await;
        Ok(result.map_err(|_| Refusal::BUSY)?.map_err(|_| Refusal::INTERNAL)??)
    }

    fn enqueue(&self, work: Work) -> Result<(), Refusal> {
        let job = Job { work, deadline: Instant::now() + self.timeout, in_doubt: false };
        self.queue.try_send(job).map_err(|_| Refusal::BUSY)
    }
}

#[cfg(test)]
mod tests;
