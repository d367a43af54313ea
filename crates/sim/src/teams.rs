//! The sides that the rules have put players and NPCs on.

use serde::Serialize;
use zoneline_model::prelude::*;
use zoneline_model::{EntityId, EntityMap};

#[derive(Default, Serialize)]
pub(crate) struct Teams(EntityMap<String>);

impl Teams {
    pub(crate) fn of(&self, id: EntityId) -> Option<&str> {
        self.0.get(id).map(String::as_str)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// An empty name is no team.
    pub(crate) fn set(&mut self, id: EntityId, team: &str) {
        match team.is_empty() {
            true => drop(self.0.remove(id)),
            false => self.0.insert(id, team.to_owned()),
        }
    }

    /// `None` unless both have a team.
    pub(crate) fn are_opposed(&self, one: EntityId, other: EntityId) -> Option<bool> {
        Some(self.of(one)? != self.of(other)?)
    }
}
