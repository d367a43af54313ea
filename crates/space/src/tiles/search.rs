//! A* from tile to tile. A hash table of visited tiles would take most of its time.

use alloc::collections::BinaryHeap;
use core::cmp::Reverse;

use glam::IVec2;
use zoneline_model::prelude::*;

use super::grid::Grid;
use crate::answers::TooLong;

/// A coordinate has 12 bits in the queue.
pub(super) const MAX_SIDE: i32 = 4096;
const PAGE_SIDE: i32 = 16;
const STRAIGHT: u32 = 10;
const DIAGONAL: u32 = 14;
/// In turn, so that each diagonal lies between its two straight steps.
const STEPS: [IVec2; 8] = [
    IVec2::X,
    IVec2::ONE,
    IVec2::Y,
    IVec2::new(-1, 1),
    IVec2::NEG_X,
    IVec2::NEG_ONE,
    IVec2::NEG_Y,
    IVec2::new(1, -1),
];

/// For each tile reached: its cost, and below that the step that led there. Only the squares of
/// the map that a search touches take memory.
struct Marks {
    pages_in_a_row: i32,
    /// Where each page starts in `marks`. 0 is none yet.
    pages: Vec<u32>,
    marks: Vec<u32>,
}

impl Marks {
    fn new(size: IVec2) -> Self {
        let pages = size / PAGE_SIDE + 1;
        let table = vec![0; pages.element_product() as usize];
        Self { pages_in_a_row: pages.x, pages: table, marks: vec![0] }
    }

    fn of(&mut self, tile: IVec2) -> &mut u32 {
        let (page, within) = (tile.as_uvec2() / PAGE_SIDE as u32, tile & (PAGE_SIDE - 1));
        let start = &mut self.pages[(page.y * self.pages_in_a_row as u32 + page.x) as usize];
        if *start == 0 {
            *start = self.marks.len() as u32;
            self.marks.resize(self.marks.len() + (PAGE_SIDE * PAGE_SIDE) as usize, u32::MAX);
        }
        &mut self.marks[*start as usize + (within.y * PAGE_SIDE + within.x) as usize]
    }
}

/// The tiles from `goal` back to `start`. It looks at no more than `budget` of them.
pub(super) fn search(
    grid: &Grid,
    [start, goal]: [IVec2; 2],
    mut budget: usize,
    may_enter: impl Fn(IVec2) -> bool,
) -> Result<Option<Vec<IVec2>>, TooLong> {
    if !grid.is_floor(start) || !grid.is_floor(goal) {
        return Ok(None);
    }
    // Of two equal estimates, the one nearer to the goal comes first.
    let key = |tile: IVec2, cost: u32| {
        let gap = (goal - tile).abs().as_uvec2();
        let left = STRAIGHT * gap.max_element() + (DIAGONAL - STRAIGHT) * gap.min_element();
        u64::from(cost + left) << 36 | u64::from(left / 16) << 24 | (tile.y << 12 | tile.x) as u64
    };
    let (mut marks, mut open) = (Marks::new(grid.size), BinaryHeap::from([Reverse(key(start, 0))]));
    *marks.of(start) = 0;
    while let Some(Reverse(entry)) = open.pop() {
        let tile = IVec2::new(entry as i32 & 0xfff, entry as i32 >> 12 & 0xfff);
        let cost = *marks.of(tile) >> 3;
        if entry != key(tile, cost) {
            continue;
        }
        if tile == goal {
            let back = |&at: &IVec2| (at != start).then(|| at - STEPS[*marks.of(at) as usize & 7]);
            return Ok(Some(core::iter::successors(Some(goal), back).collect()));
        }
        budget = budget.checked_sub(1).ok_or(TooLong)?;
        let is_free =
            [0, 2, 4, 6].map(|at| grid.can_step(tile, STEPS[at]) && may_enter(tile + STEPS[at]));
        for (index, step) in STEPS.into_iter().enumerate() {
            let is_straight = index % 2 == 0;
            let can_go = is_free[index / 2]
                && (is_straight
                    || is_free[(index / 2 + 1) % 4]
                        && grid.can_step(tile + step.with_x(0), step.with_y(0))
                        && grid.can_step(tile + step.with_y(0), step.with_x(0))
                        && may_enter(tile + step));
            if can_go {
                let cost = cost + if is_straight { STRAIGHT } else { DIAGONAL };
                let mark = marks.of(tile + step);
                if cost < *mark >> 3 {
                    *mark = cost << 3 | index as u32;
                    open.push(Reverse(key(tile + step, cost)));
                }
            }
        }
    }
    Ok(None)
}
