//! Walls with no thickness, on the edges between tiles.

use glam::IVec2;
use zoneline_model::prelude::*;

#[derive(Clone)]
pub(super) struct Fences {
    size: IVec2,
    /// Two bits for each tile, for the edges before it along x and y. Empty if there is none.
    bits: Vec<u64>,
}

impl Fences {
    pub(super) fn new(size: IVec2) -> Self {
        Self { size, bits: Vec::new() }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.bits.is_empty()
    }

    pub(super) fn add(&mut self, tile: IVec2, axis: usize) {
        self.bits.resize((self.size.element_product() as usize).div_ceil(32), 0);
        let bit = self.bit(tile, axis);
        self.bits[bit / 64] |= 1 << (bit % 64);
    }

    pub(super) fn has(&self, tile: IVec2, axis: usize) -> bool {
        if self.bits.is_empty() || !tile.as_uvec2().cmplt(self.size.as_uvec2()).all() {
            return false;
        }
        let bit = self.bit(tile, axis);
        self.bits[bit / 64] >> (bit % 64) & 1 == 1
    }

    /// The ends of each straight stretch.
    pub(super) fn stretches(&self) -> impl Iterator<Item = (IVec2, IVec2)> {
        let words = self.bits.iter().enumerate().filter(|(_, word)| **word != 0);
        let bits = words.flat_map(|(index, _)| index * 64..index * 64 + 64);
        bits.filter_map(|bit| {
            let (index, axis) = ((bit / 2) as i32, bit % 2);
            let (start, along) =
                (IVec2::new(index % self.size.x, index / self.size.x), IVec2::AXES[1 - axis]);
            (self.has(start, axis) && !self.has(start - along, axis)).then_some(())?;
            let length =
                (1..=self.size.max_element()).find(|&n| !self.has(start + along * n, axis))?;
            Some((start, start + along * length))
        })
    }

    fn bit(&self, tile: IVec2, axis: usize) -> usize {
        (tile.y * self.size.x + tile.x) as usize * 2 + axis
    }
}
