//! What a run does to its own server while the bots play.

use std::time::Duration;

use anyhow::Context;
use tokio::time::{Instant, sleep, sleep_until};

use crate::bots::Crew;
use crate::server::{OwnServer, node_name};
use crate::{Options, Scenario, reloads};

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
        _ => reloads::edit_and_reload(options, server, crew).await?,
    }
    Ok(kills)
}
