//! Walks a map's layers and groups, and collects their tiles and objects.

use alloc::collections::BTreeMap;

use glam::IVec2;
use zoneline_model::prelude::*;
use zoneline_model::{Shape, Vec2};

use super::bounds::{Allowance, check_size};
use super::drawing::Drawing;
use super::legend::{Legend, Meaning};
use super::object::MapObject;
use super::tile_data;
use super::tilesets::{TilesetFiles, Tilesets};
use super::walls::WallShape;
use super::xml::Element;
use crate::problem::Problems;
use crate::reader::Reader;

/// Far outside any map, yet safe to add to.
const FARTHEST: IVec2 = IVec2::splat(1_000_000_000);
const MAX_GROUP_DEPTH: usize = 64;
/// Roughly what an object or a property takes in memory, beside its text.
const ENTRY_BYTES: usize = 64;

pub(super) struct Canvas<'a> {
    reader: &'a Reader,
    legend: &'a Legend,
    /// In tiles, as the map declares it.
    size: IVec2,
    tile_size: Vec2,
    tile_allowance: Allowance,
    object_allowance: Allowance,
    tileset_files: TilesetFiles,
    /// `None` for one that failed to load.
    templates: BTreeMap<String, Option<Drawing>>,
    pub(super) tilesets: Tilesets,
    pub(super) layers: Vec<TileLayer>,
    pub(super) wall_shapes: Vec<WallShape>,
    pub(super) objects: Vec<MapObject>,
}

pub(super) struct TileLayer {
    pub(super) is_wall: bool,
    pub(super) is_visible: bool,
    is_infinite: bool,
    blocks: Vec<Block>,
}

/// A whole layer, or one chunk of it.
struct Block {
    corner: IVec2,
    width: i32,
    gids: Vec<u32>,
}

/// What a layer has from itself and from the groups around it.
#[derive(Clone, Copy, Default)]
struct Inherited {
    /// In pixels.
    offset: Vec2,
    meaning: Option<Meaning>,
    is_hidden: bool,
    depth: usize,
}

impl TileLayer {
    /// The place and the number of each tile that is not empty.
    pub(super) fn tiles(&self) -> impl Iterator<Item = (IVec2, u32)> {
        self.blocks.iter().flat_map(|Block { corner, width, gids }| {
            let place = move |index| corner + IVec2::new(index % width, index / width);
            (0..).zip(gids).filter(|(_, gid)| **gid != 0).map(move |(at, &gid)| (place(at), gid))
        })
    }
}

impl<'a> Canvas<'a> {
    pub(super) fn new(
        reader: &'a Reader,
        legend: &'a Legend,
        size: IVec2,
        tile_size: Vec2,
    ) -> Self {
        Self {
            reader,
            legend,
            size,
            tile_size,
            tile_allowance: Allowance::of_tiles(reader),
            object_allowance: Allowance::of_object_bytes(reader),
            tileset_files: TilesetFiles::new(),
            templates: BTreeMap::new(),
            tilesets: Tilesets::default(),
            layers: Vec::new(),
            wall_shapes: Vec::new(),
            objects: Vec::new(),
        }
    }

    /// Fails at a limit. Any other mistake is noted, and spoils only its own layer or object.
    pub(super) fn read(
        &mut self,
        map: Element<'_>,
        problems: &mut Problems,
    ) -> Result<(), Problems> {
        for tileset in map.all("tileset") {
            let files = &mut self.tileset_files;
            problems.keep(self.tilesets.add(tileset, self.reader, self.legend, files));
        }
        self.read_group(map, Inherited::default(), problems)
    }

    /// The declared size, grown to hold the tiles of an infinite map.
    pub(super) fn bounds(&self) -> (IVec2, IVec2) {
        let tiles = self.layers.iter().filter(|layer| layer.is_infinite).flat_map(TileLayer::tiles);
        tiles.fold((IVec2::ZERO, self.size), |(min, max), (at, _)| (min.min(at), max.max(at + 1)))
    }

    fn read_group(
        &mut self,
        group: Element<'_>,
        around: Inherited,
        problems: &mut Problems,
    ) -> Result<(), Problems> {
        if around.depth > MAX_GROUP_DEPTH {
            return Err(group.problem(format!("groups are nested over {MAX_GROUP_DEPTH} deep")));
        }
        let is_layer = |it: &Element<'_>| matches!(it.tag(), "group" | "layer" | "objectgroup");
        for layer in group.children().filter(is_layer) {
            let Some(inherited) = problems.keep(self.inherit(layer, around)) else { continue };
            match layer.tag() {
                "group" => self.read_group(layer, inherited, problems)?,
                "layer" => self.read_tiles(layer, inherited, problems)?,
                _ => layer
                    .all("object")
                    .try_for_each(|it| self.read_object(it, inherited, problems))?,
            }
        }
        Ok(())
    }

    fn inherit(&self, layer: Element<'_>, around: Inherited) -> Result<Inherited, Problems> {
        let words = [layer.class(), layer.text("name")];
        let named = words.into_iter().flatten().find_map(|word| self.legend.meaning(word));
        let marked = self.legend.marks_wall(&layer.properties()).then_some(Meaning::Wall);
        Ok(Inherited {
            offset: around.offset + pair(layer, ["offsetx", "offsety"])?,
            meaning: named.or(marked).or(around.meaning),
            is_hidden: around.is_hidden || layer.text("visible") == Some("0"),
            depth: around.depth + 1,
        })
    }

    fn read_tiles(
        &mut self,
        layer: Element<'_>,
        inherited: Inherited,
        problems: &mut Problems,
    ) -> Result<(), Problems> {
        let Some(data) = layer.all("data").next() else { return Ok(()) };
        let is_infinite = data.all("chunk").next().is_some();
        let is_blank =
            data.children().next().is_none() && data.content().all(|it| it.trim().is_empty());
        let whole = (!is_infinite && !is_blank).then_some((layer, data));
        // A tile goes where its centre is.
        let shift = (inherited.offset / self.tile_size + 0.5).floor().as_ivec2();

        let mut blocks = Vec::new();
        for (frame, holder) in data.all("chunk").map(|chunk| (chunk, chunk)).chain(whole) {
            let Some((corner, size)) = problems.keep(self.extent(frame)) else { continue };
            let count = size.element_product() as usize;
            self.tile_allowance.spend(frame, count as u64)?;
            let corner = corner.saturating_add(shift).clamp(-FARTHEST, FARTHEST);
            let gids = problems.keep(tile_data::decode(data, holder, count));
            blocks.extend(gids.map(|gids| Block { corner, width: size.x, gids }));
        }
        let is_wall = inherited.meaning == Some(Meaning::Wall);
        self.layers.push(TileLayer {
            is_wall,
            is_visible: !inherited.is_hidden,
            is_infinite,
            blocks,
        });
        Ok(())
    }

    /// The corner and the size of a layer or a chunk.
    fn extent(&self, frame: Element<'_>) -> Result<(IVec2, IVec2), Problems> {
        let number = |name, default| frame.number(name).map(|it| it.unwrap_or(default));
        let size = IVec2::new(number("width", self.size.x)?, number("height", self.size.y)?);
        check_size(frame, size)?;
        Ok((IVec2::new(number("x", 0)?, number("y", 0)?), size))
    }

    fn read_object(
        &mut self,
        element: Element<'_>,
        layer: Inherited,
        problems: &mut Problems,
    ) -> Result<(), Problems> {
        let Some(template) = self.template(element, problems) else { return Ok(()) };
        let drawing = problems.keep(template.with(element, &self.tilesets));
        let Some((drawing, origin)) = drawing.zip(problems.keep(pair(element, ["x", "y"]))) else {
            return Ok(());
        };
        let place = |corner| (layer.offset + origin + corner) / self.tile_size;
        let shape = Shape::new(drawing.outline().into_iter().map(place).collect());
        let (class, properties) = (drawing.class(), drawing.properties());
        let texts = properties.iter().map(|(name, value)| ENTRY_BYTES + name.len() + value.len());
        let bytes = texts.sum::<usize>() + drawing.name.len() + class.len();
        let bytes = ENTRY_BYTES + bytes + size_of_val(shape.corners());
        self.object_allowance.spend(element, bytes as u64)?;

        let is_solid =
            self.legend.marks_wall(&properties) || drawing.tile().is_some_and(|tile| tile.is_wall);
        // Many maps mark the start with nothing but an object's name.
        let by_name = self.legend.meaning(&drawing.name).filter(|&it| it == Meaning::Spawn);
        let meaning = self.legend.meaning(class).or(layer.meaning).or(by_name);
        let meaning = meaning.or(is_solid.then_some(Meaning::Wall));
        let meaning = meaning.or(self.legend.scripted_meaning(class));
        if meaning == Some(Meaning::Wall) {
            self.wall_shapes
                .push(WallShape { shape: shape.clone(), is_filled: drawing.is_filled() });
        }
        let object = MapObject {
            name: drawing.name.clone(),
            class: class.to_owned(),
            meaning,
            shape,
            properties: meaning
                .map(|it| self.legend.translate(it, &properties))
                .unwrap_or_default(),
            file: element.path().clone(),
            line: element.line(),
        };
        self.reader.spend_bytes(object.bytes()).map_err(|refusal| element.problem(refusal))?;
        for message in self.legend.unread(meaning, &properties) {
            problems.warn(object.problem(message));
        }
        self.objects.push(object);
        Ok(())
    }

    /// What `object` starts from.
    fn template(&mut self, object: Element<'_>, problems: &mut Problems) -> Option<Drawing> {
        let Some(source) = object.text("template") else { return Some(Drawing::default()) };
        if !self.templates.contains_key(source) {
            let reader = self.reader;
            let read = object.follow(reader, source, "template", |root| self.read_template(root));
            self.templates.insert(source.to_owned(), problems.keep(read));
        }
        self.templates.get(source)?.clone()
    }

    fn read_template(&mut self, root: Element<'_>) -> Result<Drawing, Problems> {
        let object = root.all("object").next().ok_or_else(|| root.problem("it has no <object>"))?;
        if object.text("template").is_some() {
            return Err(object.problem("a template cannot itself use a template"));
        }
        // Its tile numbers are its own, not the map's.
        let mut tilesets = Tilesets::default();
        for tileset in root.all("tileset") {
            tilesets.add(tileset, self.reader, self.legend, &mut self.tileset_files)?;
        }
        Drawing::default().with(object, &tilesets)
    }
}

fn pair(element: Element<'_>, [x, y]: [&str; 2]) -> Result<Vec2, Problems> {
    Ok(Vec2::new(element.number(x)?.unwrap_or(0.0), element.number(y)?.unwrap_or(0.0)))
}
