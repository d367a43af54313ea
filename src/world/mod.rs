//! One zone's bodies, and the step that moves them.

mod body;
mod grid;

use std::collections::VecDeque;
use std::sync::Arc;

use zoneline_content::ZoneTemplate;
use zoneline_model::{EntityId, EntityMap};

use grid::Grid;

pub(crate) use body::{Body, Intent, MotionNews};

/// A request in flight may still name a removed entity, so its id rests before it returns.
const ID_REST_SECONDS: u64 = 10;

pub(crate) struct World {
    pub(crate) zone: Arc<ZoneTemplate>,
    pub(crate) tick: u64,
    pub(crate) bodies: EntityMap<Body>,
    /// Where the bodies were at the last `index`. Some may be gone since.
    pub(crate) grid: Grid,
    /// Nothing moved, changed, came or went between the last two calls of `index`.
    pub(crate) is_quiet: bool,
    is_disturbed: bool,
    /// Each with the tick from which it may be used again.
    resting_ids: VecDeque<(u64, EntityId)>,
}

impl World {
    pub(crate) fn new(zone: Arc<ZoneTemplate>) -> Self {
        Self {
            zone,
            tick: 0,
            bodies: EntityMap::default(),
            grid: Grid::default(),
            is_quiet: false,
            is_disturbed: true,
            resting_ids: VecDeque::new(),
        }
    }

    pub(crate) fn spawn(&mut self, mut body: Body) -> EntityId {
        // Later than any motion of an earlier holder of the id, which a client may still remember.
        body.motion.start_tick = self.tick;
        let id = match self.resting_ids.front() {
            Some(&(from_tick, id)) if from_tick <= self.tick => {
                self.resting_ids.pop_front();
                id
            }
            _ => EntityId(self.bodies.id_limit().max(1) as u32),
        };
        self.bodies.insert(id, body);
        self.is_disturbed = true;
        id
    }

    pub(crate) fn remove(&mut self, id: EntityId) -> Option<Body> {
        let body = self.bodies.remove(id)?;
        self.is_disturbed = true;
        self.resting_ids
            .push_back((self.tick + ID_REST_SECONDS * u64::from(self.zone.tick_hz), id));
        Some(body)
    }

    /// Takes an edited zone. If `is_redrawn`, every observer must be told of everything anew.
    pub(crate) fn adopt(&mut self, zone: Arc<ZoneTemplate>, is_redrawn: bool) {
        if is_redrawn {
            self.bodies.iter_mut().for_each(|(_, body)| body.rebase(&zone, self.tick));
        }
        (self.zone, self.is_disturbed) = (zone, true);
    }

    /// Advances one tick, and returns who walked into which of the zone's portals.
    pub(crate) fn step(&mut self) -> Vec<(EntityId, usize)> {
        self.tick += 1;
        let (zone, tick) = (&*self.zone, self.tick);
        let restless = self
            .bodies
            .iter_mut()
            .filter(|(_, body)| body.is_restless())
            .inspect(|_| self.is_disturbed = true);
        restless.filter_map(|(id, body)| Some((id, body.step(zone, tick)?))).collect()
    }

    /// Brings the grid up to date. Call it last in each tick.
    pub(crate) fn index(&mut self) {
        self.is_quiet = !std::mem::take(&mut self.is_disturbed);
        if !self.is_quiet {
            let positions = self.bodies.iter().map(|(id, body)| (id, body.position));
            self.grid.rebuild(self.zone.terrain.bounds, self.zone.view_radius, positions);
        }
    }

    /// Whether the body will still be moving after the next tick.
    pub(crate) fn is_under_way(&self, id: EntityId) -> bool {
        self.bodies[id].is_under_way(&self.zone, self.tick)
    }

    /// A player's own NPC sees, and is seen by, only that player and its other NPCs.
    pub(crate) fn is_visible_to(&self, id: EntityId, observer: EntityId) -> bool {
        let (Some(body), Some(watcher)) = (self.bodies.get(id), self.bodies.get(observer)) else {
            return false;
        };
        body.audience == watcher.audience
            || body.audience == Some(observer)
            || watcher.audience == Some(id)
    }

    /// Whether `to` is within `range` of `from`, with no wall between them.
    pub(crate) fn can_reach(&self, from: EntityId, to: EntityId, range: f32) -> bool {
        let (Some(from), Some(to)) = (self.bodies.get(from), self.bodies.get(to)) else {
            return false;
        };
        from.position.distance(to.position) <= range
            && self.zone.terrain.obstruction(from.position, to.position).is_none()
    }
}
