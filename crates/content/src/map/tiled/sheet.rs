//! The tiles of one map, and where on the zone's ground they lie.

use glam::IVec2;
use zoneline_model::prelude::*;

use super::projection::Projection;
use super::tilesets::Tilesets;

/// Bounds how far a tileset moves its tiles.
const MAX_OFFSET: IVec2 = IVec2::splat(4096);

pub(super) struct Sheet {
    pub(super) projection: Projection,
    /// In columns and rows, as the map declares it.
    pub(super) size: IVec2,
    /// Its place in a world.
    pub(super) shift: IVec2,
    pub(super) tilesets: Tilesets,
    pub(super) layers: Vec<TileLayer>,
}

pub(super) struct TileLayer {
    pub(super) is_wall: bool,
    pub(super) is_visible: bool,
    pub(super) is_infinite: bool,
    /// With that of its sheet.
    pub(super) shift: IVec2,
    pub(super) blocks: Vec<TileBlock>,
}

/// A whole layer, or one chunk of it.
pub(super) struct TileBlock {
    pub(super) corner: IVec2,
    pub(super) width: i32,
    pub(super) gids: Vec<u32>,
}

impl Sheet {
    pub(super) fn declared_area(&self) -> u64 {
        self.size.element_product() as u64
    }

    /// The place and the number of each tile that is not empty.
    pub(super) fn tiles(&self, layer: &TileLayer) -> impl Iterator<Item = (IVec2, u32)> {
        let (projection, has_offsets) =
            (self.projection, self.projection.is_upright() && self.tilesets.has_offsets());
        let aside = move |gid| match has_offsets {
            true => (projection.shift(self.tilesets.offset(gid, projection.tile_size)) + 0.5)
                .floor()
                .as_ivec2(),
            false => IVec2::ZERO,
        };
        layer.blocks.iter().flat_map(move |TileBlock { corner, width, gids }| {
            let place = move |index| {
                projection.tile(corner + IVec2::new(index % width, index / width)) + layer.shift
            };
            let filled = (0..).zip(gids).filter(|(_, gid)| **gid != 0);
            filled.map(move |(index, &gid)| {
                (place(index) + aside(gid).clamp(-MAX_OFFSET, MAX_OFFSET), gid)
            })
        })
    }

    /// Every tile that belongs to it, drawn on or not.
    pub(super) fn ground(&self) -> impl Iterator<Item = IVec2> {
        let (min, max) = if self.is_staggered() { (IVec2::ZERO, self.size) } else { self.bounds() };
        let cells = (min.y..max.y).flat_map(move |y| (min.x..max.x).map(move |x| IVec2::new(x, y)));
        cells
            .map(|at| if self.is_staggered() { self.place(at) } else { at })
            .chain(self.endless_tiles())
    }

    /// Around the declared size, and the tiles of an infinite map.
    pub(super) fn bounds(&self) -> (IVec2, IVec2) {
        // A zigzag has its outermost tile at a corner, or next to one.
        let near_ends = |side: i32| [0, 1, side - 2, side - 1].map(|at| at.clamp(0, side - 1));
        let corners = near_ends(self.size.x)
            .into_iter()
            .flat_map(|x| near_ends(self.size.y).map(|y| IVec2::new(x, y)));
        let tiles = corners.map(|at| self.place(at)).chain(self.endless_tiles());
        tiles.fold((IVec2::MAX, IVec2::MIN), |(min, max), at| (min.min(at), max.max(at + 1)))
    }

    fn is_staggered(&self) -> bool {
        !self.projection.is_upright() && !self.projection.is_isometric()
    }

    fn place(&self, at: IVec2) -> IVec2 {
        self.projection.tile(at) + self.shift
    }

    fn endless_tiles(&self) -> impl Iterator<Item = IVec2> {
        let layers = self.layers.iter().filter(|layer| layer.is_infinite);
        layers.flat_map(|layer| self.tiles(layer)).map(|(at, _)| at)
    }
}
