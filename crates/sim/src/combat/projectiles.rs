//! Spells in flight.

use serde::Serialize;
use zoneline_model::prelude::*;
use zoneline_model::{EntityId, Vec3};
use zoneline_proto::{Footprint, SProjectile, SSpellLanded};

use super::spells::{Aim, Cast};
use crate::bus::Bus;
use crate::facts::Facts;
use crate::lag::Viewpoint;

const MAX_IN_FLIGHT: usize = 10_000;
const MAX_FLIGHT_SECONDS: f64 = 60.0;
/// How near to its line a body must be to be struck.
const HIT_RADIUS: f32 = 0.6;

#[derive(Default, Serialize)]
pub(crate) struct Projectiles {
    flying: Vec<Projectile>,
    last_number: u32,
}

#[derive(Serialize)]
struct Projectile {
    number: u32,
    cast: Cast,
    position: Vec3,
    goal: Vec3,
    fizzles_ms: i64,
    watchers: Vec<EntityId>,
}

/// Where a spell takes effect, and on whom directly.
pub(crate) struct Landing {
    pub(crate) cast: Cast,
    pub(crate) place: Vec3,
    pub(crate) struck: Option<EntityId>,
}

impl Projectiles {
    pub(crate) fn has_room(&self) -> bool {
        self.flying.len() < MAX_IN_FLIGHT
    }

    /// It flies to where its target stands now.
    pub(crate) fn launch(&mut self, cast: Cast, facts: &Facts, bus: &mut Bus) {
        if !self.has_room() {
            return;
        }
        self.last_number = self.last_number % u32::MAX + 1;
        let (position, goal) =
            (facts.scene[cast.caster].position(), cast.place(facts, Viewpoint::PRESENT));
        let watchers = facts.watchers(cast.caster, position, facts.scene.zone().view_radius);
        let point = |at| Some(facts.scene.zone().to_point(at));
        let news = SProjectile {
            projectile_id: self.last_number,
            spell: cast.name.clone(),
            caster: cast.caster.number(),
            from: point(position),
            to: point(goal),
            start_tick: facts.scene.tick(),
            speed: cast.spell.projectile_speed,
            homes_on: if cast.spell.homing { cast.target.number() } else { 0 },
            harmful: cast.spell.is_harmful(),
        };
        bus.broadcast(watchers.clone(), &news);
        let fizzles_ms = facts.clock.game_ms_after(MAX_FLIGHT_SECONDS);
        self.flying.push(Projectile {
            number: self.last_number,
            cast,
            position,
            goal,
            fizzles_ms,
            watchers,
        });
    }

    /// Moves each on by a tick. One whose caster has left the zone fizzles.
    pub(crate) fn fly(&mut self, facts: &Facts, bus: &mut Bus) -> Vec<Landing> {
        let mut landings = Vec::new();
        self.flying.retain_mut(|projectile| {
            let fizzles = facts.scene.get(projectile.cast.caster).is_none()
                || facts.clock.game_ms() >= projectile.fizzles_ms;
            let Some(struck) = (if fizzles { Some(None) } else { projectile.step(facts) }) else {
                return true;
            };
            projectile.show_end(struck.is_none(), fizzles, facts, bus);
            let (cast, place) = (projectile.cast.clone(), projectile.position);
            landings.extend((!fizzles).then_some(Landing { cast, place, struck }));
            false
        });
        landings
    }
}

impl Projectile {
    /// Once its flight is over: whom it has struck, if anyone.
    fn step(&mut self, facts: &Facts) -> Option<Option<EntityId>> {
        let (scene, spell, from) = (&facts.scene, &self.cast.spell, self.position);
        let target =
            if let Aim::Entity(id) = self.cast.aim { scene.get(id).map(|_| id) } else { None };
        if let Some(target) = target.filter(|_| spell.homing) {
            self.goal = scene[target].position();
        }
        let to = from.move_towards(self.goal, spell.projectile_speed / scene.zone().tick_hz as f32);
        let wall = scene.zone().terrain.obstruction(from, to);
        let (to, is_over) = (wall.unwrap_or(to), wall.is_some() || to == self.goal);
        let (ahead, length) = (to - from).normalize_and_length();
        let how_far = |id: EntityId| {
            let point = scene[id].position();
            let along = (point - from).dot(ahead);
            let nearest = from + ahead * along.clamp(0.0, length);
            let is_struck = (along <= length || is_over)
                && point.distance(nearest) <= HIT_RADIUS
                && scene.zone().terrain.obstruction(nearest, point).is_none();
            is_struck.then_some((along.clamp(0.0, length).to_bits(), id))
        };
        let in_the_way =
            spell.blockable.then(|| scene.perhaps_within(from, length + HIT_RADIUS, 0.0));
        let others = in_the_way.into_iter().flatten().filter(|&id| id != self.cast.caster);
        let candidates = target
            .into_iter()
            .chain(others)
            .filter(|&id| self.cast.require_affected(facts, id).is_ok());
        let struck = candidates.filter_map(how_far).min().map(|(_, id)| id);
        self.position = struck.map_or(to, |id| scene[id].position());
        (struck.is_some() || is_over).then_some(struck)
    }

    fn show_end(&self, has_struck_nobody: bool, fizzles: bool, facts: &Facts, bus: &mut Bus) {
        let (Vec3 { x, y, z }, spell) = (self.position, &self.cast.spell);
        let reach = if fizzles { 0.0 } else { spell.radius };
        let news = SSpellLanded {
            spell: self.cast.name.clone(),
            caster: self.cast.caster.number(),
            projectile_id: self.number,
            footprint: Some(Footprint { x, y, z, reach, ..Footprint::default() }),
            missed: has_struck_nobody && reach == 0.0,
            harmful: spell.is_harmful(),
        };
        bus.broadcast(
            self.watchers.iter().copied().filter(|&id| facts.players.contains(id)).collect(),
            &news,
        );
    }
}
