//! `zoneline playtest`: plays quests through in virtual time.

use std::fmt::Write;
use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use zoneline_sim::Playthrough;

use super::report::Report;
use super::world::{load_world, world_file};
use crate::setup::Setup;

#[derive(Args)]
pub(super) struct Arguments {
    /// The quest's name: its file's, without .xmq [default: every quest]
    quest: Option<String>,
    /// A world.toml, or its folder [default: the built-in demo world]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The same seed plays the same game
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Print one JSON object
    #[arg(long)]
    pub(super) json: bool,
}

pub(super) fn run(arguments: &Arguments, setup: &Setup) -> anyhow::Result<Report> {
    if let Some(world) = arguments.quest.as_ref().filter(|_| arguments.config.is_none()) {
        let is_a_world = world_file(world.as_ref()).is_file();
        anyhow::ensure!(
            !is_a_world,
            "`{world}` is no quest's name; did you mean `--config {world}`?"
        );
    }
    let content = load_world(arguments.config.as_deref(), setup)?.content;
    let quests = arguments
        .quest
        .clone()
        .map_or_else(|| content.quests.keys().cloned().collect(), |quest| vec![quest]);
    anyhow::ensure!(!quests.is_empty(), "the world has no quests; they go in quests/NAME.xmq");
    let mut sandbox = zoneline_sim::Sandbox::new(&setup.0, content, arguments.seed);
    let (mut text, mut results, mut ok) = (String::new(), Vec::new(), true);
    for quest in &quests {
        let player = sandbox.join("Tester");
        let mut log = Playthrough::new(&mut sandbox, player);
        let stuck = log.play(quest).err();
        for done in log.done.iter().filter(|_| arguments.quest.is_some()) {
            writeln!(text, "{:>7.1} s  {}:{}  {}", done.seconds, done.quest, done.line, done.step)?;
        }
        match &stuck {
            Some(stuck) => writeln!(text, "{stuck}"),
            None => writeln!(text, "{quest}: finished"),
        }?;
        ok &= stuck.is_none();
        results.push(json!({ "quest": quest, "steps": log.done, "stuck": stuck }));
    }
    Ok(Report { ok, text, json: json!({ "quests": results }) })
}
