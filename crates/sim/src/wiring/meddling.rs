//! What the rules do to spells, threat, factions and pets.

use zoneline_model::prelude::*;
use zoneline_model::{EntityId, ErrorCode, Refusal, require};

use super::signals::relay;
use super::systems::Systems;
use super::{companions, interruptions, spell_effects};
use crate::bus::Signal;
use crate::combat::{Aim, Cast};

pub(crate) fn apply_spell(
    layer: &mut Systems,
    target: EntityId,
    name: &str,
    by: Option<EntityId>,
) -> Result<(), Refusal> {
    let facts = &layer.facts;
    let target = facts.actor(target)?;
    let caster = by.map_or(Ok(target), |by| facts.actor(by))?;
    let spell = facts.content.combat.spell.get(name).cloned();
    let spell =
        spell.ok_or(Refusal::fixed(ErrorCode::UnknownSpell, "combat.toml has no such spell"))?;
    if facts.require_able(target).is_ok() {
        let cast = Cast {
            caster,
            name: name.to_owned(),
            spell,
            aim: Aim::Entity(target),
            target,
            item: None,
        };
        let [origin, place] = [caster, target].map(|id| facts.scene[id].position());
        spell_effects::apply(layer, &cast, target, origin);
        spell_effects::conjure(layer, &cast, place);
    }
    Ok(())
}

pub(crate) fn interrupt(layer: &mut Systems, id: EntityId) {
    interruptions::interrupt(layer, id, &interruptions::BROKEN);
    relay(layer);
}

pub(crate) fn add_threat(
    layer: &mut Systems,
    npc: EntityId,
    foe: EntityId,
    amount: i64,
) -> Result<(), Refusal> {
    let (npc, foe) = (layer.facts.actor(npc)?, layer.facts.actor(foe)?);
    require(
        layer.facts.npcs.get(npc).is_some(),
        ErrorCode::InvalidArgument,
        "only an NPC keeps threat",
    )?;
    layer.threats.add(npc, foe, amount, 0, &layer.facts);
    Ok(())
}

pub(crate) fn set_faction(
    layer: &mut Systems,
    player: EntityId,
    faction: Option<&str>,
) -> Result<(), Refusal> {
    let Systems { facts, bus, .. } = layer;
    let player = facts.player(player)?;
    let is_known = faction.is_none_or(|name| facts.content.bestiary.faction.contains_key(name));
    require(is_known, ErrorCode::InvalidArgument, "npcs.toml has no such faction")?;
    facts.players.progress_mut(player).faction = faction.map(String::from);
    facts.npcs.companions(player).for_each(|(id, _)| bus.signal(Signal::StatusChanged(id)));
    bus.signal(Signal::StatsChanged(player));
    relay(layer);
    Ok(())
}

pub(crate) fn set_pet(
    layer: &mut Systems,
    player: EntityId,
    npc: Option<&str>,
) -> Result<(), Refusal> {
    let player = layer.facts.player(player)?;
    let is_fit = npc.is_none_or(|name| {
        layer.facts.content.bestiary.npc.get(name).is_some_and(|it| !it.hostile)
    });
    require(
        is_fit,
        ErrorCode::InvalidArgument,
        "a pet is an NPC of npcs.toml that is not `hostile`",
    )?;
    companions::set_pet(layer, player, npc);
    Ok(())
}
