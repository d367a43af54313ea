//! The parts of a navmesh that no walk leaves, and the links between them.

use alloc::collections::BTreeMap;

use pathfinding::prelude::bfs_reach;
use zoneline_model::Vec3;
use zoneline_model::prelude::*;

use super::mesh::{Foot, Mesh, NONE};
use super::solids::Solids;
use super::walking::Walker;

/// In square metres. A smaller island is a table top or the like, unless a link leads there.
const MIN_AREA: f64 = 2.5;

/// One direction of a link.
pub(super) struct Crossing {
    pub(super) from: Foot,
    pub(super) to: Foot,
    /// Those that it passes through.
    pub(super) doors: Vec<usize>,
}

impl Crossing {
    pub(super) fn is_open(&self, walker: Walker<'_>) -> bool {
        walker.may_enter(self.to.polygon) && walker.may_pass(self.doors.iter().copied())
    }
}

pub(super) struct Islands {
    of_polygon: Vec<u32>,
    /// 0 for one that lies within something solid.
    areas: Vec<f64>,
    largest: u32,
    /// Sorted by the polygons that they start on.
    pub(super) crossings: Vec<Crossing>,
    /// For each island that a link touches: all that can be reached from it, in order.
    reach: BTreeMap<u32, Vec<u32>>,
}

impl Islands {
    pub(super) fn new(mesh: &Mesh) -> Self {
        let (mut of_polygon, mut areas) = (vec![NONE; mesh.polygons.len()], Vec::new());
        for seed in 0..mesh.polygons.len() as u32 {
            if of_polygon[seed as usize] != NONE {
                continue;
            }
            let beside =
                |&own: &u32| mesh.edges_of(own).iter().map(|it| it.beyond).filter(|&it| it != NONE);
            let polygons =
                bfs_reach(seed, beside).inspect(|&it| of_polygon[it as usize] = areas.len() as u32);
            let area: f64 = polygons.map(|polygon| mesh.area(polygon)).sum();
            areas.push(area);
        }
        let largest =
            (0..areas.len()).max_by_key(|&island| areas[island].to_bits()).unwrap_or(0) as u32;
        Self { of_polygon, areas, largest, crossings: Vec::new(), reach: BTreeMap::new() }
    }

    /// The ground goes on under a rock or a house that stands on it, and only its own height means it.
    pub(super) fn mark_the_buried(&mut self, mesh: &Mesh, solids: &Solids) {
        const SAMPLES: u8 = 8;
        const HIGHEST_LID: f32 = 100.0;
        let agent = mesh.lattice.agent;
        // For each island: how many of its edges were looked past, and how many lie behind a face.
        let mut looks = vec![(0, 0); self.areas.len()];
        for edge in mesh.edges.iter().filter(|edge| edge.beyond == NONE) {
            let (count, buried) = &mut looks[self.of(edge.polygon) as usize];
            if *count < SAMPLES {
                let foot = Foot { polygon: edge.polygon, at: edge.start.midpoint(edge.end) };
                let chest = mesh.place(foot) + Vec3::Z * agent.height / 2.0;
                let outward =
                    -(edge.end - edge.start).perp().normalize().as_vec2() * 4.0 * agent.radius;
                let behind = |path| solids.hit(chest, path).filter(|hit| hit.is_from_behind);
                // Under a slope, it may be a cave that is meant.
                let is_walled_in = behind(outward.extend(0.0)).is_some_and(|hit| hit.is_upright);
                *count += 1;
                *buried += u8::from(is_walled_in && behind(Vec3::Z * HIGHEST_LID).is_some());
            }
        }
        for (island, (count, buried)) in (0..).zip(looks) {
            if 4 * buried >= 3 * count && island != self.largest {
                self.areas[island as usize] = 0.0;
            }
        }
    }

    pub(super) fn link(&mut self, mut crossings: Vec<Crossing>) {
        crossings.sort_by_key(|crossing| crossing.from.polygon);
        let mut next = BTreeMap::<u32, Vec<u32>>::new();
        for Crossing { from, to, .. } in &crossings {
            next.entry(self.of(from.polygon)).or_default().push(self.of(to.polygon));
            next.entry(self.of(to.polygon)).or_default();
        }
        for &island in next.keys() {
            let mut reached: Vec<_> = bfs_reach(island, |own| next[own].iter().copied()).collect();
            reached.sort_unstable();
            self.reach.insert(island, reached);
        }
        self.crossings = crossings;
    }

    /// Whether a body can get from one polygon to the other, while all doors are open.
    pub(super) fn join(&self, from: u32, to: u32) -> bool {
        let (from, to) = (self.of(from), self.of(to));
        from == to || self.reach.get(&from).is_some_and(|all| all.binary_search(&to).is_ok())
    }

    pub(super) fn area_around(&self, polygon: u32) -> f64 {
        self.areas[self.of(polygon) as usize]
    }

    pub(super) fn is_buried(&self, polygon: u32) -> bool {
        self.area_around(polygon) == 0.0
    }

    pub(super) fn is_on_the_largest(&self, polygon: u32) -> bool {
        self.of(polygon) == self.largest
    }

    pub(super) fn is_worth_keeping(&self, polygon: u32) -> bool {
        self.area_around(polygon) >= MIN_AREA
            || self.is_buried(polygon)
            || self.is_on_the_largest(polygon)
            || self.reach.contains_key(&self.of(polygon))
    }

    pub(super) fn crossings_from(&self, polygon: u32) -> impl Iterator<Item = (usize, &Crossing)> {
        let first = self.crossings.partition_point(|it| it.from.polygon < polygon);
        (first..)
            .zip(&self.crossings[first..])
            .take_while(move |(_, it)| it.from.polygon == polygon)
    }

    fn of(&self, polygon: u32) -> u32 {
        self.of_polygon[polygon as usize]
    }
}
