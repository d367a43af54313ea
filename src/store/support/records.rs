//! What is stored about a character or an account, as support staff see it.

use diesel::prelude::*;
use zoneline_model::{AccountId, CharacterId, ErrorCode, Inventory, Refusal};

use super::action_log::{self, LoggedAction};
use super::logins::{BY_LOGIN, account_named};
use super::reports::{self, Report};
use crate::store::connection::Db;
use crate::store::former_names::{self, FormerName};
use crate::store::ledger::{self, Subject};
use crate::store::schema::{accounts, characters};
use crate::store::{Ban, Listed, Store, TraceEntry, listing, rows};

const SHOWN_ENTRIES: i64 = 200;
pub(super) const NO_SUCH_ACCOUNT: Refusal =
    Refusal::fixed(ErrorCode::NoSuchCharacter, "no such account");

#[derive(Queryable, Selectable)]
#[diesel(table_name = accounts)]
pub(crate) struct AccountRow {
    pub(crate) account_id: i64,
    pub(crate) login: String,
    password_hash: Option<String>,
    pub(crate) created_at: i64,
    banned_until: i64,
    ban_reason: String,
    pub(crate) muted_until: i64,
}

impl AccountRow {
    pub(super) fn of(db: &mut Db, account: AccountId) -> QueryResult<Option<Self>> {
        let row = accounts::table.find(account.0.cast_signed());
        row.select(Self::as_select()).get_result(db).optional()
    }

    pub(crate) fn has_password(&self) -> bool {
        self.password_hash.is_some()
    }

    pub(crate) fn ban(&self, now_ms: u64) -> Option<Ban> {
        Ban::in_force(self.banned_until, self.ban_reason.clone(), now_ms)
    }
}

pub(crate) struct CharacterRecord {
    pub(crate) listed: Listed,
    pub(crate) account: AccountRow,
    /// Its own mute, or its account's.
    pub(crate) muted_until: i64,
    pub(crate) inventory: Inventory,
    pub(crate) ledger: Vec<TraceEntry>,
}

pub(crate) struct AccountRecord {
    pub(crate) account: AccountRow,
    pub(crate) characters: Vec<Listed>,
    pub(crate) former_names: Vec<FormerName>,
    pub(crate) actions: Vec<LoggedAction>,
    /// Against it, without their chat.
    pub(crate) reports: Vec<Report>,
}

impl Store {
    pub(crate) async fn account_named(&self, name: String) -> Result<AccountId, Refusal> {
        let missing =
            if name.starts_with(BY_LOGIN) { NO_SUCH_ACCOUNT } else { Refusal::NO_SUCH_CHARACTER };
        self.run(move |session| Ok(account_named(session.db, &name)?)).await?.ok_or(missing)
    }

    pub(crate) async fn login_of(&self, id: AccountId) -> Result<String, Refusal> {
        let row = self.run(move |session| Ok(AccountRow::of(session.db, id)?)).await?;
        Ok(row.ok_or(NO_SUCH_ACCOUNT)?.login)
    }

    /// Those of `logins` that exist, each with its account.
    pub(crate) async fn accounts_of(
        &self,
        logins: Vec<String>,
    ) -> Result<Vec<(String, AccountId)>, Refusal> {
        self.run(move |session| {
            let found = accounts::table.filter(accounts::login.eq_any(&logins));
            let found: Vec<(_, i64)> =
                found.select((accounts::login, accounts::account_id)).load(session.db)?;
            Ok(found
                .into_iter()
                .map(|(login, id)| (login, AccountId(id.cast_unsigned())))
                .collect())
        })
        .await
    }

    pub(crate) async fn inventory(&self, id: CharacterId) -> Result<Inventory, Refusal> {
        self.inspect(move |db| Ok(rows::read_inventory(db, id)?)).await
    }

    pub(crate) async fn character_record(&self, name: String) -> Result<CharacterRecord, Refusal> {
        let found = self.inspect(move |db| {
            let Some(listed) = listing::find(db, &name)? else { return Ok(None) };
            let id = listed.id.0.cast_signed();
            let account = AccountRow::of(db, listed.account)?.ok_or(diesel::NotFound)?;
            let own_mute = characters::table.find(id).select(characters::muted_until);
            Ok(Some(CharacterRecord {
                muted_until: account.muted_until.max(own_mute.get_result(db)?),
                inventory: rows::read_inventory(db, listed.id)?,
                ledger: ledger::entries_of(db, Subject::Holder(id), SHOWN_ENTRIES)?,
                account,
                listed,
            }))
        });
        found.await?.ok_or(Refusal::NO_SUCH_CHARACTER)
    }

    pub(crate) async fn account_record(&self, id: AccountId) -> Result<AccountRecord, Refusal> {
        let found = self.inspect(move |db| {
            let Some(account) = AccountRow::of(db, id)? else { return Ok(None) };
            Ok(Some(AccountRecord {
                account,
                characters: listing::list(db, id)?,
                former_names: former_names::of(db, id)?,
                actions: action_log::concerning(db, id)?,
                reports: reports::against(db, id)?,
            }))
        });
        found.await?.ok_or(NO_SUCH_ACCOUNT)
    }
}
