//! Finding characters by account or by name, without loading them.

use diesel::prelude::*;
use zoneline_model::{AccountId, CharacterId, Refusal, names};

use super::Store;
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

impl Store {
    /// The first few whose names start with `prefix`, in any letter case.
    pub(crate) async fn search_characters(&self, prefix: String) -> Result<Vec<Listed>, Refusal> {
        const MAX_FOUND: i64 = 50;
        // Names have only letters and digits, so nothing else, wildcards included, can match.
        if !prefix.chars().all(char::is_alphanumeric) {
            return Ok(Vec::new());
        }
        self.inspect(move |db| {
            let like =
                characters::table.filter(characters::name_key.like(prefix.to_lowercase() + "%"));
            let rows: Vec<ListedRow> =
                like.order(characters::name_key).limit(MAX_FOUND).select(LISTED).load(db)?;
            Ok(rows.into_iter().map(Listed::from).collect())
        })
        .await
    }
}

pub(super) fn list(db: &mut Db, account: AccountId) -> QueryResult<Vec<Listed>> {
    let query = characters::table.filter(characters::account_id.eq(account.0.cast_signed()));
    let rows: Vec<ListedRow> = query.order(characters::character_id).select(LISTED).load(db)?;
    Ok(rows.into_iter().map(Listed::from).collect())
}

pub(super) fn find(db: &mut Db, name: &str) -> QueryResult<Option<Listed>> {
    // PostgreSQL refuses a NUL even in a comparison.
    let key = names::key(name).replace('\0', " ");
    let query = characters::table.filter(characters::name_key.eq(key)).select(LISTED);
    Ok(query.get_result::<ListedRow>(db).optional()?.map(Listed::from))
}
