//! A whole world in one thread and in virtual time, with no socket and no database.

mod bearings;
mod conversation;
mod driver;
mod kit;
mod layers;
mod memory_books;
mod memory_store;
mod node;
mod pilot;
mod playthrough;
mod pursuit;
mod sessions;
mod social;

pub use kit::Sandbox;
pub use memory_store::Trouble;
pub use playthrough::{Playthrough, Stuck};
pub use sessions::Player;

#[cfg(test)]
mod tests;
