//! The map of `world`: a walled town amid woods, ruins, ramparts and meadows, the same in every run.

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

const SIDE: usize = 1024;
const CENTRE: usize = SIDE / 2;
/// Each has one kind of land. Nothing touches its edge, so all open ground is connected.
const DISTRICT: usize = 64;
const MARGIN: usize = 8;
const INNER: usize = DISTRICT - 2 * MARGIN;
/// The ground of one thicket.
const PLOT: usize = 10;
const ROOM: usize = 16;
const DOOR: usize = 3;
const TOWN: usize = 96;
const BETWEEN_VENDORS: usize = 12;
const SEED: u64 = 1;

type Tile = [usize; 2];

struct Map {
    is_wall: Vec<bool>,
    /// As Tiled writes them, at one pixel to a tile.
    objects: Vec<String>,
    rng: StdRng,
}

/// A Tiled map.
pub(super) fn draw(npcs: u32) -> String {
    let Map { is_wall, objects, .. } = Map::new(npcs as usize);
    let tiles: Vec<_> = is_wall.iter().map(|&is_wall| if is_wall { "1" } else { "0" }).collect();
    format!(
        r#"<map version="1.10" orientation="orthogonal" width="{SIDE}" height="{SIDE}" tilewidth="1" tileheight="1">
<tileset firstgid="1" name="stone" tilewidth="1" tileheight="1" tilecount="1" columns="1"><image source="stone.png" width="1" height="1"/></tileset>
<layer id="1" name="walls" width="{SIDE}" height="{SIDE}"><data encoding="csv">{}</data></layer>
<objectgroup id="2" name="objects">
{}
</objectgroup>
</map>"#,
        tiles.join(","),
        objects.join("\n")
    )
}

impl Map {
    fn new(npcs: usize) -> Self {
        let rng = StdRng::seed_from_u64(SEED);
        let mut map = Self { is_wall: vec![false; SIDE * SIDE], objects: Vec::new(), rng };
        map.object("spawn", "anywhere", [0, 0], SIDE, &[]);
        map.town();
        let is_wild = |corner: &Tile| {
            corner.iter().any(|at| !(CENTRE - DISTRICT..CENTRE + DISTRICT).contains(at))
        };
        let wilds: Vec<_> = lattice([0, 0], SIDE, DISTRICT).filter(is_wild).collect();
        for (index, &corner) in wilds.iter().enumerate() {
            let inner = corner.map(|at| at + MARGIN);
            let land = map.rng.random_range(0..8);
            match land {
                0 => map.rooms(inner, INNER, ROOM),
                1 => map.rooms(inner, INNER, INNER),
                2 | 3 => map.wood(inner),
                _ => {}
            }
            let npc = if land < 2 { "Bandit" } else { "Wolf" };
            let count = npcs * (index + 1) / wilds.len() - npcs * index / wilds.len();
            if count > 0 {
                let properties = [("npc", npc), ("count", &count.to_string())];
                map.object("npc", "", corner, DISTRICT, &properties);
            }
        }
        map
    }

    fn town(&mut self) {
        let corner = [CENTRE - TOWN / 2; 2];
        self.rooms(corner, TOWN, TOWN);
        self.object("place", "town", [CENTRE; 2], 0, &[]);
        let is_off_the_square = |house: &Tile| house.iter().any(|at| at.abs_diff(CENTRE - 4) > 32);
        for house in lattice(corner.map(|at| at + 4), TOWN, ROOM).filter(is_off_the_square) {
            self.rooms(house, 8, 8);
        }
        let first_stall = [CENTRE - 3 * BETWEEN_VENDORS / 2; 2];
        for stall in lattice(first_stall, 4 * BETWEEN_VENDORS, BETWEEN_VENDORS) {
            self.object("vendor", "", stall, 0, &[("vendor", "herbs")]);
        }
    }

    /// It has a clearing, since the centre of its NPCs' area must be open.
    fn wood(&mut self, corner: Tile) {
        let clearing = corner.map(|at| at + INNER / 2 / PLOT * PLOT);
        for plot in lattice(corner, INNER, PLOT).filter(|&plot| plot != clearing) {
            let thicket = plot.map(|at| at + self.rng.random_range(0..5));
            let size = [self.rng.random_range(2..=5), self.rng.random_range(2..=4)];
            self.fill(thicket, size, true);
        }
    }

    /// A square of rooms, with a door in every wall.
    fn rooms(&mut self, corner: Tile, side: usize, room: usize) {
        for [x, y] in lattice(corner, side + 1, room) {
            let door = self.rng.random_range(1..=room - DOOR);
            if x < corner[0] + side {
                self.fill([x, y], [room + 1, 1], true);
                self.fill([x + door, y], [DOOR, 1], false);
            }
            if y < corner[1] + side {
                self.fill([x, y], [1, room + 1], true);
                self.fill([x, y + door], [1, DOOR], false);
            }
        }
    }

    fn fill(&mut self, [x, y]: Tile, [width, height]: [usize; 2], is_wall: bool) {
        (y..y + height).for_each(|row| self.is_wall[row * SIDE + x..][..width].fill(is_wall));
    }

    fn object(&mut self, class: &str, name: &str, [x, y]: Tile, side: usize, own: &[(&str, &str)]) {
        let id = self.objects.len() + 1;
        let property =
            |(name, value): &(_, _)| format!(r#"<property name="{name}" value="{value}"/>"#);
        let properties: String = own.iter().map(property).collect();
        self.objects.push(format!(
            r#"<object id="{id}" type="{class}" name="{name}" x="{x}" y="{y}" width="{side}" height="{side}"><properties>{properties}</properties></object>"#
        ));
    }
}

/// Every `step`th tile, both ways, of a square.
fn lattice([left, top]: Tile, side: usize, step: usize) -> impl Iterator<Item = Tile> {
    let along = move |start: usize| (start..start + side).step_by(step);
    along(top).flat_map(move |y| along(left).map(move |x| [x, y]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_open_tile_can_be_reached_and_every_npc_has_a_home() {
        let Map { mut is_wall, objects, .. } = Map::new(5001);
        assert!(is_wall.iter().filter(|&&is_wall| is_wall).count() > 20_000);
        let mut frontier = vec![0];
        while let Some(tile) = frontier.pop() {
            if is_wall.get(tile) == Some(&false) {
                is_wall[tile] = true;
                frontier.extend([
                    tile + 1,
                    tile + SIDE,
                    tile.wrapping_sub(1),
                    tile.wrapping_sub(SIDE),
                ]);
            }
        }
        assert!(!is_wall.contains(&false));

        let count = |object: &String| {
            object.split_once(r#""count" value=""#)?.1.split_once('"')?.0.parse::<u32>().ok()
        };
        assert_eq!(objects.iter().filter_map(count).sum::<u32>(), 5001);
    }
}
