//! A coarse map for long routes. A patch is what a walk can reach without leaving one square.

use alloc::collections::BinaryHeap;
use core::cmp::Reverse;

use glam::{IVec2, Vec2};
use zoneline_model::prelude::*;

use super::grid::Grid;
use crate::answers::TooLong;
use crate::bake::cells_in;

const SQUARE_SIDE: i32 = 32;
const NONE: u32 = u32::MAX;

pub(super) struct Patches {
    size: IVec2,
    /// For each tile: its patch among those of its square, counted from 1.
    labels: Vec<u16>,
    /// The first patch of each square.
    firsts: Vec<u32>,
    tile_counts: Vec<u16>,
    /// Where each patch's gates start, and then where the last one's end.
    gate_starts: Vec<u32>,
    gates: Vec<Gate>,
}

/// The way from one patch into another.
#[derive(Clone, Copy)]
pub(super) struct Gate {
    /// A tile of the patch that it leads into.
    pub(super) tile: IVec2,
    pub(super) patch: u32,
}

impl Patches {
    pub(super) fn new(grid: &Grid) -> Self {
        let (size, labels) = (grid.size, vec![0; grid.size.element_product() as usize]);
        let (firsts, tile_counts, gate_starts, gates) = Default::default();
        let mut patches = Self { size, labels, firsts, tile_counts, gate_starts, gates };
        cells_in(IVec2::ZERO, patches.squares()).for_each(|square| patches.label(grid, square));
        patches.add_gates(grid);
        patches
    }

    /// For a tile that is open.
    pub(super) fn of(&self, tile: IVec2) -> u32 {
        let square = tile.as_uvec2() / SQUARE_SIDE as u32;
        let first = self.firsts[(square.y * self.squares().x as u32 + square.x) as usize];
        first + u32::from(self.labels[self.index(tile)]) - 1
    }

    pub(super) fn count(&self) -> usize {
        self.tile_counts.len()
    }

    pub(super) fn tile_count(&self, patch: u32) -> usize {
        self.tile_counts[patch as usize].into()
    }

    /// The gates on the way, in order. It looks at no more than `budget` of them.
    pub(super) fn route(
        &self,
        [start, goal]: [IVec2; 2],
        mut budget: usize,
    ) -> Result<Option<Vec<Gate>>, TooLong> {
        let (last, aim) = (self.of(goal), goal.as_vec2());
        let (mut reached, mut open) = (vec![(f32::MAX, NONE); self.gates.len()], BinaryHeap::new());
        let key = |index: u32, at: Vec2, cost: f32| {
            Reverse(u64::from((cost + at.distance(aim)).to_bits()) << 32 | u64::from(index))
        };
        let (mut from, mut gate, mut cost) =
            (NONE, Gate { tile: start, patch: self.of(start) }, 0.0);
        while gate.patch != last {
            budget = budget.checked_sub(1).ok_or(TooLong)?;
            let patch = gate.patch as usize;
            for next in self.gate_starts[patch]..self.gate_starts[patch + 1] {
                let at = self.gates[next as usize].tile.as_vec2();
                let total = cost + at.distance(gate.tile.as_vec2());
                if total < reached[next as usize].0 {
                    reached[next as usize] = (total, from);
                    open.push(key(next, at, total));
                }
            }
            loop {
                let Some(entry) = open.pop() else { return Ok(None) };
                from = entry.0 as u32;
                (gate, cost) = (self.gates[from as usize], reached[from as usize].0);
                if entry == key(from, gate.tile.as_vec2(), cost) {
                    break;
                }
            }
        }
        let known = |index: u32| Some(index).filter(|&index| index != NONE);
        let back = core::iter::successors(known(from), |&index| known(reached[index as usize].1));
        let mut gates: Vec<_> = back.map(|index| self.gates[index as usize]).collect();
        gates.reverse();
        Ok(Some(gates))
    }

    fn squares(&self) -> IVec2 {
        (self.size + (SQUARE_SIDE - 1)) / SQUARE_SIDE
    }

    fn index(&self, tile: IVec2) -> usize {
        (tile.y * self.size.x + tile.x) as usize
    }

    fn label(&mut self, grid: &Grid, square: IVec2) {
        let (min, max) = (square * SQUARE_SIDE, ((square + 1) * SQUARE_SIDE).min(self.size));
        self.firsts.push(self.count() as u32);
        let (mut label, mut unexplored) = (0, Vec::new());
        for seed in cells_in(min, max) {
            let index = self.index(seed);
            if self.labels[index] != 0 || !grid.is_floor(seed) {
                continue;
            }
            label += 1;
            self.labels[index] = label;
            unexplored.push(seed);
            let mut count = 0;
            while let Some(tile) = unexplored.pop() {
                count += 1;
                for step in [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y] {
                    let next = tile + step;
                    if next.cmpge(min).all() && next.cmplt(max).all() && grid.can_step(tile, step) {
                        let index = self.index(next);
                        if core::mem::replace(&mut self.labels[index], label) == 0 {
                            unexplored.push(next);
                        }
                    }
                }
            }
            self.tile_counts.push(count);
        }
    }

    /// Of all the crossings between two patches, the middle one is their gate.
    fn add_gates(&mut self, grid: &Grid) {
        let mut crossings = Vec::new();
        for (across, along) in [(IVec2::X, IVec2::Y), (IVec2::Y, IVec2::X)] {
            for line in (SQUARE_SIDE..self.size.dot(across)).step_by(SQUARE_SIDE as usize) {
                for behind in (0..self.size.dot(along)).map(|at| across * line + along * at) {
                    let before = behind - across;
                    if grid.is_floor(before) && grid.can_step(before, across) {
                        let [one, other] = [before, behind].map(|tile| self.of(tile));
                        crossings.extend([(one, other, behind), (other, one, before)]);
                    }
                }
            }
        }
        crossings.sort_by_key(|&(from, to, _)| (from, to));
        for pair in crossings.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            let (from, patch, tile) = pair[pair.len() / 2];
            self.gate_starts.resize(from as usize + 1, self.gates.len() as u32);
            self.gates.push(Gate { tile, patch });
        }
        self.gate_starts.resize(self.count() + 1, self.gates.len() as u32);
    }
}
