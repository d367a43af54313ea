//! What a studio's rules can see and do. The stock game goes through the same functions.

use zoneline_model::{EntityId, ErrorCode, Progress, Refusal, TemplateId, require};
use zoneline_proto::{EntityKind, SCustom};

use super::npcs::Origin;
use super::{Action, Exchange, Game};

const MAX_STATE_BYTES: usize = 65_536;

/// One running zone, or one layer or instance of it.
///
/// Any id may be passed to any method: one of something that is gone gives `None` or a refusal.
pub struct Zone<'a>(pub(crate) &'a mut Game);

impl Zone<'_> {
    /// Its name in `world.toml`.
    pub fn name(&self) -> &str {
        &self.0.world.zone.name
    }

    /// What sort of thing an entity is.
    pub fn kind(&self, entity: EntityId) -> Option<EntityKind> {
        Some(self.0.world.bodies.get(entity)?.kind)
    }

    /// A character's name, or the name under which the world's files know an NPC, node or fixture.
    pub fn name_of(&self, entity: EntityId) -> Option<&str> {
        Some(&self.0.world.bodies.get(entity)?.name)
    }

    /// Where an entity is.
    pub fn position(&self, entity: EntityId) -> Option<[f32; 2]> {
        Some(self.0.world.bodies.get(entity)?.position.into())
    }

    /// An entity's health, which is 0 for the dead.
    pub fn health(&self, entity: EntityId) -> Option<u32> {
        Some(self.0.world.bodies.get(entity)?.health)
    }

    /// A stat, summed from base, level, equipment, skills and buffs.
    pub fn stat(&self, entity: EntityId, name: &str) -> i32 {
        self.0.stat(entity, name)
    }

    /// What `entity` can see within `radius`, the nearest first.
    pub fn nearby(&self, entity: EntityId, radius: f32) -> Vec<EntityId> {
        self.0.nearby(entity, radius)
    }

    /// What a player or an NPC is doing.
    pub fn action(&self, entity: EntityId) -> Option<&Action> {
        Some(&self.0.activities.get(&entity)?.action)
    }

    /// Has a player or an NPC do something, under the same checks as a client's request.
    pub fn act(&mut self, entity: EntityId, action: Action) -> Result<(), Refusal> {
        self.0.act(entity, action)
    }

    /// Restores health, up to the maximum. The dead stay dead.
    pub fn heal(&mut self, entity: EntityId, amount: u32) {
        self.0.heal(entity, amount);
    }

    /// Adds an NPC of `npcs.toml`, which does not respawn.
    pub fn spawn(&mut self, npc: &str, position: [f32; 2]) -> Result<EntityId, Refusal> {
        self.0.spawn_npc(npc, position.into(), Origin::Loose)
    }

    /// How many units of a template a player's bag holds.
    pub fn count(&self, player: EntityId, template: u32) -> u64 {
        self.0
            .players
            .get(player)
            .map_or(0, |player| player.character.inventory.units(TemplateId(template)))
    }

    /// Runs an item transaction. Unless this refuses it at once, `then` hears the result, once,
    /// while the player is still in the zone. Success comes only after a durable commit.
    pub fn exchange(
        &mut self,
        player: EntityId,
        exchange: Exchange,
        then: impl FnOnce(&mut Zone<'_>, Result<(), Refusal>) + Send + 'static,
    ) -> Result<(), Refusal> {
        self.0.exchange(player, exchange, move |game, verdict| {
            then(&mut Zone(game), verdict.clone().map(drop))
        })
    }

    /// A value that the rules have stored on a character.
    pub fn state(&self, player: EntityId, key: &str) -> Option<&str> {
        self.0.players.get(player)?.character.progress.state.get(key).map(String::as_str)
    }

    /// Stores a value on a character, to be saved as its position is. An empty value removes the
    /// key. A character holds 64 KiB in all. [`Exchange::set_state`] commits a value with items.
    pub fn set_state(&mut self, player: EntityId, key: &str, value: &str) -> Result<(), Refusal> {
        self.0.require_room_for_state(player, [(key, value)])?;
        set_state(&mut self.0.players[player].character.progress, key, value);
        Ok(())
    }

    /// Pushes `S_Custom` to a player.
    pub fn send(&mut self, player: EntityId, kind: &str, body: &[u8]) {
        self.0.send(player, 0, &SCustom { kind: kind.to_owned(), body: body.to_vec() });
    }
}

pub(super) fn set_state(progress: &mut Progress, key: &str, value: &str) {
    if value.is_empty() {
        progress.state.remove(key);
    } else {
        progress.state.insert(key.to_owned(), value.to_owned());
    }
}

impl Game {
    pub(super) fn require_room_for_state<'a>(
        &self,
        player: EntityId,
        changes: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<(), Refusal> {
        let state =
            &self.players.get(player).ok_or(Refusal::NO_SUCH_ENTITY)?.character.progress.state;
        let mut sizes: std::collections::BTreeMap<_, _> =
            state.iter().map(|(key, value)| (key.as_str(), value.len())).collect();
        changes.into_iter().for_each(|(key, value)| sizes.extend([(key, value.len())]));
        let bytes: usize = sizes.iter().map(|(key, length)| key.len() + length).sum();
        require(bytes <= MAX_STATE_BYTES, ErrorCode::NoRoom, "the character's state is full")
    }
}
