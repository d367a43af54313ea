//! What the rules can still ask about an entity that has gone.

use alloc::collections::{BTreeMap, VecDeque};

use zoneline_model::prelude::*;
use zoneline_model::{CharacterId, EntityId};
use zoneline_proto::EntityKind;

const MAX_REMEMBERED: usize = 65_536;

/// An entity as it is, or as it was when it left.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sighting {
    /// What sort of thing it is.
    pub kind: EntityKind,
    /// As [`Zone::name_of`](crate::Zone::name_of) gives it.
    pub name: String,
    /// Where it stands, or last stood, with its height.
    pub position: [f32; 3],
    /// Of a player.
    pub character_id: Option<u64>,
}

#[derive(Default)]
pub(super) struct Departures {
    last_seen: BTreeMap<u64, Sighting>,
    /// The longest gone comes first.
    order: VecDeque<u64>,
}

impl Departures {
    pub(super) fn note(&mut self, id: EntityId, sighting: Sighting) {
        if self.order.len() == MAX_REMEMBERED {
            self.last_seen.remove(&self.order.pop_front().unwrap_or_default());
        }
        self.order.push_back(id.to_bits());
        self.last_seen.insert(id.to_bits(), sighting);
    }

    /// For one who has just been noted.
    pub(super) fn note_character(&mut self, id: EntityId, character: CharacterId) {
        if let Some(sighting) = self.last_seen.get_mut(&id.to_bits()) {
            sighting.character_id = Some(character.0);
        }
    }

    pub(super) fn get(&self, id: EntityId) -> Option<&Sighting> {
        self.last_seen.get(&id.to_bits())
    }
}
