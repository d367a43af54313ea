//! Items as rows, and reading inventories back from them.

use std::collections::BTreeMap;

use diesel::prelude::*;
use diesel::sql_types::{BigInt, Integer};
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};
use zoneline_model::{
    AccountId, CharacterId, ContainerKind, GroundItem, GroundSpot, HolderId, Inventory, Item,
    ItemId, TemplateId, Vec3,
};

use super::connection::{Db, id_list};
use super::schema::{character_inventories, ground_spots, holders, item_instances};

const GROUND_CONTAINER: i32 = 4;
const HOLDER_CONTAINER: i32 = 6;

#[derive(Insertable, Queryable)]
#[diesel(table_name = item_instances, treat_none_as_default_value = false)]
pub(super) struct ItemRow {
    pub(super) item_instance_id: i64,
    pub(super) character_id: Option<i64>,
    pub(super) template_id: i32,
    container_type: i32,
    slot_index: i32,
    quantity: i32,
    durability: i32,
    bind_flags: i32,
    upgrade_level: i32,
    stats: Option<String>,
    seal: i64,
    version: i64,
    created_at: i64,
    updated_at: i64,
    item_text: Option<String>,
}

impl ItemRow {
    /// With no `place`, the item lies on the ground.
    pub(super) fn new(
        item: &Item,
        place: Option<(CharacterId, ContainerKind, u32)>,
        now_ms: u64,
    ) -> Self {
        let row = Self {
            item_instance_id: item.id.0.cast_signed(),
            character_id: place.map(|(owner, ..)| owner.0.cast_signed()),
            template_id: item.template.0.cast_signed(),
            container_type: place.map_or(GROUND_CONTAINER, |(_, kind, _)| kind as i32),
            slot_index: place.map_or(0, |(.., slot)| slot.cast_signed()),
            quantity: item.quantity.cast_signed(),
            durability: item.durability.cast_signed(),
            bind_flags: item.bound.into(),
            upgrade_level: item.upgrade_level.cast_signed(),
            stats: (!item.stats.is_empty()).then(|| serde_json::json!(item.stats).to_string()),
            seal: 0,
            version: item.version.cast_signed(),
            created_at: item.created_ms.cast_signed(),
            updated_at: now_ms.cast_signed(),
            item_text: (!item.text.is_empty()).then(|| serde_json::json!(item.text).to_string()),
        };
        Self { seal: row.checksum(), ..row }
    }

    pub(super) fn in_holder(item: &Item, holder: HolderId, slot: usize, now_ms: u64) -> Self {
        let row = Self {
            character_id: Some(holder.in_the_ledger().0.cast_signed()),
            container_type: HOLDER_CONTAINER,
            slot_index: slot as i32,
            ..Self::new(item, None, now_ms)
        };
        Self { seal: row.checksum(), ..row }
    }

    pub(super) fn is_as_written(&self) -> bool {
        self.seal == self.checksum()
    }

    /// Stored seals depend on this, so it can only take in more of what older rows lack.
    fn checksum(&self) -> i64 {
        let mut hash = Sha256::new();
        hash.update(self.item_instance_id.to_le_bytes());
        hash.update(self.character_id.unwrap_or(0).to_le_bytes());
        let place = [self.template_id, self.container_type, self.slot_index];
        let state = [self.quantity, self.durability, self.bind_flags, self.upgrade_level];
        place.into_iter().chain(state).for_each(|number| hash.update(number.to_le_bytes()));
        hash.update(self.stats.as_deref().unwrap_or_default());
        hash.update(self.item_text.as_deref().unwrap_or_default());
        let digest = hash.finalize();
        i64::from_le_bytes(std::array::from_fn(|n| digest[n]))
    }

    pub(super) fn to_item(&self) -> QueryResult<Item> {
        Ok(Item {
            id: ItemId(self.item_instance_id.cast_unsigned()),
            template: TemplateId(self.template_id.cast_unsigned()),
            quantity: self.quantity.cast_unsigned(),
            durability: self.durability.cast_unsigned(),
            bound: self.bind_flags & 1 == 1,
            upgrade_level: self.upgrade_level.cast_unsigned(),
            stats: object(self.stats.as_deref())?,
            text: object(self.item_text.as_deref())?,
            version: self.version.cast_unsigned(),
            created_ms: self.created_at.cast_unsigned(),
        })
    }
}

fn object<T: DeserializeOwned + Default>(json: Option<&str>) -> QueryResult<T> {
    let read = json.map_or_else(|| Ok(T::default()), serde_json::from_str);
    read.map_err(|error| diesel::result::Error::DeserializationError(error.into()))
}

/// Changes an item's text outside any plan. Its owner's next operation finds a new revision.
pub(super) fn reword(db: &mut Db, id: i64, reword: impl Fn(&str) -> String) -> QueryResult<usize> {
    let item = item_instances::table.find(id);
    let Some(found) = item.first::<ItemRow>(db).optional()? else { return Ok(0) };
    if let Some(holder) = found.character_id.filter(|&owner| owner < 0) {
        let row = holders::table.find(!holder);
        diesel::update(row).set(holders::money.eq(holders::money)).execute(db)?;
    } else if let Some(owner) = found.character_id {
        use character_inventories::{revision, table};
        lock_heads(db, &[CharacterId(owner.cast_unsigned())])?;
        diesel::update(table.find(owner)).set(revision.eq(revision + 1)).execute(db)?;
    }
    let (was_whole, old_seal) = (found.is_as_written(), found.seal);
    let row = ItemRow { item_text: found.item_text.as_deref().map(reword), ..found };
    // A row that was edited by hand must go on failing the audit.
    let new_seal = if was_whole { row.checksum() } else { old_seal };
    use item_instances::{item_text, seal, version};
    diesel::update(item.filter(version.eq(row.version)))
        .set((item_text.eq(row.item_text), seal.eq(new_seal), version.eq(version + 1)))
        .execute(db)
}

#[derive(Insertable, Queryable)]
#[diesel(table_name = ground_spots, treat_none_as_default_value = false)]
pub(super) struct SpotRow {
    item_instance_id: i64,
    zone: String,
    x: f64,
    y: f64,
    z: f64,
    owner_id: i64,
    public_at: i64,
    expires_at: i64,
    account_id: i64,
}

impl SpotRow {
    pub(super) fn new(GroundItem { item, spot }: &GroundItem) -> Self {
        Self {
            item_instance_id: item.id.0.cast_signed(),
            zone: spot.zone.clone(),
            x: spot.position.x.into(),
            y: spot.position.y.into(),
            z: spot.position.z.into(),
            owner_id: spot.owner.0.cast_signed(),
            public_at: spot.public_ms.cast_signed(),
            expires_at: spot.expires_ms.cast_signed(),
            account_id: spot.account.0.cast_signed(),
        }
    }

    fn into_spot(self) -> GroundSpot {
        GroundSpot {
            zone: self.zone,
            position: Vec3::new(self.x as f32, self.y as f32, self.z as f32),
            owner: CharacterId(self.owner_id.cast_unsigned()),
            account: AccountId(self.account_id.cast_unsigned()),
            public_ms: self.public_at.cast_unsigned(),
            expires_ms: self.expires_at.cast_unsigned(),
        }
    }
}

/// The locked rows of one character, but for its items.
#[derive(QueryableByName)]
pub(super) struct Head {
    #[diesel(sql_type = BigInt)]
    character_id: i64,
    #[diesel(sql_type = BigInt)]
    epoch: i64,
    #[diesel(sql_type = BigInt)]
    pub(super) save_sequence: i64,
    #[diesel(sql_type = BigInt)]
    revision: i64,
    #[diesel(sql_type = BigInt)]
    money: i64,
    #[diesel(sql_type = Integer)]
    capacity: i32,
    #[diesel(sql_type = Integer)]
    bank_capacity: i32,
}

impl Head {
    pub(super) fn epoch(&self) -> u64 {
        self.epoch.cast_unsigned()
    }

    pub(super) fn revision(&self) -> u64 {
        self.revision.cast_unsigned()
    }

    fn id(&self) -> CharacterId {
        CharacterId(self.character_id.cast_unsigned())
    }
}

/// Locks characters in id order, so that two batches rarely deadlock. Deleted ones are left out.
pub(super) fn lock_heads(
    db: &mut Db,
    ids: &[CharacterId],
) -> QueryResult<BTreeMap<CharacterId, Head>> {
    heads(db, ids, db.dialect().for_update)
}

/// Takes no lock, so it is whole only within a snapshot.
pub(super) fn read_inventory(db: &mut Db, id: CharacterId) -> QueryResult<Inventory> {
    let head = heads(db, &[id], "")?.remove(&id).ok_or(diesel::NotFound)?;
    load_inventories(db, &[&head])?.remove(&id).ok_or(diesel::NotFound)
}

fn heads(db: &mut Db, ids: &[CharacterId], lock: &str) -> QueryResult<BTreeMap<CharacterId, Head>> {
    if ids.is_empty() {
        return Ok(BTreeMap::new());
    }
    let query = format!(
        "SELECT c.character_id, c.epoch, c.save_sequence, i.revision, i.money, i.capacity, i.bank_capacity
         FROM characters c JOIN character_inventories i ON i.character_id = c.character_id
         WHERE c.character_id IN ({}) ORDER BY c.character_id {lock}",
        id_list(ids.iter().map(|id| id.0))
    );
    let heads: Vec<Head> = diesel::sql_query(query).load(db)?;
    Ok(heads.into_iter().map(|head| (head.id(), head)).collect())
}

pub(super) fn load_inventories(
    db: &mut Db,
    heads: &[&Head],
) -> QueryResult<BTreeMap<CharacterId, Inventory>> {
    let mut inventories = BTreeMap::new();
    if heads.is_empty() {
        return Ok(inventories);
    }
    for head in heads {
        let mut inventory = Inventory::empty(
            head.id(),
            head.capacity.cast_unsigned(),
            head.bank_capacity.cast_unsigned(),
        );
        (inventory.revision, inventory.money) = (head.revision(), head.money.cast_unsigned());
        inventories.insert(head.id(), inventory);
    }
    let owners: Vec<_> = heads.iter().map(|head| head.character_id).collect();
    for row in item_instances::table
        .filter(item_instances::character_id.eq_any(owners))
        .load::<ItemRow>(db)?
    {
        let owner = CharacterId(row.character_id.unwrap_or(0).cast_unsigned());
        let kind = ContainerKind::ALL.into_iter().find(|&kind| kind as i32 == row.container_type);
        if let (Some(inventory), Some(kind)) = (inventories.get_mut(&owner), kind) {
            inventory.container_mut(kind).insert(row.slot_index.cast_unsigned(), row.to_item()?);
        }
    }
    Ok(inventories)
}

/// Locks those of `ids` that still lie on the ground.
pub(super) fn lock_ground(
    db: &mut Db,
    ids: &[ItemId],
) -> QueryResult<BTreeMap<ItemId, GroundItem>> {
    if ids.is_empty() {
        return Ok(BTreeMap::new());
    }
    let ids: Vec<_> = ids.iter().map(|id| id.0.cast_signed()).collect();
    let is_wanted = ground_spots::item_instance_id.eq_any(&ids);
    // A write that changes nothing is the one row lock that every backend has.
    diesel::update(ground_spots::table.filter(is_wanted.clone()))
        .set(ground_spots::x.eq(ground_spots::x))
        .execute(db)?;
    let rows = ground_spots::table.inner_join(item_instances::table).filter(is_wanted).load(db)?;
    Ok(ground_items(rows)?.into_iter().map(|lying| (lying.item.id, lying)).collect())
}

pub(super) fn load_ground(
    db: &mut Db,
    zones: &[String],
    now_ms: u64,
) -> QueryResult<Vec<GroundItem>> {
    let unexpired =
        ground_spots::expires_at.gt(now_ms.cast_signed()).and(ground_spots::zone.eq_any(zones));
    ground_items(ground_spots::table.inner_join(item_instances::table).filter(unexpired).load(db)?)
}

fn ground_items(rows: Vec<(SpotRow, ItemRow)>) -> QueryResult<Vec<GroundItem>> {
    rows.into_iter()
        .map(|(spot, item)| Ok(GroundItem { item: item.to_item()?, spot: spot.into_spot() }))
        .collect()
}
