//! Custom requests that the rules answer later. Each still gets exactly one reply.

use alloc::collections::BTreeMap;

use serde::Serialize;
use zoneline_model::prelude::*;
use zoneline_model::{EntityId, ErrorCode, Refusal, require};
use zoneline_proto::SCustom;

use crate::bus::{Bus, Caller};

const MAX_OWED_TO_A_PLAYER: usize = 32;

/// Stands for a request whose reply is still owed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[must_use]
pub struct Reply {
    player: EntityId,
    number: u64,
}

#[derive(Default, Serialize)]
pub(crate) struct Replies {
    /// The request that the rules are looking at, with its kind.
    current: Option<(Caller, String)>,
    owed: BTreeMap<Reply, (Caller, String)>,
    last_number: u64,
}

impl Replies {
    pub(crate) fn begin(&mut self, caller: Caller, kind: String) {
        self.current = Some((caller, kind));
    }

    /// Unless it has been put off.
    pub(crate) fn end(&mut self, answer: Result<Vec<u8>, Refusal>, bus: &mut Bus) {
        send(self.current.take(), answer, bus);
    }

    pub(crate) fn put_off(&mut self) -> Result<Reply, Refusal> {
        let nothing = Refusal::fixed(ErrorCode::WrongState, "no request is being answered");
        let player = self.current.as_ref().ok_or(nothing)?.0.player;
        let has_room = self.owed_to(player).count() < MAX_OWED_TO_A_PLAYER;
        require(has_room, ErrorCode::Busy, "too many of the player's requests are waiting")?;
        self.last_number += 1;
        let reply = Reply { player, number: self.last_number };
        self.owed.extend(self.current.take().map(|request| (reply, request)));
        Ok(reply)
    }

    pub(crate) fn answer(&mut self, reply: Reply, answer: Result<Vec<u8>, Refusal>, bus: &mut Bus) {
        send(self.owed.remove(&reply), answer, bus);
    }

    /// With no refusal, nothing is sent: on a new connection it would answer nothing.
    pub(crate) fn give_up(&mut self, player: EntityId, why: Option<Refusal>, bus: &mut Bus) {
        for reply in self.owed_to(player).collect::<Vec<_>>() {
            let request = self.owed.remove(&reply);
            why.iter().for_each(|why| send(request.clone(), Err(why.clone()), bus));
        }
    }

    fn owed_to(&self, player: EntityId) -> impl Iterator<Item = Reply> {
        let all = Reply { player, number: 0 }..=Reply { player, number: u64::MAX };
        self.owed.range(all).map(|(&reply, _)| reply)
    }
}

fn send(request: Option<(Caller, String)>, answer: Result<Vec<u8>, Refusal>, bus: &mut Bus) {
    if let Some((caller, kind)) = request {
        bus.reply(caller, answer.map(|body| SCustom { kind, body }));
    }
}
