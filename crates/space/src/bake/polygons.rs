//! Fills an outline with few convex polygons: triangles first, which are then merged.

use alloc::collections::{BTreeMap, BTreeSet};
use core::cmp::Reverse;

use glam::IVec2;
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};
use zoneline_model::prelude::*;

use super::baked::Side;
use super::outlines::{Line, Outline};

/// More would make each test of a point slower than a further polygon makes a route.
const MAX_CORNERS: usize = 12;

/// From one corner to the next.
type Edge = [[i32; 2]; 2];

/// Each corner comes with the side that starts there, and is moved by `offset`.
pub(super) fn fill(outline: &Outline, offset: IVec2) -> Vec<Vec<(IVec2, Side)>> {
    let lines = outline.lines();
    let mut polygons = triangles(&lines);
    let mut owners = owners_of(&polygons);
    let is_inner = |&&[from, to]: &&Edge| from < to && owners.contains_key(&[to, from]);
    let mut inner: Vec<_> = owners.keys().filter(is_inner).copied().collect();
    inner.sort_by_key(|&[from, to]| Reverse(IVec2::from(from).distance_squared(to.into())));
    for [from, to] in inner {
        let (one, other) = (owners[&[from, to]], owners[&[to, from]]);
        if let Some(whole) = merged([&polygons[one], &polygons[other]], [from.into(), to.into()]) {
            owners.extend(edges(&whole).map(|edge| (edge, one)));
            (polygons[one], polygons[other]) = (whole, Vec::new());
        }
    }
    polygons.retain(|corners| !corners.is_empty());

    let seams = lines.iter().filter(|line| line.is_seam);
    let seams: BTreeSet<Edge> = seams.map(|line| line.ends.map(Into::into)).collect();
    let owners = owners_of(&polygons);
    let side = |[from, to]: Edge| match owners.get(&[to, from]) {
        Some(&other) => Side::Inner(other as u32),
        None if seams.contains(&[from, to]) => Side::Seam,
        None => Side::Wall,
    };
    let corner = |edge: Edge| (IVec2::from(edge[0]) + offset, side(edge));
    polygons.iter().map(|corners| edges(corners).map(corner).collect()).collect()
}

fn edges(corners: &[IVec2]) -> impl Iterator<Item = Edge> {
    corners
        .iter()
        .zip(corners.iter().cycle().skip(1))
        .map(|(from, to)| [from.to_array(), to.to_array()])
}

fn owners_of(polygons: &[Vec<IVec2>]) -> BTreeMap<Edge, usize> {
    let all = polygons.iter().enumerate();
    all.flat_map(|(index, corners)| edges(corners).map(move |edge| (edge, index))).collect()
}

/// Their corners go anticlockwise.
fn triangles(lines: &[Line<'_>]) -> Vec<Vec<IVec2>> {
    let mut mesh = ConstrainedDelaunayTriangulation::<Point2<f64>>::new();
    let mut insert = |at: IVec2| mesh.insert(Point2::new(at.x.into(), at.y.into())).ok();
    let ends: Vec<_> =
        lines.iter().filter_map(|line| insert(line.ends[0]).zip(insert(line.ends[1]))).collect();
    ends.into_iter().for_each(|(from, to)| drop(mesh.try_add_constraint(from, to)));
    let faces = mesh
        .inner_faces()
        .map(|face| face.positions().map(|at| IVec2::new(at.x as i32, at.y as i32)));
    faces.filter(|&[a, b, c]| encloses(lines, a + b + c)).map(Vec::from).collect()
}

/// `tripled` is three times the point, which keeps a triangle's centre in whole numbers.
fn encloses(lines: &[Line<'_>], tripled: IVec2) -> bool {
    let turns = lines.iter().map(|line| {
        let [from, to] = line.ends.map(|end| end * 3 - tripled);
        match (from.y <= 0, to.y <= 0) {
            (true, false) => i32::from(from.perp_dot(to) > 0),
            (false, true) => -i32::from(from.perp_dot(to) < 0),
            _ => 0,
        }
    });
    turns.sum::<i32>() > 0
}

/// The two as one, if that is convex. The first has the edge between them, and the second its reverse.
fn merged([one, other]: [&[IVec2]; 2], [from, to]: [IVec2; 2]) -> Option<Vec<IVec2>> {
    let onwards = |corners: &[IVec2], start: IVec2| {
        let ring = corners.iter().cycle().take(2 * corners.len()).skip_while(|&&it| it != start);
        ring.take(corners.len() - 1).copied().collect::<Vec<_>>()
    };
    let whole = [onwards(one, to), onwards(other, from)].concat();
    let count = whole.len();
    let is_convex_at = |index: usize| {
        let before = whole[index] - whole[(index + count - 1) % count];
        let after = whole[(index + 1) % count] - whole[index];
        (before.perp_dot(after), before.dot(after)) > (0, 0)
    };
    (count <= MAX_CORNERS && is_convex_at(0) && is_convex_at(one.len() - 1)).then_some(whole)
}
