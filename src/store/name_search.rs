//! Finding characters by the start of a name.

use std::collections::BTreeSet;

use diesel::prelude::*;
use zoneline_model::{Refusal, names};

use super::Store;
use super::listing::{LISTED, Listed, ListedRow};
use super::schema::characters;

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
