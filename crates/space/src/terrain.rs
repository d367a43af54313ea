//! The one set of questions that the game asks of its ground.

use zoneline_model::prelude::*;
use zoneline_model::{Block, Rect, Spot, Vec2, Vec3};

use crate::answers::{Effort, Step, TooLong, Waypoint};
use crate::level::Level;
use crate::tiles::Tiles;

/// How far beside a door on tiles a body is put.
const DOOR_GAP: f32 = 0.05;

/// On tiles, every height is 0.
#[derive(Clone)]
pub enum Terrain {
    Tiles(Tiles),
    Level(Level),
}

impl Terrain {
    pub fn bounds(&self) -> Rect {
        match self {
            Self::Tiles(tiles) => tiles.bounds,
            Self::Level(level) => level.bounds(),
        }
    }

    pub fn tiles(&self) -> Option<&Tiles> {
        if let Self::Tiles(tiles) = self { Some(tiles) } else { None }
    }

    pub fn level(&self) -> Option<&Level> {
        if let Self::Level(level) = self { Some(level) } else { None }
    }

    /// A copy that shares the ground, and has these doors shut.
    pub fn with_doors_shut(&self, doors: &[Block]) -> Self {
        match self {
            Self::Tiles(tiles) => {
                Self::Tiles(tiles.with_barriers(doors.iter().map(|door| door.area).collect()))
            }
            Self::Level(level) => Self::Level(level.with_doors_shut(doors)),
        }
    }

    /// Where a body stands who is put at `spot`.
    pub fn floor(&self, spot: impl Into<Spot>) -> Option<Vec3> {
        self.floor_for(spot.into(), None)
    }

    /// Likewise, for one who comes from the height `own`.
    pub fn floor_for(&self, spot: Spot, own: Option<f32>) -> Option<Vec3> {
        match self {
            Self::Tiles(tiles) => tiles.is_open(spot.flat()).then(|| spot.flat().extend(0.0)),
            Self::Level(level) => level.floor(spot, own),
        }
    }

    /// Every floor at a point of the ground plane.
    pub fn floors(&self, point: Vec2) -> Vec<Vec3> {
        match self {
            Self::Tiles(_) => self.floor(point).into_iter().collect(),
            Self::Level(level) => level.floors(point),
        }
    }

    /// Whether a body can stand just there.
    pub fn is_open(&self, point: Vec3) -> bool {
        match self {
            Self::Tiles(tiles) => tiles.is_open(point.truncate()),
            Self::Level(level) => level.is_open(point),
        }
    }

    /// Whether both points are open, and a route leads from the first to the second while all
    /// doors are open.
    pub fn is_connected(&self, from: Vec3, to: Vec3) -> bool {
        match self {
            Self::Tiles(tiles) => tiles.is_connected(from.truncate(), to.truncate()),
            Self::Level(level) => level.is_connected(from, to),
        }
    }

    /// How far a body gets that walks in a line from the open point `from`.
    pub fn step(&self, from: Vec3, to: Vec2) -> Step {
        match self {
            Self::Tiles(tiles) => {
                let stop = tiles.obstruction(from.truncate(), to);
                Step { end: stop.unwrap_or(to).extend(0.0), is_blocked: stop.is_some() }
            }
            Self::Level(level) => level.step(from, to),
        }
    }

    /// Whether a body can walk this line without brushing a wall.
    pub fn is_clear(&self, from: Vec3, to: Vec3) -> bool {
        match self {
            Self::Tiles(tiles) => tiles.is_clear(from.truncate(), to.truncate()),
            Self::Level(level) => level.is_clear(from, to),
        }
    }

    /// Where a look or a shot between bodies at these points is stopped, if it is.
    pub fn obstruction(&self, from: Vec3, to: Vec3) -> Option<Vec3> {
        match self {
            Self::Tiles(tiles) => {
                tiles.obstruction(from.truncate(), to.truncate()).map(|stop| stop.extend(0.0))
            }
            Self::Level(level) => level.obstruction(from, to),
        }
    }

    /// How far from a shut door it stops a body.
    pub fn door_gap(&self) -> f32 {
        self.level().map_or(DOOR_GAP, Level::margin)
    }

    /// The nearest open point for one on whom `door` has shut.
    pub fn step_aside(&self, here: Vec3, door: Rect) -> Option<Vec3> {
        if let Self::Level(level) = self {
            return level.step_aside(here);
        }
        let (before, behind) = (door.min - DOOR_GAP, door.max + DOOR_GAP);
        let sides = [
            here.with_x(before.x),
            here.with_x(behind.x),
            here.with_y(before.y),
            here.with_y(behind.y),
        ];
        let open = sides.into_iter().filter(|&side| self.is_open(side));
        open.min_by(|a, b| a.distance(here).total_cmp(&b.distance(here)))
    }

    /// Waypoints from `from`, the first one last. A long route on tiles comes in legs: it then
    /// ends short of `to`, and is to be asked for again from there.
    pub fn find_path(
        &self,
        from: Vec3,
        to: Vec3,
        effort: Effort,
    ) -> Result<Option<Vec<Waypoint>>, TooLong> {
        match self {
            Self::Tiles(tiles) => {
                let points = tiles.find_path(from.truncate(), to.truncate(), effort)?;
                let on_foot = |point: Vec2| Waypoint::on_foot(point.extend(0.0));
                Ok(points.map(|points| points.into_iter().map(on_foot).collect()))
            }
            Self::Level(level) => level.find_path(from, to, effort),
        }
    }

    /// The whole way that a body walks, from `from` on, with the rises and falls of the ground.
    pub fn trace_route(&self, from: Vec3, to: Vec3) -> Option<Vec<Vec3>> {
        let mut points = vec![from];
        loop {
            let leg = self.find_path(points[points.len() - 1], to, Effort::Full).ok()??;
            for waypoint in leg.iter().rev() {
                if let Some(level) = self.level().filter(|_| !waypoint.is_over_a_link) {
                    points.extend(level.bends(points[points.len() - 1], waypoint.at));
                }
                points.push(waypoint.at);
            }
            if leg[0].at == to {
                return Some(points);
            }
        }
    }
}
