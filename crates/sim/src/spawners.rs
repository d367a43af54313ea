//! When each spawner replaces what is gone.

use alloc::collections::{BTreeSet, BinaryHeap};
use core::cmp::Reverse;
use core::mem;

use serde::Serialize;
use zoneline_content::{Spawned, Spawner, ZoneTemplate};
use zoneline_model::prelude::*;

use crate::clock::Clock;

#[derive(Default, Serialize)]
pub(crate) struct Spawners {
    /// Each with its Unix time. Ticks would not do, since an empty zone has none.
    due: BinaryHeap<Reverse<(u64, usize)>>,
    /// The names of those that the rules have switched off.
    off: BTreeSet<String>,
}

impl Spawners {
    pub(crate) fn schedule(&mut self, spawner: usize, due_ms: u64) {
        self.due.push(Reverse((due_ms, spawner)));
    }

    pub(crate) fn is_on(&self, spawner: &Spawner) -> bool {
        !self.off.contains(&spawner.name)
    }

    /// Returns whether that is a change.
    pub(crate) fn switch(&mut self, name: &str, is_on: bool, zone: &ZoneTemplate) -> bool {
        if is_on {
            return self.off.remove(name);
        }
        self.due.retain(|Reverse((_, index))| zone.spawners[*index].name != name);
        self.off.insert(name.to_owned())
    }

    pub(crate) fn next_due(&mut self, clock: &Clock) -> Option<usize> {
        self.due.peek().filter(|Reverse((due_ms, _))| *due_ms <= clock.steady_ms())?;
        self.due.pop().map(|Reverse((_, spawner))| spawner)
    }

    /// Follows an edit. Returns each old spawner's new index, unless it is gone or changed, and
    /// the spawners that are new.
    pub(crate) fn renumber(
        &mut self,
        old: &ZoneTemplate,
        new: &ZoneTemplate,
    ) -> (Vec<Option<usize>>, Vec<usize>) {
        let mut added: Vec<_> = (0..new.spawners.len()).collect();
        let mut find = |spawner: &Spawner| {
            let at = added.iter().position(|&index| is_same(spawner, &new.spawners[index]))?;
            Some(added.remove(at))
        };
        let renumbered: Vec<_> = old.spawners.iter().map(&mut find).collect();
        let kept = |Reverse((due_ms, spawner)): Reverse<(u64, usize)>| {
            Some(Reverse((due_ms, renumbered[spawner]?)))
        };
        self.due = mem::take(&mut self.due).into_iter().filter_map(kept).collect();
        (renumbered, added)
    }
}

fn is_same(one: &Spawner, other: &Spawner) -> bool {
    let is_same_kind = match (&one.what, &other.what) {
        (Spawned::Npc(one), Spawned::Npc(other))
        | (Spawned::Node(one, _), Spawned::Node(other, _)) => one == other,
        _ => false,
    };
    is_same_kind && one.name == other.name && one.count == other.count && one.area == other.area
}
