//! Friendships, blocks, and who is in which guild.

use diesel::prelude::*;
use zoneline_model::{CharacterId, Tie, TieKind};

use crate::store::connection::Db;
use crate::store::schema::ties::{character_id, is_membership, kind, other_id, table};

fn key(tie: Tie) -> (i64, i32, i64) {
    (tie.of.0.cast_signed(), tie.kind as i32, tie.other.cast_signed())
}

pub(super) fn of(db: &mut Db, of: CharacterId) -> QueryResult<Vec<Tie>> {
    let own =
        table.filter(character_id.eq(of.0.cast_signed()).and(kind.lt(TieKind::Mailed as i32)));
    let rows: Vec<(i32, i64)> = own.select((kind, other_id)).order((kind, other_id)).load(db)?;
    let tie = |(number, other): (i32, i64)| {
        let known = TieKind::ALL.into_iter().find(|&known| known as i32 == number)?;
        Some(Tie { of, kind: known, other: other.cast_unsigned() })
    };
    Ok(rows.into_iter().filter_map(tie).collect())
}

/// With `among`, only of those.
pub(super) fn to(
    db: &mut Db,
    (wanted, other): (TieKind, u64),
    among: Option<&[CharacterId]>,
    most: usize,
) -> QueryResult<Vec<CharacterId>> {
    let mut all =
        table.filter(other_id.eq(other.cast_signed()).and(kind.eq(wanted as i32))).into_boxed();
    if let Some(among) = among {
        all = all
            .filter(character_id.eq_any(Vec::from_iter(among.iter().map(|id| id.0.cast_signed()))));
    }
    let ids: Vec<i64> = all
        .select(character_id)
        .order(character_id)
        .limit(i64::try_from(most).unwrap_or(i64::MAX))
        .load(db)?;
    Ok(ids.into_iter().map(|id| CharacterId(id.cast_unsigned())).collect())
}

pub(super) fn has(db: &mut Db, tie: Tie) -> QueryResult<bool> {
    Ok(table.find(key(tie)).select(kind).first::<i32>(db).optional()?.is_some())
}

/// Of two who make the same tie at once, one fails, runs again, and finds it.
pub(super) fn write(db: &mut Db, untied: &[Tie], tied: &[Tie]) -> QueryResult<()> {
    for &tie in untied {
        diesel::delete(table.find(key(tie))).execute(db)?;
    }
    for &tie in tied {
        let ((of, number, other), membership) =
            (key(tie), (tie.kind == TieKind::Member).then_some(1));
        let row = (
            character_id.eq(of),
            kind.eq(number),
            other_id.eq(other),
            is_membership.eq(membership),
        );
        diesel::insert_into(table).values(row).execute(db)?;
    }
    Ok(())
}
