//! From the picture that Tiled shows to the ground, on which every tile is a square.

use glam::IVec2;
use zoneline_model::Vec2;
use zoneline_model::prelude::*;

use super::xml::Element;
use crate::problem::Problems;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Projection {
    kind: Kind,
    /// In pixels.
    pub(super) tile_size: Vec2,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Orthogonal,
    Isometric,
    /// Isometric, in zigzag rows. Along `axis`, every other line of tiles is shifted.
    Staggered {
        axis: usize,
        shifted: i32,
    },
}

impl Projection {
    pub(super) fn of(map: Element<'_>) -> Result<Self, Problems> {
        let kind = match map.text("orientation").unwrap_or("orthogonal") {
            "orthogonal" => Kind::Orthogonal,
            "isometric" => Kind::Isometric,
            "staggered" => Kind::Staggered {
                axis: usize::from(map.text("staggeraxis") != Some("x")),
                shifted: i32::from(map.text("staggerindex") != Some("even")),
            },
            other => {
                return Err(map.problem(format!(
                    "the map is {other}; only orthogonal and isometric maps are supported"
                )));
            }
        };
        let tile_size = Vec2::new(map.required("tilewidth")?, map.required("tileheight")?);
        if tile_size.min_element() < 1.0 {
            return Err(map.problem("tiles need a width and a height"));
        }
        Ok(Self { kind, tile_size })
    }

    pub(super) fn is_upright(self) -> bool {
        self.kind == Kind::Orthogonal
    }

    pub(super) fn is_isometric(self) -> bool {
        self.kind == Kind::Isometric
    }

    /// How far the picture's left edge lies before the origin, for a map of so many rows.
    pub(super) fn margin(self, rows: i32) -> Vec2 {
        Vec2::X * if self.is_isometric() { rows as f32 * self.tile_size.x / 2.0 } else { 0.0 }
    }

    /// The pixels of a tile, as objects are measured.
    pub(super) fn object_unit(self) -> Vec2 {
        if self.is_isometric() { Vec2::splat(self.tile_size.y) } else { self.tile_size }
    }

    /// A length in the picture, in tiles.
    pub(super) fn shift(self, pixels: Vec2) -> Vec2 {
        let share = pixels / self.tile_size;
        if self.is_upright() { share } else { Vec2::new(share.y + share.x, share.y - share.x) }
    }

    /// A point of an object, in tiles. `corner` is from its `origin`, and is turned as in the picture.
    pub(super) fn place(self, origin: Vec2, corner: Vec2, rotation: Vec2) -> Vec2 {
        match self.kind {
            Kind::Orthogonal => (origin + rotation.rotate(corner)) / self.tile_size,
            Kind::Staggered { .. } => self.shift(origin + rotation.rotate(corner)) - self.skew(),
            Kind::Isometric => {
                let tiles = corner / self.tile_size.y;
                let pictured =
                    Vec2::new(tiles.x - tiles.y, tiles.x + tiles.y) * self.tile_size / 2.0;
                origin / self.tile_size.y + self.shift(rotation.rotate(pictured))
            }
        }
    }

    /// Where the tile of a column and a row lies.
    pub(super) fn tile(self, at: IVec2) -> IVec2 {
        let Kind::Staggered { axis, shifted } = self.kind else { return at };
        // Its centre, in halves of a tile's picture.
        let mut halves = at + 1;
        halves[1 - axis] = 2 * at[1 - axis] + 1 + i32::from(at[axis] & 1 == shifted);
        (IVec2::new(halves.y + halves.x, halves.y - halves.x) - shifted) >> 1
    }

    /// Puts the centre of every staggered tile in the middle of a square.
    fn skew(self) -> Vec2 {
        Vec2::splat(if matches!(self.kind, Kind::Staggered { shifted: 1, .. }) { 0.5 } else { 0.0 })
    }
}
