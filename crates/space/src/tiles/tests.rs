use rand::{RngExt, SeedableRng};
use zoneline_model::Rng;

use super::*;
use crate::Terrain;

fn all(size: IVec2) -> impl Iterator<Item = IVec2> {
    (0..size.x * size.y).map(move |n| IVec2::new(n % size.x, n / size.x))
}

/// Every other walk ends on the corner of a tile.
fn wander(tiles: &Tiles, mut at: Vec2, seed: u64, is_right: impl Fn(Vec2) -> bool) {
    let mut rng = Rng::seed_from_u64(seed);
    for step in 0..20_000 {
        let to = Vec2::new(rng.random_range(-9.0..9.0), rng.random_range(-9.0..9.0));
        let to = if step % 2 == 0 { to.round() } else { to };
        at = tiles.obstruction(at, to).unwrap_or(to);
        assert!(tiles.is_open(at) && is_right(at), "step {step} ended at {at}");
    }
}

/// Walks the whole route, and returns its length.
fn walk(tiles: &Tiles, from: Vec2, to: Vec2) -> Option<f32> {
    let points = Terrain::Tiles(tiles.clone()).trace_route(from.extend(0.0), to.extend(0.0))?;
    let legs = || points.windows(2).map(|pair| (pair[0].truncate(), pair[1].truncate()));
    legs().for_each(|(from, to)| assert_eq!(tiles.obstruction(from, to), None, "{from} to {to}"));
    Some(legs().map(|(from, to)| from.distance(to)).sum())
}

#[test]
fn no_walk_crosses_a_diagonal_of_walls_that_touch_at_their_corners() {
    let mut tiles = Tiles::new(IVec2::splat(-4), IVec2::splat(4));
    (-4..4).for_each(|n| tiles.add_wall(Vec2::splat(n as f32)));
    wander(&tiles, Vec2::new(2.5, -2.5), 1, |at| at.x > at.y);
}

#[test]
fn no_walk_passes_a_barrier_that_closes_a_gap() {
    let mut tiles = Tiles::new(IVec2::splat(-4), IVec2::splat(4));
    [-4, -3, -2, 1, 2, 3].into_iter().for_each(|y| tiles.add_wall(Vec2::new(0.0, y as f32)));
    let barrier = Rect { min: Vec2::new(0.0, -1.0), max: Vec2::new(1.0, 1.0) };
    assert_eq!(tiles.obstruction(-Vec2::X, Vec2::X * 2.0), None);
    wander(&tiles.with_barriers(vec![barrier]), -Vec2::X, 3, |at| at.x < 0.0);
}

#[test]
fn no_walk_crosses_a_fence_from_either_side() {
    let mut tiles = Tiles::new(IVec2::splat(-4), IVec2::splat(4));
    for n in 1..4 {
        tiles.add_fence(Vec2::new(1.0, n as f32), 0);
        tiles.add_fence(Vec2::new(n as f32, 1.0), 1);
    }
    let corner = Vec2::ONE;
    assert_eq!(
        tiles.fences(),
        [Vec2::new(1.0, 4.0), Vec2::new(4.0, 1.0)].map(|max| Rect { min: corner, max })
    );
    wander(&tiles, Vec2::splat(2.5), 4, |at| at.cmpge(corner).all());
    wander(&tiles, Vec2::splat(-2.5), 5, |at| at.cmplt(corner).any());
}

#[test]
fn a_field_stops_a_body_just_inside_its_edge_and_has_a_way_round_a_door() {
    let field = Tiles::field(Vec2::new(10.0, 6.0));
    assert_eq!(field.obstruction(Vec2::ZERO, Vec2::new(4.9, -2.9)), None);
    let stop = field.obstruction(Vec2::ZERO, Vec2::new(0.0, 50.0)).unwrap();
    assert!(stop.abs_diff_eq(Vec2::new(0.0, 3.0 - WALL_GAP), 1e-4), "{stop}");
    let field = field.with_barriers(vec![Rect::centred(Vec2::ZERO, Vec2::splat(2.0))]);
    assert!((6.0..9.0).contains(&walk(&field, Vec2::X * -3.0, Vec2::X * 3.0).unwrap()));
}

#[test]
fn regions_runs_and_routes_agree_with_a_walk_over_the_tiles() {
    let mut rng = Rng::seed_from_u64(2);
    for round in 0..200 {
        let size = IVec2::new(rng.random_range(1..20), rng.random_range(1..20));
        let mut tiles = Tiles::new(IVec2::ZERO, size);
        for at in all(size).map(|at| at.as_vec2()) {
            match rng.random_range(0..6) {
                0 | 1 => tiles.add_wall(at),
                axis @ (2 | 3) if round % 2 == 0 => tiles.add_fence(at, axis - 2),
                _ => {}
            }
        }
        let tiles = tiles.with_regions();

        let runs = tiles.wall_runs().into_iter().enumerate();
        let sent = runs.flat_map(|(index, run)| vec![index % 2 == 0; run as usize]);
        assert!(sent.eq(all(size).map(|at| tiles.is_open(at.as_vec2()))));

        let (start, mut reached) = ((size / 2).as_vec2() + 0.5, Vec::new());
        let mut unexplored = vec![start];
        while let Some(at) = unexplored.pop() {
            if tiles.is_open(at) && !reached.contains(&at) {
                reached.push(at);
                let around = [at + Vec2::X, at - Vec2::X, at + Vec2::Y, at - Vec2::Y];
                unexplored
                    .extend(around.into_iter().filter(|&to| tiles.obstruction(at, to).is_none()));
            }
        }
        for at in all(size).map(|at| at.as_vec2() + 0.5) {
            assert_eq!(walk(&tiles, start, at).is_some(), reached.contains(&at));
        }
    }
}

#[test]
fn wall_runs_start_with_open_tiles() {
    let mut tiles = Tiles::new(IVec2::ZERO, IVec2::new(3, 2));
    tiles.add_wall(Vec2::new(0.5, 0.5));
    tiles.add_wall(Vec2::new(1.5, 1.5));
    assert_eq!(tiles.wall_runs(), [0, 1, 3, 1, 1]);
}

#[test]
fn m5_a_far_ford_is_found_also_when_a_door_shuts_the_nearer_one() {
    let mut tiles = Tiles::new(IVec2::ZERO, IVec2::splat(512));
    let river = (0..512).filter(|y| ![446, 20].contains(y));
    river.for_each(|y| tiles.add_wall(Vec2::new(256.0, y as f32)));
    let (tiles, from, to) =
        (tiles.with_regions(), Vec2::new(250.5, 256.5), Vec2::new(262.5, 256.5));
    assert_eq!(tiles.find_path(from, to, Effort::Quick), Err(TooLong));
    assert!((380.0..400.0).contains(&walk(&tiles, from, to).unwrap()));
    assert!(tiles.find_path(from, to, Effort::Quick).unwrap().is_some());

    let door = |y| Rect { min: Vec2::new(256.0, y), max: Vec2::new(257.0, y + 1.0) };
    assert!(
        (470.0..490.0).contains(&walk(&tiles.with_barriers(vec![door(446.0)]), from, to).unwrap())
    );
    assert_eq!(walk(&tiles.with_barriers(vec![door(446.0), door(20.0)]), from, to), None);
}

#[test]
fn m5_a_route_winds_through_a_whole_map_leg_by_leg() {
    let mut tiles = Tiles::new(IVec2::ZERO, IVec2::splat(255));
    let is_wall = |at: &IVec2| at.y % 2 == 1 && at.x != if at.y % 4 == 1 { 254 } else { 0 };
    all(IVec2::splat(255)).filter(is_wall).for_each(|at| tiles.add_wall(at.as_vec2()));
    let length = walk(&tiles.with_regions(), Vec2::splat(0.5), Vec2::new(0.5, 254.5)).unwrap();
    assert!((length - (128.0 * 254.0 + 254.0)).abs() < 10.0, "{length}");
}
