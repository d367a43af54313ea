//! The sandbox's players: where each is, and what it has been sent.

use alloc::collections::VecDeque;
use core::ops::{Index, IndexMut};

use zoneline_model::prelude::*;
use zoneline_model::{EntityId, SaveTracker};
use zoneline_proto::frame::Frame;

use super::layers::LayerId;

/// Older pushes are dropped.
const MAX_PUSHES: usize = 100_000;

/// A character in a sandbox.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Player(pub(super) usize);

pub(super) type Seat = (LayerId, EntityId);

pub(super) struct Session {
    /// `None` while it is logged out, or between two zones.
    pub(super) seat: Option<Seat>,
    pub(super) saves: SaveTracker,
    pub(super) pushes: VecDeque<Vec<u8>>,
    pub(super) reply: Option<Vec<u8>>,
    pub(super) party: Option<u64>,
}

/// In the order of the store's characters.
#[derive(Default)]
pub(super) struct Sessions(Vec<Session>);

impl Sessions {
    pub(super) fn next_player(&self) -> Player {
        Player(self.0.len())
    }

    pub(super) fn add(&mut self, saves: SaveTracker) {
        self.0.push(Session {
            seat: None,
            saves,
            pushes: VecDeque::new(),
            reply: None,
            party: None,
        });
    }

    pub(super) fn seats(&self) -> impl Iterator<Item = Seat> {
        self.0.iter().filter_map(|session| session.seat)
    }

    pub(super) fn player_at(&self, seat: Seat) -> Option<Player> {
        self.0.iter().position(|session| session.seat == Some(seat)).map(Player)
    }

    pub(super) fn unseat_all(&mut self) {
        self.0.iter_mut().for_each(|session| (session.seat, session.party) = (None, None));
    }

    pub(super) fn deliver(&mut self, seat: Seat, bytes: Vec<u8>) {
        let Some(player) = self.player_at(seat) else { return };
        let (session, frame) = (&mut self[player], Frame::parse(&bytes, usize::MAX));
        if frame.is_ok_and(|frame| frame.is_some_and(|frame| frame.request_id != 0)) {
            session.reply = Some(bytes);
            return;
        }
        if session.pushes.len() == MAX_PUSHES {
            session.pushes.pop_front();
        }
        session.pushes.push_back(bytes);
    }
}

impl Index<Player> for Sessions {
    type Output = Session;

    fn index(&self, player: Player) -> &Session {
        &self.0[player.0]
    }
}

impl IndexMut<Player> for Sessions {
    fn index_mut(&mut self, player: Player) -> &mut Session {
        &mut self.0[player.0]
    }
}
