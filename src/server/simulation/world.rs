//! What the clients and the checker know of `tests/simulated-world`.

use std::path::Path;

use crate::settings::Config;

pub(super) const CHARACTERS: usize = 4;
pub(super) const ZONES: [&str; 3] = ["open", "layered", "small"];
pub(super) const PORTAL: [f32; 2] = [3.0, 0.0];

pub(super) const POTION: u32 = 1;
pub(super) const ORE: u32 = 2;
pub(super) const SWORD: u32 = 3;
/// A dead rat has one of each, in this order.
pub(super) const PELT: u32 = 4;
pub(super) const FANG: u32 = 5;
/// From the quest `oath`, once. Like the next, it stays with its owner.
pub(super) const BADGE: u32 = 6;
/// From each run of the quest `hunt`, for one ore.
pub(super) const MEDAL: u32 = 7;
/// A script makes these, and counts them in a record.
pub(super) const RELIC: u32 = 8;
/// One is mailed to each character.
pub(super) const GIFT: u32 = 9;
/// One is mailed to the first in the world who kills a rat.
pub(super) const TROPHY: u32 = 10;

pub(super) const START_MONEY: i64 = 100;
pub(super) const START_UNITS: [(u32, i64); 3] = [(POTION, 10), (ORE, 5), (SWORD, 1)];
pub(super) const POTION_PRICE: i64 = 5;
pub(super) const LETTER_FEE: i64 = 1;
pub(super) const GUILD_FEE: i64 = 2;

pub(super) fn name_of(character: usize) -> String {
    format!("Player{character}")
}

pub(super) fn load() -> Config {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/simulated-world/world.toml");
    Config::load(Some(&path), &Default::default()).unwrap_or_else(|problems| panic!("{problems}"))
}
