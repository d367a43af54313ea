//! Who needs to know of each signal. No rule runs here, so none meets a change that is half made.

use zoneline_model::prelude::*;
use zoneline_model::{ContainerKind, EntityId, Plan};

use super::systems::Systems;
use crate::bus::Signal;
use crate::containers::Containers;
use crate::event::Event;
use crate::facts::Facts;
use crate::growth::Growth;
use crate::npcs::{NewNpc, Npc, Origin};
use crate::transactions::Work;
use crate::{combat, stats};

/// The share of its full durability that each worn item loses on death.
const DEATH_WEAR: f64 = 0.1;

/// Delivers every signal, and those that follow from them.
pub(crate) fn relay(layer: &mut Systems) {
    while let Some(signal) = layer.bus.next_signal() {
        deliver(layer, signal);
    }
}

fn deliver(layer: &mut Systems, signal: Signal) {
    let Systems { facts, bus, activities, minds, regions, sheets, spawners, .. } = layer;
    match signal {
        Signal::NpcSpawned { npc, health, ai_state } if facts.npcs.get(npc).is_some() => {
            refresh_limits(facts, npc);
            facts.scene[npc].start_with_health(health);
            minds.train(npc, ai_state.as_deref(), facts);
            bus.announce(&facts.scene, Event::Spawned { npc });
        }
        Signal::NpcSpawned { .. } => {}
        Signal::NpcRemoved(npc) => {
            facts.conditions.depart(npc, &facts.clock);
            activities.take(npc);
            minds.forget(npc);
            facts.teams.set(npc, "");
            regions.forget(npc, &facts.scene, bus);
            bus.announce(&facts.scene, Event::Despawned { npc });
        }
        Signal::Alerted(npc) => minds.wake(npc, facts),
        Signal::CameHome { npc, is_stranded } => {
            if let Some(home) = facts.npcs.get(npc).map(Npc::home).filter(|_| is_stranded) {
                activities.stop(npc, &mut facts.scene);
                facts.scene.teleport(npc, home);
            }
            facts.npcs.reset(npc, &mut facts.scene, bus);
            facts.conditions.regain_mana(npc, u32::MAX);
        }
        Signal::Vacancy { spawner, seconds } => {
            spawners.schedule(spawner, facts.clock.steady_ms_after(seconds))
        }
        Signal::Wounded { target, attacker } => {
            facts.npcs.note_attacker(target, attacker, &facts.players);
            minds.wake(target, facts);
        }
        Signal::Fell(player) if facts.players.contains(player) => player_falls(layer, player),
        Signal::Fell(npc) => npc_falls(layer, npc),
        Signal::StatsChanged(id) => {
            refresh_limits(facts, id);
            sheets.mark(id, &facts.players);
        }
        Signal::SheetChanged(id) => sheets.mark(id, &facts.players),
        Signal::SquadWanted { owner, quest, step, npc, offset, count } => {
            let (origin, position) =
                (Origin::Quest { owner, quest, step }, facts.scene.beside(owner, offset));
            for _ in 0..count {
                let new = NewNpc::new(&npc, position, origin.clone());
                // A zone at its limit of NPCs gets them at the player's next visit.
                if let Ok(id) = facts.npcs.spawn(new, &facts.content, &mut facts.scene, bus) {
                    minds.wake(id, facts);
                }
            }
        }
        Signal::SquadDismissed { owner, quest } => {
            facts.npcs.dismiss_squads(owner, &quest, &mut facts.scene, bus)
        }
    }
}

fn refresh_limits(facts: &mut Facts, id: EntityId) {
    if facts.scene.get(id).is_some() {
        let (speed, max_health) = stats::body_limits(facts, id);
        facts.scene[id].set_limits(speed, max_health);
    }
}

fn player_falls(layer: &mut Systems, player: EntityId) {
    let Systems { facts, bus, activities, trades, .. } = layer;
    activities.stop(player, &mut facts.scene);
    trades.cancel_all_of(player, bus);
    facts.conditions.expire_buffs(player, i64::MAX, bus);
    bus.signal(Signal::SheetChanged(player));
    let worn = facts.players.inventory(player).container(ContainerKind::Equipment);
    if worn.values().any(|item| item.durability > 0) {
        // With the store overloaded, the wear is forgiven.
        let _ = layer.enqueue(player, Work::new("death", Plan::WearOut(DEATH_WEAR)));
    }
}

/// Its heroes share its experience, and the first of them owns its loot.
fn npc_falls(layer: &mut Systems, id: EntityId) {
    let Systems { facts, rng, containers, .. } = layer;
    let Some(npc) = facts.npcs.get(id) else { return };
    let (heroes, name) = (combat::heroes(facts, id, npc), facts.scene[id].name().to_owned());
    let (template, origin) = (npc.template().clone(), npc.origin().clone());
    if let Some((table, &owner)) = template.loot.as_ref().zip(heroes.first()) {
        let (table, fallen) = (&facts.content.economy.loot[table.get_ref()], &facts.scene[id]);
        let spoils = Containers::roll_spoils(table, fallen.position(), Some(owner), facts, rng);
        containers.scatter(spoils, &name, fallen.audience(), &mut facts.scene);
    }
    if let Origin::Quest { owner, quest, step } = origin {
        layer.quest_log(owner).squad_loses_one(
            &quest,
            step,
            heroes.contains(&owner).then(|| name.clone()),
        );
    }
    let experience = u64::from(template.experience).div_ceil(heroes.len().max(1) as u64);
    for player in heroes {
        layer.bus.announce(&layer.facts.scene, Event::Killed { player, npc: name.clone() });
        layer.career(player).grow(&Growth { experience, ..Growth::default() });
    }
    layer.facts.npcs.remove(id, &mut layer.facts.scene, &mut layer.bus);
}
