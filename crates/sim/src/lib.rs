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
mod attempt;
mod bus;
mod door;
mod event;
mod fields;
mod parcels;
mod weapons;
mod wire_form;

// The facts, which every feature reads.
mod clock;
mod commit;
mod conditions;
mod doors;
mod facts;
mod keepsakes;
mod lag;
mod npcs;
mod players;
mod scene;
mod stats;
mod teams;

// The features.
mod activities;
mod ai;
mod briefing;
mod catalogs;
mod chat;
mod combat;
mod containers;
mod dialogues;
mod exchange;
mod fixtures;
mod growth;
mod identity;
mod item_requests;
mod nodes;
mod quests;
mod regions;
mod replies;
mod sheets;
mod society;
mod spawners;
mod timers;
mod topics;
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
pub use api::{
    CarriedItem, Extensions, ItemInfo, LayerScripts, NewCharacter, NodeHooks, NodeScripts,
    QuestProgress, QuestStep, Rules, ScriptEngine, Start, Timer, World, WorldAccess, WornItem,
    Zone,
};
pub use attempt::Attempt;
pub use chat::take_airtime;
pub use combat::Hit;
pub use commit::Commit;
pub use door::{
    Answer, Diagnostic, Entrance, Input, Lookup, Migrant, Moment, Output, PathSearch, Publication,
    Question, SocialRequest, Together, is_immediate,
};
pub use event::Event;
pub use exchange::{Exchange, Exchanged};
pub use fields::{Field, Kind, MAX_FIELDS};
pub use identity::{Identity, Sought};
pub use parcels::{Chest, Mail, StoredItem};
pub use replication::{ByteBudget, Entry, Observer, PendingNotices, Relief, Replicator, Snapshot};
pub use replies::Reply;
pub use sandbox::{Player, Playthrough, Sandbox, Stuck, Trouble};
pub use scene::{Body, Intent, MotionNews, Scene, Sighting};
pub use simulation::{Opening, Simulation};
pub use view::{Inspection, View};
