//! Accounts, by their login name.

use diesel::prelude::*;
use zoneline_model::{AccountId, ErrorCode, Refusal, require};

use super::job::{Failure, Session};
use super::schema::accounts;
use super::{Ban, Store};

pub(crate) struct Account {
    pub(crate) id: AccountId,
    /// `None` for an account that logs in with tokens.
    pub(crate) password_hash: Option<String>,
    pub(crate) ban: Option<Ban>,
}

/// What a connection has logged in with. It holds until the account is banned, erased or given
/// another password.
#[derive(Clone)]
pub(crate) struct Credential {
    pub(crate) account: AccountId,
    password_hash: Option<String>,
}

impl Account {
    /// For a connection that has proved to be this account's.
    pub(crate) fn credential(self) -> Result<Credential, Refusal> {
        let credential = Credential { account: self.id, password_hash: self.password_hash };
        self.ban.map_or(Ok(credential), |ban| Err(ban.refusal()))
    }
}

impl Credential {
    pub(super) fn check(&self, session: &mut Session<'_>) -> Result<(), Failure> {
        let columns = (accounts::password_hash, accounts::banned_until, accounts::ban_reason);
        let row = accounts::table.find(self.account.0.cast_signed()).select(columns);
        let row: Option<(Option<String>, _, _)> = row.get_result(session.db).optional()?;
        let (password_hash, until, reason) =
            row.ok_or(Refusal::fixed(ErrorCode::BadCredentials, "the account no longer exists"))?;
        require(
            password_hash == self.password_hash,
            ErrorCode::BadCredentials,
            "the password has changed; connect and log in again",
        )?;
        Ban::in_force(until, reason, session.now_ms).map_or(Ok(()), |ban| Err(ban.refusal().into()))
    }

    /// Locks the account first, so that what is checked holds until the commit.
    pub(super) fn hold(&self, session: &mut Session<'_>) -> Result<(), Failure> {
        diesel::update(accounts::table.find(self.account.0.cast_signed()))
            .set(accounts::created_at.eq(accounts::created_at))
            .execute(session.db)?;
        self.check(session)
    }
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
