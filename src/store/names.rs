//! Keeps one character's name from passing for another's.

use diesel::prelude::*;
use diesel::result::{DatabaseErrorKind, Error};
use zoneline_model::{CharacterId, ErrorCode, Refusal, names};

use super::connection::{Db, ROWS_A_STATEMENT};
use super::job::Failure;
use super::schema::{characters, counters};

diesel::table! {
    name_looks (character_id) {
        character_id -> BigInt,
        look -> BigInt,
        twin -> BigInt,
    }
}

diesel::allow_tables_to_appear_in_same_query!(characters, name_looks);

const TAKEN: Refusal =
    Refusal::fixed(ErrorCode::NameTaken, "the name looks too much like one that is taken");

#[derive(Insertable)]
#[diesel(table_name = name_looks, treat_none_as_default_value = false)]
struct LookRow {
    character_id: i64,
    look: i64,
    twin: i64,
}

/// Reserves the look of `name` for the character, in place of the one that it had.
pub(super) fn reserve(db: &mut Db, id: CharacterId, name: &str) -> Result<(), Failure> {
    let (character_id, look) = (id.0.cast_signed(), names::look(name).cast_signed());
    let holders = name_looks::table.filter(name_looks::look.eq(look));
    let holders: Vec<i64> = holders.select(name_looks::character_id).load(db)?;
    if !holders.is_empty() {
        return if holders.contains(&character_id) { Ok(()) } else { Err(TAKEN.into()) };
    }
    release(db, id)?;
    let row = LookRow { character_id, look, twin: 0 };
    match diesel::insert_into(name_looks::table).values(row).execute(db) {
        Err(Error::DatabaseError(DatabaseErrorKind::UniqueViolation, _)) => Err(TAKEN.into()),
        inserted => Ok(inserted.map(drop)?),
    }
}

pub(super) fn release(db: &mut Db, id: CharacterId) -> QueryResult<()> {
    diesel::delete(name_looks::table.find(id.0.cast_signed())).execute(db).map(drop)
}

/// Reserves the looks of the names that were stored without. It may be cut off at any point.
pub(super) fn reserve_stored(db: &mut Db) -> QueryResult<()> {
    forget_outdated(db)?;
    let mut last = i64::MIN;
    loop {
        let is_own = name_looks::character_id.eq(characters::character_id);
        let lacking: Vec<(i64, String)> = characters::table
            .left_join(name_looks::table.on(is_own))
            .filter(name_looks::character_id.is_null().and(characters::character_id.gt(last)))
            .order(characters::character_id)
            .limit(ROWS_A_STATEMENT as i64)
            .select((characters::character_id, characters::name))
            .load(db)?;
        let Some(&(newest, _)) = lacking.last() else { return Ok(()) };
        let row = |(id, name): (i64, String)| LookRow {
            character_id: id,
            look: names::look(&name).cast_signed(),
            twin: id,
        };
        insert_missing(db, &lacking.into_iter().map(row).collect::<Vec<_>>())?;
        last = newest;
    }
}

/// A newer Unicode gives some names another look.
fn forget_outdated(db: &mut Db) -> QueryResult<()> {
    let (stored, edition) = (counters::table.find("look_edition"), names::LOOK_EDITION);
    if stored.select(counters::value).get_result::<i64>(db)? != edition.cast_signed() {
        diesel::delete(name_looks::table).execute(db)?;
        diesel::update(stored).set(counters::value.eq(edition.cast_signed())).execute(db)?;
    }
    Ok(())
}

/// Another server may have reserved some of them in the meantime.
fn insert_missing(db: &mut Db, rows: &[LookRow]) -> QueryResult<usize> {
    let table = name_looks::table;
    match db {
        Db::Sqlite(db) => diesel::insert_or_ignore_into(table).values(rows).execute(db),
        #[cfg(feature = "mariadb")]
        Db::Mariadb(db) => diesel::insert_or_ignore_into(table).values(rows).execute(db),
        #[cfg(feature = "postgres")]
        Db::Postgres(db) => {
            diesel::insert_into(table).values(rows).on_conflict_do_nothing().execute(db)
        }
    }
}
