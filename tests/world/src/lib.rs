//! The world in `../files`: `west` and `east`, joined by portals, and an open `field`.

use std::path::Path;

use tempfile::TempDir;
use toml::{Table, Value};

/// Stacks to 12, heals 30, and is worth 2. A new character has ten in slot 0.
pub const POTION: u32 = 1;
/// Stacks to 50. A new character has five in slot 1.
pub const ORE: u32 = 2;
/// For either hand, with 40 durability and an attack of 1 to 1,000,000. One is in slot 2.
pub const SWORD: u32 = 3;
/// Two-handed, and binds when equipped.
pub const GREATSWORD: u32 = 4;
/// For the off hand.
pub const SHIELD: u32 = 5;
/// Binds when picked up, and has no value.
pub const RING: u32 = 6;
/// Where players start, in reach of the "Vendor", the "Bank" and the "Chest".
pub const START: [f32; 2] = [6.5, 6.5];
/// The centre of the portal, in `west` and in `east`. West's leads onto east's.
pub const PORTAL: [f32; 2] = [11.0, 6.5];

/// A copy of the test world, with `patch` merged into its `world.toml`. Zones merge by name.
///
/// `ZONELINE_TEST_THREADS` gives each zone that many `threads`, unless `patch` names a number.
pub fn write_world(patch: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    for file in std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("files")).unwrap() {
        let file = file.unwrap();
        std::fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
    }
    let path = folder.path().join("world.toml");
    let mut world: Table = std::fs::read_to_string(&path).unwrap().parse().unwrap();
    merge(&mut world, patch.parse().unwrap());
    if let Ok(threads) = std::env::var("ZONELINE_TEST_THREADS") {
        for zone in
            world["zone"].as_array_mut().into_iter().flatten().filter_map(Value::as_table_mut)
        {
            zone.entry("threads").or_insert(Value::Integer(threads.parse().unwrap()));
        }
    }
    std::fs::write(path, world.to_string()).unwrap();
    folder
}

fn merge(base: &mut Table, patch: Table) {
    for (key, value) in patch {
        match (base.get_mut(&key), value) {
            (Some(Value::Table(base)), Value::Table(patch)) => merge(base, patch),
            (Some(Value::Array(zones)), Value::Array(patches)) if key == "zone" => {
                for patch in patches {
                    match zones.iter_mut().find(|zone| zone["name"] == patch["name"]) {
                        Some(zone) => {
                            merge(zone.as_table_mut().unwrap(), patch.try_into().unwrap())
                        }
                        None => zones.push(patch),
                    }
                }
            }
            (_, value) => drop(base.insert(key, value)),
        }
    }
}
