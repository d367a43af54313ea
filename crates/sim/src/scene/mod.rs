//! One layer's bodies: where they are, who can see or reach whom, and the step that moves them.

mod body;
mod departures;
mod footwork;
mod grid;
mod ids;
mod intent;
mod motions;
mod properties;
mod status;
mod trail;

use alloc::sync::Arc;
use core::mem;
use core::ops::{Index, IndexMut};

use serde::Serialize;
use zoneline_content::ZoneTemplate;
use zoneline_model::prelude::*;
use zoneline_model::{
    CharacterId, EntityId, EntityMap, ErrorCode, Rect, Refusal, Spot, Vec2, Vec3, require,
};
use zoneline_proto::EntityKind;

use departures::Departures;
use ids::Ids;

pub use body::{Body, MotionNews};
pub use departures::Sighting;
pub(crate) use grid::Grid;
pub use intent::Intent;

/// The share of the view radius within which things are heard.
pub(crate) const EARSHOT: f32 = 0.5;
const ID_REST_SECONDS: u64 = 10;

#[derive(Serialize)]
pub struct Scene {
    #[serde(skip)]
    zone: Arc<ZoneTemplate>,
    tick: u64,
    bodies: EntityMap<Body>,
    ids: Ids,
    players: usize,
    /// Where the bodies were at the last `index`. Some may be gone since.
    #[serde(skip)]
    grid: Grid,
    /// Only rules ask about these, so the stock game keeps none.
    #[serde(skip)]
    departures: Option<Departures>,
    /// For how long bodies remember their motions.
    trail_ticks: u32,
    is_quiet: bool,
    is_disturbed: bool,
}

impl Scene {
    pub fn new(zone: Arc<ZoneTemplate>) -> Self {
        let (bodies, ids, grid) = Default::default();
        Self {
            zone,
            tick: 0,
            bodies,
            ids,
            players: 0,
            grid,
            departures: None,
            trail_ticks: 0,
            is_quiet: false,
            is_disturbed: true,
        }
    }

    pub fn zone(&self) -> &Arc<ZoneTemplate> {
        &self.zone
    }

    pub fn tick(&self) -> u64 {
        self.tick
    }

    pub fn bodies(&self) -> &EntityMap<Body> {
        &self.bodies
    }

    pub fn get(&self, id: EntityId) -> Option<&Body> {
        self.bodies.get(id)
    }

    /// Also for an entity that has only just gone.
    pub fn name_of(&self, id: EntityId) -> Option<&str> {
        self.get(id).map(Body::name).or_else(|| self.ids.last_name(id))
    }

    pub(crate) fn remember_departures(&mut self) {
        self.departures.get_or_insert_default();
    }

    pub(crate) fn remove_player(&mut self, id: EntityId, character: CharacterId) {
        self.remove(id);
        self.departures.iter_mut().for_each(|departures| departures.note_character(id, character));
    }

    pub(crate) fn last_seen(&self, id: EntityId) -> Option<Sighting> {
        self.get(id).map(Body::sighting).or_else(|| self.departures.as_ref()?.get(id).cloned())
    }

    /// Where a body stands who is put at `spot`, coming from the height `own`.
    pub(crate) fn require_floor(&self, spot: Spot, own: Option<f32>) -> Result<Vec3, Refusal> {
        let floor = self.zone.terrain.floor_for(spot, own);
        floor.ok_or(Refusal::fixed(ErrorCode::InvalidArgument, "nothing can stand there"))
    }

    /// Whether a route leads from one body to the other.
    pub(crate) fn is_connected(&self, from: EntityId, to: EntityId) -> bool {
        self.zone.terrain.is_connected(self[from].footing(), self[to].footing())
    }

    /// Nothing moved, changed, came or went between the last two calls of `index`.
    pub fn is_quiet(&self) -> bool {
        self.is_quiet
    }

    pub(crate) fn grid(&self) -> &Grid {
        &self.grid
    }

    /// Pins a number from outside to whoever has it now, so that it can be kept.
    pub(crate) fn resolve(&self, id: impl Into<EntityId>) -> EntityId {
        let id = id.into();
        self.bodies.entry(id).map_or(id, |(holder, _)| holder)
    }

    /// Only `audience` can see it, if that is set.
    pub fn spawn(
        &mut self,
        kind: EntityKind,
        name: String,
        position: Vec3,
        audience: Option<EntityId>,
    ) -> EntityId {
        let id = self.ids.issue(self.tick);
        debug_assert!(!self.bodies.contains(id.number().into()), "the number is taken");
        self.bodies.insert(id, Body::new(kind, name, position, audience, &self.zone, self.tick));
        self.players += usize::from(kind == EntityKind::Player);
        self.is_disturbed = true;
        id
    }

    pub fn remove(&mut self, id: EntityId) {
        let id = self.resolve(id);
        let Some(body) = self.bodies.remove(id) else { return };
        self.players -= usize::from(body.kind() == EntityKind::Player);
        self.is_disturbed = true;
        let free_at = self.tick + ID_REST_SECONDS * u64::from(self.zone.tick_hz);
        self.departures.iter_mut().for_each(|departures| departures.note(id, body.sighting()));
        self.ids.take_back(id, body.into_name(), free_at);
    }

    /// With no players there are no ticks, so the rest of ids goes by the clock.
    pub(crate) fn set_time(&mut self, steady_ms: u64) {
        self.ids.set_time(steady_ms);
        if self.players == 0 {
            self.ids.free_those_gone_for(ID_REST_SECONDS * 1000);
        }
    }

    /// Takes an edited zone. If `is_redrawn`, every observer must be told of everything anew.
    pub(crate) fn replace_zone(&mut self, zone: Arc<ZoneTemplate>, is_redrawn: bool) {
        if is_redrawn {
            self.bodies.iter_mut().for_each(|(_, body)| body.rebase(&zone, self.tick));
        }
        (self.zone, self.is_disturbed) = (zone, true);
    }

    /// Observers see it at the new place from the next tick.
    pub(crate) fn teleport(&mut self, id: EntityId, position: Vec3) {
        self.bodies[id].teleport(position, &self.zone);
    }

    /// After a door over `area` has opened or shut.
    pub(crate) fn follow_door(&mut self, area: Rect) {
        let actors = self.bodies.iter_mut().filter(|(_, body)| body.can_act());
        actors.for_each(|(_, body)| body.follow_door(area, &self.zone));
    }

    /// The dead stay dead.
    pub(crate) fn heal(&mut self, id: EntityId, amount: u32) {
        if let Some(body) = self.bodies.get_mut(id).filter(|body| body.health() > 0) {
            body.set_health(body.health().saturating_add(amount));
        }
    }

    pub(crate) fn keep_trails(&mut self, ticks: u32) {
        self.trail_ticks = ticks;
    }

    /// Advances one tick, and returns who walked into which of the zone's portals.
    pub fn step(&mut self) -> Vec<(EntityId, usize)> {
        self.tick += 1;
        let (zone, tick, trail_ticks) = (&*self.zone, self.tick, self.trail_ticks);
        let restless = self
            .bodies
            .iter_mut()
            .filter(|(_, body)| body.is_restless())
            .inspect(|_| self.is_disturbed = true);
        restless.filter_map(|(id, body)| Some((id, body.step(zone, tick, trail_ticks)?))).collect()
    }

    /// Brings the grid up to date. Call it last in each tick.
    pub fn index(&mut self) {
        self.is_quiet = !mem::take(&mut self.is_disturbed);
        if !self.is_quiet {
            let positions = self.bodies.iter().map(|(id, body)| (id, body.position().truncate()));
            self.grid.rebuild(self.zone.terrain.bounds(), self.zone.view_radius, positions);
        }
    }

    pub(crate) fn is_alive(&self, id: EntityId) -> bool {
        self.get(id).is_some_and(|body| body.health() > 0)
    }

    /// Whether the body will still be moving after the next tick.
    pub(crate) fn is_under_way(&self, id: EntityId) -> bool {
        self[id].is_under_way(&self.zone, self.tick)
    }

    /// A player's own NPC sees, and is seen by, only that player, its pets and its other NPCs.
    pub(crate) fn is_visible_to(&self, id: EntityId, observer: EntityId) -> bool {
        let (Some(body), Some(watcher)) = (self.get(id), self.get(observer)) else { return false };
        body.audience() == watcher.audience()
            || body.audience() == Some(watcher.owner().unwrap_or(observer))
            || watcher.audience() == Some(body.owner().unwrap_or(id))
    }

    pub(crate) fn distance(&self, from: EntityId, to: EntityId) -> f32 {
        self[from].position().distance(self[to].position())
    }

    /// Whether `to` is within `range` of `from`, with no wall between them.
    pub(crate) fn can_reach(&self, from: EntityId, to: EntityId, range: f32) -> bool {
        let [Some(from), Some(to)] = [from, to].map(|id| self.get(id).map(Body::position)) else {
            return false;
        };
        from.distance(to) <= range && self.zone.terrain.obstruction(from, to).is_none()
    }

    /// Where `target` is, if `id` could have it in view.
    pub(crate) fn sighted(&self, id: EntityId, target: EntityId) -> Result<Vec3, Refusal> {
        let is_there =
            |body: &&Body| id != target && !body.is_leaving() && self.is_visible_to(target, id);
        let position = self.get(target).filter(is_there).ok_or(Refusal::NO_SUCH_ENTITY)?.footing();
        require(
            self.distance(id, target) <= self.farthest_sight(),
            ErrorCode::OutOfRange,
            "out of sight",
        )?;
        Ok(position)
    }

    /// A little more than the view, since what is leaving a view lingers in it.
    pub(crate) fn farthest_sight(&self) -> f32 {
        self.zone.view_radius * 1.25
    }

    /// What `id` could see within `radius`, the nearest first.
    pub(crate) fn nearby(&self, id: EntityId, radius: f32) -> Vec<EntityId> {
        let Some(centre) = self.get(id).map(Body::position) else { return Vec::new() };
        let around = self.grid.within(centre.truncate(), radius);
        let mut found: Vec<_> =
            around.filter(|&other| other != id && self.is_visible_to(other, id)).collect();
        found.sort_by_cached_key(|&other| {
            (self[other].position().distance_squared(centre).to_bits(), other)
        });
        found
    }

    /// All that is near a point now, or was up to `seconds` ago, and some that is not.
    pub(crate) fn perhaps_within(
        &self,
        point: Vec3,
        radius: f32,
        seconds: f32,
    ) -> impl Iterator<Item = EntityId> {
        const TOP_SPEED: f32 = 50.0;
        // The grid is a tick old.
        let slack = TOP_SPEED * (seconds + 1.0 / self.zone.tick_hz as f32);
        self.grid.within(point.truncate(), radius + slack).filter(|&id| self.bodies.contains(id))
    }

    pub(crate) fn within_earshot(&self, place: Vec3) -> impl Iterator<Item = EntityId> {
        self.grid.within(place.truncate(), self.zone.view_radius * EARSHOT)
    }

    /// A point at `offset` from an entity, or as far towards it as the walls allow.
    pub(crate) fn beside(&self, id: EntityId, offset: Vec2) -> Vec3 {
        self.near(self[id].footing(), offset)
    }

    pub(crate) fn near(&self, here: Vec3, offset: Vec2) -> Vec3 {
        let terrain = &self.zone.terrain;
        let wanted = here.truncate() + offset;
        let is_beside = |floor: &Vec3| {
            (floor.z - here.z).abs() <= offset.length() && terrain.is_connected(here, *floor)
        };
        let floor = terrain.floor_for(wanted.into(), Some(here.z)).filter(is_beside);
        floor.unwrap_or_else(|| terrain.step(here, wanted).end)
    }
}

impl Index<EntityId> for Scene {
    type Output = Body;

    fn index(&self, id: EntityId) -> &Body {
        &self.bodies[id]
    }
}

impl IndexMut<EntityId> for Scene {
    fn index_mut(&mut self, id: EntityId) -> &mut Body {
        &mut self.bodies[id]
    }
}
