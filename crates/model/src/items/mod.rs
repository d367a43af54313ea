//! Containers and an operation, turned into a list of changes or a refusal.
//!
//! Every operation is a [`Plan`]: a function over a [`Draft`] of the inventories that it touches.
//! The store runs it while it holds their locks, and writes what the draft recorded.

pub mod bag;
pub mod commerce;
mod draft;
pub mod equipment;
mod inventory;
mod templates;
mod transaction;

pub use draft::{Changes, Draft, EntryKind, SlotAddress};
pub use inventory::{ContainerKind, GroundItem, GroundSpot, Inventory, Item};
pub use templates::{Binding, Catalog, HEAL, ItemTemplate, UpgradeTerms, Weapon, Wear};
pub use transaction::{
    Applied, Decision, OperationKey, Outcome, Participant, Plan, PlanContext, Receipt, Remembered,
    SaveStamp, StoredParticipant, Transaction, Verdict,
};
