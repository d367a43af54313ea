//! The characters that are in a layer, and their parties.

use core::mem;

use serde::Serialize;
use zoneline_model::prelude::*;
use zoneline_model::{Character, Circle, EntityId, EntityMap, Inventory, Progress, Sales};

/// A method that takes an id needs that of a player who is here, unless it says otherwise.
#[derive(Default)]
pub(crate) struct Players {
    all: EntityMap<Box<Player>>,
}

struct Player {
    character: Character,
    party: Option<u64>,
}

impl Players {
    pub(crate) fn add(&mut self, id: EntityId, character: Character, party: Option<u64>) {
        self.all.insert(id, Box::new(Player { character, party }));
    }

    pub(crate) fn remove(&mut self, id: EntityId) -> Option<Character> {
        Some(self.all.remove(id)?.character)
    }

    pub(crate) fn contains(&self, id: EntityId) -> bool {
        self.all.contains(id)
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = EntityId> {
        self.all.iter().map(|(id, _)| id)
    }

    /// Takes any id.
    pub(crate) fn get(&self, id: EntityId) -> Option<&Character> {
        Some(&self.all.get(id)?.character)
    }

    pub(crate) fn character(&self, id: EntityId) -> &Character {
        &self.all[id].character
    }

    pub(crate) fn inventory(&self, id: EntityId) -> &Inventory {
        &self.character(id).inventory
    }

    pub(crate) fn progress(&self, id: EntityId) -> &Progress {
        &self.character(id).progress
    }

    pub(crate) fn progress_mut(&mut self, id: EntityId) -> &mut Progress {
        self.progress_and_inventory(id).0
    }

    pub(crate) fn progress_and_inventory(&mut self, id: EntityId) -> (&mut Progress, &Inventory) {
        let character = &mut self.all[id].character;
        (&mut character.progress, &character.inventory)
    }

    /// Takes an inventory that the store has committed, unless a later one is already here.
    /// Returns the one that it replaces.
    pub(crate) fn update_inventory(
        &mut self,
        id: EntityId,
        committed: Inventory,
    ) -> Option<Inventory> {
        let held = &mut self.all[id].character.inventory;
        debug_assert_eq!(held.owner, committed.owner);
        (committed.revision > held.revision).then(|| mem::replace(held, committed))
    }

    /// Counts one more `S_ZoneEntered`. Returns the count, and the cause that it is to name.
    pub(crate) fn begin_visit(&mut self, id: EntityId) -> (u32, i32) {
        let character = &mut self.all[id].character;
        character.visit += 1;
        (character.visit, mem::take(&mut character.arrival))
    }

    pub(crate) fn sales_mut(&mut self, id: EntityId) -> &mut Sales {
        &mut self.all[id].character.sales
    }

    pub(crate) fn mute(&mut self, id: EntityId, until_ms: u64) {
        self.all[id].character.muted_until_ms = until_ms;
    }

    /// Returns whether that is a change.
    pub(crate) fn set_party(&mut self, id: EntityId, party: Option<u64>) -> bool {
        mem::replace(&mut self.all[id].party, party) != party
    }

    /// Returns whether its guild or its rank has changed.
    pub(crate) fn set_circle(&mut self, id: EntityId, circle: Circle) -> bool {
        let own = &mut self.all[id].character.circle;
        mem::replace(own, circle).guild != own.guild
    }

    /// Takes any ids.
    pub(crate) fn are_in_one_party(&self, one: EntityId, other: EntityId) -> bool {
        let party = |id| self.all.get(id)?.party;
        party(one).is_some() && party(one) == party(other)
    }
}

/// Inventories only ever come in as inputs, so a revision stands for a whole one.
impl Serialize for Players {
    fn serialize<S: serde::Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        let players = self.all.iter().map(|(id, player)| {
            let Character { progress, inventory, visit, muted_until_ms, circle, .. } =
                &player.character;
            (id, player.party, progress, inventory.revision, visit, muted_until_ms, circle)
        });
        players.collect::<Vec<_>>().serialize(output)
    }
}
