//! Which open tiles a walk can join. It takes memory by the wall, and not by the tile.

use core::ops::Range;

use zoneline_model::prelude::*;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Regions {
    /// The stretches of open tiles, in order. None goes past the end of its row.
    stretches: Vec<Range<u32>>,
    /// For each stretch, the first of all that it is joined to.
    firsts: Vec<u32>,
}

impl Regions {
    /// `runs` are the lengths of open tiles and of walls in turn.
    pub(crate) fn new(runs: &[u32], columns: u32) -> Self {
        let (mut regions, mut start) = (Self::default(), 0);
        for (index, run) in runs.iter().enumerate() {
            let end = start + run;
            while index % 2 == 0 && start < end {
                let stop = end.min((start / columns + 1) * columns);
                regions.stretches.push(start..stop);
                start = stop;
            }
            start = end;
        }
        regions.join_rows(columns);
        regions
    }

    /// A number that the open `tile` shares with all that a walk can reach from it.
    pub(crate) fn of(&self, tile: usize) -> Option<u32> {
        let index = self.stretches.partition_point(|stretch| stretch.end as usize <= tile);
        self.firsts.get(index).copied()
    }

    fn join_rows(&mut self, columns: u32) {
        let Self { stretches, firsts } = self;
        *firsts = (0..stretches.len() as u32).collect();
        let mut above = 0;
        for (index, stretch) in stretches.iter().enumerate() {
            while stretches[above].end + columns <= stretch.start {
                above += 1;
            }
            let touches = |&other: &usize| stretches[other].start + columns < stretch.end;
            for other in (above..index).take_while(touches) {
                let (one, other) = (first_of(firsts, index), first_of(firsts, other));
                firsts[one.max(other)] = one.min(other) as u32;
            }
        }
        // Each points to an earlier one, which is settled by then.
        for index in 0..firsts.len() {
            firsts[index] = firsts[firsts[index] as usize];
        }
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
