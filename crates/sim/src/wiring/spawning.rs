//! Every way in which an NPC or a node comes into the zone.

use zoneline_content::{Spawned, Summon};
use zoneline_model::{EntityId, Refusal, Vec3};
use zoneline_proto::EntityKind;

use super::signals::relay;
use super::systems::Systems;
use crate::door::{Entrance, Migrant};
use crate::facts::Facts;
use crate::npcs::{NewNpc, Npcs, Origin};

/// How soon a spawner tries again in a zone that has too many NPCs.
const RETRY_SECONDS: f64 = 60.0;

/// Places the fixtures that are missing, and all that these spawners keep.
pub(crate) fn populate(layer: &mut Systems, spawners: impl IntoIterator<Item = usize>) {
    layer.fixtures.place_missing(&mut layer.facts.scene);
    layer.containers.refit(layer.fixtures.chests(), &layer.facts);
    fill(layer, spawners);
}

pub(super) fn fill(layer: &mut Systems, spawners: impl IntoIterator<Item = usize>) {
    for index in spawners {
        let spawner = &layer.facts.scene.zone().spawners[index];
        let count = if layer.spawners.is_on(spawner) { spawner.count } else { 0 };
        (0..count).for_each(|_| spawn_from(layer, index));
    }
}

/// Replaces what is due, and removes the NPCs whose time is up.
pub(super) fn meet_deadlines(layer: &mut Systems) {
    while let Some(spawner) = layer.spawners.next_due(&layer.facts.clock) {
        spawn_from(layer, spawner);
    }
    let Facts { clock, scene, npcs, .. } = &mut layer.facts;
    npcs.remove_vanished(clock, scene, &mut layer.bus);
    relay(layer);
}

pub(crate) fn spawn_npc(layer: &mut Systems, new: NewNpc<'_>) -> Result<EntityId, Refusal> {
    let Facts { content, scene, npcs, .. } = &mut layer.facts;
    npcs.spawn(new, content, scene, &mut layer.bus).inspect(|_| relay(layer))
}

pub(super) fn summon(
    Systems { facts, rng, bus, .. }: &mut Systems,
    summoner: EntityId,
    summon: &Summon,
    place: Option<Vec3>,
) {
    let Facts { content, clock, scene, npcs, .. } = facts;
    for _ in 0..summon.count {
        if !npcs.spawn_briefly(
            Npcs::summons(summoner, (summon, place), scene, clock, rng),
            content,
            scene,
            bus,
        ) {
            return;
        }
    }
}

pub(crate) fn immigrate(layer: &mut Systems, migrant: &Migrant, entrance: Entrance) {
    // An empty zone has no ticks in which earlier visitors could vanish.
    meet_deadlines(layer);
    let Facts { content, clock, scene, npcs, .. } = &mut layer.facts;
    let position = entrance.point(scene.zone(), Some(migrant.position), &mut layer.rng);
    npcs.spawn_briefly(
        Npcs::visitor(migrant, position, content, clock),
        content,
        scene,
        &mut layer.bus,
    );
}

fn spawn_from(layer: &mut Systems, index: usize) {
    let zone = layer.facts.scene.zone().clone();
    let position = zone.point_in(&zone.spawners[index].area, &mut layer.rng);
    match &zone.spawners[index].what {
        Spawned::Node(name, template) => {
            let id = layer.facts.scene.spawn(EntityKind::Node, name.clone(), position, None);
            layer.nodes.add(id, template, index);
        }
        Spawned::Npc(name) => {
            if spawn_npc(layer, NewNpc::new(name, position, Origin::Spawner(index))).is_err() {
                layer.spawners.schedule(index, layer.facts.clock.steady_ms_after(RETRY_SECONDS));
            }
        }
    }
}
