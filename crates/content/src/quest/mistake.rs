//! What is wrong in a quest's file, and where.

use zoneline_model::prelude::*;

pub(super) struct Mistake {
    pub(super) line: usize,
    pub(super) column: usize,
    pub(super) message: String,
}
