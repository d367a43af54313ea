//! Containers and an operation, turned into a list of changes or a refusal.
//!
//! Every operation is a [`Plan`]: a function over a [`Draft`] of the inventories that it touches.
//! The store runs it while it holds their locks, and writes what the draft recorded.

pub(crate) mod bag;
pub(crate) mod commerce;
mod draft;
pub(crate) mod equipment;
mod inventory;
mod transaction;

pub(crate) use draft::{Changes, Draft, EntryKind, Place};
pub(crate) use inventory::{GroundItem, Inventory, Item, Kind, Spot};
pub(crate) use transaction::{
    Applied, Books, Decision, Key, Outcome, Party, PartyState, Plan, Receipt, Remembered,
    SaveStamp, Transaction, Verdict,
};
