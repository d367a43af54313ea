//! Gives out entity ids, and takes their numbers back.

use alloc::collections::VecDeque;

use serde::Serialize;
use zoneline_model::EntityId;
use zoneline_model::prelude::*;

#[derive(Default, Serialize)]
pub(super) struct Ids {
    highest_number: u32,
    now_ms: u64,
    /// The longest gone comes first.
    resting: VecDeque<Departed>,
}

#[derive(Serialize)]
struct Departed {
    id: EntityId,
    name: String,
    /// A request in flight may still name it by its number, which therefore rests until this tick.
    free_at: u64,
    gone_at_ms: u64,
}

impl Ids {
    pub(super) fn issue(&mut self, tick: u64) -> EntityId {
        let rested = self.resting.front().is_some_and(|departed| departed.free_at <= tick);
        let last_holder =
            rested.then(|| self.resting.pop_front()).flatten().map(|departed| departed.id);
        let unused = || {
            self.highest_number += 1;
            EntityId::from(self.highest_number)
        };
        last_holder.unwrap_or_else(unused).successor()
    }

    pub(super) fn take_back(&mut self, id: EntityId, name: String, free_at: u64) {
        self.resting.push_back(Departed { id, name, free_at, gone_at_ms: self.now_ms });
    }

    pub(super) fn set_time(&mut self, steady_ms: u64) {
        self.now_ms = steady_ms;
    }

    pub(super) fn free_those_gone_for(&mut self, rest_ms: u64) {
        let rested = self
            .resting
            .iter_mut()
            .take_while(|departed| departed.gone_at_ms + rest_ms <= self.now_ms);
        rested.for_each(|departed| departed.free_at = 0);
    }

    /// Known until its number is given out again.
    pub(super) fn last_name(&self, id: EntityId) -> Option<&str> {
        Some(&self.resting.iter().rfind(|departed| departed.id == id)?.name)
    }
}
