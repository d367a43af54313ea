//! Holders that are no character: letters, listings, orders, guilds and a studio's own chests.

mod books;
mod guild;
mod terms;

pub use books::{Books, Found, NoBooks, Person, Query, Read, Tie, TieKind};
pub use guild::{Guild, GuildMember, Rank, VaultMove};
pub use terms::{Auction, Holder, HolderKind, Index, Letter, Listing, Mailing, Order, Parcel, Terms};
