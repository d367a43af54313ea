//! The rows that a batch changes, gathered so that each table takes one statement.

use diesel::prelude::*;
use zoneline_model::{Changes, HolderId, Inventory, Item, Outcome, Participant, Save};

use super::connection::{Db, ROWS_A_STATEMENT, insert_all, on_backend};
use super::rows::{ItemRow, SpotRow};
use super::schema::{
    character_inventories, characters, ground_spots, inventory_operations, item_instances, ledger,
};

#[derive(Insertable)]
#[diesel(table_name = inventory_operations, treat_none_as_default_value = false)]
struct OperationRow {
    character_id: i64,
    client_request_id: Vec<u8>,
    operation_type: i32,
    reason_code: String,
    item_instance_id: Option<i64>,
    quantity_delta: i64,
    detail: i32,
    fingerprint: i64,
    created_at: i64,
}

#[derive(Insertable)]
#[diesel(table_name = ledger, treat_none_as_default_value = false)]
struct LedgerRow {
    kind: i32,
    character_id: i64,
    item_instance_id: i64,
    template_id: i32,
    delta: i64,
    reason: String,
    client_request_id: Option<Vec<u8>>,
    created_at: i64,
    counterpart: Option<i64>,
}

#[derive(AsChangeset, Identifiable)]
#[diesel(table_name = character_inventories, primary_key(character_id))]
struct InventoryChange {
    character_id: i64,
    revision: i64,
    money: i64,
    updated_at: i64,
}

/// A field that is `None` stays out of the statement.
#[derive(AsChangeset, Identifiable)]
#[diesel(table_name = characters, primary_key(character_id))]
struct CharacterChange {
    character_id: i64,
    save_sequence: i64,
    zone: Option<String>,
    x: Option<f64>,
    y: Option<f64>,
    z: Option<f64>,
    health: Option<i64>,
    progress: Option<String>,
    resume_until: Option<i64>,
    node: Option<Option<String>>,
    ticket_hash: Option<Option<String>>,
    ticket_until: Option<i64>,
    baggage: Option<String>,
}

#[derive(Default)]
pub(super) struct Writes {
    now_ms: u64,
    old_items: Vec<i64>,
    new_items: Vec<ItemRow>,
    old_spots: Vec<i64>,
    new_spots: Vec<SpotRow>,
    /// The inventories that only need their next revision, which is nearly all.
    stepped: Vec<i64>,
    inventories: Vec<InventoryChange>,
    operations: Vec<OperationRow>,
    ledger: Vec<LedgerRow>,
    characters: Vec<CharacterChange>,
}

impl Writes {
    pub(super) fn new(now_ms: u64) -> Self {
        Self { now_ms, ..Self::default() }
    }

    pub(super) fn inventory(&mut self, before: &Inventory, after: &Inventory) {
        if before.revision == after.revision {
            return;
        }
        self.old_items.extend(before.items_not_in(after).map(|(.., item)| item.id.0.cast_signed()));
        let rows = after.items_not_in(before).map(|(kind, slot, item)| {
            ItemRow::new(item, Some((after.owner, kind, slot)), self.now_ms)
        });
        self.new_items.extend(rows);
        if after.revision == before.revision + 1 && after.money == before.money {
            return self.stepped.push(after.owner.0.cast_signed());
        }
        self.inventories.push(InventoryChange {
            character_id: after.owner.0.cast_signed(),
            revision: after.revision.cast_signed(),
            money: after.money.cast_signed(),
            updated_at: self.now_ms.cast_signed(),
        });
    }

    /// Only its stacks.
    pub(super) fn holder(&mut self, id: HolderId, before: &[Item], after: &[Item]) {
        let gone = before.iter().enumerate().filter(|&(slot, item)| after.get(slot) != Some(item));
        self.old_items.extend(gone.map(|(_, item)| item.id.0.cast_signed()));
        let new = after.iter().enumerate().filter(|&(slot, item)| before.get(slot) != Some(item));
        self.new_items
            .extend(new.map(|(slot, item)| ItemRow::in_holder(item, id, slot, self.now_ms)));
    }

    /// The ledger entries of a plan, and what it did on the ground.
    pub(super) fn changes(&mut self, changes: &Changes, reason: &str, key: Option<[u8; 16]>) {
        self.ledger.extend(changes.entries.iter().map(|entry| LedgerRow {
            kind: entry.kind as i32,
            character_id: entry.holder.0.cast_signed(),
            item_instance_id: entry.item.0.cast_signed(),
            template_id: entry.template.0.cast_signed(),
            delta: entry.delta,
            reason: reason.into(),
            client_request_id: key.map(Vec::from),
            counterpart: entry.counterpart.map(|holder| holder.0.cast_signed()),
            created_at: self.now_ms.cast_signed(),
        }));
        let picked_up = changes.picked_up.iter().map(|id| id.0.cast_signed());
        self.old_items.extend(picked_up.clone());
        self.old_spots.extend(picked_up);
        self.new_items.extend(
            changes.dropped.iter().map(|lying| ItemRow::new(&lying.item, None, self.now_ms)),
        );
        self.new_spots.extend(changes.dropped.iter().map(SpotRow::new));
    }

    pub(super) fn operation(&mut self, participant: &Participant, reason: &str, outcome: Outcome) {
        self.operations.push(OperationRow {
            character_id: participant.character.0.cast_signed(),
            client_request_id: participant.key.stored_id().into(),
            operation_type: participant.key.operation.into(),
            reason_code: reason.into(),
            item_instance_id: outcome.item.map(|id| id.0.cast_signed()),
            quantity_delta: outcome.quantity_delta,
            detail: outcome.detail,
            fingerprint: participant.key.fingerprint,
            created_at: self.now_ms.cast_signed(),
        });
    }

    pub(super) fn save(&mut self, Save { character, sequence, fields, .. }: &Save) {
        let ticket = fields.whereabouts.as_ref().map(|whereabouts| whereabouts.ticket.as_ref());
        self.characters.push(CharacterChange {
            character_id: character.0.cast_signed(),
            save_sequence: sequence.cast_signed(),
            zone: fields.zone.clone(),
            x: fields.position.map(|position| position.x.into()),
            y: fields.position.map(|position| position.y.into()),
            z: fields.position.map(|position| position.z.into()),
            health: fields.health.map(i64::from),
            progress: fields.progress.clone(),
            resume_until: fields.resume_until_ms.map(u64::cast_signed),
            node: fields.whereabouts.as_ref().map(|whereabouts| whereabouts.node.clone()),
            ticket_hash: ticket.map(|ticket| Some(ticket?.hash.clone())),
            ticket_until: ticket.flatten().map(|ticket| ticket.until_ms.cast_signed()),
            baggage: ticket.flatten().map(|ticket| ticket.baggage.clone()),
        });
    }

    pub(super) fn flush(self, db: &mut Db) -> QueryResult<()> {
        // A changed item is deleted and inserted again: updates would trip over the unique slot
        // key halfway through a swap.
        for ids in self.old_items.chunks(ROWS_A_STATEMENT) {
            diesel::delete(
                item_instances::table.filter(item_instances::item_instance_id.eq_any(ids)),
            )
            .execute(db)?;
        }
        for ids in self.old_spots.chunks(ROWS_A_STATEMENT) {
            diesel::delete(ground_spots::table.filter(ground_spots::item_instance_id.eq_any(ids)))
                .execute(db)?;
        }
        insert_all!(db, item_instances::table, self.new_items)?;
        insert_all!(db, ground_spots::table, self.new_spots)?;
        insert_all!(db, inventory_operations::table, self.operations)?;
        insert_all!(db, ledger::table, self.ledger)?;
        for ids in self.stepped.chunks(ROWS_A_STATEMENT) {
            use character_inventories::{character_id, revision, table, updated_at};
            let step = (revision.eq(revision + 1), updated_at.eq(self.now_ms.cast_signed()));
            diesel::update(table.filter(character_id.eq_any(ids))).set(step).execute(db)?;
        }
        for changes in self.inventories.chunks(ROWS_A_STATEMENT) {
            on_backend!(&mut *db, |connection| diesel::update(character_inventories::table)
                .set(changes)
                .execute(connection))?;
        }
        self.characters
            .iter()
            .try_for_each(|change| diesel::update(change).set(change).execute(db).map(drop))
    }
}
