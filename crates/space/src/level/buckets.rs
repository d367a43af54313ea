//! Finds the polygons near a point.

use glam::{DVec2, IVec2};
use zoneline_model::prelude::*;

use super::mesh::Mesh;
use crate::bake::cells_in;

const MIN_SIDE_CELLS: i32 = 16;
const MAX_IN_A_ROW: i32 = 512;

pub(super) struct Buckets {
    per_cell: f64,
    count: IVec2,
    /// Where each bucket starts in `polygons`, and then where the last one ends.
    starts: Vec<u32>,
    polygons: Vec<u32>,
}

impl Buckets {
    pub(super) fn new(mesh: &Mesh, is_wanted: impl Fn(u32) -> bool) -> Self {
        let side = MIN_SIDE_CELLS.max(mesh.lattice.size.max_element() / MAX_IN_A_ROW + 1);
        let (per_cell, count) = (1.0 / f64::from(side), mesh.lattice.size / side + 1);
        let mut buckets = Self { per_cell, count, starts: Vec::new(), polygons: Vec::new() };
        let mut entries = Vec::new();
        for polygon in (0..mesh.polygons.len() as u32).filter(|&it| is_wanted(it)) {
            let (edges, ends) = (mesh.edges_of(polygon), (DVec2::MAX, DVec2::MIN));
            let (min, max) =
                edges.iter().fold(ends, |(min, max), it| (min.min(it.start), max.max(it.start)));
            // With a cell to spare, for a body that is just off its polygon.
            for bucket in buckets.covering(min - 1.0, max + 1.0) {
                let corners = cells_in(bucket, bucket + 2)
                    .map(|corner| (corner * side + (corner - bucket) * 2 - 1).as_dvec2());
                if edges.iter().all(|edge| corners.clone().any(|corner| edge.side(corner) >= 0.0)) {
                    entries.push((buckets.index(bucket), polygon));
                }
            }
        }
        entries.sort_unstable();
        for (bucket, polygon) in entries {
            buckets.starts.resize(bucket + 1, buckets.polygons.len() as u32);
            buckets.polygons.push(polygon);
        }
        buckets.starts.resize(count.element_product() as usize + 1, buckets.polygons.len() as u32);
        buckets
    }

    /// All that are within a cell of `point`, and some more.
    pub(super) fn at(&self, point: DVec2) -> &[u32] {
        self.within(self.bucket(point))
    }

    /// Some come more than once.
    pub(super) fn around(&self, point: DVec2, radius: f64) -> impl Iterator<Item = u32> {
        self.covering(point - radius, point + radius)
            .flat_map(|bucket| self.within(bucket))
            .copied()
    }

    fn within(&self, bucket: IVec2) -> &[u32] {
        let index = self.index(bucket);
        &self.polygons[self.starts[index] as usize..self.starts[index + 1] as usize]
    }

    fn covering(&self, min: DVec2, max: DVec2) -> impl Iterator<Item = IVec2> + use<> {
        cells_in(self.bucket(min), self.bucket(max) + 1)
    }

    fn bucket(&self, point: DVec2) -> IVec2 {
        (point * self.per_cell).as_ivec2().clamp(IVec2::ZERO, self.count - 1)
    }

    fn index(&self, bucket: IVec2) -> usize {
        (bucket.y * self.count.x + bucket.x) as usize
    }
}
