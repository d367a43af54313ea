//! The files of each scenario's world, made from those of the demo.

mod field;
mod level;
mod map;

use std::path::Path;

use anyhow::ensure;

use crate::{Options, Scenario};

const WORLD_NPCS: u32 = 5000;
/// The range, cooldown, ammunition and attack of the demo's Short Sword, and of that of `battle`.
const SWORDS: [&str; 2] = [",2,900,,4,6,", ",50,1,,5,15,"];

/// Each file's path in its world, and its text.
macro_rules! files {
    ($world:literal: $($path:literal),+) => {
        [$(($path, include_str!(concat!("../../worlds/", $world, "/", $path)))),+]
    };
}

/// `folder` holds the demo world.
pub(crate) fn prepare(folder: &Path, options: &Options) -> anyhow::Result<()> {
    let settings = folder.join("world.toml");
    match options.scenario {
        Scenario::Plain | Scenario::Stick | Scenario::Crowd => {
            let side = field::side(options.scenario, options.bots);
            let world = field::settings(side, options);
            replace_demo(folder, &[("world.toml", &world), ("npcs.toml", field::NPCS)])?;
            if options.level {
                level::write(folder, side as f32)?;
            }
        }
        Scenario::Battle => {
            replace_demo(folder, &files!("battle": "world.toml", "combat.toml"))?;
            edit(&folder.join("items.csv"), |items| items.replace(SWORDS[0], SWORDS[1]))?;
        }
        Scenario::World => {
            let files = files!("world":
                "world.toml", "combat.toml", "npcs.toml", "loot.toml", "vendors.toml",
                "quests/bounty.xmq", "quests/cull.xmq", "quests/pelts.xmq", "scripts/rules.luau"
            );
            replace_demo(folder, &files)?;
            std::fs::write(folder.join("land.tmx"), map::draw(options.npcs.unwrap_or(WORLD_NPCS)))?;
        }
        // A name of its own keeps the run apart from any real world on that NATS.
        Scenario::Cluster => {
            edit(&settings, |world| format!("{world}\n[cluster]\nname = \"zoneline-loadtest\"\n"))?
        }
        // With saves further apart than kills, no bot would get anywhere.
        Scenario::Chaos => {
            edit(&settings, |world| world.replace("[database]", "[database]\nsave_seconds = 0.25"))?
        }
        Scenario::Travel | Scenario::Inventory | Scenario::Play => {}
    }
    options.threads.map_or(Ok(()), |threads| {
        edit(&settings, |world| {
            world.replace("\n[[zone]]", &format!("\n[[zone]]\nthreads = {threads}"))
        })
    })
}

/// The items stay: a database from another run may hold the demo world's.
fn replace_demo(folder: &Path, files: &[(&str, &str)]) -> std::io::Result<()> {
    let items = std::fs::read_to_string(folder.join("items.csv"))?;
    std::fs::remove_dir_all(folder)?;
    files.iter().chain(&[("items.csv", items.as_str())]).try_for_each(|(name, text)| {
        let path = folder.join(name);
        std::fs::create_dir_all(path.parent().unwrap_or(folder))?;
        std::fs::write(path, text)
    })
}

fn edit(path: &Path, change: impl FnOnce(&str) -> String) -> anyhow::Result<()> {
    let text = std::fs::read_to_string(path)?;
    let edited = change(&text);
    ensure!(edited != text, "{} lacks what this scenario edits", path.display());
    Ok(std::fs::write(path, edited)?)
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    /// The tables that start with `threads = 4`, and all mentions of `threads`.
    fn threads_in(arguments: &str) -> (usize, usize) {
        let folder = tempfile::TempDir::new().unwrap();
        let demo = "[database]\n[[zone]]\n[[zone.object]]\n[[zone]]\n";
        std::fs::write(folder.path().join("world.toml"), demo).unwrap();
        std::fs::write(folder.path().join("items.csv"), SWORDS[0]).unwrap();
        let options = Options::parse_from(["loadtest"].into_iter().chain(arguments.split(' ')));
        prepare(folder.path(), &options).unwrap();
        let world = std::fs::read_to_string(folder.path().join("world.toml")).unwrap();
        (world.matches("[[zone]]\nthreads = 4").count(), world.matches("threads").count())
    }

    #[test]
    fn threads_are_set_in_every_zone_and_only_when_asked_for() {
        for (scenario, zones) in [("plain", 1), ("battle", 1), ("world", 1), ("chaos", 2)] {
            assert_eq!(threads_in(&format!("{scenario} --threads 4")), (zones, zones));
            assert_eq!(threads_in(scenario), (0, 0));
        }
    }
}
