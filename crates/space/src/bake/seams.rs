//! Joins the pieces of all tiles where their seams lie along each other at one height.

use alloc::collections::BTreeMap;

use glam::IVec2;
use zoneline_model::prelude::*;

use super::baked::{Baked, BakedPolygon, BakedTile, Piece, Side};
use super::heights::Heights;
use super::lattice::Lattice;

/// The side of a polygon, from its lower end to its higher one.
struct Seam<'a> {
    ends: [IVec2; 2],
    is_forward: bool,
    heights: &'a Heights,
    polygon: u32,
    side: usize,
}

/// By polygon and side: the ends of each stretch that it shares, and with which polygon.
type Shared = BTreeMap<(u32, usize), Vec<([IVec2; 2], u32)>>;

impl Seam<'_> {
    fn axis(&self) -> usize {
        usize::from(self.ends[0].x == self.ends[1].x)
    }

    /// Seams on one line have the same.
    fn line(&self) -> (usize, i32) {
        (self.axis(), self.ends[0][1 - self.axis()])
    }

    /// Of its own cell beside the stretch that starts at `point`.
    fn height_at(&self, point: IVec2) -> u16 {
        let is_before_the_line = self.is_forward == (self.axis() == 1);
        self.heights.of_cell(point - IVec2::AXES[1 - self.axis()] * i32::from(is_before_the_line))
    }
}

pub(super) fn join(lattice: Lattice, tiles: Vec<BakedTile>) -> Baked {
    let pieces = tiles.into_iter().flat_map(|tile| tile.0);
    let pieces: Vec<_> = pieces.filter(|piece| !piece.polygons.is_empty()).collect();
    let mut shared = shared_stretches(&pieces, lattice.climb);
    let mut baked = Baked { lattice, heights: Vec::new(), polygons: Vec::new() };
    for Piece { heights, doors, polygons } in pieces {
        let first = baked.polygons.len() as u32;
        for (number, sides) in (first..).zip(polygons) {
            let mut corners = Vec::new();
            for (index, &(start, side)) in sides.iter().enumerate() {
                let (mut at, end) = (start, sides[(index + 1) % sides.len()].0);
                let along = |point: IVec2| (point - start).dot((end - start).signum());
                let mut stretches = shared.remove(&(number, index)).unwrap_or_default();
                stretches.iter_mut().for_each(|(ends, _)| ends.sort_by_key(|&end| along(end)));
                stretches.sort_by_key(|(ends, _)| along(ends[0]));
                for ([from, to], other) in stretches {
                    if along(from) >= along(at) {
                        corners.extend((from != at).then_some((at, None)));
                        corners.push((from, Some(other)));
                        at = to;
                    }
                }
                let beyond = if let Side::Inner(other) = side { Some(first + other) } else { None };
                corners.extend((at != end).then_some((at, beyond)));
            }
            baked.polygons.push(BakedPolygon {
                heights: baked.heights.len() as u32,
                doors,
                corners,
            });
        }
        baked.heights.push(heights);
    }
    baked
}

fn shared_stretches(pieces: &[Piece], climb: u16) -> Shared {
    let mut seams = Vec::new();
    let polygons =
        pieces.iter().flat_map(|it| it.polygons.iter().map(|sides| (&it.heights, sides)));
    for (polygon, (heights, sides)) in (0..).zip(polygons) {
        for (side, &(start, _)) in sides.iter().enumerate().filter(|(_, it)| it.1 == Side::Seam) {
            let end = sides[(side + 1) % sides.len()].0;
            let (ends, is_forward) = ([start.min(end), start.max(end)], start.min(end) == start);
            seams.push(Seam { ends, is_forward, heights, polygon, side });
        }
    }
    seams.sort_by_key(|seam| (seam.line(), seam.ends[0][seam.axis()]));
    let mut shared = Shared::new();
    for (index, one) in seams.iter().enumerate() {
        let overlaps = |other: &&Seam<'_>| {
            other.line() == one.line() && other.ends[0][one.axis()] < one.ends[1][one.axis()]
        };
        for other in seams[index + 1..].iter().take_while(overlaps) {
            let ends = [other.ends[0], one.ends[1].min(other.ends[1])];
            // Two tiles may round one height apart.
            let rise = one.height_at(ends[0]).abs_diff(other.height_at(ends[0]));
            if one.is_forward != other.is_forward && rise <= climb + 1 {
                shared.entry((one.polygon, one.side)).or_default().push((ends, other.polygon));
                shared.entry((other.polygon, other.side)).or_default().push((ends, one.polygon));
            }
        }
    }
    shared
}
