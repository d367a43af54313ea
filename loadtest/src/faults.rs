//! What a run does to its own server while the bots play.

use std::time::Duration;

use anyhow::Context;
use tokio::time::{Instant, sleep, sleep_until};

use crate::bots::Crew;
use crate::server::{OwnServer, node_name};
use crate::{Options, Scenario};

/// How long the server of `chaos` lives each time, in milliseconds.
const LIFETIME_MS: std::ops::Range<u64> = 200..2500;
const SPREAD_PATIENCE: Duration = Duration::from_secs(30);

/// Waits until every node of a cluster has a zone.
pub(crate) async fn await_spread(server: &OwnServer) -> anyhow::Result<()> {
    let started = Instant::now();
    loop {
        let status = server.admin("status").await?;
        let zones = status["zones"].as_array().context("the cluster has no status")?;
        if (0..server.processes.len())
            .all(|index| zones.iter().any(|zone| zone["node"] == node_name(index)))
        {
            return Ok(());
        }
        anyhow::ensure!(started.elapsed() < SPREAD_PATIENCE, "the zones did not spread: {status}");
        sleep(Duration::from_millis(200)).await;
    }
}

/// Returns how many processes it killed.
pub(crate) async fn inflict(
    options: &Options,
    server: &mut OwnServer,
    crew: &Crew,
) -> anyhow::Result<u64> {
    let (start, span) = (Instant::now(), Duration::from_secs(options.seconds.into()));
    let mut kills = 0;
    match options.scenario {
        Scenario::Chaos => loop {
            let death = Instant::now() + Duration::from_millis(rand::random_range(LIFETIME_MS));
            if death > start + span && kills > 0 {
                break;
            }
            sleep_until(death).await;
            server.processes[0].child.kill().await?;
            crew.note_kill();
            server.restart().await?;
            kills += 1;
        },
        Scenario::Cluster => {
            sleep(span / 3).await;
            let status = server.admin("status").await?;
            let nodes = status["nodes"].as_array().into_iter().flatten();
            let fullest = nodes.max_by_key(|node| node["players"].as_u64());
            let is_fullest =
                |&index: &usize| fullest.is_some_and(|node| node["name"] == node_name(index));
            let victim =
                (0..server.processes.len()).find(is_fullest).context("the cluster has no nodes")?;
            server.processes.remove(victim).child.kill().await?;
            crew.note_kill();
            kills += 1;
        }
        _ => {
            let world = std::fs::read_to_string(server.world_file("world.toml"))?;
            for number in 0..options.reloads {
                sleep_until(start + span * number / options.reloads).await;
                reload(server, &world, number, crew).await?;
            }
        }
    }
    Ok(kills)
}

/// Even numbers retune the world, and odd ones break it.
async fn reload(server: &OwnServer, world: &str, number: u32, crew: &Crew) -> anyhow::Result<()> {
    let (is_good, round) = (number.is_multiple_of(2), number as usize / 2);
    let tuned =
        |line: &str| world.replace("\nview_radius = ", &format!("\n{line}\nview_radius = "));
    let edited = match is_good {
        true if round % 2 == 0 => {
            tuned("tick_hz = 25") + "\n[[zone]]\nname = \"annex\"\nsize = [20, 20]\n"
        }
        true => tuned("max_players = 4000").replace("view_radius = 30", "view_radius = 34"),
        false => [tuned("tick_hz = 0"), tuned("tick_hertz = 20"), tuned("tick_hz = [")][round % 3]
            .clone(),
    };
    std::fs::write(server.world_file("world.toml"), edited)?;
    if is_good {
        for (file, line) in [
            ("quests/tutorial.xmq", "show text \"Edited\" then "),
            ("npcs.toml", "npc.Visitor = {}\n"),
        ] {
            let path = server.world_file(file);
            let text = std::fs::read_to_string(&path)
                .with_context(|| format!("the demo world lacks {file}"))?;
            std::fs::write(
                path,
                text.strip_prefix(line).map_or_else(|| format!("{line}{text}"), String::from),
            )?;
        }
    }
    crew.begin_era();
    let answer = server.admin("reload").await?;
    crew.begin_era();
    if answer["ok"] == is_good && (!is_good || answer["changes"][0].is_string()) {
        crew.tally.load().reloads += 1;
    } else {
        crew.tally.violation(format!("reload {number} ended with {answer}"));
    }
    Ok(())
}
