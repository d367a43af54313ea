//! Luau, on the same API as a studio's Rust: one state for each layer, and one for each node.

#![allow(missing_docs)]

// What every state has.
mod budget;
mod commits;
mod costs;
mod faults;
mod fighting;
mod json;
mod machine;
mod misuse;
mod values;

// The binding.
mod entities;
mod lent;
mod zone_table;

// A layer's scripts.
mod handlers;
mod layer;
mod plans;
mod society;
mod task_table;
mod tasks;
mod waits;

// The other states, and the ways in.
mod check;
mod engine;
mod node;
mod testing;

#[cfg(test)]
mod tests;

pub use check::check;
pub use costs::{Costs, ScriptCost};
pub use engine::Luau;
pub use node::FOLDER as SERVER_SCRIPTS;
pub use testing::{TestOutcome, run_tests};

/// The types of all that scripts and their tests can use, for an editor.
pub const DEFINITIONS: &str = include_str!("../zoneline.d.luau");
