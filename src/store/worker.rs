//! A database thread: takes what is queued, commits it together, and retries what fails.

use std::sync::Arc;
use std::time::{Duration, Instant};

use diesel::prelude::*;
use diesel::result::Error;
use flume::RecvTimeoutError;
use tokio::sync::watch;
use zoneline_model::{Catalog, Refusal};

use super::batch;
use super::job::{Failure, Job, Session, Work};
use super::queue_limit::QueueLimit;
use super::schema::counters;
use super::transactor::Transactor;

const ITEM_ID_BLOCK: u64 = 4096;
/// After this many failures on a live connection, some job in the batch is taken to be at fault.
const ATTEMPTS_BEFORE_BLAME: u32 = 6;
const MAX_BACKOFF_MS: u64 = 250;
const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(4);
const HEARTBEAT_RETRY: Duration = Duration::from_secs(1);

pub(super) struct Worker {
    pub(super) queue: flume::Receiver<Job>,
    pub(super) queue_limit: Arc<QueueLimit>,
    pub(super) transactor: Transactor,
    pub(super) catalog: watch::Receiver<Arc<Catalog>>,
    pub(super) batch_limit: usize,
}

impl Worker {
    /// Runs until every `Store` is gone and the queue is empty.
    pub(super) fn run(mut self) {
        let mut next_heartbeat = Instant::now() + HEARTBEAT_INTERVAL;
        loop {
            match self.queue.recv_deadline(next_heartbeat) {
                Ok(first) => {
                    let (queued_at, started) = (first.queued_at, Instant::now());
                    let [batch, task] = self.take_queued(first);
                    let jobs = [batch.len(), self.queue.len()];
                    if !batch.is_empty() {
                        self.carry_out(batch);
                        self.queue_limit.note_commit(jobs, started.elapsed(), queued_at.elapsed());
                    }
                    self.carry_out(task);
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
            if next_heartbeat <= Instant::now() {
                let has_landed = self.transactor.write_heartbeat();
                let pause = if has_landed { HEARTBEAT_INTERVAL } else { HEARTBEAT_RETRY };
                next_heartbeat = Instant::now() + pause;
            }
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
        self.run_uncommitted(jobs)?;
        self.transactor.commit().inspect_err(|_| jobs.iter_mut().for_each(Job::doubt))
    }

    /// Runs copies, so that the jobs are still here if the link has to be given up.
    pub(super) fn run_uncommitted(&mut self, jobs: &mut [Job]) -> Result<(), Failure> {
        if self.transactor.item_ids.is_empty() {
            return Err(Failure::NeedsItemIds(0));
        }
        let mut copies: Vec<_> = jobs.iter().map(Job::copy).collect();
        let catalog = self.catalog.borrow().clone();
        let run = move |session: &mut Session<'_>| run_jobs(session, &mut copies).map(|()| copies);
        jobs.swap_with_slice(&mut self.transactor.begin(catalog, run)?);
        Ok(())
    }

    /// Commits by itself, so that workers never wait on the counter for each other's batches.
    pub(super) fn reserve_item_ids(&mut self, needed: u64) -> Result<(), Failure> {
        let left = self.transactor.item_ids.end - self.transactor.item_ids.start;
        let (count, catalog) =
            (ITEM_ID_BLOCK.max(2 * needed.max(left)), self.catalog.borrow().clone());
        let end: i64 = self.transactor.begin(catalog, move |session| {
            let counter = counters::table.find("next_item_id");
            diesel::update(counter)
                .set(counters::value.eq(counters::value + count.cast_signed()))
                .execute(session.db)?;
            Ok(counter.select(counters::value).get_result(session.db)?)
        })?;
        self.transactor.commit()?;
        self.transactor.item_ids = end.cast_unsigned() - count..end.cast_unsigned();
        Ok(())
    }
}

fn run_jobs(session: &mut Session<'_>, jobs: &mut [Job]) -> Result<(), Failure> {
    match jobs {
        [Job { work: Work::Task(task), in_doubt, .. }] => task.run(session).unwrap_or_else(|| {
            Err(if *in_doubt { Refusal::OUTCOME_UNKNOWN } else { Refusal::BUSY }.into())
        }),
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
