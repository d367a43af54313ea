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
mod tidings;
mod transaction;

pub use commerce::{ExchangeTerms, Handover, Offer};
pub use draft::{Changes, Draft, EntryKind, Outcome, PlanContext, SlotAddress};
pub use holders::{
    Auction, Books, Found, Guild, GuildMember, Holder, HolderKind, Index, Letter, Listing,
    MAX_SUBJECT_CHARS, Mailing, MarketSale, Membership, Notice, Notices, Order, Parcel, Person,
    Query, Rank, Read, SocietyChanges, Terms, Tie, TieKind, VaultMove,
};
pub use inventory::{ContainerKind, GroundItem, GroundSpot, Inventory, Item, ItemText, Sale};
pub use plan::Plan;
pub use redress::Received;
pub use society::{
    Addressee, Business, ChestMove, GamesLetter, GuildBusiness, MAX_LETTER_STACKS, MarketBusiness,
    MarketTerms, NewLetter, VaultBusiness, VaultTerms, WorldCommit,
};
pub use templates::{Binding, Catalog, Custom, HEAL, ItemTemplate, UpgradeTerms, Weapon, Wear};
pub use tidings::{BackendEvent, Board, NewScore, ScoreRow, Tally, Tidings};
pub use transaction::{
    Applied, Decision, OperationKey, Participant, Receipt, Remembered, SaveStamp,
    StoredParticipant, Transaction, Verdict,
};
