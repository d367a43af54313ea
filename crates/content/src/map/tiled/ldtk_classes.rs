//! What the definitions of an LDtk project call its IntGrid values and its tiles.

use alloc::collections::BTreeMap;

use serde::Deserialize;
use zoneline_model::prelude::*;

use crate::map::legend::Legend;
use crate::map::meaning::Meaning;

#[derive(Deserialize)]
pub(super) struct Definitions {
    layers: Vec<Definition>,
    #[serde(default)]
    tilesets: Vec<Definition>,
}

/// Of a layer or a tileset.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Definition {
    uid: i64,
    #[serde(rename = "__type")]
    kind: String,
    grid_size: u16,
    int_grid_values: Vec<GridValue>,
    enum_tags: Vec<Tag>,
}

#[derive(Deserialize)]
struct GridValue {
    value: u32,
    identifier: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Tag {
    enum_value_id: String,
    tile_ids: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Class<'a> {
    /// Quicker to compare than a long name. 0 for no class.
    pub(super) number: usize,
    pub(super) name: &'a str,
    pub(super) is_wall: bool,
}

/// By the `uid` of a definition, and then by number.
type ByNumber<'a> = BTreeMap<(i64, u32), Class<'a>>;

/// Made once for all layers of all levels.
pub(super) struct Classes<'a> {
    /// In pixels: a tile is a cell of the first IntGrid layer, or else of the first layer.
    pub(super) unit: u32,
    values: ByNumber<'a>,
    tiles: ByNumber<'a>,
}

impl<'a> Classes<'a> {
    pub(super) fn new(Definitions { layers, tilesets }: &'a Definitions, legend: &Legend) -> Self {
        let mut count = 0;
        let mut add = |all: &mut ByNumber<'a>, uid: i64, name: &'a str, numbers: &[u32]| {
            count += 1;
            let class =
                Class { number: count, name, is_wall: legend.meaning(name) == Some(Meaning::Wall) };
            for &number in numbers {
                // Of a tile's tags, a wall counts, and otherwise the last.
                let known = all.entry((uid, number)).or_default();
                if class.is_wall || !known.is_wall {
                    *known = class;
                }
            }
        };
        let (mut values, mut tiles) = (ByNumber::new(), ByNumber::new());
        for layer in layers {
            for GridValue { value, identifier } in &layer.int_grid_values {
                identifier.iter().for_each(|name| add(&mut values, layer.uid, name, &[*value]));
            }
        }
        for tileset in tilesets {
            for tag in &tileset.enum_tags {
                add(&mut tiles, tileset.uid, &tag.enum_value_id, &tag.tile_ids);
            }
        }
        let first = layers.iter().find(|it| it.kind == "IntGrid").or(layers.first());
        Self { unit: first.map_or(16, |it| it.grid_size.max(1).into()), values, tiles }
    }

    pub(super) fn of_value(&self, layer: i64, value: u32) -> Class<'a> {
        self.values.get(&(layer, value)).copied().unwrap_or_default()
    }

    pub(super) fn of_tile(&self, tileset: Option<i64>, tile: u32) -> Class<'a> {
        tileset.and_then(|uid| self.tiles.get(&(uid, tile))).copied().unwrap_or_default()
    }
}
