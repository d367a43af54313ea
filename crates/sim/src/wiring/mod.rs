//! Connects the features. Only this module holds them all, and only it calls a studio's rules.
//!
//! It keeps no state of its own. What spans several features, such as a death, is spelt out here.

mod abilities;
pub(crate) mod actions;
mod companions;
mod deaths;
pub(crate) mod effects;
pub(crate) mod events;
mod following;
mod harm;
mod interruptions;
pub(crate) mod meddling;
mod operations;
pub(crate) mod presence;
pub(crate) mod quest_steps;
pub(crate) mod receipts;
pub(crate) mod reload;
pub(crate) mod requests;
pub(crate) mod scenery;
pub(crate) mod signals;
mod society;
pub(crate) mod spawning;
mod spell_effects;
mod systems;
mod talking;
mod thinking;
pub(crate) mod tick;
mod vetoes;
pub(crate) mod waiting;

pub(crate) use systems::{Callback, Hooks, Systems};
