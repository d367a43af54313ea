//! What players and NPCs do with their bodies. Both go through `act`.

use zoneline_model::{EntityId, ErrorCode, Refusal, Vec2, require};
use zoneline_proto::SActionEnded;

use super::navigation::Route;
use super::{Game, Zone};
use crate::world::Intent;

const FOLLOW_DISTANCE: f32 = 1.5;
/// How far off its circle an orbit may be, as a share of the radius.
const ORBIT_SLACK: f32 = 0.15;
/// How far round the circle a body aims while it closes in, in radians.
const ORBIT_LEAD: f32 = 0.4;

/// Something to do with a body.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Action {
    /// Stands still.
    Stop,
    /// Walks to a point, around walls.
    MoveTo([f32; 2]),
    /// Keeps close to an entity.
    Follow(EntityId),
    /// Circles an entity.
    Orbit { target: EntityId, radius: f32 },
    /// Closes in, and strikes whenever a weapon is ready.
    Attack(EntityId),
    /// One blow with each weapon that is ready. It leaves the present action running.
    Strike(EntityId),
    /// Casts a spell at once. It leaves the present action running.
    Cast { spell: String, target: EntityId },
    /// Works a resource node until it is empty.
    Gather(EntityId),
    /// Walks into the nearest portal to the zone of this name.
    UsePortal(String),
}

/// An action that takes time.
pub(super) struct Activity {
    pub(super) action: Action,
    pub(super) route: Route,
    /// When the next unit is gathered.
    pub(super) due_ms: Option<i64>,
}

impl Game {
    pub(super) fn act(&mut self, id: EntityId, action: Action) -> Result<(), Refusal> {
        self.require_able(id)?;
        self.setup.clone().rules.allow(&Zone(self), id, &action)?;
        match action {
            Action::Strike(target) => return self.strike(id, target),
            Action::Cast { spell, target } => return self.cast(id, &spell, target),
            Action::Stop => {
                self.stop(id);
                return Ok(());
            }
            _ => {}
        }
        let mut activity = Activity { action, route: Route::default(), due_ms: None };
        // The first move is made now, so that what cannot begin is refused and ends nothing.
        let is_done = self.advance(id, &mut activity)?;
        self.world.bodies[id].takes_portals =
            self.npcs.get(id).is_none() || matches!(activity.action, Action::UsePortal(_));
        self.activities.insert(id, activity);
        if is_done {
            self.end_activity(id, Ok(()));
        }
        Ok(())
    }

    pub(super) fn stop(&mut self, id: EntityId) {
        self.activities.remove(&id);
        self.world.bodies[id].intend(Intent::Rest);
    }

    pub(super) fn require_able(&self, id: EntityId) -> Result<(), Refusal> {
        self.conditions.get(id).ok_or(Refusal::NO_SUCH_ENTITY)?;
        require(self.world.bodies[id].health > 0, ErrorCode::Dead, "the dead cannot do that")?;
        require(!self.is_frozen(id), ErrorCode::WrongState, "leaving the zone")
    }

    pub(super) fn drive_activities(&mut self) {
        // A walk to a fixed point needs no attention until the body nears its next waypoint.
        let is_coasting = |id, activity: &Activity| {
            matches!(activity.action, Action::MoveTo(_)) && self.world.is_under_way(id)
        };
        let due: Vec<_> = self
            .activities
            .iter()
            .filter(|&(&id, activity)| !is_coasting(id, activity))
            .map(|(&id, _)| id)
            .collect();
        for id in due {
            let Some(mut activity) = self.activities.remove(&id) else { continue };
            match self.advance(id, &mut activity) {
                Ok(false) => drop(self.activities.insert(id, activity)),
                end => self.end_activity(id, end.map(drop)),
            }
        }
    }

    fn end_activity(&mut self, id: EntityId, result: Result<(), Refusal>) {
        let had_arrived = result.is_ok() && !self.world.is_under_way(id);
        self.activities.remove(&id);
        if !had_arrived {
            self.world.bodies[id].intend(Intent::Rest);
        }
        match self.npcs.get_mut(id) {
            Some(npc) => npc.mind.action_ended = Some(result.is_ok()),
            None => {
                let (code, message) = result
                    .err()
                    .map(|refusal| (refusal.code().into(), refusal.to_string()))
                    .unwrap_or_default();
                self.send(id, 0, &SActionEnded { code, message });
            }
        }
    }

    /// One tick of an activity. Returns whether it is done.
    fn advance(&mut self, id: EntityId, activity: &mut Activity) -> Result<bool, Refusal> {
        let Activity { action, route, due_ms } = activity;
        match *action {
            Action::MoveTo(point) => self.walk(id, route, point.into()),
            Action::Follow(target) => {
                self.close_in(id, route, target, FOLLOW_DISTANCE).map(|_| false)
            }
            Action::Orbit { target, radius } => {
                self.orbit(id, route, target, radius).map(|()| false)
            }
            Action::Attack(target) => self.press_attack(id, route, target),
            Action::Gather(node) => self.work_node(id, route, due_ms, node),
            Action::UsePortal(ref zone) => {
                let portal = self.portal_to(id, zone)?;
                // Entering the portal ends the activity, so arriving means that it did not work.
                self.world.bodies[id].arm_portals();
                require(
                    !self.walk(id, route, portal)?,
                    ErrorCode::NoPath,
                    "the portal did not open",
                )
                .map(|()| false)
            }
            Action::Stop | Action::Strike(_) | Action::Cast { .. } => Ok(true),
        }
    }

    fn portal_to(&self, id: EntityId, name: &str) -> Result<Vec2, Refusal> {
        let here = self.position(id);
        let portals = self
            .world
            .zone
            .portals
            .iter()
            .filter(|portal| self.content.zone(portal.target).name == name);
        let centres = portals
            .map(|portal| portal.shape.bounds.centre())
            .filter(|_| self.world.bodies[id].audience.is_none());
        let nearest = centres.min_by(|a, b| a.distance(here).total_cmp(&b.distance(here)));
        nearest.ok_or(Refusal::fixed(ErrorCode::NoPath, "no portal here leads there"))
    }

    /// On the circle it is one arc, which observers hear of once.
    fn orbit(
        &mut self,
        id: EntityId,
        route: &mut Route,
        target: EntityId,
        radius: f32,
    ) -> Result<(), Refusal> {
        require(
            (0.5..=1e5).contains(&radius),
            ErrorCode::InvalidArgument,
            "the radius is out of range",
        )?;
        let centre = self.sighted(id, target)?;
        let body = &mut self.world.bodies[id];
        let outward = body.next_position() - centre;
        let is_circling = route.is_idle() && body.is_on_an_arc();
        let slack = radius * ORBIT_SLACK * if is_circling { 1.0 } else { 0.5 };
        if (outward.length() - radius).abs() > slack {
            let ahead = Vec2::from_angle(ORBIT_LEAD).rotate(outward.normalize_or(Vec2::X));
            return self.walk(id, route, centre + ahead * radius).map(drop);
        }
        if !is_circling {
            *route = Route::default();
            body.intend(Intent::Steer {
                heading: outward.perp().to_angle(),
                throttle: 1.0,
                turn_rate: body.speed / outward.length(),
            });
        }
        Ok(())
    }
}
