//! Tasks that must not happen twice, and whose true outcome outlives a lost reply to the COMMIT.

use std::time::{Duration, Instant};

use diesel::prelude::*;
use diesel::result::Error;
use serde::Serialize;
use serde::de::DeserializeOwned;
use zoneline_model::Refusal;

use super::Store;
use super::connection::Db;
use super::job::{Failure, Session};

/// Short, since a result may hold a player's name.
const KEPT: Duration = Duration::from_secs(600);
/// Past this, a missing result may have been pruned. The rest of `KEPT` allows for nodes' clocks.
const TRUSTED: Duration = Duration::from_secs(300);
const ROWS_A_STEP: i64 = 250;

diesel::table! {
    task_results (task_id) {
        task_id -> Text,
        result -> Text,
        created_at -> BigInt,
    }
}

/// A step of a task that commits at most once, however often the task is tried.
pub(super) struct Once {
    id: String,
    asked: Instant,
}

impl Once {
    pub(super) fn new() -> Self {
        Self { id: hex::encode(rand::random::<[u8; 16]>()), asked: Instant::now() }
    }

    /// The step's result, if an earlier attempt has committed it. Takes no lock.
    pub(super) fn result<T: DeserializeOwned>(&self, db: &mut Db) -> QueryResult<Option<T>> {
        let row = task_results::table.find(self.id.as_str());
        let kept: Option<String> = row.select(task_results::result).get_result(db).optional()?;
        let result = kept.map(|kept| serde_json::from_str(&kept)).transpose();
        result.map_err(|error| Error::DeserializationError(error.into()))
    }

    pub(super) fn run<T: Serialize + DeserializeOwned>(
        &self,
        session: &mut Session<'_>,
        step: impl FnOnce(&mut Session<'_>) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        if let Some(result) = self.result(session.db)? {
            return Ok(result);
        }
        if self.asked.elapsed() > TRUSTED {
            return Err(Refusal::OUTCOME_UNKNOWN.into());
        }
        // This waits for an earlier commit that is still in flight. If that one lands, this
        // fails, and the next attempt finds its result.
        let claim = (
            task_results::task_id.eq(&self.id),
            task_results::result.eq(""),
            task_results::created_at.eq(session.now_ms.cast_signed()),
        );
        diesel::insert_into(task_results::table).values(claim).execute(session.db)?;
        let result = step(session)?;
        let json = serde_json::to_string(&result)
            .map_err(|error| Error::SerializationError(error.into()))?;
        let row = task_results::table.find(self.id.as_str());
        diesel::update(row).set(task_results::result.eq(json)).execute(session.db)?;
        Ok(result)
    }
}

impl Store {
    /// Like `run`, but `body` commits at most once, and the result is that of the run that did.
    pub(super) async fn run_once<T: Serialize + DeserializeOwned + Send + 'static>(
        &self,
        body: impl Fn(&mut Session<'_>) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Refusal> {
        let once = Once::new();
        self.run(move |session| once.run(session, &body)).await
    }

    pub(super) async fn prune_task_results(&self) -> Result<(), Refusal> {
        while self.run(prune).await? {}
        Ok(())
    }
}

/// Returns whether there may be more.
fn prune(session: &mut Session<'_>) -> Result<bool, Failure> {
    use task_results::{created_at, table, task_id};
    let cutoff_ms = session.now_ms.cast_signed() - KEPT.as_millis() as i64;
    let old = table.filter(created_at.lt(cutoff_ms)).select(task_id).limit(ROWS_A_STEP);
    let ids: Vec<String> = old.load(session.db)?;
    if !ids.is_empty() {
        diesel::delete(table.filter(task_id.eq_any(&ids))).execute(session.db)?;
    }
    Ok(ids.len() as i64 == ROWS_A_STEP)
}

#[cfg(all(test, any(feature = "mariadb", feature = "postgres")))]
mod tests {
    use std::sync::Arc;

    use zoneline_test_support::{Backend, Database, on_database_servers, write_world};

    use super::*;
    use crate::clock::now_ms;
    use crate::settings::Config;

    on_database_servers!(d14_a_retry_that_overtakes_its_first_commit_gets_that_commits_result);

    async fn d14_a_retry_that_overtakes_its_first_commit_gets_that_commits_result(
        backend: Backend,
    ) {
        let world = write_world("database = { workers = 2, timeout_ms = 30000 }");
        let Config { settings, content } =
            Config::load(Some(&world.path().join("world.toml")), &Default::default()).unwrap();
        let database = Database::new(backend);
        let (url, catalog) = (database.url.parse().unwrap(), content.catalog.clone());
        let store = Store::open(&url, &settings.database, catalog, now_ms).unwrap().store;

        let once = Arc::new(Once::new());
        let ((began, has_begun), (looked, has_looked)) = (flume::unbounded(), flume::unbounded());
        let same = once.clone();
        let first = store.run(move |session| {
            same.run(session, |_| {
                began.send(()).unwrap();
                has_looked.recv().unwrap();
                Ok(1)
            })
        });
        let retry = async {
            has_begun.recv_async().await.unwrap();
            let retry = store.run(move |session| {
                let _ = looked.send(once.result::<u32>(session.db)?);
                once.run(session, |_| Ok(2))
            });
            retry.await
        };
        assert_eq!(tokio::join!(first, retry), (Ok(1), Ok(1)));
    }
}
