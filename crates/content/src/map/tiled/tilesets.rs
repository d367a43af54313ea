//! Tilesets, inside a map or in files of their own: what each tile number stands for.

use alloc::collections::BTreeMap;
use alloc::collections::btree_map::Entry;
use alloc::rc::Rc;

use zoneline_model::Vec2;
use zoneline_model::prelude::*;

use super::files::{follow, identity};
use super::project::{Class, Conventions};
use super::xml::Element;
use crate::from_std::PathBuf;
use crate::map::legend::Properties;
use crate::map::meaning::Meaning;
use crate::problem::Problems;
use crate::reader::Reader;

/// The higher bits of a tile's number say how it is flipped.
pub(super) const GID_MASK: u32 = 0x0fff_ffff;

/// By the number of the first tile of each.
#[derive(Default)]
pub(super) struct Tilesets(BTreeMap<u32, Rc<Tileset>>);

/// The tileset files that a map has read, which its templates may name again.
/// `None` for one that failed to load.
pub(super) type TilesetFiles = BTreeMap<PathBuf, Option<Rc<Tileset>>>;

pub(super) struct Tileset {
    tile_size: Vec2,
    anchor: Vec2,
    /// By how many pixels its tiles are drawn aside.
    offset: Vec2,
    /// Only those that the file says something about.
    tiles: BTreeMap<u32, Rc<Tile>>,
}

pub(super) struct Tile {
    pub(super) class: String,
    own_properties: Properties,
    project_class: Option<Rc<Class>>,
    pub(super) is_wall: bool,
    /// In a collection of images, each tile has its own.
    size: Option<Vec2>,
}

/// A tile, as an object shows it.
#[derive(Clone)]
pub(super) struct Picture {
    pub(super) tile: Option<Rc<Tile>>,
    pub(super) size: Vec2,
    /// Where in it the object's origin lies, as shares of its size.
    pub(super) anchor: Vec2,
    pub(super) offset: Vec2,
}

impl Tilesets {
    /// Adds the tileset of a `<tileset>` in a map or a template.
    pub(super) fn add(
        &mut self,
        element: Element<'_>,
        reader: &Reader,
        conventions: &Conventions,
        files: &mut TilesetFiles,
    ) -> Result<(), Problems> {
        let tileset = match element.text("source") {
            None => Tileset::read(element, conventions)?,
            Some(source) => match files.entry(identity(reader, element, source)) {
                Entry::Occupied(known) => {
                    // Its mistake has been noted.
                    let Some(tileset) = known.get() else { return Ok(()) };
                    tileset.clone()
                }
                Entry::Vacant(new) => {
                    let read = follow(reader, element, (source, "tileset"), |it| {
                        Tileset::read(it, conventions)
                    });
                    new.insert(read.as_ref().ok().cloned());
                    read?
                }
            },
        };
        self.0.insert(element.required("firstgid")?, tileset);
        Ok(())
    }

    pub(super) fn tile(&self, gid: u32) -> Option<&Rc<Tile>> {
        let (first, tileset) = self.0.range(..=gid).next_back()?;
        tileset.tiles.get(&(gid - first))
    }

    pub(super) fn picture(&self, gid: u32) -> Picture {
        let tileset = self.0.range(..=gid).next_back().map(|(_, tileset)| tileset);
        let tile = self.tile(gid).cloned();
        let size = tile.as_ref().and_then(|tile| tile.size).or(tileset.map(|it| it.tile_size));
        let anchor = tileset.map_or(anchor(""), |tileset| tileset.anchor);
        let offset = tileset.map_or(Vec2::ZERO, |tileset| tileset.offset);
        Picture { tile, size: size.unwrap_or_default(), anchor, offset }
    }

    /// How far from its cell a tile is drawn. That of a larger picture only lines up its art.
    pub(super) fn offset(&self, gid: u32, cell: Vec2) -> Vec2 {
        let tileset = self.0.range(..=gid).next_back().filter(|(_, it)| it.tile_size == cell);
        tileset.map_or(Vec2::ZERO, |(_, tileset)| tileset.offset)
    }

    pub(super) fn has_offsets(&self) -> bool {
        self.0.values().any(|tileset| tileset.offset != Vec2::ZERO)
    }
}

impl Tileset {
    fn read(element: Element<'_>, conventions: &Conventions) -> Result<Rc<Self>, Problems> {
        if element.text("source").is_some() {
            return Err(element.problem("a tileset's file cannot name another as its `source`"));
        }
        let tile = |tile: Element<'_>| Ok((tile.required("id")?, Tile::read(tile, conventions)?));
        Ok(Rc::new(Self {
            tile_size: size(element, ["tilewidth", "tileheight"])?.unwrap_or_default(),
            anchor: anchor(element.text("objectalignment").unwrap_or_default()),
            offset: element
                .all("tileoffset")
                .next()
                .map_or(Ok(Vec2::ZERO), |it| it.pair(["x", "y"]))?,
            tiles: element.all("tile").map(tile).collect::<Result<_, Problems>>()?,
        }))
    }
}

impl Tile {
    /// Of two with one name, the later counts.
    pub(super) fn properties(&self) -> impl Iterator<Item = (&String, &String)> {
        self.project_class.iter().flat_map(|class| &class.defaults).chain(&self.own_properties)
    }

    fn read(element: Element<'_>, conventions: &Conventions) -> Result<Rc<Self>, Problems> {
        let class = element.class().unwrap_or_default();
        let properties = element.properties();
        let has_shapes = element.all("objectgroup").any(|it| it.all("object").next().is_some());
        let is_wall = conventions.legend.meaning(class) == Some(Meaning::Wall)
            || conventions.marks_wall(class, &properties)
            || (has_shapes && conventions.legend.takes_collision_shapes());
        // A tile may show only a part of its image.
        let sizes = [element].into_iter().chain(element.all("image"));
        let size = sizes.filter_map(|it| size(it, ["width", "height"]).transpose()).next();
        Ok(Rc::new(Self {
            class: class.to_owned(),
            own_properties: properties,
            project_class: conventions.class(class).cloned(),
            is_wall,
            size: size.transpose()?,
        }))
    }
}

fn size(element: Element<'_>, [width, height]: [&str; 2]) -> Result<Option<Vec2>, Problems> {
    Ok(element.number(width)?.zip(element.number(height)?).map(Vec2::from))
}

fn anchor(alignment: &str) -> Vec2 {
    let x = match alignment {
        "top" | "center" | "bottom" => 0.5,
        "topright" | "right" | "bottomright" => 1.0,
        _ => 0.0,
    };
    let y = match alignment {
        "topleft" | "top" | "topright" => 0.0,
        "left" | "center" | "right" => 0.5,
        _ => 1.0,
    };
    Vec2::new(x, y)
}
