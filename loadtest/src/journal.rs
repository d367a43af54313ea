//! Replays what the server has recorded of a run.

use std::path::Path;
use std::time::Instant;

use anyhow::Context;

use crate::server::OwnServer;

#[derive(serde::Serialize)]
pub(crate) struct Replay {
    /// Of all layers together.
    pub(crate) ticks: u64,
    pub(crate) seconds: f64,
    /// Without the world's files.
    pub(crate) journal_bytes: u64,
}

/// With a finding for each layer that does not repeat.
pub(crate) async fn replay(
    server: &OwnServer,
    folder: &Path,
) -> anyhow::Result<(Replay, Vec<String>)> {
    let started = Instant::now();
    let report =
        server.ask(&["replay", folder.to_str().context("--journal is not UTF-8")?]).await?;
    let seconds = started.elapsed().as_secs_f64();
    let layers = report["layers"].as_array();
    let layers = layers.with_context(|| format!("the replay failed: {}", report["errors"]))?;
    let size = |layer: &serde_json::Value| std::fs::metadata(layer["file"].as_str()?).ok();
    let journal_bytes = layers.iter().filter_map(size).map(|file| file.len()).sum();
    let failed =
        layers.iter().filter(|layer| layer["end"] != "closed" && layer["end"] != "cut_off");
    let replay =
        Replay { ticks: report["ticks"].as_u64().unwrap_or_default(), seconds, journal_bytes };
    Ok((replay, failed.map(|layer| format!("replay: {layer}")).collect()))
}
