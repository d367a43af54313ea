//! `zoneline schema`: the JSON Schema of `world.toml`.

use super::report::Report;
use crate::settings::world_schema;

pub(super) fn run() -> Report {
    Report::plain(format!("{:#}", world_schema()))
}
