//! One layer's game, with no socket, clock, thread or database.
//!
//! A driver gives a [`Simulation`] each [`Input`], carries out each [`Output`], and reads its
//! [`View`]. The zone's thread, the [`Sandbox`] and replay are the three drivers.

#![no_std]
#![allow(missing_docs)]

extern crate alloc;
#[cfg(test)]
extern crate std;

// What everything speaks in.
mod action;
mod bus;
mod door;
mod event;
mod wire_form;

// The facts, which every feature reads.
mod clock;
mod conditions;
mod facts;
mod npcs;
mod players;
mod scene;
mod stats;

// The features.
mod activities;
mod ai;
mod briefing;
mod catalogs;
mod chat;
mod combat;
mod containers;
mod exchange;
mod fixtures;
mod growth;
mod item_requests;
mod nodes;
mod quests;
mod sheets;
mod spawners;
mod trade;
mod transactions;

// What connects them, and the ways in.
mod api;
mod simulation;
mod view;
mod wiring;

// What stands outside the door.
mod replication;
mod sandbox;

#[cfg(test)]
mod test_worlds;

pub use action::Action;
pub use api::{Extensions, QuestStep, Rules, Zone};
pub use chat::take_airtime;
pub use combat::Hit;
pub use door::{Entrance, Input, Migrant, Moment, Output, PathSearch, SocialRequest, is_immediate};
pub use event::Event;
pub use exchange::Exchange;
pub use replication::{ByteBudget, Observer, Relief, Replicator};
pub use sandbox::{Player, Playthrough, Sandbox, Stuck};
pub use scene::{Body, Intent, MotionNews, Scene};
pub use simulation::{Opening, Simulation};
pub use view::{Inspection, View};
