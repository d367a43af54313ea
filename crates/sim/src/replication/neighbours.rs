//! Who is within a radius. A crowded cell that lies wholly inside is taken at one stroke.

use core::ops::Range;

use zoneline_model::prelude::*;
use zoneline_model::{EntityId, Vec2};

use super::id_set::IdSet;
use crate::scene::Grid;

/// Fewer than this are as quickly checked one by one.
const SMALLEST_CROWD: usize = 32;

#[derive(Clone, Default)]
pub(super) struct Neighbours {
    grid: Grid,
    /// In the order of the grid's entries.
    crowds: Vec<Crowd>,
    words: usize,
}

#[derive(Clone)]
struct Crowd {
    entries: Range<usize>,
    corners: [Vec2; 2],
    members: IdSet,
}

impl Neighbours {
    pub(super) fn follow(&mut self, grid: &Grid, words: usize) {
        self.grid.copy_from(grid);
        self.words = words;
        self.crowds.clear();
        // A set is then never much larger than the list that it stands for.
        let smallest = SMALLEST_CROWD.max(words / 4);
        for entries in grid.cells().filter(|cell| cell.len() >= smallest) {
            let (mut members, mut corners) = (IdSet::default(), [Vec2::MAX, Vec2::MIN]);
            members.reset(words);
            for &(id, position) in &grid.entries()[entries.clone()] {
                members.insert(id.number());
                corners = [corners[0].min(position), corners[1].max(position)];
            }
            self.crowds.push(Crowd { entries, corners, members });
        }
    }

    /// Some of those found may have gone since the grid was built.
    pub(super) fn find(&self, centre: Vec2, radius: f32, found: &mut IdSet) {
        found.reset(self.words);
        let is_near = |point: Vec2| point.distance_squared(centre) <= radius * radius;
        let check_each = |entries: &[(EntityId, Vec2)], found: &mut IdSet| {
            entries.iter().for_each(|&(id, at)| found.insert_if(id.number(), is_near(at)));
        };
        for Range { mut start, end } in self.grid.rows_around(centre, radius) {
            let first = self.crowds.partition_point(|crowd| crowd.entries.start < start);
            for crowd in self.crowds[first..].iter().take_while(|crowd| crowd.entries.end <= end) {
                let [min, max] = crowd.corners;
                let farthest = Vec2::select((centre - min).cmpgt(max - centre), min, max);
                if is_near(farthest) {
                    found.combine(&crowd.members, |found, members| found | members);
                } else if is_near(centre.max(min).min(max)) {
                    continue;
                }
                check_each(&self.grid.entries()[start..crowd.entries.start], found);
                start = crowd.entries.end;
            }
            check_each(&self.grid.entries()[start..end], found);
        }
    }
}
