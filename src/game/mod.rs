//! One zone's game, with no socket, clock or database: messages and receipts in, outputs out.

mod character;
mod containers;
mod inventory;
mod merchants;
mod operations;
mod requests;
mod trade;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use rand::SeedableRng;
use zoneline_proto::{EntityKind, Framed, SZoneEntered, frame};

pub(crate) use character::{Character, Fields, Save, Vitals};

use crate::base::{EntityId, EntityMap, ErrorCode, Refusal, Rng, Vec2, ZoneId, require};
use crate::content::{Content, Fixture};
use crate::items::{GroundItem, Transaction};
use crate::world::{Body, World};
use containers::Container;
use operations::Job;
use trade::Trade;

/// What the game asks of whoever runs it.
pub(crate) enum Output {
    Frame(EntityId, Vec<u8>),
    /// Run this, and hand the receipt to [`Game::settle`] for the same player.
    Transact(EntityId, Transaction),
    /// The player has stopped in the zone's portal of this index.
    Portal(EntityId, usize),
    /// The player's requests need wait no longer.
    Resume(EntityId),
    Kick(EntityId, Refusal),
}

/// Where an arriving player appears.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Entrance {
    /// The character's own position if that is in this zone and open, or else the spawn.
    Resume,
    /// Where this portal of that zone leads.
    Portal(ZoneId, usize),
}

struct Player {
    character: Character,
    /// The one transaction in flight.
    job: Option<Job>,
    trade: Option<u64>,
    /// On the way out: inputs are dropped, and nobody can start dealing with the player.
    frozen: bool,
}

pub(crate) struct Game {
    pub(crate) world: World,
    content: Arc<Content>,
    players: EntityMap<Box<Player>>,
    fixtures: BTreeMap<EntityId, Fixture>,
    containers: BTreeMap<EntityId, Container>,
    trades: BTreeMap<u64, Trade>,
    rng: Rng,
    now_ms: u64,
    outputs: VecDeque<Output>,
}

impl Game {
    pub(crate) fn new(
        content: Arc<Content>,
        zone: ZoneId,
        ground: Vec<GroundItem>,
        seed: u64,
    ) -> Self {
        let zone = content.zone(zone).clone();
        let mut game = Self {
            world: World::new(zone.clone()),
            content,
            players: EntityMap::default(),
            fixtures: BTreeMap::new(),
            containers: BTreeMap::new(),
            trades: BTreeMap::new(),
            rng: Rng::seed_from_u64(seed),
            now_ms: 0,
            outputs: VecDeque::new(),
        };
        for placed in &zone.fixtures {
            let kind = match placed.fixture {
                Fixture::Vendor(_) => EntityKind::Vendor,
                Fixture::Bank => EntityKind::Bank,
                Fixture::Chest(_) => EntityKind::Chest,
            };
            let id = game.world.spawn(Body::new(kind, placed.name.clone(), placed.position, &zone));
            if let Fixture::Chest(table) = &placed.fixture {
                game.containers.insert(id, Container::chest(table.clone()));
            }
            game.fixtures.insert(id, placed.fixture.clone());
        }
        ground.into_iter().for_each(|dropped| game.show_dropped(dropped));
        game
    }

    /// Sets the Unix time. Ticks cannot stand in for it, since an empty zone has none.
    pub(crate) fn set_time(&mut self, now_ms: u64) {
        self.now_ms = now_ms;
    }

    pub(crate) fn next_output(&mut self) -> Option<Output> {
        self.outputs.pop_front()
    }

    pub(crate) fn step(&mut self) {
        for (player, portal) in self.world.step() {
            self.outputs.push_back(Output::Portal(player, portal));
        }
        self.expire_loot();
    }

    pub(crate) fn join(&mut self, mut character: Character, entrance: Entrance) -> EntityId {
        let zone = self.world.zone.clone();
        let settings = &self.content.settings.characters;
        let Vitals { zone: last_zone, position, health } = &character.vitals;
        let position = match entrance {
            Entrance::Resume if *last_zone == zone.name && zone.terrain.is_open(*position) => {
                *position
            }
            Entrance::Resume => zone.point_in(&zone.spawn, &mut self.rng),
            Entrance::Portal(from, portal) => {
                zone.point_in(&self.content.zone(from).portals[portal].arrival, &mut self.rng)
            }
        };
        let mut body = Body::new(EntityKind::Player, character.name.clone(), position, &zone);
        (body.speed, body.max_health) = (settings.speed, settings.max_health);
        body.health = settings.max_health.min(*health);
        let id = self.world.spawn(body);

        character.visit += 1;
        character.vitals.zone.clone_from(&zone.name);
        self.players
            .insert(id, Box::new(Player { character, job: None, trade: None, frozen: false }));
        self.send(id, 0, &self.zone_entered(id));
        id
    }

    /// The player must be settled.
    pub(crate) fn leave(&mut self, id: EntityId) -> Option<Character> {
        self.freeze(id);
        self.refresh_vitals(id);
        self.world.remove(id);
        Some(self.players.remove(id)?.character)
    }

    /// Stops a player who is about to leave.
    pub(crate) fn freeze(&mut self, id: EntityId) {
        self.players[id].frozen = true;
        self.world.bodies[id].intend(crate::world::Intent::Rest);
        self.cancel_trades_of(id);
    }

    pub(crate) fn thaw(&mut self, id: EntityId) {
        self.players[id].frozen = false;
    }

    /// The fields that the database lacks, if any. The player must be settled: otherwise this
    /// could overwrite what the transaction in flight stores.
    pub(crate) fn save(&mut self, id: EntityId) -> Option<Save> {
        self.refresh_vitals(id);
        self.players[id].character.save()
    }

    pub(crate) fn character_mut(&mut self, id: EntityId) -> &mut Character {
        &mut self.players[id].character
    }

    pub(crate) fn push_inventory(&mut self, id: EntityId) {
        self.send(id, 0, &self.players[id].character.inventory.snapshot());
    }

    fn refresh_vitals(&mut self, id: EntityId) {
        let (body, vitals) = (&self.world.bodies[id], &mut self.players[id].character.vitals);
        (vitals.position, vitals.health) = (body.position, body.health);
    }

    fn send(&mut self, to: EntityId, request_id: u32, message: &impl Framed) {
        let mut bytes = Vec::with_capacity(frame::HEADER_BYTES + message.encoded_len());
        frame::encode(&mut bytes, request_id, message);
        self.outputs.push_back(Output::Frame(to, bytes));
    }

    fn require_reach(&self, player: EntityId, target: EntityId) -> Result<(), Refusal> {
        let reach = self.content.settings.characters.reach;
        require(self.world.can_reach(player, target, reach), ErrorCode::OutOfRange, "out of reach")
    }

    fn position(&self, id: EntityId) -> Vec2 {
        self.world.bodies[id].position
    }

    fn zone_entered(&self, id: EntityId) -> SZoneEntered {
        let (zone, body) = (&self.world.zone, &self.world.bodies[id]);
        let portals = zone.portals.iter().map(|portal| zoneline_proto::Portal {
            zone: self.content.zone(portal.target).name.clone(),
            area: Some(portal.shape.bounds.to_wire()),
        });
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
            portals: portals.collect(),
        }
    }
}
