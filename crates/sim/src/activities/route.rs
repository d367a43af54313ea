//! Getting a body to a place. A way around walls is asked for, and never waited for.

use core::mem;

use serde::Serialize;
use zoneline_model::prelude::*;
use zoneline_model::{EntityId, ErrorCode, Refusal, Vec2, Vec3, require};
use zoneline_space::Waypoint;

use crate::bus::Bus;
use crate::door::{Output, PathSearch};
use crate::scene::{Intent, Scene};

const ARRIVED: f32 = 0.1;
/// No two floors are nearer to each other.
const SAME_FLOOR: f32 = 0.5;
/// A goal that has moved by this much, or by a fifth of its distance, needs a new plan.
const GOAL_DRIFT: f32 = 0.75;
const MAX_PLANS: u8 = 4;
/// How far off its circle an orbit may be, as a share of the radius.
const ORBIT_SLACK: f32 = 0.15;
/// How far round the circle a body aims while it closes in, in radians.
const ORBIT_LEAD: f32 = 0.4;
pub(super) const NO_PATH: Refusal = Refusal::fixed(ErrorCode::NoPath, "there is no way there");

#[derive(Default, Serialize)]
pub(super) struct Route {
    goal: Option<Vec3>,
    /// The next one is last.
    waypoints: Vec<Waypoint>,
    /// The search whose answer is still to come.
    awaited: Option<PathSearch>,
    /// How many plans have been made for this goal.
    plans: u8,
    is_fresh: bool,
}

impl Route {
    /// An answer that is no longer wanted is dropped.
    pub(super) fn path_found(&mut self, search: PathSearch, waypoints: Option<Vec<Waypoint>>) {
        if self.awaited.take_if(|awaited| *awaited == search).is_some() {
            self.plans = match waypoints.as_ref().and_then(|all| all.first()) {
                None => MAX_PLANS,
                // It is one leg of a long route.
                Some(last) if last.at != search.to => 0,
                Some(_) => self.plans,
            };
            (self.waypoints, self.is_fresh) = (waypoints.unwrap_or_default(), true);
        }
    }

    /// One tick of walking to `goal`. Returns whether the body is there.
    pub(super) fn walk(
        &mut self,
        id: EntityId,
        goal: Vec3,
        scene: &mut Scene,
        bus: &mut Bus,
    ) -> Result<bool, Refusal> {
        if self.awaited.is_some() || scene[id].is_on_a_link() {
            return Ok(false);
        }
        let here = scene[id].next_position();
        let has_arrived = here.truncate().distance(goal.truncate()) <= ARRIVED
            && (here.z - goal.z).abs() < SAME_FLOOR;
        // A body that is held in place has not failed to find the way.
        if scene[id].speed() == 0.0 && !has_arrived {
            return Ok(false);
        }
        let search = PathSearch { entity: id, from: here, to: goal };
        if self
            .goal
            .is_none_or(|old| old.distance(goal) > GOAL_DRIFT.max(here.distance(goal) / 5.0))
        {
            self.plans = 0;
            self.plan(search, scene, bus)?;
        } else if self.waypoints.is_empty() && !scene.is_under_way(id) {
            if has_arrived {
                return Ok(true);
            }
            self.plan(search, scene, bus)?;
        }
        let needs_waypoint = mem::take(&mut self.is_fresh) || !scene.is_under_way(id);
        let is_at_its_start =
            |end| scene.zone().terrain.level().is_some_and(|level| level.has_link(here, end));
        match self.waypoints.pop_if(|_| needs_waypoint) {
            Some(Waypoint { at, is_over_a_link: false }) => {
                scene[id].restart(Intent::MoveTo(at.truncate()))
            }
            Some(Waypoint { at, .. }) if is_at_its_start(at) => {
                scene[id].restart(Intent::Cross(at))
            }
            // A door has shut on the way there.
            Some(_) => self.waypoints.clear(),
            None => {}
        }
        Ok(false)
    }

    /// Walks until `target` is within `range` and in sight, then stands. Returns whether it is.
    pub(super) fn close_in(
        &mut self,
        id: EntityId,
        target: EntityId,
        range: f32,
        scene: &mut Scene,
        bus: &mut Bus,
    ) -> Result<bool, Refusal> {
        let goal = scene.sighted(id, target)?;
        if scene.can_reach(id, target, range) {
            *self = Self::default();
            scene[id].intend(Intent::Rest);
            return Ok(true);
        }
        self.walk(id, goal, scene, bus).map(|_| false)
    }

    /// On the circle it is one arc, which observers hear of once.
    pub(super) fn orbit(
        &mut self,
        id: EntityId,
        target: EntityId,
        radius: f32,
        scene: &mut Scene,
        bus: &mut Bus,
    ) -> Result<(), Refusal> {
        require(
            (0.5..=1e5).contains(&radius),
            ErrorCode::InvalidArgument,
            "the radius is out of range",
        )?;
        let centre = scene.sighted(id, target)?;
        let body = &mut scene[id];
        let outward = (body.next_position() - centre).truncate();
        let is_circling = self.goal.is_none() && body.is_on_an_arc();
        let slack = radius * ORBIT_SLACK * if is_circling { 1.0 } else { 0.5 };
        if (outward.length() - radius).abs() > slack {
            let ahead = Vec2::from_angle(ORBIT_LEAD).rotate(outward.normalize_or(Vec2::X));
            let goal = scene
                .zone()
                .terrain
                .floor_for((centre.truncate() + ahead * radius).into(), Some(centre.z));
            return self.walk(id, goal.ok_or(NO_PATH)?, scene, bus).map(drop);
        }
        if !is_circling {
            *self = Self::default();
            let (heading, turn_rate) = (outward.perp().to_angle(), body.speed() / outward.length());
            body.intend(Intent::Steer { heading, throttle: 1.0, turn_rate });
        }
        Ok(())
    }

    fn plan(
        &mut self,
        search: PathSearch,
        scene: &mut Scene,
        bus: &mut Bus,
    ) -> Result<(), Refusal> {
        let (terrain, PathSearch { entity, from, to }) = (&scene.zone().terrain, search);
        if self.plans == MAX_PLANS || !terrain.is_connected(from, to) {
            return Err(NO_PATH);
        }
        *self = Self { goal: Some(to), plans: self.plans + 1, ..Self::default() };
        if terrain.is_clear(from, to) {
            (self.waypoints, self.is_fresh) = (vec![Waypoint::on_foot(to)], true);
        } else {
            self.awaited = Some(search);
            scene[entity].intend(Intent::Rest);
            bus.output(Output::FindPath(search));
        }
        Ok(())
    }
}
