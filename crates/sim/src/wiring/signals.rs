//! Who needs to know of each signal. No rule runs here, so none meets a change that is half made.

use zoneline_model::EntityId;

use super::deaths;
use super::systems::Systems;
use crate::bus::Signal;
use crate::event::Event;
use crate::facts::Facts;
use crate::npcs::{NewNpc, Npc, Origin};
use crate::{combat, stats};

/// Delivers every signal, and those that follow from them.
pub(crate) fn relay(layer: &mut Systems) {
    while let Some(signal) = layer.bus.next_signal() {
        deliver(layer, signal);
    }
}

fn deliver(layer: &mut Systems, signal: Signal) {
    let Systems {
        facts, bus, activities, casts, minds, regions, sheets, spawners, threats, ..
    } = layer;
    match signal {
        Signal::NpcSpawned { npc, health, ai_state } if facts.npcs.get(npc).is_some() => {
            refresh_limits(facts, npc);
            facts.scene[npc].start_with_health(health);
            minds.train(npc, ai_state.as_deref(), facts);
            bus.signal(Signal::StatusChanged(npc));
            bus.announce(&facts.scene, Event::Spawned { npc });
        }
        Signal::NpcSpawned { .. } => {}
        Signal::NpcRemoved(npc) => {
            facts.conditions.forget(npc);
            casts.end(npc, bus);
            threats.forget(npc);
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
            threats.forget(npc);
        }
        Signal::Vacancy { spawner, seconds } => {
            spawners.schedule(spawner, facts.clock.steady_ms_after(seconds))
        }
        Signal::Wounded { target, attacker, damage } => {
            draw_into_fight(layer, attacker, target, damage)
        }
        Signal::Fell(id) => deaths::fall(layer, id),
        Signal::StatsChanged(id) => {
            refresh_limits(facts, id);
            sheets.mark(id, &facts.players);
            bus.signal(Signal::StatusChanged(id));
        }
        Signal::StatusChanged(id) if facts.scene.get(id).is_some() => {
            let status = combat::status_of(id, casts, facts);
            facts.scene[id].set_status(status);
        }
        Signal::StatusChanged(_) => {}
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

fn draw_into_fight(layer: &mut Systems, attacker: EntityId, target: EntityId, damage: u32) {
    let Systems { facts, bus, minds, threats, .. } = layer;
    threats.add(target, attacker, damage.into(), damage.into(), facts);
    minds.wake(target, facts);
    for (one, other) in [(attacker, target), (target, attacker)] {
        let player = facts.side(one);
        if !facts.players.contains(player) {
            continue;
        }
        facts.npcs.rouse_companions(player, other);
        // Beating what cannot answer is no fight.
        match one == target
            || minds.get(target).is_some()
            || facts.players.contains(facts.side(target))
        {
            true => facts.conditions.note_fight(player, &facts.clock, bus),
            false => facts.conditions.dismount(player, bus),
        }
    }
}
