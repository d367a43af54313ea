//! What follows when a player or an NPC falls.

use zoneline_model::prelude::*;
use zoneline_model::{ContainerKind, EntityId, ErrorCode, Plan, Refusal};

use super::interruptions::interrupt;
use super::systems::Systems;
use crate::bus::Signal;
use crate::containers::Containers;
use crate::event::Event;
use crate::growth::Growth;
use crate::npcs::{Origin, Role};
use crate::transactions::Work;

pub(super) fn fall(layer: &mut Systems, id: EntityId) {
    interrupt(layer, id, &Refusal::fixed(ErrorCode::Dead, "the caster died"));
    if layer.facts.players.contains(id) { player_falls(layer, id) } else { npc_falls(layer, id) }
}

fn player_falls(layer: &mut Systems, player: EntityId) {
    let Systems { facts, bus, activities, threats, trades, .. } = layer;
    activities.stop(player, &mut facts.scene);
    trades.cancel_all_of(player, bus);
    threats.forgive(player);
    let keeps_curses = facts.content.combat_settings.keep_timers;
    facts.conditions.end_buffs(player, usize::MAX, |buff| !(keeps_curses && buff.is_curse()), bus);
    facts.conditions.end_fight(player);
    bus.signal(Signal::SheetChanged(player));
    let worn = facts.players.inventory(player).container(ContainerKind::Equipment);
    let wear = facts.scene.zone().death_wear;
    if wear > 0.0 && worn.values().any(|item| item.durability > 0) {
        // With the store overloaded, the wear is forgiven.
        let _ = layer.enqueue(player, Work::new("death", Plan::WearOut(wear)));
    }
}

fn npc_falls(layer: &mut Systems, id: EntityId) {
    let Some(origin) = layer.facts.npcs.get(id).map(|npc| npc.origin().clone()) else { return };
    match origin {
        Origin::Companion { owner, role: Role::Pet } => {
            layer.facts.players.progress_mut(owner).pet = None
        }
        // Its quest fails at the next look.
        Origin::Companion { owner, role } => role
            .record(layer.facts.players.progress_mut(owner))
            .into_iter()
            .for_each(|escort| escort.health = 0),
        origin => reward_heroes(layer, id, origin),
    }
    layer.facts.npcs.remove(id, &mut layer.facts.scene, &mut layer.bus);
}

/// They share its experience, and the first of them owns its loot.
fn reward_heroes(layer: &mut Systems, id: EntityId, origin: Origin) {
    let Systems { facts, rng, containers, threats, .. } = layer;
    let Some(template) = facts.npcs.template(id).cloned() else { return };
    let (heroes, name) = (threats.heroes(id, facts), facts.scene[id].name().to_owned());
    if let Some((table, &owner)) = template.loot.as_ref().zip(heroes.first()) {
        let (table, fallen) = (&facts.content.economy.loot[table.get_ref()], &facts.scene[id]);
        let spoils = Containers::roll_spoils(table, fallen.footing(), Some(owner), facts, rng);
        containers.scatter(spoils, &name, fallen.audience(), &mut facts.scene);
    }
    if let Origin::Quest { owner, quest, step } = origin {
        layer.quest_log(owner).squad_loses_one(
            &quest,
            step,
            heroes.contains(&owner).then(|| name.clone()),
        );
    }
    if let Some(&earner) = heroes.first() {
        layer.bus.announce(&layer.facts.scene, Event::Defeated { npc: id, earner });
    }
    let experience = u64::from(template.experience).div_ceil(heroes.len().max(1) as u64);
    for player in heroes {
        layer.bus.announce(&layer.facts.scene, Event::Killed { player, npc: name.clone() });
        layer.career(player).grow(&Growth { experience, ..Growth::default() });
    }
}
