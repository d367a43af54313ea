//! Letters, listings, guilds and the other holders, with the tables that change along with them.

mod books;
mod locked;
mod prices;
pub(super) mod rows;
pub(super) mod scores;
mod ties;

pub(super) use books::SqlBooks;
pub(super) use locked::LockedHolders;
