//! Accounts, by their login name.

use diesel::prelude::*;
use zoneline_model::{AccountId, Refusal};

use super::job::Session;
use super::schema::accounts;
use super::{Ban, Store};

pub(crate) struct Account {
    pub(crate) id: AccountId,
    /// `None` for an account that logs in with tokens.
    pub(crate) password_hash: Option<String>,
    pub(crate) ban: Option<Ban>,
}

impl Store {
    pub(crate) async fn find_account(&self, login: String) -> Result<Option<Account>, Refusal> {
        self.run(move |session| Ok(find(session, &login)?)).await
    }

    /// Returns the account as it is stored, which another login may have created first.
    pub(crate) async fn find_or_create_account(
        &self,
        login: String,
        password_hash: Option<String>,
    ) -> Result<Account, Refusal> {
        self.run(move |session| {
            if let Some(account) = find(session, &login)? {
                return Ok(account);
            }
            let row = (
                accounts::login.eq(&login),
                accounts::password_hash.eq(&password_hash),
                accounts::created_at.eq(session.now_ms.cast_signed()),
            );
            let id: i64 = diesel::insert_into(accounts::table)
                .values(row)
                .returning(accounts::account_id)
                .get_result(session.db)?;
            Ok(Account {
                id: AccountId(id.cast_unsigned()),
                password_hash: password_hash.clone(),
                ban: None,
            })
        })
        .await
    }
}

fn find(session: &mut Session<'_>, login: &str) -> QueryResult<Option<Account>> {
    let query = accounts::table.filter(accounts::login.eq(login)).select((
        accounts::account_id,
        accounts::password_hash,
        accounts::banned_until,
        accounts::ban_reason,
    ));
    let row: Option<(i64, _, _, _)> = query.get_result(session.db).optional()?;
    Ok(row.map(|(id, password_hash, until, reason)| Account {
        id: AccountId(id.cast_unsigned()),
        password_hash,
        ban: Ban::in_force(until, reason, session.now_ms),
    }))
}
