//! A zone's map, reduced to what a server needs: its ground and its objects.

mod json_size;
mod legend;
mod level;
mod meaning;
mod object;
mod options;
mod tiled;

use bytes::Bytes;
use zoneline_model::prelude::*;
use zoneline_model::{Vec2, Vec3};
use zoneline_space::Terrain;

use crate::from_std::Path;
use crate::problem::Problems;
use crate::reader::Reader;
use object::MapParts;

pub use legend::Legend;
pub(crate) use level::NOTHING_WALKABLE;
pub use meaning::Meaning;
pub(crate) use object::MapObject;
pub use options::MapOptions;
pub(crate) use options::{AgentSettings, BakeSettings, is_level};

pub struct Map {
    pub terrain: Terrain,
    pub objects: Vec<MapObject>,
    /// Those of a level that bodies walk on and bump into.
    pub triangles: usize,
    /// The pixels of one tile.
    pub(crate) tile_size: Vec2,
    pub(crate) scenery: Option<Bytes>,
    /// False if a mistake left a part of it out.
    pub(crate) is_whole: bool,
}

impl Map {
    /// Notes lesser `problems`, and fails only where the rest of the map cannot be read.
    pub fn load(
        reader: &Reader,
        path: &Path,
        options: &MapOptions,
        problems: &mut Problems,
    ) -> Option<Self> {
        let mut found = Problems::default();
        let read = if is_level(path) { level::read } else { tiled::read };
        let parts = reader.spend_bytes(0).map_err(|error| Problems::unreadable(path, &error));
        let parts = parts.and_then(|()| read(reader, path, options, &mut found));
        let map = found.keep(parts).map(|parts| Self::of(parts, found.is_empty()));
        problems.add(found);
        map
    }

    /// An open field, with the walls among `objects`.
    pub(crate) fn field(
        reader: &Reader,
        size: Vec2,
        objects: &[MapObject],
    ) -> Result<Self, Problems> {
        tiled::field(reader, size, objects).map(|parts| Self::of(parts, true))
    }

    /// Where players appear on a map with no spawn. `None` if there is no room anywhere.
    pub fn middle(&self) -> Option<Vec3> {
        match &self.terrain {
            Terrain::Tiles(tiles) => {
                tiles.nearest_open(tiles.bounds.centre()).map(|it| it.extend(0.0))
            }
            Terrain::Level(level) => level.middle(),
        }
    }

    fn of(
        MapParts { terrain, objects, triangles, tile_size, scenery }: MapParts,
        is_whole: bool,
    ) -> Self {
        Self { terrain, objects, triangles, tile_size, scenery, is_whole }
    }
}
