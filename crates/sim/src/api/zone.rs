//! What a studio's rules can see and do. The stock game goes through the same functions.

use zoneline_model::prelude::*;
use zoneline_model::{EntityId, Refusal, TemplateId};
use zoneline_proto::{EntityKind, SCustom};

use crate::action::Action;
use crate::exchange::Exchange;
use crate::growth::Growth;
use crate::npcs::{NewNpc, Origin};
use crate::stats;
use crate::wiring::{Systems, actions, spawning};

/// One running zone, or one layer or instance of it.
///
/// Any id may be passed to any method: one of something that is gone gives `None` or a refusal.
pub struct Zone<'a>(&'a mut Systems);

impl<'a> Zone<'a> {
    pub(crate) fn of(layer: &'a mut Systems) -> Self {
        Self(layer)
    }

    /// Its name in `world.toml`.
    pub fn name(&self) -> &str {
        &self.0.facts.scene.zone().name
    }

    /// What sort of thing an entity is.
    pub fn kind(&self, entity: EntityId) -> Option<EntityKind> {
        Some(self.0.facts.scene.get(entity)?.kind())
    }

    /// A character's name, or the name under which the world's files know an NPC, node or fixture.
    pub fn name_of(&self, entity: EntityId) -> Option<&str> {
        Some(self.0.facts.scene.get(entity)?.name())
    }

    /// Where an entity is.
    pub fn position(&self, entity: EntityId) -> Option<[f32; 2]> {
        Some(self.0.facts.scene.get(entity)?.position().into())
    }

    /// An entity's health, which is 0 for the dead.
    pub fn health(&self, entity: EntityId) -> Option<u32> {
        Some(self.0.facts.scene.get(entity)?.health())
    }

    /// A stat, summed from base, level, equipment, skills and buffs.
    pub fn stat(&self, entity: EntityId, name: &str) -> i32 {
        stats::stat(&self.0.facts, entity, name)
    }

    /// What `entity` can see within `radius`, the nearest first.
    pub fn nearby(&self, entity: EntityId, radius: f32) -> Vec<EntityId> {
        self.0.facts.scene.nearby(entity, radius)
    }

    /// What a player or an NPC is doing.
    pub fn action(&self, entity: EntityId) -> Option<&Action> {
        self.0.activities.action(entity)
    }

    /// Has a player or an NPC do something, under the same checks as a client's request.
    pub fn act(&mut self, entity: EntityId, action: Action) -> Result<(), Refusal> {
        actions::act(self.0, entity, action)
    }

    /// Restores health, up to the maximum. The dead stay dead.
    pub fn heal(&mut self, entity: EntityId, amount: u32) {
        self.0.facts.scene.heal(entity, amount);
    }

    /// Adds an NPC of `npcs.toml`, which does not respawn.
    pub fn spawn(&mut self, npc: &str, position: [f32; 2]) -> Result<EntityId, Refusal> {
        spawning::spawn_npc(self.0, NewNpc::new(npc, position.into(), Origin::Loose))
    }

    /// How many units of a template a player's bag holds.
    pub fn count(&self, player: EntityId, template: u32) -> u64 {
        self.0
            .facts
            .players
            .get(player)
            .map_or(0, |character| character.inventory.units(TemplateId(template)))
    }

    /// Runs an item transaction. Unless this refuses it at once, `then` hears the result, once,
    /// while the player is still in the zone. Success comes only after a durable commit.
    pub fn exchange(
        &mut self,
        player: EntityId,
        exchange: Exchange,
        then: impl FnOnce(&mut Zone<'_>, Result<(), Refusal>) + Send + 'static,
    ) -> Result<(), Refusal> {
        let player = self.0.facts.scene.resolve(player);
        self.0.exchange_then(
            player,
            exchange,
            Box::new(|layer, result| then(&mut Zone(layer), result)),
        )
    }

    /// A value that the rules have stored on a character.
    pub fn state(&self, player: EntityId, key: &str) -> Option<&str> {
        self.0.facts.players.get(player)?.progress.state.get(key).map(String::as_str)
    }

    /// Stores a value on a character, to be saved as its position is. An empty value removes the
    /// key. A character holds 64 KiB in all. [`Exchange::set_state`] commits a value with items.
    pub fn set_state(&mut self, player: EntityId, key: &str, value: &str) -> Result<(), Refusal> {
        let (players, state) =
            (&mut self.0.facts.players, vec![(key.to_owned(), value.to_owned())]);
        let growth = Growth { state, ..Growth::default() };
        growth.require_room(&players.get(player).ok_or(Refusal::NO_SUCH_ENTITY)?.progress)?;
        growth.apply(players.progress_mut(player));
        Ok(())
    }

    /// Pushes `S_Custom` to a player.
    pub fn send(&mut self, player: EntityId, kind: &str, body: &[u8]) {
        let player = self.0.facts.scene.resolve(player);
        self.0.bus.push(player, &SCustom { kind: kind.to_owned(), body: body.to_vec() });
    }
}
