use core::f32::consts::FRAC_PI_2;

use rand::{RngExt, SeedableRng};
use zoneline_model::Rng;

use super::*;
use crate::scene::Intent;

const RADIUS: f32 = 10.0;

#[test]
fn t7_each_view_equals_the_brute_force_answer_along_cell_borders() {
    check_views((60, 40, 1200), |_| Relief::None);
}

#[test]
fn so_it_does_where_crowded_cells_are_taken_whole() {
    check_views((14, 200, 60), |_| Relief::None);
}

#[test]
fn under_relief_near_entities_stay_exact_and_far_ones_catch_up_each_second() {
    let relief = |tick| if tick % 400 < 300 { Relief::Time } else { Relief::None };
    assert!(check_views((60, 40, 1200), relief) < check_views((60, 40, 1200), |_| Relief::None));
}

/// Returns how many bytes the updates took.
fn check_views(
    (side, players, ticks): (u32, usize, u32),
    relief_at: impl Fn(u64) -> Relief,
) -> usize {
    let (mut scene, mut rng) = (field(side, RADIUS), Rng::seed_from_u64(7));
    let (mut snapshot, mut replicator) = (Snapshot::default(), Replicator::default());
    let (mut observers, mut gone) = (BTreeMap::new(), Vec::new());
    let tick_hz = scene.zone().tick_hz;

    for _ in 0..ticks {
        if rng.random_ratio(1, 10)
            && let Some((id, client)) = observers.pop_first()
        {
            scene.remove(id);
            gone.push(client);
        }
        while observers.len() < players {
            // Cells are half a radius wide, so these are their corners.
            let mut along =
                || rng.random_range(0..side / 5) as f32 * RADIUS / 2.0 - side as f32 / 2.0;
            observers.extend([Client::enter(&mut scene, Vec2::new(along(), along()), false)]);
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
        snapshot.advance(&scene, &mut PendingNotices::default());

        for (&id, observer) in &mut observers {
            let relief = relief_at(scene.tick());
            observer.update(&mut replicator, &snapshot, relief);
            let is_whole = relief == Relief::None
                || (scene.tick() + u64::from(id.number())).is_multiple_of(tick_hz.into());
            assert!(observer.entities.keys().all(|&seen| scene.get(seen.into()).is_some()));
            for (other, body) in scene.bodies().iter() {
                let distance = body.position().distance(scene[id].position());
                if !is_whole && distance > RADIUS * relief::NEAR - 1e-3 {
                    continue;
                }
                let Some(Entity { motion, .. }) = observer.entities.get(&other.number()) else {
                    assert!(distance > RADIUS - 1e-3, "{id} misses {other} at {distance}");
                    continue;
                };
                assert!(distance < RADIUS * HYSTERESIS + 1e-3, "{id} sees {other} at {distance}");
                let shown = Vec2::from(motion.unwrap().position_at(scene.tick() as f64, tick_hz));
                assert!(
                    shown.abs_diff_eq(body.position().truncate(), 1e-3),
                    "{other} shows at {shown}, not {}",
                    body.position()
                );
            }
        }
    }
    let total = |of: fn(&Client) -> usize| observers.values().chain(&gone).map(of).sum::<usize>();
    let (turns, removals) = (total(|it| it.turns), total(|it| it.removals));
    assert!(turns > 500 && removals > 500, "{turns} turns, {removals} removals");
    total(|it| it.bytes)
}
