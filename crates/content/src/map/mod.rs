//! Tiled maps, reduced to what a server needs: walls and objects, in tiles.
//!
//! The `tiled` crate is not used: it inflates layers without a limit, and its errors have no line.

mod bounds;
mod drawing;
mod layers;
mod legend;
mod object;
mod scenery;
mod tile_data;
mod tilesets;
mod walls;
mod xml;

use bytes::Bytes;
use glam::IVec2;
use zoneline_model::Vec2;
use zoneline_model::prelude::*;
use zoneline_space::Terrain;

use crate::from_std::Path;
use crate::problem::Problems;
use crate::reader::Reader;
use bounds::{Allowance, check_size};
use layers::{Canvas, TileLayer};
use scenery::Scenery;
use tilesets::Tilesets;
use xml::XmlFile;

pub use legend::{Legend, Meaning};
pub(crate) use object::MapObject;

pub struct Map {
    pub terrain: Terrain,
    pub objects: Vec<MapObject>,
    pub(super) scenery: Option<Bytes>,
    /// False if a mistake left a part of it out.
    pub(super) is_whole: bool,
}

impl Map {
    pub fn load(
        reader: &Reader,
        path: &Path,
        legend: &Legend,
        problems: &mut Problems,
    ) -> Option<Self> {
        let mut found = Problems::default();
        let map = Self::read(reader, path, legend, &mut found);
        let map = found.keep(map);
        problems.add(found);
        map
    }

    /// Fails only where the rest of the map cannot be read, and notes lesser `problems`.
    fn read(
        reader: &Reader,
        path: &Path,
        legend: &Legend,
        problems: &mut Problems,
    ) -> Result<Self, Problems> {
        let text = reader.spend_bytes(0).and_then(|()| reader.read_map(path));
        let text = text.map_err(|error| Problems::unreadable(path, &error))?;
        let file = XmlFile::parse(reader, path, &text, "map")?;
        let root = file.root();
        if let Some(other) = root.text("orientation").filter(|&kind| kind != "orthogonal") {
            return Err(
                root.problem(format!("the map is {other}; only orthogonal maps are supported"))
            );
        }
        let size = IVec2::new(root.required("width")?, root.required("height")?);
        // An infinite map may declare no size at all.
        let size = if root.text("infinite") == Some("1") { size.max(IVec2::ONE) } else { size };
        check_size(root, size)?;
        let tile_size = Vec2::new(root.required("tilewidth")?, root.required("tileheight")?);
        if tile_size.min_element() < 1.0 {
            return Err(root.problem("tiles need a width and a height"));
        }

        let declared = size.element_product() as u64;
        reader.spend_tiles(declared).map_err(|refusal| root.problem(refusal))?;

        let mut canvas = Canvas::new(reader, legend, size, tile_size);
        canvas.read(root, problems)?;
        let (min, max) = canvas.bounds();
        check_size(root, max - min)?;
        let area = (max - min).element_product() as u64;
        Allowance::of_tiles(reader).spend(root, area * canvas.layers.len().max(1) as u64)?;
        reader.spend_tiles(area - declared).map_err(|refusal| root.problem(refusal))?;

        let mut terrain = Terrain::tiles(min, max);
        let mut scenery = Scenery::new(min, max - min);
        for layer in &canvas.layers {
            paint(layer, &canvas.tilesets, &mut terrain, &mut scenery);
        }
        walls::add_all(&mut terrain, &canvas.wall_shapes, Allowance::of_wall_work(reader), root)?;
        let scenery = scenery.into_json();
        reader.spend_bytes(scenery.len()).map_err(|refusal| root.problem(refusal))?;
        let (scenery, is_whole) = (Some(scenery), problems.is_empty());
        Ok(Self { terrain, objects: canvas.objects, scenery, is_whole })
    }
}

fn paint(layer: &TileLayer, tilesets: &Tilesets, terrain: &mut Terrain, scenery: &mut Scenery) {
    let plain = if layer.is_wall { "wall" } else { "floor" };
    let mut drawn = layer.is_visible.then(|| scenery.blank_layer());
    for (at, gid) in layer.tiles() {
        let tile = tilesets.tile(gid);
        if layer.is_wall || tile.is_some_and(|tile| tile.is_wall) {
            terrain.add_wall(at.as_vec2());
        }
        if let Some(drawn) = &mut drawn {
            let class = tile.map(|tile| tile.class.as_str()).filter(|class| !class.is_empty());
            scenery.draw(drawn, at, class.unwrap_or(plain));
        }
    }
    drawn.into_iter().for_each(|drawn| scenery.add_layer(&drawn));
}
