//! The sandbox's stand-in for the database. It decides transactions with the server's own code.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Player;
use crate::base::{CharacterId, ItemId, Vec2};
use crate::content::Content;
use crate::game::{Character, Save, Vitals};
use crate::items::{
    Applied, Books, Decision, Draft, GroundItem, Inventory, Party, PartyState, Receipt, Remembered,
    Transaction, Verdict, commerce,
};

struct Stored {
    name: String,
    vitals: Vitals,
    progress: String,
    inventory: Inventory,
    remembered: BTreeMap<[u8; 16], Remembered>,
}

pub(super) struct MemoryStore {
    content: Arc<Content>,
    /// A character's id is its place here, counted from 1.
    characters: Vec<Stored>,
    ground: BTreeMap<ItemId, GroundItem>,
    next_item_id: u64,
}

impl MemoryStore {
    pub(super) fn new(content: Arc<Content>) -> Self {
        Self { content, characters: Vec::new(), ground: BTreeMap::new(), next_item_id: 1 }
    }

    pub(super) fn create(&mut self, name: &str, seed: u64) {
        let settings = &self.content.settings.characters;
        let empty = Inventory::empty(
            CharacterId(self.characters.len() as u64 + 1),
            settings.bag_slots,
            settings.bank_slots,
        );
        let mut draft = Draft::new(vec![empty], &self.books(0), seed);
        let outfitted = commerce::outfit(&mut draft, settings).and_then(|()| draft.finish());
        let mut changes = outfitted.expect("loading the world checked that the starting items fit");
        let vitals = Vitals { zone: String::new(), position: Vec2::NAN, health: u32::MAX };
        self.next_item_id = changes.next_item_id;
        let inventory = changes.inventories.remove(0);
        self.characters.push(Stored {
            name: name.to_owned(),
            vitals,
            progress: "{}".into(),
            inventory,
            remembered: BTreeMap::new(),
        });
    }

    pub(super) fn inventory(&self, player: Player) -> &Inventory {
        &self.characters[player.0].inventory
    }

    pub(super) fn load(&self, player: Player) -> Character {
        let Stored { name, vitals, progress, inventory, .. } = &self.characters[player.0];
        let progress = serde_json::from_str(progress).expect("the game wrote this");
        Character::loaded(name.clone(), 0, vitals.clone(), progress, inventory.clone())
    }

    pub(super) fn save(&mut self, save: &Save) {
        let (fields, Stored { vitals, progress, .. }) =
            (save.fields.clone(), self.stored(save.character));
        vitals.zone = fields.zone.unwrap_or(std::mem::take(&mut vitals.zone));
        vitals.position = fields.position.unwrap_or(vitals.position);
        vitals.health = fields.health.unwrap_or(vitals.health);
        *progress = fields.progress.unwrap_or(std::mem::take(progress));
    }

    pub(super) fn transact(&mut self, transaction: &Transaction, now_ms: u64) -> Receipt {
        let verdict = self.decide(transaction, now_ms);
        let inventories = transaction
            .parties
            .iter()
            .map(|party| Some(self.stored(party.character).inventory.clone()));
        Receipt { verdict, inventories: inventories.collect() }
    }

    fn decide(&mut self, transaction: &Transaction, now_ms: u64) -> Verdict {
        let state = |party: &Party| {
            let stored = &self.characters[party.character.0 as usize - 1];
            PartyState {
                epoch: 0,
                inventory: &stored.inventory,
                remembered: stored.remembered.get(&party.key.id).copied(),
            }
        };
        let states: Vec<_> = transaction.parties.iter().map(state).collect();
        let (outcome, changes) = match transaction.decide(&states, &self.books(now_ms))? {
            Decision::Apply(outcome, changes) => (outcome, changes),
            Decision::Settled(applied) => return Ok(applied),
        };
        for (party, inventory) in transaction.parties.iter().zip(changes.inventories) {
            let stored = self.stored(party.character);
            stored.inventory = inventory;
            stored.remembered.insert(party.key.id, Remembered::of(party, outcome));
        }
        transaction
            .parties
            .first()
            .and_then(|party| Save::along_with(party, outcome))
            .iter()
            .for_each(|save| self.save(save));
        self.next_item_id = changes.next_item_id;
        self.ground.retain(|id, _| !changes.picked_up.contains(id));
        self.ground.extend(changes.dropped.iter().map(|lying| (lying.item.id, lying.clone())));
        Ok(Applied { outcome, duplicate: false, dropped: changes.dropped })
    }

    fn books(&self, now_ms: u64) -> Books<'_> {
        Books {
            catalog: &self.content.catalog,
            ground: &self.ground,
            next_item_id: self.next_item_id,
            now_ms,
        }
    }

    fn stored(&mut self, id: CharacterId) -> &mut Stored {
        &mut self.characters[id.0 as usize - 1]
    }
}
