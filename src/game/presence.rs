//! Players entering a zone, waiting in it, and leaving it.

use std::collections::{BTreeMap, VecDeque};

use zoneline_content::ZoneTemplate;
use zoneline_model::{EntityId, Rng, Vec2, ZoneId};
use zoneline_proto::{EntityKind, SZoneEntered};

use super::{Character, Event, Game, Player, Vitals};
use crate::world::Body;

/// Where an arriving player appears.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Entrance {
    /// The character's own position if that is in this zone and open, or else the spawn.
    Resume,
    /// This point if it is open, or else the spawn.
    At(Vec2),
    Spawn,
}

impl Entrance {
    /// `own` is where the arriving one last stood in this zone.
    pub(crate) fn point(self, zone: &ZoneTemplate, own: Option<Vec2>, rng: &mut Rng) -> Vec2 {
        let wanted = match self {
            Self::Resume => own,
            Self::At(point) => Some(point),
            Self::Spawn => None,
        };
        let open = wanted.filter(|&point| zone.terrain.is_open(point));
        open.unwrap_or_else(|| zone.point_in(&zone.spawn, rng))
    }
}

impl Game {
    pub(crate) fn join(&mut self, mut character: Character, entrance: Entrance) -> EntityId {
        let zone = self.world.zone.clone();
        let Vitals { zone: last_zone, position, health } = character.vitals.clone();
        let position =
            entrance.point(&zone, Some(position).filter(|_| last_zone == zone.name), &mut self.rng);
        let id = self.world.spawn(Body::new(
            EntityKind::Player,
            character.name.clone(),
            position,
            &zone,
        ));
        self.conditions
            .insert(id, std::mem::take(&mut character.condition).shifted(self.clock_ms()));
        character.visit += 1;
        character.vitals.zone.clone_from(&zone.name);
        let is_new_here = !std::mem::replace(&mut character.has_seen_inventory, true);
        let player = Player {
            character,
            job: None,
            errands: VecDeque::new(),
            shots: VecDeque::new(),
            quests: BTreeMap::new(),
            private_npcs: Vec::new(),
            party: None,
            trade: None,
            frozen: false,
        };
        self.players.insert(id, Box::new(player));
        self.refresh_stats(id);
        self.world.bodies[id].start_with_health(health);
        self.send(id, 0, &self.zone_entered(id));
        if is_new_here {
            self.push_inventory(id);
        }
        self.resume_quests(id);
        self.announce(Event::Entered { player: id });
        self.dispatch_events();
        id
    }

    /// The player's client is gone: the character stands, and deals with nobody.
    pub(crate) fn stand_by(&mut self, id: EntityId) {
        self.stop(id);
        self.cancel_trades_of(id);
    }

    /// Tells a client that knows nothing all that it would hear on entering the game.
    pub(crate) fn catch_up(&mut self, id: EntityId) {
        self.players[id].character.visit += 1;
        self.world.bodies[id].input_sequence = 0;
        self.send(id, 0, &self.zone_entered(id));
        self.push_inventory(id);
        self.show_quests_again(id);
        self.mark_sheet(id);
        self.dispatch_events();
    }

    /// Where a portal of this zone leads.
    pub(crate) fn beyond(&mut self, portal: usize) -> (ZoneId, Entrance) {
        let portal = &self.world.zone.portals[portal];
        let target = self.content.zone(portal.target);
        (target.id, Entrance::At(target.point_in(&portal.arrival, &mut self.rng)))
    }

    /// The player must be settled.
    pub(crate) fn leave(&mut self, id: EntityId) -> Option<Character> {
        self.freeze(id);
        self.announce(Event::Leaving { player: id });
        self.dispatch_events();
        self.dismiss_summons_of(id);
        self.players[id].private_npcs.clone().into_iter().for_each(|npc| self.remove_npc(npc));
        self.clear_private_loot(id);
        self.forget_player(id);
        self.stale_sheets.remove(&id);
        self.refresh_vitals(id);
        self.world.remove(id);
        let condition = self.conditions.remove(id)?.shifted(-self.clock_ms());
        let mut character = self.players.remove(id)?.character;
        character.condition = condition;
        Some(character)
    }

    /// Stops a player who is about to leave.
    pub(crate) fn freeze(&mut self, id: EntityId) {
        self.players[id].frozen = true;
        self.stand_by(id);
    }

    pub(super) fn is_frozen(&self, id: EntityId) -> bool {
        self.players.get(id).is_some_and(|player| player.frozen)
    }

    pub(crate) fn thaw(&mut self, id: EntityId) {
        self.players[id].frozen = false;
    }

    fn zone_entered(&self, id: EntityId) -> SZoneEntered {
        let (zone, body) = (&self.world.zone, &self.world.bodies[id]);

        SZoneEntered {
            zone: zone.name.clone(),
            visit: self.players[id].character.visit,
            tick: self.world.tick,
            tick_hz: zone.tick_hz,
            you: Some(body.to_wire(id)),
            speed: body.speed,
            view_radius: zone.view_radius,
            bounds: Some(zone.terrain.bounds.to_wire()),
            wall_runs: zone.wall_runs.clone(),
            portals: self.portals(),
            layer: self.layer,
            pvp: zone.pvp,
        }
    }
}
