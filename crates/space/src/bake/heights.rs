//! The height of a layer at each point, so that a body follows stairs and bumps within a polygon.

use alloc::collections::VecDeque;

use glam::{DVec2, IVec2};
use serde::{Deserialize, Serialize};
use zoneline_model::prelude::*;

const UNKNOWN: u16 = u16::MAX;

/// Beyond its box, it has the height of the nearest cell.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub(crate) struct Heights {
    min: IVec2,
    size: IVec2,
    cells: Vec<u16>,
}

impl Heights {
    pub(super) fn even(height: u16) -> Self {
        Self { min: IVec2::ZERO, size: IVec2::ONE, cells: vec![height] }
    }

    /// `cells` count from `corner`, and are not empty.
    pub(super) fn of(cells: impl Iterator<Item = (IVec2, u16)> + Clone, corner: IVec2) -> Self {
        let first = cells.clone().next().map_or(0, |(_, height)| height);
        if cells.clone().all(|(_, height)| height == first) {
            return Self::even(first);
        }
        let ends = (IVec2::MAX, IVec2::MIN);
        let (min, max) = cells.clone().fold(ends, |(min, max), (it, _)| (min.min(it), max.max(it)));
        let size = max - min + 1;
        let unknown = vec![UNKNOWN; size.element_product() as usize];
        let mut heights = Self { min: min + corner, size, cells: unknown };
        // A smoothed outline takes in cells that the layer lacks.
        let mut known: VecDeque<_> = cells.map(|(cell, height)| (cell + corner, height)).collect();
        for &(cell, height) in &known {
            let index = heights.index(cell);
            heights.cells[index] = height;
        }
        while let Some((cell, height)) = known.pop_front() {
            for next in [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|step| cell + step) {
                let index = heights.index(next);
                if heights.cells[index] == UNKNOWN {
                    heights.cells[index] = height;
                    known.push_back((next, height));
                }
            }
        }
        heights
    }

    pub(super) fn of_cell(&self, cell: IVec2) -> u16 {
        self.cells[self.index(cell)]
    }

    /// Blends the four nearest cells, but for any that is more than two steps off.
    pub(crate) fn at(&self, point: DVec2, climb: u16) -> f32 {
        if let [height] = self.cells[..] {
            return height.into();
        }
        // A point is never below 0 by a whole cell, so the cast rounds down.
        let first = (point + 1.5).as_ivec2() - 2;
        let share = (point - 0.5 - first.as_dvec2()).as_vec2();
        let corners =
            [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|it| self.of_cell(first + it));
        let own = corners[usize::from(share.x > 0.5) + 2 * usize::from(share.y > 0.5)];
        let [a, b, c, d] =
            corners.map(|it| f32::from(if it.abs_diff(own) <= 2 * climb { it } else { own }));
        let (near, far) = (a + (b - a) * share.x, c + (d - c) * share.x);
        near + (far - near) * share.y
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.cells[..])
    }

    fn index(&self, cell: IVec2) -> usize {
        let within = (cell - self.min).clamp(IVec2::ZERO, self.size - 1);
        (within.y * self.size.x + within.x) as usize
    }
}
