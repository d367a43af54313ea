//! What a designer has placed on a map.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;
use core::fmt::Display;

use bytes::Bytes;
use zoneline_model::prelude::*;
use zoneline_model::{Shape, Spot, Vec2};
use zoneline_space::Terrain;

use super::meaning::Meaning;
use crate::from_std::Path;
use crate::problem::Problems;

/// Roughly what a table of properties takes, unless it is empty.
const TABLE_BYTES: usize = 550;

/// What each kind of map is read into.
pub(super) struct MapParts {
    pub(super) terrain: Terrain,
    pub(super) objects: Vec<MapObject>,
    pub(super) triangles: usize,
    pub(super) tile_size: Vec2,
    pub(super) scenery: Option<Bytes>,
}

#[derive(Clone)]
pub struct MapObject {
    pub name: String,
    /// As it was written.
    pub class: String,
    pub meaning: Option<Meaning>,
    pub shape: Shape,
    /// Those that its meaning reads, by their stock names.
    pub(crate) properties: BTreeMap<String, String>,
    pub(crate) file: Arc<Path>,
    /// A node of a level has none.
    pub(crate) line: Option<usize>,
}

impl MapObject {
    pub(crate) fn is(&self, meaning: Meaning) -> bool {
        self.meaning == Some(meaning)
    }

    /// The middle of its underside. One that was typed with no `z` has no height.
    pub(super) fn foot(&self) -> Spot {
        let bottom = self.shape.heights[0];
        Spot { z: Some(bottom).filter(|it| !it.is_nan()), ..self.shape.bounds.centre().into() }
    }

    /// Roughly what it takes in memory.
    pub(crate) fn bytes(&self) -> usize {
        let table = if self.properties.is_empty() { 0 } else { TABLE_BYTES };
        table + self.class.len() + self.placed_bytes()
    }

    /// Roughly what each zone keeps of it.
    pub(crate) fn placed_bytes(&self) -> usize {
        let texts = self.name.len() + self.properties.values().map(String::len).sum::<usize>();
        size_of::<Self>() + texts + size_of_val(self.shape.corners())
    }

    pub(crate) fn problem(&self, message: impl Display) -> Problems {
        let kind = self.meaning.map_or("object", Meaning::name);
        Problems::one(&self.file, self.line, format!("{kind} `{}`: {message}", self.name))
    }
}
