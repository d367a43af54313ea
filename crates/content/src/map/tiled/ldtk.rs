//! The levels of an LDtk project, each as a Tiled map.
//!
//! An IntGrid value's name, or a tile's enum tag, is its class. An entity is an object.

use alloc::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;
use zoneline_model::Vec2;
use zoneline_model::prelude::*;

use super::bounds::{Allowance, MAX_MAPS, check_span};
use super::files::Pieces;
use super::json::{JsonFile, XmlText, scalar};
use super::ldtk_classes::{Classes, Definitions};
use super::xml::{Element, XmlFile};
use crate::from_std::Path;
use crate::hints::unknown;
use crate::map::json_size::Counted;
use crate::map::legend::Legend;
use crate::problem::Problems;
use crate::reader::Reader;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Project<'a> {
    defs: Definitions,
    world_layout: Option<String>,
    #[serde(borrow, default)]
    levels: Vec<&'a RawValue>,
    #[serde(borrow, default)]
    worlds: Vec<World<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct World<'a> {
    world_layout: Option<String>,
    #[serde(borrow)]
    levels: Vec<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Level<'a> {
    identifier: String,
    #[serde(default)]
    world_x: i32,
    #[serde(default)]
    world_y: i32,
    #[serde(default)]
    world_depth: i32,
    px_wid: u32,
    px_hei: u32,
    #[serde(borrow)]
    layer_instances: Option<Vec<&'a RawValue>>,
    external_rel_path: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Layer<'a> {
    #[serde(rename = "__identifier")]
    name: String,
    #[serde(rename = "__cWid")]
    columns: u32,
    #[serde(rename = "__gridSize")]
    grid_size: u16,
    #[serde(rename = "__pxTotalOffsetX")]
    offset_x: i32,
    #[serde(rename = "__pxTotalOffsetY")]
    offset_y: i32,
    #[serde(rename = "__tilesetDefUid")]
    tileset: Option<i64>,
    layer_def_uid: i64,
    visible: Option<bool>,
    int_grid_csv: Vec<u32>,
    grid_tiles: Vec<Tile>,
    auto_layer_tiles: Vec<Tile>,
    #[serde(borrow)]
    entity_instances: Vec<&'a RawValue>,
}

#[derive(Deserialize)]
struct Tile {
    px: [i32; 2],
    t: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entity<'a> {
    #[serde(rename = "__identifier")]
    class: String,
    #[serde(rename = "__pivot", default)]
    pivot: [f32; 2],
    px: [f32; 2],
    #[serde(default)]
    width: f32,
    #[serde(default)]
    height: f32,
    #[serde(borrow, default)]
    field_instances: Vec<Field<'a>>,
}

#[derive(Deserialize)]
struct Field<'a> {
    #[serde(rename = "__identifier")]
    name: String,
    #[serde(rename = "__value", borrow)]
    value: Option<&'a RawValue>,
}

/// Hands `add` the one that is `wanted`, or else all that lie beside the first one, each with its
/// corner in pixels.
pub(super) fn read_levels(
    reader: &Reader,
    (path, text): (&Path, &str),
    (wanted, legend): (Option<&str>, &Legend),
    warnings: &mut Problems,
    mut add: impl FnMut(Element<'_>, Vec2) -> Result<(), Problems>,
) -> Result<(), Problems> {
    let (file, root) = JsonFile::parse(reader, path, text, Counted::Nothing)?;
    let Project { defs, world_layout, levels, worlds } = file.read(root)?;
    let worlds = [World { world_layout, levels }].into_iter().chain(worlds);
    let mut all = Vec::new();
    for (index, World { world_layout, levels }) in worlds.enumerate() {
        let mut next = Vec2::ZERO;
        for own in levels {
            let level: Level<'_> = file.read(own)?;
            let (corner, step) = match world_layout.as_deref() {
                Some("LinearHorizontal") => (next, Vec2::X * level.px_wid as f32),
                Some("LinearVertical") => (next, Vec2::Y * level.px_hei as f32),
                _ => (Vec2::new(level.world_x as f32, level.world_y as f32), Vec2::ZERO),
            };
            next += step;
            all.push(((index, level.world_depth), corner, file.line(own), level));
        }
    }
    if let Some(name) = wanted.filter(|name| all.iter().all(|it| it.3.identifier != *name)) {
        return Err(Problems::one(
            path,
            None,
            unknown("level", name, all.iter().map(|it| it.3.identifier.as_str())),
        ));
    }
    let (first_plane, mut allowance) = (all.first().map(|it| it.0), Allowance::of_tiles(reader));
    let (known, mut pieces, mut count) = (Classes::new(&defs, legend), Pieces::default(), 0);
    for (plane, corner, line, level) in all {
        if wanted.is_some_and(|name| name != level.identifier) {
            continue;
        } else if wanted.is_none() && Some(plane) != first_plane {
            let message = "lies in another world or at another depth, and is left out; a zone's `level` can name it";
            warnings.add(Problems::one(
                path,
                Some(line),
                format!("the level `{}` {message}", level.identifier),
            ));
            continue;
        }
        let refuse = |message: String| Problems::one(path, Some(line), message);
        count += 1;
        if count > MAX_MAPS {
            return Err(refuse(format!("a zone has at most {MAX_MAPS} levels")));
        }
        let corner = if wanted.is_some() { Vec2::ZERO } else { corner };
        let mut writer = Writer {
            known: &known,
            allowance: &mut allowance,
            xml: XmlText::default(),
            classes: BTreeMap::new(),
        };
        let own_path =
            match level.external_rel_path.as_ref().filter(|_| level.layer_instances.is_none()) {
                None => writer.level(&file, line, &level).map(|()| path.to_owned())?,
                Some(name) => {
                    let own_path = reader.beside(path, name);
                    let text = pieces.read(reader, &own_path).map_err(|error| {
                        refuse(format!("cannot read the level {}: {error}", own_path.display()))
                    })?;
                    let (own_file, root) =
                        JsonFile::parse(reader, &own_path, &text, Counted::Nothing)?;
                    writer.level(&own_file, 1, &own_file.read(root)?)?;
                    own_path
                }
            };
        // Each level has its own copy of the classes that it uses.
        reader
            .spend_bytes(writer.classes.values().map(|(name, _)| name.len()).sum())
            .map_err(refuse)?;
        add(XmlFile::parse(reader, &own_path, &writer.xml.0, "map")?.root(), corner)?;
    }
    Ok(())
}

struct Writer<'a> {
    known: &'a Classes<'a>,
    allowance: &'a mut Allowance,
    xml: XmlText,
    /// Each is one tile of a tileset that is made up for them, with its id there.
    classes: BTreeMap<usize, (&'a str, usize)>,
}

impl Writer<'_> {
    fn level<'f>(
        &mut self,
        file: &JsonFile<'f>,
        line: usize,
        level: &Level<'f>,
    ) -> Result<(), Problems> {
        let refuse = |message| Problems::one(file.path, Some(line), message);
        let unit = self.known.unit;
        let size = [level.px_wid, level.px_hei].map(|it| it.div_ceil(unit));
        check_span("level", glam::UVec2::from(size).as_ivec2()).map_err(refuse)?;
        self.xml.open(
            "map",
            line,
            [("width", size[0]), ("height", size[1]), ("tilewidth", unit), ("tileheight", unit)],
        );
        // LDtk lists the top layer first.
        for &own in level.layer_instances.iter().flatten().rev() {
            let (layer, line): (Layer<'_>, _) = (file.read(own)?, file.line(own));
            let has_tiles =
                layer.int_grid_csv.len() + layer.grid_tiles.len() + layer.auto_layer_tiles.len()
                    > 0;
            let tag = if has_tiles { "layer" } else { "objectgroup" };
            let numbers = [
                ("offsetx", layer.offset_x),
                ("offsety", layer.offset_y),
                ("visible", (layer.visible != Some(false)).into()),
            ];
            self.xml.open(
                tag,
                line,
                numbers
                    .map(|(name, it)| (name, it.to_string()))
                    .into_iter()
                    .chain([("name", layer.name.clone())]),
            );
            if has_tiles {
                self.allowance.spend(u64::from(size[0] * size[1])).map_err(refuse)?;
                self.tiles(&layer, line, size);
            }
            for &entity in &layer.entity_instances {
                self.entity(file.read(entity)?, file.line(entity));
            }
            self.xml.close(tag);
        }
        self.xml.open("tileset", line, [("firstgid", 1)]);
        for (class, id) in self.classes.values() {
            self.xml.leaf("tile", line, &[("id", &*id.to_string()), ("type", class)]);
        }
        self.xml.close("tileset");
        self.xml.close("map");
        Ok(())
    }

    /// Each tile takes what the layer has at its centre. Of an IntGrid, only the values count.
    fn tiles(&mut self, layer: &Layer<'_>, line: usize, [columns, rows]: [u32; 2]) {
        let (known, side) = (self.known, u32::from(layer.grid_size.max(1)));
        let (unit, is_grid) = (known.unit, !layer.int_grid_csv.is_empty());
        let class_of = |number| match is_grid {
            true => known.of_value(layer.layer_def_uid, number),
            false => known.of_tile(layer.tileset, number),
        };
        let mut tiles: Vec<_> = layer.auto_layer_tiles.iter().chain(&layer.grid_tiles).collect();
        // Of tiles on top of each other, a wall counts.
        tiles.sort_by_cached_key(|tile| class_of(tile.t).is_wall);
        let cell = |px: i32| px.saturating_add(side as i32 / 2).div_euclid(side as i32);
        let tiles: BTreeMap<_, _> =
            tiles.into_iter().map(|tile| (tile.px.map(cell), tile.t)).collect();
        self.xml.open("data", line, [("encoding", "csv")]);
        for index in 0..columns * rows {
            let [x, y] = [index % columns, index / columns].map(|at| (at * unit + unit / 2) / side);
            let value = match is_grid {
                true => layer
                    .int_grid_csv
                    .get(y as usize * layer.columns as usize + x as usize)
                    .filter(|&&it| it != 0),
                false => tiles.get(&[x, y].map(u32::cast_signed)),
            };
            let gid = value.map_or(0, |value| {
                let (class, count) = (class_of(*value), self.classes.len());
                1 + self.classes.entry(class.number).or_insert((class.name, count)).1
            });
            self.xml.0.extend([gid.to_string().as_str(), ","]);
        }
        self.xml.close("data");
    }

    fn entity(&mut self, entity: Entity<'_>, line: usize) {
        let size = Vec2::new(entity.width, entity.height);
        let corner = Vec2::from(entity.px) - size * Vec2::from(entity.pivot);
        let fields = entity.field_instances.into_iter();
        let fields: Vec<_> = fields.filter_map(|it| Some((it.name, scalar(it.value?)?))).collect();
        let name =
            fields.iter().find(|(key, _)| key.eq_ignore_ascii_case("name")).map(|it| it.1.clone());
        let numbers = [("x", corner.x), ("y", corner.y), ("width", size.x), ("height", size.y)];
        let texts = [("type", entity.class), ("name", name.unwrap_or_default())];
        self.xml.open(
            "object",
            line,
            numbers.map(|(key, it)| (key, it.to_string())).into_iter().chain(texts),
        );
        self.xml.properties(line, fields);
        self.xml.close("object");
    }
}
