//! The interest grid: entities sorted by cell, so that a row of cells is one slice.

use core::ops::Range;

use glam::UVec2;
use zoneline_model::prelude::*;
use zoneline_model::{EntityId, Rect, Vec2};

/// Bounds the cost of a rebuild in a huge zone with a small view.
const MAX_CELLS_A_SIDE: f32 = 128.0;

#[derive(Clone, Default)]
pub(crate) struct Grid {
    origin: Vec2,
    cells_per_unit: f32,
    last_cell: UVec2,
    /// Where each cell begins in `entries`, and then where the last one ends.
    starts: Vec<u32>,
    entries: Vec<(EntityId, Vec2)>,
}

impl Grid {
    /// A counting sort, which is cheaper than tracking who crosses a border.
    pub(super) fn rebuild(
        &mut self,
        bounds: Rect,
        radius: f32,
        entities: impl Iterator<Item = (EntityId, Vec2)> + Clone,
    ) {
        self.origin = bounds.min;
        self.cells_per_unit = (2.0 / radius).min(MAX_CELLS_A_SIDE / bounds.size().max_element());
        self.last_cell = (bounds.size() * self.cells_per_unit).as_uvec2();
        self.starts.clear();
        self.starts.resize(self.index(self.last_cell) + 2, 0);
        for (_, position) in entities.clone() {
            let cell = self.index(self.cell(position));
            self.starts[cell] += 1;
        }
        let mut total = 0;
        for end in &mut self.starts {
            total += *end;
            *end = total;
        }
        self.entries.resize(total as usize, (EntityId::from(0), Vec2::ZERO));
        for entity in entities {
            let cell = self.index(self.cell(entity.1));
            self.starts[cell] -= 1;
            self.entries[self.starts[cell] as usize] = entity;
        }
    }

    pub(crate) fn within(&self, centre: Vec2, radius: f32) -> impl Iterator<Item = EntityId> {
        let is_near = move |(_, position): &&(EntityId, Vec2)| {
            position.distance_squared(centre) <= radius * radius
        };
        let around = self.rows_around(centre, radius).flat_map(|row| &self.entries[row]);
        around.filter(is_near).map(|(id, _)| *id)
    }

    /// As `clone_from`, but it keeps its room.
    pub(crate) fn copy_from(&mut self, other: &Self) {
        (self.origin, self.cells_per_unit) = (other.origin, other.cells_per_unit);
        self.last_cell = other.last_cell;
        self.starts.clone_from(&other.starts);
        self.entries.clone_from(&other.entries);
    }

    pub(crate) fn entries(&self) -> &[(EntityId, Vec2)] {
        &self.entries
    }

    /// Each cell's place in the entries.
    pub(crate) fn cells(&self) -> impl Iterator<Item = Range<usize>> {
        self.starts.windows(2).map(|ends| ends[0] as usize..ends[1] as usize)
    }

    /// The places in the entries of the rows of cells that cover a circle.
    pub(crate) fn rows_around(
        &self,
        centre: Vec2,
        radius: f32,
    ) -> impl Iterator<Item = Range<usize>> {
        let (min, max) = (self.cell(centre - radius.abs()), self.cell(centre + radius.abs()));
        (min.y..=max.y).filter_map(move |row| {
            let start = *self.starts.get(self.index(min.with_y(row)))? as usize;
            Some(start..*self.starts.get(self.index(max.with_y(row)) + 1)? as usize)
        })
    }

    fn cell(&self, position: Vec2) -> UVec2 {
        ((position - self.origin) * self.cells_per_unit).as_uvec2().min(self.last_cell)
    }

    fn index(&self, cell: UVec2) -> usize {
        (cell.y * (self.last_cell.x + 1) + cell.x) as usize
    }
}
