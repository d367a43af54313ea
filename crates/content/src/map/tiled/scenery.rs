//! What a map looks like, as JSON for a client that has none of its images.

use alloc::collections::BTreeMap;
use core::fmt::Write;

use bytes::Bytes;
use glam::IVec2;
use serde_json::json;
use zoneline_model::prelude::*;

pub(super) struct Scenery {
    corner: IVec2,
    size: IVec2,
    classes: Vec<String>,
    class_indices: BTreeMap<String, u32>,
    /// Already JSON: for each, pairs of a class's index and a run's length.
    layers: Vec<String>,
}

impl Scenery {
    pub(super) fn new(corner: IVec2, size: IVec2) -> Self {
        let classes = vec![String::new()];
        Self { corner, size, classes, class_indices: BTreeMap::new(), layers: Vec::new() }
    }

    /// The index of each tile's class, row by row.
    pub(super) fn blank_layer(&self) -> Vec<u32> {
        vec![0; self.size.element_product() as usize]
    }

    pub(super) fn draw(&mut self, layer: &mut [u32], at: IVec2, class: &str) {
        let index = self.index_of(class);
        self.mark(layer, at, index);
    }

    pub(super) fn mark(&self, layer: &mut [u32], at: IVec2, value: u32) {
        let at = at - self.corner;
        if at.min_element() >= 0 && at.cmplt(self.size).all() {
            layer[(at.y * self.size.x + at.x) as usize] = value;
        }
    }

    /// Puts it on top.
    pub(super) fn add_layer(&mut self, layer: &[u32]) {
        let mut runs = String::new();
        for run in layer.chunk_by(|a, b| a == b) {
            let separator = if runs.is_empty() { "[" } else { "," };
            // Writing to a string cannot fail.
            let _ = write!(runs, "{separator}{},{}", run[0], run.len());
        }
        self.layers.push(runs + "]");
    }

    fn index_of(&mut self, class: &str) -> u32 {
        self.class_indices.get(class).copied().unwrap_or_else(|| {
            let index = self.classes.len() as u32;
            self.classes.push(class.to_owned());
            self.class_indices.insert(class.to_owned(), index);
            index
        })
    }

    pub(super) fn into_json(self) -> Bytes {
        let Self { corner, size, classes, layers, .. } = self;
        let (classes, layers) = (json!(classes), layers.join(","));
        format!(
            r#"{{"left":{},"top":{},"width":{},"height":{},"classes":{classes},"layers":[{layers}]}}"#,
            corner.x, corner.y, size.x, size.y
        )
        .into()
    }
}
