//! Whom an operator's key means. A key pays each character once, and a name once too, though the
//! name may pass to another character before a retry.

use diesel::prelude::*;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use zoneline_model::{CharacterId, ErrorCode, OperationKey, Participant, Refusal, names, require};

use crate::store::connection::Db;
use crate::store::counter::Counter;
use crate::store::job::Failure;
use crate::store::keys::Memory;
use crate::store::schema::{admin_actions, grant_claims};
use crate::store::{Store, listing};

/// Stands for whoever release 1 paid, which its log of actions knows only by name.
const UNKNOWN: i64 = 0;
const NEXT_OLD_GRANT: Counter = Counter("next_old_grant");
const ROWS_A_STEP: i64 = 250;

pub(crate) enum Addressee {
    Character(CharacterId),
    /// The key has been used on an earlier bearer of the name.
    Gone,
}

/// What a grant's key is made from.
pub(crate) fn grant_name(key: &str) -> String {
    format!("operator:{key}")
}

impl Store {
    pub(crate) async fn addressee(
        &self,
        name: String,
        key: OperationKey,
    ) -> Result<Addressee, Refusal> {
        self.read_old_grants().await?;
        self.run(move |session| addressee(session.db, &name, key)).await
    }

    /// Claims the keys of release 1's grants. Once that is done, this costs one read.
    pub(crate) async fn read_old_grants(&self) -> Result<(), Refusal> {
        while self.run(|session| read_old_grants(session.db)).await? {}
        Ok(())
    }
}

fn addressee(db: &mut Db, name: &str, key: OperationKey) -> Result<Addressee, Failure> {
    let (claim, bearer) = (claim(name, key), listing::find(db, name)?.map(|found| found.id));
    let earlier = grant_claims::table.filter(grant_claims::claim.eq(&claim));
    let earlier: Vec<i64> = earlier.select(grant_claims::character_id).load(db)?;
    let meant = bearer.into_iter().chain(earlier.iter().map(|id| CharacterId(id.cast_unsigned())));
    let meant: Vec<_> = meant.map(|id| Participant::of_server(id, key)).collect();
    let memory = Memory::read(db, &meant.iter().collect::<Vec<_>>())?;
    match meant.iter().find_map(|meant| Some((meant.character, memory.of(meant)?))) {
        Some((paid, _)) if Some(paid) == bearer => {}
        Some((_, use_of_key)) => {
            let is_retry = use_of_key.fingerprint == key.fingerprint;
            require(is_retry, ErrorCode::RequestIdReused, "the key was used for something else")?;
            return Ok(Addressee::Gone);
        }
        None if earlier.contains(&UNKNOWN) => return Ok(Addressee::Gone),
        None => {}
    }
    let bearer = bearer.ok_or(Refusal::NO_SUCH_CHARACTER)?;
    add_claim(db, &claim, bearer.0.cast_signed())?;
    Ok(Addressee::Character(bearer))
}

/// Returns whether there may be more.
fn read_old_grants(db: &mut Db) -> Result<bool, Failure> {
    use admin_actions::{action, action_id, arguments, succeeded, table};
    #[derive(Deserialize)]
    struct Grant {
        character: String,
        key: String,
    }
    if NEXT_OLD_GRANT.get(db)? <= 0 {
        return Ok(false);
    }
    let last = NEXT_OLD_GRANT.lock(db)?;
    let step = table.filter(action_id.between(last - ROWS_A_STEP + 1, last));
    let grants = step.filter(action.eq("grant").and(succeeded.ne(0))).select(arguments);
    for grant in grants.load::<String>(db)? {
        if let Ok(Grant { character, key }) = serde_json::from_str(&grant) {
            let key = OperationKey::for_grant(&grant_name(&key), &[]);
            add_claim(db, &claim(&character, key), UNKNOWN)?;
        }
    }
    NEXT_OLD_GRANT.set(db, last - ROWS_A_STEP)?;
    Ok(true)
}

fn claim(name: &str, key: OperationKey) -> String {
    hex::encode(&Sha256::new().chain_update(key.id).chain_update(names::key(name)).finalize()[..16])
}

fn add_claim(db: &mut Db, claim: &str, character: i64) -> QueryResult<()> {
    if grant_claims::table.find((claim, character)).count().get_result::<i64>(db)? == 0 {
        let row = (grant_claims::claim.eq(claim), grant_claims::character_id.eq(character));
        diesel::insert_into(grant_claims::table).values(row).execute(db)?;
    }
    Ok(())
}
