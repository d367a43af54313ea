//! All SQL. Callers queue a job and get a [`Pending`]; worker threads do the blocking.

mod absent_nodes;
mod accounts;
mod audit;
pub(crate) mod backend_events;
mod backup;
mod batch;
mod blocking;
mod characters;
mod connection;
mod counter;
mod error;
pub(crate) mod flows;
mod former_names;
mod health;
mod holders;
mod integrity;
mod job;
mod keys;
mod ledger;
mod link;
mod listing;
mod locked_records;
#[cfg(feature = "mariadb")]
mod mariadb;
mod moderation;
mod name_search;
mod names;
mod once;
mod pending;
#[cfg(feature = "postgres")]
mod postgres;
mod probe;
mod queue_limit;
mod readers;
mod records;
mod rows;
mod schema;
mod secrets;
mod server_url;
mod sessions;
mod setup;
#[cfg(test)]
pub(crate) mod simulated;
mod society;
mod sqlite_file;
#[cfg(feature = "internals")]
mod stock;
pub(crate) mod support;
mod transactor;
mod upkeep;
mod url;
mod worker;
mod writes;

use readers::Readers;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use diesel::connection::SimpleConnection;
use tokio::sync::{Semaphore, watch};
use zoneline_model::{Catalog, GroundItem, Receipt, Refusal, Save, Transaction};

use crate::clock::WallClock;
use crate::settings::DatabaseSettings;
use connection::Db;
use health::Health;
use job::{Failure, FnTask, Job, SaveJob, Session, TransactionJob, Work};
use link::Links;
use pending::job_ends;
use queue_limit::QueueLimit;
use transactor::Transactor;
use worker::Worker;

pub(crate) use accounts::{Account, Credential};
pub(crate) use audit::{Audit, Difference, Holding, Trace, audit};
pub(crate) use backup::back_up;
pub(crate) use blocking::on_own_thread;
pub(crate) use characters::{Allowance, NewCharacter};
pub(crate) use error::StoreError;
pub(crate) use integrity::damage;
pub(crate) use job::Saved;
pub(crate) use ledger::{EntryRow, TraceEntry};
pub(crate) use listing::Listed;
pub(crate) use moderation::{Ban, FOREVER_MS};
pub(crate) use pending::Pending;
pub(crate) use sessions::{Admission, Login};
pub(crate) use society::Due;
pub(crate) use sqlite_file::holds_data;
pub(crate) use url::DatabaseUrl;

/// How many of the operators' questions the database gets at once.
const MAX_INSPECTIONS: usize = 4;
const INSPECTION_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub(crate) struct Store {
    queue: flume::Sender<Job>,
    queue_limit: Arc<QueueLimit>,
    catalog: watch::Sender<Arc<Catalog>>,
    links: Links,
    readers: Readers,
    pub(crate) health: Arc<Health>,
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
        let (store, workers) = Self::unstaffed(url, settings, catalog, clock);
        let spawn = |(worker, number): (Worker, u32)| {
            thread::Builder::new().name(format!("db-{number}")).spawn(move || worker.run())
        };
        let mut workers: Vec<_> =
            workers.into_iter().zip(1..).map(spawn).collect::<Result<_, _>>()?;
        workers.extend(store.readers.start(&store.links, &store.queue)?);
        Ok(Opened { store, workers })
    }

    fn unstaffed(
        url: &DatabaseUrl,
        settings: &DatabaseSettings,
        catalog: Arc<Catalog>,
        clock: WallClock,
    ) -> (Self, Vec<Worker>) {
        let (sender, queue) = flume::bounded(settings.queue as usize);
        let (catalog, links) = (watch::Sender::new(catalog), Links::to(url));
        // SQLite has one writer.
        let count = if url.file().is_some() { 1 } else { settings.workers };
        let (pool, health) = (links.pool(count), Arc::new(Health::new()));
        let queue_limit = Arc::new(QueueLimit::new(Duration::from_millis(settings.busy_ms.into())));
        let worker = |_| Worker {
            queue: queue.clone(),
            queue_limit: queue_limit.clone(),
            transactor: Transactor::new(pool.clone(), health.clone(), clock),
            catalog: catalog.subscribe(),
            batch_limit: settings.batch as usize,
        };
        let workers = (0..count).map(worker).collect();
        let (inspections, timeout) =
            (Arc::new(Semaphore::new(MAX_INSPECTIONS)), settings.timeout());
        let readers = Readers::new();
        (
            Self {
                queue: sender,
                queue_limit,
                catalog,
                links,
                readers,
                health,
                inspections,
                clock,
                timeout,
            },
            workers,
        )
    }

    pub(crate) fn url(&self) -> &DatabaseUrl {
        &self.links.url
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
        // What the server starts itself, such as a reward, has nobody to try again.
        let is_a_request = transaction.participants.first().is_some_and(|it| it.key.is_a_clients());
        if is_a_request && !self.queue_limit.admits(self.queue.len()) {
            return Err(Refusal::BUSY);
        }
        let (promise, pending) = job_ends();
        self.enqueue(Work::Transaction(Box::new(TransactionJob {
            transaction: transaction.into(),
            promise,
            receipt: None,
            doubted: None,
        })))?;
        Ok(pending)
    }

    pub(crate) fn save(&self, save: Save) -> Result<Pending<Saved>, Refusal> {
        let (promise, pending) = job_ends();
        self.enqueue(Work::Save(SaveJob { save: save.into(), promise, result: None }))?;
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
        let body = Arc::new(std::sync::Mutex::new(body));
        self.enqueue(Work::Task(Box::new(FnTask { body, promise, result: None })))?;
        pending.wait(self.timeout).await
    }

    /// Reads one snapshot on a connection of its own, so that a long scan holds up no player.
    async fn inspect<T: Send + 'static>(
        &self,
        read: impl FnOnce(&mut Db) -> Result<T, StoreError> + Send + 'static,
    ) -> Result<T, Refusal> {
        let place = tokio::time::timeout(self.timeout, self.inspections.clone().acquire_owned());
        let (place, links) = (place.await.map_err(|_| Refusal::BUSY)?, self.links.clone());
        let reader = on_own_thread("db-inspect", move || {
            let (_place, mut link) = (place, links.connect()?);
            link.call(link::PATIENCE, |db| {
                db.batch_execute(db.dialect().begin_snapshot)?;
                db.dialect().limit_scans.map_or(Ok(()), |limit| db.batch_execute(limit))
            })??;
            link.call(INSPECTION_TIMEOUT, read)?
        });
        let result = tokio::time::timeout(INSPECTION_TIMEOUT, reader).await;
        let result = result.unwrap_or(Err(StoreError::Silent));
        if let Err(StoreError::Connect(_) | StoreError::Silent | StoreError::Query(_)) = result {
            self.health.errors.inc();
        }
        Ok(result?)
    }

    /// For a player's or a script's short read of one snapshot. It waits for no writer.
    async fn look_up<T: Send + 'static>(
        &self,
        read: impl FnOnce(&mut Db) -> diesel::QueryResult<T> + Send + 'static,
    ) -> Result<T, Refusal> {
        let result = tokio::time::timeout(self.timeout, self.readers.read(read)?).await;
        let result = result.map_err(|_| Refusal::BUSY)?.map_err(|_| Refusal::BUSY)?;
        result.map_err(|cause| {
            self.health.errors.inc();
            tracing::debug!(%cause, "a read has failed");
            Refusal::BUSY
        })
    }

    fn enqueue(&self, work: Work) -> Result<(), Refusal> {
        let queued_at = Instant::now();
        let job = Job { work, queued_at, deadline: queued_at + self.timeout, in_doubt: false };
        self.queue.try_send(job).map_err(|_| Refusal::BUSY)
    }
}

#[cfg(test)]
mod tests;
