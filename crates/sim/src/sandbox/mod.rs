//! A whole world in one thread and in virtual time, with no socket and no database.

mod driver;
mod memory_store;
mod pilot;
mod playthrough;

pub use driver::{Player, Sandbox};
pub use playthrough::{Playthrough, Stuck};

#[cfg(test)]
mod tests;
