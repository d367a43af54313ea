//! Finding a way around walls. It runs off the zone's thread.

use glam::IVec2;
use pathfinding::prelude::astar;
use zoneline_model::Vec2;
use zoneline_model::prelude::*;

use crate::terrain::Terrain;

/// A search gives up after looking at this many tiles.
const MAX_TILES: u32 = 50_000;
/// A shortcut keeps this far from walls, so that rounding never clips a corner.
const CLEARANCE: f32 = 0.2;
const STRAIGHT: u32 = 10;
const DIAGONAL: u32 = 14;

/// Waypoints from `from` to `to`, the first one last.
pub fn find_path(terrain: &Terrain, from: Vec2, to: Vec2) -> Option<Vec<Vec2>> {
    if !terrain.is_connected(from, to) {
        return None;
    }
    let centre = |tile: IVec2| tile.as_vec2() + 0.5;
    let is_open = |tile| terrain.is_open(centre(tile));
    let goal = to.floor().as_ivec2();
    let mut budget = 0..MAX_TILES;
    let neighbours = |&tile: &IVec2| {
        let has_budget = budget.next().is_some();
        let steps = (0..9).map(|index| IVec2::new(index % 3 - 1, index / 3 - 1));
        let is_free = move |step: &IVec2| {
            has_budget
                && [*step, step.with_x(0), step.with_y(0)].iter().all(|&part| is_open(tile + part))
        };
        steps
            .filter(is_free)
            .map(move |step| (tile + step, if step.x * step.y == 0 { STRAIGHT } else { DIAGONAL }))
    };
    let estimate = |&tile: &IVec2| {
        let gap = (goal - tile).abs().as_uvec2();
        STRAIGHT * gap.max_element() + (DIAGONAL - STRAIGHT) * gap.min_element()
    };
    let (tiles, _) = astar(&from.floor().as_ivec2(), neighbours, estimate, |&tile| tile == goal)?;

    let mut waypoints = vec![to];
    let mut points = tiles.into_iter().rev().map(centre).chain([from]).peekable();
    while let (Some(point), Some(&next)) = (points.next(), points.peek()) {
        if !is_clear(terrain, next, waypoints[waypoints.len() - 1]) {
            waypoints.push(point);
        }
    }
    Some(waypoints)
}

/// Whether a body can walk this line without brushing a wall.
pub fn is_clear(terrain: &Terrain, from: Vec2, to: Vec2) -> bool {
    let side = (to - from).normalize_or_zero().perp() * CLEARANCE;
    let inside = |point: Vec2, offset: Vec2| {
        if terrain.is_open(point + offset) { point + offset } else { point }
    };
    [Vec2::ZERO, side, -side]
        .into_iter()
        .all(|offset| terrain.obstruction(inside(from, offset), inside(to, offset)).is_none())
}
