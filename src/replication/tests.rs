use std::collections::BTreeMap;
use std::f32::consts::FRAC_PI_2;
use std::path::Path;
use std::sync::Arc;

use prost::Message;
use rand::{RngExt, SeedableRng};
use zoneline_content::Content;
use zoneline_model::Rng;
use zoneline_proto::EntityKind;

use super::*;
use crate::settings::Disk;
use crate::world::{Body, Intent};

const RADIUS: f32 = 10.0;

/// A view, and what a client makes of its updates.
struct Observer {
    view: View,
    motions: BTreeMap<u32, Motion>,
}

impl Observer {
    fn apply(&mut self, update: &SWorldUpdate, tick_hz: u32) {
        update.removed.iter().for_each(|id| assert!(self.motions.remove(id).is_some()));
        for entity in &update.appeared {
            assert!(self.motions.insert(entity.entity_id, entity.motion.unwrap()).is_none());
        }
        for motion in &update.motions {
            assert!(self.motions.insert(motion.entity_id, *motion).is_some());
        }
        for (id, &heading) in update.turned_ids.iter().zip(&update.turned_headings) {
            let motion = self.motions.get_mut(id).unwrap();
            *motion = motion.turned(update.tick, tick_hz, heading);
        }
    }
}

#[test]
fn t7_each_view_equals_the_brute_force_answer_along_cell_borders() {
    check_views(|_| Relief::None);
}

#[test]
fn under_relief_near_entities_stay_exact_and_far_ones_catch_up_each_second() {
    let relieved_bytes =
        check_views(|tick| if tick % 400 < 300 { Relief::Time } else { Relief::None });
    assert!(relieved_bytes < check_views(|_| Relief::None));
}

/// Returns how many bytes the updates took.
fn check_views(relief_at: impl Fn(u64) -> Relief) -> usize {
    let files = zoneline_test_support::write_world(&format!(
        "zone = [{{ name = 'field', size = [60, 60], view_radius = {RADIUS} }}]"
    ));
    let content = Content::load(
        Arc::new(Disk),
        &files.path().join(Path::new("world.toml")),
        &Default::default(),
    )
    .unwrap();
    let mut world = World::new(content.zone(content.zone_named("field").unwrap()).clone());
    let (mut replicator, mut rng) = (Replicator::default(), Rng::seed_from_u64(7));
    let mut observers = BTreeMap::new();
    let (tick_hz, mut turns, mut removals, mut total_bytes) = (world.zone.tick_hz, 0, 0, 0);

    for _ in 0..1200 {
        if rng.random_ratio(1, 10) {
            observers.pop_first().and_then(|(id, _)| world.remove(id));
        }
        while observers.len() < 40 {
            // Cells are half a radius wide, so these are their corners.
            let corner = Vec2::new(rng.random_range(-6..6) as f32, rng.random_range(-6..6) as f32)
                * RADIUS
                / 2.0;
            let mut body = Body::new(EntityKind::Player, String::new(), corner, &world.zone);
            body.speed = 12.5;
            let motion = body.motion;
            let id = world.spawn(body);
            observers
                .insert(id, Observer { view: View::new(id), motions: [(id.0, motion)].into() });
        }
        for (id, body) in world.bodies.iter_mut() {
            let (heading, turn_rate) = match (rng.random_range(0..20), id.0 % 2) {
                (0, 0) => (rng.random_range(0..4) as f32 * FRAC_PI_2, 0.0),
                (0, _) => (rng.random_range(-4.0..4.0), rng.random_range(-1..=1) as f32),
                _ => continue,
            };
            body.intend(Intent::Steer { heading, throttle: 1.0, turn_rate });
        }
        world.step();
        world.index();
        replicator.prepare(&world);

        for (&id, observer) in &mut observers {
            let mut bytes = Vec::new();
            let relief = relief_at(world.tick);
            replicator.update(&world, id, &mut observer.view, relief, &mut bytes);
            total_bytes += bytes.len();
            let is_whole = relief == Relief::None
                || (world.tick + u64::from(id.0)).is_multiple_of(tick_hz.into());
            if !bytes.is_empty() {
                let update = SWorldUpdate::decode(&bytes[frame::HEADER_BYTES..]).unwrap();
                (turns, removals) =
                    (turns + update.turned_ids.len(), removals + update.removed.len());
                observer.apply(&update, tick_hz);
            }
            assert!(
                observer.motions.keys().all(|&seen| world.bodies.get(EntityId(seen)).is_some())
            );
            for (other, body) in world.bodies.iter() {
                let distance = body.position.distance(world.bodies[id].position);
                if !is_whole && distance > RADIUS * relief::NEAR - 1e-3 {
                    continue;
                }
                let Some(motion) = observer.motions.get(&other.0) else {
                    assert!(distance > RADIUS - 1e-3, "{id} misses {other} at {distance}");
                    continue;
                };
                assert!(distance < RADIUS * HYSTERESIS + 1e-3, "{id} sees {other} at {distance}");
                let shown = Vec2::from(motion.position_at(world.tick as f64, tick_hz));
                assert!(
                    shown.abs_diff_eq(body.position, 1e-3),
                    "{other} shows at {shown}, not {}",
                    body.position
                );
            }
        }
    }
    assert!(turns > 500 && removals > 500, "{turns} turns, {removals} removals");
    total_bytes
}
