//! Rectangles, and the outlines of map objects.

use glam::{Vec2, Vec3};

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

/// A rectangle between two heights.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Block {
    pub area: Rect,
    pub heights: [f32; 2],
}

impl Block {
    /// Its lowest corner and its highest.
    pub fn ends(&self) -> [Vec3; 2] {
        [self.area.min.extend(self.heights[0]), self.area.max.extend(self.heights[1])]
    }
}

/// A polygon between two heights. One with no area, such as a point, contains nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    corners: Vec<Vec2>,
    pub bounds: Rect,
    /// Both 0 on tiles.
    pub heights: [f32; 2],
    /// On a level, the floor nearest to its middle.
    pub centre: Vec3,
}

impl Shape {
    pub fn new(corners: Vec<Vec2>) -> Self {
        let min = corners.iter().copied().reduce(Vec2::min).unwrap_or_default();
        let max = corners.iter().copied().reduce(Vec2::max).unwrap_or_default();
        let bounds = Rect { min, max };
        Self { corners, bounds, heights: [0.0; 2], centre: bounds.centre().extend(0.0) }
    }

    pub fn point(centre: Vec3) -> Self {
        Self { heights: [centre.z; 2], centre, ..Self::new(vec![centre.truncate()]) }
    }

    /// With the same heights and centre.
    pub fn redrawn_as(&self, area: Rect) -> Self {
        Self { corners: area.corners(), bounds: area, ..*self }
    }

    /// Nobody could step on a point or a hairline.
    pub fn roomy(&self) -> Self {
        match self.bounds.size() {
            size if size.min_element() >= 0.5 => self.clone(),
            size => self.redrawn_as(Rect::centred(self.bounds.centre(), size.max(Vec2::ONE))),
        }
    }

    pub fn block(&self) -> Block {
        Block { area: self.bounds, heights: self.heights }
    }

    pub fn corners(&self) -> &[Vec2] {
        &self.corners
    }

    pub fn contains(&self, point: Vec3) -> bool {
        self.covers(point.truncate()) && (self.heights[0]..=self.heights[1]).contains(&point.z)
    }

    /// As seen from above.
    pub fn covers(&self, point: Vec2) -> bool {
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
