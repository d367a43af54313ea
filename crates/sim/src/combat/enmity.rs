//! Who is against whom.

use zoneline_model::prelude::*;
use zoneline_model::{EntityId, ErrorCode, Refusal, require};

use crate::facts::Facts;
use crate::npcs::Npc;

/// Whether `attacker` may fight `target`, wherever they stand.
pub(crate) fn require_enemy(
    facts: &Facts,
    attacker: EntityId,
    target: EntityId,
) -> Result<(), Refusal> {
    let Facts { scene, players, npcs, .. } = facts;
    scene.sighted(attacker, target)?;
    require(scene[target].can_act(), ErrorCode::CannotHarm, "that cannot be fought")?;
    require(scene[target].health() > 0, ErrorCode::Dead, "the target is dead")?;
    let is_enemy = match (npcs.template(attacker), npcs.template(target)) {
        (None, None) => scene.zone().pvp && !players.are_in_one_party(attacker, target),
        (None, Some(npc)) | (Some(npc), None) => npc.hostile,
        // Monsters fight guards, and leave unarmed townsfolk alone.
        (Some(one), Some(other)) => {
            one.hostile != other.hostile && (other.hostile || !other.weapons.is_empty())
        }
    };
    // Killing its summoner would remove the attacker in the middle of its own blow.
    let mut summoners =
        core::iter::successors(npcs.summoner_of(attacker), |&id| npcs.summoner_of(id));
    let may_fight = facts.teams.are_opposed(attacker, target).unwrap_or(is_enemy)
        && !summoners.any(|summoner| summoner == target);
    require(may_fight, ErrorCode::CannotHarm, "that is not an enemy here")
}

pub(super) fn require_friend(
    facts: &Facts,
    helper: EntityId,
    target: EntityId,
) -> Result<(), Refusal> {
    if helper != target {
        facts.scene.sighted(helper, target)?;
    }
    let is_hostile = |id| facts.npcs.template(id).is_some_and(|npc| npc.hostile);
    let are_opposed =
        facts.teams.are_opposed(helper, target).unwrap_or(is_hostile(helper) != is_hostile(target));
    let is_friend = facts.scene.is_alive(target) && !are_opposed;
    require(is_friend, ErrorCode::CannotHarm, "the spell is for living friends")
}

/// Who shares in an NPC's death: those who hit it, the first one first, and their parties nearby.
pub(crate) fn heroes(facts: &Facts, id: EntityId, npc: &Npc) -> Vec<EntityId> {
    let Facts { scene, players, .. } = facts;
    let attackers: Vec<_> =
        npc.attackers().iter().copied().filter(|&attacker| players.contains(attacker)).collect();
    let is_helper = |other: &EntityId| {
        !attackers.contains(other)
            && attackers.iter().any(|&attacker| players.are_in_one_party(attacker, *other))
    };
    let helpers = scene.nearby(id, scene.zone().view_radius).into_iter().filter(is_helper);
    attackers.iter().copied().chain(helpers).collect()
}
