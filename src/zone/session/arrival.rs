//! A player between the layer's mailbox and its session.

use std::collections::VecDeque;

use tokio::time::Instant;
use zoneline_model::{Character, SaveTracker};
use zoneline_proto::ClientMessage;

use crate::net::Connection;
use crate::process::{Claim, Seat, Traveller};

/// A traveller whose character has gone into the simulation.
pub(in crate::zone) struct Arrival {
    pub(super) connection: Connection,
    pub(super) saves: SaveTracker,
    pub(super) claim: Claim,
    pub(super) seat: Seat,
    pub(super) waiting: VecDeque<(u32, ClientMessage)>,
    pub(super) welcome: Option<Vec<u8>>,
    pub(super) set_out_at: Option<Instant>,
}

impl Arrival {
    pub(in crate::zone) fn split(traveller: Traveller, seat: Seat) -> (Box<Character>, Self) {
        let Traveller { connection, character, saves, claim, waiting, welcome, set_out_at } =
            traveller;
        (character, Self { connection, saves, claim, seat, waiting, welcome, set_out_at })
    }

    pub(in crate::zone) fn is_new_connection(&self) -> bool {
        self.welcome.is_some()
    }
}
