//! `zoneline texts`: all that there is to translate, as a PO file.

use std::path::PathBuf;

use clap::Args;
use zoneline_content::po_file;

use super::report::Report;
use super::world::load_world;
use crate::setup::Setup;

#[derive(Args)]
pub(super) struct Arguments {
    /// A world.toml, or its folder [default: the built-in demo world]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The language to make the file for. What the world has of it is filled in
    #[arg(long, value_name = "TAG")]
    language: Option<String>,
    /// Write the file there, in place of printing it
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub(super) fn run(arguments: &Arguments, setup: &Setup) -> anyhow::Result<Report> {
    let content = load_world(arguments.config.as_deref(), setup)?.content;
    let file = po_file(&content, arguments.language.as_deref().unwrap_or_default());
    let Some(path) = &arguments.output else { return Ok(Report::plain(file)) };
    std::fs::create_dir_all(path.with_file_name(""))
        .and_then(|()| std::fs::write(path, file))
        .map_err(|error| anyhow::anyhow!("cannot write {}: {error}", path.display()))?;
    Ok(Report::plain(format!("Wrote {}", path.display())))
}
