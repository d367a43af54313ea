//! What a studio's Rust sees: the rules that it implements, and the zone that they act on.

#![warn(missing_docs)]

mod extensions;
mod rules;
mod zone;

pub use extensions::Extensions;
pub use rules::{QuestStep, Rules};
pub use zone::Zone;
