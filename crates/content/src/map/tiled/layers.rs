//! Walks a map's layers and groups, and collects their tiles and objects.

use alloc::collections::BTreeMap;

use glam::IVec2;
use zoneline_model::prelude::*;
use zoneline_model::{Shape, Vec2};

use super::bounds::{Allowance, check_size};
use super::drawing::Drawing;
use super::files::{follow, identity};
use super::project::Conventions;
use super::projection::Projection;
use super::sheet::{Sheet, TileBlock, TileLayer};
use super::tile_data;
use super::tilesets::{TilesetFiles, Tilesets};
use super::walls::WallShape;
use super::xml::Element;
use crate::from_std::PathBuf;
use crate::map::meaning::Meaning;
use crate::map::object::MapObject;
use crate::problem::Problems;
use crate::reader::Reader;

/// Far outside any map, yet safe to add to.
const FARTHEST: IVec2 = IVec2::splat(100_000_000);
const MAX_GROUP_DEPTH: usize = 64;
/// Roughly what an object or a property takes in memory, beside its text.
const ENTRY_BYTES: usize = 64;

/// All the maps of one zone.
pub(super) struct Canvas<'a> {
    reader: &'a Reader,
    conventions: &'a Conventions,
    tile_allowance: Allowance,
    object_allowance: Allowance,
    tileset_files: TilesetFiles,
    /// By their paths. `None` for one that failed to load.
    templates: BTreeMap<PathBuf, Option<Drawing>>,
    /// Those paths by their spellings, so that not every object asks the disk.
    spellings: BTreeMap<PathBuf, PathBuf>,
    pub(super) sheets: Vec<Sheet>,
    pub(super) wall_shapes: Vec<WallShape>,
    pub(super) objects: Vec<MapObject>,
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

impl<'a> Canvas<'a> {
    pub(super) fn new(reader: &'a Reader, conventions: &'a Conventions) -> Self {
        Self {
            reader,
            conventions,
            tile_allowance: Allowance::of_tiles(reader),
            object_allowance: Allowance::of_object_bytes(reader),
            tileset_files: TilesetFiles::new(),
            templates: BTreeMap::new(),
            spellings: BTreeMap::new(),
            sheets: Vec::new(),
            wall_shapes: Vec::new(),
            objects: Vec::new(),
        }
    }

    /// Adds a map whose picture has its `corner` at these pixels. It fails at a limit. Any other
    /// mistake is noted, and spoils only its own layer or object.
    pub(super) fn read(
        &mut self,
        map: Element<'_>,
        corner: Vec2,
        problems: &mut Problems,
    ) -> Result<(), Problems> {
        let projection = Projection::of(map)?;
        let size = IVec2::new(map.required("width")?, map.required("height")?);
        // An infinite map may declare no size at all.
        let size = if map.text("infinite") == Some("1") { size.max(IVec2::ONE) } else { size };
        check_size(map, size)?;
        let first = self.sheets.first().map_or((projection, size), |it| (it.projection, it.size));
        if first.0 != projection {
            return Err(
                map.problem("all maps of a world need the same orientation and size of tiles")
            );
        }
        let offset = corner + projection.margin(size.y) - projection.margin(first.1.y);
        let shift = whole_tiles(projection, offset);
        let mut sheet =
            Sheet { projection, size, shift, tilesets: Tilesets::default(), layers: Vec::new() };
        self.reader.spend_tiles(sheet.declared_area()).map_err(|refusal| map.problem(refusal))?;
        for tileset in map.all("tileset") {
            problems.keep(sheet.tilesets.add(
                tileset,
                self.reader,
                self.conventions,
                &mut self.tileset_files,
            ));
        }
        self.read_group(map, Inherited { offset, ..Inherited::default() }, &mut sheet, problems)?;
        self.sheets.push(sheet);
        Ok(())
    }

    fn read_group(
        &mut self,
        group: Element<'_>,
        around: Inherited,
        sheet: &mut Sheet,
        problems: &mut Problems,
    ) -> Result<(), Problems> {
        if around.depth > MAX_GROUP_DEPTH {
            return Err(group.problem(format!("groups are nested over {MAX_GROUP_DEPTH} deep")));
        }
        let is_layer = |it: &Element<'_>| matches!(it.tag(), "group" | "layer" | "objectgroup");
        for layer in group.children().filter(is_layer) {
            let Some(inherited) = problems.keep(self.inherit(layer, around)) else { continue };
            match layer.tag() {
                "group" => self.read_group(layer, inherited, sheet, problems)?,
                "layer" => self.read_tiles(layer, inherited, sheet, problems)?,
                _ => layer
                    .all("object")
                    .try_for_each(|it| self.read_object(it, inherited, sheet, problems))?,
            }
        }
        Ok(())
    }

    fn inherit(&self, layer: Element<'_>, around: Inherited) -> Result<Inherited, Problems> {
        let words = [layer.class(), layer.text("name")];
        let named =
            words.into_iter().flatten().find_map(|word| self.conventions.legend.meaning(word));
        let class = layer.class().unwrap_or_default();
        let marked =
            self.conventions.marks_wall(class, &layer.properties()).then_some(Meaning::Wall);
        Ok(Inherited {
            offset: around.offset + layer.pair(["offsetx", "offsety"])?,
            meaning: named.or(marked).or(around.meaning),
            is_hidden: around.is_hidden || layer.text("visible") == Some("0"),
            depth: around.depth + 1,
        })
    }

    fn read_tiles(
        &mut self,
        layer: Element<'_>,
        inherited: Inherited,
        sheet: &mut Sheet,
        problems: &mut Problems,
    ) -> Result<(), Problems> {
        let Some(data) = layer.all("data").next() else { return Ok(()) };
        let is_infinite = data.all("chunk").next().is_some();
        let is_blank =
            data.children().next().is_none() && data.content().all(|it| it.trim().is_empty());
        let whole = (!is_infinite && !is_blank).then_some((layer, data));
        let shift = whole_tiles(sheet.projection, inherited.offset);

        let mut blocks = Vec::new();
        for (frame, holder) in data.all("chunk").map(|chunk| (chunk, chunk)).chain(whole) {
            let Some((corner, size)) = problems.keep(extent(frame, sheet.size)) else { continue };
            let count = size.element_product() as usize;
            self.tile_allowance.spend(count as u64).map_err(|refusal| frame.problem(refusal))?;
            let corner = corner.clamp(-FARTHEST, FARTHEST);
            let gids = problems.keep(tile_data::decode(data, holder, count));
            blocks.extend(gids.map(|gids| TileBlock { corner, width: size.x, gids }));
        }
        let is_wall = inherited.meaning == Some(Meaning::Wall);
        sheet.layers.push(TileLayer {
            is_wall,
            is_visible: !inherited.is_hidden,
            is_infinite,
            shift,
            blocks,
        });
        Ok(())
    }

    fn read_object(
        &mut self,
        element: Element<'_>,
        layer: Inherited,
        sheet: &Sheet,
        problems: &mut Problems,
    ) -> Result<(), Problems> {
        let Some(template) = self.template(element, problems) else { return Ok(()) };
        let drawing = problems.keep(template.with(element, &sheet.tilesets));
        let Some((drawing, origin)) = drawing.zip(problems.keep(element.pair(["x", "y"]))) else {
            return Ok(());
        };
        let shift = sheet.projection.shift(layer.offset);
        let shape = Shape::new(
            drawing.outline(origin, sheet.projection).into_iter().map(|it| it + shift).collect(),
        );
        let class = drawing.class();
        let properties = self.conventions.complete(class, drawing.properties());
        let texts = properties.iter().map(|(name, value)| ENTRY_BYTES + name.len() + value.len());
        let bytes = texts.sum::<usize>() + drawing.name.len() + class.len();
        let bytes = ENTRY_BYTES + bytes + size_of_val(shape.corners());
        self.object_allowance.spend(bytes as u64).map_err(|refusal| element.problem(refusal))?;

        let is_solid = self.conventions.legend.marks_wall(&properties)
            || drawing.tile().is_some_and(|tile| tile.is_wall);
        // Many maps mark the start with nothing but an object's name.
        let by_name =
            self.conventions.legend.meaning(&drawing.name).filter(|&it| it == Meaning::Spawn);
        let meaning = self.conventions.legend.meaning(class).or(layer.meaning).or(by_name);
        let meaning = meaning.or(is_solid.then_some(Meaning::Wall));
        let meaning = meaning.or(self.conventions.legend.scripted_meaning(class));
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
                .map(|it| self.conventions.legend.translate(it, &properties))
                .unwrap_or_default(),
            file: element.path().clone(),
            line: Some(element.line()),
        };
        self.reader.spend_bytes(object.bytes()).map_err(|refusal| element.problem(refusal))?;
        for message in self.conventions.legend.unread(meaning, &properties) {
            problems.warn(object.problem(message));
        }
        self.objects.push(object);
        Ok(())
    }

    /// What `object` starts from.
    fn template(&mut self, object: Element<'_>, problems: &mut Problems) -> Option<Drawing> {
        let Some(source) = object.text("template") else { return Some(Drawing::default()) };
        let known = self.spellings.entry(object.path().with_file_name("").join(source));
        let path = known.or_insert_with(|| identity(self.reader, object, source)).clone();
        if !self.templates.contains_key(&path) {
            let read =
                follow(self.reader, object, (source, "template"), |root| self.read_template(root));
            self.templates.insert(path.clone(), problems.keep(read));
        }
        self.templates.get(&path)?.clone()
    }

    fn read_template(&mut self, root: Element<'_>) -> Result<Drawing, Problems> {
        let object = root.all("object").next().ok_or_else(|| root.problem("it has no <object>"))?;
        if object.text("template").is_some() {
            return Err(object.problem("a template cannot itself use a template"));
        }
        // Its tile numbers are its own, not the map's.
        let mut tilesets = Tilesets::default();
        for tileset in root.all("tileset") {
            tilesets.add(tileset, self.reader, self.conventions, &mut self.tileset_files)?;
        }
        Drawing::default().with(object, &tilesets)
    }
}

/// A tile goes where its centre is.
fn whole_tiles(projection: Projection, pixels: Vec2) -> IVec2 {
    (projection.shift(pixels) + 0.5).floor().as_ivec2().clamp(-FARTHEST, FARTHEST)
}

/// The corner and the size of a layer or a chunk.
fn extent(frame: Element<'_>, map_size: IVec2) -> Result<(IVec2, IVec2), Problems> {
    let number = |name, default| frame.number(name).map(|it| it.unwrap_or(default));
    let size = IVec2::new(number("width", map_size.x)?, number("height", map_size.y)?);
    check_size(frame, size)?;
    Ok((IVec2::new(number("x", 0)?, number("y", 0)?), size))
}
