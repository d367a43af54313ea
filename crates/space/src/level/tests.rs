use core::f32::consts::TAU;

use rand::{RngExt, SeedableRng};
use zoneline_model::Rng;

use super::*;
use crate::{Agent, BakeError, Bakery, Terrain};

const AGENT: Agent = Agent { radius: 0.4, height: 1.8, step: 0.5, slope: 45.0 };

fn quad([a, b, c, d]: [Vec3; 4]) -> [Triangle; 2] {
    [[a, b, c], [a, c, d]]
}

/// Its top rises by `rise` along its own x.
fn slab(centre: Vec2, size: Vec2, angle: f32, [bottom, top, rise]: [f32; 3]) -> Vec<Triangle> {
    let corners = Rect::centred(Vec2::ZERO, size).corners();
    let at =
        |index: usize, z| (centre + Vec2::from_angle(angle).rotate(corners[index % 4])).extend(z);
    let high = |index: usize| at(index, top + if corners[index % 4].x > 0.0 { rise } else { 0.0 });
    let sides = (0..4).map(|n| quad([at(n, bottom), at(n + 1, bottom), high(n + 1), high(n)]));
    let lids = [quad([0, 1, 2, 3].map(high)), quad([3, 2, 1, 0].map(|n| at(n, bottom)))];
    sides.chain(lids).flatten().collect()
}

fn ground(side: f32) -> Vec<Triangle> {
    slab(Vec2::ZERO, Vec2::splat(side), 0.0, [-0.5, 0.0, 0.0])
}

fn bake(triangles: &[Triangle], doors: &[Block]) -> Baked {
    let bakery = Bakery::new(triangles, doors, (AGENT, None), 1 << 26).unwrap();
    bakery.finish((0..bakery.tile_count()).map(|tile| bakery.bake_tile(tile).unwrap()).collect())
}

fn level(triangles: Vec<Triangle>, doors: &[Block], links: &[Link]) -> Terrain {
    let (level, lost) = Level::new(bake(&triangles, doors), triangles, doors.into(), links);
    assert!(lost.is_empty());
    Terrain::Level(level)
}

/// A deck 3 high from x = 0 to 10, with a ramp up to it from x = -8.
fn bridge() -> Vec<Triangle> {
    let ramp = slab(Vec2::new(-4.0, 0.0), Vec2::new(8.0, 4.0), 0.0, [0.0, 0.0, 3.0]);
    [ground(40.0), ramp, slab(Vec2::new(5.0, 0.0), Vec2::new(10.0, 4.0), 0.0, [2.7, 3.0, 0.0])]
        .concat()
}

/// Walls, pillars, ramps and decks at any angle, across several tiles.
fn jumble(rng: &mut Rng) -> Vec<Triangle> {
    let mut triangles = [ground(36.0), bridge()].concat();
    for _ in 0..25 {
        let centre = Vec2::new(rng.random_range(-16.0..16.0), rng.random_range(-16.0..16.0));
        let (size, heights) = match rng.random_range(0..4) {
            0 => (Vec2::new(rng.random_range(2.0..9.0), 0.02), [0.0, 2.5, 0.0]),
            1 => (Vec2::splat(rng.random_range(0.1..2.0)), [0.0, 3.0, 0.0]),
            2 => (Vec2::new(6.0, 2.5), [0.0, 0.0, 3.0]),
            _ => (Vec2::new(7.0, 3.0), [2.8, 3.0, 0.0]),
        };
        triangles.extend(slab(centre, size, rng.random_range(0.0..TAU), heights));
    }
    triangles
}

fn anywhere(terrain: &Terrain, rng: &mut Rng) -> Vec3 {
    let mut draw = || [18.0, 18.0, 4.0].map(|most| rng.random_range(-most..most));
    core::iter::repeat_with(|| terrain.floor(draw())).flatten().next().unwrap()
}

/// Walks it in short steps, and returns its length as seen from above.
fn walk(terrain: &Terrain, from: Vec3, to: Vec3) -> Option<f32> {
    let (mut here, mut length) = (from, 0.0);
    for waypoint in terrain.find_path(from, to, Effort::Full).unwrap()?.into_iter().rev() {
        let goal = waypoint.at.truncate();
        length += here.truncate().distance(goal);
        here = if waypoint.is_over_a_link { waypoint.at } else { here };
        while here.truncate() != goal {
            let step = terrain.step(here, here.truncate().move_towards(goal, 0.25));
            assert!(
                !step.is_blocked,
                "from {from} to {to}: stopped between {here} and {goal}, at {}",
                step.end
            );
            here = step.end;
        }
    }
    assert!(here.distance(to) < 0.3, "from {from} to {to}: ended at {here}");
    Some(length)
}

#[test]
fn a_point_means_the_floor_nearest_to_its_height_or_to_the_walkers() {
    let terrain = level(bridge(), &[], &[]);
    let height = |z, own| terrain.floor_for(Spot { x: 5.0, y: 0.0, z }, own).unwrap().z;
    assert_eq!([height(Some(2.0), Some(0.0)), height(Some(1.0), Some(3.0))], [3.0, 0.0]);
    assert_eq!([height(None, Some(9.0)), height(None, None)], [3.0, 0.0]);
    assert!(terrain.floor([5.0, 1.95, 3.0]).unwrap().abs_diff_eq(Vec3::new(5.0, 1.5, 3.0), 0.3));
    assert_eq!([[30.0, 0.0], [f32::NAN, 0.0], [1e30, 0.0]].map(|it| terrain.floor(it)), [None; 3]);
}

#[test]
fn the_floor_above_is_out_of_sight_and_is_reached_by_the_ramp() {
    let terrain = level(bridge(), &[], &[]);
    let (below, above) = (Vec3::new(5.0, 0.0, 0.0), Vec3::new(5.0, 0.0, 3.0));
    assert!(
        terrain.obstruction(below, above).is_some() && terrain.obstruction(above, below).is_some()
    );
    assert_eq!(terrain.obstruction(above, Vec3::new(5.0, 12.0, 0.0)), None);
    assert!(!terrain.is_clear(below, above));
    assert!((24.0..30.0).contains(&walk(&terrain, below, above).unwrap()));
}

#[test]
fn no_step_or_slide_leaves_the_mesh_or_passes_a_wall() {
    for seed in 0..4 {
        let mut rng = Rng::seed_from_u64(seed);
        let terrain = level(jumble(&mut rng), &[], &[]);
        let (level, mut here) = (terrain.level().unwrap(), anywhere(&terrain, &mut rng));
        for round in 0..5000 {
            let length = [0.01, 0.25, 0.25, 1.0][round % 4];
            let heading = (round / 40) as f32 * 2.4 + rng.random_range(0.0..0.5);
            let wanted = here.truncate() + Vec2::from_angle(heading) * length;
            let slide = level.slide(here, wanted).map_or(wanted, |slide| slide.next);
            let end = terrain.step(here, slide).end;
            assert!(terrain.is_open(end), "seed {seed}: {here} to {end}");
            assert_eq!(terrain.obstruction(here, end), None, "seed {seed}: {here} to {end}");
            let is_a_step =
                terrain.is_connected(here, end) && (here.z - end.z).abs() < 0.6 + length;
            assert!(is_a_step, "seed {seed}: {here} to {end}");
            here = if round % 200 == 0 { anywhere(&terrain, &mut rng) } else { end };
        }
    }
}

#[test]
fn every_route_can_be_walked_and_no_detour_is_shorter() {
    for seed in 10..14 {
        let mut rng = Rng::seed_from_u64(seed);
        let terrain = level(jumble(&mut rng), &[], &[]);
        for _ in 0..60 {
            let [from, via, to] = [(); 3].map(|()| anywhere(&terrain, &mut rng));
            let direct = walk(&terrain, from, to);
            assert_eq!(
                direct.is_some(),
                terrain.is_connected(from, to),
                "seed {seed}: {from} to {to}"
            );
            if let Some((one, other)) = walk(&terrain, from, via).zip(walk(&terrain, to, via)) {
                assert!(direct.unwrap() <= one + other + 0.02, "seed {seed}: {from} to {to}");
                assert!((direct.unwrap() - walk(&terrain, to, from).unwrap()).abs() < 0.02);
            }
        }
    }
}

#[test]
fn a_body_slides_to_the_end_of_a_wall_and_stands_head_on() {
    let terrain = level(ground(20.0), &[], &[]);
    let (level, edge) = (terrain.level().unwrap(), terrain.step(Vec3::ZERO, Vec2::Y * 99.0).end);
    let slide = level.slide(edge, edge.truncate() + Vec2::splat(0.2)).unwrap();
    assert!(slide.next.abs_diff_eq(edge.truncate() + Vec2::X * 0.2, 0.01) && slide.last.x > 9.0);
    assert!(level.slide(edge, edge.truncate() + Vec2::Y * 0.2).is_none());
}

#[test]
fn a_shut_door_stops_walks_and_sight_on_its_own_floor_only() {
    let area = Rect::centred(Vec2::new(5.0, 0.0), Vec2::new(0.2, 8.0));
    let doors = [Block { area, heights: [-0.5, 2.5] }];
    let open = level(bridge(), &doors, &[]);
    let (shut, ends) = (open.with_doors_shut(&doors), |z| [2.0, 8.0].map(|x| Vec3::new(x, 0.0, z)));
    for (terrain, z, is_clear) in [(&open, 0.0, true), (&shut, 0.0, false), (&shut, 3.0, true)] {
        let [from, to] = ends(z);
        assert_eq!(
            [terrain.is_clear(from, to), terrain.obstruction(from, to).is_none()],
            [is_clear; 2]
        );
        assert_eq!(walk(terrain, from, to).unwrap() < 6.1, is_clear);
    }
    let aside = shut.step_aside(Vec3::new(5.1, 0.0, 0.0), area).unwrap();
    assert!(shut.is_open(aside) && (5.4..5.8).contains(&aside.x), "{aside}");
}

#[test]
fn a_drop_leads_one_way_and_a_ladder_both() {
    let triangles =
        [ground(20.0), slab(Vec2::ZERO, Vec2::splat(2.5), 0.0, [0.0, 4.0, 0.0])].concat();
    let (top, foot) = (Vec3::new(0.0, 0.0, 4.0), Vec3::new(6.0, 6.0, 0.0));
    for is_one_way in [true, false] {
        let link = Link { from: [1.2, 0.0, 4.0].into(), to: [1.3, 0.0, 0.0].into(), is_one_way };
        let terrain = level(triangles.clone(), &[], &[link]);
        assert!(walk(&terrain, top, foot).is_some());
        assert_eq!(walk(&terrain, foot, top).is_none(), is_one_way);
    }
}

#[test]
fn a_bake_repeats_exactly_and_a_wide_plane_is_seamless() {
    let triangles = jumble(&mut Rng::seed_from_u64(7));
    assert_eq!(bake(&triangles, &[]), bake(&triangles, &[]));
    let terrain = level(ground(160.0), &[], &[]);
    let length = walk(&terrain, Vec3::new(-75.0, 70.0, 0.0), Vec3::new(75.0, -70.0, 0.0));
    assert!((length.unwrap() - 205.18).abs() < 0.1, "{length:?}");
}

#[test]
fn what_is_too_large_is_refused_before_any_of_it_is_baked() {
    let refusal =
        |triangles: &[Triangle], cells| Bakery::new(triangles, &[], (AGENT, None), cells).err();
    assert!(matches!(refusal(&ground(1e5), 1 << 26), Some(BakeError::TooLarge { .. })));
    let hill = slab(Vec2::ZERO, Vec2::splat(400.0), 0.0, [0.0, 0.0, 20.0]);
    assert_eq!(refusal(&hill, 1 << 20), Some(BakeError::TooManyCells));
    assert_eq!(refusal(&ground(20.0).repeat(1000), 1 << 20), Some(BakeError::TooManyCells));
    assert_eq!(
        refusal(&slab(Vec2::X * 1e5, Vec2::ONE, 0.0, [0.0; 3]), 1 << 20),
        Some(BakeError::TooFar)
    );
}

#[test]
fn nobody_is_put_inside_a_rock_but_a_walled_yard_under_a_roof_is_floor() {
    let rock = slab(Vec2::X * -5.0, Vec2::splat(4.0), 0.3, [0.0, 3.0, 0.0]);
    let wall = |side: Vec2| {
        slab(Vec2::X * 5.0 + side * 2.0, Vec2::new(0.2, 4.0), side.to_angle(), [0.0, 3.0, 0.0])
    };
    let roof = slab(Vec2::X * 5.0, Vec2::splat(4.0), 0.0, [2.8, 3.0, 0.0]);
    let walls = [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y].map(wall).concat();
    let terrain = level([ground(20.0), rock, walls, roof].concat(), &[], &[]);
    assert_eq!(
        [-5.0, 5.0].map(|x| terrain.floor_for([x, 0.0].into(), Some(0.0)).unwrap().z),
        [3.0, 0.0]
    );
    assert!(terrain.level().unwrap().is_buried(Vec3::X * -5.0));
}

#[test]
fn a_point_at_the_edge_of_the_walkers_floor_means_that_floor() {
    let terrain = level(bridge(), &[], &[]);
    let height = |y| terrain.floor_for([5.0, y].into(), Some(3.0)).unwrap().z;
    assert_eq!([height(1.8), height(2.5)], [3.0, 0.0]);
}

#[test]
fn each_of_two_doors_in_one_place_stops_a_walk_and_a_jump() {
    let gate =
        Block { area: Rect::centred(Vec2::ZERO, Vec2::new(0.2, 30.0)), heights: [-0.5, 3.0] };
    let doors = [gate, Block { heights: [-0.5, 4.0], ..gate }];
    let jump = Link { from: [-2.0, 0.0].into(), to: [2.0, 0.0].into(), is_one_way: false };
    let (terrain, ends) = (level(ground(20.0), &doors, &[jump]), Vec3::X * 5.0);
    assert!(walk(&terrain, -ends, ends).is_some());
    for door in doors {
        assert_eq!(walk(&terrain.with_doors_shut(&[door]), -ends, ends), None);
    }
}

#[test]
fn no_polygon_takes_a_height_from_a_floor_above_or_below_it() {
    for seed in 20..32 {
        let terrain = level(jumble(&mut Rng::seed_from_u64(seed)), &[], &[]);
        for [a, b, c] in terrain.level().unwrap().surface().triangles {
            for side in [a - b, b - c, c - a] {
                assert!(
                    side.z.abs() <= 0.75 + side.truncate().length(),
                    "seed {seed}: {a}, {b}, {c}"
                );
            }
        }
    }
}

#[test]
fn the_floor_under_a_hill_stays_apart_from_the_hill() {
    let foot = Rect::centred(Vec2::ZERO, Vec2::splat(14.0)).corners();
    let side = |n: usize| [foot[n].extend(0.0), foot[(n + 1) % 4].extend(0.0), Vec3::Z * 5.0];
    let terrain = level([ground(30.0), (0..4).map(side).collect()].concat(), &[], &[]);
    assert!(terrain.is_open(Vec3::ZERO) && !terrain.is_connected(Vec3::ZERO, Vec3::X * 10.0));
}
