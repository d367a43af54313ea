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
    /// What the character is created with, such as its class
    #[arg(long, value_name = "TEXT", default_value = "")]
    payload: String,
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
    for name in &quests {
        let quest = sandbox.content().quests.get(name).cloned();
        // The step of each option that no run has taken yet.
        let mut untried: Vec<_> = quest.iter().flat_map(|quest| quest.options()).collect();
        loop {
            let player =
                sandbox.join_with("Tester", arguments.payload.as_bytes()).map_err(|why| {
                    anyhow::anyhow!("the world refuses the character: {why}; try --payload")
                })?;
            let mut log = Playthrough::new(&mut sandbox, player);
            let wanted = quest.as_ref().zip(untried.first().copied());
            wanted.inspect(|(quest, (_, step))| log.head_for(quest, *step));
            let stuck = log.play(name).err();
            let mut choices = quest.as_ref().map(|quest| log.choices(quest)).unwrap_or_default();
            choices.extend(wanted.map(|(_, (option, _))| option.to_owned()));
            untried.retain(|(option, _)| !choices.contains(*option));
            for done in log.done.iter().filter(|_| arguments.quest.is_some()) {
                writeln!(
                    text,
                    "{:>7.1} s  {}:{}  {}",
                    done.seconds, done.quest, done.line, done.step
                )?;
            }
            let branch = match Vec::from_iter(choices.iter().map(String::as_str)).join(", ") {
                none if none.is_empty() => none,
                options => format!(" (choosing {options})"),
            };
            match &stuck {
                Some(stuck) => writeln!(text, "{stuck}{branch}"),
                None => writeln!(text, "{name}: finished{branch}"),
            }?;
            ok &= stuck.is_none();
            results.push(
                json!({ "quest": name, "choices": choices, "steps": log.done, "stuck": stuck }),
            );
            if untried.is_empty() {
                break;
            }
        }
    }
    Ok(Report { ok, text, json: json!({ "quests": results }) })
}
