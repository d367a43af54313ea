//! Which weapons can strike now.

use zoneline_model::prelude::*;
use zoneline_model::{Cooldown, EntityId, ErrorCode, Refusal, Vec3, Weapon, require};

use crate::combat::{NOT_READY, require_clear_shot};
use crate::facts::Facts;
use crate::keepsakes::{self, Quests};
use crate::stats;
use crate::transactions::Transactions;

/// Checks range, line of sight, cooldown and ammunition, in that order.
pub(crate) fn ready_weapons(
    facts: &Facts,
    transactions: &Transactions,
    id: EntityId,
    target: Vec3,
) -> Result<Vec<(u32, Weapon)>, Refusal> {
    require_clear_shot(&facts.scene, id, target, stats::longest_range(facts, id))?;
    let (mut weapons, distance) =
        (stats::weapons(facts, id), facts.scene[id].position().distance(target));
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
        let shots = transactions.shots(id).filter(|&shot| shot == template).count() as u64;
        let kept = keepsakes::owed(template, &character.progress, &facts.content, Quests::All);
        character.inventory.units(template) > shots
            && character.inventory.units_owned(template) > shots + u64::from(kept)
    })
}
