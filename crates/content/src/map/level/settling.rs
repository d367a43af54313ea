//! Fits a level's objects to its floors.

use zoneline_model::prelude::*;
use zoneline_model::{Block, Rect, Shape, Spot, Vec2, Vec3};
use zoneline_space::{Level, Triangle};

use crate::map::meaning::Meaning;
use crate::map::object::MapObject;
use crate::problem::Problems;

/// In metres: how far above its floor an object may float, and how far below it lie.
const MAX_FLOAT: f32 = 2.0;
const MAX_SINK: f32 = 1.0;
/// An area counts this far above and below its floor, which takes in a slope but no other storey.
const LEEWAY: f32 = 1.0;
/// That of a door or a wall that is only a point or an outline.
const PLAIN_HEIGHT: f32 = 1.7;
const EVERY_HEIGHT: [f32; 2] = [-1e5, 1e5];

/// The heights that something solid takes, from under its floor on.
fn solid_heights([bottom, top]: [f32; 2]) -> Option<[f32; 2]> {
    match top - bottom {
        height if height >= 0.5 => Some([bottom - 0.5, top - 0.05]),
        height => (!height.is_nan()).then_some([bottom - LEEWAY, bottom + PLAIN_HEIGHT]),
    }
}

/// Adds the sides of each wall that has a size in place of a mesh.
pub(super) fn add_walls(objects: &[MapObject], triangles: &mut Vec<Triangle>) {
    let heights = || triangles.iter().flatten().map(|corner| corner.z);
    let [lowest, highest] = [f32::min, f32::max].map(|pick| heights().reduce(pick).unwrap_or(0.0));
    for wall in
        objects.iter().filter(|it| it.is(Meaning::Wall) && it.shape.bounds.size() != Vec2::ZERO)
    {
        let [bottom, top] =
            solid_heights(wall.shape.heights).unwrap_or([lowest, highest + PLAIN_HEIGHT]);
        let corners = wall.shape.corners();
        for (from, to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            let [a, b, c, d] =
                [from.extend(bottom), to.extend(bottom), to.extend(top), from.extend(top)];
            triangles.extend([[a, b, c], [a, c, d]]);
        }
    }
}

/// Makes each door the block that it fills while shut, and returns those.
pub(super) fn fit_doors(objects: &mut [MapObject]) -> Vec<Block> {
    let doors = objects.iter_mut().filter(|object| object.is(Meaning::Door)).map(|door| {
        let shape = &mut door.shape;
        let least = if shape.bounds.size() == Vec2::ZERO { 1.0 } else { 0.1 };
        *shape = shape.redrawn_as(Rect::centred(
            shape.bounds.centre(),
            shape.bounds.size().max(Vec2::splat(least)),
        ));
        shape.heights = solid_heights(shape.heights).unwrap_or(EVERY_HEIGHT);
        shape.block()
    });
    doors.collect()
}

/// Its centre, and then points around that, in case a statue stands there.
fn spots_in(shape: &Shape) -> impl Iterator<Item = Vec2> {
    let centre = shape.bounds.centre();
    let around = [0.4, 0.8]
        .into_iter()
        .flat_map(move |share| shape.corners().iter().map(move |&it| centre.lerp(it, share)));
    [centre].into_iter().chain(around)
}

/// Puts each object on its floor, and names those that have none or that no player can get to.
pub(super) fn settle(objects: &mut [MapObject], level: &Level, problems: &mut Problems) {
    let mut standing = Vec::new();
    for (index, object) in objects.iter_mut().enumerate() {
        let (foot, [bottom, top]) = (object.foot(), object.shape.heights);
        let is_near = |floor: &Vec3| {
            bottom.is_nan() || (bottom - MAX_FLOAT..=top + MAX_SINK).contains(&floor.z)
        };
        let drawn = object.shape.clone();
        let mut spots = spots_in(&drawn).map(|at| Spot { z: foot.z, ..at.into() });
        let floor = spots.find_map(|spot| {
            level.floor(spot, None).filter(|it| is_near(it) && !level.is_buried(*it))
        });
        object.shape.centre = floor.unwrap_or(foot.flat().extend(foot.z.unwrap_or(0.0)));
        if object.is(Meaning::Door) {
            continue;
        }
        let (shape, z) = (&mut object.shape, floor.map_or(bottom, |it| it.z));
        shape.heights =
            if z.is_nan() { EVERY_HEIGHT } else { [bottom.min(z) - LEEWAY, top.max(z + LEEWAY)] };
        match (object.meaning, floor) {
            (None | Some(Meaning::Wall | Meaning::Link | Meaning::Region), _) => {}
            (_, None) => {
                let Vec3 { x, y, z } = object.shape.centre;
                problems.add(object.problem(format!(
                    "it is off the navmesh: nobody can stand near {x:.1}, {y:.1}, {z:.1}"
                )));
            }
            (meaning, Some(floor)) => {
                // A portal in a wall reaches out to where a body can stand.
                let (Rect { min, max }, at) = (shape.bounds, floor.truncate());
                if meaning == Some(Meaning::Portal) && !shape.roomy().covers(at) {
                    *shape =
                        shape.redrawn_as(Rect { min: min.min(at - 0.3), max: max.max(at + 0.3) });
                }
                standing.push(index);
            }
        }
    }
    let spawns = standing.iter().map(|&index| &objects[index]).filter(|it| it.is(Meaning::Spawn));
    let mut starts = Vec::new();
    for start in spawns.map(|spawn| spawn.shape.centre) {
        if !starts.iter().any(|&other| level.is_connected(other, start)) {
            starts.push(start);
        }
    }
    starts.extend(level.middle().filter(|_| starts.is_empty()));
    for object in standing.iter().map(|&index| &objects[index]) {
        if !starts.iter().any(|&start| level.is_connected(start, object.shape.centre)) {
            problems.warn(
                object.problem("it is unreachable: no walk or link leads there from a spawn"),
            );
        }
    }
}
