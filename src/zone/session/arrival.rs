//! A player between the layer's mailbox and its session.

use std::collections::VecDeque;

use tokio::time::Instant;
use zoneline_model::{Character, InstanceVisit, SaveTracker};
use zoneline_proto::ClientMessage;
use zoneline_sim::Entrance;

use crate::clock::now_ms;
use crate::net::Connection;
use crate::process::{Claim, Group, Seat, Traveller, add_visit};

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

    /// Returns where it comes in. Logging in again is no short cut into another instance.
    pub(in crate::zone) fn note_visit(
        &self,
        character: &mut Character,
        wanted: Entrance,
    ) -> Entrance {
        let (layer, visits) = (&self.seat.zone, &mut character.progress.instances);
        let Some(owner) = layer.owner else { return wanted };
        let is_known = visits.last().is_some_and(|last| last.instance == layer.instance);
        let was_sent = matches!(owner, Group::Chosen(_)) || character.arrival != 0;
        let unix_ms = if was_sent { 0 } else { now_ms() };
        add_visit(
            visits,
            InstanceVisit { zone: layer.name.clone(), instance: layer.instance, unix_ms },
        );
        let is_login = character.visit == 0;
        if is_login && !is_known { Entrance::Spawn } else { wanted }
    }

    pub(in crate::zone) fn is_new_connection(&self) -> bool {
        self.welcome.is_some()
    }
}
