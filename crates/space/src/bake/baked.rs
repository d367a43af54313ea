//! What a bake gives, for one tile and for a whole level.

use glam::IVec2;
use serde::{Deserialize, Serialize};
use zoneline_model::prelude::*;

use super::doors::DoorSet;
use super::heights::Heights;
use super::lattice::Lattice;

pub struct BakedTile(pub(super) Vec<Piece>);

/// The polygons of one layer.
pub(super) struct Piece {
    pub(super) heights: Heights,
    pub(super) doors: DoorSet,
    /// Each corner with the side that starts there.
    pub(super) polygons: Vec<Vec<(IVec2, Side)>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Wall,
    /// Another piece goes on here. It runs along x or y.
    Seam,
    /// This polygon of the same piece does.
    Inner(u32),
}

#[derive(Debug, PartialEq, Deserialize, Serialize)]
pub struct Baked {
    pub(crate) lattice: Lattice,
    pub(crate) heights: Vec<Heights>,
    pub(crate) polygons: Vec<BakedPolygon>,
}

#[derive(Debug, PartialEq, Deserialize, Serialize)]
pub(crate) struct BakedPolygon {
    pub(crate) heights: u32,
    pub(crate) doors: DoorSet,
    /// Anticlockwise, each with the polygon beyond the side that starts there.
    pub(crate) corners: Vec<(IVec2, Option<u32>)>,
}
