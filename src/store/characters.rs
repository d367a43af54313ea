//! Listing, creating, entering and deleting characters.

use std::collections::BTreeMap;
use std::time::Duration;

use diesel::prelude::*;
use zoneline_model::{
    AccountId, Asker, Business, Character, CharacterId, Draft, ErrorCode, Inventory, Notices, Plan,
    PlanContext, Progress, Refusal, SaveTracker, Vec3, Vitals, require,
};

use super::connection::Db;
use super::holders::{LockedHolders, SqlBooks};
use super::job::{Failure, Session};
use super::listing::{Listed, find, list};
use super::once::Once;
use super::schema::{character_inventories, characters};
use super::writes::Writes;
use super::{Admission, Credential, Store, names, rows};

const DAY_MS: i64 = 86_400_000;

diesel::table! {
    character_creations (account_id) {
        account_id -> BigInt,
        since -> BigInt,
        created -> BigInt,
    }
}

/// How many characters an account may have, and create.
#[derive(Clone, Copy)]
pub(crate) struct Allowance {
    pub(crate) at_once: u32,
    /// 0 is no limit.
    pub(crate) per_day: u32,
}

/// What a character is made with.
pub(crate) struct NewCharacter {
    pub(crate) name: String,
    pub(crate) vitals: Vitals,
    /// As JSON, unless it has none.
    pub(crate) progress: Option<String>,
    pub(crate) bag_slots: u32,
    pub(crate) bank_slots: u32,
    pub(crate) outfit: Plan,
}

/// A character that has yet to enter has none, and one of release 1 has no z.
pub(super) type SavedPosition = (Option<f64>, Option<f64>, Option<f64>);

impl Store {
    pub(crate) async fn list_characters(&self, account: AccountId) -> Result<Vec<Listed>, Refusal> {
        self.run(move |session| Ok(list(session.db, account)?)).await
    }

    pub(crate) async fn find_character(&self, name: String) -> Result<Option<Listed>, Refusal> {
        self.run(move |session| Ok(find(session.db, &name)?)).await
    }

    pub(crate) async fn list_own_characters(
        &self,
        owner: Credential,
    ) -> Result<Vec<Listed>, Refusal> {
        self.run(move |session| {
            owner.check(session)?;
            Ok(list(session.db, owner.account)?)
        })
        .await
    }

    /// Of each of these, the values that its saved state has under these keys.
    pub(crate) async fn saved_states(
        &self,
        ids: Vec<CharacterId>,
        keys: Vec<String>,
    ) -> Result<Vec<BTreeMap<String, String>>, Refusal> {
        if keys.is_empty() {
            return Ok(vec![BTreeMap::new(); ids.len()]);
        }
        self.run(move |session| {
            let read = |id: &CharacterId| {
                let row = characters::table.find(id.0.cast_signed()).select(characters::progress);
                let json: Option<String> = row.get_result(session.db).optional()?.flatten();
                let progress = json.and_then(|json| serde_json::from_str::<Progress>(&json).ok());
                let mut state = progress.unwrap_or_default().state;
                state.retain(|key, _| keys.contains(key));
                Ok(state)
            };
            ids.iter().map(read).collect()
        })
        .await
    }

    pub(crate) async fn find_own_character(
        &self,
        owner: Credential,
        name: String,
    ) -> Result<Listed, Refusal> {
        self.run(move |session| {
            owner.check(session)?;
            let found = find(session.db, &name)?.filter(|found| found.account == owner.account);
            Ok(found.ok_or(Refusal::NO_SUCH_CHARACTER)?)
        })
        .await
    }

    pub(crate) async fn create_character(
        &self,
        owner: Credential,
        new: NewCharacter,
        allowance: Allowance,
    ) -> Result<Listed, Refusal> {
        let (account, name, zone) = (owner.account, new.name.clone(), new.vitals.zone.clone());
        let id = self.run_once(move |session| create(session, &owner, &new, allowance)).await?;
        Ok(Listed { id, account, name, zone, node: None })
    }

    /// Raises the epoch, which ends the writes of every earlier login, and loads the character.
    pub(crate) async fn enter_character(
        &self,
        id: CharacterId,
        admission: Admission,
        node: Option<String>,
    ) -> Result<(Character, SaveTracker), Refusal> {
        let once = Once::new();
        self.run(move |session| {
            if let Admission::Login(owner, _) = &admission {
                owner.hold(session)?;
            }
            let (last_epoch, inventory) = lock_and_load(session.db, id)?;
            let muted_until_ms = super::moderation::standing(session, id)?;
            let row = characters::table.find(id.0.cast_signed());
            let (epoch, resume_until_ms) = once.run(session, |session| {
                let resume_until_ms = admission.record(session.db, id)?;
                let new_login = (
                    characters::epoch.eq(last_epoch.cast_signed() + 1),
                    characters::save_sequence.eq(0),
                    characters::node.eq(&node),
                    characters::ticket_hash.eq(None::<String>),
                );
                diesel::update(row).set(new_login).execute(session.db)?;
                Ok((last_epoch + 1, resume_until_ms))
            })?;

            let columns = (
                characters::account_id,
                characters::name,
                characters::zone,
                (characters::x, characters::y, characters::z),
                characters::health,
                characters::progress,
            );
            let (account, name, zone, (x, y, z), health, progress): (
                i64,
                _,
                _,
                SavedPosition,
                i64,
                Option<String>,
            ) = row.select(columns).get_result(session.db)?;
            let position = x
                .zip(y)
                .map_or(Vec3::NAN, |(x, y)| Vec3::new(x as f32, y as f32, z.unwrap_or(0.0) as f32));
            let health = health.clamp(0, u32::MAX.into()) as u32;
            // Progress that cannot be read keeps the character out, so that no save overwrites it.
            let progress = serde_json::from_str(progress.as_deref().unwrap_or("{}"))
                .map_err(|error| diesel::result::Error::DeserializationError(error.into()))?;
            let vitals = Vitals { zone, position, health };
            let mut character = Character::loaded(name, vitals, progress, inventory);
            character.account = AccountId(account.cast_unsigned());
            character.muted_until_ms = muted_until_ms;
            let saves = SaveTracker::new(&character, epoch, resume_until_ms);
            let now_ms = session.now_ms;
            character.circle = SqlBooks::reading(session.db, |books| {
                Asker { id, now_ms, books, is_online: &|_| false }.circle()
            })??;
            Ok((character, saves))
        })
        .await
    }

    pub(crate) async fn delete_character(
        &self,
        owner: Credential,
        id: CharacterId,
    ) -> Result<Notices, Refusal> {
        self.run_once(move |session| {
            owner.hold(session)?;
            remove(session, id)
        })
        .await
    }
}

/// Deletes a character. All that it has is destroyed, through the ledger.
pub(super) fn remove(session: &mut Session<'_>, id: CharacterId) -> Result<Notices, Failure> {
    let (_, inventory) = lock_and_load(session.db, id)?;
    let notices = apply(
        session,
        &inventory,
        "character_deleted",
        &[&Business::Depart.into(), &Plan::Liquidate],
    )?;
    super::former_names::keep(session, id)?;
    names::release(session.db, id)?;
    diesel::delete(character_inventories::table.find(id.0.cast_signed())).execute(session.db)?;
    diesel::delete(characters::table.find(id.0.cast_signed())).execute(session.db)?;
    Ok(notices)
}

fn create(
    session: &mut Session<'_>,
    owner: &Credential,
    new: &NewCharacter,
    allowance: Allowance,
) -> Result<CharacterId, Failure> {
    let (NewCharacter { name, vitals, progress, bag_slots, bank_slots, outfit }, account) =
        (new, owner.account);
    // This also keeps two connections from both taking the account's last place.
    owner.hold(session)?;
    require(find(session.db, name)?.is_none(), ErrorCode::NameTaken, "the name is taken")?;
    let has_room = list(session.db, account)?.len() < allowance.at_once as usize;
    require(
        has_room,
        ErrorCode::TooManyCharacters,
        "the account has no room for another character",
    )?;
    if allowance.per_day > 0 {
        count_creation(session, account, allowance.per_day)?;
    }

    let character = (
        characters::account_id.eq(account.0.cast_signed()),
        characters::name.eq(name),
        characters::name_key.eq(zoneline_model::names::key(name)),
        characters::zone.eq(&vitals.zone),
        characters::x.eq(Some(f64::from(vitals.position.x)).filter(|x| x.is_finite())),
        characters::y.eq(Some(f64::from(vitals.position.y)).filter(|y| y.is_finite())),
        characters::z.eq(Some(f64::from(vitals.position.z)).filter(|z| z.is_finite())),
        characters::health.eq(i64::from(vitals.health)),
        characters::progress.eq(progress),
        characters::created_at.eq(session.now_ms.cast_signed()),
    );
    let insert = diesel::insert_into(characters::table).values(character);
    let id: i64 = insert.returning(characters::character_id).get_result(session.db)?;
    let inventory = (
        character_inventories::character_id.eq(id),
        character_inventories::capacity.eq(bag_slots.cast_signed()),
        character_inventories::bank_capacity.eq(bank_slots.cast_signed()),
        character_inventories::revision.eq(0),
    );
    diesel::insert_into(character_inventories::table).values(inventory).execute(session.db)?;

    let id = CharacterId(id.cast_unsigned());
    names::reserve(session.db, id, name)?;
    apply(session, &Inventory::empty(id, *bag_slots, *bank_slots), "character_created", &[outfit])?;
    Ok(id)
}

/// An account's day begins with the first character that it creates after the last day's end.
fn count_creation(
    session: &mut Session<'_>,
    account: AccountId,
    per_day: u32,
) -> Result<(), Failure> {
    use character_creations::{account_id, created, since, table};
    let (account, now) = (account.0.cast_signed(), session.now_ms.cast_signed());
    let stored: Option<(i64, i64)> =
        table.find(account).select((since, created)).get_result(session.db).optional()?;
    let (began, count) = stored.filter(|&(began, _)| now < began + DAY_MS).unwrap_or((now, 0));
    if count >= per_day.into() {
        let minutes = (began + DAY_MS - now).cast_unsigned().div_ceil(60_000);
        let wait = humantime::format_duration(Duration::from_secs(minutes * 60));
        let why =
            format!("the account has created as many characters as it may in a day; wait {wait}");
        return Err(Refusal::new(ErrorCode::RateLimited, why).into());
    }
    let day = (since.eq(began), created.eq(count + 1));
    match stored {
        Some(_) => diesel::update(table.find(account)).set(day).execute(session.db)?,
        None => {
            diesel::insert_into(table).values((account_id.eq(account), day)).execute(session.db)?
        }
    };
    Ok(())
}

fn lock_and_load(db: &mut Db, id: CharacterId) -> Result<(u64, Inventory), Failure> {
    let head = rows::lock_heads(db, &[id])?.remove(&id).ok_or(Refusal::NO_SUCH_CHARACTER)?;
    let inventory = rows::load_inventories(db, &[&head])?.remove(&id).ok_or(Refusal::INTERNAL)?;
    Ok((head.epoch(), inventory))
}

/// Runs plans that are part of creating or deleting the character, and so need no key.
fn apply(
    session: &mut Session<'_>,
    before: &Inventory,
    reason: &'static str,
    plans: &[&Plan],
) -> Result<Notices, Failure> {
    let (catalog, now_ms) = (session.catalog, session.now_ms);
    let (mut holders, next_item_id) = (LockedHolders::default(), session.item_ids.start);
    let changes = SqlBooks::locking(session.db, &mut holders.open, |books| {
        let context = PlanContext {
            catalog,
            ground: &BTreeMap::new(),
            books: Some(books),
            next_item_id,
            now_ms,
        };
        let mut draft = Draft::new(vec![before.clone()], &context, rand::random());
        plans.iter().try_for_each(|plan| plan.run(&mut draft).map(drop))?;
        draft.finish()
    })??;
    session.use_item_ids_below(changes.next_item_id)?;
    let mut writes = Writes::new(now_ms);
    holders.write(session.db, &changes.society, now_ms)?;
    holders.flush(session.db, &mut writes, now_ms)?;
    writes.changes(&changes, reason, None);
    writes.inventory(before, &changes.inventories[0]);
    writes.flush(session.db)?;
    Ok(changes.society.notices)
}
