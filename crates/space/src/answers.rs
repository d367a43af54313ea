//! What both kinds of terrain answer with.

use serde::{Deserialize, Serialize};
use zoneline_model::Vec3;

/// How far a body gets along a line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    pub end: Vec3,
    pub is_blocked: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub struct Waypoint {
    pub at: Vec3,
    /// It is the far end of a link that starts at the waypoint before.
    pub is_over_a_link: bool,
}

impl Waypoint {
    pub fn on_foot(at: Vec3) -> Self {
        Self { at, is_over_a_link: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// A few milliseconds.
    Quick,
    /// Whatever it takes.
    Full,
}

/// A quick search has given up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooLong;
