//! What blocks sight: the level's own triangles, in a tree of boxes.

use zoneline_model::Vec3;
use zoneline_model::prelude::*;

use crate::bake::Triangle;

const LEAF_TRIANGLES: usize = 6;
/// Triangles overlap by this share, so that no line slips between two.
const OVERLAP: f32 = 1e-4;

#[derive(Clone, Copy)]
pub(super) struct Hit {
    /// How much of the path lies before it.
    pub(super) share: f32,
    pub(super) is_from_behind: bool,
    /// The triangle is a wall, and no slope.
    pub(super) is_upright: bool,
}

pub(super) struct Solids {
    /// Each box has a range of them, and its two halves have the halves of that.
    triangles: Vec<Triangle>,
    /// The halves of the one at `n` are at `2n + 1` and `2n + 2`.
    boxes: Vec<[Vec3; 2]>,
}

impl Solids {
    pub(super) fn new(mut triangles: Vec<Triangle>) -> Self {
        let leaves = triangles.len().div_ceil(LEAF_TRIANGLES).next_power_of_two();
        let mut boxes = vec![[Vec3::ZERO; 2]; 2 * leaves];
        sort(&mut triangles, &mut boxes, 0);
        Self { triangles, boxes }
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.triangles[..]) + size_of_val(&self.boxes[..])
    }

    /// The first triangle that `path` meets.
    pub(super) fn hit(&self, from: Vec3, path: Vec3) -> Option<Hit> {
        self.hit_within(0, &self.triangles, from, path)
    }

    fn hit_within(&self, index: usize, own: &[Triangle], from: Vec3, path: Vec3) -> Option<Hit> {
        let first = |one: Hit, other: Hit| if other.share < one.share { other } else { one };
        share_to_box(self.boxes[index], from, path)?;
        if own.len() <= LEAF_TRIANGLES {
            return own.iter().filter_map(|it| hit_on(it, from, path)).reduce(first);
        }
        let halves = <[_; 2]>::from(own.split_at(own.len() / 2));
        let hits = (2 * index + 1..)
            .zip(halves)
            .filter_map(|(at, half)| self.hit_within(at, half, from, path));
        hits.reduce(first)
    }
}

fn sort(own: &mut [Triangle], boxes: &mut [[Vec3; 2]], index: usize) {
    let around = |[min, max]: [Vec3; 2], point: Vec3| [min.min(point), max.max(point)];
    let nothing = [Vec3::MAX, Vec3::MIN];
    if own.len() <= LEAF_TRIANGLES {
        let [min, max] = own.iter().flatten().copied().fold(nothing, around);
        boxes[index] = [min - 0.01, max + 0.01];
        return;
    }
    let [min, max] = own.iter().map(|it| it[0] + it[1] + it[2]).fold(nothing, around);
    let (axis, middle) = ((max - min).max_position(), own.len() / 2);
    let place = |it: &Triangle| it[0][axis] + it[1][axis] + it[2][axis];
    own.select_nth_unstable_by(middle, |a, b| place(a).total_cmp(&place(b)));
    let (low, high) = own.split_at_mut(middle);
    sort(low, boxes, 2 * index + 1);
    sort(high, boxes, 2 * index + 2);
    boxes[index] = boxes[2 * index + 2].into_iter().fold(boxes[2 * index + 1], around);
}

pub(super) fn share_to_box([min, max]: [Vec3; 2], from: Vec3, path: Vec3) -> Option<f32> {
    // A path with no length along an axis has an infinite share there, or none at all.
    let path = Vec3::select(path.cmpeq(Vec3::ZERO), Vec3::splat(1e-20), path);
    let (low, high) = ((min - from) / path, (max - from) / path);
    let enters = low.min(high).max_element().max(0.0);
    (enters <= low.max(high).min_element().min(1.0)).then_some(enters)
}

/// From either side.
fn hit_on(&[a, b, c]: &Triangle, from: Vec3, path: Vec3) -> Option<Hit> {
    let (one, other, offset) = (b - a, c - a, from - a);
    let (across, around) = (path.cross(other), offset.cross(one));
    let scale = 1.0 / one.dot(across);
    let (u, v, share) =
        (offset.dot(across) * scale, path.dot(around) * scale, other.dot(around) * scale);
    let is_inside = u >= -OVERLAP && v >= -OVERLAP && u + v <= 1.0 + OVERLAP;
    (is_inside && (0.0..=1.0).contains(&share)).then(|| {
        let is_upright = one.cross(other).normalize_or_zero().z.abs() < 0.2;
        Hit { share, is_from_behind: scale < 0.0, is_upright }
    })
}
