//! Flat ground: a zone's bounds, its wall tiles, and the fences between tiles.

mod barriers;
mod fences;
mod grid;
mod patches;
mod paths;
mod regions;
mod search;
#[cfg(test)]
mod tests;

use alloc::sync::Arc;

use glam::{IVec2, Vec2};
use once_cell::race::OnceBox;
use zoneline_model::Rect;
use zoneline_model::prelude::*;

use crate::answers::{Effort, TooLong};
use barriers::Barriers;
use grid::Grid;
use patches::Patches;
use regions::Regions;

/// How far short of a wall a body stops, so that rounding cannot put it inside.
const WALL_GAP: f32 = 0.02;
/// A shortcut keeps this far from walls, so that rounding never clips a corner.
const CLEARANCE: f32 = 0.2;

#[derive(Clone)]
pub struct Tiles {
    pub bounds: Rect,
    /// Empty for an open field.
    grid: Arc<Grid>,
    regions: Arc<Regions>,
    /// Made for the first long route, since it takes 16 times the memory of the walls.
    patches: Arc<OnceBox<Patches>>,
    /// Shut doors. Regions, patches and runs leave them out.
    barriers: Arc<Barriers>,
}

impl Tiles {
    pub fn field(size: Vec2) -> Self {
        Self { bounds: Rect::centred(Vec2::ZERO, size), ..Self::new(IVec2::ZERO, IVec2::ZERO) }
    }

    /// Open tiles from `min` up to, but not including, `max`.
    pub fn new(min: IVec2, max: IVec2) -> Self {
        Self {
            bounds: Rect { min: min.as_vec2(), max: max.as_vec2() },
            grid: Grid::new(max - min).into(),
            regions: Arc::default(),
            patches: Arc::default(),
            barriers: Arc::default(),
        }
    }

    /// Makes the tile under `point` a wall, if there is one.
    pub fn add_wall(&mut self, point: Vec2) {
        if self.bounds.contains(point) {
            let tile = self.tile(point);
            Arc::make_mut(&mut self.grid).add_wall(tile);
        }
    }

    /// Parts the tile under `point` from the one before it along `axis`.
    pub fn add_fence(&mut self, point: Vec2, axis: usize) {
        if self.bounds.contains(point) {
            let tile = self.tile(point);
            Arc::make_mut(&mut self.grid).add_fence(tile, axis);
        }
    }

    /// Makes `is_connected` exact, once every wall is in place.
    pub fn with_regions(mut self) -> Self {
        self.regions = Regions::new(&self.grid).into();
        self
    }

    pub(crate) fn with_barriers(&self, barriers: Vec<Rect>) -> Self {
        Self { barriers: Barriers::new(barriers).into(), ..self.clone() }
    }

    pub fn wall_count(&self) -> usize {
        self.grid.wall_count()
    }

    /// The tiles as `S_ZoneEntered.wall_runs`.
    pub fn wall_runs(&self) -> Vec<u32> {
        self.grid.wall_runs()
    }

    /// Each straight stretch, as a rectangle with no thickness.
    pub fn fences(&self) -> Vec<Rect> {
        let place = |tile: IVec2| tile.as_vec2() + self.bounds.min;
        let stretches = self.grid.fences.stretches();
        stretches.map(|(start, end)| Rect { min: place(start), max: place(end) }).collect()
    }

    pub fn is_open(&self, point: Vec2) -> bool {
        self.bounds.contains(point)
            && (self.grid.is_empty() || self.grid.is_floor(self.tile(point)))
            && !self.is_barred(point)
    }

    /// `point` if it is open, or else the centre of the nearest tile that is.
    pub fn nearest_open(&self, point: Vec2) -> Option<Vec2> {
        if self.is_open(point) {
            return Some(point);
        }
        let inside = point.clamp(self.bounds.min + 0.5, self.bounds.max - 0.5);
        match self.grid.is_empty() {
            true => Some(inside).filter(|&it| self.is_open(it)),
            false => self.regions.nearest(self.tile(inside)).map(|tile| self.centre(tile)),
        }
    }

    pub(crate) fn is_connected(&self, from: Vec2, to: Vec2) -> bool {
        let region = |point| self.regions.of(self.tile(point));
        self.is_open(from) && self.is_open(to) && region(from) == region(to)
    }

    /// Where a body that walks from the open point `from` to `to` is stopped, if it is.
    pub(crate) fn obstruction(&self, from: Vec2, to: Vec2) -> Option<Vec2> {
        let path = to - from;
        let to_wall = match self.grid.is_empty() {
            true => self.share_to_edge(from, to),
            false => self.share_to_wall(from, to),
        };
        let to_barriers = self.barriers.share_to_first(from, to).into_iter();
        let share = to_barriers.chain(to_wall).reduce(f32::min)?;
        let stop = from + path.normalize_or_zero() * (path.length() * share - WALL_GAP).max(0.0);
        // Along a fence, rounding can put it on the open tile behind.
        let is_over_a_fence =
            !self.grid.fences.is_empty() && self.share_to_wall(from, stop).is_some();
        Some(if self.is_open(stop) && !is_over_a_fence { stop } else { from })
    }

    pub(crate) fn is_clear(&self, from: Vec2, to: Vec2) -> bool {
        let side = (to - from).normalize_or_zero().perp() * CLEARANCE;
        let beside = |point: Vec2, offset: Vec2| match self.obstruction(point, point + offset) {
            Some(_) => point,
            None => point + offset,
        };
        self.obstruction(from, to).is_none()
            && [side, -side]
                .into_iter()
                .all(|offset| self.obstruction(beside(from, offset), beside(to, offset)).is_none())
    }

    /// Waypoints, the first one last.
    pub(crate) fn find_path(
        &self,
        from: Vec2,
        to: Vec2,
        effort: Effort,
    ) -> Result<Option<Vec<Vec2>>, TooLong> {
        if !self.is_connected(from, to) {
            return Ok(None);
        }
        if self.is_clear(from, to) {
            return Ok(Some(vec![to]));
        }
        // A field has no tiles of its own, and only doors to go round.
        let (ground, field) = match self.grid.is_empty() {
            true => self.around(from, to),
            false => (self.bounds.min, None),
        };
        let centre = |tile: IVec2| tile.as_vec2() + ground + 0.5;
        let is_barred = |tile| match field {
            Some(_) => !self.is_open(centre(tile)),
            None => self.is_barred(centre(tile)),
        };
        let finder = paths::Finder {
            grid: field.as_ref().unwrap_or(&self.grid),
            patches: field.is_none().then_some(&self.patches),
            is_barred: (!self.barriers.is_empty()).then_some(&is_barred),
            effort,
        };
        let [start, goal] = [from, to].map(|point| (point.floor() - ground).as_ivec2());
        let Some(tiles) = finder.find(start, goal)? else { return Ok(None) };
        let end = tiles[0];
        let mut waypoints = vec![if end == goal { to } else { centre(end) }];
        let mut points = paths::turns(&tiles).map(centre).chain([from]).peekable();
        while let (Some(point), Some(&next)) = (points.next(), points.peek()) {
            if !self.is_clear(next, waypoints[waypoints.len() - 1]) {
                waypoints.push(point);
            }
        }
        Ok(Some(waypoints))
    }

    /// The corner and the tiles of the part of a field that a route may need.
    fn around(&self, from: Vec2, to: Vec2) -> (Vec2, Option<Grid>) {
        const MARGIN: f32 = 200.0;
        let min = (from.min(to) - MARGIN).max(self.bounds.min).floor();
        let max = (from.max(to) + MARGIN).min(self.bounds.max).ceil();
        (min, Some(Grid::new((max - min).as_ivec2().min(IVec2::splat(search::MAX_SIDE)))))
    }

    fn is_barred(&self, point: Vec2) -> bool {
        self.barriers.cover(point)
    }

    /// Counted from the corner of the bounds.
    fn tile(&self, point: Vec2) -> IVec2 {
        (point.floor() - self.bounds.min).as_ivec2()
    }

    fn centre(&self, tile: IVec2) -> Vec2 {
        tile.as_vec2() + self.bounds.min + 0.5
    }

    fn share_to_edge(&self, from: Vec2, to: Vec2) -> Option<f32> {
        if self.bounds.contains(to) {
            return None;
        }
        let path = to - from;
        let edge = Vec2::select(path.cmpgt(Vec2::ZERO), self.bounds.max, self.bounds.min);
        let shares = Vec2::select(path.cmpeq(Vec2::ZERO), Vec2::ONE, (edge - from) / path);
        Some(shares.min_element())
    }

    /// Visits every tile on the way, so that no speed or angle slips between two walls.
    fn share_to_wall(&self, from: Vec2, to: Vec2) -> Option<f32> {
        let (path, last) = (to - from, self.tile(to));
        let (mut tile, forward) = (self.tile(from), path.cmpgt(Vec2::ZERO));
        let first_border = self.bounds.min + Vec2::select(forward, Vec2::ONE, Vec2::ZERO);
        while tile != last {
            let shares = (tile.as_vec2() + first_border - from) / path;
            let shares = Vec2::select(tile.cmpeq(last), Vec2::INFINITY, shares);
            let axis = usize::from(tile.x == last.x || shares.y < shares.x);
            let step = IVec2::AXES[axis] * if last[axis] > tile[axis] { 1 } else { -1 };
            if !self.grid.can_step(tile, step) {
                return Some(shares[axis]);
            }
            tile += step;
        }
        None
    }
}
