//! Slow chores, done in small steps: loot that has expired, and rows past their retention.

use std::collections::BTreeMap;

use diesel::prelude::*;
use zoneline_model::{EntryKind, ItemId, OperationKey, Plan, Refusal, Transaction};

use super::Store;
use super::connection::{Db, insert_all};
use super::job::{Failure, Session};
use super::schema::{counters, ground_spots, inventory_operations, ledger, ledger_balances};

/// Small enough that a step does not hold up the operations queued behind it.
const ROWS_A_STEP: i64 = 250;
const DAY_MS: f64 = 86_400_000.0;
/// The holder, in `ledger_balances`, of what pruned entries created less what they destroyed.
pub(super) const ISSUED: i64 = -1;

impl Store {
    /// Does all that is due. `ledger_days` and `request_id_days` of 0 keep everything.
    pub(crate) async fn keep_up(
        &self,
        ledger_days: f64,
        request_id_days: f64,
    ) -> Result<(), Refusal> {
        let cutoff = |days: f64| (self.clock)().cast_signed() - (days * DAY_MS) as i64;
        self.prune_task_results().await?;
        while self.destroy_expired_loot().await? {}
        if ledger_days > 0.0 {
            let cutoff_ms = cutoff(ledger_days);
            while self.run(move |session| prune_ledger(session.db, cutoff_ms)).await? {}
        }
        if request_id_days > 0.0 {
            let (cutoff_ms, mut next) = (cutoff(request_id_days), Some(0));
            while let Some(after) = next {
                next = self
                    .run(move |session| prune_request_ids(session.db, cutoff_ms, after))
                    .await?;
            }
        }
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
        let transaction = Transaction {
            reason: "expired".into(),
            participants: Vec::new(),
            seed: 0,
            plan: Plan::Expire(ground),
        };
        Ok(self.transact(transaction)?.wait(self.timeout).await?.verdict.is_ok())
    }
}

#[derive(Insertable, Queryable)]
#[diesel(table_name = ledger_balances, treat_none_as_default_value = false)]
struct BalanceRow {
    character_id: i64,
    item_instance_id: i64,
    template_id: i32,
    quantity: i64,
}

/// Folds the oldest entries into `ledger_balances`, which keeps every sum of the audit as it was.
/// Returns whether there may be more.
fn prune_ledger(db: &mut Db, cutoff_ms: i64) -> Result<bool, Failure> {
    let count_pruned = |db: &mut Db, count: usize| {
        diesel::update(counters::table.find("pruned_entries"))
            .set(counters::value.eq(counters::value + count as i64))
            .execute(db)
    };
    // The counter's row lock keeps two servers from folding the same entries.
    count_pruned(db, 0)?;
    let columns = (
        ledger::entry_id,
        ledger::created_at,
        ledger::kind,
        (ledger::character_id, ledger::item_instance_id, ledger::template_id, ledger::delta),
    );
    let mut entries: Vec<(i64, i64, i32, BalanceRow)> =
        ledger::table.order(ledger::entry_id).limit(ROWS_A_STEP).select(columns).load(db)?;
    entries.retain(|(_, created_at, ..)| *created_at < cutoff_ms);
    if entries.is_empty() {
        return Ok(false);
    }

    let mut sums = BTreeMap::<_, i64>::new();
    for (.., kind, entry) in &entries {
        *sums
            .entry((entry.character_id, entry.item_instance_id, entry.template_id))
            .or_default() += entry.quantity;
        if *kind != EntryKind::Moved as i32 {
            *sums.entry((ISSUED, 0, entry.template_id)).or_default() += entry.quantity;
        }
    }
    let items: Vec<_> = sums.keys().map(|key| key.1).filter(|&item| item != 0).collect();
    let holders: Vec<_> = sums.keys().filter(|key| key.1 == 0).map(|key| key.0).collect();
    let is_money_or_total =
        ledger_balances::item_instance_id.eq(0).and(ledger_balances::character_id.eq_any(&holders));
    let touched = ledger_balances::table
        .filter(ledger_balances::item_instance_id.eq_any(&items).or(is_money_or_total));
    for old in touched.clone().load::<BalanceRow>(db)? {
        *sums.entry((old.character_id, old.item_instance_id, old.template_id)).or_default() +=
            old.quantity;
    }
    diesel::delete(touched).execute(db)?;
    let balances = sums.into_iter().filter(|&(_, quantity)| quantity != 0);
    let row = |((character_id, item_instance_id, template_id), quantity)| BalanceRow {
        character_id,
        item_instance_id,
        template_id,
        quantity,
    };
    insert_all!(db, ledger_balances::table, balances.map(row).collect::<Vec<_>>())?;

    let ids: Vec<_> = entries.iter().map(|entry| entry.0).collect();
    diesel::delete(ledger::table.filter(ledger::entry_id.eq_any(&ids))).execute(db)?;
    count_pruned(db, ids.len())?;
    Ok(true)
}

/// Forgets old requests after the operation `after`. Returns where to go on, if there may be more.
fn prune_request_ids(db: &mut Db, cutoff_ms: i64, after: i64) -> Result<Option<i64>, Failure> {
    use inventory_operations::{created_at, operation_id, operation_type, table};
    let next = table.filter(operation_id.gt(after)).order(operation_id).limit(ROWS_A_STEP);
    let rows: Vec<(i64, i64)> = next.select((operation_id, created_at)).load(db)?;
    let Some(&(last, _)) = rows.iter().take_while(|row| row.1 < cutoff_ms).last() else {
        return Ok(None);
    };
    let old = operation_id.between(after, last).and(created_at.lt(cutoff_ms));
    diesel::delete(table.filter(old.and(operation_type.ne(i32::from(OperationKey::GRANT)))))
        .execute(db)?;
    Ok(Some(last))
}
