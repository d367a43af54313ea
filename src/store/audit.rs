//! Recomputes every holding from the ledger, and compares it with what is stored.
//!
//! All of it reads one snapshot, so a live server neither disturbs it nor waits for it.

use diesel::connection::SimpleConnection;
use diesel::dsl::sql;
use diesel::prelude::*;
use diesel::sql_types::{BigInt, Bool, Integer};
use serde::Serialize;
use zoneline_model::EntryKind;

use super::connection::Db;
use super::ledger::{ISSUED, PRUNED, Subject, TraceEntry, entries_of};
use super::rows::ItemRow;
use super::schema::item_instances;
use super::{DatabaseUrl, StoreError, setup};

/// Bounds the memory that a badly damaged database can take.
const MAX_DIFFERENCES: usize = 10_000;
const MAX_TRACE_ENTRIES: i64 = 10_000;
const ITEMS_A_PAGE: i64 = 10_000;

#[derive(Debug, Serialize)]
pub(crate) struct Audit {
    pub(crate) characters: i64,
    pub(crate) items: i64,
    pub(crate) ledger_entries: i64,
    pub(crate) pruned_entries: i64,
    pub(crate) differences: Vec<Difference>,
    /// The latest entries of the traced item or character, oldest first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) trace: Option<Vec<TraceEntry>>,
}

#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Difference {
    /// A holder has more or less of a stack, or of money, than the ledger gave it.
    Holding(Holding),
    /// The entries of a template do not sum to what was created less what was destroyed.
    Unbalanced { template_id: i32, excess: i64 },
    /// A column of the row is not what the server wrote.
    Edited { item_instance_id: i64, character_id: i64, template_id: i32 },
}

#[derive(Debug, Serialize, QueryableByName)]
pub(crate) struct Holding {
    #[diesel(sql_type = BigInt)]
    pub(crate) character_id: i64,
    #[diesel(sql_type = BigInt)]
    pub(crate) item_instance_id: i64,
    #[diesel(sql_type = Integer)]
    pub(crate) template_id: i32,
    #[diesel(sql_type = BigInt)]
    pub(crate) stored: i64,
    #[diesel(sql_type = BigInt)]
    pub(crate) expected: i64,
}

pub(crate) enum Trace {
    Item(i64),
    /// A name, or else the id of a character that may have been deleted.
    Character(String),
}

/// With a `trace`, it checks only that, and takes no longer as the rest of the ledger grows.
pub(crate) fn audit(url: &DatabaseUrl, trace: Option<&Trace>) -> Result<Audit, StoreError> {
    let db = &mut setup::open_to_read(url)?;
    db.batch_execute(db.dialect().begin_snapshot)?;
    let subject = trace.map(|trace| trace.subject(db)).transpose()?;
    let scope = Scope::of(subject);
    let mut differences: Vec<_> =
        holdings(db, &scope)?.into_iter().map(Difference::Holding).collect();
    if subject.is_none() {
        differences.extend(unbalanced_templates(db)?);
    }
    find_edited_rows(db, &scope, &mut differences)?;
    Ok(Audit {
        characters: count(db, "character_inventories", &scope.purses)?,
        items: count(db, "item_instances", &scope.items)?,
        ledger_entries: count(db, "ledger", &scope.entries)?,
        pruned_entries: PRUNED.get(db)?,
        differences,
        trace: subject.map(|subject| entries_of(db, subject, MAX_TRACE_ENTRIES)).transpose()?,
    })
}

impl Trace {
    fn subject(&self, db: &mut Db) -> Result<Subject, StoreError> {
        match self {
            Self::Item(id) => Ok(Subject::Item(*id)),
            Self::Character(name) => {
                let by_name = super::listing::find(db, name)?.map(|found| found.id.0.cast_signed());
                let id = by_name.or(name.parse().ok());
                id.map(Subject::Holder).ok_or_else(|| StoreError::NoSuchCharacter(name.clone()))
            }
        }
    }
}

/// Which rows are checked, as conditions in SQL.
struct Scope {
    entries: String,
    items: String,
    purses: String,
    holders: String,
}

impl Scope {
    fn of(subject: Option<Subject>) -> Self {
        let entries = match subject {
            None => "1 = 1".into(),
            Some(Subject::Item(id)) => format!("item_instance_id = {id}"),
            Some(Subject::Holder(id)) => format!("character_id = {id}"),
        };
        let (mut items, mut purses) = (entries.clone(), entries.clone());
        match subject {
            Some(Subject::Item(id)) => purses = format!("0 = {id}"),
            Some(Subject::Holder(0)) => items = "character_id IS NULL".into(),
            _ => {}
        }
        let holders = match subject {
            Some(Subject::Holder(id)) => format!("holder_id = {}", !id),
            _ => purses.clone(),
        };
        Self { entries, items, purses, holders }
    }
}

fn count(db: &mut Db, table: &str, condition: &str) -> QueryResult<i64> {
    let count = format!("(SELECT COUNT(*) FROM {table} WHERE {condition})");
    diesel::select(sql::<BigInt>(&count)).get_result(db)
}

fn holdings(
    db: &mut Db,
    Scope { entries, items, purses, holders }: &Scope,
) -> QueryResult<Vec<Holding>> {
    let big_int = db.dialect().big_int;
    let query = format!(
        "SELECT character_id, item_instance_id, template_id,
                CAST(SUM(has) AS {big_int}) AS stored, CAST(SUM(due) AS {big_int}) AS expected
         FROM (SELECT character_id, item_instance_id, template_id, 0 AS has, delta AS due
               FROM ledger WHERE {entries}
               UNION ALL SELECT character_id, item_instance_id, template_id, 0, quantity
                         FROM ledger_balances WHERE character_id <> {ISSUED} AND {entries}
               UNION ALL SELECT COALESCE(character_id, 0), item_instance_id, template_id, quantity, 0
                         FROM item_instances WHERE {items}
               UNION ALL SELECT character_id, 0, 0, money, 0
                         FROM character_inventories WHERE {purses}
               UNION ALL SELECT -1 - holder_id, 0, 0, money, 0
                         FROM holders WHERE money > 0 AND {holders}) AS sides
         GROUP BY character_id, item_instance_id, template_id HAVING SUM(has) <> SUM(due)
         ORDER BY character_id, item_instance_id LIMIT {MAX_DIFFERENCES}"
    );
    diesel::sql_query(query).load(db)
}

/// Moves come in pairs, so they cancel out unless an entry was forged to match a forged item.
fn unbalanced_templates(db: &mut Db) -> QueryResult<impl Iterator<Item = Difference> + use<>> {
    #[derive(QueryableByName)]
    struct Row {
        #[diesel(sql_type = Integer)]
        template_id: i32,
        #[diesel(sql_type = BigInt)]
        excess: i64,
    }
    let (big_int, moved) = (db.dialect().big_int, EntryKind::Moved as i32);
    let query = format!(
        "SELECT template_id, CAST(SUM(delta) AS {big_int}) AS excess
         FROM (SELECT template_id, delta FROM ledger WHERE kind = {moved}
               UNION ALL SELECT template_id, CASE character_id WHEN {ISSUED} THEN -quantity ELSE quantity END
                         FROM ledger_balances) AS moves
         GROUP BY template_id HAVING SUM(delta) <> 0 ORDER BY template_id LIMIT {MAX_DIFFERENCES}"
    );
    let rows: Vec<Row> = diesel::sql_query(query).load(db)?;
    Ok(rows
        .into_iter()
        .map(|Row { template_id, excess }| Difference::Unbalanced { template_id, excess }))
}

fn find_edited_rows(
    db: &mut Db,
    scope: &Scope,
    differences: &mut Vec<Difference>,
) -> QueryResult<()> {
    let id = item_instances::item_instance_id;
    let mut after = i64::MIN;
    while differences.len() < MAX_DIFFERENCES {
        let rows = item_instances::table.filter(sql::<Bool>(&scope.items));
        let page: Vec<ItemRow> =
            rows.filter(id.gt(after)).order(id).limit(ITEMS_A_PAGE).load(db)?;
        let Some(last) = page.last() else { break };
        after = last.item_instance_id;
        differences.extend(page.iter().filter(|row| !row.is_as_written()).map(|row| {
            Difference::Edited {
                item_instance_id: row.item_instance_id,
                character_id: row.character_id.unwrap_or(0),
                template_id: row.template_id,
            }
        }));
    }
    Ok(())
}
