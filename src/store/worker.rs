//! A database thread: takes what is queued, commits it together, and retries what fails.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use diesel::connection::SimpleConnection;
use diesel::prelude::*;
use diesel::result::Error;
use tokio::sync::watch;
use zoneline_model::{Catalog, Refusal};

use super::connection::Db;
use super::job::{Failure, Job, Session, Work};
use super::schema::counters;
use super::{DatabaseUrl, StoreError, batch};
use crate::clock::WallClock;
use crate::sync::lock;

const ITEM_ID_BLOCK: u64 = 4096;
/// After this many failures on a live connection, some job in the batch is taken to be at fault.
const ATTEMPTS_BEFORE_BLAME: u32 = 6;
const MAX_BACKOFF_MS: u64 = 250;

pub(super) struct Connector(pub(super) DatabaseUrl);

pub(super) struct Link {
    pub(super) db: Db,
    broken: bool,
}

impl r2d2::ManageConnection for Connector {
    type Connection = Link;
    type Error = StoreError;

    fn connect(&self) -> Result<Link, StoreError> {
        Ok(Link { db: Db::connect(&self.0)?, broken: false })
    }

    fn is_valid(&self, link: &mut Link) -> Result<(), StoreError> {
        Ok(link.db.batch_execute("SELECT 1")?)
    }

    fn has_broken(&self, link: &mut Link) -> bool {
        link.broken
    }
}

#[derive(Clone)]
pub(super) struct Worker {
    pub(super) queue: flume::Receiver<Job>,
    pub(super) pool: r2d2::Pool<Connector>,
    pub(super) catalog: watch::Receiver<Arc<Catalog>>,
    pub(super) batch_limit: usize,
    pub(super) clock: WallClock,
    /// SQLite has one writer. Queueing here beats its own lock, which sleeps and polls.
    pub(super) sole_writer: Option<Arc<Mutex<()>>>,
    pub(super) item_ids: Range<u64>,
    /// Keeps an outage to one line of log.
    pub(super) in_outage: bool,
}

impl Worker {
    /// Runs until every `Store` is gone and the queue is empty.
    pub(super) fn run(mut self) {
        let sole_writer = self.sole_writer.take();
        loop {
            let _turn = sole_writer.as_deref().map(lock);
            let Ok(first) = self.queue.recv() else { return };
            self.take_queued(first).into_iter().for_each(|jobs| self.carry_out(jobs));
        }
    }

    /// A batch, and the task that ended it if one did.
    pub(super) fn take_queued(&self, first: Job) -> [Vec<Job>; 2] {
        let mut batch = Vec::new();
        let queued = std::iter::once(first).chain(self.queue.try_iter());
        for job in queued.filter(Job::start).take(self.batch_limit) {
            if matches!(job.work, Work::Task(_)) {
                return [batch, vec![job]];
            }
            batch.push(job);
        }
        [batch, Vec::new()]
    }

    /// Answers every job. One whose commit is in doubt is retried until the truth is known.
    fn carry_out(&mut self, mut jobs: Vec<Job>) {
        let mut failures = 0;
        while !jobs.is_empty() {
            let failure = match self.attempt(&mut jobs) {
                Ok(()) => return jobs.into_iter().for_each(|job| job.finish(Ok(()))),
                Err(Failure::Refused(refusal)) => {
                    return jobs.into_iter().for_each(|job| job.finish(Err(refusal.clone())));
                }
                Err(Failure::NeedsItemIds(count)) => match self.reserve_item_ids(count) {
                    Ok(()) => continue,
                    Err(failure) => failure,
                },
                Err(failure) => failure,
            };
            failures += 1;
            if is_fault_of_a_job(&failure, failures) {
                if jobs.len() > 1 {
                    let second_half = jobs.split_off(jobs.len() / 2);
                    self.carry_out(jobs);
                    return self.carry_out(second_half);
                }
                if let Some(job) = jobs.pop_if(|job| !job.in_doubt) {
                    tracing::error!(%failure, "a database job failed for good");
                    return job.finish(Err(Refusal::INTERNAL));
                }
            }
            tracing::debug!(%failure, jobs = jobs.len(), "retrying a database transaction");
            let now = Instant::now();
            let expired = jobs.extract_if(.., |job| !job.in_doubt && job.deadline <= now);
            expired.for_each(|job| job.finish(Err(Refusal::BUSY)));
            let longest_ms = MAX_BACKOFF_MS.min(1 << failures.min(16));
            std::thread::sleep(Duration::from_millis(rand::random_range(0..longest_ms)));
        }
    }

    pub(super) fn attempt(&mut self, jobs: &mut [Job]) -> Result<(), Failure> {
        if self.item_ids.is_empty() {
            return Err(Failure::NeedsItemIds(0));
        }
        let mut reached_commit = false;
        let result = self.in_transaction(|session| {
            run_jobs(session, jobs)?;
            reached_commit = true;
            Ok(())
        });
        if result.is_err() && reached_commit {
            jobs.iter_mut().for_each(Job::doubt);
        }
        result
    }

    /// Commits by itself, so that workers never wait on the counter for each other's batches.
    pub(super) fn reserve_item_ids(&mut self, needed: u64) -> Result<(), Failure> {
        let count = ITEM_ID_BLOCK.max(2 * needed.max(self.item_ids.end - self.item_ids.start));
        let end: i64 = self.in_transaction(|session| {
            let counter = counters::table.find("next_item_id");
            diesel::update(counter)
                .set(counters::value.eq(counters::value + count.cast_signed()))
                .execute(session.db)?;
            Ok(counter.select(counters::value).get_result(session.db)?)
        })?;
        self.item_ids = end.cast_unsigned() - count..end.cast_unsigned();
        Ok(())
    }

    pub(super) fn in_transaction<T>(
        &mut self,
        body: impl FnOnce(&mut Session<'_>) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let catalog = self.catalog.borrow().clone();
        let result = self.pool.get().map_err(|error| Failure::Link(error.to_string())).and_then(
            |mut link| {
                let mut session = Session {
                    db: &mut link.db,
                    catalog: &catalog,
                    now_ms: (self.clock)(),
                    item_ids: &mut self.item_ids,
                };
                let result = catch_unwind(AssertUnwindSafe(|| {
                    session.db.batch_execute(session.db.dialect().begin_write)?;
                    let value = body(&mut session)?;
                    session.db.batch_execute("COMMIT")?;
                    Ok(value)
                }));
                result.unwrap_or(Err(Failure::Panic)).map_err(|failure| {
                    // diesel cannot tell a lost connection from other errors, but a rollback can.
                    link.broken = link.db.batch_execute("ROLLBACK").is_err();
                    if link.broken { Failure::Link(failure.to_string()) } else { failure }
                })
            },
        );
        match (
            &result,
            std::mem::replace(&mut self.in_outage, matches!(result, Err(Failure::Link(_)))),
        ) {
            (Err(Failure::Link(cause)), false) => {
                tracing::warn!(%cause, "the database is unreachable")
            }
            (Ok(_), true) => tracing::info!("the database is back"),
            _ => {}
        }
        result
    }
}

pub(super) fn run_jobs(session: &mut Session<'_>, jobs: &mut [Job]) -> Result<(), Failure> {
    match jobs {
        [Job { work: Work::Task(task), .. }] => task.run(session),
        jobs => batch::run(session, jobs),
    }
}

fn is_fault_of_a_job(failure: &Failure, failures: u32) -> bool {
    match failure {
        Failure::Panic => true,
        Failure::Query(error) => failures >= ATTEMPTS_BEFORE_BLAME && !is_contention(error),
        _ => false,
    }
}

/// By SQLSTATE. MariaDB gives a lock timeout only its general code, which no bad value gets.
/// SQLite's contention ends a transaction before it has begun, and so counts as a lost link.
fn is_contention(error: &Error) -> bool {
    const DEADLOCK_OR_LOCK_TIMEOUT: [&str; 4] = ["40001", "40P01", "55P03", "HY000"];
    let Error::DatabaseError(_, details) = error else { return false };
    details.sqlstate().is_some_and(|code| DEADLOCK_OR_LOCK_TIMEOUT.contains(&code.as_str()))
}
