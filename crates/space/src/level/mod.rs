//! Ground in three dimensions: a navmesh to walk on, and the level's triangles to block sight.

mod buckets;
mod islands;
mod lookup;
mod mesh;
mod routes;
mod solids;
mod surface;
#[cfg(test)]
mod tests;
mod walking;

use alloc::collections::BTreeSet;
use alloc::sync::Arc;

use zoneline_model::prelude::*;
use zoneline_model::{Block, Rect, Spot, Vec2, Vec3};

use crate::answers::{Effort, Step, TooLong, Waypoint};
use crate::bake::{Baked, Triangle};
use buckets::Buckets;
use islands::{Crossing, Islands};
use lookup::Lookup;
use mesh::{Foot, Mesh};
use routes::Search;
use solids::{Solids, share_to_box};
use walking::{SLACK, Walker};

pub use surface::Surface;

/// Bodies look and shoot at this share of their height.
const EYE: f32 = 0.6;
/// In metres: how far short of a wall a shot stops.
const WALL_GAP: f32 = 0.02;
/// In metres: how near to the start of a link a body can take it.
const LINK_REACH: f32 = 0.75;
const QUICK_TASKS: usize = 30_000;
/// Bounds a search's memory. No level that can be baked comes near it.
const MAX_TASKS: usize = 8_000_000;

/// A ladder, a jump or a drop.
#[derive(Clone, Copy)]
pub struct Link {
    pub from: Spot,
    pub to: Spot,
    pub is_one_way: bool,
}

/// The way along a wall.
#[derive(Clone, Copy, Debug)]
pub struct Slide {
    /// Where this step ends.
    pub next: Vec2,
    /// Where the same line ends.
    pub last: Vec2,
}

#[derive(Clone)]
pub struct Level {
    fixed: Arc<Fixed>,
    /// By door. Empty if none is.
    shut: Vec<bool>,
}

/// What all copies of a level share.
struct Fixed {
    mesh: Mesh,
    buckets: Buckets,
    islands: Islands,
    solids: Solids,
    doors: Vec<Block>,
}

impl Level {
    /// Also returns which of the `links` have an end that is off the mesh.
    pub fn new(
        baked: Baked,
        triangles: Vec<Triangle>,
        doors: Vec<Block>,
        links: &[Link],
    ) -> (Self, Vec<usize>) {
        let (mesh, solids) = (Mesh::new(baked), Solids::new(triangles));
        let (mut islands, mut crossings, mut lost) = (Islands::new(&mesh), Vec::new(), Vec::new());
        islands.mark_the_buried(&mesh, &solids);
        if !links.is_empty() {
            let (walker, buckets) = (
                Walker { mesh: &mesh, shut: &[] },
                &Buckets::new(&mesh, |it| !islands.is_buried(it)),
            );
            let lookup = Lookup { walker, buckets, islands: &islands };
            let end = |spot: Spot| {
                let is_near = |foot: &Foot| {
                    spot.z
                        .is_none_or(|z| (mesh.height(*foot) - z).abs() <= mesh.lattice.agent.height)
                };
                lookup.floor(spot, None).filter(is_near)
            };
            for (index, link) in links.iter().enumerate() {
                let Some((from, to)) = end(link.from).zip(end(link.to)) else {
                    lost.push(index);
                    continue;
                };
                let (eye, path) =
                    (eye_above(mesh.place(from), &mesh), mesh.place(to) - mesh.place(from));
                let is_in_the_way =
                    |&door: &usize| share_to_box(doors[door].ends(), eye, path).is_some();
                let doors = || (0..doors.len()).filter(is_in_the_way).collect();
                crossings.push(Crossing { from, to, doors: doors() });
                crossings.extend((!link.is_one_way).then(|| Crossing {
                    from: to,
                    to: from,
                    doors: doors(),
                }));
            }
        }
        islands.link(crossings);
        let buckets = Buckets::new(&mesh, |polygon| islands.is_worth_keeping(polygon));
        let fixed = Fixed { mesh, buckets, islands, solids, doors };
        (Self { fixed: fixed.into(), shut: Vec::new() }, lost)
    }

    pub fn bounds(&self) -> Rect {
        self.fixed.mesh.lattice.bounds()
    }

    pub fn polygon_count(&self) -> usize {
        self.fixed.mesh.polygons.len()
    }

    /// Roughly what it takes in memory.
    pub fn bytes(&self) -> usize {
        self.fixed.mesh.bytes() + self.fixed.solids.bytes()
    }

    pub fn surface(&self) -> Surface {
        Surface::of(&self.fixed.mesh, &self.fixed.islands)
    }

    /// The point of the largest island that is nearest to the middle. `None` if nothing is walkable.
    pub fn middle(&self) -> Option<Vec3> {
        let Fixed { mesh, islands, .. } = &*self.fixed;
        let centre = mesh.lattice.size.as_dvec2() / 2.0;
        let polygons = (0..mesh.polygons.len() as u32).filter(|&it| islands.is_on_the_largest(it));
        let feet = polygons.map(|polygon| mesh.nearest(polygon, centre));
        feet.min_by_key(|foot| foot.at.distance_squared(centre).to_bits())
            .map(|foot| mesh.place(foot))
    }

    pub(crate) fn with_doors_shut(&self, doors: &[Block]) -> Self {
        let key = |door: &Block| door.ends().map(|end| end.to_array().map(f32::to_bits));
        let shut: BTreeSet<_> = doors.iter().map(key).collect();
        let all = self.fixed.doors.iter().filter(|_| !shut.is_empty());
        Self { fixed: self.fixed.clone(), shut: all.map(|it| shut.contains(&key(it))).collect() }
    }

    pub(crate) fn margin(&self) -> f32 {
        self.lookup().margin()
    }

    pub fn floor(&self, spot: Spot, own: Option<f32>) -> Option<Vec3> {
        let (mesh, foot) = (&self.fixed.mesh, self.lookup().floor(spot, own)?);
        // A point that is on the mesh keeps its very bits.
        let has_moved = foot.at != mesh.lattice.to_flat_cells(spot.flat());
        Some(if has_moved {
            mesh.place(mesh.inside(foot))
        } else {
            spot.flat().extend(mesh.height(foot))
        })
    }

    pub(crate) fn floors(&self, point: Vec2) -> Vec<Vec3> {
        let (mesh, is_finite) = (&self.fixed.mesh, point.is_finite());
        let feet = self.lookup().around(mesh.lattice.to_flat_cells(point)).filter(|_| is_finite);
        feet.map(|foot| mesh.place(foot)).collect()
    }

    /// Whether it lies on the ground within something solid.
    pub fn is_buried(&self, point: Vec3) -> bool {
        self.lookup().under(point).is_some_and(|foot| self.fixed.islands.is_buried(foot.polygon))
    }

    pub(crate) fn is_open(&self, point: Vec3) -> bool {
        self.lookup().under(point).is_some()
    }

    pub fn is_connected(&self, from: Vec3, to: Vec3) -> bool {
        self.joined(from, to).is_some()
    }

    pub fn step(&self, from: Vec3, to: Vec2) -> Step {
        let mesh = &self.fixed.mesh;
        match self.walk(from, to, SLACK) {
            Some(Ok(foot)) => Step { end: to.extend(mesh.height(foot)), is_blocked: false },
            Some(Err(stop)) => Step { end: mesh.place(mesh.inside(stop)), is_blocked: true },
            None => Step { end: from, is_blocked: true },
        }
    }

    /// Stricter than a step, so that no step along such a line is stopped.
    pub(crate) fn is_clear(&self, from: Vec3, to: Vec3) -> bool {
        let mesh = &self.fixed.mesh;
        let end = self.walk(from, to.truncate(), SLACK / 4.0).and_then(Result::ok);
        end.is_some_and(|end| (mesh.height(end) - to.z).abs() < mesh.lattice.agent.height / 2.0)
    }

    /// For a step that is blocked. `None` if it is head on, or into a corner.
    pub fn slide(&self, from: Vec3, to: Vec2) -> Option<Slide> {
        let lattice = &self.fixed.mesh.lattice;
        let ends = self.walker().slide(self.lookup().under(from)?, lattice.to_flat_cells(to))?;
        let [next, last] = ends.map(|end| lattice.to_metres(end));
        Some(Slide { next, last })
    }

    /// The far ends of the links that a body at `here` can take.
    pub fn links_at(&self, here: Vec3) -> impl Iterator<Item = Vec3> {
        let Fixed { mesh, islands, .. } = &*self.fixed;
        let at = mesh.lattice.to_flat_cells(here.truncate());
        let near = islands.crossings.iter().filter(move |link| {
            link.from.at.distance(at) <= mesh.cells(LINK_REACH)
                && link.is_open(self.walker())
                && (mesh.height(link.from) - here.z).abs() <= LINK_REACH
        });
        near.map(|link| mesh.place(link.to))
    }

    /// Whether a body at `here` can take a link to `end` now.
    pub fn has_link(&self, here: Vec3, end: Vec3) -> bool {
        self.links_at(here).any(|own| own.distance(end) < 0.1)
    }

    pub(crate) fn obstruction(&self, from: Vec3, to: Vec3) -> Option<Vec3> {
        let Fixed { mesh, solids, doors, .. } = &*self.fixed;
        let (eye, path) = (eye_above(from, mesh), to - from);
        let shut = doors.iter().zip(&self.shut).filter(|(_, is_shut)| **is_shut);
        let to_doors = shut.filter_map(|(door, _)| share_to_box(door.ends(), eye, path));
        let share = to_doors.chain(solids.hit(eye, path).map(|hit| hit.share)).reduce(f32::min)?;
        Some(from + path.normalize_or_zero() * (path.length() * share - WALL_GAP).max(0.0))
    }

    pub(crate) fn step_aside(&self, here: Vec3) -> Option<Vec3> {
        let with_doors_open =
            Lookup { walker: Walker { shut: &[], ..self.walker() }, ..self.lookup() };
        self.walker()
            .step_aside(with_doors_open.under(here)?)
            .map(|foot| self.fixed.mesh.place(foot))
    }

    pub(crate) fn find_path(
        &self,
        from: Vec3,
        to: Vec3,
        effort: Effort,
    ) -> Result<Option<Vec<Waypoint>>, TooLong> {
        let Some((start, goal)) = self.joined(from, to) else { return Ok(None) };
        let most_tasks = if effort == Effort::Quick { QUICK_TASKS } else { MAX_TASKS };
        let turns = Search::new(self.walker(), &self.fixed.islands, goal).run(start, most_tasks)?;
        Ok(turns.map(|turns| [vec![Waypoint::on_foot(to)], turns].concat()))
    }

    /// The points between the ends of a straight walk at which the ground rises or falls.
    pub(crate) fn bends(&self, from: Vec3, to: Vec3) -> Vec<Vec3> {
        const TOLERANCE: f32 = 0.2;
        let count = (from.truncate().distance(to.truncate()) / 0.25) as usize + 1;
        let mut points = vec![from];
        for index in 1..=count {
            let ahead = from.lerp(to, index as f32 / count as f32).truncate();
            points.push(self.step(points[index - 1], ahead).end);
        }
        let (mut bends, mut start) = (Vec::new(), 0);
        for end in 2..=count {
            let line = |at: usize| {
                points[start].lerp(points[end], (at - start) as f32 / (end - start) as f32)
            };
            if (start + 1..end).any(|at| (line(at).z - points[at].z).abs() > TOLERANCE) {
                start = end - 1;
                bends.push(points[start]);
            }
        }
        bends
    }

    fn walk(&self, from: Vec3, to: Vec2, slack: f32) -> Option<Result<Foot, Foot>> {
        let start = self.lookup().under(from).filter(|_| to.is_finite())?;
        Some(self.walker().walk(start, self.fixed.mesh.lattice.to_flat_cells(to), slack))
    }

    fn joined(&self, from: Vec3, to: Vec3) -> Option<(Foot, Foot)> {
        let ends = self.lookup().under(from).zip(self.lookup().under(to));
        ends.filter(|(from, to)| self.fixed.islands.join(from.polygon, to.polygon))
    }

    fn walker(&self) -> Walker<'_> {
        Walker { mesh: &self.fixed.mesh, shut: &self.shut }
    }

    fn lookup(&self) -> Lookup<'_> {
        Lookup { walker: self.walker(), buckets: &self.fixed.buckets, islands: &self.fixed.islands }
    }
}

fn eye_above(foot: Vec3, mesh: &Mesh) -> Vec3 {
    foot + Vec3::Z * (EYE * mesh.lattice.agent.height)
}
