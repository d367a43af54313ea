//! Which of a layer's doors are open.

use alloc::collections::BTreeSet;
use alloc::sync::Arc;

use serde::Serialize;
use zoneline_content::ZoneTemplate;
use zoneline_model::prelude::*;
use zoneline_proto::Door;

/// By name, so that a door stays as it is through a reload.
#[derive(Default, Serialize)]
pub(crate) struct Doors {
    open: BTreeSet<String>,
}

impl Doors {
    pub(crate) fn is_open(&self, name: &str) -> bool {
        self.open.contains(name)
    }

    /// Returns whether that is a change.
    pub(crate) fn set_open(&mut self, name: &str, is_open: bool) -> bool {
        if is_open { self.open.insert(name.to_owned()) } else { self.open.remove(name) }
    }

    pub(crate) fn forget_those_gone(&mut self, zone: &ZoneTemplate) {
        self.open.retain(|name| zone.doors.iter().any(|door| door.name == *name));
    }

    /// The zone as this layer has it.
    pub(crate) fn fitted_to(&self, zone: &Arc<ZoneTemplate>) -> Arc<ZoneTemplate> {
        match zone.doors.is_empty() {
            true => zone.clone(),
            false => Arc::new(zone.with_doors_shut(|door| !self.is_open(&door.name))),
        }
    }

    pub(crate) fn to_wire(&self, zone: &ZoneTemplate) -> Vec<Door> {
        let doors = zone.doors.iter().map(|door| Door {
            name: door.name.clone(),
            area: Some(door.block.area.to_wire()),
            bottom: door.block.heights[0],
            top: door.block.heights[1],
            open: self.is_open(&door.name),
        });
        doors.collect()
    }
}
