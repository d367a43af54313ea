//! A worker's transactions, one at a time, each on a link from the pool.

use std::fmt::Display;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use diesel::connection::SimpleConnection;
use r2d2::PooledConnection;
use zoneline_model::Catalog;

use super::connection::Db;
use super::health::Health;
use super::job::{Failure, Session};
use super::link::{Link, Links, PATIENCE, Pool};
use super::setup;
use crate::clock::WallClock;

const NO_IDS: Range<u64> = 1..1;

pub(super) struct Transactor {
    pool: Pool,
    /// That of the open transaction.
    link: Option<PooledConnection<Links>>,
    health: Arc<Health>,
    clock: WallClock,
    pub(super) item_ids: Range<u64>,
}

impl Transactor {
    pub(super) fn new(pool: Pool, health: Arc<Health>, clock: WallClock) -> Self {
        Self { pool, link: None, health, clock, item_ids: NO_IDS }
    }

    /// Runs `body` in a new transaction, which stays open unless it fails. The COMMIT is a call of
    /// its own, so a thread that has been left behind can never send one.
    pub(super) fn begin<T: Send + 'static>(
        &mut self,
        catalog: Arc<Catalog>,
        body: impl FnOnce(&mut Session<'_>) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        self.check_out()?;
        let (mut item_ids, now_ms) =
            (std::mem::replace(&mut self.item_ids, NO_IDS), (self.clock)());
        let waiter = Arc::new(());
        let awaited = Arc::downgrade(&waiter);
        let result;
        (result, self.item_ids) = self.call(move |db| {
            let mut session = Session { db, catalog: &catalog, now_ms, item_ids: &mut item_ids };
            let result = catch_unwind(AssertUnwindSafe(|| {
                session.db.batch_execute(session.db.dialect().begin_write)?;
                // By now a later attempt may be running the same task.
                awaited.upgrade().ok_or_else(|| Failure::Link("given up".into()))?;
                body(&mut session)
            }));
            (result.unwrap_or(Err(Failure::Panic)), item_ids)
        })?;
        result.map_err(|failure| self.roll_back(failure))
    }

    pub(super) fn commit(&mut self) -> Result<(), Failure> {
        let committed = self.call(|db| db.batch_execute("COMMIT"))?;
        committed.map(|()| self.link = None).map_err(|error| self.roll_back(error.into()))
    }

    /// Returns the failure as the jobs should see it.
    pub(super) fn roll_back(&mut self, failure: Failure) -> Failure {
        let ended = self.call(move |db| {
            let is_storage = matches!(&failure, Failure::Query(error) if db.blames_storage(error));
            // diesel cannot tell a lost connection from other errors, but a rollback can.
            (failure, is_storage, db.batch_execute("ROLLBACK").is_ok())
        });
        let (failure, is_storage, is_alive) = match ended {
            Ok(ended) => ended,
            Err(lost) => return lost,
        };
        if is_storage {
            self.health.note_fault(&failure);
        } else if !is_alive {
            self.health.note_lost_link(&failure);
        }
        if !is_alive || matches!(failure, Failure::Query(_) | Failure::Panic) {
            self.health.errors.inc();
        }
        // After a failover, only a new connection finds the server that takes writes.
        if !is_alive || (is_storage && matches!(self.link.as_deref(), Some(Link::Server(_)))) {
            self.close_link();
            return Failure::Link(failure.to_string());
        }
        self.link = None;
        failure
    }

    /// Returns whether it landed.
    pub(super) fn write_heartbeat(&mut self) -> bool {
        let write = |db: &mut Db| {
            setup::write_heartbeat(db).map_err(|error| (db.blames_storage(&error), error))
        };
        let Ok(written) = self.check_out().and_then(|()| self.call(write)) else { return false };
        match &written {
            Ok(()) => self.health.note_heartbeat(),
            Err((true, error)) => self.health.note_fault(error),
            Err((false, error)) => self.health.note_lost_link(error),
        }
        if written.is_err() {
            self.health.errors.inc();
            self.close_link();
        }
        self.link = None;
        written.is_ok()
    }

    /// Never within a transaction.
    pub(super) fn check_out(&mut self) -> Result<(), Failure> {
        self.link = None;
        self.link = Some(self.pool.get().map_err(|error| self.lose_link(&error))?);
        Ok(())
    }

    pub(super) fn call<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&mut Db) -> T + Send + 'static,
    ) -> Result<T, Failure> {
        let link = self.link.as_mut().ok_or_else(|| Failure::Link("it was closed".into()))?;
        link.call(PATIENCE, work).map_err(|error| self.lose_link(&error))
    }

    fn close_link(&mut self) {
        if let Some(mut link) = self.link.take() {
            *link = Link::Closed;
        }
    }

    fn lose_link(&mut self, cause: &dyn Display) -> Failure {
        self.close_link();
        self.health.errors.inc();
        self.health.note_lost_link(cause);
        Failure::Link(cause.to_string())
    }
}
