//! Ids, geometry, refusals, inventories, plans, and a character's saved state.

#![no_std]
#![allow(missing_docs)]

extern crate alloc;
#[cfg(test)]
extern crate std;

mod character;
mod circle;
mod condition;
mod entity_id;
mod entity_map;
mod ids;
mod inquiry;
mod items;
mod market_search;
pub mod names;
mod placings;
pub mod prelude;
mod progress;
mod rate;
mod records;
mod refusal;
mod saves;
mod shape;
mod spot;

pub use character::{Character, Sales, Vitals};
pub use circle::Circle;
pub use condition::{Buff, Condition, Cooldown, Effect, Pulse, Stats};
pub use entity_id::EntityId;
pub use entity_map::EntityMap;
pub use glam::{Vec2, Vec3};
pub use ids::{AccountId, CharacterId, HolderId, ItemId, TemplateId, ZoneId};
pub use inquiry::{Asker, Inquiry};
pub use items::{
    Addressee, Applied, Auction, BackendEvent, Binding, Board, Books, Business, Catalog, Changes,
    ChestMove, ContainerKind, Custom, Decision, Draft, EntryKind, ExchangeTerms, Found,
    GamesLetter, GroundItem, GroundSpot, Guild, GuildBusiness, GuildMember, HEAL, Handover, Holder,
    HolderKind, Index, Inventory, Item, ItemTemplate, ItemText, Letter, Listing, MAX_LETTER_STACKS,
    MAX_SUBJECT_CHARS, Mailing, MarketBusiness, MarketSale, MarketTerms, Membership, NewLetter,
    NewScore, Notice, Notices, Offer, OperationKey, Order, Outcome, Parcel, Participant, Person,
    Plan, PlanContext, Query, Rank, Read, Receipt, Received, Remembered, Sale, SaveStamp, ScoreRow,
    SlotAddress, SocietyChanges, StoredParticipant, Tally, Terms, Tidings, Tie, TieKind,
    Transaction, UpgradeTerms, VaultBusiness, VaultMove, VaultTerms, Verdict, Weapon, Wear,
    WorldCommit,
};
pub use market_search::{ItemNames, Search};
pub use placings::Placing;
pub use progress::{
    Companion, InstanceVisit, Lingering, Progress, QuestHistory, QuestRecord, Squad,
};
pub use rate::{Meter, Rate};
pub use records::{Record, RecordWrite};
pub use refusal::{Refusal, require};
pub use saves::{Save, SaveTracker, SavedFields, Ticket, Whereabouts};
pub use shape::{Block, Rect, Shape};
pub use spot::Spot;
pub use zoneline_proto::ErrorCode;

/// A seeded generator whose sequence is the same on every platform.
pub type Rng = rand::rngs::Xoshiro256PlusPlus;
