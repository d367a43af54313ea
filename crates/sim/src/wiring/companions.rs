//! Pets and escorts. A character's progress says which it has, and the zone's NPCs follow that.

use zoneline_model::prelude::*;
use zoneline_model::{Companion, EntityId, Vec2};

use super::signals::relay;
use super::systems::Systems;
use crate::bus::Signal;
use crate::facts::Facts;
use crate::npcs::{NewNpc, Role};

/// An escort that is farther off than this stays behind when its player leaves the zone.
const COMPANY_TILES: f32 = 10.0;
pub(super) const BESIDE: Vec2 = Vec2::new(-0.8, 0.8);

/// `npc` is one of the world's.
pub(super) fn set_pet(layer: &mut Systems, player: EntityId, npc: Option<&str>) {
    layer.facts.players.progress_mut(player).pet = None;
    muster(layer, player);
    let pet =
        npc.map(|npc| Companion { npc: npc.to_owned(), health: u32::MAX, ..Companion::default() });
    layer.facts.players.progress_mut(player).pet = pet;
    muster(layer, player);
}

/// Removes those that the player no longer has, spawns those that are missing, and notes the health of the rest.
pub(super) fn muster(layer: &mut Systems, player: EntityId) {
    let Facts { content, clock, scene, players, npcs, conditions, .. } = &mut layer.facts;
    let (progress, bus) = (players.progress_mut(player), &mut layer.bus);
    for (id, role) in
        npcs.companions(player).map(|(id, role)| (id, role.clone())).collect::<Vec<_>>()
    {
        let is_gone = matches!(&role, Role::Escort(quest) if !content.quests.contains_key(quest));
        match role.record(progress).filter(|record| !is_gone && record.npc == scene[id].name()) {
            Some(record) => record.health = scene[id].health(),
            None => npcs.remove(id, scene, bus),
        }
    }
    let escorted = progress
        .quests
        .iter()
        .filter(|(name, it)| it.escort.is_some() && content.quests.contains_key(*name));
    let escorts = escorted.map(|(name, _)| Role::Escort(name.clone()));
    for role in Vec::from_iter(progress.pet.iter().map(|_| Role::Pet).chain(escorts)) {
        let is_missing = npcs.companion(player, &role).is_none();
        let Some(record) = role.record(progress).filter(|it| is_missing && it.health > 0) else {
            continue;
        };
        let place = match &record.waits_at {
            Some((zone, _)) if *zone != scene.zone().name && content.zone_named(zone).is_some() => {
                continue;
            }
            Some((_, place)) => scene.zone().terrain.floor(*place),
            None => None,
        };
        let place = place.unwrap_or_else(|| scene.beside(player, BESIDE));
        // In a zone that has too many NPCs, it comes when there is room.
        if let Ok(id) =
            npcs.spawn(NewNpc::companion(record, place, player, role), content, scene, bus)
        {
            conditions.arrive(id, record.lingering.take(), clock);
            record.waits_at = None;
            bus.signal(Signal::StatsChanged(id));
        }
    }
    relay(layer);
}

/// Before the player leaves the zone.
pub(super) fn pack(Systems { facts, .. }: &mut Systems, player: EntityId) {
    let Facts { clock, scene, players, npcs, conditions, .. } = facts;
    for (id, role) in npcs.companions(player) {
        let Some(record) = role.record(players.progress_mut(player)) else { continue };
        (record.health, record.lingering) = (scene[id].health(), conditions.packed(id, clock));
        let stays = *role != Role::Pet && scene.distance(id, player) > COMPANY_TILES;
        record.waits_at = stays.then(|| (scene.zone().name.clone(), scene[id].footing().into()));
    }
}
