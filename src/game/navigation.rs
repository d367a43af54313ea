//! Getting a body to a place. A way around walls is asked for, and never waited for.

use zoneline_model::{EntityId, ErrorCode, Refusal, Vec2, require};
use zoneline_space::is_clear;

use super::{Game, Output};
use crate::world::Intent;

const ARRIVED: f32 = 0.1;
/// A goal that has moved by this much, or by a fifth of its distance, needs a new plan.
const GOAL_DRIFT: f32 = 0.75;
const MAX_PLANS: u8 = 4;
const NO_PATH: Refusal = Refusal::fixed(ErrorCode::NoPath, "there is no way there");

/// A request for `world::find_path`.
pub(crate) struct Search {
    pub(crate) entity: EntityId,
    pub(crate) from: Vec2,
    pub(crate) to: Vec2,
    ticket: u64,
}

#[derive(Default)]
pub(super) struct Route {
    goal: Option<Vec2>,
    /// The next one is last.
    waypoints: Vec<Vec2>,
    /// The search whose answer is still to come.
    ticket: Option<u64>,
    /// How many plans have been made for this goal.
    plans: u8,
    is_fresh: bool,
}

impl Route {
    pub(super) fn is_idle(&self) -> bool {
        self.goal.is_none()
    }
}

impl Game {
    /// Takes the answer to an [`Output::FindPath`]. One that is no longer wanted is dropped.
    pub(crate) fn path_found(&mut self, search: &Search, waypoints: Option<Vec<Vec2>>) {
        let Some(route) =
            self.activities.get_mut(&search.entity).map(|activity| &mut activity.route)
        else {
            return;
        };
        if route.ticket.take_if(|ticket| *ticket == search.ticket).is_some() {
            route.plans = if waypoints.is_some() { route.plans } else { MAX_PLANS };
            (route.waypoints, route.is_fresh) = (waypoints.unwrap_or_default(), true);
        }
    }

    /// One tick of walking to `goal`. Returns whether the body is there.
    pub(super) fn walk(
        &mut self,
        id: EntityId,
        route: &mut Route,
        goal: Vec2,
    ) -> Result<bool, Refusal> {
        if route.ticket.is_some() {
            return Ok(false);
        }
        let here = self.world.bodies[id].next_position();
        let has_drifted = route
            .goal
            .is_none_or(|old| old.distance(goal) > GOAL_DRIFT.max(here.distance(goal) / 5.0));
        if has_drifted {
            route.plans = 0;
            self.plan(id, route, here, goal)?;
        } else if route.waypoints.is_empty() && !self.world.is_under_way(id) {
            if here.distance(goal) <= ARRIVED {
                return Ok(true);
            }
            // A body that is held in place has not failed to find the way.
            route.plans =
                route.plans.min(if self.world.bodies[id].speed > 0.0 { MAX_PLANS } else { 0 });
            self.plan(id, route, here, goal)?;
        }
        let needs_waypoint = std::mem::take(&mut route.is_fresh) || !self.world.is_under_way(id);
        if let Some(waypoint) = route.waypoints.pop_if(|_| needs_waypoint) {
            self.world.bodies[id].restart(Intent::MoveTo(waypoint));
        }
        Ok(false)
    }

    /// Walks until `target` is within `range` and in sight, then stands. Returns whether it is.
    pub(super) fn close_in(
        &mut self,
        id: EntityId,
        route: &mut Route,
        target: EntityId,
        range: f32,
    ) -> Result<bool, Refusal> {
        let goal = self.sighted(id, target)?;
        if self.world.can_reach(id, target, range) {
            *route = Route::default();
            self.world.bodies[id].intend(Intent::Rest);
            return Ok(true);
        }
        self.walk(id, route, goal).map(|_| false)
    }

    /// Where `target` is, if `id` could have it in view.
    pub(super) fn sighted(&self, id: EntityId, target: EntityId) -> Result<Vec2, Refusal> {
        let is_there =
            id != target && !self.is_frozen(target) && self.world.is_visible_to(target, id);
        let position = self
            .world
            .bodies
            .get(target)
            .filter(|_| is_there)
            .ok_or(Refusal::NO_SUCH_ENTITY)?
            .position;
        let is_in_view = position.distance(self.position(id)) <= self.world.zone.view_radius * 1.25;
        require(is_in_view, ErrorCode::OutOfRange, "out of sight")?;
        Ok(position)
    }

    /// What `id` could see within `radius`, the nearest first.
    pub(super) fn nearby(&self, id: EntityId, radius: f32) -> Vec<EntityId> {
        let Some(centre) = self.world.bodies.get(id).map(|body| body.position) else {
            return Vec::new();
        };
        let mut found: Vec<_> = self
            .world
            .grid
            .within(centre, radius)
            .filter(|&other| other != id && self.world.is_visible_to(other, id))
            .collect();
        found.sort_by_cached_key(|&other| {
            (self.position(other).distance_squared(centre).to_bits(), other)
        });
        found
    }

    fn plan(
        &mut self,
        id: EntityId,
        route: &mut Route,
        from: Vec2,
        to: Vec2,
    ) -> Result<(), Refusal> {
        let terrain = &self.world.zone.terrain;
        if route.plans == MAX_PLANS || !terrain.is_connected(from, to) {
            return Err(NO_PATH);
        }
        *route = Route { goal: Some(to), plans: route.plans + 1, ..Route::default() };
        if is_clear(terrain, from, to) {
            (route.waypoints, route.is_fresh) = (vec![to], true);
        } else {
            self.searches += 1;
            route.ticket = Some(self.searches);
            self.world.bodies[id].intend(Intent::Rest);
            self.outputs.push_back(Output::FindPath(Search {
                entity: id,
                from,
                to,
                ticket: self.searches,
            }));
        }
        Ok(())
    }
}
