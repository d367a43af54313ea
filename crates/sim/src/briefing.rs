//! What a client is told of its zone.

use alloc::sync::Arc;

use ::zoneline_proto as wire;
use zoneline_content::{Content, NpcTemplate, ZoneTemplate};
use zoneline_model::EntityId;
use zoneline_model::prelude::*;
use zoneline_proto::SZoneEntered;

use crate::facts::Facts;

pub(crate) fn zone_entered(
    facts: &Facts,
    player: EntityId,
    (visit, cause): (u32, i32),
    layer: u32,
) -> SZoneEntered {
    let (zone, body) = (facts.scene.zone(), &facts.scene[player]);
    SZoneEntered {
        zone: zone.name.clone(),
        visit,
        tick: facts.scene.tick(),
        tick_hz: zone.tick_hz,
        you: Some(body.to_wire(player)),
        speed: body.speed(),
        view_radius: zone.view_radius,
        bounds: Some(zone.terrain.bounds().to_wire()),
        wall_runs: zone.wall_runs.to_vec(),
        fences: zone.fences.to_vec(),
        is_level: zone.terrain.level().is_some(),
        doors: facts.doors.to_wire(zone),
        portals: portals(&facts.content, zone),
        layer,
        pvp: zone.pvp,
        cause,
    }
}

pub(crate) fn portals(content: &Content, zone: &ZoneTemplate) -> Vec<wire::Portal> {
    let portals = zone.portals.iter().map(|portal| wire::Portal {
        zone: content.zone(portal.target).name.clone(),
        area: Some(portal.shape.bounds.to_wire()),
        bottom: portal.shape.heights[0],
        top: portal.shape.heights[1],
        instanced: content.zone(portal.target).instanced,
    });
    portals.collect()
}

/// Whether an edit changes something that no update tells of, so that clients need the zone anew.
pub(crate) fn is_redrawn(facts: &Facts, content: &Content, new: &ZoneTemplate) -> bool {
    let old = facts.scene.zone();
    let looks =
        |zone: &ZoneTemplate| (zone.tick_hz, zone.view_radius, zone.pvp, zone.terrain.bounds());
    let floors = |zone: &ZoneTemplate| zone.terrain.level().and(zone.scenery.clone());
    let has_changed_sides = |(name, npc): (&String, &Arc<NpcTemplate>)| {
        facts.content.bestiary.npc.get(name).is_some_and(|old| old.hostile != npc.hostile)
    };
    looks(old) != looks(new)
        || content.bestiary.npc.iter().any(has_changed_sides)
        || old.wall_runs != new.wall_runs
        || old.fences != new.fences
        || floors(old) != floors(new)
        || old.doors != new.doors
        || portals(&facts.content, old) != portals(content, new)
}
