//! Which doors keep bodies off a piece of floor while they are shut.

use glam::DVec3;
use serde::{Deserialize, Serialize};
use zoneline_model::prelude::*;

const NONE: u16 = u16::MAX;

/// The numbers of the nearest four, in order.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub(crate) struct DoorSet([u16; 4]);

impl DoorSet {
    pub(crate) const EMPTY: Self = Self([NONE; 4]);

    /// `doors` have their numbers and their corners, in cells as all else.
    pub(super) fn at(point: DVec3, doors: &[(u16, [DVec3; 2])], radius: u16) -> Self {
        let gap = |(number, [low, high]): &(u16, [DVec3; 2])| {
            let gap = (point - point.clamp(*low, *high)).abs();
            (gap.z == 0.0 && gap.max_element() <= radius.into())
                .then(|| (gap.max_element().to_bits(), *number))
        };
        let mut near: Vec<_> = doors.iter().filter_map(gap).collect();
        near.sort_unstable();
        let mut numbers = core::array::from_fn(|index| near.get(index).map_or(NONE, |it| it.1));
        numbers.sort_unstable();
        Self(numbers)
    }

    pub(crate) fn numbers(self) -> impl Iterator<Item = usize> {
        self.0.into_iter().take_while(|&number| number != NONE).map(usize::from)
    }
}
