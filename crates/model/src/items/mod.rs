//! Containers and an operation, turned into a list of changes or a refusal.
//!
//! Every operation is a [`Plan`], which runs over a [`Draft`] of the inventories that it touches.
//! The store writes what the draft recorded.

mod bag;
mod commerce;
mod draft;
mod equipment;
mod holders;
mod inventory;
mod plan;
mod redress;
mod society;
mod templates;
mod text;
mod transaction;

pub use commerce::{ExchangeTerms, Handover, Offer};
pub use draft::{Changes, Draft, EntryKind, MarketSale, Notice, Outcome, PlanContext, SlotAddress, SocietyChanges};
pub use holders::{Books, Found, Guild, Holder, HolderKind, Index, Letter, NoBooks, Parcel, Person, Query, Rank, Read, Terms, Tie, TieKind};
pub use society::{Business, ChestMove, GuildBusiness, MAX_LETTER_STACKS, MarketBusiness, MarketTerms, NewLetter, VaultBusiness, VaultTerms};
pub use inventory::{ContainerKind, GroundItem, GroundSpot, Inventory, Item, ItemText, Sale};
pub use plan::Plan;
pub use redress::Received;
pub use templates::{Binding, Catalog, Custom, HEAL, ItemTemplate, UpgradeTerms, Weapon, Wear};
pub use transaction::{
    Applied, Decision, OperationKey, Participant, Receipt, Remembered, SaveStamp,
    StoredParticipant, Transaction, Verdict,
};
