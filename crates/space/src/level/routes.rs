//! The shortest route over a navmesh, as seen from above.
//!
//! It is A* over what can be seen in a straight line: cones that spread from polygon to polygon,
//! and start anew in the shadow of each corner that they pass. A cone's sides run through corners,
//! which are whole numbers, so no rounding decides which side of it a corner is on.

use alloc::collections::BinaryHeap;
use core::cmp::Reverse;

use glam::DVec2;
use zoneline_model::prelude::*;

use super::islands::Islands;
use super::mesh::{Edge, Foot, Mesh, NONE};
use super::walking::Walker;
use crate::answers::{TooLong, Waypoint};

/// Where a route begins, turns, or lands.
#[derive(Clone, Copy)]
struct Root {
    foot: Foot,
    cost: f64,
    before: u32,
    is_over_a_link: bool,
}

/// The directions from its right side anticlockwise to its left one.
#[derive(Clone, Copy)]
struct Cone {
    right: DVec2,
    left: DVec2,
}

#[derive(Clone, Copy)]
enum Task {
    /// Look through this edge.
    Through(u32, Cone),
    /// Look round the corner at which this wall starts.
    Round(u32, Cone),
    /// Look all around.
    Land,
    Arrive,
}

pub(super) struct Search<'a> {
    walker: Walker<'a>,
    mesh: &'a Mesh,
    islands: &'a Islands,
    goal: Foot,
    roots: Vec<Root>,
    /// Each with its root.
    tasks: Vec<(u32, Task)>,
    /// An estimate above the index of its task.
    open: BinaryHeap<Reverse<u64>>,
    /// The least known cost to each pivot, and then to the end of each link.
    best: Vec<f32>,
}

impl<'a> Search<'a> {
    pub(super) fn new(walker: Walker<'a>, islands: &'a Islands, goal: Foot) -> Self {
        let mesh = walker.mesh;
        Self {
            walker,
            mesh,
            islands,
            goal: mesh.inside(goal),
            roots: Vec::with_capacity(128),
            tasks: Vec::with_capacity(512),
            open: BinaryHeap::with_capacity(128),
            best: vec![f32::MAX; mesh.pivots + islands.crossings.len()],
        }
    }

    /// The waypoints before the goal, the first one last.
    pub(super) fn run(
        mut self,
        start: Foot,
        most_tasks: usize,
    ) -> Result<Option<Vec<Waypoint>>, TooLong> {
        let foot = self.mesh.inside(start);
        self.add_root(Root { foot, cost: 0.0, before: NONE, is_over_a_link: false }, Task::Land);
        while let Some(Reverse(entry)) = self.open.pop() {
            if self.tasks.len() > most_tasks {
                return Err(TooLong);
            }
            let (root, task) = self.tasks[entry as u32 as usize];
            let Root { foot, cost, .. } = self.roots[root as usize];
            match task {
                Task::Arrive => return Ok(Some(self.waypoints(root))),
                Task::Land => self.spread(root, foot.polygon, None),
                Task::Through(edge, cone) => {
                    self.spread(root, self.mesh.edge(edge).beyond, Some(cone))
                }
                Task::Round(wall, _)
                    if cost as f32 > self.best[self.mesh.edge(wall).pivot as usize] => {}
                Task::Round(wall, cone) => {
                    let (mesh, walker) = (self.mesh, self.walker);
                    for edge in mesh.fan(wall, |edge| walker.is_open(edge)) {
                        self.spread(root, mesh.edge(edge).polygon, Some(cone));
                    }
                }
            }
        }
        Ok(None)
    }

    /// While a cone has only one way to go, it goes on without a turn in the queue.
    fn spread(&mut self, root: u32, mut polygon: u32, mut cone: Option<Cone>) {
        let (mesh, from) = (self.mesh, self.roots[root as usize].foot.at);
        loop {
            self.see_targets(root, polygon, cone);
            let (mut last, mut count) = (None, 0);
            for (index, edge) in (mesh.polygon(polygon).edges.start..).zip(mesh.edges_of(polygon)) {
                let (start, end) = (edge.start - from, edge.end - from);
                if edge.pivot != NONE && cone.is_none_or(|cone| cone.has(start)) {
                    self.see_corner(root, index);
                }
                if start.perp_dot(end) <= 0.0 || !self.is_worth_crossing(edge) {
                    continue;
                }
                let whole = Cone { right: start, left: end };
                if let Some(part) = cone.map_or(Some(whole), |cone| cone.shared_with(whole)) {
                    last.replace((index, part)).into_iter().for_each(|it| self.add_cone(root, it));
                    count += 1;
                }
            }
            match last {
                Some((edge, part)) if count == 1 => {
                    (polygon, cone) = (mesh.edge(edge).beyond, Some(part))
                }
                _ => return last.into_iter().for_each(|it| self.add_cone(root, it)),
            }
        }
    }

    fn is_worth_crossing(&self, edge: &Edge) -> bool {
        self.walker.is_open(edge)
            && (!self.mesh.polygon(edge.beyond).is_dead_end
                || edge.beyond == self.goal.polygon
                || self.islands.crossings_from(edge.beyond).next().is_some())
    }

    /// The goal, and the links.
    fn see_targets(&mut self, root: u32, polygon: u32, cone: Option<Cone>) {
        let (mesh, Root { foot: from, cost, .. }) = (self.mesh, self.roots[root as usize]);
        let is_seen = |target: DVec2| cone.is_none_or(|cone| cone.has(target - from.at));
        if polygon == self.goal.polygon && is_seen(self.goal.at) {
            self.add(root, Task::Arrive, cost + from.at.distance(self.goal.at));
        }
        for (index, link) in self.islands.crossings_from(polygon) {
            let (start, end) = (mesh.inside(link.from), mesh.inside(link.to));
            let at_start = cost + from.at.distance(start.at);
            let at_end = at_start + mesh.cells(mesh.place(start).distance(mesh.place(end)));
            let best = &mut self.best[mesh.pivots + index];
            if is_seen(start.at) && link.is_open(self.walker) && (at_end as f32) < *best {
                *best = at_end as f32;
                self.roots.push(Root {
                    foot: start,
                    cost: at_start,
                    before: root,
                    is_over_a_link: false,
                });
                let before = self.roots.len() as u32 - 1;
                self.add_root(
                    Root { foot: end, cost: at_end, before, is_over_a_link: true },
                    Task::Land,
                );
            }
        }
    }

    /// A route turns at a corner only towards the wall, into what the wall hid.
    fn see_corner(&mut self, root: u32, edge: u32) {
        let (mesh, walker, from) = (self.mesh, self.walker, self.roots[root as usize]);
        let Edge { start: at, polygon, pivot, .. } = *mesh.edge(edge);
        let ahead = at - from.foot.at;
        let cost = from.cost + ahead.length();
        if cost as f32 >= self.best[pivot as usize] || ahead == DVec2::ZERO {
            return;
        }
        let is_open = |edge: &Edge| walker.is_open(edge);
        let Some(wall) = mesh.wall_from(edge, is_open) else { return };
        let Some([out, back]) = mesh.jut(wall, is_open) else { return };
        self.best[pivot as usize] = cost as f32;
        let shadow = match (ahead.perp_dot(out), ahead.perp_dot(back)) {
            (far, near) if far >= 0.0 && near > 0.0 => Cone { right: ahead, left: back },
            (near, far) if far <= 0.0 && near < 0.0 => Cone { right: out, left: ahead },
            _ => return,
        };
        let turn = Root { foot: Foot { polygon, at }, cost, before: root, is_over_a_link: false };
        self.add_root(turn, Task::Round(wall, shadow));
    }

    fn add_root(&mut self, root: Root, task: Task) {
        self.roots.push(root);
        self.add(
            self.roots.len() as u32 - 1,
            task,
            root.cost + self.goal.at.distance(root.foot.at),
        );
    }

    /// Its estimate is the shortest line from the root to the goal that touches what it sees of the edge.
    fn add_cone(&mut self, root: u32, (edge, cone): (u32, Cone)) {
        let (own, Root { foot, cost, .. }) = (self.mesh.edge(edge), self.roots[root as usize]);
        let (path, inside) = (own.end - own.start, own.side(self.goal.at).max(0.0));
        let beyond = self.goal.at - path.perp() * (2.0 * inside / path.length_squared()) - foot.at;
        let by_way_of = |side: DVec2| {
            let touch = side * ((own.start - foot.at).perp_dot(path) / side.perp_dot(path));
            touch.length() + beyond.distance(touch)
        };
        let left = match () {
            () if cone.right.perp_dot(beyond) < 0.0 => by_way_of(cone.right),
            () if beyond.perp_dot(cone.left) < 0.0 => by_way_of(cone.left),
            () => beyond.length(),
        };
        self.add(root, Task::Through(edge, cone), cost + left);
    }

    fn add(&mut self, root: u32, task: Task, estimate: f64) {
        self.open
            .push(Reverse(u64::from((estimate as f32).to_bits()) << 32 | self.tasks.len() as u64));
        self.tasks.push((root, task));
    }

    fn waypoints(&self, last: u32) -> Vec<Waypoint> {
        let back = core::iter::successors(self.roots.get(last as usize), |it| {
            self.roots.get(it.before as usize)
        });
        let turns = back.filter(|root| root.before != NONE);
        turns
            .map(|it| Waypoint {
                at: self.mesh.place(self.mesh.inside(it.foot)),
                is_over_a_link: it.is_over_a_link,
            })
            .collect()
    }
}

impl Cone {
    fn has(self, direction: DVec2) -> bool {
        self.right.perp_dot(direction) >= 0.0 && direction.perp_dot(self.left) >= 0.0
    }

    /// `None` too if that is only a line.
    fn shared_with(self, other: Self) -> Option<Self> {
        let inner = |own: DVec2, theirs: DVec2| {
            if self.has(theirs) { Some(theirs) } else { other.has(own).then_some(own) }
        };
        let (right, left) = (inner(self.right, other.right)?, inner(self.left, other.left)?);
        (right.perp_dot(left) > 0.0).then_some(Self { right, left })
    }
}
