//! Which open tiles a walk can join. It takes memory by the wall, and not by the tile.

use core::ops::Range;

use glam::IVec2;
use zoneline_model::prelude::*;

use super::grid::Grid;

#[derive(Default)]
pub(super) struct Regions {
    columns: u32,
    /// The stretches of open tiles, in order. None goes past a fence or the end of its row.
    stretches: Vec<Range<u32>>,
    /// For each stretch, the first of all that it is joined to.
    firsts: Vec<u32>,
}

impl Regions {
    pub(super) fn new(grid: &Grid) -> Self {
        let columns = grid.size.x as u32;
        let (mut regions, mut start) = (Self { columns, ..Self::default() }, 0);
        for (index, run) in grid.wall_runs().into_iter().enumerate() {
            let end = start + run;
            while index % 2 == 0 && start < end {
                let mut stop = end.min((start / columns + 1) * columns);
                if !grid.fences.is_empty() {
                    let is_fenced = |&at: &u32| grid.fences.has(regions.tile(at), 0);
                    stop = (start + 1..stop).find(is_fenced).unwrap_or(stop);
                }
                regions.stretches.push(start..stop);
                start = stop;
            }
            start = end;
        }
        regions.join_rows(grid);
        regions
    }

    /// A number that the open `tile` shares with all that a walk can reach from it.
    pub(super) fn of(&self, tile: IVec2) -> Option<u32> {
        let at = tile.y as usize * self.columns as usize + tile.x as usize;
        self.firsts
            .get(self.stretches.partition_point(|stretch| stretch.end as usize <= at))
            .copied()
    }

    /// The open tile that is nearest to `tile`.
    pub(super) fn nearest(&self, tile: IVec2) -> Option<IVec2> {
        let nearest_in = |it: &Range<u32>| tile.clamp(self.tile(it.start), self.tile(it.end - 1));
        self.stretches.iter().map(nearest_in).min_by_key(|open| open.distance_squared(tile))
    }

    fn tile(&self, at: u32) -> IVec2 {
        IVec2::new((at % self.columns) as i32, (at / self.columns) as i32)
    }

    fn join_rows(&mut self, grid: &Grid) {
        let (stretches, columns) = (&self.stretches, self.columns);
        let mut firsts: Vec<_> = (0..stretches.len() as u32).collect();
        let mut above = 0;
        for (index, stretch) in stretches.iter().enumerate() {
            while stretches[above].end + columns <= stretch.start {
                above += 1;
            }
            let touches = |&other: &usize| stretches[other].start + columns < stretch.end;
            for other in (above..index).take_while(touches) {
                let Range { start, end } = stretches[other];
                let mut shared = stretch.start.max(start + columns)..stretch.end.min(end + columns);
                if shared.any(|at| !grid.fences.has(self.tile(at), 1)) {
                    let (one, other) = (first_of(&mut firsts, index), first_of(&mut firsts, other));
                    firsts[one.max(other)] = one.min(other) as u32;
                }
            }
        }
        // Each points to an earlier one, which is settled by then.
        for index in 0..firsts.len() {
            firsts[index] = firsts[firsts[index] as usize];
        }
        self.firsts = firsts;
    }
}

/// Shortens the chain as it follows it.
fn first_of(firsts: &mut [u32], mut index: usize) -> usize {
    while firsts[index] as usize != index {
        firsts[index] = firsts[firsts[index] as usize];
        index = firsts[index] as usize;
    }
    index
}
