//! Moving a point over the navmesh. It only ever passes from a polygon to a neighbour.

use glam::DVec2;
use zoneline_model::prelude::*;

use super::mesh::{Edge, Foot, Mesh, NONE};

/// In metres. Routes run through the very corners of walls, and rounding must not stop a body there.
pub(super) const SLACK: f32 = 0.02;
/// In metres: how far around a corner the next polygon is looked for.
const LOOK_AROUND: f32 = 0.15;
const MAX_POLYGONS_AROUND: usize = 64;

/// A navmesh with some of its doors shut.
#[derive(Clone, Copy)]
pub(super) struct Walker<'a> {
    pub(super) mesh: &'a Mesh,
    /// By door. Empty if none is.
    pub(super) shut: &'a [bool],
}

impl Walker<'_> {
    pub(super) fn may_enter(self, polygon: u32) -> bool {
        self.shut.is_empty() || self.may_pass(self.mesh.polygon(polygon).doors.numbers())
    }

    pub(super) fn may_pass(self, mut doors: impl Iterator<Item = usize>) -> bool {
        self.shut.is_empty() || doors.all(|door| !self.shut[door])
    }

    pub(super) fn is_open(self, edge: &Edge) -> bool {
        edge.beyond != NONE && self.may_enter(edge.beyond)
    }

    /// Where a straight walk ends: at `to`, or else at a wall. It may be `slack` metres off the mesh.
    pub(super) fn walk(self, from: Foot, to: DVec2, slack: f32) -> Result<Foot, Foot> {
        let (mesh, mut polygon, mut along) = (self.mesh, from.polygon, 0.0);
        if mesh.contains(polygon, to) {
            return Ok(Foot { polygon, at: to });
        }
        let (slack, (direction, length)) =
            (mesh.cells(slack), (to - from.at).normalize_and_length());
        loop {
            let exit = |edge: &Edge| {
                let path = edge.end - edge.start;
                let outward = -path.perp_dot(direction);
                let crosses = (outward > 0.0).then(|| edge.side(from.at) / outward)?;
                // A walk along a wall may graze it, as far as that wall goes.
                let grazes = || crosses + slack / 2.0 * path.length() / outward;
                let passes = || {
                    (edge.start - from.at).dot(direction).max((edge.end - from.at).dot(direction))
                };
                Some(if self.is_open(edge) { crosses } else { grazes().min(passes()).max(crosses) })
            };
            let leaves =
                mesh.edges_of(polygon).iter().filter_map(exit).fold(length, f64::min).max(along);
            along = length.min(leaves + mesh.cells(SLACK));
            let probe = from.at + direction * along;
            let next = self.nearest_around(polygon, probe, mesh.cells(LOOK_AROUND));
            if next.at.distance(probe) > slack {
                return Err(mesh.nearest(polygon, from.at + direction * leaves));
            }
            polygon = next.polygon;
            if along >= length || mesh.contains(polygon, to) {
                return Ok(Foot { polygon, at: to });
            }
        }
    }

    /// The point nearest to `point` that can be reached from `polygon` through edges within `radius` of it.
    pub(super) fn nearest_around(self, polygon: u32, point: DVec2, radius: f64) -> Foot {
        let (mut found, mut index) = (vec![polygon], 0);
        let mut best = self.mesh.nearest(polygon, point);
        while let Some(&own) = found.get(index).filter(|_| best.at != point) {
            for edge in self.mesh.edges_of(own).iter().filter(|edge| self.is_open(edge)) {
                let is_new = found.len() < MAX_POLYGONS_AROUND && !found.contains(&edge.beyond);
                if is_new && edge.nearest(point).distance_squared(point) <= radius * radius {
                    found.push(edge.beyond);
                    let foot = self.mesh.nearest(edge.beyond, point);
                    if foot.at.distance_squared(point) < best.at.distance_squared(point) {
                        best = foot;
                    }
                }
            }
            index += 1;
        }
        best
    }

    /// For one whom a wall keeps from `to`: where it gets instead, and how far that line goes on.
    pub(super) fn slide(self, from: Foot, to: DVec2) -> Option<[DVec2; 2]> {
        /// Head on, a body stands still.
        const LEAST_SHARE: f64 = 0.1;
        let (mesh, stop) = (self.mesh, self.walk(from, to, SLACK).err()?);
        let around =
            self.nearest_around(stop.polygon, to, stop.at.distance(to) + mesh.cells(SLACK));
        let is_good = |foot: &Foot| {
            foot.at.distance(from.at)
                > (LEAST_SHARE * to.distance(from.at)).max(mesh.cells(SLACK / 4.0))
                && (foot.at - from.at).dot(to - from.at) > 0.0
                && self.walk(from, foot.at, SLACK).is_ok()
        };
        let Foot { polygon, at } =
            [around, mesh.nearest(stop.polygon, to)].into_iter().find(is_good)?;
        let is_along = |edge: &&Edge| {
            let gap = |point: DVec2| edge.side(point).abs() / edge.start.distance(edge.end);
            !self.is_open(edge)
                && edge.nearest(at).distance(at) < 1e-6
                && gap(from.at) < mesh.cells(SLACK / 4.0)
        };
        let ends =
            mesh.edges_of(polygon).iter().filter(is_along).flat_map(|edge| [edge.start, edge.end]);
        let ahead = |point: &DVec2| (*point - from.at).dot(at - from.at);
        let last = ends.chain([at]).max_by(|a, b| ahead(a).total_cmp(&ahead(b)))?;
        Some([at, last].map(|at| mesh.inside(Foot { polygon, at }).at))
    }

    /// The nearest open point for one who stands in a shut door.
    pub(super) fn step_aside(self, from: Foot) -> Option<Foot> {
        let within = |&own: &u32| {
            let beyond = self.mesh.edges_of(own).iter().map(|edge| edge.beyond);
            beyond.filter(|&it| it != NONE && !self.may_enter(it))
        };
        let edges = pathfinding::prelude::bfs_reach(from.polygon, within)
            .flat_map(|it| self.mesh.edges_of(it));
        let exits = edges.filter(|edge| self.is_open(edge));
        let feet = exits.map(|edge| Foot { polygon: edge.beyond, at: edge.nearest(from.at) });
        feet.min_by_key(|foot| foot.at.distance_squared(from.at).to_bits())
    }
}
