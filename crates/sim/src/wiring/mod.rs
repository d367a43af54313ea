//! Connects the subsystems. Only this module holds them all, and only it calls a studio's rules.
//!
//! It decides nothing itself: it asks one subsystem, and passes the answer on to the next.

pub(crate) mod actions;
pub(crate) mod events;
pub(crate) mod presence;
pub(crate) mod quest_steps;
pub(crate) mod receipts;
pub(crate) mod reload;
pub(crate) mod requests;
pub(crate) mod signals;
pub(crate) mod spawning;
mod systems;
pub(crate) mod tick;

pub(crate) use systems::{Hooks, Systems};
