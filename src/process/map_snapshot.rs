//! The console's live map. The zone's thread only copies; the JSON is made elsewhere.

use std::sync::Arc;

use serde_json::{Value, json};
use zoneline_content::ZoneTemplate;
use zoneline_model::Vec3;
use zoneline_proto::{Area, Entity, EntityKind, Portal};
use zoneline_sim::View;

const MAX_ENTITIES: usize = 5000;

pub(crate) struct MapSnapshot {
    zone: Arc<ZoneTemplate>,
    tick: u64,
    portals: Vec<Portal>,
    entity_count: usize,
    /// Players first.
    entities: Vec<(Entity, Vec3)>,
}

impl MapSnapshot {
    pub(crate) fn of(view: View<'_>) -> Self {
        let bodies = view.scene().bodies();
        let those = |are_players| {
            bodies
                .iter()
                .filter(move |(_, body)| (body.kind() == EntityKind::Player) == are_players)
        };
        let entities = those(true).chain(those(false)).take(MAX_ENTITIES);
        Self {
            zone: view.scene().zone().clone(),
            tick: view.scene().tick(),
            portals: view.portals(),
            entity_count: bodies.len(),
            entities: entities.map(|(id, body)| (body.to_wire(id), body.position())).collect(),
        }
    }

    pub(crate) fn to_json(&self, layer: u32) -> Value {
        let area = |Area { left, top, width, height }| json!({ "left": left, "top": top, "width": width, "height": height });
        let portals = self.portals.iter().map(|portal| {
            let mut entry = area(portal.area.unwrap_or_default());
            entry["zone"] = portal.zone.clone().into();
            entry["heights"] = json!([portal.bottom, portal.top]);
            entry
        });
        let entities = self.entities.iter().map(|(entity, position)| {
            let [x, y, z] = position.to_array().map(|axis| (f64::from(axis) * 100.0).round() / 100.0);
            json!({
                "id": entity.entity_id,
                "kind": entity.kind().as_str_name().trim_start_matches("ENTITY_KIND_").to_lowercase(),
                "name": entity.name,
                "x": x,
                "y": y,
                "z": z,
                "health": entity.health,
                "max_health": entity.max_health,
                "hostile": entity.hostile,
            })
        });
        json!({
            "zone": self.zone.name,
            "layer": layer,
            "tick": self.tick,
            "bounds": area(self.zone.terrain.bounds().to_wire()),
            "wall_runs": self.zone.wall_runs,
            "fences": self.zone.fences.iter().copied().map(area).collect::<Value>(),
            "is_level": self.zone.terrain.level().is_some(),
            "portals": portals.collect::<Value>(),
            "entity_count": self.entity_count,
            "entities": entities.collect::<Value>(),
        })
    }
}
