//! What a designer has placed on a map.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;
use core::fmt::Display;

use zoneline_model::Shape;
use zoneline_model::prelude::*;

use super::legend::Meaning;
use crate::from_std::Path;
use crate::problem::Problems;

pub struct MapObject {
    pub name: String,
    /// As it was written.
    pub class: String,
    pub meaning: Option<Meaning>,
    pub shape: Shape,
    /// Those that its meaning reads, by their stock names.
    pub(crate) properties: BTreeMap<String, String>,
    pub(crate) file: Arc<Path>,
    pub(crate) line: usize,
}

impl MapObject {
    pub(crate) fn is(&self, meaning: Meaning) -> bool {
        self.meaning == Some(meaning)
    }

    pub(crate) fn problem(&self, message: impl Display) -> Problems {
        let kind = self.meaning.map_or("object", Meaning::name);
        Problems::one(&self.file, Some(self.line), format!("{kind} `{}`: {message}", self.name))
    }
}
