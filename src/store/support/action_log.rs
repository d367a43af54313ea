//! Who did what.

use diesel::prelude::*;
use serde::Serialize;
use zoneline_model::{AccountId, Refusal};

use super::logins;
use crate::store::Store;
use crate::store::connection::Db;
use crate::store::schema::admin_actions;

const SHOWN_ROWS: i64 = 200;

#[derive(Insertable, Queryable, Selectable, Serialize)]
#[diesel(table_name = admin_actions)]
pub(crate) struct ActionRow {
    pub(crate) created_at: i64,
    pub(crate) source: String,
    pub(crate) staff: String,
    pub(crate) action: String,
    pub(crate) arguments: String,
    #[serde(rename = "ok", serialize_with = "as_bool")]
    pub(crate) succeeded: i32,
    pub(crate) message: String,
}

#[derive(Queryable, Serialize)]
pub(crate) struct LoggedAction {
    pub(crate) id: i64,
    #[serde(flatten)]
    pub(crate) row: ActionRow,
}

fn as_bool<S: serde::Serializer>(flag: &i32, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bool(*flag != 0)
}

impl Store {
    /// `subject` names the account that it concerned, as an operator would.
    pub(crate) async fn record_action(
        &self,
        row: ActionRow,
        subject: Option<String>,
    ) -> Result<(), Refusal> {
        self.run_once(move |session| {
            let account = subject.as_ref().map(|name| logins::account_named(session.db, name));
            let account = account.transpose()?.flatten().map(|account| account.0.cast_signed());
            let row = (&row, admin_actions::account_id.eq(account));
            diesel::insert_into(admin_actions::table).values(row).execute(session.db)?;
            Ok(())
        })
        .await
    }

    /// The latest, newest first.
    pub(crate) async fn actions(&self) -> Result<Vec<LoggedAction>, Refusal> {
        use admin_actions::{action_id, table};
        self.inspect(move |db| {
            let latest = table.order(action_id.desc()).limit(SHOWN_ROWS);
            Ok(latest.select((action_id, ActionRow::as_select())).load(db)?)
        })
        .await
    }
}

/// The latest that were carried out, newest first.
pub(super) fn concerning(db: &mut Db, account: AccountId) -> QueryResult<Vec<LoggedAction>> {
    use admin_actions::{account_id, action_id, succeeded, table};
    const MAX_ROWS: i64 = 10_000;
    let own = table.filter(account_id.eq(account.0.cast_signed()).and(succeeded.ne(0)));
    own.order(action_id.desc()).limit(MAX_ROWS).select((action_id, ActionRow::as_select())).load(db)
}
