//! Zoneline, a world server for online RPGs.
//!
//! Each module uses only those above it in this list. The first six know no socket, clock,
//! channel or SQL. `docs/architecture.md` explains how they fit.

mod base;

mod content;

mod items;

mod world;

mod game;

mod replication;

mod store;

mod net;

mod zone;

mod admin;

mod server;

mod cli;

pub use cli::run;
