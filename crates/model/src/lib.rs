//! Ids, geometry, refusals, inventories, plans, and a character's saved state.

#![no_std]
#![allow(missing_docs)]

extern crate alloc;
#[cfg(test)]
extern crate std;

mod character;
mod condition;
mod entity_id;
mod entity_map;
mod ids;
mod inquiry;
mod items;
pub mod names;
pub mod prelude;
mod progress;
mod rate;
mod records;
mod refusal;
mod saves;
mod shape;

pub use character::{Character, Sales, Vitals};
pub use condition::{Buff, Condition, Cooldown, Effect, Pulse, Stats};
pub use entity_id::EntityId;
pub use entity_map::EntityMap;
pub use glam::Vec2;
pub use ids::{AccountId, CharacterId, HolderId, ItemId, TemplateId, ZoneId};
pub use items::{
    Applied, Binding, Catalog, Changes, ContainerKind, Custom, Decision, Draft, EntryKind,
    ExchangeTerms, GroundItem, GroundSpot, HEAL, Handover, Inventory, Item, ItemTemplate, ItemText,
    Offer, OperationKey, Outcome, Participant, Plan, PlanContext, Receipt, Received, Remembered,
    Sale, SaveStamp, SlotAddress, StoredParticipant, Transaction, UpgradeTerms, Verdict, Weapon,
    Wear,
};
pub use inquiry::{Asker, Circle, Inquiry, Search};
pub use items::{
    Books, Business, ChestMove, Found, Guild, GuildBusiness, Holder, HolderKind, Index, Letter, MAX_LETTER_STACKS, MarketBusiness,
    MarketSale, MarketTerms, NewLetter, NoBooks, Notice, Parcel, Person, Query, Rank, Read, SocietyChanges, Terms, Tie, TieKind, VaultBusiness, VaultTerms,
};
pub use progress::{
    Companion, InstanceVisit, Lingering, Progress, QuestHistory, QuestRecord, Squad,
};
pub use rate::{Meter, Rate};
pub use records::{Record, RecordWrite};
pub use refusal::{Refusal, require};
pub use saves::{Save, SaveTracker, SavedFields, Ticket, Whereabouts};
pub use shape::{Rect, Shape};
pub use zoneline_proto::ErrorCode;

/// A seeded generator whose sequence is the same on every platform.
pub type Rng = rand::rngs::Xoshiro256PlusPlus;
