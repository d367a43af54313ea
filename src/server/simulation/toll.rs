//! Counts dead rats and their loot through a studio's own API, since no client sees them all.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use super::world::FANG;
use crate::sync::lock;
use crate::{EntityId, Event, Rules, Zone};

/// It outlasts every crash.
#[derive(Default)]
pub(super) struct Toll {
    dead_rats: AtomicU64,
    mistakes: Mutex<Vec<String>>,
}

impl Toll {
    pub(super) fn dead_rats(&self) -> u64 {
        self.dead_rats.load(Ordering::Relaxed)
    }

    pub(super) fn mistakes(&self) -> Vec<String> {
        lock(&self.mistakes).clone()
    }
}

pub(super) struct Watcher(pub(super) Arc<Toll>);

/// Of one layer: the corpses whose fang has been taken.
#[derive(Default)]
struct Plucked(Vec<EntityId>);

impl Rules for Watcher {
    fn on_event(&self, zone: &mut Zone<'_>, event: &Event) {
        match *event {
            Event::Despawned { .. } => drop(self.0.dead_rats.fetch_add(1, Ordering::Relaxed)),
            Event::Looted { container, template: FANG, .. } => {
                let Plucked(plucked) = zone.data_mut();
                if plucked.contains(&container) {
                    lock(&self.0.mistakes).push("a fang was taken twice".into());
                }
                plucked.push(container);
            }
            _ => {}
        }
    }
}
