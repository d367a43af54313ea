//! Which weapons can strike, and what a hit does.

use rand::RngExt;
use zoneline_model::prelude::*;
use zoneline_model::{EntityId, ErrorCode, Refusal, Rng, Vec3, require};

use crate::bus::{Bus, Signal};
use crate::event::Event;
use crate::facts::Facts;
use crate::scene::Scene;
use crate::stats;

pub(crate) const NOT_READY: Refusal = Refusal::fixed(ErrorCode::Cooldown, "not ready yet");

/// A blow or a spell that has landed.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Hit {
    /// Who dealt it.
    pub attacker: EntityId,
    /// Who takes it.
    pub target: EntityId,
    /// The attacker's `attack` with the weapon's, or the spell's damage.
    pub power: u32,
    /// The target's `armour`, or 0 against damage that has a type.
    pub armour: u32,
    /// In percent: the target's `resist_` stat for the damage's type, from -100 to 100.
    pub resistance: i32,
    pub(crate) damage_type: Option<u8>,
    /// Whether the attacker's `critical` roll came up.
    pub critical: bool,
}

impl Hit {
    pub(crate) fn new(
        facts: &Facts,
        attacker: EntityId,
        target: EntityId,
        power: u32,
        damage_type: Option<u8>,
        critical: bool,
    ) -> Self {
        let name =
            damage_type.and_then(|index| facts.content.combat.damage_types.get(usize::from(index)));
        let (armour, resistance) = match name {
            Some(name) => {
                (0, stats::stat(facts, target, &format!("resist_{name}")).clamp(-100, 100))
            }
            None => (stats::unsigned(facts, target, "armour"), 0),
        };
        Self { attacker, target, power, armour, resistance, damage_type, critical }
    }

    /// A critical hit doubles the power, and 20 armour halves it. The least is 1, short of full resistance.
    pub fn stock_damage(&self) -> u32 {
        let through = u64::from((100 - self.resistance.clamp(-100, 100)).cast_unsigned());
        let power = (u64::from(self.power) << u8::from(self.critical)) * through / 100;
        (power * 20 / (20 + u64::from(self.armour))).clamp(through.min(1), u32::MAX.into()) as u32
    }
}

pub(crate) fn require_clear_shot(
    scene: &Scene,
    id: EntityId,
    to: Vec3,
    range: f32,
) -> Result<(), Refusal> {
    let from = scene[id].position();
    require(from.distance(to) <= range, ErrorCode::OutOfRange, "out of range")?;
    let is_clear = scene.zone().terrain.obstruction(from, to).is_none();
    require(is_clear, ErrorCode::NoLineOfSight, "a wall is in the way")
}

/// Whether a hit is critical.
pub(crate) fn roll(facts: &Facts, attacker: EntityId, rng: &mut Rng) -> bool {
    rng.random_range(0..100) < stats::stat(facts, attacker, "critical")
}

pub(crate) fn wound(
    Hit { attacker, target, critical, .. }: Hit,
    (damage, spell): (u32, &str),
    scene: &mut Scene,
    bus: &mut Bus,
) {
    let taken = damage.min(scene[target].health());
    let health = scene[target].health() - taken;
    scene[target].set_health(health);
    bus.announce_with_spell(scene, Event::Hit { attacker, target, damage, critical }, spell);
    bus.signal(Signal::Wounded { target, attacker, damage: taken });
    if health == 0 {
        fall(target, attacker, scene, bus);
    }
}

/// Takes health with no blow, so one who dies of it is its own killer.
pub(crate) fn drain(id: EntityId, amount: u32, scene: &mut Scene, bus: &mut Bus) {
    let health = scene[id].health().saturating_sub(amount);
    scene[id].set_health(health);
    if health == 0 {
        fall(id, id, scene, bus);
    }
}

fn fall(entity: EntityId, killer: EntityId, scene: &Scene, bus: &mut Bus) {
    bus.announce(scene, Event::Died { entity, killer });
    bus.signal(Signal::Fell(entity));
}
