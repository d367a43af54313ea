//! Splits a tile's floors into layers: pieces that hang together, and nowhere lie above themselves.
//!
//! A layer takes whole rows of cells, so that the seam between two is straight.

use alloc::collections::VecDeque;

use glam::IVec2;
use zoneline_model::prelude::*;

use super::doors::DoorSet;
use super::floors::{Floors, SIDE, column_of};
use super::lattice::{TILE, cells_in};

const NO_ROW: u32 = u32::MAX;
/// So many cells lie between two floors of one layer. The two sides of a ledge have that anyway.
const APART: i32 = 4;

/// Floors that follow each other along x.
struct Row {
    start: IVec2,
    heights: Vec<u16>,
    doors: DoorSet,
}

impl Row {
    fn cells(&self) -> impl Iterator<Item = (IVec2, u16)> + Clone {
        (0..).map(|x| self.start + IVec2::X * x).zip(self.heights.iter().copied())
    }
}

pub(super) struct Layer<'a> {
    floors: &'a Floors,
    rows: Vec<&'a Row>,
    /// By column.
    heights: Vec<Option<u16>>,
    pub(super) doors: DoorSet,
}

impl Layer<'_> {
    pub(super) fn cells(&self) -> impl Iterator<Item = (IVec2, u16)> + Clone {
        self.rows.iter().flat_map(|row| row.cells())
    }

    pub(super) fn has(&self, cell: IVec2) -> bool {
        self.heights[column_of(cell)].is_some()
    }

    /// Whether the floor goes on from one of its cells, in another layer or tile.
    pub(super) fn goes_on(&self, cell: IVec2, step: IVec2) -> bool {
        self.heights[column_of(cell)]
            .is_some_and(|it| self.floors.joined(cell + step, it).is_some())
    }

    /// A row must not cover one of its cells, nor lie near one of another floor, whose height
    /// would be taken for its own.
    fn has_room_for(&self, row: &Row) -> bool {
        let Floors { climb, headroom, .. } = *self.floors;
        row.cells().enumerate().all(|(index, (cell, height))| {
            let is_an_end = index == 0 || index == row.heights.len() - 1;
            let reach = IVec2::new(if is_an_end { APART } else { 0 }, APART);
            let (min, max) =
                ((cell - reach).max(IVec2::ZERO), (cell + reach + 1).min(IVec2::splat(TILE)));
            cells_in(min, max).all(|near| {
                self.heights[column_of(near)].is_none_or(|other| {
                    let steps = (near - cell).abs().element_sum() as u16;
                    steps > 0 && other.abs_diff(height) <= (steps * climb).min(headroom - 1)
                })
            })
        })
    }
}

/// What `make` makes of each layer.
pub(super) fn split<T>(floors: &Floors, mut make: impl FnMut(&Layer<'_>) -> T) -> Vec<T> {
    let (rows, row_of) = rows_of(floors);
    let heights = vec![None; (SIDE * SIDE) as usize];
    let mut layer = Layer { floors, rows: Vec::new(), heights, doors: DoorSet::EMPTY };
    let (mut is_taken, mut made) = (vec![false; rows.len()], Vec::new());
    for seed in 0..rows.len() {
        if is_taken[seed] {
            continue;
        }
        layer.doors = rows[seed].doors;
        let mut waiting = VecDeque::from([seed]);
        while let Some(index) = waiting.pop_front() {
            let row = &rows[index];
            if is_taken[index] || row.doors != layer.doors || !layer.has_room_for(row) {
                continue;
            }
            is_taken[index] = true;
            layer.rows.push(row);
            row.cells().for_each(|(cell, height)| layer.heights[column_of(cell)] = Some(height));
            for step in [IVec2::Y, IVec2::NEG_Y] {
                let beside =
                    row.cells().filter_map(|(cell, height)| floors.joined(cell + step, height));
                for other in beside.map(|floor| row_of[floor]).filter(|&other| other != NO_ROW) {
                    if !is_taken[other as usize] && waiting.back() != Some(&(other as usize)) {
                        waiting.push_back(other as usize);
                    }
                }
            }
        }
        made.push(make(&layer));
        for (cell, _) in layer.rows.drain(..).flat_map(Row::cells) {
            layer.heights[column_of(cell)] = None;
        }
    }
    made
}

/// Also, for each floor of the tile itself, its row.
fn rows_of(floors: &Floors) -> (Vec<Row>, Vec<u32>) {
    let (mut rows, mut row_of) = (Vec::<Row>::new(), vec![NO_ROW; floors.all.len()]);
    for cell in cells_in(IVec2::ZERO, IVec2::splat(TILE)) {
        for index in floors.at(cell) {
            let floor = floors.all[index];
            let before = floors.joined(cell - IVec2::X, floor.height).map(|other| row_of[other]);
            let is_open = |&row: &u32| {
                rows.get(row as usize).is_some_and(|row| {
                    row.doors == floor.doors && row.start.x + row.heights.len() as i32 == cell.x
                })
            };
            row_of[index] = before.filter(is_open).unwrap_or(rows.len() as u32);
            if row_of[index] as usize == rows.len() {
                rows.push(Row { start: cell, heights: Vec::new(), doors: floor.doors });
            }
            rows[row_of[index] as usize].heights.push(floor.height);
        }
    }
    (rows, row_of)
}
