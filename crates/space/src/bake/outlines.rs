//! The edge of a layer and of its holes, as few straight lines that never touch each other.

use glam::IVec2;
use zoneline_model::prelude::*;

use super::floors::{SIDE, column_of};
use super::layers::Layer;

/// How far a line may stray from the cells. Less than the two that a body keeps from any wall.
const TOLERANCE: f32 = 1.3;
/// Along each side of a cell, anticlockwise, and where that side starts.
const DIRECTIONS: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
const STARTS: [IVec2; 4] = [IVec2::ZERO, IVec2::X, IVec2::ONE, IVec2::Y];

/// The floor is to its left.
pub(super) struct Line<'a> {
    pub(super) ends: [IVec2; 2],
    /// The floor goes on to its right. A seam is never smoothed, so that both sides agree on it.
    pub(super) is_seam: bool,
    /// The corners that it stands for.
    skipped: &'a [Corner],
}

#[derive(Clone, Copy)]
struct Corner {
    at: IVec2,
    starts_a_seam: bool,
}

/// The corners of each ring, with the first again at its end.
pub(super) struct Outline(Vec<Vec<Corner>>);

pub(super) fn trace(layer: &Layer<'_>) -> Outline {
    let (mut traced, mut rings) = (vec![0u8; (SIDE * SIDE) as usize], Vec::new());
    for (cell, _) in layer.cells() {
        // Every ring has a side that runs along x.
        if traced[column_of(cell)] == 0 && !layer.has(cell - IVec2::Y) {
            rings.push(ring(layer, cell, &mut traced));
        }
    }
    Outline(rings)
}

fn ring(layer: &Layer<'_>, first: IVec2, traced: &mut [u8]) -> Vec<Corner> {
    let (mut cell, mut side, mut sides) = (first, 0, Vec::new());
    while sides.is_empty() || (cell, side) != (first, 0) {
        let (ahead, outward) = (DIRECTIONS[side], DIRECTIONS[(side + 3) % 4]);
        traced[column_of(cell)] |= u8::from(side == 0);
        sides.push((cell + STARTS[side], side, layer.goes_on(cell, outward)));
        (cell, side) = match (layer.has(cell + ahead), layer.has(cell + ahead + outward)) {
            (false, _) => (cell, (side + 1) % 4),
            (true, true) => (cell + ahead + outward, (side + 3) % 4),
            (true, false) => (cell + ahead, side),
        };
    }
    let before = sides.iter().cycle().skip(sides.len() - 1);
    let changes =
        sides.iter().zip(before).filter(|(own, before)| (own.1, own.2) != (before.1, before.2));
    let mut corners: Vec<_> =
        changes.map(|(&(at, _, starts_a_seam), _)| Corner { at, starts_a_seam }).collect();
    // The first corner is always kept, so it should be one that would be anyway.
    let rank = |it: &Corner| (!it.starts_a_seam, it.at.x + it.at.y);
    let start = (0..corners.len()).min_by_key(|&index| rank(&corners[index])).unwrap_or(0);
    corners.rotate_left(start);
    corners.push(corners[0]);
    corners
}

impl Outline {
    pub(super) fn lines(&self) -> Vec<Line<'_>> {
        let mut waiting = Vec::new();
        for ring in &self.0 {
            let is_fixed = |&at: &usize| {
                at == ring.len() - 1 || ring[at].starts_a_seam || ring[at - 1].starts_a_seam
            };
            let mut start = 0;
            for end in (1..ring.len()).filter(is_fixed) {
                let (ends, is_seam) = ([ring[start].at, ring[end].at], ring[start].starts_a_seam);
                waiting.push(Line { ends, is_seam, skipped: &ring[start + 1..end] });
                start = end;
            }
        }
        let mut lines = Vec::<Line<'_>>::new();
        while let Some(line) = waiting.pop() {
            let strays = line.farthest().is_some_and(|(_, gap)| gap > TOLERANCE);
            if strays || line.ends[0] == line.ends[1] {
                waiting.extend(line.halves().into_iter().flatten());
                continue;
            }
            // The cells' own sides never touch, so one of the two can be split.
            let Some(index) = lines.iter().position(|other| line.touches(other)) else {
                lines.push(line);
                continue;
            };
            if line.skipped.len() >= lines[index].skipped.len() {
                waiting.extend(line.halves().into_iter().flatten());
            } else {
                waiting
                    .extend(lines.swap_remove(index).halves().into_iter().flatten().chain([line]));
            }
        }
        lines
    }
}

impl<'a> Line<'a> {
    /// Which of the skipped corners is farthest from it, and by how much.
    fn farthest(&self) -> Option<(usize, f32)> {
        let [from, to] = self.ends.map(|end| end.as_vec2());
        let gap = |corner: &Corner| {
            let offset = corner.at.as_vec2() - from;
            let share = offset.dot(to - from) / from.distance_squared(to).max(1.0);
            offset.distance((to - from) * share.clamp(0.0, 1.0))
        };
        self.skipped.iter().map(gap).enumerate().max_by(|a, b| a.1.total_cmp(&b.1))
    }

    fn halves(&self) -> Option<[Self; 2]> {
        let (index, _) = self.farthest()?;
        let ([from, to], middle, skipped) = (self.ends, self.skipped[index].at, self.skipped);
        Some([
            Self { ends: [from, middle], is_seam: false, skipped: &skipped[..index] },
            Self { ends: [middle, to], is_seam: false, skipped: &skipped[index + 1..] },
        ])
    }

    /// Whether they have more in common than an end.
    fn touches(&self, other: &Self) -> bool {
        let ([a, b], [c, d]) = (self.ends, other.ends);
        if a.min(b).cmpgt(c.max(d)).any() || c.min(d).cmpgt(a.max(b)).any() {
            return false;
        }
        let side =
            |from: IVec2, to: IVec2, point: IVec2| (to - from).perp_dot(point - from).signum();
        let is_within = |from: IVec2, to: IVec2, point: IVec2| {
            side(from, to, point) == 0 && (point - from).dot(point - to) < 0
        };
        (side(a, b, c) * side(a, b, d) < 0 && side(c, d, a) * side(c, d, b) < 0)
            || [(a, b, c), (a, b, d), (c, d, a), (c, d, b)]
                .into_iter()
                .any(|(from, to, point)| is_within(from, to, point))
            || [a, b] == [c, d]
            || [a, b] == [d, c]
    }
}
