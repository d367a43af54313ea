//! Which weapons can strike, and what a hit does.

use rand::RngExt;
use zoneline_model::prelude::*;
use zoneline_model::{Cooldown, EntityId, ErrorCode, Refusal, Rng, Weapon, require};

use crate::bus::{Bus, Signal};
use crate::event::Event;
use crate::facts::Facts;
use crate::scene::Scene;
use crate::stats;
use crate::transactions::Transactions;

pub(super) const NOT_READY: Refusal = Refusal::fixed(ErrorCode::Cooldown, "not ready yet");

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
    /// The target's `armour`.
    pub armour: u32,
    /// Whether the attacker's `critical` roll came up.
    pub critical: bool,
}

impl Hit {
    /// A critical hit doubles the power, and 20 armour halves it. The least is 1.
    pub fn stock_damage(&self) -> u32 {
        let power = u64::from(self.power) << u8::from(self.critical);
        (power * 20 / (20 + u64::from(self.armour))).clamp(1, u32::MAX.into()) as u32
    }
}

/// Checks range, line of sight, cooldown and ammunition, in that order.
pub(crate) fn ready_weapons(
    facts: &Facts,
    transactions: &Transactions,
    id: EntityId,
    target: EntityId,
) -> Result<Vec<(u32, Weapon)>, Refusal> {
    require_clear_shot(&facts.scene, id, target, stats::longest_range(facts, id))?;
    let (mut weapons, distance) = (stats::weapons(facts, id), facts.scene.distance(id, target));
    // Any other transaction in flight may be taking the ammunition away.
    let is_bag_certain = transactions.is_settled(id) || transactions.shots(id).next().is_some();
    weapons.retain(|(slot, weapon)| {
        distance <= weapon.range
            && (weapon.ammunition.is_none() || is_bag_certain)
            && facts.conditions.of(id).is_ready(&Cooldown::Weapon(*slot), facts.clock.game_ms())
    });
    if weapons.is_empty() {
        return Err(NOT_READY);
    }
    weapons.retain(|(_, weapon)| has_ammunition(facts, transactions, id, weapon));
    require(!weapons.is_empty(), ErrorCode::NoAmmunition, "out of ammunition")?;
    Ok(weapons)
}

/// A shot does not wait for its debit, but counts against the bag until that has landed.
pub(crate) fn has_ammunition(
    facts: &Facts,
    transactions: &Transactions,
    id: EntityId,
    weapon: &Weapon,
) -> bool {
    weapon.ammunition.zip(facts.players.get(id)).is_none_or(|(template, character)| {
        character.inventory.units(template)
            > transactions.shots(id).filter(|&shot| shot == template).count() as u64
    })
}

pub(super) fn require_clear_shot(
    scene: &Scene,
    id: EntityId,
    target: EntityId,
    range: f32,
) -> Result<(), Refusal> {
    require(scene.distance(id, target) <= range, ErrorCode::OutOfRange, "out of range")?;
    require(scene.can_reach(id, target, range), ErrorCode::NoLineOfSight, "a wall is in the way")
}

pub(crate) fn roll(
    facts: &Facts,
    attacker: EntityId,
    target: EntityId,
    power: u32,
    rng: &mut Rng,
) -> Hit {
    let critical = rng.random_range(0..100) < stats::stat(facts, attacker, "critical");
    Hit { attacker, target, power, armour: stats::unsigned(facts, target, "armour"), critical }
}

pub(crate) fn wound(
    Hit { attacker, target, critical, .. }: Hit,
    damage: u32,
    scene: &mut Scene,
    bus: &mut Bus,
) {
    let health = scene[target].health().saturating_sub(damage);
    scene[target].set_health(health);
    bus.announce(scene, Event::Hit { attacker, target, damage, critical });
    bus.signal(Signal::Wounded { target, attacker });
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
