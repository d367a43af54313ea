use alloc::collections::BTreeMap;
use core::f32::consts::FRAC_PI_2;

use prost::Message;
use rand::{RngExt, SeedableRng};
use zoneline_model::Rng;
use zoneline_proto::EntityKind;

use super::*;
use crate::scene::Intent;

const RADIUS: f32 = 10.0;

/// A view, and what a client makes of its updates.
struct Client {
    view: Observer,
    motions: BTreeMap<u32, Motion>,
}

impl Client {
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
    let zone = format!("zone = [{{ name = 'field', size = [60, 60], view_radius = {RADIUS} }}]");
    let content = crate::test_worlds::load(zoneline_test_world::write_world(&zone).path());
    let mut scene = Scene::new(content.zone(content.zone_named("field").unwrap()).clone());
    let (mut replicator, mut rng) = (Replicator::default(), Rng::seed_from_u64(7));
    let mut observers = BTreeMap::new();
    let (tick_hz, mut turns, mut removals, mut total_bytes) = (scene.zone().tick_hz, 0, 0, 0);

    for _ in 0..1200 {
        if rng.random_ratio(1, 10) {
            observers.pop_first().into_iter().for_each(|(id, _)| scene.remove(id));
        }
        while observers.len() < 40 {
            // Cells are half a radius wide, so these are their corners.
            let corner = Vec2::new(rng.random_range(-6..6) as f32, rng.random_range(-6..6) as f32)
                * RADIUS
                / 2.0;
            let id = scene.spawn(EntityKind::Player, String::new(), corner.extend(0.0), None);
            scene[id].set_limits(12.5, 0);
            let motion = *scene[id].motion();
            observers.insert(
                id,
                Client { view: Observer::new(id), motions: [(id.number(), motion)].into() },
            );
        }
        for id in scene.bodies().ids() {
            let (heading, turn_rate) = match (rng.random_range(0..20), id.number() % 2) {
                (0, 0) => (rng.random_range(0..4) as f32 * FRAC_PI_2, 0.0),
                (0, _) => (rng.random_range(-4.0..4.0), rng.random_range(-1..=1) as f32),
                _ => continue,
            };
            scene[id].intend(Intent::Steer { heading, throttle: 1.0, turn_rate });
        }
        scene.step();
        scene.index();
        replicator.prepare(&scene);

        for (&id, observer) in &mut observers {
            let mut bytes = Vec::new();
            let relief = relief_at(scene.tick());
            replicator.update(&scene, id, &mut observer.view, relief, &mut bytes);
            total_bytes += bytes.len();
            let is_whole = relief == Relief::None
                || (scene.tick() + u64::from(id.number())).is_multiple_of(tick_hz.into());
            if !bytes.is_empty() {
                let update = SWorldUpdate::decode(&bytes[frame::HEADER_BYTES..]).unwrap();
                (turns, removals) =
                    (turns + update.turned_ids.len(), removals + update.removed.len());
                observer.apply(&update, tick_hz);
            }
            assert!(observer.motions.keys().all(|&seen| scene.get(seen.into()).is_some()));
            for (other, body) in scene.bodies().iter() {
                let distance = body.position().distance(scene[id].position());
                if !is_whole && distance > RADIUS * relief::NEAR - 1e-3 {
                    continue;
                }
                let Some(motion) = observer.motions.get(&other.number()) else {
                    assert!(distance > RADIUS - 1e-3, "{id} misses {other} at {distance}");
                    continue;
                };
                assert!(distance < RADIUS * HYSTERESIS + 1e-3, "{id} sees {other} at {distance}");
                let shown = Vec2::from(motion.position_at(scene.tick() as f64, tick_hz));
                assert!(
                    shown.abs_diff_eq(body.position().truncate(), 1e-3),
                    "{other} shows at {shown}, not {}",
                    body.position()
                );
            }
        }
    }
    assert!(turns > 500 && removals > 500, "{turns} turns, {removals} removals");
    total_bytes
}
