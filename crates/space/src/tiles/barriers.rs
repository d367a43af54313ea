//! The shut doors of flat ground, sorted so that a step looks only at those near it.

use glam::Vec2;
use zoneline_model::Rect;
use zoneline_model::prelude::*;

/// So many are quicker to look through than to part.
const FEW: usize = 8;

#[derive(Default)]
pub(super) struct Barriers {
    /// `None` if there are none.
    around: Option<Rect>,
    own: Vec<Rect>,
    halves: Vec<Self>,
}

impl Barriers {
    pub(super) fn new(mut all: Vec<Rect>) -> Self {
        let join = |a: Rect, b: Rect| Rect { min: a.min.min(b.min), max: a.max.max(b.max) };
        let around = all.iter().copied().reduce(join);
        let Some(size) = around.filter(|_| all.len() > FEW).map(|it| it.size()) else {
            return Self { around, own: all, halves: Vec::new() };
        };
        let (axis, middle) = (usize::from(size.y > size.x), all.len() / 2);
        all.select_nth_unstable_by(middle, |a, b| a.min[axis].total_cmp(&b.min[axis]));
        let further = all.split_off(middle);
        Self { around, own: Vec::new(), halves: vec![Self::new(all), Self::new(further)] }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.around.is_none()
    }

    pub(super) fn cover(&self, point: Vec2) -> bool {
        self.around.is_some_and(|around| around.contains(point))
            && (self.own.iter().any(|barrier| barrier.contains(point))
                || self.halves.iter().any(|half| half.cover(point)))
    }

    /// How much of the way lies before the first that it meets.
    pub(super) fn share_to_first(&self, from: Vec2, to: Vec2) -> Option<f32> {
        share_to(self.around.as_ref()?, from, to)?;
        let own = self.own.iter().filter_map(|barrier| share_to(barrier, from, to));
        own.chain(self.halves.iter().filter_map(|it| it.share_to_first(from, to))).reduce(f32::min)
    }
}

/// How much of the way lies before `barrier`, if the way meets it.
fn share_to(barrier: &Rect, from: Vec2, to: Vec2) -> Option<f32> {
    let (path, mut within) = (to - from, 0.0f32..1.0);
    for axis in 0..2 {
        let sides = [barrier.min[axis], barrier.max[axis]];
        if path[axis] == 0.0 {
            (sides[0]..sides[1]).contains(&from[axis]).then_some(())?;
            continue;
        }
        let [a, b] = sides.map(|side| (side - from[axis]) / path[axis]);
        within = within.start.max(a.min(b))..within.end.min(a.max(b));
    }
    // A body on its very edge may walk away.
    (within.start <= within.end && within.end > 0.0).then_some(within.start)
}
