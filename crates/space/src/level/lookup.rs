//! From a point in metres to the polygon that is meant.

use glam::DVec2;
use zoneline_model::{Spot, Vec3};

use super::buckets::Buckets;
use super::islands::Islands;
use super::mesh::Foot;
use super::walking::{SLACK, Walker};

/// A moving body is never farther above or below its floor, and no two floors are twice as near.
const CLOSE_HEIGHT: f32 = 0.25;

#[derive(Clone, Copy)]
pub(super) struct Lookup<'a> {
    pub(super) walker: Walker<'a>,
    pub(super) buckets: &'a Buckets,
    pub(super) islands: &'a Islands,
}

impl Lookup<'_> {
    /// The polygon of a body that stands at `point`.
    pub(super) fn under(self, point: Vec3) -> Option<Foot> {
        let mesh = self.walker.mesh;
        let at = mesh.lattice.to_flat_cells(point.truncate());
        let gap = |polygon| (mesh.height(Foot { polygon, at }) - point.z).abs();
        let near = self.buckets.at(at).iter().copied().filter(|&it| self.walker.may_enter(it));
        let is_sure = |&polygon: &u32| mesh.contains(polygon, at) && gap(polygon) <= CLOSE_HEIGHT;
        let polygon = near.clone().find(is_sure).or_else(|| {
            let is_beside =
                |&it: &u32| mesh.nearest(it, at).at.distance(at) <= mesh.cells(1.5 * SLACK);
            let nearest = near
                .filter(|_| point.is_finite())
                .filter(is_beside)
                .min_by_key(|&it| gap(it).to_bits());
            nearest.filter(|&it| gap(it) <= mesh.lattice.agent.height / 2.0)
        })?;
        Some(Foot { polygon, at })
    }

    /// The floor that `spot` means, for one who comes from the height `own`.
    pub(super) fn floor(self, spot: Spot, own: Option<f32>) -> Option<Foot> {
        let (mesh, height) = (self.walker.mesh, spot.z.or(own));
        spot.flat().extend(height.unwrap_or(0.0)).is_finite().then_some(())?;
        let may_be_meant = |foot: &Foot| spot.z.is_some() || !self.islands.is_buried(foot.polygon);
        if let Some(foot) =
            height.and_then(|z| self.under(spot.flat().extend(z))).filter(may_be_meant)
        {
            return Some(mesh.nearest(foot.polygon, foot.at));
        }
        let at = mesh.lattice.to_flat_cells(spot.flat());
        let edge = mesh.lattice.agent.radius + mesh.lattice.cell as f32;
        let rank = |foot: &Foot| {
            let (aside, z) =
                ((foot.at.distance(at) * mesh.lattice.cell) as f32, mesh.height(*foot));
            let is_aside = f32::from(aside > SLACK);
            match height {
                Some(wanted) if spot.z.is_some() => {
                    (0.0, aside * aside + (z - wanted) * (z - wanted), 0.0)
                }
                // A floor goes on for a body's radius beyond its mesh.
                Some(own) => (f32::from(aside > edge), aside + (z - own).abs(), 0.0),
                None => (-self.islands.area_around(foot.polygon) as f32, is_aside, z + aside),
            }
        };
        self.around(at)
            .filter(|foot| !self.islands.is_buried(foot.polygon))
            .min_by(|a, b| rank(a).partial_cmp(&rank(b)).unwrap_or(core::cmp::Ordering::Equal))
    }

    /// The nearest point of each polygon that is within the margin.
    pub(super) fn around(self, at: DVec2) -> impl Iterator<Item = Foot> {
        let (mesh, radius) = (self.walker.mesh, self.walker.mesh.cells(self.margin()));
        let open = self.buckets.around(at, radius).filter(move |&it| self.walker.may_enter(it));
        open.map(move |it| mesh.nearest(it, at)).filter(move |foot| foot.at.distance(at) <= radius)
    }

    /// In metres: how far the mesh may end before a wall or a ledge.
    pub(super) fn margin(self) -> f32 {
        let lattice = &self.walker.mesh.lattice;
        lattice.agent.radius + 3.0 * lattice.cell as f32
    }
}
