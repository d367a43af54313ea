//! Reading the ledger by its indexes, and folding its oldest entries away.

use std::collections::BTreeMap;

use diesel::prelude::*;
use serde::{Serialize, Serializer};
use zoneline_model::EntryKind;

use super::connection::{Db, ROWS_A_STATEMENT, insert_all};
use super::counter::Counter;
use super::flows::LAST_SUMMED;
use super::job::Failure;
use super::schema::{characters, ledger, ledger_balances};

/// The holder, in `ledger_balances`, of what pruned entries created less what they destroyed.
pub(super) const ISSUED: i64 = -1;
pub(super) const PRUNED: Counter = Counter("pruned_entries");
/// Small enough that a step does not hold up the operations queued behind it.
const ROWS_A_STEP: i64 = 250;

#[derive(Clone, Debug, Queryable, Serialize)]
pub(crate) struct EntryRow {
    pub(crate) entry_id: i64,
    #[serde(serialize_with = "as_kind")]
    kind: i32,
    pub(crate) character_id: i64,
    pub(crate) item_instance_id: i64,
    pub(crate) template_id: i32,
    pub(crate) delta: i64,
    pub(crate) reason: String,
    #[serde(serialize_with = "as_hex")]
    pub(super) client_request_id: Option<Vec<u8>>,
    pub(crate) created_at: i64,
    pub(crate) counterpart_id: Option<i64>,
}

#[derive(Debug, Serialize)]
pub(crate) struct TraceEntry {
    #[serde(flatten)]
    pub(crate) row: EntryRow,
    /// The name of the character on the other side, while it has one.
    pub(crate) counterpart: Option<String>,
}

impl EntryRow {
    pub(crate) fn kind(&self) -> &'static str {
        kind_name(self.kind)
    }
}

fn kind_name(kind: i32) -> &'static str {
    match kind {
        kind if kind == EntryKind::Created as i32 => "created",
        kind if kind == EntryKind::Destroyed as i32 => "destroyed",
        _ => "moved",
    }
}

fn as_kind<S: Serializer>(kind: &i32, serializer: S) -> Result<S::Ok, S::Error> {
    kind_name(*kind).serialize(serializer)
}

fn as_hex<S: Serializer>(key: &Option<Vec<u8>>, serializer: S) -> Result<S::Ok, S::Error> {
    key.as_deref().map(hex::encode).serialize(serializer)
}

/// A part of the ledger that has an index.
#[derive(Clone, Copy)]
pub(super) enum Subject {
    Item(i64),
    Holder(i64),
}

/// The latest, oldest first.
pub(super) fn entries_of(
    db: &mut Db,
    subject: Subject,
    limit: i64,
) -> QueryResult<Vec<TraceEntry>> {
    let latest = ledger::table.order(ledger::entry_id.desc()).limit(limit);
    let rows: Vec<EntryRow> = match subject {
        Subject::Item(id) => latest.filter(ledger::item_instance_id.eq(id)).load(db)?,
        Subject::Holder(id) => latest.filter(ledger::character_id.eq(id)).load(db)?,
    };
    let names = names_of(db, rows.iter().filter_map(|row| row.counterpart_id))?;
    let entry = |row: EntryRow| TraceEntry {
        counterpart: row.counterpart_id.and_then(|id| names.get(&id).cloned()),
        row,
    };
    Ok(rows.into_iter().rev().map(entry).collect())
}

/// Of those characters that still exist.
pub(super) fn names_of(
    db: &mut Db,
    ids: impl IntoIterator<Item = i64>,
) -> QueryResult<BTreeMap<i64, String>> {
    let (mut ids, mut names) = (Vec::from_iter(ids), BTreeMap::new());
    ids.sort_unstable();
    ids.dedup();
    for ids in ids.chunks(ROWS_A_STATEMENT) {
        let found = characters::table.filter(characters::character_id.eq_any(ids));
        names.extend(
            found.select((characters::character_id, characters::name)).load::<(i64, String)>(db)?,
        );
    }
    Ok(names)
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
pub(super) fn prune(db: &mut Db, cutoff_ms: i64) -> Result<bool, Failure> {
    // The lock keeps two servers from folding the same entries.
    let pruned = PRUNED.lock(db)?;
    let summed = ledger::table.filter(ledger::entry_id.le(LAST_SUMMED.get(db)?));
    let columns = (
        ledger::entry_id,
        ledger::created_at,
        ledger::kind,
        (ledger::character_id, ledger::item_instance_id, ledger::template_id, ledger::delta),
    );
    let mut entries: Vec<(i64, i64, i32, BalanceRow)> =
        summed.order(ledger::entry_id).limit(ROWS_A_STEP).select(columns).load(db)?;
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
    PRUNED.set(db, pruned + ids.len() as i64)?;
    Ok(true)
}
