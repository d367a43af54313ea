//! Who hears of an event, in order: players and NPCs nearby, achievements, quests, and the rules.

use zoneline_model::prelude::*;
use zoneline_model::{EntityId, Vec3};
use zoneline_proto::SNotice;

use super::quest_steps;
use super::signals::relay;
use super::systems::Systems;
use crate::bus::{Bus, QueuedEvent};
use crate::door::Output;
use crate::event::Event;
use crate::facts::Facts;

/// Rules that answer each event with another cannot hold the zone: the rest wait for the next input.
const EVENTS_A_TURN: usize = 10_000;

/// Every input ends with this.
pub(crate) fn dispatch(layer: &mut Systems) {
    relay(layer);
    for _ in 0..EVENTS_A_TURN {
        let Some(queued) = layer.bus.next_event() else { return };
        layer.bus.output(Output::Happened(queued.event.clone()));
        notify(layer, &queued);
        let (event, actor) = (&queued.event, queued.event.actor());
        if layer.facts.players.contains(actor) {
            layer.career(actor).count(event);
            relay(layer);
            quest_steps::advance_all(layer, actor, Some(event));
        }
        layer.hooks().on_event(layer, event);
    }
}

/// Players get the notice as a frame, and NPCs get the same notice in their minds.
fn notify(
    Systems { facts, bus, minds, .. }: &mut Systems,
    QueuedEvent { event, place, audience, spell }: &QueuedEvent,
) {
    let Some(notice) = event.notice() else { return };
    // Only a blow on an NPC provokes any.
    if let Event::Hit { attacker, target, .. } = *event
        && !facts.players.contains(target)
    {
        for listener in facts.scene.within_earshot(*place).chain([attacker, target]) {
            minds
                .get_mut(listener)
                .into_iter()
                .for_each(|mind| mind.hear_blow(attacker, target, facts));
        }
    }
    let (parties, notice) =
        ([event.actor(), event.target()], SNotice { spell: spell.clone(), ..notice });
    send_notice(facts, bus, notice, parties, (*place, *audience));
}

/// Those who had a part in it hear at once, from however far. Bystanders hear with their updates,
/// so that a crowd costs the simulation nothing.
pub(super) fn send_notice(
    facts: &Facts,
    bus: &mut Bus,
    notice: SNotice,
    parties: [EntityId; 2],
    (place, audience): (Vec3, Option<EntityId>),
) {
    let mut listeners = match audience {
        None => parties.to_vec(),
        Some(only) => {
            let mut near = parties.into_iter().chain(facts.scene.within_earshot(place));
            Vec::from_iter(near.find(|&id| id == only))
        }
    };
    listeners.dedup();
    listeners.retain(|&listener| facts.players.contains(listener));
    bus.broadcast(listeners, &notice);
    if audience.is_none() && place.is_finite() {
        bus.output(Output::Notice(place.truncate(), notice));
    }
}
