//! Whom a spell reaches.

use zoneline_model::prelude::*;
use zoneline_model::{EntityId, Vec2, Vec3};
use zoneline_proto::Footprint;

use super::spells::Cast;
use crate::facts::Facts;
use crate::lag::Viewpoint;

const MAX_TARGETS: usize = 64;

/// `struck`, and then those in the footprint with no wall before them, the nearest first.
pub(crate) fn affected(
    facts: &Facts,
    cast: &Cast,
    struck: Option<EntityId>,
    footprint: Option<&Footprint>,
    seen: Viewpoint,
) -> Vec<EntityId> {
    let (scene, mut covered) = (&facts.scene, Vec::new());
    if let Some(footprint) = footprint {
        let origin = Vec3::new(footprint.x, footprint.y, footprint.z);
        let near = scene.perhaps_within(
            origin,
            footprint.reach + footprint.width,
            seen.seconds_behind(scene),
        );
        let others = near.filter(|&id| Some(id) != struck).map(|id| (seen.position(id, scene), id));
        let inside = others.filter(|&(point, _)| {
            covers(footprint, point - origin)
                && scene.zone().terrain.obstruction(origin, point).is_none()
        });
        covered.extend(inside.map(|(point, id)| (point.distance_squared(origin).to_bits(), id)));
        covered.sort_unstable();
    }
    let reached = struck.into_iter().chain(covered.into_iter().map(|(_, id)| id));
    reached.filter(|&id| cast.require_affected(facts, id).is_ok()).take(MAX_TARGETS).collect()
}

fn covers(&Footprint { reach, heading, angle, width, .. }: &Footprint, offset: Vec3) -> bool {
    let (ahead, rise, offset) = (Vec2::from_angle(heading), offset.z, offset.truncate());
    if width > 0.0 {
        return offset.dot(ahead) >= 0.0
            && Vec2::new(offset.dot(ahead), rise).length() <= reach
            && offset.perp_dot(ahead).abs() <= width / 2.0;
    }
    let edge = Vec2::from_angle(angle / 2.0).x;
    let is_in_the_arc = angle == 0.0 || offset.normalize_or(ahead).dot(ahead) >= edge - 1e-6;
    offset.extend(rise).length() <= reach && is_in_the_arc
}
