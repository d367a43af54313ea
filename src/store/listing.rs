//! Finding characters by account or by name, without loading them.

use std::collections::BTreeSet;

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
        // No name has anything else, and so no wildcard gets through.
        if !prefix.chars().all(names::is_name_char) {
            return Ok(Vec::new());
        }
        // A Greek sigma has another small form at the end of a word, so try it as both.
        let mut starts: BTreeSet<_> = names::keys(&prefix).collect();
        let within =
            starts.iter().filter_map(|start| Some(format!("{}σ", start.strip_suffix('ς')?)));
        starts.extend(within.collect::<Vec<_>>());
        self.inspect(move |db| {
            let mut rows: Vec<ListedRow> = Vec::new();
            for start in &starts {
                let like = characters::table.filter(characters::name_key.like(format!("{start}%")));
                let room = MAX_FOUND - rows.len() as i64;
                rows.extend(
                    like.order(characters::name_key)
                        .limit(room)
                        .select(LISTED)
                        .load::<ListedRow>(db)?,
                );
            }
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
    for key in names::keys(&name.replace('\0', " ")) {
        let query = characters::table.filter(characters::name_key.eq(key)).select(LISTED);
        if let Some(row) = query.get_result::<ListedRow>(db).optional()? {
            return Ok(Some(row.into()));
        }
    }
    Ok(None)
}
