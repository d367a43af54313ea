//! An NPC's thought: whom to fight, which state to be in, and what to do there.

use zoneline_model::EntityId;

use super::actions;
use super::signals::relay;
use super::systems::Systems;
use crate::ai::{Intention, Mind};

pub(super) fn think(layer: &mut Systems, id: EntityId) {
    if layer.casts.of(id).is_some() || layer.facts.require_unstunned(id).is_err() {
        return;
    }
    reconsider(layer, id);
    relay(layer);
    let Systems { facts, rng, activities, minds, .. } = layer;
    let Some(mind) = minds.get_mut(id) else { return };
    match mind.intention(activities.action(id).is_some(), facts, rng) {
        None => {}
        Some(Intention::AskRules { behaviour, target }) => {
            let is_done = layer.hooks().behave(layer, &behaviour, id, target);
            layer.minds.get_mut(id).filter(|_| is_done).into_iter().for_each(Mind::finish_state);
        }
        Some(Intention::Act { spells, action }) => {
            let _ = spells.into_iter().any(|cast| actions::act(layer, id, cast).is_ok());
            let is_refused = action.is_some_and(|action| actions::act(layer, id, action).is_err());
            let Some(mind) = layer.minds.get_mut(id) else { return };
            if is_refused {
                mind.end_action(false);
            }
            let target = mind.target();
            mind.review(&layer.facts, &mut layer.bus);
            if target.is_some() && mind.target().is_none() {
                layer.threats.give_up(id, target);
            }
            relay(layer);
        }
    }
}

/// The table has its say before the triggers, so that a lost target is not the end of the fight,
/// and after them, so that a mere scratch does not turn the NPC.
fn reconsider(Systems { facts, bus, activities, minds, threats, .. }: &mut Systems, id: EntityId) {
    let Some(mind) = minds.get_mut(id) else { return };
    let (before, was_retreating) = (mind.target(), mind.is_retreating());
    if mind.is_fighting() {
        mind.turn_to(threats.choose(id, before, facts));
    }
    let chosen = mind.target();
    let has_new_state = mind.reconsider(facts);
    if let Some(target) = mind.target().filter(|&target| Some(target) != chosen) {
        threats.add(id, target, 0, 0, facts);
    }
    if has_new_state && mind.is_fighting() {
        mind.turn_to(threats.choose(id, mind.target(), facts));
    }
    if has_new_state || (mind.is_fighting() && mind.target() != before) {
        activities.stop(id, &mut facts.scene);
    }
    if mind.is_retreating() && !was_retreating {
        threats.give_up(id, None);
        if facts.npcs.template(id).is_some_and(|npc| npc.evades) {
            facts.conditions.end_buffs(id, usize::MAX, |buff| buff.is_harmful, bus);
        }
    }
    if let Some(prey) = mind.target().filter(|&it| mind.is_fighting() && facts.players.contains(it))
    {
        facts.conditions.note_fight(prey, &facts.clock, bus);
    }
}
