//! Who is against whom. A pet or an escort is on its owner's side in all of this.

use zoneline_content::{Behaviour, Trigger};
use zoneline_model::{EntityId, ErrorCode, Refusal, require};

use crate::facts::Facts;
use crate::stats;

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
    let (one, other) = (facts.side(attacker), facts.side(target));
    let by_faction = factions_clash(facts, one, other);
    let is_enemy = match (npcs.template(one), npcs.template(other)) {
        (None, None) => {
            scene.zone().pvp && !players.are_in_one_party(one, other) && by_faction.unwrap_or(true)
        }
        (None, Some(npc)) | (Some(npc), None) => by_faction.unwrap_or(npc.hostile),
        // Monsters fight guards, and leave unarmed townsfolk alone.
        (Some(one), Some(other)) => by_faction.unwrap_or(
            one.hostile != other.hostile && (other.hostile || !other.weapons.is_empty()),
        ),
    };
    // Killing its summoner would remove the attacker in the middle of its own blow.
    let mut summoners =
        core::iter::successors(npcs.summoner_of(attacker), |&id| npcs.summoner_of(id));
    let may_fight = one != other
        && facts.teams.are_opposed(one, other).unwrap_or(is_enemy)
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
    let (one, other) = (facts.side(helper), facts.side(target));
    let is_hostile = |id| facts.npcs.template(id).is_some_and(|npc| npc.hostile);
    let by_name = facts.teams.are_opposed(one, other).or_else(|| factions_clash(facts, one, other));
    let are_opposed = one != other && by_name.unwrap_or(is_hostile(one) != is_hostile(other));
    let is_friend = facts.scene.is_alive(target) && !are_opposed;
    require(is_friend, ErrorCode::CannotHarm, "the spell is for living friends")
}

/// `None` unless both have a faction. The one that all players have says nothing between two of them.
fn factions_clash(facts: &Facts, one: EntityId, other: EntityId) -> Option<bool> {
    let clash = facts.content.bestiary.are_enemies(facts.faction(one)?, facts.faction(other)?);
    let is_plain_player =
        |id| facts.players.get(id).is_some_and(|it| it.progress.faction.is_none());
    (!(is_plain_player(one) && is_plain_player(other))).then_some(clash)
}

/// Whether an NPC that fights could never strike back at one who stands where `attacker` does.
pub(crate) fn is_out_of_its_reach(facts: &Facts, id: EntityId, attacker: EntityId) -> bool {
    let Some(npc) = facts.npcs.get(id) else { return false };
    let (template, scene, spells) = (npc.template(), &facts.scene, &facts.content.combat.spell);
    let share = scene[id].health() as f32 / scene[id].max_health() as f32;
    let due = template.spells.iter().filter(|it| it.below_health.is_none_or(|limit| share < limit));
    let known = due.filter_map(|entry| spells.get(entry.spell.get_ref()));
    let ranges = known
        .filter(|spell| spell.is_harmful() && spell.mana <= stats::mana(facts, id))
        .map(|spell| spell.range + spell.radius);
    let range = ranges.fold(stats::longest_range(facts, id), f32::max);
    let machine =
        template.ai.as_ref().and_then(|name| facts.content.bestiary.ai.get(name.get_ref()));
    let states = || machine.into_iter().flat_map(|machine| machine.states.values());
    let fights = states().any(|state| *state.behaviour.get_ref() == Behaviour::Attack);
    if !fights || scene.distance(id, attacker) <= range {
        return false;
    }
    let has_leash = states().any(|state| state.on.contains_key(&Trigger::FarFromHome));
    let there = scene[attacker].position();
    template.speed == 0.0
        || !scene.is_connected(id, attacker)
        || (has_leash && there.distance(npc.home()) > template.leash + range)
}
