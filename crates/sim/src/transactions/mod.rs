//! Each player's turn at the store: one transaction in flight, and the server's own behind it.

mod reply;
mod work;

use alloc::collections::{BTreeMap, VecDeque};
use core::mem;

use rand::RngExt;
use serde::Serialize;
use zoneline_model::prelude::*;
use zoneline_model::{
    EntityId, EntityMap, ErrorCode, OperationKey, Participant, Plan, Progress, Refusal, Rng,
    SaveStamp, TemplateId, Transaction,
};
use zoneline_proto::{Operation, SError};

use crate::bus::{Bus, Caller};
use crate::door::Output;
use crate::facts::Facts;
use crate::growth::Growth;
use crate::keepsakes;
use crate::players::Players;

pub(crate) use reply::OwedReply;
pub(crate) use work::{FollowUp, Pair, Signature, Work};

const MAX_QUEUED: usize = 64;
/// Then work for two gives up on finding both free at once.
const MAX_PASSES: u8 = 16;

#[derive(Default, Serialize)]
pub(crate) struct Transactions {
    /// Every player who has a part in a transaction in flight.
    in_flight: EntityMap<Part>,
    /// By their first player.
    pending: EntityMap<Box<PendingTransaction>>,
    /// The server's own, which go first when the one in flight ends. No queue here is empty.
    queued: BTreeMap<EntityId, VecDeque<Work>>,
}

#[derive(Serialize)]
struct Part {
    key: OperationKey,
    /// The database is late. The reply has gone, and the effect will follow the receipt.
    is_overdue: bool,
}

/// A transaction whose receipt is still to come.
#[derive(Serialize)]
pub(crate) struct PendingTransaction {
    pub(crate) players: Vec<EntityId>,
    pub(crate) reply: Option<OwedReply>,
    pub(crate) follow_up: FollowUp,
    pub(crate) growth: Growth,
}

impl Transactions {
    /// Whether the player has no transaction in flight.
    pub(crate) fn is_settled(&self, id: EntityId) -> bool {
        !self.in_flight.contains(id)
    }

    /// Whether the player's next request can be answered in order.
    pub(crate) fn is_ready(&self, id: EntityId) -> bool {
        self.in_flight.get(id).is_none_or(|part| part.is_overdue)
    }

    /// Ammunition that is shot but not yet debited.
    pub(crate) fn shots(&self, id: EntityId) -> impl Iterator<Item = TemplateId> {
        let queued = self.queued.get(&id).into_iter().flatten().map(|work| &work.follow_up);
        let follow_ups =
            self.pending.get(id).map(|pending| &pending.follow_up).into_iter().chain(queued);
        follow_ups.filter_map(|follow_up| match *follow_up {
            FollowUp::Shot(template) => Some(template),
            _ => None,
        })
    }

    /// Takes the key and the expected revision off a client's operation. If it cannot go to the
    /// store, it is answered here.
    pub(crate) fn accept<R: Operation>(
        &self,
        caller: Caller,
        request: &mut R,
        players: &Players,
        bus: &mut Bus,
    ) -> Option<(Signature, OwedReply)> {
        let (id, revision) = request.stamp_mut();
        let (client_request_id, expected_revision) = (mem::take(id), Some(mem::take(revision)));
        let id = <[u8; 16]>::try_from(client_request_id.as_slice());
        let reply = OwedReply { caller, opcode: R::OPCODE, client_request_id, shows_bank: false };
        let refusal = match (id, self.in_flight.get(caller.player)) {
            (Err(_), _) => {
                Refusal::fixed(ErrorCode::BadRequestId, "client_request_id must be 16 bytes")
            }
            (Ok(id), Some(late)) if late.key.id == id => Refusal::OUTCOME_UNKNOWN,
            (Ok(_), Some(_)) => Refusal::BUSY,
            (Ok(id), None) => {
                // With those taken out, what is left of the request identifies the operation.
                let key = OperationKey::new(id, R::OPCODE, &request.encode_to_vec());
                return Some((Signature { player: caller.player, key, expected_revision }, reply));
            }
        };
        reply.send(&Err(refusal), players, bus);
        None
    }

    /// For a client's request that has no key, and is answered by `S_Done`.
    pub(crate) fn start_for(
        &mut self,
        caller: Caller,
        work: Work,
        facts: &Facts,
        rng: &mut Rng,
        bus: &mut Bus,
    ) -> Result<(), Refusal> {
        if !self.is_settled(caller.player) {
            return Err(Refusal::BUSY);
        }
        let key = OperationKey::new(rng.random(), OperationKey::SERVER, &[]);
        let reply = OwedReply {
            caller,
            opcode: OperationKey::SERVER,
            client_request_id: Vec::new(),
            shows_bank: false,
        };
        self.start(
            &[Signature { player: caller.player, key, expected_revision: None }],
            work,
            Some(reply),
            facts,
            rng,
            bus,
        );
        Ok(())
    }

    /// Every signer must be settled.
    pub(crate) fn start(
        &mut self,
        signatures: &[Signature],
        work: Work,
        reply: Option<OwedReply>,
        facts: &Facts,
        rng: &mut Rng,
        bus: &mut Bus,
    ) {
        let Work { reason, plan, follow_up, growth, records, .. } = work;
        let players: Vec<_> = signatures.iter().map(|signature| signature.player).collect();
        let grown = (!growth.is_nothing()).then(|| {
            let mut progress = facts.progress_to_save(players[0]).into_owned();
            growth.apply(&mut progress);
            progress
        });
        let participants =
            signatures.iter().map(|&Signature { player, key, expected_revision }| {
                debug_assert!(self.is_settled(player), "a player has one transaction in flight");
                self.in_flight.insert(player, Part { key, is_overdue: false });
                let (body, character) = (&facts.scene[player], facts.players.character(player));
                let grown = grown.as_ref().filter(|_| player == players[0]);
                let progress = grown.unwrap_or(&character.progress);
                let keeps = keepsakes::kept(&plan, progress, &character.inventory, &facts.content);
                let stamp = SaveStamp {
                    save_sequence: 0,
                    health: body.health(),
                    max_health: body.max_health(),
                    progress: grown.map(Progress::to_json),
                };
                let cached = Some(character.inventory.clone());
                Participant {
                    character: character.id,
                    key,
                    epoch: None,
                    expected_revision,
                    cached,
                    stamp: Some(stamp),
                    keeps,
                }
            });
        let participants = participants.collect();
        let reply = reply.map(|reply| OwedReply { shows_bank: plan.touches_bank(), ..reply });
        let pending = PendingTransaction { players: players.clone(), reply, follow_up, growth };
        self.pending.insert(players[0], Box::new(pending));
        bus.output(Output::Transact(
            players,
            Transaction { reason, participants, seed: rng.random(), plan, records },
        ));
    }

    /// The server's own work, which waits for the player's turn.
    pub(crate) fn enqueue(
        &mut self,
        player: EntityId,
        work: Work,
        facts: &Facts,
        rng: &mut Rng,
        bus: &mut Bus,
    ) -> Result<(), Refusal> {
        if !facts.is_staying_player(player) {
            return Err(Refusal::fixed(
                ErrorCode::NoSuchEntity,
                "the player has left, or is leaving",
            ));
        }
        let queue = self.queued.entry(player).or_default();
        if queue.len() >= MAX_QUEUED {
            return Err(Refusal::BUSY);
        }
        queue.push_back(work);
        self.start_next(player, facts, rng, bus);
        Ok(())
    }

    /// Starts the player's next queued work, if nothing is in flight.
    pub(crate) fn start_next(
        &mut self,
        player: EntityId,
        facts: &Facts,
        rng: &mut Rng,
        bus: &mut Bus,
    ) {
        while self.is_settled(player)
            && let Some(mut work) = self.queued.get_mut(&player).and_then(VecDeque::pop_front)
        {
            if self.queued[&player].is_empty() {
                self.queued.remove(&player);
            }
            let mut players = vec![player];
            if let Some(pair) = &mut work.pair {
                let other = pair.players[usize::from(pair.players[0] == player)];
                if !facts.is_staying_player(other) {
                    work.plan = Plan::Refuse(Refusal::NO_SUCH_ENTITY);
                } else if self.is_settled(other) {
                    players = pair.players.into();
                } else if pair.passes == MAX_PASSES {
                    work.plan = Plan::Refuse(Refusal::BUSY);
                } else {
                    pair.passes += 1;
                    self.queued.entry(other).or_default().push_front(work);
                    continue;
                }
            }
            // What was queued before it may have filled the state.
            let is_own = work.pair.as_ref().is_none_or(|pair| pair.players[0] == players[0]);
            if is_own
                && !work.growth.state.is_empty()
                && let Err(refusal) = work.growth.require_room(facts.players.progress(players[0]))
            {
                work.plan = Plan::Refuse(refusal);
            }
            // The name is the first player's own, and a refusal here may be its partner's to carry.
            let mut name = work.key.take().filter(|_| !matches!(work.plan, Plan::Refuse(_)));
            let signature = |player| {
                let key = match name.take() {
                    Some(name) => OperationKey::for_grant(&name, &[]),
                    None => OperationKey::new(rng.random(), OperationKey::SERVER, &[]),
                };
                Signature { player, key, expected_revision: None }
            };
            let signatures: Vec<_> = players.into_iter().map(signature).collect();
            self.start(&signatures, work, None, facts, rng, bus);
        }
    }

    /// The receipt has come for the transaction whose first player this is.
    pub(crate) fn finish(&mut self, player: EntityId) -> Option<PendingTransaction> {
        let pending = self.pending.remove(player)?;
        for &player in &pending.players {
            self.in_flight.remove(player);
        }
        Some(*pending)
    }

    pub(crate) fn hand_back(&mut self, player: EntityId, bus: &mut Bus) {
        if let Some(reply) = self.pending.get_mut(player).and_then(|pending| pending.reply.take()) {
            bus.reply(
                reply.caller,
                Ok(SError { may_resume: true, ..Refusal::DISPLACED.to_wire() }),
            );
        }
    }

    pub(crate) fn mark_overdue(&mut self, player: EntityId, players: &Players, bus: &mut Bus) {
        let Some(pending) = self.pending.get_mut(player) else { return };
        if let Some(reply) = pending.reply.take() {
            reply.send(&Err(Refusal::OUTCOME_UNKNOWN), players, bus);
        }
        for &player in &pending.players {
            self.in_flight[player].is_overdue = true;
            bus.output(Output::Unblocked(player));
        }
    }
}
