//! How staff name an account.

use diesel::prelude::*;
use zoneline_model::{AccountId, names};

use crate::store::connection::Db;
use crate::store::listing;
use crate::store::schema::accounts;

/// Before a login, in place of a character's name. No name has a colon.
pub(super) const BY_LOGIN: &str = "account:";

/// A login as it is stored. A token's subject keeps its letter case.
pub(crate) fn stored_login(login: &str) -> String {
    // PostgreSQL refuses a NUL even in a comparison.
    let login = login.replace('\0', " ");
    if login.starts_with("token:") { login } else { names::key(&login) }
}

/// By one of its characters, or by `account:` and its login.
pub(super) fn account_named(db: &mut Db, name: &str) -> QueryResult<Option<AccountId>> {
    let Some(login) = name.strip_prefix(BY_LOGIN) else {
        return Ok(listing::find(db, name)?.map(|found| found.account));
    };
    let row = accounts::table.filter(accounts::login.eq(stored_login(login)));
    let id = row.select(accounts::account_id).get_result::<i64>(db).optional()?;
    Ok(id.map(|id| AccountId(id.cast_unsigned())))
}
