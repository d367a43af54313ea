//! Edits of the world's files while the bots play: every other one is sound, and the rest are broken.

use std::time::Duration;

use anyhow::{Context, ensure};
use tokio::time::{Instant, sleep_until};

use crate::bots::Crew;
use crate::server::OwnServer;
use crate::{Options, Scenario};

const VISITOR: (&str, &str) = ("npcs.toml", "npc.Visitor = {}\n");
const GREETING: &str = "show text \"Edited\" then ";
/// The script of `world` expects a town in every zone.
const ANNEX: &str = r#"
[[zone]]
name = "annex"
size = [20, 20]
object = [{ class = "place", name = "town", at = [0, 0] }]
"#;

/// The files that a sound edit changes besides `world.toml`, and what each gains or loses at its top.
fn additions(scenario: Scenario) -> &'static [(&'static str, &'static str)] {
    match scenario {
        Scenario::World => {
            &[VISITOR, ("quests/cull.xmq", GREETING), ("scripts/rules.luau", "--!optimize 2\n")]
        }
        _ => &[VISITOR, ("quests/tutorial.xmq", GREETING)],
    }
}

pub(crate) async fn edit_and_reload(
    options: &Options,
    server: &OwnServer,
    crew: &Crew,
) -> anyhow::Result<()> {
    let (start, span) = (Instant::now(), Duration::from_secs(options.seconds.into()));
    let world = std::fs::read_to_string(server.world_file("world.toml"))?;
    for number in 0..options.reloads {
        sleep_until(start + span * number / options.reloads).await;
        let (is_sound, round) = (number.is_multiple_of(2), number as usize / 2);
        let edited = if is_sound { retune(&world, round) } else { spoil(&world, round) };
        ensure!(edited != world, "world.toml lacks what --reloads edits");
        std::fs::write(server.world_file("world.toml"), edited)?;
        for (file, line) in additions(options.scenario).iter().filter(|_| is_sound) {
            let path = server.world_file(file);
            let text = std::fs::read_to_string(&path)
                .with_context(|| format!("the world lacks {file}"))?;
            let toggled =
                text.strip_prefix(line).map_or_else(|| [line, &*text].concat(), Into::into);
            std::fs::write(path, toggled)?;
        }

        crew.begin_era();
        let answer = server.admin("reload").await?;
        crew.begin_era();
        if answer["ok"] == is_sound && (!is_sound || answer["changes"][0].is_string()) {
            crew.tally.load().reloads += 1;
        } else {
            crew.tally.violation(format!("reload {number} ended with {answer}"));
        }
    }
    Ok(())
}

fn retune(world: &str, round: usize) -> String {
    if round.is_multiple_of(2) {
        in_each_zone(world, "tick_hz = 25") + ANNEX
    } else {
        let uncapped = world.replace("max_players = 100000\n", "");
        in_each_zone(&uncapped, "max_players = 99999")
            .replace("view_radius = 30", "view_radius = 34")
    }
}

fn spoil(world: &str, round: usize) -> String {
    in_each_zone(world, ["tick_hz = 0", "tick_hertz = 20", "tick_hz = ["][round % 3])
}

fn in_each_zone(world: &str, line: &str) -> String {
    world.replace("\nview_radius = ", &format!("\n{line}\nview_radius = "))
}
