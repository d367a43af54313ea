//! The cells of one tile on which a body's centre can stand.

use core::ops::Range;

use glam::{DVec2, DVec3, IVec2};
use rerecast::{Aabb3d, AreaType, CompactHeightfield, HeightfieldBuilder};
use zoneline_model::Vec3;
use zoneline_model::prelude::*;

use super::doors::DoorSet;
use super::lattice::{BakeError, Lattice, TILE, cells_in};

/// `rerecast` numbers a column's floors with 6 bits.
const MAX_FLOORS: usize = 60;
/// With one cell all round, which tells an edge from a seam.
pub(super) const SIDE: i32 = TILE + 2;

#[derive(Clone, Copy)]
pub(super) struct Floor {
    pub(super) height: u16,
    pub(super) doors: DoorSet,
}

/// Cells count from the tile's corner, and go from -1 to `TILE`.
pub(super) struct Floors {
    pub(super) climb: u16,
    pub(super) headroom: u16,
    /// Where each column starts in `all`, and then where the last one ends.
    starts: Vec<u32>,
    pub(super) all: Vec<Floor>,
}

pub(super) fn column_of(cell: IVec2) -> usize {
    ((cell.y + 1) * SIDE + cell.x + 1) as usize
}

impl Floors {
    pub(super) fn new<'a>(
        lattice: &Lattice,
        corner: IVec2,
        triangles: impl Iterator<Item = &'a [Vec3; 3]>,
        doors: &[(u16, [DVec3; 2])],
    ) -> Result<Self, BakeError> {
        let refusal = BakeError::TooManyFloors(lattice.to_metres(corner.as_dvec2()));
        let field = walkable_cells(lattice, corner, triangles).ok_or(refusal)?;
        let mut floors = Self {
            climb: lattice.climb,
            headroom: lattice.headroom,
            starts: vec![0],
            all: Vec::new(),
        };
        for cell in cells_in(IVec2::NEG_ONE, IVec2::splat(TILE + 1)) {
            let (own, whole) = (cell + lattice.border(), cell + corner);
            if whole.cmpge(IVec2::ZERO).all() && whole.cmplt(lattice.size).all() {
                let spans = field.cell_at(own.x as u16, own.y as u16).index_range();
                for span in spans.filter(|&span| field.areas[span].is_walkable()) {
                    let height = field.spans[span].y;
                    let centre = (whole.as_dvec2() + 0.5).extend(height.into());
                    floors
                        .all
                        .push(Floor { height, doors: DoorSet::at(centre, doors, lattice.radius) });
                }
            }
            floors.starts.push(floors.all.len() as u32);
        }
        Ok(floors)
    }

    pub(super) fn at(&self, cell: IVec2) -> Range<usize> {
        self.starts[column_of(cell)] as usize..self.starts[column_of(cell) + 1] as usize
    }

    /// The floor of `cell` that a body steps onto from `height`.
    pub(super) fn joined(&self, cell: IVec2, height: u16) -> Option<usize> {
        self.at(cell).find(|&floor| self.all[floor].height.abs_diff(height) <= self.climb)
    }
}

/// `rerecast` is given cells for metres, and has y for the height.
fn walkable_cells<'a>(
    lattice: &Lattice,
    corner: IVec2,
    triangles: impl Iterator<Item = &'a [Vec3; 3]>,
) -> Option<CompactHeightfield> {
    let side = (TILE + 2 * lattice.border()) as f32;
    let aabb = Aabb3d { min: [0.0; 3].into(), max: [side, lattice.top.into(), side].into() };
    let mut field = HeightfieldBuilder { aabb, cell_size: 1.0, cell_height: 1.0 }.build().ok()?;
    let origin = (corner - lattice.border()).as_dvec2().extend(0.0);
    // A ramp of exactly that slope is one to walk on.
    let least_upright = DVec2::from_angle((f64::from(lattice.agent.slope) + 0.01).to_radians()).x;
    for triangle in triangles {
        let [a, b, c] = triangle.map(|corner| corner.as_dvec3());
        let is_floor = (b - a).cross(c - a).normalize_or_zero().z > least_upright;
        let area = if is_floor { AreaType::DEFAULT_WALKABLE } else { AreaType::NOT_WALKABLE };
        let corners = triangle.map(|corner| (lattice.to_cells(corner) - origin).as_vec3());
        let corners = corners.map(|Vec3 { x, y, z }| [x, z, y].into());
        field.rasterize_triangle(corners, area, lattice.climb).ok()?;
    }
    field.filter_low_hanging_walkable_obstacles(lattice.climb);
    field.filter_ledge_spans(lattice.headroom, lattice.climb);
    field.filter_walkable_low_height_spans(lattice.headroom);
    let is_crowded = |&lowest: &Option<_>| {
        let spans = core::iter::successors(lowest, |&key| field.span(key).next);
        spans.filter(|&key| field.span(key).area.is_walkable()).count() > MAX_FLOORS
    };
    if lattice.top / lattice.headroom >= MAX_FLOORS as u16 && field.spans.iter().any(is_crowded) {
        return None;
    }
    let mut field = field.into_compact(lattice.headroom, lattice.climb).ok()?;
    field.erode_walkable_area(lattice.radius);
    while part_corners(&mut field) {}
    Some(field)
}

/// Where two floors meet only at a corner, a body there could be on either. This takes a cell from
/// one of them, and returns whether it took any.
fn part_corners(field: &mut CompactHeightfield) -> bool {
    let (side, mut has_taken) = (i32::from(field.width), false);
    for cell in cells_in(IVec2::ONE, IVec2::splat(side - 1)) {
        for own in field.cell_at(cell.x as u16, cell.y as u16).index_range() {
            let has_floor = |step: IVec2| {
                let (near, most) =
                    (cell + step, step.abs().element_sum() as u16 * field.walkable_climb);
                let mut spans = field.cell_at(near.x as u16, near.y as u16).index_range();
                spans.any(|it| {
                    field.areas[it].is_walkable()
                        && field.spans[it].y.abs_diff(field.spans[own].y) <= most
                })
            };
            let is_pinched = |x: i32| !has_floor(IVec2::X * x) && has_floor(IVec2::new(x, 1));
            if field.areas[own].is_walkable()
                && !has_floor(IVec2::Y)
                && (is_pinched(1) || is_pinched(-1))
            {
                (field.areas[own], has_taken) = (AreaType::NOT_WALKABLE, true);
            }
        }
    }
    has_taken
}
