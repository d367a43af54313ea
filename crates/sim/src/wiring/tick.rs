//! One tick, in its order.

use zoneline_model::EntityId;
use zoneline_model::prelude::*;
use zoneline_proto::STransferRefused;

use super::signals::relay;
use super::systems::Systems;
use super::{
    abilities, actions, events, following, harm, quest_steps, spawning, thinking, vetoes, waiting,
};
use crate::door::{Entrance, Migrant, Moment, Output};
use crate::event::Event;
use crate::{combat, stats};

pub(crate) fn set_time(Systems { facts, containers, .. }: &mut Systems, now: Moment) {
    if let Some(jump_ms) = facts.clock.set(now) {
        containers.follow_jump(jump_ms);
        for player in Vec::from_iter(facts.players.ids()) {
            let records = facts.players.progress_mut(player).quests.values_mut();
            let deadlines = records.filter_map(|record| record.deadline_ms.as_mut());
            deadlines
                .for_each(|deadline_ms| *deadline_ms = deadline_ms.saturating_add_signed(jump_ms));
        }
    }
    facts.scene.set_time(now.steady_ms);
}

pub(crate) fn start(layer: &mut Systems) {
    layer.facts.clock.note_opening();
    layer.bus.announce_first(Event::Opened {});
    layer.hooks().load_scripts(layer);
}

pub(crate) fn tick(layer: &mut Systems) {
    layer.facts.clock.tick();
    let trail_ticks = layer.lags.tick(&layer.facts);
    layer.facts.scene.keep_trails(trail_ticks);
    let departures = enter_portals(layer);
    layer.regions.follow(&layer.facts.scene, false, &mut layer.bus);
    spawning::meet_deadlines(layer);
    waiting::ring_timers(layer);
    harm::tick(layer);
    abilities::tick(layer);
    actions::drive_activities(layer);
    events::dispatch(layer);
    run_minds(layer);
    quest_steps::begin_new_day(layer);
    attend_to_players(layer);
    events::dispatch(layer);
    layer.containers.expire(&layer.facts.clock, &mut layer.facts.scene);
    layer.sheets.send_stale(&layer.facts, &mut layer.bus);
    layer.catalogs.tick(&layer.facts, &mut layer.bus);
    departures.into_iter().for_each(|departure| send_off(layer, departure));
    layer.facts.scene.index();
}

/// Who has walked into the portal of this index. An NPC has left already.
struct Departure {
    id: EntityId,
    portal: usize,
    migrant: Option<Migrant>,
}

/// Moves the bodies.
fn enter_portals(layer: &mut Systems) -> Vec<Departure> {
    let mut departures = Vec::new();
    for (id, portal) in layer.facts.scene.step() {
        // An earlier one may have taken its followers along.
        if layer.facts.scene.get(id).is_none() || !may_pass(layer, id, portal) {
            continue;
        }
        let Systems { facts, bus, minds, .. } = layer;
        let ai_state = minds.get(id).map(|mind| mind.state_name().to_owned());
        let migrant = facts.npcs.emigrate(id, ai_state, &mut facts.scene, bus);
        if migrant.is_some() || facts.players.contains(id) {
            departures.push(Departure { id, portal, migrant });
        }
        relay(layer);
    }
    departures
}

/// Either way, its walk has ended.
fn may_pass(layer: &mut Systems, id: EntityId, portal: usize) -> bool {
    layer.activities.take(id);
    let zone =
        layer.facts.content.zone(layer.facts.scene.zone().portals[portal].target).name.clone();
    let Err(veto) = vetoes::allow_portal(layer, id, &zone) else { return true };
    layer.minds.get_mut(id).into_iter().for_each(|mind| mind.end_action(false));
    if layer.facts.players.contains(id) {
        let (code, message) = veto.to_fields();
        layer.bus.push(id, &STransferRefused { zone, code, message });
    }
    false
}

fn send_off(
    Systems { facts, rng, bus, .. }: &mut Systems,
    Departure { id, portal, migrant }: Departure,
) {
    let portal = &facts.scene.zone().portals[portal];
    let target = facts.content.zone(portal.target);
    let (zone, entrance) =
        (target.name.clone(), Entrance::At(target.point_in(&portal.arrival, rng).into()));
    bus.output(match migrant {
        Some(migrant) => Output::NpcLeaves { migrant, zone, entrance },
        None => Output::Portal { player: id, zone, entrance, together: None },
    });
}

fn run_minds(layer: &mut Systems) {
    for id in layer.minds.thinkers(&layer.facts) {
        // An earlier thinker may have killed it.
        if layer.facts.npcs.get(id).is_some() {
            actions::review_walk(layer, id);
            if layer.facts.cadence().is_second_of(id) {
                regenerate(layer, id);
            }
            thinking::think(layer, id);
        }
    }
}

fn attend_to_players(layer: &mut Systems) {
    let cadence = layer.facts.cadence();
    let due = layer.facts.players.ids().filter(|&id| cadence.is_quarter_second_of(id));
    for id in due.collect::<Vec<_>>() {
        actions::review_walk(layer, id);
        following::attend(layer, id);
        if !layer.facts.content.quests.is_empty() {
            quest_steps::advance_all(layer, id, None);
        }
        if cadence.is_second_of(id) {
            regenerate(layer, id);
            layer.minds.wake_around(id, &layer.facts);
            layer.lags.probe(id, &layer.facts, &mut layer.bus);
            quest_steps::replace_keepsakes(layer, id);
        }
    }
}

fn regenerate(layer: &mut Systems, id: EntityId) {
    let Systems { facts, bus, sheets, .. } = layer;
    let (health, mana) = stats::regeneration(facts, id);
    // As no blow can reach them, nothing drains the dead or those who are leaving.
    let may_drain = facts.scene.is_alive(id) && !facts.scene[id].is_leaving();
    if mana > 0 && facts.conditions.of(id).mana_spent() > 0 {
        facts.conditions.regain_mana(id, mana.unsigned_abs());
        sheets.mark(id, &facts.players);
    } else if mana < 0 && may_drain {
        let lost = mana.unsigned_abs().min(stats::mana(facts, id));
        if lost > 0 {
            facts.conditions.lose_mana(id, lost);
            sheets.mark(id, &facts.players);
        }
    }
    if health > 0 {
        facts.scene.heal(id, health.unsigned_abs());
    } else if health < 0 && may_drain {
        combat::drain(id, health.unsigned_abs(), &mut facts.scene, bus);
        relay(layer);
    }
}
