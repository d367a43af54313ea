//! Who hears of an event, in order: players and NPCs nearby, achievements, quests, and the rules.

use zoneline_model::prelude::*;
use zoneline_proto::SNotice;

use super::quest_steps;
use super::signals::relay;
use super::systems::Systems;
use crate::bus::QueuedEvent;
use crate::door::Output;
use crate::event::Event;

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
    // A far archer, or one who has only just arrived, still hears of its own blow.
    let mut listeners: Vec<_> =
        facts.scene.within_earshot(*place).chain([event.actor(), event.target()]).collect();
    listeners.sort_unstable();
    listeners.dedup();
    if let Event::Hit { attacker, target, .. } = *event {
        for &listener in &listeners {
            minds
                .get_mut(listener)
                .into_iter()
                .for_each(|mind| mind.hear_blow(attacker, target, facts));
        }
    }
    listeners.retain(|&listener| {
        facts.players.contains(listener) && audience.is_none_or(|only| only == listener)
    });
    bus.broadcast(listeners, &SNotice { spell: spell.clone(), ..notice });
}
