//! A navmesh as something to draw: triangles and lines that follow the ground.

use glam::DVec2;
use zoneline_model::Vec3;
use zoneline_model::prelude::*;

use super::islands::Islands;
use super::mesh::{Foot, Mesh, NONE};
use crate::bake::Triangle;

/// In metres: how far the drawing may be above or below the floor, and its finest detail.
const TOLERANCE: f32 = 0.3;
const SHORTEST_SIDE: f32 = 1.0;
/// Past this many, no further one is split.
const MAX_PARTS: usize = 200_000;

#[derive(Default)]
pub struct Surface {
    pub triangles: Vec<Triangle>,
    /// Where the floor ends.
    pub edges: Vec<[Vec3; 2]>,
    /// One for each direction.
    pub links: Vec<[Vec3; 2]>,
}

impl Surface {
    pub(super) fn of(mesh: &Mesh, islands: &Islands) -> Self {
        let links = islands.crossings.iter().map(|it| [it.from, it.to].map(|end| mesh.place(end)));
        let mut surface = Self { links: links.collect(), ..Self::default() };
        for polygon in (0..mesh.polygons.len() as u32)
            .filter(|&it| islands.is_worth_keeping(it) && !islands.is_buried(it))
        {
            let edges = mesh.edges_of(polygon);
            let fan = edges.iter().filter(|edge| edge.side(edges[0].start) > 0.0);
            let triangles = fan.map(|edge| [edges[0].start, edge.start, edge.end]);
            drape(mesh, polygon, triangles.collect(), &mut surface.triangles);
            let walls = edges.iter().filter(|edge| edge.beyond == NONE);
            drape(mesh, polygon, walls.map(|it| [it.start, it.end]).collect(), &mut surface.edges);
        }
        surface
    }
}

/// Halves each line or triangle at its longest side until it lies on the floor.
fn drape<const N: usize>(
    mesh: &Mesh,
    polygon: u32,
    mut parts: Vec<[DVec2; N]>,
    done: &mut Vec<[Vec3; N]>,
) {
    let place = |at| mesh.place(Foot { polygon, at });
    while let Some(part) = parts.pop() {
        let corners = part.map(place);
        let side = |index: usize| part[index].distance(part[(index + 1) % N]);
        let longest = (0..N).max_by_key(|&index| side(index).to_bits()).unwrap_or(0);
        let strays_between = |(from, to): (Vec3, Vec3), share: f32| {
            let point = from.lerp(to, share);
            (place(mesh.lattice.to_flat_cells(point.truncate())).z - point.z).abs() > TOLERANCE
        };
        let centre = corners.into_iter().sum::<Vec3>() / N as f32;
        let lines = (0..N).flat_map(|index| {
            [(corners[index], corners[(index + 1) % N]), (centre, corners[index])]
        });
        let strays = || {
            lines
                .clone()
                .any(|line| [0.25, 0.5, 0.75].into_iter().any(|it| strays_between(line, it)))
        };
        if done.len() < MAX_PARTS && side(longest) > mesh.cells(SHORTEST_SIDE) && strays() {
            let ends = [longest, (longest + 1) % N];
            let middle = part[ends[0]].midpoint(part[ends[1]]);
            parts.extend(ends.map(|moved| {
                core::array::from_fn(|at| if at == moved { middle } else { part[at] })
            }));
        } else {
            done.push(corners);
        }
    }
}
