//! Slow chores, done in small steps: loot that has expired, and rows past their retention.

use diesel::prelude::*;
use zoneline_model::{ItemId, Plan, Refusal, Transaction};

use super::flows::{self, DAY_MS};
use super::holders::scores;
use super::job::Session;
use super::keys::{self, HOUR_MS};
use super::schema::ground_spots;
use super::support::reports;
use super::{Store, ledger};

/// Small enough that a step does not hold up the operations queued behind it.
const ROWS_A_STEP: i64 = 250;

impl Store {
    /// Does all that is due. `ledger_days` and `request_id_days` of 0 keep everything.
    pub(crate) async fn keep_up(
        &self,
        ledger_days: f64,
        request_id_days: f64,
    ) -> Result<(), Refusal> {
        let now_ms = (self.clock)().cast_signed();
        let [entries_from_ms, requests_from_ms] = [ledger_days, request_id_days]
            .map(|days| if days > 0.0 { now_ms - (days * DAY_MS as f64) as i64 } else { i64::MIN });
        while self.destroy_expired_loot().await? {}
        self.prune_task_results().await?;
        self.read_old_grants().await?;
        while self.run(move |session| flows::sum_up(session, entries_from_ms)).await? {}
        while self.run(move |session| ledger::prune(session.db, entries_from_ms)).await? {}
        let pack = move |session: &mut Session<'_>| {
            keys::age(session.db, now_ms - HOUR_MS, requests_from_ms)
        };
        while self.run(pack).await? {}
        while self.run(move |session| keys::forget(session.db, requests_from_ms)).await? {}
        while self.run(scores::prune).await? {}
        while self.run(reports::prune).await? {}
        Ok(())
    }

    /// Returns whether there may be more.
    async fn destroy_expired_loot(&self) -> Result<bool, Refusal> {
        let find = |session: &mut Session<'_>| {
            let expired = ground_spots::table
                .filter(ground_spots::expires_at.le(session.now_ms.cast_signed()));
            let ids: Vec<i64> = expired
                .select(ground_spots::item_instance_id)
                .limit(ROWS_A_STEP)
                .load(session.db)?;
            Ok(ids.into_iter().map(|id| ItemId(id.cast_unsigned())).collect::<Vec<_>>())
        };
        let ground = self.run(find).await?;
        if ground.is_empty() {
            return Ok(false);
        }
        let transaction = Transaction::unattended("expired", Plan::Expire(ground), 0);
        Ok(self.transact(transaction)?.wait(self.timeout).await?.verdict.is_ok())
    }
}
