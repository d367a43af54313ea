//! The sandbox's simulations, one for each zone and then further copies, and their virtual time.

use alloc::sync::Arc;
use core::ops::{Index, IndexMut};

use zoneline_content::Content;
use zoneline_model::prelude::*;
use zoneline_model::{GroundItem, ZoneId};

use crate::api::Extensions;
use crate::door::{Input, Moment};
use crate::simulation::{Opening, Simulation};

/// A zone's first layer has the zone's own number.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct LayerId(pub(super) usize);

/// Which copy of a zone.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum Instance {
    Layer(u32),
    /// Of a party, a chosen group or a lone player, by its number.
    Owned(u64),
    Keyed(String),
}

pub(super) struct Layer {
    pub(super) simulation: Simulation,
    pub(super) zone: ZoneId,
    pub(super) instance: Instance,
    /// When it ticks next.
    due_us: u64,
    /// For a further copy that is empty.
    pub(super) closes_us: Option<u64>,
}

pub(super) struct Layers {
    all: Vec<Layer>,
    pub(super) extensions: Extensions,
    pub(super) now_us: u64,
    /// How far the time of day is ahead of that.
    pub(super) clock_offset_ms: i64,
}

impl Layers {
    pub(super) fn new(extensions: &Extensions, clock_offset_ms: i64) -> Self {
        Self { all: Vec::new(), extensions: extensions.clone(), now_us: 0, clock_offset_ms }
    }

    pub(super) fn close_all(&mut self) {
        self.all.clear();
    }

    /// It knows the time, and has yet to be started.
    pub(super) fn open(
        &mut self,
        content: &Arc<Content>,
        (zone, instance): (ZoneId, Instance),
        ground: Vec<GroundItem>,
        seed: u64,
    ) -> LayerId {
        let copies = self.all.iter().filter(|layer| layer.zone == zone).count() as u32;
        let (layer, key) = match &instance {
            Instance::Layer(number) => (*number, None),
            Instance::Owned(_) => (copies, None),
            Instance::Keyed(key) => (copies, Some(key.clone())),
        };
        let opening = Opening { zone: content.zone(zone).name.clone(), layer, key, ground, seed };
        let mut simulation = Simulation::open(opening, content.clone(), &self.extensions)
            .expect("the zone is the world's own");
        simulation.apply(Input::Time(self.now()));
        self.all.push(Layer { simulation, zone, instance, due_us: 0, closes_us: None });
        LayerId(self.all.len() - 1)
    }

    pub(super) fn running(&self) -> impl Iterator<Item = LayerId> {
        let is_running = |&id: &LayerId| self[id].closes_us.is_none_or(|end| self.now_us < end);
        (0..self.all.len()).map(LayerId).filter(is_running)
    }

    pub(super) fn find(&self, zone: ZoneId, instance: &Instance) -> Option<LayerId> {
        self.running().find(|&id| self[id].zone == zone && self[id].instance == *instance)
    }

    pub(super) fn unix_ms(&self) -> u64 {
        (self.now_us / 1000).saturating_add_signed(self.clock_offset_ms)
    }

    pub(super) fn set_time(&mut self, now_us: u64) {
        self.now_us = now_us;
        let now = self.now();
        for layer in Vec::from_iter(self.running()) {
            self[layer].simulation.apply(Input::Time(now));
        }
    }

    /// Goes on to the next tick before `end_us`, and returns whose it is. A layer ticks while it is
    /// `played` in, and otherwise when its rules need it to.
    pub(super) fn go_to_next_tick(
        &mut self,
        played: impl Iterator<Item = LayerId>,
        end_us: u64,
    ) -> Option<LayerId> {
        let alarms = self.running().filter_map(|id| {
            let layer = &self[id];
            let alarm_us = (self.now_us / 1000 + layer.simulation.view().alarm()?) * 1000;
            Some((alarm_us.max(layer.due_us), id))
                .filter(|_| layer.closes_us.is_none_or(|end| alarm_us < end))
        });
        let next = played.map(|id| (self[id].due_us, id)).chain(alarms).min();
        let (due_us, id) = next.filter(|&(due_us, _)| due_us < end_us)?;
        self.set_time(self.now_us.max(due_us));
        self[id].due_us = self.now_us + 1_000_000 / u64::from(self.tick_hz(id));
        Some(id)
    }

    pub(super) fn tick_hz(&self, id: LayerId) -> u32 {
        self[id].simulation.view().scene().zone().tick_hz
    }

    fn now(&self) -> Moment {
        Moment { unix_ms: self.unix_ms(), steady_ms: self.now_us / 1000 }
    }
}

impl Index<LayerId> for Layers {
    type Output = Layer;

    fn index(&self, id: LayerId) -> &Layer {
        &self.all[id.0]
    }
}

impl IndexMut<LayerId> for Layers {
    fn index_mut(&mut self, id: LayerId) -> &mut Layer {
        &mut self.all[id.0]
    }
}
