//! Turns a level's triangles into the convex polygons on which a body's centre can stand.
//!
//! Each tile is baked alone: `rerecast` finds its floors, which are split into layers that do not
//! overlap, outlined, and cut into polygons. `rerecast`'s own later stages cannot take a floor with
//! a hole in it.

mod baked;
mod doors;
mod floors;
mod heights;
mod lattice;
mod layers;
mod outlines;
mod polygons;
mod seams;

use glam::{DVec2, DVec3, IVec2};
use zoneline_model::prelude::*;
use zoneline_model::{Block, Vec3};

use baked::{Piece, Side};
use floors::Floors;
use lattice::TILE;

pub use baked::{Baked, BakedTile};
pub(crate) use doors::DoorSet;
pub(crate) use heights::Heights;
pub use lattice::{Agent, BakeError};
pub(crate) use lattice::{Lattice, cells_in};

/// Seen from above with x to the right and y up, the corners of a floor go anticlockwise.
pub type Triangle = [Vec3; 3];

/// Sorting a triangle into a tile counts as this many cells of work.
const SORTING_WORK: u64 = 32;
/// How many times over the triangles may cover the cells that are allowed.
const WORK_PER_CELL: u64 = 8;

pub struct Bakery<'a> {
    triangles: &'a [Triangle],
    doors: &'a [Block],
    lattice: Lattice,
    /// Those that have any triangle, each with its triangles.
    tiles: Vec<(IVec2, Vec<u32>)>,
}

impl<'a> Bakery<'a> {
    /// Refuses what would take more than `most_cells`, before any of it is baked.
    pub fn new(
        triangles: &'a [Triangle],
        doors: &'a [Block],
        (agent, limits): (Agent, Option<Block>),
        most_cells: u64,
    ) -> Result<Self, BakeError> {
        let lattice = Lattice::new(triangles, agent, limits)?;
        let (count, mut work) = (lattice.tiles(), 0);
        let mut spend = |cells: u64| {
            work += cells;
            (work <= most_cells * WORK_PER_CELL).then_some(()).ok_or(BakeError::TooManyCells)
        };
        let mut sorted = vec![Vec::new(); count.element_product() as usize];
        for (index, triangle) in triangles.iter().enumerate() {
            let corners = triangle.map(|corner| lattice.to_cells(corner));
            let [min, max] =
                [DVec3::min, DVec3::max].map(|pick| pick(pick(corners[0], corners[1]), corners[2]));
            if max.z < 0.0 || min.z > f64::from(lattice.top) {
                continue;
            }
            let (flat, border) = (corners.map(DVec3::truncate), f64::from(lattice.border()));
            let tile_at = |point: DVec2| (point / f64::from(TILE)).floor().as_ivec2();
            let first = tile_at(min.truncate() - border).max(IVec2::ZERO);
            let last = tile_at(max.truncate() + border).min(count - 1);
            for tile in lattice::cells_in(first, last + 1) {
                spend(SORTING_WORK)?;
                if sides(flat, lattice.surroundings(tile)).all(|inside| inside.contains(&true)) {
                    sorted[(tile.y * count.x + tile.x) as usize].push(index as u32);
                }
            }
        }
        let tiles = lattice::cells_in(IVec2::ZERO, count).zip(sorted);
        let tiles = tiles.filter(|(_, own)| !own.is_empty()).collect();
        let bakery = Self { triangles, doors, lattice, tiles };

        let (whole, mut cells) = ((TILE * TILE) as u64, 0);
        for (_, own) in bakery.tiles.iter().filter(|(tile, own)| bakery.plain(*tile, own).is_none())
        {
            cells += whole;
            for &index in own {
                let [a, b, c] = bakery.corners(index).map(DVec3::truncate);
                let covered = (b - a).perp_dot(c - a).abs() / 2.0 + a.distance(b) + a.distance(c);
                spend(whole.min(covered as u64))?;
            }
        }
        if cells > most_cells { Err(BakeError::TooManyCells) } else { Ok(bakery) }
    }

    pub fn tile_count(&self) -> usize {
        self.tiles.len()
    }

    /// Any number of these can run at once.
    pub fn bake_tile(&self, index: usize) -> Result<BakedTile, BakeError> {
        let (tile, own) = &self.tiles[index];
        let corner = tile * TILE;
        if let Some(height) = self.plain(*tile, own) {
            let square = [IVec2::ZERO, IVec2::X, IVec2::ONE, IVec2::Y];
            let polygons = vec![square.map(|it| (corner + it * TILE, Side::Seam)).into()];
            return Ok(BakedTile(vec![Piece {
                heights: Heights::even(height),
                doors: DoorSet::EMPTY,
                polygons,
            }]));
        }
        let triangles = own.iter().map(|&index| &self.triangles[index as usize]);
        let floors = Floors::new(&self.lattice, corner, triangles, &self.doors_near(*tile))?;
        let pieces = layers::split(&floors, |layer| Piece {
            heights: Heights::of(layer.cells(), corner),
            doors: layer.doors,
            polygons: polygons::fill(&outlines::trace(layer), corner),
        });
        Ok(BakedTile(pieces))
    }

    /// Joins all the tiles, in their order.
    pub fn finish(&self, tiles: Vec<BakedTile>) -> Baked {
        seams::join(self.lattice.clone(), tiles)
    }

    fn corners(&self, triangle: u32) -> [DVec3; 3] {
        self.triangles[triangle as usize].map(|corner| self.lattice.to_cells(corner))
    }

    /// Each with its number, and its corners in cells.
    fn doors_near(&self, tile: IVec2) -> Vec<(u16, [DVec3; 2])> {
        let [min, _, max, _] = self.lattice.surroundings(tile);
        let doors = self.doors.iter().map(|door| door.ends().map(|end| self.lattice.to_cells(end)));
        let is_near = |(_, [low, high]): &(u16, [DVec3; 2])| {
            low.truncate().cmple(max).all() && high.truncate().cmpge(min).all()
        };
        (0..).zip(doors).filter(is_near).collect()
    }

    /// The height of a tile that is all one level floor. Such a tile needs no baking, so the plane
    /// that many levels have out to the horizon costs next to nothing.
    fn plain(&self, tile: IVec2, triangles: &[u32]) -> Option<u16> {
        const MOST_TRIANGLES: usize = 8;
        let is_whole = ((tile + 1) * TILE).cmple(self.lattice.size).all();
        (is_whole && triangles.len() <= MOST_TRIANGLES).then_some(())?;
        let all = || triangles.iter().map(|&index| self.corners(index));
        let top = all().flatten().map(|corner| corner.z).reduce(f64::max)?;
        let covers = |[a, b, c]: [DVec3; 3]| {
            let flat = [a, b, c].map(DVec3::truncate);
            a.z.min(b.z).min(c.z).ceil() == top.ceil()
                && (b - a).cross(c - a).z > 0.0
                && sides(flat, self.lattice.surroundings(tile)).all(|inside| inside == [true; 4])
        };
        let has_no_room_below = all().flatten().all(|it| top - it.z < self.lattice.headroom.into());
        let is_plain = all().any(covers) && has_no_room_below && self.doors_near(tile).is_empty();
        is_plain.then_some(top.ceil() as u16)
    }
}

/// For each side of a triangle, which of `points` lie on its inner side.
fn sides([a, b, c]: [DVec2; 3], points: [DVec2; 4]) -> impl Iterator<Item = [bool; 4]> {
    let turn = (b - a).perp_dot(c - a).signum();
    [(a, b), (b, c), (c, a)]
        .into_iter()
        .map(move |(from, to)| points.map(|point| (to - from).perp_dot(point - from) * turn >= 0.0))
}
