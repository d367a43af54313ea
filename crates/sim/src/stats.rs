//! Stats, summed from base, level, equipment, skills and buffs, and what follows from them.

use alloc::collections::BTreeSet;

use zoneline_content::{Content, Spell};
use zoneline_model::prelude::*;
use zoneline_model::{ContainerKind, EntityId, Item, Stats, Weapon};
use zoneline_proto::EquipmentSlot;

use crate::facts::Facts;

/// A weapon's `attack` is left out: it counts for that weapon's blows alone.
pub(crate) fn stat(facts: &Facts, id: EntityId, name: &str) -> i32 {
    let mut sum = 0i64;
    for_each_source(facts, id, |stats, times, is_weapon| {
        let value = stats.get(name).filter(|_| !(is_weapon && name == "attack"));
        sum = sum.saturating_add(i64::from(value.copied().unwrap_or(0)) * i64::from(times));
    });
    if name == "health" && facts.players.contains(id) {
        sum += i64::from(facts.content.characters.max_health);
    }
    narrowed(sum)
}

pub(crate) fn unsigned(facts: &Facts, id: EntityId, name: &str) -> u32 {
    stat(facts, id, name).max(0).cast_unsigned()
}

/// Every stat that some source gives it.
pub(crate) fn all(facts: &Facts, id: EntityId) -> Stats {
    let mut names = BTreeSet::from(["health"]);
    for_each_source(facts, id, |stats, _, _| names.extend(stats.keys().map(String::as_str)));
    names.into_iter().map(|name| (name.to_owned(), stat(facts, id, name))).collect()
}

/// Its speed, and its full health.
pub(crate) fn body_limits(facts: &Facts, id: EntityId) -> (f32, u32) {
    let base_speed =
        facts.npcs.template(id).map_or(facts.content.characters.speed, |npc| npc.speed);
    let speed = base_speed * (1.0 + stat(facts, id, "speed") as f32 / 100.0).clamp(0.0, 10.0);
    (if facts.is_held(id) { 0.0 } else { speed }, unsigned(facts, id, "health").max(1))
}

/// The health and the mana that it gains in a second. Either is negative for a drain.
pub(crate) fn regeneration(facts: &Facts, id: EntityId) -> (i32, i32) {
    let (mut health, mut mana) = (0i64, 0i64);
    // One pass for both, since this is asked each second of all who are awake.
    for_each_source(facts, id, |stats, times, _| {
        let value = |name| i64::from(stats.get(name).copied().unwrap_or(0)) * i64::from(times);
        health = health.saturating_add(value("health_regen"));
        mana = mana.saturating_add(value("mana_regen"));
    });
    (narrowed(health), narrowed(mana))
}

fn narrowed(sum: i64) -> i32 {
    sum.clamp(i32::MIN.into(), i32::MAX.into()) as i32
}

pub(crate) fn level(facts: &Facts, player: EntityId) -> u32 {
    facts.content.combat.levels.level(facts.players.progress(player).experience)
}

pub(crate) fn mana(facts: &Facts, id: EntityId) -> u32 {
    unsigned(facts, id, "mana").saturating_sub(facts.conditions.of(id).mana_spent())
}

pub(crate) fn knows_spell(facts: &Facts, id: EntityId, name: &str, spell: &Spell) -> bool {
    match facts.npcs.template(id) {
        Some(npc) => npc.spells.iter().any(|entry| entry.spell.get_ref() == name),
        None => {
            spell.level.is_some_and(|needed| needed <= level(facts, id))
                || facts.players.progress(id).spells.contains(name)
        }
    }
}

/// Each with the slot that its cooldown goes by. Bare hands stand in for none.
pub(crate) fn weapons(facts: &Facts, id: EntityId) -> Vec<(u32, Weapon)> {
    let mut weapons: Vec<_> = match facts.npcs.template(id) {
        Some(npc) => {
            (1..).zip(npc.weapons.iter().map(|it| it.in_world_of(&facts.content.combat))).collect()
        }
        None => working_equipment(facts, id)
            .filter_map(|(slot, item)| Some((slot, weapon_in(&facts.content, slot, item)?)))
            .collect(),
    };
    if weapons.is_empty() {
        weapons.push((EquipmentSlot::MainHand as u32, Weapon::default()));
    }
    weapons
}

pub(crate) fn longest_range(facts: &Facts, id: EntityId) -> f32 {
    weapons(facts, id).iter().map(|(_, weapon)| weapon.range).fold(0.0, f32::max)
}

/// Visits each set of stats that counts, with how often, and whether it is a weapon's.
fn for_each_source<'a>(
    facts: &'a Facts,
    id: EntityId,
    mut visit: impl FnMut(&'a Stats, u32, bool),
) {
    let combat = &facts.content.combat;
    if let Some(npc) = facts.npcs.template(id) {
        visit(&npc.stats, 1, false);
    } else if let Some(character) = facts.players.get(id) {
        visit(&combat.base, 1, false);
        visit(&character.progress.stats, 1, false);
        visit(&combat.levels.stats, level(facts, id) - 1, false);
        for (slot, item) in working_equipment(facts, id) {
            visit(&item.stats, 1, weapon_in(&facts.content, slot, item).is_some());
        }
        for (skill, &rank) in &character.progress.skills {
            combat.skill.get(skill).into_iter().for_each(|stats| visit(stats, rank, false));
        }
    }
    for buff in facts.conditions.of(id).buffs() {
        buff.stats().into_iter().for_each(|stats| visit(stats, buff.stacks, false));
    }
}

fn working_equipment(facts: &Facts, id: EntityId) -> impl Iterator<Item = (u32, &Item)> {
    let worn = facts
        .players
        .get(id)
        .into_iter()
        .flat_map(|character| character.inventory.container(ContainerKind::Equipment));
    let works = |item: &Item| {
        item.durability > 0
            || facts
                .content
                .catalog
                .get(item.template)
                .is_some_and(|template| template.max_durability == 0)
    };
    worn.filter(move |(_, item)| works(item)).map(|(&slot, item)| (slot, item))
}

/// A weapon is an item in a hand that has an `attack`.
fn weapon_in(content: &Content, slot: u32, item: &Item) -> Option<Weapon> {
    let is_in_hand =
        [EquipmentSlot::MainHand, EquipmentSlot::OffHand].map(|hand| hand as u32).contains(&slot);
    let attack = *item.stats.get("attack").filter(|_| is_in_hand)?;
    let template = content.catalog.get(item.template)?;
    let damage_type = content.combat.damage_type(template.damage_type.as_ref());
    Some(Weapon { attack, damage_type, ..template.weapon })
}
