//! A whole world in one thread and in virtual time, with no socket and no database.

mod bearings;
mod conversation;
mod driver;
mod layers;
mod memory_books;
mod memory_store;
mod node;
mod pilot;
mod playthrough;
mod pursuit;
mod social;

pub use driver::{Player, Sandbox};
pub use playthrough::{Playthrough, Stuck};

#[cfg(test)]
mod tests;
