//! What waits in the store's queue. A job keeps its result aside until the commit.

use std::ops::Range;
use std::sync::{Arc, Mutex, TryLockError};
use std::time::Instant;

use zoneline_model::{Applied, Catalog, Receipt, Refusal, Save, Transaction};

use super::connection::Db;
use super::pending::Promise;

/// A database transaction in progress.
pub(super) struct Session<'a> {
    pub(super) db: &'a mut Db,
    pub(super) catalog: &'a Catalog,
    pub(super) now_ms: u64,
    /// Reserved for this worker. Those used by an attempt that fails are not used again.
    pub(super) item_ids: &'a mut Range<u64>,
}

impl Session<'_> {
    pub(super) fn use_item_ids_below(&mut self, next: u64) -> Result<(), Failure> {
        if next > self.item_ids.end {
            return Err(Failure::NeedsItemIds(next - self.item_ids.start));
        }
        self.item_ids.start = next;
        Ok(())
    }
}

/// Why an attempt did not commit.
#[derive(Debug, thiserror::Error)]
pub(super) enum Failure {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("{0} more item ids are needed")]
    NeedsItemIds(u64),
    #[error(transparent)]
    Query(#[from] diesel::result::Error),
    #[error("no connection: {0}")]
    Link(String),
    #[error("the transaction panicked")]
    Panic,
}

pub(super) struct Job {
    pub(super) work: Work,
    pub(super) queued_at: Instant,
    /// After this, a failed attempt is not repeated.
    pub(super) deadline: Instant,
    /// A commit with this job in it may or may not have landed.
    pub(super) in_doubt: bool,
}

pub(super) enum Work {
    Transaction(Box<TransactionJob>),
    Save(SaveJob),
    /// Anything else, in a database transaction of its own.
    Task(Box<dyn Task>),
}

pub(super) struct TransactionJob {
    pub(super) transaction: Arc<Transaction>,
    pub(super) promise: Promise<Receipt>,
    pub(super) receipt: Option<Receipt>,
    /// What it did in the commit that is in doubt. Finding its key means that this landed.
    pub(super) doubted: Option<Applied>,
}

pub(super) struct SaveJob {
    pub(super) save: Arc<Save>,
    pub(super) promise: Promise<Saved>,
    pub(super) result: Option<Saved>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Saved {
    Landed,
    /// A later write of the same login came first.
    Overtaken,
    /// A newer login has the character.
    Fenced,
}

pub(super) trait Task: Send {
    fn start(&self) -> bool;
    fn copy(&self) -> Box<dyn Task>;
    /// `None` while an earlier attempt is stuck in it, on a silent link.
    fn run(&mut self, session: &mut Session<'_>) -> Option<Result<(), Failure>>;
    fn finish(self: Box<Self>, committed: Result<(), Refusal>);
}

pub(super) struct FnTask<T, F> {
    pub(super) body: Arc<Mutex<F>>,
    pub(super) promise: Promise<T>,
    pub(super) result: Option<T>,
}

impl<T, F> Task for FnTask<T, F>
where
    T: Send + 'static,
    F: Fn(&mut Session<'_>) -> Result<T, Failure> + Send + 'static,
{
    fn start(&self) -> bool {
        self.promise.start()
    }

    fn copy(&self) -> Box<dyn Task> {
        Box::new(Self { body: self.body.clone(), promise: self.promise.clone(), result: None })
    }

    fn run(&mut self, session: &mut Session<'_>) -> Option<Result<(), Failure>> {
        let body = match self.body.try_lock() {
            Ok(body) => body,
            Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
            Err(TryLockError::WouldBlock) => return None,
        };
        Some(body(session).map(|result| self.result = Some(result)))
    }

    fn finish(self: Box<Self>, committed: Result<(), Refusal>) {
        self.promise.keep(committed.and(self.result.ok_or(Refusal::INTERNAL)));
    }
}

impl Job {
    /// False if the asker has withdrawn it.
    pub(super) fn start(&self) -> bool {
        match &self.work {
            Work::Transaction(job) => job.promise.start(),
            Work::Save(job) => job.promise.start(),
            Work::Task(task) => task.start(),
        }
    }

    /// For one attempt, and without the result of any earlier one.
    pub(super) fn copy(&self) -> Self {
        let work = match &self.work {
            Work::Transaction(job) => Work::Transaction(Box::new(TransactionJob {
                transaction: job.transaction.clone(),
                promise: job.promise.clone(),
                receipt: None,
                doubted: job.doubted.clone(),
            })),
            Work::Save(SaveJob { save, promise, .. }) => {
                Work::Save(SaveJob { save: save.clone(), promise: promise.clone(), result: None })
            }
            Work::Task(task) => Work::Task(task.copy()),
        };
        Self { work, ..*self }
    }

    pub(super) fn doubt(&mut self) {
        self.in_doubt = true;
        if let Work::Transaction(job) = &mut self.work {
            let applied = job.receipt.take().and_then(|receipt| receipt.verdict.ok());
            job.doubted = applied.filter(|applied| !applied.duplicate);
        }
    }

    pub(super) fn finish(self, committed: Result<(), Refusal>) {
        match self.work {
            Work::Transaction(job) => {
                job.promise.keep(committed.and(job.receipt.ok_or(Refusal::INTERNAL)))
            }
            Work::Save(job) => job.promise.keep(committed.and(job.result.ok_or(Refusal::INTERNAL))),
            Work::Task(task) => task.finish(committed),
        }
    }
}
