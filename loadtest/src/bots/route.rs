//! Finding a way through the walls that the server described.

use pathfinding::prelude::astar;
use zoneline_client::Mirror;

/// Lines keep this far from walls, since a bot turns a little off its last waypoint.
const CLEARANCE: f32 = 0.4;
const PROBE_STEP: f32 = 0.25;

type Point = [f32; 2];

/// Waypoints from `from` to `to`, the first one last. Empty if there is no way.
pub(super) fn find(mirror: &Mirror, from: Point, to: Point) -> Vec<Point> {
    let tile = |[x, y]: Point| (x.floor() as i32, y.floor() as i32);
    let centre = |(x, y): (i32, i32)| [x as f32 + 0.5, y as f32 + 0.5];
    let goal = tile(to);
    let neighbours = |&(x, y): &(i32, i32)| {
        let beside = [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)].into_iter();
        beside.filter(|&next| mirror.is_open(centre(next))).map(|next| (next, 1))
    };
    let estimate = |&(x, y): &(i32, i32)| x.abs_diff(goal.0) + y.abs_diff(goal.1);
    let Some((tiles, _)) = astar(&tile(from), neighbours, estimate, |&at| at == goal) else {
        return Vec::new();
    };

    let mut waypoints = vec![to];
    let mut points = tiles.into_iter().rev().map(centre).peekable();
    while let Some(point) = points.next() {
        let can_skip = points
            .peek()
            .is_some_and(|&next| is_clear(mirror, waypoints[waypoints.len() - 1], next));
        if !can_skip && point != waypoints[waypoints.len() - 1] {
            waypoints.push(point);
        }
    }
    waypoints
}

fn is_clear(mirror: &Mirror, [x, y]: Point, to: Point) -> bool {
    let (dx, dy) = (to[0] - x, to[1] - y);
    let steps = (dx.hypot(dy) / PROBE_STEP) as u32 + 1;
    let corners = [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)];
    (0..=steps).map(|step| step as f32 / steps as f32).all(|share| {
        corners.iter().all(|(sx, sy)| {
            mirror.is_open([x + dx * share + sx * CLEARANCE, y + dy * share + sy * CLEARANCE])
        })
    })
}
