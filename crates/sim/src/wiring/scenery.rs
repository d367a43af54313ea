//! What the rules do to the map: doors, spawners, chests and loot. And a player's use of an object.

use alloc::sync::Arc;

use zoneline_content::LootTable;
use zoneline_model::prelude::*;
use zoneline_model::{EntityId, ErrorCode, Refusal, Spot, Vec3, require};
use zoneline_proto::SDoorChanged;

use super::signals::relay;
use super::systems::Systems;
use super::{spawning, vetoes};
use crate::attempt::Attempt;
use crate::event::Event;

pub(crate) fn set_door(
    Systems { facts, bus, .. }: &mut Systems,
    name: &str,
    open: bool,
) -> Result<(), Refusal> {
    let zone = facts.scene.zone();
    let areas: Vec<_> =
        zone.doors.iter().filter(|door| door.name == name).map(|door| door.block.area).collect();
    require(!areas.is_empty(), ErrorCode::InvalidArgument, "the zone has no such door")?;
    if facts.doors.set_open(name, open) {
        facts.scene.replace_zone(facts.doors.fitted_to(zone), false);
        areas.into_iter().for_each(|area| facts.scene.follow_door(area));
        bus.broadcast(facts.players.ids().collect(), &SDoorChanged { name: name.to_owned(), open });
        bus.announce(&facts.scene, Event::DoorChanged { door: name.to_owned(), open });
    }
    Ok(())
}

/// Off, it takes away what it keeps. On, it brings all of that at once.
pub(crate) fn set_spawner(layer: &mut Systems, name: &str, is_on: bool) -> Result<(), Refusal> {
    let Systems { facts, bus, nodes, spawners, .. } = layer;
    let zone = facts.scene.zone().clone();
    let is_named = |index: &usize| zone.spawners[*index].name == name;
    let all = 0..zone.spawners.len();
    require(
        all.clone().any(|index| is_named(&index)),
        ErrorCode::InvalidArgument,
        "the zone has no such spawner",
    )?;
    if !spawners.switch(name, is_on, &zone) {
        return Ok(());
    }
    if is_on {
        spawning::fill(layer, all.filter(is_named));
    } else {
        let kept: Vec<_> = all.map(|index| Some(index).filter(|index| !is_named(index))).collect();
        facts.npcs.renumber_spawners(&kept, &mut facts.scene, bus);
        nodes.renumber_spawners(&kept, &zone, &mut facts.scene);
        relay(layer);
    }
    Ok(())
}

pub(crate) fn place_chest(
    layer: &mut Systems,
    table: &str,
    name: &str,
    at: Spot,
) -> Result<EntityId, Refusal> {
    let (table, at) = loot_table(layer, table, at)?;
    require(name.len() <= 100, ErrorCode::InvalidArgument, "a name has at most 100 bytes")?;
    layer.containers.place_chest(table, name, at, &mut layer.facts.scene)
}

/// `None` if the roll gave nothing.
pub(crate) fn drop_loot(
    layer: &mut Systems,
    name: &str,
    at: Spot,
    owner: Option<EntityId>,
) -> Result<Option<EntityId>, Refusal> {
    let (table, at) = loot_table(layer, name, at)?;
    let Systems { facts, rng, containers, .. } = layer;
    let owner = owner.map(|owner| facts.player(owner)).transpose()?;
    let spoils = crate::containers::Containers::roll_spoils(&table, at, owner, facts, rng);
    Ok(containers.scatter(spoils, name, None, &mut facts.scene))
}

pub(super) fn use_object(
    layer: &mut Systems,
    player: EntityId,
    number: u32,
) -> Result<(), Refusal> {
    let object = layer.facts.scene.resolve(number);
    layer.facts.require_able(player)?;
    require(layer.fixtures.object(object).is_some(), ErrorCode::NoSuchEntity, "no such object")?;
    layer.facts.require_reach(player, object)?;
    vetoes::permit(layer, player, &Attempt::UseObject { object })?;
    layer.bus.announce(&layer.facts.scene, Event::ObjectUsed { player, object });
    Ok(())
}

/// Also the floor at `at`.
fn loot_table(layer: &Systems, name: &str, at: Spot) -> Result<(Arc<LootTable>, Vec3), Refusal> {
    let at = layer.facts.scene.require_floor(at, None)?;
    let table = layer.facts.content.economy.loot.get(name).cloned();
    table
        .map(|table| (table, at))
        .ok_or(Refusal::fixed(ErrorCode::InvalidArgument, "loot.toml has no such table"))
}
