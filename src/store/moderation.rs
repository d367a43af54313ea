//! What operators decide about players, which keeps them out or quiet.

use diesel::prelude::*;
use zoneline_model::{AccountId, CharacterId, ErrorCode, Refusal, Vec3};

use super::Store;
use super::job::{Failure, Session};
use super::schema::{accounts, characters};

/// The end of the year 9999, which stands for "for good".
pub(crate) const FOREVER_MS: u64 = 253_402_300_799_000;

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

    /// Mutes the whole account, or `only` one character. A time that is past lifts the mute.
    pub(crate) async fn mute(
        &self,
        account: AccountId,
        only: Option<CharacterId>,
        until_ms: u64,
    ) -> Result<(), Refusal> {
        self.run(move |session| {
            let (account, until) = (account.0.cast_signed(), until_ms.cast_signed());
            if only.is_none() || until_ms == 0 {
                let row = accounts::table.find(account);
                diesel::update(row).set(accounts::muted_until.eq(until)).execute(session.db)?;
            }
            // Their rows too, so that one who is just entering either reads this or is found in the game.
            let (first, last) =
                only.map_or((0, i64::MAX), |id| (id.0.cast_signed(), id.0.cast_signed()));
            let rows = characters::table
                .filter(characters::account_id.eq(account))
                .filter(characters::character_id.between(first, last));
            diesel::update(rows).set(characters::muted_until.eq(until)).execute(session.db)?;
            Ok(())
        })
        .await
    }

    /// For a character that is not in the game. With no point, it enters at the zone's spawn.
    pub(crate) async fn relocate(
        &self,
        id: CharacterId,
        zone: String,
        at: Option<Vec3>,
    ) -> Result<(), Refusal> {
        self.run(move |session| {
            let (x, y) = at.map(|at| (f64::from(at.x), f64::from(at.y))).unzip();
            // The epoch keeps a last save that is still on its way from undoing this.
            let place = (
                characters::zone.eq(&zone),
                characters::x.eq(x),
                characters::y.eq(y),
                characters::z.eq(at.map(|at| f64::from(at.z))),
                characters::epoch.eq(characters::epoch + 1),
            );
            diesel::update(characters::table.find(id.0.cast_signed()))
                .set(place)
                .execute(session.db)?;
            Ok(())
        })
        .await
    }
}

/// Refuses a character whose account is banned, and otherwise returns until when it is muted.
pub(super) fn standing(session: &mut Session<'_>, id: CharacterId) -> Result<u64, Failure> {
    let mutes = (accounts::muted_until, characters::muted_until);
    let columns = (accounts::banned_until, accounts::ban_reason, mutes);
    let row = characters::table.find(id.0.cast_signed()).inner_join(accounts::table);
    let (until, reason, (account, character)): (_, _, (i64, i64)) =
        row.select(columns).get_result(session.db)?;
    match Ban::in_force(until, reason, session.now_ms) {
        Some(ban) => Err(ban.refusal().into()),
        None => Ok(account.max(character).cast_unsigned()),
    }
}
