//! The names of characters that were renamed or deleted, so that support staff can follow an
//! account, and erasure can find them.

use diesel::prelude::*;
use serde::Serialize;
use zoneline_model::{AccountId, CharacterId};

use super::connection::Db;
use super::job::Session;
use super::schema::{characters, former_names};

const MAX_FOR_AN_ACCOUNT: i64 = 1000;

#[derive(Queryable, Serialize)]
pub(crate) struct FormerName {
    pub(super) character_id: i64,
    pub(super) name: String,
    pub(super) until: i64,
}

/// Call it just before the character loses its name.
pub(super) fn keep(session: &mut Session<'_>, id: CharacterId) -> QueryResult<()> {
    use former_names::{account_id, character_id, ended_at, former_name_id, name, table};
    let (id, now_ms) = (id.0.cast_signed(), session.now_ms.cast_signed());
    let row = characters::table.find(id).select((characters::account_id, characters::name));
    let (account, old): (i64, String) = row.get_result(session.db)?;
    let row = (account_id.eq(account), character_id.eq(id), name.eq(old), ended_at.eq(now_ms));
    diesel::insert_into(table).values(row).execute(session.db)?;

    let own = table.filter(account_id.eq(account));
    let surplus =
        own.order(former_name_id.desc()).offset(MAX_FOR_AN_ACCOUNT).select(former_name_id);
    if let Some(newest) = surplus.first::<i64>(session.db).optional()? {
        diesel::delete(own.filter(former_name_id.le(newest))).execute(session.db)?;
    }
    Ok(())
}

/// The newest first.
pub(super) fn of(db: &mut Db, account: AccountId) -> QueryResult<Vec<FormerName>> {
    use former_names::{account_id, character_id, ended_at, former_name_id, name, table};
    let own = table.filter(account_id.eq(account.0.cast_signed())).order(former_name_id.desc());
    own.select((character_id, name, ended_at)).load(db)
}
