//! Where a body can stand: a zone's bounds, and its wall tiles.

use alloc::sync::Arc;

use glam::{IVec2, Vec2};
use zoneline_model::Rect;
use zoneline_model::prelude::*;

use crate::regions::Regions;

/// How far short of a wall a body stops, so that rounding cannot put it inside.
const WALL_GAP: f32 = 0.02;

#[derive(Clone, Debug, PartialEq)]
pub struct Terrain {
    pub bounds: Rect,
    columns: usize,
    tiles: usize,
    /// A bit for each tile, row by row. Empty for an open field.
    walls: Arc<Vec<u64>>,
    regions: Arc<Regions>,
    /// Shut doors. Regions and runs leave them out.
    barriers: Vec<Rect>,
}

impl Terrain {
    pub fn field(size: Vec2) -> Self {
        Self {
            bounds: Rect::centred(Vec2::ZERO, size),
            columns: 0,
            tiles: 0,
            walls: Arc::default(),
            regions: Arc::default(),
            barriers: Vec::new(),
        }
    }

    /// Open tiles from `min` up to, but not including, `max`.
    pub fn tiles(min: IVec2, max: IVec2) -> Self {
        let size = max - min;
        let tiles = size.x as usize * size.y as usize;
        Self {
            bounds: Rect { min: min.as_vec2(), max: max.as_vec2() },
            columns: size.x as usize,
            tiles,
            walls: vec![0; tiles.div_ceil(64)].into(),
            regions: Arc::default(),
            barriers: Vec::new(),
        }
    }

    /// Makes the tile under `point` a wall, if there is one.
    pub fn add_wall(&mut self, point: Vec2) {
        if let Some(index) = self.tile_index(point).filter(|&index| index < self.tiles) {
            Arc::make_mut(&mut self.walls)[index / 64] |= 1 << (index % 64);
        }
    }

    /// Makes `is_connected` exact, once every wall is in place.
    pub fn with_regions(mut self) -> Self {
        self.regions = Regions::new(&self.wall_runs(), self.columns as u32).into();
        self
    }

    /// A copy that shares the walls, and has these barriers too.
    pub fn with_barriers(&self, barriers: Vec<Rect>) -> Self {
        Self { barriers, ..self.clone() }
    }

    /// Whether both points are open, and some walk leads from one to the other.
    pub fn is_connected(&self, from: Vec2, to: Vec2) -> bool {
        let region = |point| self.regions.of(self.tile_index(point)?);
        self.is_open(from) && self.is_open(to) && region(from) == region(to)
    }

    pub fn wall_count(&self) -> usize {
        self.walls.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn is_open(&self, point: Vec2) -> bool {
        self.is_floor(point) && !self.barriers.iter().any(|barrier| barrier.contains(point))
    }

    fn is_floor(&self, point: Vec2) -> bool {
        let is_wall = |index: usize| {
            self.walls.get(index / 64).is_some_and(|word| word >> (index % 64) & 1 == 1)
        };
        self.tile_index(point).is_some_and(|index| !is_wall(index))
    }

    /// Where a body that walks from the open point `from` to `to` is stopped, if it is.
    pub fn obstruction(&self, from: Vec2, to: Vec2) -> Option<Vec2> {
        let path = to - from;
        let to_wall = match self.walls.is_empty() {
            true => self.share_to_edge(from, to),
            false => self.share_to_wall(from, to),
        };
        let to_barriers = self.barriers.iter().filter_map(|barrier| share_to(barrier, from, to));
        let share = to_barriers.chain(to_wall).reduce(f32::min)?;
        let stop = from + path.normalize_or_zero() * (path.length() * share - WALL_GAP).max(0.0);
        Some(if self.is_open(stop) { stop } else { from })
    }

    /// The tiles as `S_ZoneEntered.wall_runs`.
    pub fn wall_runs(&self) -> Vec<u32> {
        let (mut runs, mut start, mut last_bit) = (Vec::new(), 0, 0);
        for (index, &word) in self.walls.iter().enumerate() {
            let mut changes = word ^ (word << 1 | last_bit);
            last_bit = word >> 63;
            while changes != 0 {
                let end = index * 64 + changes.trailing_zeros() as usize;
                runs.push((end - start) as u32);
                (start, changes) = (end, changes & (changes - 1));
            }
        }
        runs.extend((start < self.tiles).then(|| (self.tiles - start) as u32));
        runs
    }

    fn tile_index(&self, point: Vec2) -> Option<usize> {
        let tile = point.floor() - self.bounds.min;
        self.bounds.contains(point).then(|| tile.y as usize * self.columns + tile.x as usize)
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
        let (path, last) = (to - from, to.floor());
        let mut tile = from.floor();
        while tile != last {
            let border = tile + Vec2::select(path.cmpgt(Vec2::ZERO), Vec2::ONE, Vec2::ZERO);
            let shares = Vec2::select(tile.cmpeq(last), Vec2::INFINITY, (border - from) / path);
            let axis = usize::from(shares.y < shares.x);
            tile[axis] += path[axis].signum();
            if !self.is_floor(tile) {
                return Some(shares[axis]);
            }
        }
        None
    }
}

/// How much of the way lies before `barrier`, if the way meets it.
fn share_to(barrier: &Rect, from: Vec2, to: Vec2) -> Option<f32> {
    let (path, mut within) = (to - from, 0.0f32..1.0);
    for axis in 0..2 {
        let sides = [barrier.min[axis], barrier.max[axis]];
        if path[axis] == 0.0 {
            (sides[0]..sides[1]).contains(&from[axis]).then_some(())?;
            continue;
        }
        let [a, b] = sides.map(|side| (side - from[axis]) / path[axis]);
        within = within.start.max(a.min(b))..within.end.min(a.max(b));
    }
    // A body on its very edge may walk away.
    (within.start <= within.end && within.end > 0.0).then_some(within.start)
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;
    use zoneline_model::Rng;

    #[test]
    fn no_walk_crosses_a_diagonal_of_walls_that_touch_at_their_corners() {
        let mut terrain = Terrain::tiles(IVec2::splat(-4), IVec2::splat(4));
        (-4..4).for_each(|n| terrain.add_wall(Vec2::splat(n as f32)));
        let mut rng = Rng::seed_from_u64(1);
        let mut at = Vec2::new(2.5, -2.5);
        for step in 0..20_000 {
            let mut to = Vec2::new(rng.random_range(-9.0..9.0), rng.random_range(-9.0..9.0));
            if step % 2 == 0 {
                to = to.round();
            }
            at = terrain.obstruction(at, to).unwrap_or(to);
            assert!(terrain.is_open(at) && at.x > at.y, "step {step} ended at {at}");
        }
    }

    #[test]
    fn no_walk_passes_a_barrier_that_closes_a_gap() {
        let mut terrain = Terrain::tiles(IVec2::splat(-4), IVec2::splat(4));
        [-4, -3, -2, 1, 2, 3].into_iter().for_each(|y| terrain.add_wall(Vec2::new(0.0, y as f32)));
        let barrier = Rect { min: Vec2::new(0.0, -1.0), max: Vec2::new(1.0, 1.0) };
        assert_eq!(terrain.obstruction(-Vec2::X, Vec2::X * 2.0), None);
        let (terrain, mut rng) = (terrain.with_barriers(vec![barrier]), Rng::seed_from_u64(3));
        let mut at = -Vec2::X;
        for step in 0..20_000 {
            let to = Vec2::new(rng.random_range(-4.0..4.0), rng.random_range(-4.0..4.0));
            let to = if step % 2 == 0 { to.round() } else { to };
            at = terrain.obstruction(at, to).unwrap_or(to);
            assert!(terrain.is_open(at) && at.x < 0.0, "step {step} ended at {at}");
        }
    }

    #[test]
    fn a_field_stops_a_body_just_inside_its_edge() {
        let field = Terrain::field(Vec2::new(10.0, 6.0));
        assert_eq!(field.obstruction(Vec2::ZERO, Vec2::new(4.9, -2.9)), None);
        let stop = field.obstruction(Vec2::ZERO, Vec2::new(0.0, 50.0)).unwrap();
        assert!(stop.abs_diff_eq(Vec2::new(0.0, 3.0 - WALL_GAP), 1e-4), "{stop}");
    }

    #[test]
    fn regions_and_runs_agree_with_a_walk_over_the_tiles() {
        let mut rng = Rng::seed_from_u64(2);
        for _ in 0..300 {
            let size = IVec2::new(rng.random_range(1..20), rng.random_range(1..20));
            let tiles = || (0..size.x * size.y).map(|n| IVec2::new(n % size.x, n / size.x));
            let mut terrain = Terrain::tiles(IVec2::ZERO, size);
            tiles().filter(|_| rng.random_bool(0.35)).for_each(|at| terrain.add_wall(at.as_vec2()));
            let terrain = terrain.with_regions();

            let runs = terrain.wall_runs().into_iter().enumerate();
            let sent = runs.flat_map(|(index, run)| vec![index % 2 == 0; run as usize]);
            assert!(sent.eq(tiles().map(|at| terrain.is_open(at.as_vec2()))));

            let (start, mut reached) = (size / 2, Vec::new());
            let mut unexplored = vec![start];
            while let Some(at) = unexplored.pop() {
                if terrain.is_open(at.as_vec2()) && !reached.contains(&at) {
                    reached.push(at);
                    unexplored.extend([at + IVec2::X, at - IVec2::X, at + IVec2::Y, at - IVec2::Y]);
                }
            }
            for at in tiles() {
                assert_eq!(
                    terrain.is_connected(start.as_vec2(), at.as_vec2()),
                    reached.contains(&at)
                );
            }
        }
    }

    #[test]
    fn wall_runs_start_with_open_tiles() {
        let mut terrain = Terrain::tiles(IVec2::ZERO, IVec2::new(3, 2));
        terrain.add_wall(Vec2::new(0.5, 0.5));
        terrain.add_wall(Vec2::new(1.5, 1.5));
        assert_eq!(terrain.wall_runs(), [0, 1, 3, 1, 1]);
    }
}
