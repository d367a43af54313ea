//! Finding the tiles of a way around walls, with as little work as it takes.

use glam::IVec2;
use once_cell::race::OnceBox;
use zoneline_model::prelude::*;

use super::grid::Grid;
use super::patches::Patches;
use super::search::search;
use crate::answers::{Effort, TooLong};

/// Up to this many tiles, a route is the shortest there is.
const EXACT_TILES: usize = 6000;
/// On a map of no more than this, it always is.
const SMALL_MAP_TILES: usize = 20_000;
const QUICK_GATES: usize = 50_000;
/// One leg of a long route is sought among about this many tiles.
const LEG_TILES: usize = 12_000;
/// So many patches at the end of a leg only give it its direction.
const LOOK_AHEAD: usize = 2;

type Found = Result<Option<Vec<IVec2>>, TooLong>;

pub(super) struct Finder<'a> {
    pub(super) grid: &'a Grid,
    pub(super) patches: Option<&'a OnceBox<Patches>>,
    /// Whether a shut door covers a tile. `None` if there is no such door.
    pub(super) is_barred: Option<&'a dyn Fn(IVec2) -> bool>,
    pub(super) effort: Effort,
}

impl Finder<'_> {
    /// From the end of the route, or of its first leg, back to `start`.
    pub(super) fn find(&self, start: IVec2, goal: IVec2) -> Found {
        let anywhere = |ends, budget| search(self.grid, ends, budget, |tile| self.is_free(tile));
        let is_small = self.grid.size.element_product() as usize <= SMALL_MAP_TILES;
        let near = anywhere([start, goal], if is_small { usize::MAX } else { EXACT_TILES });
        if near.is_ok() {
            return near;
        }
        // A goal in a shut room is soon known from within.
        if self.is_barred.is_some() && anywhere([goal, start], EXACT_TILES) == Ok(None) {
            return Ok(None);
        }
        match (self.first_leg(start, goal)?, self.effort) {
            (Some(leg), _) => Ok(Some(leg)),
            (None, Effort::Quick) => Err(TooLong),
            (None, Effort::Full) => anywhere([start, goal], usize::MAX),
        }
    }

    fn is_free(&self, tile: IVec2) -> bool {
        self.is_barred.is_none_or(|is_barred| !is_barred(tile))
    }

    /// `None` if a shut door, of which the patches know nothing, is in the way.
    fn first_leg(&self, start: IVec2, goal: IVec2) -> Found {
        let Some(patches) = self.patches else { return Ok(None) };
        let (patches, budget) = match self.effort {
            Effort::Quick => (patches.get().ok_or(TooLong)?, QUICK_GATES),
            Effort::Full => (patches.get_or_init(|| Patches::new(self.grid).into()), usize::MAX),
        };
        let Some(gates) = patches.route([start, goal], budget)? else { return Ok(None) };
        let mut tiles = 0;
        let has_room = gates.iter().take_while(|gate| {
            tiles += patches.tile_count(gate.patch);
            tiles <= LEG_TILES
        });
        // With shut doors, a leg could lead towards one, and the next one back.
        let count = if self.is_barred.is_some() { gates.len() } else { has_room.count() };
        let (leg, is_whole) = (&gates[..count], count == gates.len());

        let mut is_on_the_way = vec![false; patches.count()];
        let own = leg.iter().map(|gate| gate.patch).chain([patches.of(start)]);
        own.for_each(|patch| is_on_the_way[patch as usize] = true);
        let may_enter = |tile| is_on_the_way[patches.of(tile) as usize] && self.is_free(tile);
        let end = if is_whole { goal } else { leg[count - 1].tile };
        let budget = if self.effort == Effort::Quick { 2 * LEG_TILES } else { usize::MAX };
        let Some(mut tiles) = search(self.grid, [start, end], budget, may_enter)? else {
            return Ok(None);
        };
        if !is_whole {
            let is_ahead = |tile: &&IVec2| {
                leg[count - LOOK_AHEAD..].iter().any(|gate| gate.patch == patches.of(**tile))
            };
            let ahead = tiles.iter().take_while(is_ahead).count();
            tiles.drain(..ahead.min(tiles.len() / 2));
        }
        Ok(Some(tiles))
    }
}

/// Its ends, and the tiles at which it changes direction.
pub(super) fn turns(tiles: &[IVec2]) -> impl Iterator<Item = IVec2> {
    let is_a_turn = |&index: &usize| {
        let is_an_end = index == 0 || index == tiles.len() - 1;
        is_an_end || tiles[index - 1] + tiles[index + 1] != tiles[index] * 2
    };
    (0..tiles.len()).filter(is_a_turn).map(|index| tiles[index])
}
