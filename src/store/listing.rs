//! Finding characters by account or by name, without loading them.

use diesel::prelude::*;
use zoneline_model::{AccountId, CharacterId, names};

use super::connection::Db;
use super::schema::characters;

pub(crate) struct Listed {
    pub(crate) id: CharacterId,
    pub(crate) account: AccountId,
    pub(crate) name: String,
    pub(crate) zone: String,
    /// In a cluster: the run of the node that has it.
    pub(crate) node: Option<String>,
}

pub(super) type ListedRow = (i64, i64, String, String, Option<String>);

pub(super) const LISTED: (
    characters::character_id,
    characters::account_id,
    characters::name,
    characters::zone,
    characters::node,
) = (
    characters::character_id,
    characters::account_id,
    characters::name,
    characters::zone,
    characters::node,
);

impl From<ListedRow> for Listed {
    fn from((id, account, name, zone, node): ListedRow) -> Self {
        Self {
            id: CharacterId(id.cast_unsigned()),
            account: AccountId(account.cast_unsigned()),
            name,
            zone,
            node,
        }
    }
}

pub(super) fn list(db: &mut Db, account: AccountId) -> QueryResult<Vec<Listed>> {
    let query = characters::table.filter(characters::account_id.eq(account.0.cast_signed()));
    let rows: Vec<ListedRow> = query.order(characters::character_id).select(LISTED).load(db)?;
    Ok(rows.into_iter().map(Listed::from).collect())
}

pub(super) fn find(db: &mut Db, name: &str) -> QueryResult<Option<Listed>> {
    // PostgreSQL refuses a NUL even in a comparison.
    for key in names::keys(&name.replace('\0', " ")) {
        let query = characters::table.filter(characters::name_key.eq(key)).select(LISTED);
        if let Some(row) = query.get_result::<ListedRow>(db).optional()? {
            return Ok(Some(row.into()));
        }
    }
    Ok(None)
}
