//! A body: where it is, where it wants to go, and what observers have yet to hear of it.

use core::mem;

use serde::Serialize;
use zoneline_content::ZoneTemplate;
use zoneline_model::prelude::*;
use zoneline_model::{EntityId, Rect, Vec2, Vec3};
use zoneline_proto::{Entity, EntityKind, Health, Motion, Status};
use zoneline_space::Level;

use super::departures::Sighting;
use super::footwork::{Footwork, Stride};
use super::intent::Intent;
use super::motions::{as_numbers, place_at, standing, walk_to};
use super::properties::Properties;
use super::status::ShownStatus;
use super::trail::Trail;

/// Each short-form turn builds on the last, so a full motion now and then stops rounding drift.
const MAX_TURNS_IN_A_ROW: u8 = 64;
/// Less than the narrowest portal, so that no speed jumps one.
const PORTAL_PROBE_STEP: f32 = 0.4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub enum MotionNews {
    #[default]
    None,
    /// Only the heading changed.
    Turned,
    Replaced,
}

#[derive(Serialize)]
pub struct Body {
    #[serde(skip)]
    kind: EntityKind,
    name: String,
    position: Vec3,
    #[serde(serialize_with = "as_numbers")]
    motion: Motion,
    speed: f32,
    health: u32,
    max_health: u32,
    hostile: bool,
    /// The one player who can see it, if it is private.
    audience: Option<EntityId>,
    /// The player whose pet or escort it is.
    owner: Option<EntityId>,
    takes_portals: bool,
    /// On the way out: its inputs are dropped, and nobody can start dealing with it.
    is_leaving: bool,
    /// The sequence number of the last input.
    input_sequence: u32,
    /// What the last step changed.
    motion_news: MotionNews,
    health_news: bool,
    health_changed: bool,
    intent: Intent,
    intent_changed: bool,
    has_jumped: bool,
    /// Where it will be at the next tick, already checked against the walls.
    next_position: Option<Vec3>,
    footwork: Footwork,
    turns_in_a_row: u8,
    /// A portal works only for a body that was outside of it a moment ago.
    in_portal: bool,
    properties: Option<Box<Properties>>,
    /// It only repeats what other parts of the game know.
    #[serde(skip)]
    status: Option<Box<ShownStatus>>,
    #[serde(skip)]
    trail: Trail,
}

impl Body {
    pub(super) fn new(
        kind: EntityKind,
        name: String,
        position: Vec3,
        audience: Option<EntityId>,
        zone: &ZoneTemplate,
        tick: u64,
    ) -> Self {
        Self {
            kind,
            name,
            position,
            // Later than any motion of an earlier holder of the number, which a client may remember.
            motion: standing(position, 0.0, tick),
            speed: 0.0,
            health: 0,
            max_health: 0,
            hostile: false,
            audience,
            is_leaving: false,
            takes_portals: kind == EntityKind::Player,
            has_jumped: false,
            input_sequence: 0,
            motion_news: MotionNews::None,
            health_news: false,
            health_changed: false,
            intent: Intent::Rest,
            intent_changed: false,
            next_position: None,
            footwork: Footwork::default(),
            turns_in_a_row: 0,
            in_portal: portal_at(zone, position).is_some(),
            properties: None,
            owner: None,
            status: None,
            trail: Trail::default(),
        }
    }

    pub fn kind(&self) -> EntityKind {
        self.kind
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn position(&self) -> Vec3 {
        self.position
    }

    pub fn motion(&self) -> &Motion {
        &self.motion
    }

    pub fn speed(&self) -> f32 {
        self.speed
    }

    pub fn health(&self) -> u32 {
        self.health
    }

    pub fn max_health(&self) -> u32 {
        self.max_health
    }

    pub fn audience(&self) -> Option<EntityId> {
        self.audience
    }

    pub fn owner(&self) -> Option<EntityId> {
        self.owner
    }

    pub(crate) fn set_owner(&mut self, owner: Option<EntityId>) {
        self.owner = owner;
    }

    /// `None` if it has never had one.
    pub fn status(&self) -> Option<&Status> {
        self.status.as_ref().map(|shown| shown.status())
    }

    pub(crate) fn has_status_news(&self) -> bool {
        self.status.as_ref().is_some_and(|shown| shown.is_news())
    }

    pub(crate) fn set_status(&mut self, status: Status) {
        if self.status.is_some() || status != Status::default() {
            self.status.get_or_insert_default().set(status);
        }
    }

    /// Where it was at a recent tick, which may have a fraction.
    pub(crate) fn position_at(&self, tick: f64, tick_hz: u32) -> Vec3 {
        place_at(self.trail.motion_at(tick, &self.motion), tick, tick_hz)
    }

    pub fn is_leaving(&self) -> bool {
        self.is_leaving
    }

    pub fn input_sequence(&self) -> u32 {
        self.input_sequence
    }

    pub fn motion_news(&self) -> MotionNews {
        self.motion_news
    }

    pub fn health_news(&self) -> bool {
        self.health_news
    }

    /// Whether it is a player or an NPC.
    pub fn can_act(&self) -> bool {
        matches!(self.kind, EntityKind::Player | EntityKind::Npc)
    }

    /// Where it is, or will be once a teleport has shown.
    pub(crate) fn landing(&self) -> Vec3 {
        if self.has_jumped { self.next_position() } else { self.position }
    }

    /// Where it stands, or on a link, where it will land.
    pub(crate) fn footing(&self) -> Vec3 {
        if self.footwork.is_in_the_air() { self.next_footing() } else { self.position }
    }

    /// Likewise, at the next tick.
    pub(crate) fn next_footing(&self) -> Vec3 {
        self.footwork.link_end().unwrap_or(self.next_position())
    }

    pub(crate) fn is_on_a_link(&self) -> bool {
        self.footwork.link_end().is_some()
    }

    pub(crate) fn intent(&self) -> Intent {
        self.intent
    }

    /// Whether it has an intent that its next step has yet to take up.
    pub(crate) fn has_new_intent(&self) -> bool {
        self.intent_changed
    }

    /// Where `intent` would take it, or for steering, in a second.
    pub(crate) fn goal_of(&self, intent: Intent) -> Option<Vec2> {
        match intent {
            Intent::Steer { heading, throttle, .. } if throttle > 0.0 => {
                Some(self.position.truncate() + Vec2::from_angle(heading) * self.speed * throttle)
            }
            Intent::MoveTo(point) => Some(point),
            Intent::Cross(end) => Some(end.truncate()),
            Intent::Rest | Intent::Steer { .. } => None,
        }
    }

    pub(crate) fn properties(&self) -> Option<&Properties> {
        self.properties.as_deref()
    }

    pub(crate) fn properties_mut(&mut self) -> &mut Properties {
        self.properties.get_or_insert_default()
    }

    pub(super) fn sighting(&self) -> Sighting {
        Sighting {
            kind: self.kind,
            name: self.name.clone(),
            position: self.landing().into(),
            character_id: None,
        }
    }

    /// One that a door has shut on is put at its nearest side. One that it had stopped walks on.
    pub(super) fn follow_door(&mut self, door: Rect, zone: &ZoneTemplate) {
        let (here, terrain) = (self.landing(), &zone.terrain);
        let around =
            Rect { min: door.min - terrain.door_gap(), max: door.max + terrain.door_gap() };
        let is_aloft = self.is_on_a_link() || self.footwork.is_in_the_air();
        let footing = if is_aloft { self.next_footing() } else { here };
        let step = self
            .next_position
            .filter(|_| !is_aloft)
            .map(|next| terrain.step(here, next.truncate()));
        if !terrain.is_open(footing) {
            self.teleport(terrain.step_aside(footing, door).unwrap_or(zone.spawn.centre), zone);
        } else if let Some(stop) = step.filter(|step| step.is_blocked) {
            (self.next_position, self.intent_changed, self.has_jumped) =
                (Some(stop.end), true, true);
        } else if matches!(self.intent, Intent::Steer { .. }) && around.contains(here.truncate()) {
            self.intent_changed = true;
        }
    }

    pub(super) fn into_name(self) -> String {
        self.name
    }

    pub(crate) fn is_hostile(&self) -> bool {
        self.hostile
    }

    pub(crate) fn set_hostile(&mut self, hostile: bool) {
        self.hostile = hostile;
    }

    pub(crate) fn set_takes_portals(&mut self, takes_portals: bool) {
        self.takes_portals = takes_portals;
    }

    pub(crate) fn set_leaving(&mut self, is_leaving: bool) {
        self.is_leaving = is_leaving;
    }

    pub(crate) fn set_input_sequence(&mut self, input_sequence: u32) {
        self.input_sequence = input_sequence;
    }

    /// Takes effect at the next tick. Repeating the present intent changes nothing.
    pub fn intend(&mut self, intent: Intent) {
        self.intent_changed |= intent != self.intent;
        self.intent = intent;
    }

    /// As `intend`, but starts the motion afresh even if the intent is the same.
    pub(crate) fn restart(&mut self, intent: Intent) {
        (self.intent, self.intent_changed) = (intent, true);
    }

    /// Observers see it at the new place from the next tick.
    pub(super) fn teleport(&mut self, position: Vec3, zone: &ZoneTemplate) {
        (self.next_position, self.has_jumped, self.footwork) =
            (Some(position), true, Footwork::default());
        self.in_portal = portal_at(zone, position).is_some();
        self.restart(Intent::Rest);
    }

    /// Starts its motion afresh from where it is, for a zone whose ticks or walls have changed.
    pub(super) fn rebase(&mut self, zone: &ZoneTemplate, tick: u64) {
        let is_steering = matches!(self.intent, Intent::Steer { .. });
        let was_under_way = self.next_position.is_some() || self.intent_changed;
        match zone.terrain.floor(self.next_footing()) {
            Some(floor) => self.position = floor,
            None => (self.position, self.intent) = (zone.spawn.centre, Intent::Rest),
        }
        if matches!(self.intent, Intent::Cross(_)) {
            self.intent = Intent::Rest;
        }
        (self.next_position, self.footwork) = (None, Footwork::default());
        (self.motion, self.trail) =
            (standing(self.position, self.motion.heading, tick), Trail::default());
        self.intent_changed = was_under_way || is_steering;
        self.in_portal = portal_at(zone, self.position).is_some();
    }

    /// Lets the portal that it stands in take it, without stepping out first.
    pub(crate) fn arm_portals(&mut self) {
        self.in_portal = false;
        self.next_position.get_or_insert(self.position);
    }

    /// Where the motion of its next intent will start.
    pub(crate) fn next_position(&self) -> Vec3 {
        self.next_position.unwrap_or(self.position)
    }

    pub(crate) fn is_on_an_arc(&self) -> bool {
        matches!(self.intent, Intent::Steer { turn_rate, .. } if turn_rate != 0.0 && (self.intent_changed || self.motion.turn_rate != 0.0))
    }

    pub(super) fn is_under_way(&self, zone: &ZoneTemplate, tick: u64) -> bool {
        if self.intent_changed && !self.is_on_a_link() {
            self.intent != Intent::Rest
        } else {
            self.motion.is_moving_at(tick as f64 + 1.0, zone.tick_hz)
        }
    }

    /// Whether its next step has anything to do.
    pub(super) fn is_restless(&self) -> bool {
        let has_news = self.motion_news != MotionNews::None
            || self.health_news
            || self.properties().is_some_and(Properties::is_restless)
            || self.status.as_ref().is_some_and(|shown| shown.is_restless());
        self.next_position.is_some()
            || self.intent_changed
            || self.health_changed
            || has_news
            || self.footwork.is_diverted()
    }

    pub fn set_limits(&mut self, speed: f32, max_health: u32) {
        self.intent_changed |= speed != self.speed && self.intent != Intent::Rest;
        self.health_changed |= max_health != self.max_health;
        (self.speed, self.max_health, self.health) =
            (speed, max_health, self.health.min(max_health));
    }

    /// For a body that nobody has seen yet, so that it is no news.
    pub(crate) fn start_with_health(&mut self, health: u32) {
        (self.health, self.health_changed) = (health.min(self.max_health), false);
    }

    pub(crate) fn set_health(&mut self, health: u32) {
        let health = health.min(self.max_health);
        self.health_changed |= health != self.health;
        self.health = health;
    }

    pub fn to_wire(&self, id: EntityId) -> Entity {
        Entity {
            entity_id: id.number(),
            kind: self.kind.into(),
            name: self.name.clone(),
            motion: Some(self.motion),
            health: self.health,
            max_health: self.max_health,
            hostile: self.hostile,
            properties: self.properties().map(|it| it.values().clone()).unwrap_or_default(),
            status: self.status().filter(|&status| *status != Status::default()).cloned(),
        }
    }

    pub(crate) fn health_to_wire(&self, id: EntityId) -> Health {
        Health { entity_id: id.number(), health: self.health, max_health: self.max_health }
    }

    /// Moves to `tick`. One who walks into a portal stops, and the portal is returned.
    pub(super) fn step(
        &mut self,
        zone: &ZoneTemplate,
        tick: u64,
        trail_ticks: u32,
    ) -> Option<usize> {
        self.motion_news = MotionNews::None;
        self.health_news = mem::take(&mut self.health_changed);
        self.properties.iter_mut().for_each(|properties| properties.step());
        self.status.iter_mut().for_each(|shown| shown.step());
        let (mut portal, before) = (None, self.motion);
        if let Some(next) = self.next_position.take() {
            let from = mem::replace(&mut self.position, next);
            if !self.has_jumped && self.takes_portals && !zone.portals.is_empty() {
                portal = self.portal_entered(zone, from);
            }
        } else if !self.intent_changed && !self.footwork.is_diverted() {
            return None;
        }
        if portal.is_some() {
            self.intend(Intent::Rest);
        }
        // Nobody stops or turns in mid-air.
        if !self.is_on_a_link() && mem::take(&mut self.intent_changed) {
            self.start_motion(zone, tick);
        }
        match zone.terrain.level() {
            None => self.look_ahead(zone, tick),
            Some(level) => self.follow_level(level, zone.tick_hz, tick),
        }
        if self.motion_news != MotionNews::None {
            self.trail.add(before, tick, trail_ticks);
        }
        portal
    }

    fn start_motion(&mut self, zone: &ZoneTemplate, tick: u64) {
        let old = self.motion;
        self.footwork.begin(tick);
        self.motion = match self.intent {
            Intent::Rest | Intent::Cross(_) => {
                standing(self.position, old.heading_at(tick as f64, zone.tick_hz), tick)
            }
            Intent::Steer { heading, throttle, turn_rate } => {
                let (speed, climb) = (self.speed * throttle, old.climb);
                Motion { speed, climb, turn_rate, ..standing(self.position, heading, tick) }
            }
            Intent::MoveTo(point) => {
                walk_to(self.position, point, &Motion { speed: self.speed, ..old }, tick)
            }
        };
        let is_endless_line = |motion: &Motion| motion.turn_rate == 0.0 && motion.duration == 0.0;
        let only_turned = !mem::take(&mut self.has_jumped)
            && old.speed > 0.0
            && old.speed == self.motion.speed
            && is_endless_line(&old)
            && is_endless_line(&self.motion);
        (self.motion_news, self.turns_in_a_row) =
            if only_turned && self.turns_in_a_row < MAX_TURNS_IN_A_ROW {
                (MotionNews::Turned, self.turns_in_a_row + 1)
            } else {
                (MotionNews::Replaced, 0)
            };
    }

    /// A wall is announced a tick early, as a motion that ends at it, so clients never overshoot.
    fn look_ahead(&mut self, zone: &ZoneTemplate, tick: u64) {
        if !self.motion.is_moving_at(tick as f64, zone.tick_hz) {
            return;
        }
        let wanted = self.motion.position_at(tick as f64 + 1.0, zone.tick_hz);
        let step = zone.terrain.step(self.position, wanted.into());
        if step.is_blocked {
            self.motion = walk_to(self.position, step.end.truncate(), &self.motion, tick);
            self.motion_news = MotionNews::Replaced;
        }
        self.next_position = Some(step.end);
    }

    fn follow_level(&mut self, level: &Level, tick_hz: u32, tick: u64) {
        let Self { position, intent, speed, .. } = *self;
        let stride = Stride { level, position, intent, speed, tick, tick_hz };
        let (motion, next) = self.footwork.stride(stride, self.motion);
        if motion != self.motion {
            (self.motion, self.motion_news, self.position.z) =
                (motion, MotionNews::Replaced, motion.z);
        }
        self.next_position = next;
    }

    fn portal_entered(&mut self, zone: &ZoneTemplate, from: Vec3) -> Option<usize> {
        let probes = (from.distance(self.position) / PORTAL_PROBE_STEP) as usize + 1;
        let mut entered = None;
        for probe in 1..=probes {
            let portal = portal_at(zone, from.lerp(self.position, probe as f32 / probes as f32));
            entered = entered.or(portal.filter(|_| !self.in_portal));
            self.in_portal = portal.is_some();
        }
        entered
    }
}

fn portal_at(zone: &ZoneTemplate, point: Vec3) -> Option<usize> {
    zone.portals.iter().position(|portal| portal.shape.contains(point))
}
