//! Resume tokens. Only their hashes are stored, and only the newest login of a character has one.

use diesel::prelude::*;

use super::connection::Db;
use super::job::Failure;
use super::schema::characters;
use super::{Store, rows};
use crate::base::{CharacterId, Refusal};

/// By what right a character enters the game.
pub(crate) enum Admission {
    /// A login, which ends the token of any earlier one. It may bring the hash and expiry of its own.
    Login(Option<(String, u64)>),
    /// The hash of a token that has just been renewed.
    Resume(String),
}

impl Admission {
    /// Returns when the token expires, if there is one. The character's row must be locked.
    pub(super) fn record(&self, db: &mut Db, id: CharacterId) -> Result<Option<u64>, Failure> {
        let row = characters::table.find(id.0.cast_signed());
        match self {
            Self::Login(token) => {
                let (hash, until_ms) = token.clone().unzip();
                let until = until_ms.unwrap_or_default().cast_signed();
                let token = (characters::resume_hash.eq(hash), characters::resume_until.eq(until));
                diesel::update(row).set(token).execute(db)?;
                Ok(until_ms)
            }
            Self::Resume(hash) => {
                let current = row.filter(characters::resume_hash.eq(hash));
                let until = current.select(characters::resume_until).get_result(db).optional()?;
                let until = until.filter(|&until: &i64| until > 0);
                Ok(Some(until.ok_or(Refusal::RESUME_EXPIRED)?.cast_unsigned()))
            }
        }
    }
}

/// The login that a token belongs to.
pub(crate) struct Renewed {
    pub(crate) name: String,
    pub(crate) epoch: u64,
}

impl Store {
    /// Replaces the token whose hash is `old`. Doing the same again succeeds again.
    pub(crate) async fn renew_token(
        &self,
        id: CharacterId,
        [old, new]: [String; 2],
    ) -> Result<Renewed, Refusal> {
        self.run(move |session| {
            rows::lock_heads(session.db, &[id])?;
            let row = characters::table.find(id.0.cast_signed());
            let valid = row
                .filter(characters::resume_hash.eq_any([&old, &new]))
                .filter(characters::resume_until.gt(session.now_ms.cast_signed()));
            let found = valid.select((characters::name, characters::epoch)).get_result(session.db);
            let (name, epoch): (_, i64) = found.optional()?.ok_or(Refusal::RESUME_EXPIRED)?;
            diesel::update(row).set(characters::resume_hash.eq(&new)).execute(session.db)?;
            Ok(Renewed { name, epoch: epoch.cast_unsigned() })
        })
        .await
    }
}
