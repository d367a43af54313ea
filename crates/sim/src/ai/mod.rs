//! NPCs' minds, and which of them are awake. An NPC that no player is near does not think.

mod mind;

use serde::Serialize;
use zoneline_model::prelude::*;
use zoneline_model::{EntityId, EntityMap};

use crate::facts::Facts;

pub(crate) use mind::{Intention, Mind, fitting_spells};

/// Players wake their surroundings once a second, so this outlasts the gap.
const AWAKE_MS: i64 = 2500;

#[derive(Default, Serialize)]
pub(crate) struct Minds {
    /// An NPC with no `ai` has none.
    all: EntityMap<Box<Mind>>,
    /// In the order in which they woke. Some may be gone since.
    awake: Vec<EntityId>,
    /// Of each NPC in that list.
    awake_until_ms: EntityMap<i64>,
}

impl Minds {
    pub(crate) fn get(&self, id: EntityId) -> Option<&Mind> {
        self.all.get(id).map(|mind| &**mind)
    }

    pub(crate) fn get_mut(&mut self, id: EntityId) -> Option<&mut Mind> {
        self.all.get_mut(id).map(|mind| &mut **mind)
    }

    /// Gives the NPC the machine that its template now names. A traveller has finished `arrives_in`.
    pub(crate) fn train(&mut self, id: EntityId, arrives_in: Option<&str>, facts: &Facts) {
        // A companion goes by its owner instead.
        let own = facts.npcs.template(id).filter(|_| facts.side(id) == id);
        let name = own.and_then(|template| template.ai.as_ref());
        match (name.map(|name| facts.content.bestiary.ai[name.get_ref()].clone()), self.get_mut(id))
        {
            (Some(machine), Some(mind)) => mind.retrain(machine),
            (Some(machine), None) => {
                let mut mind = Mind::new(id, machine, facts.clock.game_ms());
                arrives_in.into_iter().for_each(|state| mind.arrive_in(state));
                self.all.insert(id, Box::new(mind));
            }
            (None, _) => drop(self.all.remove(id)),
        }
    }

    pub(crate) fn forget(&mut self, id: EntityId) {
        self.all.remove(id);
        self.awake_until_ms.remove(id);
        // Ticks thin the list too, but an empty zone has none.
        if self.awake.len() > 2 * self.awake_until_ms.len() {
            self.awake.retain(|&other| self.awake_until_ms.contains(other));
        }
    }

    /// Takes any id.
    pub(crate) fn wake(&mut self, id: EntityId, facts: &Facts) {
        if facts.npcs.get(id).is_some() {
            self.awake.extend((!self.awake_until_ms.contains(id)).then_some(id));
            self.awake_until_ms.insert(id, facts.clock.game_ms() + AWAKE_MS);
        }
    }

    pub(crate) fn wake_around(&mut self, player: EntityId, facts: &Facts) {
        if !facts.npcs.is_empty() {
            let scene = &facts.scene;
            let near =
                scene.grid().within(scene[player].position().truncate(), scene.farthest_sight());
            near.for_each(|id| self.wake(id, facts));
        }
    }

    /// Those whose turn it is to think. Any of them that has nothing to stay awake for falls asleep.
    pub(crate) fn thinkers(&mut self, facts: &Facts) -> Vec<EntityId> {
        let (game_ms, cadence, mut thinkers) = (facts.clock.game_ms(), facts.cadence(), Vec::new());
        self.awake.retain(|&id| {
            if !cadence.is_quarter_second_of(id) {
                return true;
            }
            let is_busy = || self.all.get(id).is_some_and(|mind| mind.is_busy());
            let stays_awake = self
                .awake_until_ms
                .get(id)
                .is_some_and(|&until_ms| game_ms < until_ms || is_busy());
            match stays_awake {
                true => thinkers.push(id),
                false => drop(self.awake_until_ms.remove(id)),
            }
            stays_awake
        });
        thinkers
    }
}
