//! A point that may leave its floor open.

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};
use zoneline_proto::Point;

/// A point in a zone. Make one from `[x, y]` or `[x, y, z]`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[allow(missing_docs)]
pub struct Spot {
    pub x: f32,
    pub y: f32,
    /// On a level it picks the nearest floor. Without it, that is the floor nearest to whoever
    /// goes there, or else the floor that belongs to the largest walkable part.
    pub z: Option<f32>,
}

impl Spot {
    #[doc(hidden)]
    pub fn flat(self) -> Vec2 {
        Vec2::new(self.x, self.y)
    }

    /// Without a height of its own, only the ground plane counts.
    #[doc(hidden)]
    pub fn distance(self, point: Vec3) -> f32 {
        self.flat().extend(self.z.unwrap_or(point.z)).distance(point)
    }
}

impl From<[f32; 2]> for Spot {
    fn from([x, y]: [f32; 2]) -> Self {
        Self { x, y, z: None }
    }
}

impl From<[f32; 3]> for Spot {
    fn from([x, y, z]: [f32; 3]) -> Self {
        Self { x, y, z: Some(z) }
    }
}

#[doc(hidden)]
impl From<Vec2> for Spot {
    fn from(point: Vec2) -> Self {
        point.to_array().into()
    }
}

#[doc(hidden)]
impl From<Vec3> for Spot {
    fn from(point: Vec3) -> Self {
        point.to_array().into()
    }
}

impl From<Point> for Spot {
    fn from(Point { x, y, z }: Point) -> Self {
        Self { x, y, z }
    }
}

impl From<Spot> for Point {
    fn from(Spot { x, y, z }: Spot) -> Self {
        Self { x, y, z }
    }
}
