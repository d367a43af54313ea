//! What the rules can ask about a fight, and do in one beyond plain damage and healing.

use zoneline_model::prelude::*;
use zoneline_model::{EntityId, Refusal};

use super::zone::Zone;
use crate::combat::Hit;
use crate::npcs::Role;
use crate::wiring::meddling;

impl Zone<'_> {
    /// The spell that it is winding up or channelling.
    pub fn casting(&self, entity: EntityId) -> Option<&str> {
        Some(&self.0.casts.of(entity)?.name)
    }

    /// Of the effects of this name on it. 0 if there is none.
    pub fn stacks(&self, entity: EntityId, name: &str) -> u32 {
        let buffs = self.0.facts.conditions.of(entity).buffs().iter();
        buffs.filter(|buff| buff.name == name).map(|buff| buff.stacks).max().unwrap_or(0)
    }

    /// Whether a player has given or taken harm, or been hunted, in the last five seconds.
    pub fn is_fighting(&self, player: EntityId) -> bool {
        self.0.facts.conditions.of(player).is_fighting(self.0.facts.clock.game_ms())
    }

    /// Whom an NPC holds what against, the greatest first.
    pub fn threats(&self, npc: EntityId) -> Vec<(EntityId, u64)> {
        let mut all = self.0.threats.against(npc);
        all.retain(|&(foe, _)| self.0.facts.scene.get(foe).is_some());
        all
    }

    /// One of `npcs.toml`. A pet or an escort has its owner's.
    pub fn faction(&self, entity: EntityId) -> Option<&str> {
        self.0.facts.faction(entity)
    }

    /// A player's pet.
    pub fn pet(&self, player: EntityId) -> Option<EntityId> {
        self.0.facts.npcs.companion(player, &Role::Pet)
    }

    /// The player whose pet or escort it is.
    pub fn owner(&self, entity: EntityId) -> Option<EntityId> {
        self.0.facts.scene.get(entity)?.owner()
    }

    /// The name of what it rides.
    pub fn mount(&self, entity: EntityId) -> Option<&str> {
        self.0.facts.conditions.of(entity).mount()
    }

    /// One of the world's `damage_types`, or `None` for damage that armour counts against.
    pub fn damage_type(&self, hit: &Hit) -> Option<&str> {
        Some(self.0.facts.content.combat.damage_types.get(usize::from(hit.damage_type?))?)
    }

    /// Has a spell take effect on it at once, as from `by` or else from itself, with no cost, range or veto.
    pub fn apply_spell(
        &mut self,
        entity: EntityId,
        spell: &str,
        by: Option<EntityId>,
    ) -> Result<(), Refusal> {
        meddling::apply_spell(self.0, entity, spell, by)
    }

    /// Ends its cast, if it has one.
    pub fn interrupt(&mut self, entity: EntityId) {
        meddling::interrupt(self.0, entity);
    }

    /// A negative amount takes threat away. It counts once the NPC fights: see [`Zone::set_target`].
    pub fn add_threat(&mut self, npc: EntityId, foe: EntityId, amount: i64) -> Result<(), Refusal> {
        meddling::add_threat(self.0, npc, foe, amount)
    }

    /// For good. With `None`, the player has the one that all players have.
    pub fn set_faction(&mut self, player: EntityId, faction: Option<&str>) -> Result<(), Refusal> {
        meddling::set_faction(self.0, player, faction)
    }

    /// Gives a player an NPC of `npcs.toml` as its pet, in place of any that it has, or takes its pet away.
    pub fn set_pet(&mut self, player: EntityId, npc: Option<&str>) -> Result<(), Refusal> {
        meddling::set_pet(self.0, player, npc)
    }
}
