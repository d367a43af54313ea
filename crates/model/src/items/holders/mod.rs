//! Holders that are no character: letters, listings, orders, guilds and a studio's own chests.

mod books;
mod changes;
mod guild;
mod terms;

pub use books::{Books, Found, Person, Query, Read, Tie, TieKind};
pub use changes::{MarketSale, Notice, Notices, SocietyChanges};
pub use guild::{Guild, GuildMember, Membership, Rank, VaultMove};
pub use terms::{
    Auction, Holder, HolderKind, Index, Letter, Listing, MAX_SUBJECT_CHARS, Mailing, Order, Parcel,
    Terms,
};
