//! Turns a player's requests about mail, the market, guilds and friends into business for the store.
//!
//! It has no state: all of that is in the database, so it is the same in every zone and node.

mod contacts;
mod guilds;
mod mail;
mod market;
mod proposal;

pub(crate) use contacts::{leaderboard, set_contact};
pub(crate) use guilds::GuildRequests;
pub(crate) use mail::MailRequests;
pub(crate) use market::MarketRequests;
pub(crate) use proposal::{Proposal, Proposed, Visitor};
