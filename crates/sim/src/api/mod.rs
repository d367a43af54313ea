//! What a studio's Rust sees: the rules that it implements, and the zone that they act on.

#![warn(missing_docs)]

mod acting;
mod extensions;
mod fighting;
mod later;
mod looking;
mod node;
mod rules;
mod scripting;
mod society;
mod world;
mod zone;

pub use extensions::Extensions;
pub use later::Timer;
pub use looking::{CarriedItem, ItemInfo, QuestProgress, WornItem};
pub use node::NodeHooks;
pub use rules::{QuestStep, Rules};
pub use scripting::{LayerScripts, NodeScripts, ScriptEngine};
pub use world::{NewCharacter, Start, World, WorldAccess};
pub use zone::Zone;
