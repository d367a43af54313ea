//! Three small zones in a ring. One opens a second layer, and one is soon full.

use zoneline_test_support::write_world;

use crate::settings::Config;

pub(super) const PORTAL: [f32; 2] = [3.0, 0.0];
/// As `tests/world` has them.
pub(super) const START_MONEY: i64 = 100;
pub(super) const START_UNITS: [(u32, i64); 3] = [(1, 10), (2, 5), (3, 1)];
pub(super) const POTION_PRICE: i64 = 5;

const SETTINGS: &str = "
database.save_seconds = 2
resume.grace_seconds = 3
characters = { speed = 20, reach = 100, loot_owner_seconds = 1, money = 100, items = [
    { template = 1, quantity = 10 }, { template = 2, quantity = 5 }, { template = 3 }] }
";

pub(super) fn load() -> Config {
    let zone = |name, next, max_players, max_layers| {
        format!(
            "[[zone]]
            name = '{name}'
            size = [10, 10]
            tick_hz = 10
            max_players = {max_players}
            max_layers = {max_layers}
            linger_seconds = 1
            object = [
                {{ class = 'spawn', at = [0, 0] }},
                {{ class = 'vendor', at = [0, 1], vendor = 'shop' }},
                {{ class = 'portal', at = {PORTAL:?}, size = [2, 2], zone = '{next}' }},
            ]\n"
        )
    };
    let zones = [
        zone("open", "layered", 99, 1),
        zone("layered", "small", 1, 2),
        zone("small", "open", 1, 1),
    ];
    let folder = write_world("");
    let path = folder.path().join("world.toml");
    std::fs::write(&path, SETTINGS.to_owned() + &zones.concat()).unwrap();
    for unused in ["npcs.toml", "combat.toml"] {
        std::fs::remove_file(folder.path().join(unused)).unwrap();
    }
    // A new character's stats are rolled by chance that no seed governs.
    let items = folder.path().join("items.csv");
    std::fs::write(&items, std::fs::read_to_string(&items).unwrap().replace(",1000000", ","))
        .unwrap();
    let config = Config::load(Some(&path), &Default::default());
    config.unwrap_or_else(|problems| panic!("{problems}"))
}
