//! Listing, creating, entering and deleting characters.

use super::listing::{Listed, find, list};
use std::collections::BTreeMap;

use diesel::prelude::*;
use zoneline_model::{
    AccountId, Character, CharacterId, Draft, ErrorCode, Inventory, Plan, PlanContext, Refusal,
    SaveTracker, Vec2, Vitals, require,
};

use super::connection::Db;
use super::job::{Failure, Session};
use super::schema::{accounts, character_inventories, characters};
use super::writes::Writes;
use super::{Admission, Store, names, rows};

/// What a character is made with.
pub(crate) struct NewCharacter {
    pub(crate) name: String,
    pub(crate) zone: String,
    pub(crate) bag_slots: u32,
    pub(crate) bank_slots: u32,
    pub(crate) outfit: Plan,
}

impl Store {
    pub(crate) async fn list_characters(&self, account: AccountId) -> Result<Vec<Listed>, Refusal> {
        self.run(move |session| Ok(list(session.db, account)?)).await
    }

    pub(crate) async fn find_character(&self, name: String) -> Result<Option<Listed>, Refusal> {
        self.run(move |session| Ok(find(session.db, &name)?)).await
    }

    pub(crate) async fn create_character(
        &self,
        account: AccountId,
        new: NewCharacter,
        max_characters: u32,
    ) -> Result<Listed, Refusal> {
        self.run(move |session| create(session, account, &new, max_characters)).await
    }

    /// Raises the epoch, which ends the writes of every earlier login, and loads the character.
    pub(crate) async fn enter_character(
        &self,
        id: CharacterId,
        admission: Admission,
        node: Option<String>,
    ) -> Result<(Character, SaveTracker), Refusal> {
        self.run(move |session| {
            let (epoch, inventory) = lock_and_load(session.db, id)?;
            let muted_until_ms = super::moderation::standing(session, id)?;
            let resume_until_ms = admission.record(session.db, id)?;
            let row = characters::table.find(id.0.cast_signed());
            let new_login = (
                characters::epoch.eq(epoch.cast_signed() + 1),
                characters::save_sequence.eq(0),
                characters::node.eq(&node),
                characters::ticket_hash.eq(None::<String>),
            );
            diesel::update(row).set(new_login).execute(session.db)?;

            let columns = (
                characters::account_id,
                characters::name,
                characters::zone,
                characters::x,
                characters::y,
                characters::health,
                characters::progress,
            );
            let (account, name, zone, x, y, health, progress): (
                i64,
                _,
                _,
                Option<f64>,
                Option<f64>,
                i64,
                Option<String>,
            ) = row.select(columns).get_result(session.db)?;
            let position = x.zip(y).map_or(Vec2::NAN, |(x, y)| Vec2::new(x as f32, y as f32));
            let health = health.clamp(0, u32::MAX.into()) as u32;
            // Progress that cannot be read keeps the character out, so that no save overwrites it.
            let progress = serde_json::from_str(progress.as_deref().unwrap_or("{}"))
                .map_err(|error| diesel::result::Error::DeserializationError(error.into()))?;
            let vitals = Vitals { zone, position, health };
            let mut character = Character::loaded(name, vitals, progress, inventory);
            character.account = AccountId(account.cast_unsigned());
            character.muted_until_ms = muted_until_ms;
            let saves = SaveTracker::new(&character, epoch + 1, resume_until_ms);
            Ok((character, saves))
        })
        .await
    }

    pub(crate) async fn delete_character(&self, id: CharacterId) -> Result<(), Refusal> {
        self.run(move |session| remove(session, id)).await
    }
}

/// Deletes a character. All that it has is destroyed, through the ledger.
pub(super) fn remove(session: &mut Session<'_>, id: CharacterId) -> Result<(), Failure> {
    let (_, inventory) = lock_and_load(session.db, id)?;
    apply(session, &inventory, "character_deleted", &Plan::Liquidate)?;
    super::former_names::keep(session, id)?;
    names::release(session.db, id)?;
    diesel::delete(character_inventories::table.find(id.0.cast_signed())).execute(session.db)?;
    diesel::delete(characters::table.find(id.0.cast_signed())).execute(session.db)?;
    Ok(())
}

fn create(
    session: &mut Session<'_>,
    account: AccountId,
    new: &NewCharacter,
    max_characters: u32,
) -> Result<Listed, Failure> {
    let NewCharacter { name, zone, bag_slots, bank_slots, outfit } = new;
    // Locks the account, so that two connections cannot both take its last place.
    let account_row = accounts::table.find(account.0.cast_signed());
    diesel::update(account_row)
        .set(accounts::created_at.eq(accounts::created_at))
        .execute(session.db)?;
    require(find(session.db, name)?.is_none(), ErrorCode::NameTaken, "the name is taken")?;
    let has_room = list(session.db, account)?.len() < max_characters as usize;
    require(
        has_room,
        ErrorCode::TooManyCharacters,
        "the account has no room for another character",
    )?;

    let character = (
        characters::account_id.eq(account.0.cast_signed()),
        characters::name.eq(name),
        characters::name_key.eq(zoneline_model::names::key(name)),
        characters::zone.eq(zone),
        // More than any maximum, which depends on stats: it enters at full health.
        characters::health.eq(i64::from(u32::MAX)),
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
    apply(session, &Inventory::empty(id, *bag_slots, *bank_slots), "character_created", outfit)?;
    Ok(Listed { id, account, name: name.clone(), zone: zone.clone(), node: None })
}

fn lock_and_load(db: &mut Db, id: CharacterId) -> Result<(u64, Inventory), Failure> {
    let head = rows::lock_heads(db, &[id])?.remove(&id).ok_or(Refusal::NO_SUCH_CHARACTER)?;
    let inventory = rows::load_inventories(db, &[&head])?.remove(&id).ok_or(Refusal::INTERNAL)?;
    Ok((head.epoch(), inventory))
}

/// Runs a plan that is part of creating or deleting the character, and so needs no key.
fn apply(
    session: &mut Session<'_>,
    before: &Inventory,
    reason: &'static str,
    plan: &Plan,
) -> Result<(), Failure> {
    let (catalog, now_ms) = (session.catalog, session.now_ms);
    let context = PlanContext {
        catalog,
        ground: &BTreeMap::new(),
        next_item_id: session.item_ids.start,
        now_ms,
    };
    let mut draft = Draft::new(vec![before.clone()], &context, rand::random());
    plan.run(&mut draft)?;
    let changes = draft.finish()?;
    session.use_item_ids_below(changes.next_item_id)?;
    let mut writes = Writes::new(now_ms);
    writes.changes(&changes, reason, None);
    writes.inventory(before, &changes.inventories[0]);
    Ok(writes.flush(session.db)?)
}
