//! Taking an edited world in mid-game. What the edit leaves alone goes on undisturbed.

use alloc::sync::Arc;

use zoneline_content::{Content, ways_from};
use zoneline_model::EntityId;
use zoneline_model::prelude::*;

use super::signals::relay;
use super::systems::Systems;
use super::{events, presence, quest_steps, spawning};
use crate::briefing;
use crate::facts::Facts;

pub(crate) fn reload(layer: &mut Systems, content: Arc<Content>) {
    let Systems { facts, bus, fixtures, nodes, spawners, .. } = layer;
    let Some(zone) =
        content.zone_named(&facts.scene.zone().name).map(|id| content.zone(id).clone())
    else {
        return;
    };
    facts.doors.forget_those_gone(&zone);
    let zone = facts.doors.fitted_to(&zone);
    let is_redrawn = briefing::is_redrawn(facts, &content, &zone);
    // The play page fetches the scenery anew on the same news.
    let is_news = facts.content.has_another_catalog_than(&content)
        || facts.scene.zone().scenery != zone.scenery;
    facts.clock.set_tick_hz(zone.tick_hz);
    facts.ways = ways_from(zone.id, &content.zones);
    facts.content = content;

    fixtures.refit(&zone, &mut facts.scene);
    let (renumbered, new_spawners) = spawners.renumber(facts.scene.zone(), &zone);
    facts.npcs.renumber_spawners(&renumbered, &mut facts.scene, bus);
    nodes.renumber_spawners(&renumbered, &zone, &mut facts.scene);
    facts.scene.replace_zone(zone, is_redrawn);
    relay(layer);
    layer.facts.npcs.ids().into_iter().for_each(|npc| retrain(layer, npc));
    spawning::populate(layer, new_spawners);

    let players: Vec<_> = layer.facts.players.ids().collect();
    for &player in &players {
        presence::obey_the_zone(layer, player);
        quest_steps::resume(layer, player);
    }
    layer.regions.follow(&layer.facts.scene, true, &mut layer.bus);
    relay(layer);
    layer.hooks().load_scripts(layer);
    events::dispatch(layer);
    if is_news {
        layer.catalogs.announce_change(&layer.facts, &mut layer.bus);
    }
    for player in players.into_iter().filter(|_| is_redrawn) {
        presence::catch_up(layer, player);
    }
}

fn retrain(layer: &mut Systems, npc: EntityId) {
    let Facts { content, scene, npcs, .. } = &mut layer.facts;
    // Removing a summoner may have taken it along.
    let Some(was_whole) = scene.get(npc).map(|body| body.health() == body.max_health()) else {
        return;
    };
    npcs.retemplate(npc, content, scene, &mut layer.bus);
    relay(layer);
    layer.minds.train(npc, None, &layer.facts);
    if was_whole {
        layer.facts.scene.heal(npc, u32::MAX);
    }
}
