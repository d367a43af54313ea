//! `zoneline texts`: all that there is to translate, as a PO file.

use std::path::PathBuf;

use anyhow::{Context, anyhow};
use clap::Args;
use zoneline_content::{Unreadable, po_file, text_of};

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
    /// Write the file there, and keep the translations that it has
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub(super) fn run(arguments: &Arguments, setup: &Setup) -> anyhow::Result<Report> {
    let content = load_world(arguments.config.as_deref(), setup)?.content;
    let existing = arguments.output.as_deref().filter(|path| path.exists());
    let read = |path| {
        text_of(&std::fs::read(path)?).map_err(|why| match why {
            Unreadable::TooLarge => anyhow!("it is too large"),
            Unreadable::Other(cause) => anyhow!(cause),
        })
    };
    let earlier = existing.map(read).transpose().context("cannot read the file of --output")?;
    let tag = arguments.language.as_deref().unwrap_or_default();
    let file = po_file(&content, tag, existing.zip(earlier.as_deref()))?;
    let Some(path) = &arguments.output else { return Ok(Report::plain(file)) };
    std::fs::create_dir_all(path.with_file_name(""))
        .and_then(|()| std::fs::write(path, file))
        .with_context(|| format!("cannot write {}", path.display()))?;
    Ok(Report::plain(format!("Wrote {}", path.display())))
}
