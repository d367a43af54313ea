//! A layer's tasks, running and waiting, and what they have spent in this tick.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use mlua::{MultiValue, Thread};
use zoneline_sim::{Reply, Timer, Zone};

use crate::costs::Tally;

/// Where a task comes from. Those that it starts inherit this.
#[derive(Clone)]
pub(crate) struct Origin {
    pub(crate) tally: Arc<Tally>,
    /// Which load of the scripts its code is from.
    pub(crate) generation: u64,
    /// It began with a script's top level, which a reload runs again, and so it ends at a reload.
    pub(crate) is_of_load: bool,
}

pub(crate) struct Task {
    pub(crate) origin: Origin,
    /// The id of its first ancestor.
    pub(crate) family: u64,
    /// `None` for a schedule, which only starts others.
    pub(crate) thread: Option<Thread>,
    pub(crate) reply: Option<Reply>,
    pub(crate) timer: Option<Timer>,
}

/// A task that is running, or a call that cannot wait.
pub(crate) struct Frame {
    pub(crate) id: u64,
    pub(crate) origin: Origin,
    pub(crate) family: u64,
    pub(crate) thread: Option<Thread>,
    pub(crate) waits: bool,
    pub(crate) timer: Option<Timer>,
    pub(crate) is_cancelled: bool,
}

#[derive(Default)]
pub(crate) struct TaskTable {
    last_id: u64,
    pub(crate) running: Vec<Frame>,
    pub(crate) waiting: BTreeMap<u64, Task>,
    /// How many of those each family has.
    pub(crate) families: BTreeMap<u64, u32>,
    /// Those that are due, and wait for a tick with steps to spare.
    pub(crate) postponed: VecDeque<(u64, MultiValue)>,
    pub(crate) spare_threads: Vec<Thread>,
    tick: u64,
    /// In that tick: by tasks, and by calls. A busy task must not fail every veto.
    spent: [i64; 2],
}

impl TaskTable {
    pub(crate) fn park(&mut self, id: u64, task: Task) {
        *self.families.entry(task.family).or_default() += 1;
        self.waiting.insert(id, task);
    }

    pub(crate) fn unpark(&mut self, id: u64) -> Option<Task> {
        let task = self.waiting.remove(&id)?;
        let count = self.families.remove(&task.family).unwrap_or(1) - 1;
        self.families.extend((count > 0).then_some((task.family, count)));
        Some(task)
    }

    pub(crate) fn next_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    pub(crate) fn spent_in(&mut self, zone: &Zone<'_>) -> &mut [i64; 2] {
        if std::mem::replace(&mut self.tick, zone.ticks()) != zone.ticks() {
            self.spent = [0; 2];
        }
        &mut self.spent
    }

    pub(crate) fn has_steps(&mut self, zone: &Zone<'_>) -> bool {
        self.spent_in(zone)[0] < zone.content().limits.script_tick_steps.into()
    }
}
