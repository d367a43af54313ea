//! Resume tokens and tickets. Only their hashes are stored, and only the newest login has any.

use diesel::prelude::*;
use zoneline_model::{AccountId, CharacterId, Refusal};

use super::connection::Db;
use super::job::Failure;
use super::once::Once;
use super::schema::characters;
use super::{Credential, Store, rows};

/// By what right a character enters the game.
pub(crate) enum Admission {
    /// A login, which ends the token of any earlier one. It may bring the hash and expiry of its own.
    Login(Credential, Option<(String, u64)>),
    /// The hash of a token that has just been renewed.
    Resume(String),
    /// A ticket that has just been punched, from the login of this epoch.
    Ticket(u64),
}

impl Admission {
    /// Returns when the resume token expires, if there is one. The character's row must be locked.
    pub(super) fn record(&self, db: &mut Db, id: CharacterId) -> Result<Option<u64>, Failure> {
        let row = characters::table.find(id.0.cast_signed());
        if let Self::Login(_, token) = self {
            let (hash, until_ms) = token.clone().unzip();
            let until = until_ms.unwrap_or_default().cast_signed();
            let token = (characters::resume_hash.eq(hash), characters::resume_until.eq(until));
            diesel::update(row).set(token).execute(db)?;
            return Ok(until_ms);
        }
        let columns = (characters::resume_hash, characters::resume_until, characters::epoch);
        let (hash, until, epoch): (Option<String>, i64, i64) =
            row.select(columns).get_result(db)?;
        let is_current = match self {
            Self::Resume(renewed) => hash.as_ref() == Some(renewed) && until > 0,
            _ => matches!(self, Self::Ticket(issued) if *issued == epoch.cast_unsigned()),
        };
        if is_current {
            Ok(hash.map(|_| until.cast_unsigned()))
        } else {
            Err(Refusal::RESUME_EXPIRED.into())
        }
    }
}

/// The login that a token or a ticket belongs to.
pub(crate) struct Login {
    pub(crate) account: AccountId,
    pub(crate) name: String,
    pub(crate) epoch: u64,
    pub(crate) node: Option<String>,
    pub(crate) baggage: Option<String>,
}

impl Login {
    fn of(db: &mut Db, id: CharacterId) -> QueryResult<Self> {
        use characters::{account_id, baggage, epoch, name, node, table};
        let columns = (account_id, name, epoch, node, baggage);
        let row: (i64, _, i64, _, _) =
            table.find(id.0.cast_signed()).select(columns).get_result(db)?;
        let account = AccountId(row.0.cast_unsigned());
        Ok(Self { account, name: row.1, epoch: row.2.cast_unsigned(), node: row.3, baggage: row.4 })
    }
}

impl Store {
    /// Replaces the token whose hash is `old`. Doing the same again succeeds again.
    pub(crate) async fn renew_token(
        &self,
        id: CharacterId,
        [old, new]: [String; 2],
    ) -> Result<Login, Refusal> {
        self.run(move |session| {
            let valid = characters::table
                .find(id.0.cast_signed())
                .filter(characters::resume_hash.eq_any([&old, &new]))
                .filter(characters::resume_until.gt(session.now_ms.cast_signed()));
            // Counted: MariaDB may report an update that changes nothing as no row.
            let require_valid = |db: &mut Db| match valid.clone().count().get_result::<i64>(db)? {
                0 => Err(Failure::from(Refusal::RESUME_EXPIRED)),
                _ => Ok(()),
            };
            // Anyone can name a character, so only its token may lock its row.
            require_valid(session.db)?;
            rows::lock_heads(session.db, &[id])?;
            require_valid(session.db)?;
            super::moderation::standing(session, id)?;
            diesel::update(valid).set(characters::resume_hash.eq(&new)).execute(session.db)?;
            Ok(Login::of(session.db, id)?)
        })
        .await
    }

    /// Uses a ticket up.
    pub(crate) async fn punch_ticket(
        &self,
        id: CharacterId,
        hash: String,
    ) -> Result<Login, Refusal> {
        let once = Once::new();
        self.run(move |session| {
            let issued = characters::table
                .find(id.0.cast_signed())
                .filter(characters::ticket_hash.eq(&hash));
            // A made-up ticket locks and writes nothing. In this order, no punch can land unseen
            // between the two reads.
            if issued.count().get_result::<i64>(session.db)? == 0
                && once.result::<u64>(session.db)?.is_none()
            {
                return Err(Refusal::RESUME_EXPIRED.into());
            }
            let epoch = once.run(session, |session| {
                let valid =
                    issued.filter(characters::ticket_until.gt(session.now_ms.cast_signed()));
                let punch = diesel::update(valid).set(characters::ticket_hash.eq(None::<String>));
                match punch.execute(session.db)? {
                    0 => Err(Refusal::RESUME_EXPIRED.into()),
                    _ => Ok(Login::of(session.db, id)?.epoch),
                }
            })?;
            let login = Login::of(session.db, id).optional()?.ok_or(Refusal::RESUME_EXPIRED)?;
            Ok(Login { epoch, ..login })
        })
        .await
    }

    /// Ends the writes of a node that has lost its lease, as a newer login of each character would.
    pub(crate) async fn fence_node(&self, node: String) -> Result<usize, Refusal> {
        self.run_once(move |session| {
            let held = characters::table.filter(characters::node.eq(&node));
            let fence =
                (characters::epoch.eq(characters::epoch + 1), characters::node.eq(None::<String>));
            Ok(diesel::update(held).set(fence).execute(session.db)?)
        })
        .await
    }

    /// Ends the writes of whatever login has the character.
    pub(crate) async fn fence(&self, id: CharacterId) -> Result<(), Refusal> {
        self.run_once(move |session| {
            let row = characters::table.find(id.0.cast_signed());
            diesel::update(row)
                .set(characters::epoch.eq(characters::epoch + 1))
                .execute(session.db)?;
            Ok(())
        })
        .await
    }

    /// Marks as offline those who were sent to `node`, and whose tickets have run out.
    pub(crate) async fn forget_no_shows(&self, node: String) -> Result<(), Refusal> {
        self.run(move |session| {
            let late = characters::table
                .filter(characters::node.eq(&node).and(characters::ticket_hash.is_not_null()))
                .filter(characters::ticket_until.le(session.now_ms.cast_signed()));
            diesel::update(late).set(characters::node.eq(None::<String>)).execute(session.db)?;
            Ok(())
        })
        .await
    }

    /// Those of `ids` that one of `nodes` has.
    pub(crate) async fn held_by(
        &self,
        nodes: Vec<String>,
        ids: Vec<CharacterId>,
    ) -> Result<Vec<CharacterId>, Refusal> {
        self.run(move |session| {
            let mut held = Vec::new();
            for ids in ids.chunks(super::connection::ROWS_A_STATEMENT) {
                let found = characters::table
                    .filter(
                        characters::character_id.eq_any(ids.iter().map(|id| id.0.cast_signed())),
                    )
                    .filter(characters::node.eq_any(&nodes))
                    .select(characters::character_id);
                held.extend(found.load::<i64>(session.db)?);
            }
            Ok(held.into_iter().map(|id| CharacterId(id.cast_unsigned())).collect())
        })
        .await
    }
}
