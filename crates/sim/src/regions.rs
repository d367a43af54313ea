//! Who is in which of the map's regions.

use alloc::collections::BTreeSet;

use serde::Serialize;
use zoneline_model::prelude::*;
use zoneline_model::{EntityId, EntityMap, Vec3};

use crate::bus::Bus;
use crate::event::Event;
use crate::scene::Scene;

/// Less than the narrowest region, so that no speed jumps one.
const PROBE_STEP: f32 = 0.4;

#[derive(Default, Serialize)]
pub(crate) struct Regions {
    /// Every player and NPC, in a zone that has regions.
    bodies: EntityMap<Whereabouts>,
}

#[derive(Serialize)]
struct Whereabouts {
    position: Vec3,
    /// Shapes of one name are one region.
    inside: BTreeSet<String>,
}

impl Regions {
    /// After the bodies' step. With `is_edited`, also for those who stand.
    pub(crate) fn follow(&mut self, scene: &Scene, is_edited: bool, bus: &mut Bus) {
        let zone = scene.zone();
        if zone.regions.is_empty() && self.bodies.is_empty() {
            return;
        }
        for (id, body) in scene.bodies().iter().filter(|(_, body)| body.can_act()) {
            let to = body.position();
            if !self.bodies.contains(id) {
                self.bodies
                    .insert(id, Whereabouts { position: Vec3::NAN, inside: BTreeSet::new() });
            }
            let known = &mut self.bodies[id];
            let from = core::mem::replace(&mut known.position, to);
            if from == to && !is_edited {
                continue;
            }
            let has_walked = from.distance(to) <= 2.0 * body.speed() / zone.tick_hz as f32;
            let probes = if has_walked { (from.distance(to) / PROBE_STEP) as usize } else { 0 };
            let on_the_way =
                (1..=probes).map(|probe| from.lerp(to, probe as f32 / (probes + 1) as f32));
            for point in on_the_way.chain([to]) {
                let regions = zone.regions.iter().filter(|region| region.shape.contains(point));
                known.move_into(
                    id,
                    regions.map(|region| region.name.as_str()).collect(),
                    scene,
                    bus,
                );
            }
        }
    }

    pub(crate) fn forget(&mut self, id: EntityId, scene: &Scene, bus: &mut Bus) {
        if let Some(mut known) = self.bodies.remove(id) {
            known.move_into(id, BTreeSet::new(), scene, bus);
        }
    }
}

impl Whereabouts {
    fn move_into(&mut self, entity: EntityId, now: BTreeSet<&str>, scene: &Scene, bus: &mut Bus) {
        self.inside.retain(|region| {
            let stays = now.contains(region.as_str());
            if !stays {
                bus.announce(scene, Event::RegionLeft { entity, region: region.clone() });
            }
            stays
        });
        for name in now {
            if !self.inside.contains(name) {
                self.inside.insert(name.to_owned());
                bus.announce(scene, Event::RegionEntered { entity, region: name.to_owned() });
            }
        }
    }
}
