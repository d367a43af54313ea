//! `zoneline test`.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use clap::Args;
use serde_json::json;
use zoneline_content::{Files, Unreadable};
use zoneline_script::{TestOutcome, run_tests};

use super::report::Report;
use super::world::world_file;
use crate::settings::{Config, Disk, demo_files};
use crate::setup::Setup;

const FOLDER: &str = "tests";

#[derive(Args)]
pub(super) struct Arguments {
    /// The world's folder, or its world.toml [default: the demo]
    #[arg(conflicts_with = "config")]
    world: Option<PathBuf>,
    /// The same
    #[arg(long, value_name = "PATH")]
    config: Option<PathBuf>,
    /// Only the tests whose name or file has this text
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    only: String,
    /// Print one JSON object
    #[arg(long)]
    pub(super) json: bool,
}

pub(super) fn run(arguments: &Arguments, setup: &Setup) -> anyhow::Result<Report> {
    let path = arguments.world.as_ref().or(arguments.config.as_ref()).map(|path| world_file(path));
    let content = Config::load(path.as_deref(), &setup.0.vocabulary())?.content;
    let (only, mut outcomes) = (arguments.only.to_lowercase(), Vec::new());
    let (files, folder): (Box<dyn Files>, _) = match &path {
        Some(path) => (Box::new(Disk), path.with_file_name(FOLDER)),
        None => (Box::new(demo_files()), FOLDER.into()),
    };
    let mut modules = Vec::new();
    for (name, path) in entries(&*files, &folder) {
        modules.extend(luau_files(&*files, &path, &format!("{FOLDER}/{name}"))?);
    }
    for (file, text) in luau_files(&*files, &folder, FOLDER)? {
        let is_wanted = |name: &str| format!("{file} {name}").to_lowercase().contains(&only);
        outcomes.extend(run_tests(&setup.0, &content, (&file, &text), &modules, is_wanted));
    }
    ensure!(!outcomes.is_empty(), "there is no such test in the world's {FOLDER}/*.luau");

    let mut text = String::new();
    for TestOutcome { file, name, errors, printed } in &outcomes {
        writeln!(text, "{}  {file}: {name}", if errors.is_empty() { "ok    " } else { "FAILED" })?;
        for line in printed.iter().chain(errors).flat_map(|lines| lines.lines()) {
            writeln!(text, "        {line}")?;
        }
    }
    let failed = outcomes.iter().filter(|outcome| !outcome.errors.is_empty()).count();
    let passed = outcomes.len() - failed;
    writeln!(text, "{passed} passed, {failed} failed.")?;
    Ok(Report {
        ok: failed == 0,
        text,
        json: json!({ "passed": passed, "failed": failed, "tests": outcomes }),
    })
}

/// By name, without the hidden ones.
fn entries(files: &dyn Files, folder: &Path) -> BTreeMap<String, PathBuf> {
    let named = |path: PathBuf| Some((path.file_name()?.to_str()?.to_owned(), path));
    let all = files.list(folder).into_iter().filter_map(named);
    all.filter(|(name, _)| !name.starts_with('.')).collect()
}

/// Each with its text, in the order of their names, which start with `prefix`.
fn luau_files(
    files: &dyn Files,
    folder: &Path,
    prefix: &str,
) -> anyhow::Result<Vec<(String, String)>> {
    let read = |(name, path): (String, PathBuf)| {
        let text = files.read_text(&path, 8 << 20).map_err(|why| match why {
            Unreadable::TooLarge => anyhow::anyhow!("it is over 8 MiB"),
            Unreadable::Other(cause) => anyhow::anyhow!(cause),
        });
        let text = text.with_context(|| format!("cannot read {}", path.display()))?;
        Ok((format!("{prefix}/{name}"), text.to_string()))
    };
    let all = entries(files, folder).into_iter();
    all.filter(|(name, _)| name.to_lowercase().ends_with(".luau")).map(read).collect()
}
