//! The leaderboards' rows.

use diesel::prelude::*;
use zoneline_model::{Board, CharacterId, NewScore, ScoreRow};

use crate::store::connection::Db;
use crate::store::job::{Failure, Session};
use crate::store::schema::scores::{
    board, character_id, direction, ends_at, scored_at, sort_key, table,
};

/// After the end of a period.
const KEPT_MS: i64 = 100 * 86_400_000;
const ROWS_A_STEP: i64 = 250;

fn key(of: &Board, character: CharacterId) -> (i64, &str, i32, i64) {
    (
        character.0.cast_signed(),
        &of.name,
        if of.is_lowest_first { 1 } else { -1 },
        of.ends_ms.cast_signed(),
    )
}

macro_rules! rows_of {
    ($board:expr) => {{
        let (_, name, sign, end) = key($board, CharacterId(0));
        table.filter(ends_at.eq(end).and(board.eq(name)).and(direction.eq(sign)))
    }};
}

pub(super) fn best(
    db: &mut Db,
    of: &Board,
    skipped: u64,
    most: usize,
) -> QueryResult<Vec<ScoreRow>> {
    let columns = (sort_key, scored_at, character_id);
    let page = rows_of!(of).order(columns).limit(most as i64).offset(skipped.cast_signed());
    let row = |(key, at, id): (f64, i64, i64)| ScoreRow {
        sort_key: key,
        scored_ms: at.cast_unsigned(),
        character: CharacterId(id.cast_unsigned()),
    };
    Ok(page.select(columns).load(db)?.into_iter().map(row).collect())
}

pub(super) fn ahead_of(
    db: &mut Db,
    of: &Board,
    character: CharacterId,
) -> QueryResult<Option<u64>> {
    let own = table
        .find(key(of, character))
        .select((sort_key, scored_at))
        .first::<(f64, i64)>(db)
        .optional()?;
    let Some((own_key, own_time)) = own else { return Ok(None) };
    let is_earlier = scored_at
        .lt(own_time)
        .or(scored_at.eq(own_time).and(character_id.lt(character.0.cast_signed())));
    let ahead = rows_of!(of).filter(sort_key.le(own_key).and(sort_key.lt(own_key).or(is_earlier)));
    Ok(Some(ahead.count().get_result::<i64>(db)?.cast_unsigned()))
}

/// The character must be locked.
pub(super) fn write(
    db: &mut Db,
    character: CharacterId,
    new: &NewScore,
    now_ms: u64,
) -> QueryResult<()> {
    let own @ (id, name, sign, end) = key(&new.board, character);
    let stored = table.find(own).select(sort_key).first(db).optional()?;
    let Some(after) = new.after(stored) else { return Ok(()) };
    let columns = (sort_key.eq(after), scored_at.eq(now_ms.cast_signed()));
    match stored {
        Some(_) => diesel::update(table.find(own)).set(columns).execute(db).map(drop),
        None => {
            let row =
                (character_id.eq(id), board.eq(name), direction.eq(sign), ends_at.eq(end), columns);
            diesel::insert_into(table).values(row).execute(db).map(drop)
        }
    }
}

/// Returns whether there may be more.
pub(in crate::store) fn prune(session: &mut Session<'_>) -> Result<bool, Failure> {
    let old =
        table.filter(ends_at.between(1, session.now_ms.cast_signed() - KEPT_MS)).limit(ROWS_A_STEP);
    let keys: Vec<(i64, String, i32, i64)> =
        old.select((character_id, board, direction, ends_at)).load(session.db)?;
    let may_be_more = keys.len() as i64 == ROWS_A_STEP;
    keys.into_iter()
        .try_for_each(|key| diesel::delete(table.find(key)).execute(session.db).map(drop))?;
    Ok(may_be_more)
}
