//! Whether a spell can be cast, and whom it reaches.

use alloc::sync::Arc;

use zoneline_content::Spell;
use zoneline_model::prelude::*;
use zoneline_model::{Cooldown, EntityId, ErrorCode, Refusal, require};

use super::blows::{NOT_READY, require_clear_shot};
use super::enmity::{require_enemy, require_friend};
use crate::facts::Facts;
use crate::stats;

const MAX_TARGETS: usize = 64;

/// The spell, and whom it is centred on.
pub(crate) fn check_cast(
    facts: &Facts,
    caster: EntityId,
    name: &str,
    target: EntityId,
) -> Result<(Arc<Spell>, EntityId), Refusal> {
    let spell = facts
        .content
        .combat
        .spell
        .get(name)
        .filter(|spell| stats::knows_spell(facts, caster, name, spell));
    let spell = spell
        .ok_or(Refusal::fixed(ErrorCode::UnknownSpell, "the spell is not in the spell book"))?;
    // A spell of no range is centred on its caster, whoever it is aimed at.
    let target = if spell.range == 0.0 { caster } else { target };
    if target != caster || (spell.is_harmful() && spell.radius == 0.0) {
        require_affected(facts, caster, target, spell)?;
        require_clear_shot(&facts.scene, caster, target, spell.range)?;
    }
    if !facts
        .conditions
        .of(caster)
        .is_ready(&Cooldown::Spell(name.to_owned()), facts.clock.game_ms())
    {
        return Err(NOT_READY);
    }
    require(stats::mana(facts, caster) >= spell.mana, ErrorCode::NoMana, "not enough mana")?;
    Ok((spell.clone(), target))
}

pub(crate) fn affected(
    facts: &Facts,
    caster: EntityId,
    centre: EntityId,
    spell: &Spell,
) -> Vec<EntityId> {
    let around =
        if spell.radius > 0.0 { facts.scene.nearby(centre, spell.radius) } else { Vec::new() };
    let in_the_open =
        around.into_iter().filter(|&other| facts.scene.can_reach(centre, other, spell.radius));
    let reached = core::iter::once(centre).chain(in_the_open);
    reached
        .filter(|&other| require_affected(facts, caster, other, spell).is_ok())
        .take(MAX_TARGETS)
        .collect()
}

fn require_affected(
    facts: &Facts,
    caster: EntityId,
    target: EntityId,
    spell: &Spell,
) -> Result<(), Refusal> {
    match spell.is_harmful() {
        true => require_enemy(facts, caster, target),
        false => require_friend(facts, caster, target),
    }
}
