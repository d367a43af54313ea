//! The sandbox's stand-in for the database. It decides transactions with the server's own code.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;

use zoneline_content::Content;
use zoneline_model::prelude::*;
use zoneline_model::{
    Applied, Asker, Character, CharacterId, Circle, Decision, Draft, GroundItem, Inventory, ItemId,
    Participant, PlanContext, Receipt, Record, RecordWrite, Refusal, Remembered, Save,
    StoredParticipant, Transaction, Verdict, Vitals,
};

use super::memory_books::MemoryBooks;
use crate::api::Start;
use crate::door::{Answer, Question};

struct Stored {
    name: String,
    vitals: Vitals,
    progress: String,
    inventory: Inventory,
    remembered: BTreeMap<Vec<u8>, Remembered>,
}

/// What a test can have a commit meet.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trouble {
    /// It is turned away.
    Busy,
    /// It is made, but too late for who asked to be told.
    Late,
}

pub(super) struct MemoryStore {
    content: Arc<Content>,
    /// A character's id is its place here, counted from 1.
    characters: Vec<Stored>,
    ground: BTreeMap<ItemId, GroundItem>,
    records: BTreeMap<String, Record>,
    pub(super) books: MemoryBooks,
    next_item_id: u64,
    /// For so many more commits.
    pub(super) troubles: Option<(u32, Trouble)>,
}

impl MemoryStore {
    pub(super) fn new(content: Arc<Content>) -> Self {
        Self {
            content,
            characters: Vec::new(),
            ground: BTreeMap::new(),
            records: BTreeMap::new(),
            books: MemoryBooks::default(),
            next_item_id: 1,
            troubles: None,
        }
    }

    pub(super) fn create(&mut self, name: &str, start: Start, seed: u64) -> Result<(), Refusal> {
        let Start { outfit, vitals, progress } = start;
        let settings = &self.content.characters;
        let empty = Inventory::empty(
            CharacterId(self.characters.len() as u64 + 1),
            settings.bag_slots,
            settings.bank_slots,
        );
        let mut draft = Draft::new(vec![empty], &self.context(0), seed);
        let mut changes = outfit.run(&mut draft).and_then(|_| draft.finish())?;
        self.next_item_id = changes.next_item_id;
        let inventory = changes.inventories.remove(0);
        self.books.add_person(inventory.owner, name);
        self.characters.push(Stored {
            name: name.to_owned(),
            vitals,
            progress: progress.to_json(),
            inventory,
            remembered: BTreeMap::new(),
        });
        Ok(())
    }

    pub(super) fn follow(&mut self, content: Arc<Content>) {
        self.content = content;
    }

    pub(super) fn record(&self, key: &str) -> Record {
        self.records.get(key).cloned().unwrap_or_default()
    }

    fn write_records(&mut self, writes: &[RecordWrite]) -> Result<(), Refusal> {
        RecordWrite::require_current(writes, |key| self.record(key).revision)?;
        for RecordWrite { key, value, revision } in writes {
            self.records.insert(key.clone(), Record::stored(value.clone(), revision + 1));
        }
        Ok(())
    }

    pub(super) fn inventory(&self, index: usize) -> &Inventory {
        &self.characters[index].inventory
    }

    pub(super) fn load(&self, index: usize) -> Character {
        let Stored { name, vitals, progress, inventory, .. } = &self.characters[index];
        let progress = serde_json::from_str(progress).expect("the game wrote this");
        let circle = self.circle(inventory.owner);
        Character {
            circle,
            ..Character::loaded(name.clone(), vitals.clone(), progress, inventory.clone())
        }
    }

    pub(super) fn circle(&self, id: CharacterId) -> Circle {
        Asker { id, now_ms: 0, books: &self.books, is_online: &|_| true }
            .circle()
            .unwrap_or_default()
    }

    pub(super) fn place_of(id: CharacterId) -> usize {
        id.0 as usize - 1
    }

    pub(super) fn ground_of(&self, zone: &str) -> Vec<GroundItem> {
        self.ground.values().filter(|lying| lying.spot.zone == zone).cloned().collect()
    }

    pub(super) fn next_trouble(&mut self) -> Option<Trouble> {
        let (left, trouble) = self.troubles.as_mut()?;
        *left = left.checked_sub(1)?;
        Some(*trouble)
    }

    pub(super) fn answer(&mut self, question: Question, now_ms: u64) -> Answer {
        match question {
            Question::ReadRecord(key) => Answer::Record(self.record(&key)),
            Question::WriteRecord(write) => Answer::Done(self.write_record(write).map(|()| false)),
            Question::Commit(transaction) => Answer::Done(self.commit(&transaction, now_ms)),
            Question::LookUp(lookup) => {
                lookup.answer(&self.books).unwrap_or_else(|why| Answer::Done(Err(why)))
            }
        }
    }

    pub(super) fn write_record(&mut self, write: RecordWrite) -> Result<(), Refusal> {
        self.despite_trouble(|store| store.write_records(&[write]))
    }

    /// For one that no player takes part in. Returns whether its key had been used before.
    pub(super) fn commit(
        &mut self,
        transaction: &Transaction,
        now_ms: u64,
    ) -> Result<bool, Refusal> {
        self.despite_trouble(|store| Ok(store.decide(transaction, now_ms)?.was_done_before()))
    }

    fn despite_trouble<T>(
        &mut self,
        write: impl FnOnce(&mut Self) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        match self.next_trouble() {
            None => write(self),
            Some(Trouble::Busy) => Err(Refusal::BUSY),
            Some(Trouble::Late) => write(self).and(Err(Refusal::OUTCOME_UNKNOWN)),
        }
    }

    pub(super) fn save(&mut self, save: &Save) {
        let (fields, Stored { vitals, progress, .. }) =
            (save.fields.clone(), self.stored(save.character));
        vitals.zone = fields.zone.unwrap_or(core::mem::take(&mut vitals.zone));
        vitals.position = fields.position.unwrap_or(vitals.position);
        vitals.health = fields.health.unwrap_or(vitals.health);
        *progress = fields.progress.unwrap_or(core::mem::take(progress));
    }

    pub(super) fn transact(&mut self, transaction: &Transaction, now_ms: u64) -> Receipt {
        let verdict = self.decide(transaction, now_ms);
        let inventories = transaction
            .participants
            .iter()
            .map(|participant| Some(self.stored(participant.character).inventory.clone()));
        Receipt { verdict, inventories: inventories.collect() }
    }

    fn decide(&mut self, transaction: &Transaction, now_ms: u64) -> Verdict {
        let state = |participant: &Participant| {
            let stored = &self.characters[Self::place_of(participant.character)];
            StoredParticipant {
                epoch: 0,
                inventory: &stored.inventory,
                remembered: stored.remembered.get(participant.key.stored_id()).copied(),
            }
        };
        let states: Vec<_> = transaction.participants.iter().map(state).collect();
        let (outcome, mut changes) = match transaction.decide(
            &states,
            |key| self.record(key).revision,
            &self.context(now_ms),
        )? {
            Decision::Apply(outcome, changes) => (outcome, changes),
            Decision::Settled(applied) => return Ok(applied),
        };
        self.write_records(&transaction.records)?;
        for (participant, inventory) in
            transaction.participants.iter().zip(changes.inventories.drain(..))
        {
            let stored = self.stored(participant.character);
            stored.inventory = inventory;
            stored
                .remembered
                .insert(participant.key.stored_id().into(), Remembered::of(participant, outcome));
        }
        transaction
            .participants
            .first()
            .and_then(|participant| Save::along_with(participant, outcome))
            .iter()
            .for_each(|save| self.save(save));
        self.next_item_id = changes.next_item_id;
        self.ground.retain(|id, _| !changes.picked_up.contains(id));
        self.ground.extend(changes.dropped.iter().map(|lying| (lying.item.id, lying.clone())));
        self.books.write(&changes.society, now_ms);
        Ok(Applied::new(outcome, changes))
    }

    fn context(&self, now_ms: u64) -> PlanContext<'_> {
        PlanContext {
            catalog: &self.content.catalog,
            ground: &self.ground,
            books: Some(&self.books),
            next_item_id: self.next_item_id,
            now_ms,
        }
    }

    fn stored(&mut self, id: CharacterId) -> &mut Stored {
        &mut self.characters[Self::place_of(id)]
    }
}
