//! Players entering a zone, waiting in it, and leaving it.

use core::mem;

use zoneline_model::prelude::*;
use zoneline_model::{Character, EntityId, ErrorCode, Refusal};
use zoneline_proto::EntityKind;

use super::interruptions::{MOVED, interrupt};
use super::signals::relay;
use super::systems::Systems;
use super::{companions, events, quest_steps};
use crate::briefing;
use crate::bus::Signal;
use crate::door::{Entrance, Output};
use crate::event::Event;

pub(crate) fn enter(
    layer: &mut Systems,
    mut character: Character,
    entrance: Entrance,
    party: Option<u64>,
) {
    let Systems { facts, rng, bus, .. } = layer;
    let (zone, vitals) = (facts.scene.zone(), &mut character.vitals);
    let position =
        entrance.point(zone, Some(vitals.position).filter(|_| vitals.zone == zone.name), rng);
    vitals.zone.clone_from(&zone.name);
    let is_login = character.visit == 0;
    let (health, is_new) =
        (character.vitals.health, !mem::replace(&mut character.has_seen_inventory, true));
    let player = facts.scene.spawn(EntityKind::Player, character.name.clone(), position, None);
    let forgets = is_login && !facts.content.combat_settings.keep_timers;
    facts.conditions.arrive(
        player,
        character.progress.lingering.take().filter(|_| !forgets),
        &facts.clock,
    );
    facts.players.add(player, character, party);
    bus.output(Output::Entered(player));
    obey_the_zone(layer, player);
    relay(layer);
    layer.facts.scene[player].start_with_health(health);
    begin_visit(layer, player);
    if is_new {
        push_inventory(layer, player);
    }
    if is_login {
        layer.bus.announce(&layer.facts.scene, Event::LoggedIn { player });
    }
    layer.bus.announce(&layer.facts.scene, Event::Entered { player });
    companions::muster(layer, player);
    quest_steps::resume(layer, player);
    rejoin_fights(layer, player);
}

/// On arriving, and after an edit.
pub(super) fn obey_the_zone(Systems { facts, bus, .. }: &mut Systems, player: EntityId) {
    if !facts.scene.zone().mounts {
        facts.conditions.dismount(player, bus);
    }
    bus.signal(Signal::StatsChanged(player));
}

/// A new login must not shake off the NPCs that were after the old one.
fn rejoin_fights(
    Systems { facts, activities, minds, threats, .. }: &mut Systems,
    player: EntityId,
) {
    for (npc, state) in threats.welcome_back(player, facts) {
        let is_in_sight = facts.scene.sighted(npc, player).is_ok();
        let Some(mind) = minds.get_mut(npc).filter(|mind| is_in_sight && mind.target().is_none())
        else {
            continue;
        };
        if mind.begin(&state, facts) {
            mind.turn_to(Some(player));
            activities.stop(npc, &mut facts.scene);
            minds.wake(npc, facts);
        }
    }
}

pub(crate) fn lose_client(layer: &mut Systems, player: EntityId) {
    layer.replies.give_up(player, None, &mut layer.bus);
    stand_by(layer, player);
}

/// The character stands, and deals with nobody.
fn stand_by(layer: &mut Systems, player: EntityId) {
    layer.catalogs.withdraw(player, &mut layer.bus);
    layer.activities.stop(player, &mut layer.facts.scene);
    layer.trades.cancel_all_of(player, &mut layer.bus);
    interrupt(layer, player, &MOVED);
    relay(layer);
}

/// Tells a client that knows nothing all that it would hear on entering the game.
pub(crate) fn catch_up(layer: &mut Systems, player: EntityId) {
    layer.facts.scene[player].set_input_sequence(0);
    begin_visit(layer, player);
    layer.bus.output(Output::ViewReset(player));
    push_inventory(layer, player);
    layer.quest_log(player).forget_what_was_shown();
    quest_steps::advance_all(layer, player, None);
    layer.sheets.mark(player, &layer.facts.players);
}

pub(crate) fn freeze(layer: &mut Systems, player: EntityId) {
    layer.facts.scene[player].set_leaving(true);
    layer.catalogs.answer_now(player, &layer.facts, &mut layer.bus);
    stand_by(layer, player);
}

pub(crate) fn leave(layer: &mut Systems, player: EntityId, is_logout: bool) {
    debug_assert!(layer.transactions.is_settled(player), "its receipt would find nobody");
    freeze(layer, player);
    layer.regions.forget(player, &layer.facts.scene, &mut layer.bus);
    layer.bus.announce(&layer.facts.scene, Event::Leaving { player });
    if is_logout {
        layer.bus.announce(&layer.facts.scene, Event::LoggedOut { player });
    }
    events::dispatch(layer);
    let left =
        Refusal::fixed(ErrorCode::OutcomeUnknown, "the player left the zone before the answer");
    layer.replies.give_up(player, Some(left), &mut layer.bus);

    companions::pack(layer, player);
    layer.lags.forget(player);
    layer.dialogues.forget(player);
    layer.casts.end(player, &mut layer.bus);
    let Systems {
        facts,
        bus,
        activities,
        catalogs,
        containers,
        minds,
        quests,
        sheets,
        threats,
        ..
    } = layer;
    let hunter =
        |npc| minds.get(npc).filter(|mind| mind.is_fighting() && mind.target() == Some(player));
    threats.see_off(player, |npc| Some(hunter(npc)?.state_name().to_owned()), facts);
    catalogs.see_off(player, bus);
    facts.npcs.dismiss_followers(player, &mut facts.scene, bus);
    containers.clear_private(player, &mut facts.scene);
    activities.take(player);
    quests.forget(player);
    sheets.forget(player);
    let vitals = facts.vitals(player);
    facts.players.progress_mut(player).lingering = facts.conditions.packed(player, &facts.clock);
    facts.conditions.forget(player);
    facts.teams.set(player, "");
    facts.scene.remove_player(player, facts.players.character(player).id);
    if let Some(character) = facts.players.remove(player) {
        bus.output(Output::Left(player, Box::new(Character { vitals, ..character })));
    }
}

pub(super) fn push_inventory(layer: &mut Systems, player: EntityId) {
    layer.bus.push(player, &layer.facts.players.inventory(player).snapshot());
}

fn begin_visit(layer: &mut Systems, player: EntityId) {
    let visit = layer.facts.players.begin_visit(player);
    layer.bus.push(player, &briefing::zone_entered(&layer.facts, player, visit, layer.layer));
}
