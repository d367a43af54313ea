//! What a map looks like, as JSON for a client that has none of its images.

use alloc::collections::BTreeMap;
use core::fmt::Write;

use bytes::Bytes;
use glam::IVec2;
use serde_json::json;
use zoneline_model::prelude::*;

pub(super) struct Scenery<'a> {
    corner: IVec2,
    size: IVec2,
    classes: Vec<&'a str>,
    class_indices: BTreeMap<&'a str, u32>,
    /// The same by where each name lies, so that a long one is not read again for each tile.
    by_address: BTreeMap<*const str, u32>,
    /// Already JSON: for each, pairs of a class's index and a run's length.
    layers: Vec<String>,
}

impl<'a> Scenery<'a> {
    pub(super) fn new(corner: IVec2, size: IVec2) -> Self {
        let (class_indices, by_address) = Default::default();
        Self { corner, size, classes: vec![""], class_indices, by_address, layers: Vec::new() }
    }

    /// The index of each tile's class, row by row.
    pub(super) fn blank_layer(&self) -> Vec<u32> {
        vec![0; self.size.element_product() as usize]
    }

    pub(super) fn draw(&mut self, layer: &mut [u32], at: IVec2, class: &'a str) {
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

    fn index_of(&mut self, class: &'a str) -> u32 {
        *self.by_address.entry(class).or_insert_with(|| {
            *self.class_indices.entry(class).or_insert_with(|| {
                self.classes.push(class);
                self.classes.len() as u32 - 1
            })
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
