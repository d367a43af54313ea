//! Finding a character or a guild, online or not, by its id or by its name.

use serde::{Deserialize, Serialize};
use zoneline_model::prelude::*;
use zoneline_model::{Books, CharacterId, Guild, HolderId, HolderKind, Query, Read, Terms};

/// No character or guild has a longer name.
const MAX_NAME_BYTES: usize = 400;

/// An id, or a name as a player might type it.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Sought(Result<u64, String>);

impl From<u64> for Sought {
    fn from(id: u64) -> Self {
        Self(Ok(id))
    }
}

impl From<&str> for Sought {
    fn from(name: &str) -> Self {
        Self(if name.len() <= MAX_NAME_BYTES { Err(name.to_owned()) } else { Ok(0) })
    }
}

/// A character or a guild.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[non_exhaustive]
pub struct Identity {
    /// It never changes, and is never used again.
    pub id: u64,
    /// As it is spelt now.
    pub name: String,
}

impl Sought {
    pub(crate) fn character(&self, books: &dyn Books) -> Read<Option<Identity>> {
        let person = match &self.0 {
            Ok(id) => books.people(&[CharacterId(*id)])?.pop(),
            Err(name) => books.person_named(name)?,
        };
        Ok(person.map(|person| Identity { id: person.id.0, name: person.name }))
    }

    pub(crate) fn guild(&self, books: &dyn Books) -> Read<Option<Identity>> {
        let ids = match &self.0 {
            Ok(id) => vec![HolderId(*id)],
            Err(name) => {
                let found = books.find(HolderKind::Guild, Query::Named(&Guild::key(name)), 1)?;
                found.iter().map(|it| it.id).collect()
            }
        };
        Ok(books.holders(&ids)?.pop().and_then(|holder| match holder.terms {
            Terms::Guild(guild) => Some(Identity { id: holder.id.0, name: guild.name }),
            _ => None,
        }))
    }
}
