//! Turns the shapes of wall objects into wall tiles, and into fences between tiles.

use zoneline_model::prelude::*;
use zoneline_model::{Rect, Shape, Vec2};
use zoneline_space::Tiles;

use super::bounds::{Allowance, MAX_SIDE_TILES};

const STEPS_PER_TILE: f32 = 4.0;
/// A line or a box that stays this near to the edges of tiles is a fence on them.
const FENCE_REACH: f32 = 0.26;

pub(super) struct WallShape {
    pub(super) shape: Shape,
    /// Or else it is only a line.
    pub(super) is_filled: bool,
}

/// Walls every tile whose centre a shape covers. A shape too thin for that walls those it touches.
pub(super) fn add_all(
    tiles: &mut Tiles,
    walls: &[WallShape],
    mut allowance: Allowance,
) -> Result<(), String> {
    let mut spend = |count: usize| allowance.spend(count as u64);
    for wall in walls {
        let bounds = wall.shape.bounds;
        if let Some(axis) = fence_axis(bounds).filter(|_| bounds.size().max_element() >= 0.5) {
            // One that passes the middle of no edge still stops a walk across it.
            let is_short = bounds.min.round() == bounds.max.round();
            let (mut min, mut max) = (bounds.min, bounds.max);
            if is_short {
                (min[1 - axis], max[1 - axis]) = (min[1 - axis].floor(), max[1 - axis].ceil());
            }
            fence(tiles, Rect { min, max }, axis, &mut spend)?;
            continue;
        }
        if wall.is_filled {
            fill(tiles, &wall.shape, &mut spend)?;
        }
        if !wall.is_filled || is_thin(&wall.shape) {
            trace(tiles, wall, &mut spend)?;
        }
    }
    Ok(())
}

/// The axis along which `bounds` keeps to one line between tiles, if there is one.
fn fence_axis(bounds: Rect) -> Option<usize> {
    let (edge, size) = (bounds.centre().round(), bounds.size());
    let reach = (bounds.min - edge).abs().max((bounds.max - edge).abs());
    (0..2).filter(|&axis| reach[axis] <= FENCE_REACH).min_by_key(|&axis| size[axis].to_bits())
}

/// Fences each edge whose middle lies within the rectangle's length.
fn fence(
    tiles: &mut Tiles,
    Rect { min, max }: Rect,
    axis: usize,
    spend: &mut impl FnMut(usize) -> Result<(), String>,
) -> Result<(), String> {
    let (along, bounds) = (1 - axis, tiles.bounds);
    let [first, end] =
        [min, max].map(|it| it[along].round().clamp(bounds.min[along], bounds.max[along]) as i32);
    spend((end - first) as usize)?;
    for at in first..end {
        let mut tile = min.midpoint(max).round();
        tile[along] = at as f32;
        tiles.add_fence(tile, axis);
    }
    Ok(())
}

fn edges(corners: &[Vec2]) -> impl Iterator<Item = (Vec2, Vec2)> {
    corners.iter().copied().zip(corners.iter().copied().cycle().skip(1))
}

/// Whether it could pass between the centres of tiles, at whatever angle it lies.
fn is_thin(shape: &Shape) -> bool {
    let (centre, size) = (shape.bounds.centre(), shape.bounds.size());
    let twice_area: f32 =
        edges(shape.corners()).map(|(a, b)| (a - centre).perp_dot(b - centre)).sum();
    let thickness = twice_area.abs() / 2.0 / size.max_element();
    // A round pillar on one tile is thinner than that tile, yet covers its centre.
    size.min_element() < 0.99 || (thickness < 0.99 && size.max_element() > 1.5)
}

fn fill(
    tiles: &mut Tiles,
    shape: &Shape,
    spend: &mut impl FnMut(usize) -> Result<(), String>,
) -> Result<(), String> {
    let bounds = tiles.bounds;
    // The tiles along one axis whose centres lie from `from` up to `to`.
    let covered = |from: f32, to: f32, axis: usize| {
        let tile = |at: f32| (at - 0.5).ceil().clamp(bounds.min[axis], bounds.max[axis]) as i32;
        tile(from)..tile(to)
    };
    for row in covered(shape.bounds.min.y, shape.bounds.max.y, 1) {
        spend(shape.corners().len())?;
        let y = row as f32 + 0.5;
        let crossing = edges(shape.corners()).filter(|(a, b)| (a.y > y) != (b.y > y));
        let mut xs: Vec<_> =
            crossing.map(|(a, b)| a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y)).collect();
        xs.sort_by(f32::total_cmp);
        for &[from, to] in xs.as_chunks().0 {
            let columns = covered(from, to, 0);
            spend(columns.len())?;
            columns.for_each(|column| tiles.add_wall(Vec2::new(column as f32, y)));
        }
    }
    Ok(())
}

fn trace(
    tiles: &mut Tiles,
    WallShape { shape, is_filled }: &WallShape,
    spend: &mut impl FnMut(usize) -> Result<(), String>,
) -> Result<(), String> {
    // Pulled in a little, so that an edge on a tile border does not wall the neighbour too.
    let inward = |corner: Vec2| {
        corner + (shape.bounds.centre() - corner).clamp(Vec2::splat(-0.01), Vec2::splat(0.01))
    };
    let corners: Vec<_> = shape.corners().iter().map(|&corner| inward(corner)).collect();
    // Such as the outline of a room, and not a post or a plank.
    let size = shape.bounds.size();
    let may_have_fences = if *is_filled { size.min_element() } else { size.max_element() } >= 0.99;
    let count = corners.len().saturating_sub(usize::from(!is_filled)).max(1);
    for (from, to) in edges(&corners).take(count) {
        let side = Rect { min: from.min(to), max: from.max(to) };
        if let Some(axis) = fence_axis(side).filter(|_| may_have_fences) {
            fence(tiles, side, axis, spend)?;
            continue;
        }
        let steps =
            (from.distance(to).min(2.0 * MAX_SIDE_TILES as f32) * STEPS_PER_TILE) as usize + 1;
        spend(steps)?;
        (0..=steps)
            .for_each(|step| tiles.add_wall(from + (to - from) * (step as f32 / steps as f32)));
    }
    Ok(())
}
