//! The actions that take time, and the moving that they need. Players and NPCs share them.

mod route;

use alloc::collections::BTreeMap;

use serde::Serialize;
use zoneline_content::Content;
use zoneline_model::prelude::*;
use zoneline_model::{EntityId, ErrorCode, Refusal, Vec3, require};
use zoneline_space::Waypoint;

use crate::action::Action;
use crate::bus::Bus;
use crate::clock::Clock;
use crate::door::PathSearch;
use crate::scene::{Intent, Scene};
use route::{NO_PATH, Route};

const FOLLOW_DISTANCE: f32 = 1.5;

#[derive(Default, Serialize)]
pub(crate) struct Activities {
    running: BTreeMap<EntityId, Activity>,
}

#[derive(Serialize)]
pub(crate) struct Activity {
    actor: EntityId,
    action: Action,
    route: Route,
    /// The floor that a walk to a point means. It is chosen once, since it depends on the start.
    goal: Option<Vec3>,
    /// When the present spell of work is done.
    due_ms: Option<i64>,
}

impl Activities {
    pub(crate) fn action(&self, id: EntityId) -> Option<&Action> {
        Some(&self.running.get(&id)?.action)
    }

    /// Those that need a look. A walk to a fixed point needs none until it nears its next waypoint.
    pub(crate) fn due(&self, scene: &Scene) -> Vec<EntityId> {
        let is_coasting = |activity: &Activity| {
            activity.action.destination().is_some() && scene.is_under_way(activity.actor)
        };
        self.running
            .values()
            .filter(|activity| !is_coasting(activity))
            .map(|activity| activity.actor)
            .collect()
    }

    /// Replaces what its actor was doing.
    pub(crate) fn put(&mut self, activity: Activity) {
        self.running.insert(activity.actor, activity);
    }

    /// Leaves the body moving as it is.
    pub(crate) fn take(&mut self, id: EntityId) -> Option<Activity> {
        self.running.remove(&id)
    }

    pub(crate) fn stop(&mut self, id: EntityId, scene: &mut Scene) {
        self.take(id);
        scene[id].intend(Intent::Rest);
    }

    /// The body stands, and its activity finds its way anew when it goes on.
    pub(crate) fn pause(&mut self, id: EntityId, scene: &mut Scene) {
        self.running
            .get_mut(&id)
            .into_iter()
            .for_each(|it| (it.route, it.due_ms) = Default::default());
        scene[id].intend(Intent::Rest);
    }

    pub(crate) fn path_found(&mut self, search: PathSearch, waypoints: Option<Vec<Waypoint>>) {
        if let Some(activity) = self.running.get_mut(&search.entity) {
            activity.route.path_found(search, waypoints);
        }
    }
}

impl Activity {
    pub(crate) fn new(actor: EntityId, action: Action) -> Self {
        Self { actor, action, route: Route::default(), goal: None, due_ms: None }
    }

    pub(crate) fn actor(&self) -> EntityId {
        self.actor
    }

    pub(crate) fn action(&self) -> &Action {
        &self.action
    }

    /// One tick of an action that is only moving. Returns whether it is done.
    pub(crate) fn travel(
        &mut self,
        content: &Content,
        scene: &mut Scene,
        bus: &mut Bus,
    ) -> Result<bool, Refusal> {
        let (id, route) = (self.actor, &mut self.route);
        if let Some(spot) = self.action.destination() {
            let (terrain, own) = (&scene.zone().terrain, scene[id].footing().z);
            // An edit of the level may have moved it.
            self.goal = self
                .goal
                .filter(|&goal| terrain.is_open(goal))
                .or_else(|| terrain.floor_for(spot, Some(own)));
            return route.walk(id, self.goal.ok_or(NO_PATH)?, scene, bus);
        }
        match self.action {
            Action::Follow(target) => {
                route.close_in(id, target, FOLLOW_DISTANCE, scene, bus).map(|_| false)
            }
            Action::Orbit { target, radius } => {
                route.orbit(id, target, radius, scene, bus).map(|()| false)
            }
            Action::UsePortal(ref zone) => {
                let portal = nearest_portal(id, zone, content, scene)?;
                scene[id].arm_portals();
                // Entering the portal ends the activity, so arriving means that it did not work.
                let has_arrived = route.walk(id, portal, scene, bus)?;
                require(!has_arrived, ErrorCode::NoPath, "the portal did not open").map(|()| false)
            }
            _ => Ok(true),
        }
    }

    /// One tick of getting within `range` of `target`. Returns whether it is there.
    pub(crate) fn close_in(
        &mut self,
        target: EntityId,
        range: f32,
        scene: &mut Scene,
        bus: &mut Bus,
    ) -> Result<bool, Refusal> {
        self.route.close_in(self.actor, target, range, scene, bus)
    }

    /// One tick of work that takes `seconds`. Returns whether it is done, and then starts over.
    pub(crate) fn work(&mut self, seconds: f64, may_finish: bool, clock: &Clock) -> bool {
        self.due_ms.get_or_insert(clock.game_ms_after(seconds));
        self.due_ms.take_if(|due_ms| *due_ms <= clock.game_ms() && may_finish).is_some()
    }
}

fn nearest_portal(
    id: EntityId,
    zone: &str,
    content: &Content,
    scene: &Scene,
) -> Result<Vec3, Refusal> {
    let here = scene[id].position();
    let portals =
        scene.zone().portals.iter().filter(|portal| content.zone(portal.target).name == zone);
    let centres =
        portals.map(|portal| portal.shape.centre).filter(|_| scene[id].audience().is_none());
    let nearest = centres.min_by(|a, b| a.distance(here).total_cmp(&b.distance(here)));
    nearest.ok_or(Refusal::fixed(ErrorCode::NoPath, "no portal here leads there"))
}
