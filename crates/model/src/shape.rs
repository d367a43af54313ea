//! Rectangles, and the outlines of map objects.

use glam::Vec2;

use crate::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    pub min: Vec2,
    pub max: Vec2,
}

impl Rect {
    pub fn centred(centre: Vec2, size: Vec2) -> Self {
        Self { min: centre - size / 2.0, max: centre + size / 2.0 }
    }

    pub fn size(&self) -> Vec2 {
        self.max - self.min
    }

    pub fn centre(&self) -> Vec2 {
        (self.min + self.max) / 2.0
    }

    /// Includes the top and left edges only, as a tile does. False for NaN.
    pub fn contains(&self, point: Vec2) -> bool {
        point.cmpge(self.min).all() && point.cmplt(self.max).all()
    }

    pub fn corners(&self) -> Vec<Vec2> {
        let Self { min, max } = *self;
        vec![min, Vec2::new(max.x, min.y), max, Vec2::new(min.x, max.y)]
    }

    pub fn to_wire(self) -> zoneline_proto::Area {
        let size = self.size();
        zoneline_proto::Area { left: self.min.x, top: self.min.y, width: size.x, height: size.y }
    }
}

/// A polygon. One with no area, such as a point, contains nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    corners: Vec<Vec2>,
    pub bounds: Rect,
}

impl Shape {
    pub fn new(corners: Vec<Vec2>) -> Self {
        let min = corners.iter().copied().reduce(Vec2::min).unwrap_or_default();
        let max = corners.iter().copied().reduce(Vec2::max).unwrap_or_default();
        Self { corners, bounds: Rect { min, max } }
    }

    pub fn corners(&self) -> &[Vec2] {
        &self.corners
    }

    pub fn contains(&self, point: Vec2) -> bool {
        if !self.bounds.contains(point) {
            return false;
        }
        let edges = self.corners.iter().zip(self.corners.iter().cycle().skip(1));
        let crossings = edges.filter(|(a, b)| {
            (a.y > point.y) != (b.y > point.y)
                && point.x < a.x + (b.x - a.x) * (point.y - a.y) / (b.y - a.y)
        });
        crossings.count() % 2 == 1
    }
}
