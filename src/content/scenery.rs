//! What a map looks like, as JSON for a client that has none of its images.

use std::collections::BTreeMap;

use bytes::Bytes;
use glam::IVec2;
use serde_json::json;

pub(super) struct Scenery {
    corner: IVec2,
    size: IVec2,
    classes: Vec<String>,
    class_indices: BTreeMap<String, u32>,
    /// Pairs of a class's index and a run's length.
    layers: Vec<Vec<u32>>,
}

impl Scenery {
    pub(super) fn new(corner: IVec2, size: IVec2) -> Self {
        let classes = vec![String::new()];
        Self { corner, size, classes, class_indices: BTreeMap::new(), layers: Vec::new() }
    }

    /// Adds a layer on top, from each tile's place and class.
    pub(super) fn add_layer<'a>(&mut self, tiles: impl Iterator<Item = (IVec2, &'a str)>) {
        let mut grid = vec![0; self.size.element_product() as usize];
        for (at, class) in tiles {
            let at = at.saturating_sub(self.corner);
            if at.min_element() >= 0 && at.cmplt(self.size).all() {
                grid[(at.y * self.size.x + at.x) as usize] = self.index_of(class);
            }
        }
        let runs = grid.chunk_by(|a, b| a == b).flat_map(|run| [run[0], run.len() as u32]);
        self.layers.push(runs.collect());
    }

    fn index_of(&mut self, class: &str) -> u32 {
        self.class_indices.get(class).copied().unwrap_or_else(|| {
            let index = self.classes.len() as u32;
            self.classes.push(class.to_owned());
            self.class_indices.insert(class.to_owned(), index);
            index
        })
    }

    pub(super) fn to_json(&self) -> Bytes {
        let Self { corner, size, classes, layers, .. } = self;
        // The runs bypass `json!`, which would take 32 bytes for each number.
        let (classes, layers) = (json!(classes), serde_json::to_string(layers).unwrap_or_default());
        format!(
            r#"{{"left":{},"top":{},"width":{},"height":{},"classes":{classes},"layers":{layers}}}"#,
            corner.x, corner.y, size.x, size.y
        )
        .into()
    }
}
