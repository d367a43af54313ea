//! Walls and fences, by tiles that count from 0.

use glam::IVec2;
use zoneline_model::prelude::*;

use super::fences::Fences;

#[derive(Clone)]
pub(super) struct Grid {
    pub(super) size: IVec2,
    /// A bit for each tile, row by row.
    walls: Vec<u64>,
    pub(super) fences: Fences,
}

impl Grid {
    pub(super) fn new(size: IVec2) -> Self {
        let walls = vec![0; (size.element_product() as usize).div_ceil(64)];
        Self { size, walls, fences: Fences::new(size) }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.walls.is_empty()
    }

    pub(super) fn index(&self, tile: IVec2) -> Option<usize> {
        let is_inside = tile.as_uvec2().cmplt(self.size.as_uvec2()).all();
        is_inside.then(|| (tile.y * self.size.x + tile.x) as usize)
    }

    pub(super) fn add_wall(&mut self, tile: IVec2) {
        if let Some(index) = self.index(tile) {
            self.walls[index / 64] |= 1 << (index % 64);
        }
    }

    /// One on the border has nothing to part.
    pub(super) fn add_fence(&mut self, tile: IVec2, axis: usize) {
        if self.index(tile).is_some() && tile[axis] > 0 {
            self.fences.add(tile, axis);
        }
    }

    pub(super) fn is_floor(&self, tile: IVec2) -> bool {
        self.index(tile).is_some_and(|index| self.walls[index / 64] >> (index % 64) & 1 == 0)
    }

    /// `step` is to one of the four neighbours.
    pub(super) fn can_step(&self, tile: IVec2, step: IVec2) -> bool {
        let next = tile.saturating_add(step);
        self.is_floor(next) && !self.fences.has(tile.max(next), usize::from(step.x == 0))
    }

    pub(super) fn wall_count(&self) -> usize {
        self.walls.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The lengths of open tiles and of walls in turn.
    pub(super) fn wall_runs(&self) -> Vec<u32> {
        let tiles = self.size.element_product() as usize;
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
        runs.extend((start < tiles).then(|| (tiles - start) as u32));
        runs
    }
}
