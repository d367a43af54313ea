//! The sandbox's simulations: one for each zone, and then its instances.

use alloc::sync::Arc;
use core::ops::{Index, IndexMut};

use zoneline_content::Content;
use zoneline_model::ZoneId;
use zoneline_model::prelude::*;

use crate::api::Extensions;
use crate::simulation::{Opening, Simulation};

/// A zone's first layer has the zone's own number.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct LayerId(pub(super) usize);

pub(super) struct Layer {
    pub(super) simulation: Simulation,
    pub(super) zone: ZoneId,
    /// When it ticks next.
    pub(super) due_us: u64,
    /// Of an instance: the number of a party, a chosen group or a lone player.
    pub(super) owner: Option<u64>,
    /// For an instance that is empty.
    pub(super) closes_us: Option<u64>,
}

pub(super) struct Layers {
    all: Vec<Layer>,
    extensions: Extensions,
}

impl Layers {
    pub(super) fn new(extensions: &Extensions) -> Self {
        Self { all: Vec::new(), extensions: extensions.clone() }
    }

    /// It has yet to be started.
    pub(super) fn open(
        &mut self,
        content: &Arc<Content>,
        zone: ZoneId,
        owner: Option<u64>,
        seed: u64,
    ) -> LayerId {
        let layer = self.all.iter().filter(|layer| layer.zone == zone).count() as u32;
        let opening =
            Opening { zone: content.zone(zone).name.clone(), layer, ground: Vec::new(), seed };
        let simulation = Simulation::open(opening, content.clone(), &self.extensions)
            .expect("the zone is the world's own");
        self.all.push(Layer { simulation, zone, due_us: 0, owner, closes_us: None });
        LayerId(self.all.len() - 1)
    }

    pub(super) fn running(&self, now_us: u64) -> impl Iterator<Item = LayerId> {
        (0..self.all.len())
            .map(LayerId)
            .filter(move |&id| self[id].closes_us.is_none_or(|end| now_us < end))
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
