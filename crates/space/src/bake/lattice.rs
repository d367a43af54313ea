//! The cells in which a level is measured, and the body that must fit.

use glam::{DVec2, DVec3, IVec2};
use serde::{Deserialize, Serialize};
use zoneline_model::{Block, Rect, Vec2, Vec3};

/// The side of a tile, in cells.
pub(super) const TILE: i32 = 128;
const MAX_SIDE_CELLS: f64 = 32_768.0;
/// A height has 16 bits, with room above it.
const MAX_HEIGHT_CELLS: f64 = 60_000.0;
/// Beyond this, a 32-bit position is too coarse to keep to an edge.
const MAX_COORDINATE: f32 = 30_000.0;
/// Heights are rounded up. This keeps a floor at a round height from going to the next one.
const ROUNDING_GUARD: f64 = 0.04;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub struct Agent {
    pub radius: f32,
    pub height: f32,
    pub step: f32,
    /// In degrees.
    pub slope: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum BakeError {
    #[error("it spans {:.0} by {:.0} metres and is {:.0} high, and at most {:.0} by {:.0} by {:.0} can be baked", size.x, size.y, size.z, most.x, most.y, most.z)]
    TooLarge { size: Vec3, most: Vec3 },
    #[error("it reaches over {MAX_COORDINATE} metres from the origin")]
    TooFar,
    #[error("it has too much to bake")]
    TooManyCells,
    #[error("it has over 60 floors above each other near {:.0}, {:.0}", .0.x, .0.y)]
    TooManyFloors(Vec2),
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub(crate) struct Lattice {
    pub(crate) agent: Agent,
    origin: DVec3,
    /// A cell's width and height, in metres.
    pub(crate) cell: f64,
    pub(super) cell_height: f64,
    pub(crate) size: IVec2,
    pub(super) top: u16,
    /// The agent's radius, height and step, in cells.
    pub(super) radius: u16,
    pub(super) headroom: u16,
    pub(crate) climb: u16,
}

impl Lattice {
    pub(super) fn new(
        triangles: &[[Vec3; 3]],
        agent: Agent,
        limits: Option<Block>,
    ) -> Result<Self, BakeError> {
        // 0.4 is to be two cells of 0.2, and not a little more.
        let exact = |metres: f32| (f64::from(metres) * 1e4).round() / 1e4;
        let [radius, height, step] = [agent.radius, agent.height, agent.step].map(exact);
        let direction = DVec2::from_angle(f64::from(agent.slope).to_radians());
        let gradient = direction.y / direction.x;
        // On the steepest slope, three cells in a row must differ by no more than a step.
        let cell = (radius / 2.0).min(0.25).min((step / (2.2 * gradient)).max(0.1));
        let cell_height = (cell / 4.0).max(height / 200.0);
        let climb = step.max(2.0 * cell * gradient + cell_height).min(height * 0.9);

        let corners = || triangles.iter().flatten().copied();
        let [mut min, mut max] =
            [Vec3::min, Vec3::max].map(|pick| corners().reduce(pick).unwrap_or_default());
        if let Some([low, high]) = limits.map(|limits| limits.ends()) {
            min = min.max(low);
            max = max.min(high).max(min);
        }
        let most = DVec2::splat(MAX_SIDE_CELLS * cell).extend(MAX_HEIGHT_CELLS * cell_height);
        if !(max - min).as_dvec3().cmple(most).all() {
            return Err(BakeError::TooLarge { size: max - min, most: most.as_vec3() });
        }
        if min.abs().max(max.abs()).max_element() > MAX_COORDINATE {
            return Err(BakeError::TooFar);
        }
        let base = ((f64::from(min.z) / cell_height).floor() - 1.0 + ROUNDING_GUARD) * cell_height;
        let cells = |metres: f64, size: f64| (metres / size - 1e-6).ceil();
        Ok(Self {
            agent,
            origin: min.as_dvec3().with_z(base),
            cell,
            cell_height,
            size: ((max - min).truncate().as_dvec2() / cell).ceil().as_ivec2().max(IVec2::ONE),
            top: cells(f64::from(max.z) - base, cell_height) as u16 + 1,
            radius: cells(radius, cell) as u16,
            headroom: cells(height, cell_height) as u16,
            climb: (climb / cell_height + 1e-6) as u16,
        })
    }

    pub(super) fn tiles(&self) -> IVec2 {
        (self.size + (TILE - 1)) / TILE
    }

    /// How many cells around a tile bear on it.
    pub(super) fn border(&self) -> i32 {
        i32::from(self.radius) + 3
    }

    /// The corners of a tile with its border.
    pub(super) fn surroundings(&self, tile: IVec2) -> [DVec2; 4] {
        let (min, max) = (tile * TILE - self.border(), (tile + 1) * TILE + self.border());
        [min, min.with_x(max.x), max, max.with_x(min.x)].map(|corner| corner.as_dvec2())
    }

    pub(super) fn to_cells(&self, point: Vec3) -> DVec3 {
        (point.as_dvec3() - self.origin) / DVec2::splat(self.cell).extend(self.cell_height)
    }

    pub(crate) fn to_flat_cells(&self, point: Vec2) -> DVec2 {
        (point.as_dvec2() - self.origin.truncate()) / self.cell
    }

    pub(crate) fn to_metres(&self, cells: DVec2) -> Vec2 {
        (cells * self.cell + self.origin.truncate()).as_vec2()
    }

    /// To a tenth of a millimetre, so that a floor at 0 is at 0.
    pub(crate) fn height_in_metres(&self, cells: f32) -> f32 {
        let metres = (f64::from(cells) - ROUNDING_GUARD) * self.cell_height + self.origin.z;
        ((metres * 1e4 + 0.5f64.copysign(metres)) as i64) as f32 / 1e4
    }

    pub(crate) fn bounds(&self) -> Rect {
        Rect { min: self.to_metres(DVec2::ZERO), max: self.to_metres(self.size.as_dvec2()) }
    }
}

/// Row by row, from `min` up to, but not including, `max`.
pub(crate) fn cells_in(min: IVec2, max: IVec2) -> impl Iterator<Item = IVec2> + Clone {
    (min.y..max.y).flat_map(move |y| (min.x..max.x).map(move |x| IVec2::new(x, y)))
}
