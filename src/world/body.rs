//! A body: where it is, where it wants to go, and what observers have yet to hear of it.

use zoneline_proto::{Entity, EntityKind, Health, Motion};

use crate::base::{EntityId, Vec2};
use crate::content::ZoneTemplate;

/// Each short-form turn builds on the last, so a full motion now and then stops rounding drift.
const MAX_TURNS_IN_A_ROW: u8 = 64;
/// Less than the narrowest portal, so that no speed jumps one.
const PORTAL_PROBE_STEP: f32 = 0.4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Intent {
    Rest,
    Steer { heading: f32, throttle: f32, turn_rate: f32 },
    MoveTo(Vec2),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum MotionNews {
    #[default]
    None,
    /// Only the heading changed.
    Turned,
    Replaced,
}

pub(crate) struct Body {
    pub(crate) kind: EntityKind,
    pub(crate) name: String,
    pub(crate) position: Vec2,
    pub(crate) motion: Motion,
    pub(crate) speed: f32,
    pub(crate) health: u32,
    pub(crate) max_health: u32,
    /// The sequence number of the last input.
    pub(crate) input_sequence: u32,
    /// What the last step changed.
    pub(crate) motion_news: MotionNews,
    pub(crate) health_news: bool,
    health_changed: bool,
    intent: Intent,
    intent_changed: bool,
    /// Where it will be at the next tick, already checked against the walls.
    next_position: Option<Vec2>,
    turns_in_a_row: u8,
    /// A portal works only for a body that was outside of it a moment ago.
    in_portal: bool,
}

impl Body {
    pub(crate) fn new(kind: EntityKind, name: String, position: Vec2, zone: &ZoneTemplate) -> Self {
        Self {
            kind,
            name,
            position,
            motion: Motion { x: position.x, y: position.y, ..Motion::default() },
            speed: 0.0,
            health: 0,
            max_health: 0,
            input_sequence: 0,
            motion_news: MotionNews::None,
            health_news: false,
            health_changed: false,
            intent: Intent::Rest,
            intent_changed: false,
            next_position: None,
            turns_in_a_row: 0,
            in_portal: portal_at(zone, position).is_some(),
        }
    }

    /// Takes effect at the next tick. Repeating the present intent changes nothing.
    pub(crate) fn intend(&mut self, intent: Intent) {
        self.intent_changed |= intent != self.intent;
        self.intent = intent;
    }

    pub(crate) fn set_health(&mut self, health: u32) {
        let health = health.min(self.max_health);
        self.health_changed |= health != self.health;
        self.health = health;
    }

    pub(crate) fn to_wire(&self, id: EntityId) -> Entity {
        Entity {
            entity_id: id.0,
            kind: self.kind.into(),
            name: self.name.clone(),
            motion: Some(self.motion),
            health: self.health,
            max_health: self.max_health,
        }
    }

    pub(crate) fn health_to_wire(&self, id: EntityId) -> Health {
        Health { entity_id: id.0, health: self.health, max_health: self.max_health }
    }

    /// Moves to `tick`. A player who walks into a portal stops, and the portal is returned.
    pub(super) fn step(&mut self, zone: &ZoneTemplate, tick: u64) -> Option<usize> {
        self.motion_news = MotionNews::None;
        self.health_news = std::mem::take(&mut self.health_changed);
        let mut portal = None;
        if let Some(next) = self.next_position.take() {
            let from = std::mem::replace(&mut self.position, next);
            if self.kind == EntityKind::Player && !zone.portals.is_empty() {
                portal = self.portal_entered(zone, from);
            }
        } else if !self.intent_changed {
            return None;
        }
        if portal.is_some() {
            self.intend(Intent::Rest);
        }
        if std::mem::take(&mut self.intent_changed) {
            self.start_motion(zone, tick);
        }
        self.look_ahead(zone, tick);
        portal
    }

    fn start_motion(&mut self, zone: &ZoneTemplate, tick: u64) {
        let old = self.motion;
        self.motion = match self.intent {
            Intent::Rest => self.standing(tick, old.heading_at(tick as f64, zone.tick_hz)),
            Intent::Steer { heading, throttle, turn_rate } => {
                Motion { speed: self.speed * throttle, turn_rate, ..self.standing(tick, heading) }
            }
            Intent::MoveTo(point) => self.walk_to(point, self.speed, tick),
        };
        let is_endless_line = |motion: &Motion| motion.turn_rate == 0.0 && motion.duration == 0.0;
        let only_turned = old.speed > 0.0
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
        let mut next = Vec2::from(self.motion.position_at(tick as f64 + 1.0, zone.tick_hz));
        if let Some(stop) = zone.terrain.obstruction(self.position, next) {
            self.motion = self.walk_to(stop, self.motion.speed, tick);
            self.motion_news = MotionNews::Replaced;
            next = stop;
        }
        self.next_position = Some(next);
    }

    fn standing(&self, start_tick: u64, heading: f32) -> Motion {
        Motion { start_tick, x: self.position.x, y: self.position.y, heading, ..Motion::default() }
    }

    fn walk_to(&self, point: Vec2, speed: f32, tick: u64) -> Motion {
        let path = point - self.position;
        let duration = path.length() / speed;
        if duration > 1e-4 && duration.is_finite() {
            Motion { speed, duration, ..self.standing(tick, path.to_angle()) }
        } else {
            self.standing(tick, self.motion.heading)
        }
    }

    fn portal_entered(&mut self, zone: &ZoneTemplate, from: Vec2) -> Option<usize> {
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

fn portal_at(zone: &ZoneTemplate, point: Vec2) -> Option<usize> {
    zone.portals.iter().position(|portal| portal.shape.contains(point))
}
