//! The motions that a body has just had, by which a lagging player still sees it.

use zoneline_model::prelude::*;
use zoneline_proto::Motion;

/// Each with the tick at which it was replaced, the oldest first.
#[derive(Default)]
pub(super) struct Trail(Vec<(Motion, u64)>);

impl Trail {
    /// Forgets all that ended more than `kept_ticks` ago.
    pub(super) fn add(&mut self, motion: Motion, replaced_at: u64, kept_ticks: u32) {
        self.0.retain(|&(_, until)| until + u64::from(kept_ticks) > replaced_at);
        self.0.extend((kept_ticks > 0).then_some((motion, replaced_at)));
    }

    pub(super) fn motion_at<'a>(&'a self, tick: f64, present: &'a Motion) -> &'a Motion {
        self.0.iter().find(|&&(_, until)| tick < until as f64).map_or(present, |(motion, _)| motion)
    }
}
