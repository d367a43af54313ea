//! Tasks that must not happen twice, and whose true outcome outlives a lost reply to the COMMIT.

use std::time::{Duration, Instant};

use diesel::prelude::*;
use diesel::result::Error;
use serde::Serialize;
use serde::de::DeserializeOwned;
use zoneline_model::Refusal;

use super::Store;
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

impl Store {
    /// Like `run`, but `body` commits at most once, and the result is that of the run that did.
    pub(super) async fn run_once<T: Serialize + DeserializeOwned + Send + 'static>(
        &self,
        body: impl Fn(&mut Session<'_>) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Refusal> {
        let (id, asked) = (hex::encode(rand::random::<[u8; 16]>()), Instant::now());
        self.run(move |session| {
            let row = task_results::table.find(id.as_str());
            let kept: Option<String> =
                row.select(task_results::result).get_result(session.db).optional()?;
            if let Some(kept) = kept {
                let result = serde_json::from_str(&kept);
                return Ok(result.map_err(|error| Error::DeserializationError(error.into()))?);
            }
            if asked.elapsed() > TRUSTED {
                return Err(Refusal::OUTCOME_UNKNOWN.into());
            }
            // This waits for an earlier commit that is still in flight. If that one lands, this
            // fails, and the next attempt finds its result.
            let claim = (
                task_results::task_id.eq(&id),
                task_results::result.eq(""),
                task_results::created_at.eq(session.now_ms.cast_signed()),
            );
            diesel::insert_into(task_results::table).values(claim).execute(session.db)?;
            let result = body(session)?;
            let json = serde_json::to_string(&result)
                .map_err(|error| Error::SerializationError(error.into()))?;
            diesel::update(row).set(task_results::result.eq(json)).execute(session.db)?;
            Ok(result)
        })
        .await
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
