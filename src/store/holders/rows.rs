//! Holders as rows, and finding them by their indexes.

use std::collections::BTreeMap;

use diesel::prelude::*;
use diesel::result::Error;
use diesel::sql_types::{BigInt, Text};
use zoneline_model::{Found, Holder, HolderId, HolderKind, Index, Query, TemplateId, Terms};

use crate::store::connection::{Db, ROWS_A_STATEMENT, id_list, insert_all};
use crate::store::rows::ItemRow;
use crate::store::schema::{holders, item_instances};

#[derive(AsChangeset, Insertable)]
#[diesel(table_name = holders, primary_key(holder_id))]
#[diesel(treat_none_as_default_value = false, treat_none_as_null = true)]
struct HolderRow {
    holder_id: i64,
    kind: i32,
    money: i64,
    terms: String,
    owner_id: Option<i64>,
    other_id: Option<i64>,
    template_id: Option<i32>,
    sort_key: f64,
    due_at: Option<i64>,
    name: Option<String>,
    written_at: i64,
}

impl HolderRow {
    fn new(holder: &Holder, now_ms: u64) -> Self {
        let Index { kind, owner, other, template, rank, due_ms, name } = holder.terms.index();
        Self {
            holder_id: holder.id.0.cast_signed(),
            kind: kind as i32,
            money: holder.money.cast_signed(),
            terms: serde_json::json!(holder.terms).to_string(),
            owner_id: owner.map(|id| id.0.cast_signed()),
            other_id: other.map(|id| id.0.cast_signed()),
            template_id: template.map(|id| id.0.cast_signed()),
            sort_key: rank,
            due_at: due_ms.map(u64::cast_signed),
            name,
            written_at: now_ms.cast_signed(),
        }
    }
}

pub(in crate::store) fn parse(terms: &str) -> QueryResult<Terms> {
    serde_json::from_str(terms).map_err(|error| Error::DeserializationError(error.into()))
}

/// In the order of their ids.
pub(in crate::store) fn lock(db: &mut Db, ids: &[HolderId]) -> QueryResult<Vec<Holder>> {
    load(db, ids, db.dialect().for_update)
}

/// Takes no lock, so each is whole only within a snapshot.
pub(in crate::store) fn read(db: &mut Db, ids: &[HolderId]) -> QueryResult<Vec<Holder>> {
    load(db, ids, "")
}

fn load(db: &mut Db, ids: &[HolderId], lock: &str) -> QueryResult<Vec<Holder>> {
    #[derive(QueryableByName)]
    struct Head {
        #[diesel(sql_type = BigInt)]
        holder_id: i64,
        #[diesel(sql_type = BigInt)]
        money: i64,
        #[diesel(sql_type = Text)]
        terms: String,
    }
    let mut found = BTreeMap::new();
    for ids in ids.chunks(ROWS_A_STATEMENT) {
        let ids = id_list(ids.iter().map(|id| id.0));
        let query = format!(
            "SELECT holder_id, money, terms FROM holders WHERE holder_id IN ({ids}) ORDER BY holder_id {lock}"
        );
        let mut owners = Vec::new();
        for Head { holder_id, money, terms } in diesel::sql_query(query).load(db)? {
            let (id, money) = (HolderId(holder_id.cast_unsigned()), money.cast_unsigned());
            owners.push(id.in_the_ledger().0.cast_signed());
            found.insert(id, Holder { id, money, items: Vec::new(), terms: parse(&terms)? });
        }
        if owners.is_empty() {
            continue;
        }
        use item_instances::{character_id, container_type, slot_index, table};
        let stacks = table.filter(character_id.eq_any(owners)).order((
            character_id,
            container_type,
            slot_index,
        ));
        for row in stacks.load::<ItemRow>(db)? {
            let id = HolderId(!row.character_id.unwrap_or(0).cast_unsigned());
            found.get_mut(&id).ok_or(diesel::NotFound)?.items.push(row.to_item()?);
        }
    }
    Ok(found.into_values().collect())
}

/// These three leave the stacks alone.
pub(super) fn insert<'a>(
    db: &mut Db,
    new: impl Iterator<Item = &'a Holder>,
    now_ms: u64,
) -> QueryResult<()> {
    insert_all!(
        db,
        holders::table,
        Vec::from_iter(new.map(|holder| HolderRow::new(holder, now_ms)))
    )
}

pub(in crate::store) fn update(db: &mut Db, holder: &Holder, now_ms: u64) -> QueryResult<usize> {
    let row = HolderRow::new(holder, now_ms);
    diesel::update(holders::table.find(row.holder_id)).set(&row).execute(db)
}

pub(super) fn delete(db: &mut Db, id: HolderId) -> QueryResult<usize> {
    diesel::delete(holders::table.find(id.0.cast_signed())).execute(db)
}

pub(in crate::store) fn find(
    db: &mut Db,
    kind: HolderKind,
    query: Query<'_>,
    most: usize,
) -> QueryResult<Vec<Found>> {
    use holders::{holder_id, name, other_id, owner_id, sort_key, table, template_id};
    let all = |most: usize| {
        let limit = i64::try_from(most).unwrap_or(i64::MAX);
        let of_kind = table.filter(holders::kind.eq(kind as i32));
        of_kind.select((holder_id, template_id, sort_key)).limit(limit).into_boxed()
    };
    let rows: Vec<(i64, Option<i32>, f64)> = match query {
        Query::Owned { by, after } => {
            let own = all(most).filter(owner_id.eq(by.0.cast_signed()));
            own.filter(holder_id.gt(after.0.cast_signed())).order(holder_id).load(db)?
        }
        Query::WithOther { other, after } => {
            let theirs = all(most).filter(other_id.eq(other.0.cast_signed()));
            theirs.filter(holder_id.gt(after.0.cast_signed())).order(holder_id).load(db)?
        }
        // PostgreSQL refuses a NUL even in a comparison.
        Query::Named(wanted) if wanted.contains('\0') => Vec::new(),
        Query::Named(wanted) => all(most).filter(name.eq(wanted)).load(db)?,
        Query::Ranked { template, after: (last_key, last_id) } => {
            let offers = |most| match template {
                Some(template) => all(most).filter(template_id.eq(template.0.cast_signed())),
                None => all(most),
            };
            // As two ranges of the index, however many offers have the same price.
            let mut rows = match last_id.0 {
                0 => Vec::new(),
                id => offers(most)
                    .filter(sort_key.eq(last_key).and(holder_id.gt(id.cast_signed())))
                    .order(holder_id)
                    .load(db)?,
            };
            if rows.len() < most {
                let dearer = offers(most - rows.len()).filter(sort_key.gt(last_key));
                rows.extend(
                    dearer.order((sort_key, holder_id)).load::<(i64, Option<i32>, f64)>(db)?,
                );
            }
            rows
        }
    };
    let found = |(id, template, rank): (i64, Option<i32>, f64)| Found {
        id: HolderId(id.cast_unsigned()),
        template: template.map(|id| TemplateId(id.cast_unsigned())),
        rank,
    };
    Ok(rows.into_iter().map(found).collect())
}

/// The longest overdue first.
pub(in crate::store) fn due_by(
    db: &mut Db,
    unix_ms: u64,
    most: usize,
) -> QueryResult<Vec<HolderId>> {
    use holders::{due_at, holder_id, table};
    let due = table.filter(due_at.le(unix_ms.cast_signed())).order(due_at).limit(most as i64);
    Ok(due
        .select(holder_id)
        .load::<i64>(db)?
        .into_iter()
        .map(|id| HolderId(id.cast_unsigned()))
        .collect())
}
