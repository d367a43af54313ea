//! One zone's bodies, and the step that moves them.

mod body;

use std::collections::VecDeque;
use std::sync::Arc;

pub(crate) use body::{Body, Intent, MotionNews};

use crate::base::{EntityId, EntityMap};
use crate::content::ZoneTemplate;

/// A request in flight may still name a removed entity, so its id rests before it returns.
const ID_REST_SECONDS: u64 = 10;

pub(crate) struct World {
    pub(crate) zone: Arc<ZoneTemplate>,
    pub(crate) tick: u64,
    pub(crate) bodies: EntityMap<Body>,
    /// Each with the tick from which it may be used again.
    resting_ids: VecDeque<(u64, EntityId)>,
}

impl World {
    pub(crate) fn new(zone: Arc<ZoneTemplate>) -> Self {
        Self { zone, tick: 0, bodies: EntityMap::default(), resting_ids: VecDeque::new() }
    }

    pub(crate) fn spawn(&mut self, body: Body) -> EntityId {
        let id = match self.resting_ids.front() {
            Some(&(from_tick, id)) if from_tick <= self.tick => {
                self.resting_ids.pop_front();
                id
            }
            _ => EntityId(self.bodies.id_limit().max(1) as u32),
        };
        self.bodies.insert(id, body);
        id
    }

    pub(crate) fn remove(&mut self, id: EntityId) -> Option<Body> {
        let body = self.bodies.remove(id)?;
        self.resting_ids
            .push_back((self.tick + ID_REST_SECONDS * u64::from(self.zone.tick_hz), id));
        Some(body)
    }

    /// Advances one tick, and returns who walked into which of the zone's portals.
    pub(crate) fn step(&mut self) -> Vec<(EntityId, usize)> {
        self.tick += 1;
        let (zone, tick) = (&*self.zone, self.tick);
        let bodies = self.bodies.iter_mut();
        bodies.filter_map(|(id, body)| Some((id, body.step(zone, tick)?))).collect()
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
