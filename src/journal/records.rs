//! What a recording holds: its provenance, its start, and then records.

use std::mem;

use serde::{Deserialize, Serialize};
use zoneline_sim::{Extensions, Input, Opening};

use super::outcomes::Outcome;

/// Who wrote a recording. It comes first, and its form never changes.
#[derive(Clone, PartialEq, Eq, Deserialize, Serialize)]
pub(super) struct Provenance {
    pub(super) version: String,
    /// A digest of the simulation's source. All that follows is in that build's own form.
    pub(super) simulation: String,
    pub(super) rules: String,
}

impl Provenance {
    pub(super) fn of_this_build(extensions: &Extensions) -> Self {
        Self {
            version: env!("CARGO_PKG_VERSION").into(),
            simulation: env!("ZONELINE_SIMULATION").into(),
            rules: extensions.rules_name().into(),
        }
    }

    pub(super) fn has_the_simulation_of(&self, other: &Self) -> bool {
        (&self.version, &self.simulation) == (&other.version, &other.simulation)
    }
}

#[derive(Deserialize, Serialize)]
pub(super) struct Start {
    pub(super) opening: Opening,
    /// The number of its world's file.
    pub(super) world: u32,
}

/// After the start, and after each input, come all of its outcomes.
#[derive(Deserialize, Serialize)]
pub(super) enum Record {
    Input(Input),
    /// An `Input::Reload`, by the number of its world's file.
    Reload(u32),
    Outcome(Outcome),
    Closed,
    Panicked,
}

pub(super) fn append(bytes: &mut Vec<u8>, value: &impl Serialize) {
    *bytes = postcard::to_extend(value, mem::take(bytes)).expect("every list knows its length");
}
