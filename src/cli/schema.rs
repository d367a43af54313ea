//! `zoneline schema`: what an editor needs to know of a world's files.

use clap::Args;

use super::report::Report;
use crate::settings::world_schema;

#[derive(Args)]
pub(super) struct Arguments {
    /// Print the type definitions for scripts instead
    #[arg(long)]
    luau: bool,
}

pub(super) fn run(arguments: &Arguments) -> Report {
    Report::plain(match arguments.luau {
        true => zoneline_script::DEFINITIONS.into(),
        false => format!("{:#}", world_schema()),
    })
}
