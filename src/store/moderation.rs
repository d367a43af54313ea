//! What operators decide about players, what they look up, and the record of their actions.

use diesel::prelude::*;
use serde::Serialize;
use zoneline_model::{AccountId, CharacterId, ErrorCode, Inventory, Refusal, Vec2};

use super::audit::{Trace, TraceEntry, entries_of};
use super::job::{Failure, Session};
use super::schema::{accounts, admin_actions, characters};
use super::{Listed, Store, rows};

/// The end of the year 9999, which stands for "for good".
pub(crate) const FOREVER_MS: u64 = 253_402_300_799_000;
const SHOWN_ROWS: i64 = 200;

pub(crate) struct Ban {
    pub(crate) until_ms: u64,
    pub(crate) reason: String,
}

impl Ban {
    pub(crate) fn refusal(&self) -> Refusal {
        let mut message = "the account is banned".to_owned();
        if self.until_ms < FOREVER_MS {
            let until = std::time::UNIX_EPOCH + std::time::Duration::from_millis(self.until_ms);
            message += &format!(" until {}", humantime::format_rfc3339_seconds(until));
        }
        if !self.reason.is_empty() {
            message += &format!(": {}", self.reason);
        }
        Refusal::new(ErrorCode::Banned, message)
    }

    pub(super) fn in_force(until: i64, reason: String, now_ms: u64) -> Option<Self> {
        (until > now_ms.cast_signed()).then(|| Self { until_ms: until.cast_unsigned(), reason })
    }
}

/// All that the console shows of a character.
pub(crate) struct CharacterRecord {
    pub(crate) listed: Listed,
    pub(crate) account: String,
    pub(crate) ban: Option<Ban>,
    pub(crate) muted_until_ms: u64,
    pub(crate) inventory: Inventory,
    pub(crate) ledger: Vec<TraceEntry>,
}

#[derive(Clone, Insertable, Queryable, Serialize)]
#[diesel(table_name = admin_actions)]
pub(crate) struct ActionRow {
    pub(crate) created_at: i64,
    pub(crate) source: String,
    pub(crate) action: String,
    pub(crate) arguments: String,
    #[serde(rename = "ok", serialize_with = "as_bool")]
    pub(crate) succeeded: i32,
    pub(crate) message: String,
}

fn as_bool<S: serde::Serializer>(flag: &i32, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bool(*flag != 0)
}

impl Store {
    /// `None` lifts the ban.
    pub(crate) async fn ban(&self, account: AccountId, ban: Option<&Ban>) -> Result<(), Refusal> {
        let (until, reason) =
            ban.map(|ban| (ban.until_ms.cast_signed(), ban.reason.clone())).unwrap_or_default();
        self.run(move |session| {
            let ban = (accounts::banned_until.eq(until), accounts::ban_reason.eq(&reason));
            diesel::update(accounts::table.find(account.0.cast_signed()))
                .set(ban)
                .execute(session.db)?;
            Ok(())
        })
        .await
    }

    pub(crate) async fn mute(&self, id: CharacterId, until_ms: u64) -> Result<(), Refusal> {
        self.run(move |session| {
            let row = characters::table.find(id.0.cast_signed());
            diesel::update(row)
                .set(characters::muted_until.eq(until_ms.cast_signed()))
                .execute(session.db)?;
            Ok(())
        })
        .await
    }

    /// For a character that is not in the game. With no point, it enters at the zone's spawn.
    pub(crate) async fn relocate(
        &self,
        id: CharacterId,
        zone: String,
        at: Option<Vec2>,
    ) -> Result<(), Refusal> {
        self.run(move |session| {
            let (x, y) = at.map(|at| (f64::from(at.x), f64::from(at.y))).unzip();
            // The epoch keeps a last save that is still on its way from undoing this.
            let place = (
                characters::zone.eq(&zone),
                characters::x.eq(x),
                characters::y.eq(y),
                characters::epoch.eq(characters::epoch + 1),
            );
            diesel::update(characters::table.find(id.0.cast_signed()))
                .set(place)
                .execute(session.db)?;
            Ok(())
        })
        .await
    }

    pub(crate) async fn character_record(&self, name: String) -> Result<CharacterRecord, Refusal> {
        let now_ms = (self.clock)();
        let found = self.inspect(move |db| {
            let Some(listed) = super::listing::find(db, &name)? else { return Ok(None) };
            let id = listed.id.0.cast_signed();
            let columns = (
                accounts::login,
                accounts::banned_until,
                accounts::ban_reason,
                characters::muted_until,
            );
            let (account, until, reason, muted_until): (_, _, _, i64) = characters::table
                .find(id)
                .inner_join(accounts::table)
                .select(columns)
                .get_result(db)?;
            let inventory = rows::read_inventory(db, listed.id)?;
            let ledger = entries_of(db, &Trace::Character(listed.name.clone()), SHOWN_ROWS)?;
            let (ban, muted_until_ms) =
                (Ban::in_force(until, reason, now_ms), muted_until.cast_unsigned());
            Ok(Some(CharacterRecord { listed, account, ban, muted_until_ms, inventory, ledger }))
        });
        found.await?.ok_or(Refusal::NO_SUCH_CHARACTER)
    }

    pub(crate) async fn record_action(&self, row: ActionRow) -> Result<(), Refusal> {
        self.run(move |session| {
            diesel::insert_into(admin_actions::table).values(&row).execute(session.db)?;
            Ok(())
        })
        .await
    }

    /// The latest, newest first, each with its id.
    pub(crate) async fn actions(&self) -> Result<Vec<(i64, ActionRow)>, Refusal> {
        use admin_actions::{
            action, action_id, arguments, created_at, message, source, succeeded, table,
        };
        let columns = (action_id, (created_at, source, action, arguments, succeeded, message));
        self.inspect(move |db| {
            Ok(table.order(action_id.desc()).limit(SHOWN_ROWS).select(columns).load(db)?)
        })
        .await
    }
}

/// Refuses a character whose account is banned, and otherwise returns until when it is muted.
pub(super) fn standing(session: &mut Session<'_>, id: CharacterId) -> Result<u64, Failure> {
    let columns = (accounts::banned_until, accounts::ban_reason, characters::muted_until);
    let row = characters::table.find(id.0.cast_signed()).inner_join(accounts::table);
    let (until, reason, muted_until): (_, _, i64) = row.select(columns).get_result(session.db)?;
    match Ban::in_force(until, reason, session.now_ms) {
        Some(ban) => Err(ban.refusal().into()),
        None => Ok(muted_until.cast_unsigned()),
    }
}
