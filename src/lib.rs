//! Zoneline, a world server for online RPGs.
//!
//! A studio's game is the stock one with its own [`Rules`], put together in a [`Setup`]:
//!
//! ```no_run
//! use zoneline::{Event, Rules, Setup, Zone};
//!
//! struct Greeter;
//!
//! impl Rules for Greeter {
//!     fn on_event(&self, zone: &mut Zone<'_>, event: &Event) {
//!         if let Event::Entered { player, .. } = *event {
//!             zone.send(player, "greeting", b"Welcome!");
//!         }
//!     }
//! }
//!
//! fn main() -> std::process::ExitCode {
//!     Setup::new(Greeter).run(std::env::args_os())
//! }
//! ```
//!
//! [`Sandbox`] runs the same game in a test, with no sockets. `docs/rules.md` is a tutorial.

// Each module uses only those above it.

mod clock;

mod secret;

mod sync;

mod waiting;

mod settings;

mod setup;

mod sandbox;

mod store;

mod net;

mod journal;

mod process;

mod zone;

mod cluster;

mod pages;

mod admin;

mod server;

mod cli;

#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;

pub use sandbox::Sandbox;
pub use setup::Setup;
pub use zoneline_model::{BackendEvent, EntityId, Placing, Record, Refusal, Spot};
pub use zoneline_proto as proto;
pub use zoneline_sim::{
    Action, Attempt, CarriedItem, Chest, Commit, Event, Exchange, Exchanged, Hit, Identity,
    ItemInfo, Mail, NewCharacter, Player, QuestProgress, QuestStep, Reply, Rules, Sighting, Sought,
    StoredItem, Stuck, Timer, World, WornItem, Zone,
};

/// Compiles the tutorial's code.
#[cfg(doctest)]
#[doc = include_str!("../docs/rules.md")]
struct Tutorial;
