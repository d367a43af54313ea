//! Changing a password or a name on a player's behalf.

use diesel::prelude::*;
use zoneline_model::{AccountId, CharacterId, ErrorCode, Refusal, names::key, require};

use super::records::{AccountRow, NO_SUCH_ACCOUNT};
use crate::store::schema::{accounts, characters};
use crate::store::{Store, former_names, listing, names, rows};

impl Store {
    /// Also ends the account's resume tokens and tickets. Returns its login.
    pub(crate) async fn set_password(
        &self,
        id: AccountId,
        hash: String,
    ) -> Result<String, Refusal> {
        self.run(move |session| {
            let account = AccountRow::of(session.db, id)?.ok_or(NO_SUCH_ACCOUNT)?;
            require(
                account.has_password(),
                ErrorCode::InvalidArgument,
                "this account has no password: it logs in with tokens from your own service",
            )?;
            diesel::update(accounts::table.find(account.account_id))
                .set(accounts::password_hash.eq(&hash))
                .execute(session.db)?;
            let ended = (
                characters::resume_hash.eq(None::<String>),
                characters::ticket_hash.eq(None::<String>),
            );
            diesel::update(characters::table.filter(characters::account_id.eq(account.account_id)))
                .set(ended)
                .execute(session.db)?;
            Ok(account.login)
        })
        .await
    }

    pub(crate) async fn rename(&self, id: CharacterId, name: String) -> Result<(), Refusal> {
        self.run(move |session| {
            rows::lock_heads(session.db, &[id])?.remove(&id).ok_or(Refusal::NO_SUCH_CHARACTER)?;
            match listing::find(session.db, &name)? {
                Some(holder) if holder.id != id => {
                    return Err(Refusal::fixed(ErrorCode::NameTaken, "the name is taken").into());
                }
                Some(holder) if holder.name == name => return Ok(()),
                _ => {}
            }
            former_names::keep(session, id)?;
            names::reserve(session.db, id, &name)?;
            diesel::update(characters::table.find(id.0.cast_signed()))
                .set((characters::name.eq(&name), characters::name_key.eq(key(&name))))
                .execute(session.db)?;
            Ok(())
        })
        .await
    }
}
