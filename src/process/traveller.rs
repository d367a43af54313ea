//! A player who is in no zone.

use std::collections::VecDeque;

use zoneline_model::{Character, Refusal, SaveTracker};
use zoneline_proto::ClientMessage;

use super::roster::Claim;
use crate::net::Connection;

pub(crate) struct Traveller {
    pub(crate) connection: Connection,
    pub(crate) character: Box<Character>,
    pub(crate) saves: SaveTracker,
    pub(crate) claim: Claim,
    /// Requests that were read but not yet handled.
    pub(crate) waiting: VecDeque<(u32, ClientMessage)>,
    /// The reply to the request by which it enters the game, for the zone to send.
    pub(crate) welcome: Option<Vec<u8>>,
    /// When its transfer from another zone was asked for.
    pub(crate) set_out_at: Option<tokio::time::Instant>,
}

/// A journey that failed.
pub(crate) struct Returned {
    pub(crate) traveller: Box<Traveller>,
    pub(crate) why: Refusal,
}
