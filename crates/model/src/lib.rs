//! Ids, geometry, refusals, inventories, plans, and a character's saved state.

#![no_std]
#![allow(missing_docs)]

extern crate alloc;
#[cfg(test)]
extern crate std;

mod entity_map;
mod ids;
mod items;
pub mod prelude;
mod progress;
mod rate;
mod refusal;
mod shape;

pub use entity_map::EntityMap;
pub use glam::{UVec2, Vec2};
pub use ids::{AccountId, CharacterId, EntityId, ItemId, TemplateId, ZoneId};
pub use items::{
    Applied, Binding, Catalog, Changes, ContainerKind, Decision, Draft, EntryKind, GroundItem,
    GroundSpot, HEAL, Inventory, Item, ItemTemplate, OperationKey, Outcome, Participant, Plan,
    PlanContext, Receipt, Remembered, SaveStamp, SlotAddress, StoredParticipant, Transaction,
    UpgradeTerms, Verdict, Weapon, Wear, bag, commerce, equipment,
};
pub use progress::{Progress, QuestRecord, Squad};
pub use rate::{Meter, Rate};
pub use refusal::{Refusal, require};
pub use shape::{Rect, Shape};
pub use zoneline_proto::ErrorCode;

/// A seeded generator whose sequence is the same on every platform.
pub type Rng = rand::rngs::Xoshiro256PlusPlus;
