//! The navmesh: convex polygons, and which lies beyond each edge. It measures in cells.

use core::ops::Range;

use glam::DVec2;
use zoneline_model::Vec3;
use zoneline_model::prelude::*;

use crate::bake::{Baked, DoorSet, Heights, Lattice};

pub(super) const NONE: u32 = u32::MAX;

pub(super) struct Mesh {
    pub(super) lattice: Lattice,
    heights: Vec<Heights>,
    pub(super) polygons: Vec<Polygon>,
    pub(super) edges: Vec<Edge>,
    /// How many corners a route may turn at.
    pub(super) pivots: usize,
}

pub(super) struct Polygon {
    pub(super) edges: Range<u32>,
    heights: u32,
    pub(super) doors: DoorSet,
    /// It has only one neighbour.
    pub(super) is_dead_end: bool,
}

/// Its polygon is to its left.
pub(super) struct Edge {
    pub(super) start: DVec2,
    pub(super) end: DVec2,
    pub(super) polygon: u32,
    /// The same edge of the polygon beyond, and that polygon. `NONE` for a wall.
    pub(super) twin: u32,
    pub(super) beyond: u32,
    /// The number of its start, if a wall or a door juts out there.
    pub(super) pivot: u32,
}

/// A point of a polygon.
#[derive(Clone, Copy, Debug)]
pub(super) struct Foot {
    pub(super) polygon: u32,
    pub(super) at: DVec2,
}

impl Edge {
    pub(super) fn nearest(&self, point: DVec2) -> DVec2 {
        let path = self.end - self.start;
        self.start + path * ((point - self.start).dot(path) / path.length_squared()).clamp(0.0, 1.0)
    }

    /// How far `point` is inside, times the edge's length.
    pub(super) fn side(&self, point: DVec2) -> f64 {
        (self.end - self.start).perp_dot(point - self.start)
    }
}

impl Mesh {
    pub(super) fn new(Baked { lattice, heights, polygons: baked }: Baked) -> Self {
        let mut mesh =
            Self { lattice, heights, polygons: Vec::new(), edges: Vec::new(), pivots: 0 };
        for (polygon, own) in (0..).zip(&baked) {
            let first = mesh.edges.len() as u32;
            let ends = own.corners.iter().cycle().skip(1);
            mesh.edges.extend(own.corners.iter().zip(ends).map(|(&(start, beyond), (end, _))| {
                Edge {
                    start: start.as_dvec2(),
                    end: end.as_dvec2(),
                    polygon,
                    twin: NONE,
                    beyond: beyond.unwrap_or(NONE),
                    pivot: NONE,
                }
            }));
            mesh.polygons.push(Polygon {
                edges: first..mesh.edges.len() as u32,
                heights: own.heights,
                doors: own.doors,
                is_dead_end: own.corners.iter().filter(|(_, beyond)| beyond.is_some()).count() == 1,
            });
        }
        (0..mesh.edges.len()).for_each(|edge| mesh.find_twin(edge));
        mesh.number_pivots();
        mesh
    }

    pub(super) fn edge(&self, edge: u32) -> &Edge {
        &self.edges[edge as usize]
    }

    pub(super) fn polygon(&self, polygon: u32) -> &Polygon {
        &self.polygons[polygon as usize]
    }

    pub(super) fn edges_of(&self, polygon: u32) -> &[Edge] {
        let Range { start, end } = self.polygon(polygon).edges;
        &self.edges[start as usize..end as usize]
    }

    pub(super) fn next(&self, edge: u32) -> u32 {
        let Range { start, end } = self.polygon(self.edge(edge).polygon).edges;
        if edge + 1 == end { start } else { edge + 1 }
    }

    pub(super) fn previous(&self, edge: u32) -> u32 {
        let Range { start, end } = self.polygon(self.edge(edge).polygon).edges;
        if edge == start { end - 1 } else { edge - 1 }
    }

    pub(super) fn contains(&self, polygon: u32, point: DVec2) -> bool {
        self.edges_of(polygon).iter().all(|edge| edge.side(point) >= 0.0)
    }

    pub(super) fn nearest(&self, polygon: u32, point: DVec2) -> Foot {
        let facing = self.edges_of(polygon).iter().filter(|edge| edge.side(point) < 0.0);
        let nearest = facing.map(|edge| edge.nearest(point));
        let at = nearest.min_by_key(|at| at.distance_squared(point).to_bits()).unwrap_or(point);
        Foot { polygon, at }
    }

    /// A hair inside its polygon. A point on an edge looks to neither side of it, and a corner may
    /// touch that of a floor to which no walk leads.
    pub(super) fn inside(&self, foot: Foot) -> Foot {
        const HAIR: f64 = 0.01;
        let Foot { polygon, at } = self.nearest(foot.polygon, foot.at);
        Foot { polygon, at: at.move_towards(self.centre(polygon), HAIR) }
    }

    fn centre(&self, polygon: u32) -> DVec2 {
        let edges = self.edges_of(polygon);
        edges.iter().map(|edge| edge.start).sum::<DVec2>() / edges.len() as f64
    }

    /// In square metres.
    pub(super) fn area(&self, polygon: u32) -> f64 {
        let doubled: f64 = self.edges_of(polygon).iter().map(|it| it.start.perp_dot(it.end)).sum();
        doubled / 2.0 * self.lattice.cell * self.lattice.cell
    }

    /// In metres.
    pub(super) fn height(&self, Foot { polygon, at }: Foot) -> f32 {
        let heights = &self.heights[self.polygon(polygon).heights as usize];
        self.lattice.height_in_metres(heights.at(at, self.lattice.climb))
    }

    /// In metres.
    pub(super) fn place(&self, foot: Foot) -> Vec3 {
        self.lattice.to_metres(foot.at).extend(self.height(foot))
    }

    pub(super) fn cells(&self, metres: f32) -> f64 {
        f64::from(metres) / self.lattice.cell
    }

    pub(super) fn bytes(&self) -> usize {
        let heights: usize = self.heights.iter().map(Heights::bytes).sum();
        heights + size_of_val(&self.polygons[..]) + size_of_val(&self.edges[..])
    }

    /// The edges that start where `edge` does, anticlockwise from it, as far as `is_open` allows.
    pub(super) fn fan(
        &self,
        edge: u32,
        is_open: impl Fn(&Edge) -> bool,
    ) -> impl Iterator<Item = u32> {
        core::iter::successors(Some(edge), move |&own| {
            let before = self.edge(self.previous(own));
            Some(before.twin).filter(|&twin| is_open(before) && twin != edge)
        })
    }

    /// The wall that starts where `edge` does, if that is on one.
    pub(super) fn wall_from(&self, edge: u32, is_open: impl Fn(&Edge) -> bool) -> Option<u32> {
        let mut own = edge;
        while is_open(self.edge(own)) {
            own = Some(self.next(self.edge(own).twin)).filter(|&next| next != edge)?;
        }
        Some(own)
    }

    /// The directions of the two walls that meet at the start of `wall`, if they jut out. The
    /// floor goes anticlockwise from the first to the second.
    pub(super) fn jut(&self, wall: u32, is_open: impl Fn(&Edge) -> bool) -> Option<[DVec2; 2]> {
        let (own, last) = (self.edge(wall), self.fan(wall, is_open).last()?);
        let (out, back) = (own.end - own.start, self.edge(self.previous(last)).start - own.start);
        let turn = out.perp_dot(back);
        (turn < 0.0 || (turn == 0.0 && out.dot(back) > 0.0)).then_some([out, back])
    }

    fn find_twin(&mut self, edge: usize) {
        let Edge { start, end, polygon, beyond, .. } = self.edges[edge];
        let others = self.polygons.get(beyond as usize).map_or(0..0, |other| other.edges.clone());
        let is_twin =
            |other: &Edge| (other.start, other.end, other.beyond) == (end, start, polygon);
        match others.into_iter().find(|&other| is_twin(self.edge(other))) {
            Some(twin) => self.edges[edge].twin = twin,
            None => self.edges[edge].beyond = NONE,
        }
    }

    fn number_pivots(&mut self) {
        let (is_open, mut is_seen) =
            (|edge: &Edge| edge.twin != NONE, vec![false; self.edges.len()]);
        for edge in 0..self.edges.len() as u32 {
            if is_seen[edge as usize] {
                continue;
            }
            let wall = self.wall_from(edge, is_open);
            let fan: Vec<_> = self.fan(wall.unwrap_or(edge), is_open).collect();
            let is_at_a_door =
                fan.iter().any(|&it| self.polygon(self.edge(it).polygon).doors != DoorSet::EMPTY);
            let is_pivot =
                is_at_a_door || wall.is_some_and(|wall| self.jut(wall, is_open).is_some());
            for own in fan {
                is_seen[own as usize] = true;
                self.edges[own as usize].pivot = if is_pivot { self.pivots as u32 } else { NONE };
            }
            self.pivots += usize::from(is_pivot);
        }
    }
}
