//! What a studio's rules add to the language of the world's files.

use zoneline_model::prelude::*;

#[derive(Clone, Default)]
pub struct Vocabulary {
    pub behaviours: Vec<String>,
    pub item_effects: Vec<u32>,
    /// Patterns.
    pub quest_commands: Vec<String>,
}
