//! One zone's game, with no socket, clock or database: messages and receipts in, outputs out.

mod actions;
mod ai;
mod api;
mod baggage;
mod character;
mod chat;
mod combat;
mod containers;
mod events;
mod exchange;
mod inventory;
mod merchants;
mod navigation;
mod nodes;
mod npcs;
mod operations;
mod presence;
mod quests;
mod reload;
mod requests;
mod rules;
mod stats;
mod trade;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, VecDeque};
use std::sync::Arc;

use rand::SeedableRng;
use zoneline_content::{Content, Fixture, PlacedFixture, ZoneTemplate};
use zoneline_model::{
    EntityId, EntityMap, ErrorCode, GroundItem, Meter, Refusal, Rng, TemplateId, Transaction, Vec2,
    ZoneId, require,
};
use zoneline_proto::{EntityKind, Framed, frame};

use crate::world::{Body, World};
use containers::Container;
use operations::InFlight;
use trade::Trade;

pub use actions::Action;
pub use api::Zone;
#[cfg(test)]
pub(crate) use character::Fields;
pub(crate) use character::{Character, Save, Ticket, Vitals, Whereabouts};
pub(crate) use chat::{Social, require_plain_text, take_airtime};
pub use events::Event;
pub use exchange::Exchange;
pub(crate) use navigation::Search;
pub(crate) use npcs::Migrant;
pub(crate) use presence::Entrance;
pub use rules::{Hit, QuestStep, Rules, Setup};

/// What the game asks of whoever runs it.
pub(crate) enum Output {
    Frame(EntityId, Vec<u8>),
    /// One frame for many players, which can wait for the tick's writes.
    Broadcast(Vec<EntityId>, Vec<u8>),
    /// Run this, and hand the receipt to [`Game::settle`] for the same player.
    Transact(EntityId, Transaction),
    /// The player has stopped in the zone's portal of this index.
    Portal(EntityId, usize),
    /// The player's requests need wait no longer.
    Resume(EntityId),
    Kick(EntityId, Refusal),
    /// An NPC has left through the portal of this index, for [`Game::immigrate`] behind it.
    Emigrate(Migrant, usize),
    /// Search, and hand the result to [`Game::path_found`].
    FindPath(Search),
    /// Carry this out, and answer the player's request of this id.
    Social(EntityId, u32, Social),
}

struct Player {
    character: Character,
    /// The one transaction in flight.
    job: Option<InFlight>,
    /// The server's own transactions, which go first when that one ends.
    errands: VecDeque<exchange::Errand>,
    /// Ammunition that is shot but not yet debited.
    shots: VecDeque<TemplateId>,
    quests: BTreeMap<String, quests::Run>,
    private_npcs: Vec<EntityId>,
    party: Option<u64>,
    trade: Option<u64>,
    /// On the way out: inputs are dropped, and nobody can start dealing with the player.
    frozen: bool,
}

/// Which copy of which zone a game is, and what it starts with.
pub(crate) struct Opening {
    pub(crate) content: Arc<Content>,
    pub(crate) setup: Arc<Setup>,
    pub(crate) zone: ZoneId,
    pub(crate) layer: u32,
    pub(crate) ground: Vec<GroundItem>,
    pub(crate) seed: u64,
}

/// Every table is ordered, and all chance comes from `rng`: the same inputs give the same game.
pub(crate) struct Game {
    pub(crate) world: World,
    content: Arc<Content>,
    setup: Arc<Setup>,
    layer: u32,
    players: EntityMap<Box<Player>>,
    npcs: EntityMap<Box<npcs::Npc>>,
    /// Of every player and NPC.
    conditions: EntityMap<stats::Condition>,
    activities: BTreeMap<EntityId, actions::Activity>,
    awake: Vec<EntityId>,
    summoned: Vec<EntityId>,
    nodes: BTreeMap<EntityId, nodes::Node>,
    fixtures: BTreeMap<EntityId, Fixture>,
    containers: BTreeMap<EntityId, Container>,
    trades: BTreeMap<u64, Trade>,
    deadlines: BinaryHeap<Reverse<(u64, npcs::Deadline)>>,
    happenings: VecDeque<events::Happening>,
    stale_sheets: BTreeSet<EntityId>,
    searches: u64,
    /// Of what is said nearby, or to the zone.
    open_chat: Meter,
    rng: Rng,
    now_ms: u64,
    /// The tick at which the present tick rate began, and the zone's own time then.
    clock_origin: (u64, i64),
    outputs: VecDeque<Output>,
}

/// Spreads the entities' regular chores evenly over the ticks.
#[derive(Clone, Copy)]
struct Cadence {
    phase: u32,
    tick_hz: u32,
}

impl Cadence {
    fn of(world: &World) -> Self {
        Self {
            phase: (world.tick % u64::from(world.zone.tick_hz)) as u32,
            tick_hz: world.zone.tick_hz,
        }
    }

    fn is_second_of(self, id: EntityId) -> bool {
        (self.phase + id.0).is_multiple_of(self.tick_hz)
    }

    /// Includes the entity's second.
    fn is_quarter_second_of(self, id: EntityId) -> bool {
        (self.phase + id.0) * 4 % self.tick_hz < 4
    }
}

impl Game {
    pub(crate) fn new(Opening { content, setup, zone, layer, ground, seed }: Opening) -> Self {
        let zone = content.zone(zone).clone();
        let mut game = Self {
            world: World::new(zone.clone()),
            content,
            setup,
            layer,
            players: EntityMap::default(),
            npcs: EntityMap::default(),
            conditions: EntityMap::default(),
            activities: BTreeMap::new(),
            awake: Vec::new(),
            summoned: Vec::new(),
            nodes: BTreeMap::new(),
            fixtures: BTreeMap::new(),
            containers: BTreeMap::new(),
            trades: BTreeMap::new(),
            deadlines: BinaryHeap::new(),
            happenings: VecDeque::new(),
            stale_sheets: BTreeSet::new(),
            searches: 0,
            open_chat: Meter::default(),
            rng: Rng::seed_from_u64(seed),
            now_ms: 0,
            clock_origin: (0, 0),
            outputs: VecDeque::new(),
        };
        zone.fixtures.iter().for_each(|placed| game.place_fixture(placed));
        for (index, spawner) in zone.spawners.iter().enumerate() {
            (0..spawner.count).for_each(|_| game.spawn_from(index));
        }
        ground.into_iter().for_each(|dropped| game.show_dropped(dropped));
        game.world.index();
        game
    }

    /// Sets the Unix time. Ticks cannot stand in for it, since an empty zone has none.
    pub(crate) fn set_time(&mut self, now_ms: u64) {
        self.now_ms = now_ms;
    }

    /// The zone's own time, for fights and quests. It passes only in ticks.
    fn clock_ms(&self) -> i64 {
        let (tick, ms) = self.clock_origin;
        ms + ((self.world.tick - tick) * 1000 / u64::from(self.world.zone.tick_hz)).cast_signed()
    }

    pub(crate) fn next_output(&mut self) -> Option<Output> {
        self.outputs.pop_front()
    }

    pub(crate) fn step(&mut self) {
        for (id, portal) in self.world.step() {
            self.activities.remove(&id);
            if self.players.get(id).is_some() {
                self.outputs.push_back(Output::Portal(id, portal));
            } else if self.npcs.get(id).is_some() {
                self.emigrate(id, portal);
            }
        }
        self.meet_deadlines();
        self.drive_activities();
        self.dispatch_events();
        self.run_minds();
        self.attend_to_players();
        self.dispatch_events();
        self.expire_loot();
        for player in std::mem::take(&mut self.stale_sheets) {
            self.broadcast(vec![player], &self.sheet(player));
        }
        self.world.index();
    }

    fn attend_to_players(&mut self) {
        let cadence = Cadence::of(&self.world);
        let due: Vec<_> = self
            .players
            .iter()
            .map(|(id, _)| id)
            .filter(|&id| cadence.is_quarter_second_of(id))
            .collect();
        for id in due {
            self.expire_buffs(id);
            if !self.content.quests.is_empty() {
                self.advance_quests(id, None);
            }
            if cadence.is_second_of(id) {
                self.regenerate(id);
                self.wake_around(id);
            }
        }
    }

    fn place_fixture(&mut self, placed: &PlacedFixture) {
        let kind = match placed.fixture {
            Fixture::Vendor(_) => EntityKind::Vendor,
            Fixture::Bank => EntityKind::Bank,
            Fixture::Chest(_) => EntityKind::Chest,
        };
        let body = Body::new(kind, placed.name.clone(), placed.position, &self.world.zone);
        let id = self.world.spawn(body);
        if let Fixture::Chest(table) = &placed.fixture {
            self.containers.insert(id, Container::chest(table.clone()));
        }
        self.fixtures.insert(id, placed.fixture.clone());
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

    pub(crate) fn portals(&self) -> Vec<zoneline_proto::Portal> {
        portals(&self.content, &self.world.zone)
    }

    pub(crate) fn character(&self, id: EntityId) -> &Character {
        &self.players[id].character
    }

    pub(crate) fn push_inventory(&mut self, id: EntityId) {
        self.send(id, 0, &self.players[id].character.inventory.snapshot());
    }

    fn refresh_vitals(&mut self, id: EntityId) {
        let (body, vitals) = (&self.world.bodies[id], &mut self.players[id].character.vitals);
        (vitals.position, vitals.health) = (body.next_position(), body.health);
    }

    fn send(&mut self, to: EntityId, request_id: u32, message: &impl Framed) {
        self.outputs.push_back(Output::Frame(to, frame::to_bytes(request_id, message)));
    }

    fn broadcast(&mut self, to: Vec<EntityId>, message: &impl Framed) {
        if !to.is_empty() {
            self.outputs.push_back(Output::Broadcast(to, frame::to_bytes(0, message)));
        }
    }

    fn require_reach(&self, player: EntityId, target: EntityId) -> Result<(), Refusal> {
        let reach = self.content.characters.reach;
        require(self.world.can_reach(player, target, reach), ErrorCode::OutOfRange, "out of reach")
    }

    fn position(&self, id: EntityId) -> Vec2 {
        self.world.bodies[id].position
    }
}

/// A zone's portals, as clients hear of them.
fn portals(content: &Content, zone: &ZoneTemplate) -> Vec<zoneline_proto::Portal> {
    let portals = zone.portals.iter().map(|portal| zoneline_proto::Portal {
        zone: content.zone(portal.target).name.clone(),
        area: Some(portal.shape.bounds.to_wire()),
        instanced: content.zone(portal.target).instanced,
    });
    portals.collect()
}
