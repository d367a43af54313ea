//! What the rules can do in a zone, at once. Each hands on to the wiring.

use rand::RngExt;
use zoneline_model::prelude::*;
use zoneline_model::{EntityId, Refusal, Spot, names};
use zoneline_proto::SCustom;

use super::zone::Zone;
use crate::action::Action;
use crate::chat;
use crate::door::Together;
use crate::door::{Output, Publication};
use crate::growth::Growth;
use crate::npcs::{NewNpc, Origin};
use crate::parcels::require_key;
use crate::wiring::{actions, effects, scenery, spawning};

/// To players and NPCs. Only `act` is subject to range, cost and vetoes.
impl Zone<'_> {
    /// Has a player or an NPC do something, under the same checks as a client's request.
    pub fn act(&mut self, entity: EntityId, action: Action) -> Result<(), Refusal> {
        actions::act(self.0, entity, action)
    }

    /// Restores health, up to the maximum. The dead stay dead.
    pub fn heal(&mut self, entity: EntityId, amount: u32) {
        self.0.facts.scene.heal(entity, amount);
    }

    /// Takes exactly this much health, as a hit by `by`, who shares in a kill, or else by itself.
    pub fn hurt(
        &mut self,
        entity: EntityId,
        amount: u32,
        by: Option<EntityId>,
    ) -> Result<(), Refusal> {
        effects::hurt(self.0, entity, amount, by)
    }

    /// Brings a dead player back where it lies, whole.
    pub fn revive(&mut self, player: EntityId) -> Result<(), Refusal> {
        effects::revive(self.0, player)
    }

    /// Moves it within the zone. Clients see it there at the next tick.
    pub fn teleport(&mut self, entity: EntityId, position: impl Into<Spot>) -> Result<(), Refusal> {
        effects::teleport(self.0, entity, position.into())
    }

    /// Adds to its stats for a time, in place of any buff of that name. For 0 seconds, ends that.
    pub fn buff(
        &mut self,
        entity: EntityId,
        name: &str,
        stats: &[(&str, i32)],
        seconds: f64,
    ) -> Result<(), Refusal> {
        let stats = stats.iter().map(|&(stat, value)| (stat.to_owned(), value)).collect();
        effects::buff(self.0, entity, name, stats, seconds)
    }

    /// Two who both have a team are enemies if the teams differ, whatever `hostile` and `pvp` say,
    /// and otherwise friends. An empty name is none. It lasts while the entity is in this layer.
    pub fn set_team(&mut self, entity: EntityId, team: &str) -> Result<(), Refusal> {
        effects::set_team(self.0, entity, team)
    }

    /// Turns an NPC on an enemy, as if that had hit it, or has it forget its target.
    pub fn set_target(&mut self, npc: EntityId, target: Option<EntityId>) -> Result<(), Refusal> {
        effects::set_target(self.0, npc, target)
    }

    /// Puts an NPC into a state of its `ai`.
    pub fn set_ai_state(&mut self, npc: EntityId, state: &str) -> Result<(), Refusal> {
        effects::set_ai_state(self.0, npc, state)
    }

    /// A value that clients see on the entity while it is in this layer. An empty one removes the
    /// key. An entity holds 2 KiB.
    pub fn set_property(
        &mut self,
        entity: EntityId,
        key: &str,
        value: &str,
    ) -> Result<(), Refusal> {
        let entity = self.0.facts.existing(entity)?;
        self.0.facts.scene[entity].properties_mut().set(key, value)
    }

    /// Stores a value on a character, to be saved as its position is. An empty value removes the
    /// key. A character holds 64 KiB in all. [`Exchange::set_state`](crate::Exchange::set_state)
    /// commits a value with items.
    pub fn set_state(&mut self, player: EntityId, key: &str, value: &str) -> Result<(), Refusal> {
        let players = &mut self.0.facts.players;
        let growth =
            Growth { state: vec![(key.to_owned(), value.to_owned())], ..Growth::default() };
        growth.require_room(&players.get(player).ok_or(Refusal::NO_SUCH_ENTITY)?.progress)?;
        growth.apply(players.progress_mut(player));
        Ok(())
    }

    /// Puts a spell into a player's book, for good.
    pub fn teach(&mut self, player: EntityId, spell: &str) -> Result<(), Refusal> {
        effects::grow(
            self.0,
            player,
            &Growth { spells: vec![spell.to_owned()], ..Growth::default() },
        )
    }

    /// Levels follow from it.
    pub fn give_experience(&mut self, player: EntityId, experience: u64) -> Result<(), Refusal> {
        effects::grow(self.0, player, &Growth { experience, ..Growth::default() })
    }

    /// Starts a quest that the player may take, with no need of its giver.
    pub fn start_quest(&mut self, player: EntityId, quest: &str) -> Result<(), Refusal> {
        effects::start_quest(self.0, player, quest)
    }

    /// Counts a quest's present step as done, unless that is a payment.
    pub fn advance_quest(&mut self, player: EntityId, quest: &str) -> Result<(), Refusal> {
        effects::advance_quest(self.0, player, quest)
    }

    /// Sends a player to a point of a zone, or to its spawn, as a portal would. If there is no
    /// room, the player stays, and no event comes.
    pub fn transfer(
        &mut self,
        player: EntityId,
        zone: &str,
        at: Option<Spot>,
    ) -> Result<(), Refusal> {
        effects::send(self.0, &[player], zone, at, None)
    }

    /// Likewise sends these players into one new instance, whatever their parties.
    pub fn send_to_instance(
        &mut self,
        players: &[EntityId],
        zone: &str,
        at: Option<Spot>,
    ) -> Result<(), Refusal> {
        let together = Together::Once(self.0.rng.random());
        effects::send(self.0, players, zone, at, Some(together))
    }

    /// Likewise into the instance that has this [`key`](Self::key), on any node. It opens if need be.
    pub fn join_instance(
        &mut self,
        players: &[EntityId],
        zone: &str,
        key: &str,
        at: Option<Spot>,
    ) -> Result<(), Refusal> {
        require_key(key)?;
        effects::send(self.0, players, zone, at, Some(Together::Key(key.to_owned())))
    }
}

/// To the map.
impl Zone<'_> {
    /// Adds an NPC of `npcs.toml`, which does not respawn.
    pub fn spawn(&mut self, npc: &str, position: [f32; 2]) -> Result<EntityId, Refusal> {
        self.spawn_at(npc, position)
    }

    /// Likewise, at a point that may have a height.
    pub fn spawn_at(&mut self, npc: &str, spot: impl Into<Spot>) -> Result<EntityId, Refusal> {
        let floor = self.0.facts.scene.require_floor(spot.into(), None)?;
        spawning::spawn_npc(self.0, NewNpc::new(npc, floor, Origin::Loose))
    }

    /// Removes an NPC with no death, or a chest, loot or an object. What the map has comes back: an
    /// NPC as after a death, and the rest with the next reload.
    pub fn despawn(&mut self, entity: EntityId) -> Result<(), Refusal> {
        effects::despawn(self.0, entity)
    }

    /// Switches the NPC and node spawns of this name. Off, they take away what they keep.
    pub fn set_spawner(&mut self, name: &str, is_on: bool) -> Result<(), Refusal> {
        scenery::set_spawner(self.0, name, is_on)
    }

    /// Opens or shuts the doors of this name. Whoever stands in one that shuts is put beside it.
    pub fn set_door(&mut self, name: &str, is_open: bool) -> Result<(), Refusal> {
        scenery::set_door(self.0, name, is_open)
    }

    /// Rolls a table of `loot.toml` onto the ground, for `owner` first. `None` if it gave nothing.
    pub fn drop_loot(
        &mut self,
        table: &str,
        position: impl Into<Spot>,
        owner: Option<EntityId>,
    ) -> Result<Option<EntityId>, Refusal> {
        scenery::drop_loot(self.0, table, position.into(), owner)
    }

    /// Puts down a chest that refills from a table of `loot.toml`.
    pub fn place_chest(
        &mut self,
        table: &str,
        name: &str,
        position: impl Into<Spot>,
    ) -> Result<EntityId, Refusal> {
        scenery::place_chest(self.0, table, name, position.into())
    }
}

/// Words. Chat has 1 to 500 characters.
impl Zone<'_> {
    /// Pushes `S_Custom` to a player.
    pub fn send(&mut self, player: EntityId, kind: &str, body: &[u8]) {
        let player = self.0.facts.scene.resolve(player);
        self.0.bus.push(player, &SCustom { kind: kind.to_owned(), body: body.to_vec() });
    }

    /// Has an entity speak to those nearby.
    pub fn say(&mut self, entity: EntityId, text: &str) -> Result<(), Refusal> {
        chat::say_aloud(self.0.facts.existing(entity)?, text, &self.0.facts, &mut self.0.bus)
    }

    /// Shows one player an announcement.
    pub fn tell(&mut self, player: EntityId, text: &str) -> Result<(), Refusal> {
        chat::announce(vec![self.0.facts.player(player)?], text, &mut self.0.bus)
    }

    /// Shows one to all in this layer.
    pub fn announce(&mut self, text: &str) -> Result<(), Refusal> {
        chat::announce(self.0.facts.players.ids().collect(), text, &mut self.0.bus)
    }

    /// Shows one to every player of the world.
    pub fn announce_to_world(&mut self, text: &str) -> Result<(), Refusal> {
        names::require_plain_text(text)?;
        self.0.topics.send(Output::Announce(text.to_owned()), &self.0.facts.clock, &mut self.0.bus)
    }

    /// Gives [`Event::Published`](crate::Event::Published) to each running layer, on any node, that
    /// has subscribed to `topic`. It comes at most once, and is not stored.
    pub fn publish(&mut self, topic: &str, body: &str) -> Result<(), Refusal> {
        let output = Output::Publish(Publication::new(topic, body)?);
        self.0.topics.send(output, &self.0.facts.clock, &mut self.0.bus)
    }

    /// For as long as the layer runs.
    pub fn subscribe(&mut self, topic: &str) -> Result<(), Refusal> {
        self.0.topics.subscribe(topic, &mut self.0.bus)
    }
}
