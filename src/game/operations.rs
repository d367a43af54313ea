//! The life of an item operation: request, transaction, receipt, effect, reply.

use rand::RngExt;
use zoneline_model::{
    Applied, ContainerKind, Draft, EntityId, ErrorCode, Inventory, ItemId, OperationKey, Outcome,
    Participant, Plan, Receipt, Refusal, SaveStamp, Transaction, Verdict, require,
};
use zoneline_proto::{
    CEquipReq, CTradeConfirmReq, CUpgradeReq, Framed, Operation, SError, SInventoryOperationResult,
    STradeConfirmRes, SWorldUpdate,
};

use super::requests::Caller;
use super::{Game, Output};

/// Runs when the verdict is in and before the reply, which it may still turn into a refusal.
type Sequel = Box<dyn FnOnce(&mut Game, &mut Verdict) + Send>;

/// What a handler wants done.
pub(super) struct Order {
    plan: Plan,
    sequel: Option<Sequel>,
    reply: Option<Reply>,
    pub(super) ground: Vec<ItemId>,
    pub(super) rehearsal: bool,
    pub(super) shows_bank: bool,
    /// The first participant's progress, to be stored with the items.
    pub(super) progress: Option<String>,
}

impl Order {
    pub(super) fn new(
        plan: impl Fn(&mut Draft<'_>) -> Result<Outcome, Refusal> + Send + 'static,
    ) -> Self {
        Self {
            plan: Box::new(plan),
            sequel: None,
            reply: None,
            ground: Vec::new(),
            rehearsal: false,
            shows_bank: false,
            progress: None,
        }
    }

    pub(super) fn then(
        self,
        sequel: impl FnOnce(&mut Game, &mut Verdict) + Send + 'static,
    ) -> Self {
        Self { sequel: Some(Box::new(sequel)), ..self }
    }

    /// Runs `effect` once the operation is applied, and not for a retry.
    pub(super) fn once_applied(self, effect: impl FnOnce(&mut Game) + Send + 'static) -> Self {
        self.then(|game, verdict| {
            if verdict.as_ref().is_ok_and(|applied| !applied.duplicate) {
                effect(game);
            }
        })
    }
}

/// Who operates, under which key, and on which revision.
#[derive(Clone, Copy)]
pub(super) struct Actor {
    pub(super) player: EntityId,
    pub(super) key: OperationKey,
    /// `None` when the server acts.
    pub(super) expected_revision: Option<u64>,
}

/// A player's part in a transaction in flight. The first participant's job holds the rest.
pub(super) struct InFlight {
    key: OperationKey,
    /// The database is late. The reply has gone, and the effect will follow the receipt.
    overdue: bool,
    participants: Vec<EntityId>,
    reply: Option<Reply>,
    sequel: Option<Sequel>,
}

struct Reply {
    caller: Caller,
    opcode: u16,
    client_request_id: Vec<u8>,
    shows_bank: bool,
}

impl Game {
    /// Whether the player has no transaction in flight.
    pub(crate) fn is_settled(&self, id: EntityId) -> bool {
        self.players[id].job.is_none()
    }

    /// Whether the player's next request can be answered in order.
    pub(crate) fn is_ready(&self, id: EntityId) -> bool {
        self.players[id].job.as_ref().is_none_or(|job| job.overdue)
    }

    pub(super) fn inventory(&self, id: EntityId) -> &Inventory {
        &self.players[id].character.inventory
    }

    pub(super) fn operate<R: Operation>(
        &mut self,
        caller: Caller,
        mut request: R,
        reason: &'static str,
        handler: fn(&mut Self, Actor, R) -> Result<Order, Refusal>,
    ) {
        // With the stamp taken out, what is left of the request identifies the operation.
        let (id, revision) = request.stamp_mut();
        let (client_request_id, expected_revision) = (std::mem::take(id), std::mem::take(revision));
        let id = <[u8; 16]>::try_from(client_request_id.as_slice());
        let mut reply = Reply { caller, opcode: R::OPCODE, client_request_id, shows_bank: false };
        let Ok(id) = id else {
            let refusal =
                Refusal::fixed(ErrorCode::BadRequestId, "client_request_id must be 16 bytes");
            return self.send_result(reply, &Err(refusal));
        };
        if let Some(late) = &self.players[caller.player].job {
            let refusal = if late.key.id == id { Refusal::OUTCOME_UNKNOWN } else { Refusal::BUSY };
            return self.send_result(reply, &Err(refusal));
        }

        let key = OperationKey::new(id, R::OPCODE, &request.encode_to_vec());
        let actor =
            Actor { player: caller.player, key, expected_revision: Some(expected_revision) };
        // Even a refusal goes to the store: a retry of what was applied must succeed, though the
        // chest is empty by now or the vendor far away.
        let is_alive =
            require(self.is_alive(caller.player), ErrorCode::Dead, "the dead cannot do that");
        let order = is_alive
            .and_then(|()| handler(self, actor, request))
            .unwrap_or_else(|refusal| Order::new(move |_| Err(refusal.clone())));
        reply.shows_bank = order.shows_bank;
        self.transact(&[actor], reason, Order { reply: Some(reply), ..order });
    }

    /// Starts a transaction. Every actor must be settled.
    pub(super) fn transact(&mut self, actors: &[Actor], reason: &'static str, order: Order) {
        let Order { plan, mut sequel, mut reply, ground, rehearsal, mut progress, .. } = order;
        let mut participant = |&Actor { player, key, expected_revision }: &Actor| {
            let participants = actors.iter().map(|actor| actor.player).collect();
            let (body, player) = (&self.world.bodies[player], &mut self.players[player]);
            player.job = Some(InFlight {
                key,
                overdue: false,
                participants,
                reply: reply.take(),
                sequel: sequel.take(),
            });
            let character = &mut player.character;
            let save_sequence = character.next_sequence();
            Participant {
                character: character.id,
                key,
                epoch: Some(character.epoch),
                expected_revision,
                cached: Some(character.inventory.clone()),
                stamp: Some(SaveStamp {
                    save_sequence,
                    health: body.health,
                    max_health: body.max_health,
                    progress: progress.take(),
                }),
            }
        };
        let participants = actors.iter().map(&mut participant).collect();
        let transaction =
            Transaction { reason, participants, ground, seed: self.rng.random(), rehearsal, plan };
        self.outputs.push_back(Output::Transact(actors[0].player, transaction));
    }

    /// Takes the receipt for this player's [`Output::Transact`].
    pub(crate) fn settle(&mut self, id: EntityId, Receipt { mut verdict, inventories }: Receipt) {
        let Some(InFlight { participants, reply, sequel, .. }) = self.players[id].job.take() else {
            return;
        };
        for (&participant, inventory) in participants.iter().zip(inventories) {
            let Some(inventory) = inventory else {
                self.outputs.push_back(Output::Kick(participant, Refusal::LOGGED_IN_ELSEWHERE));
                continue;
            };
            if self.adopt(participant, inventory) && reply.is_none() {
                self.push_inventory(participant);
            }
        }
        for &partner in &participants[1..] {
            self.players[partner].job = None;
            self.outputs.push_back(Output::Resume(partner));
        }
        if let Ok(Applied { outcome, dropped, .. }) = &mut verdict {
            self.show_heal(id, outcome.heal);
            dropped.drain(..).for_each(|dropped| self.show_dropped(dropped));
        }
        if let Some(sequel) = sequel {
            sequel(self, &mut verdict);
        }
        if let Some(reply) = reply {
            self.send_result(reply, &verdict);
        }
        self.commit_trade_if_agreed(id);
        participants.into_iter().for_each(|participant| self.start_errand(participant));
        self.dispatch_events();
    }

    /// Answers the operation in flight so that the client sends it again after a resume.
    pub(crate) fn hand_back(&mut self, id: EntityId) {
        let reply = self.players[id].job.as_mut().and_then(|job| job.reply.take());
        if let Some(Reply { caller, .. }) = reply {
            let error = SError { may_resume: true, ..Refusal::DISPLACED.to_wire() };
            self.send(caller.player, caller.request_id, &error);
        }
    }

    /// The transaction is late and cannot be called back: answer now, and settle when it ends.
    pub(crate) fn mark_overdue(&mut self, id: EntityId) {
        let Some(job) = &mut self.players[id].job else { return };
        let (reply, participants) = (job.reply.take(), job.participants.clone());
        if let Some(reply) = reply {
            self.send_result(reply, &Err(Refusal::OUTCOME_UNKNOWN));
        }
        for participant in participants {
            self.players[participant].job.iter_mut().for_each(|job| job.overdue = true);
            self.outputs.push_back(Output::Resume(participant));
        }
    }

    /// Takes an inventory that the store has committed, unless a later one is already here.
    pub(crate) fn adopt(&mut self, id: EntityId, inventory: Inventory) -> bool {
        let is_newer = inventory.revision > self.inventory(id).revision;
        if is_newer {
            let old = std::mem::replace(&mut self.players[id].character.inventory, inventory);
            if old.container(ContainerKind::Equipment)
                != self.inventory(id).container(ContainerKind::Equipment)
            {
                self.refresh_stats(id);
            }
            self.void_acceptance(id);
        }
        is_newer
    }

    fn show_heal(&mut self, id: EntityId, amount: u32) {
        if amount == 0 {
            return;
        }
        self.players[id].character.forget_stored_health();
        self.heal(id, amount);
        // Others see it at the next tick, but the player must see it before the reply.
        let healths = vec![self.world.bodies[id].health_to_wire(id)];
        self.send(
            id,
            0,
            &SWorldUpdate { tick: self.world.tick, healths, ..SWorldUpdate::default() },
        );
    }

    fn send_result(&mut self, reply: Reply, verdict: &Verdict) {
        let Reply { caller: Caller { player, request_id }, opcode, client_request_id, shows_bank } =
            reply;
        let (outcome, duplicate) = verdict
            .as_ref()
            .map(|applied| (applied.outcome, applied.duplicate))
            .unwrap_or_default();
        let (code, message) = verdict
            .as_ref()
            .err()
            .map(|refusal| (refusal.code().into(), refusal.to_string()))
            .unwrap_or_default();
        let inventory = self.inventory(player);
        let snapshot = Some(inventory.snapshot());
        if opcode == CTradeConfirmReq::OPCODE {
            return self.send(
                player,
                request_id,
                &STradeConfirmRes { code, message, duplicate, snapshot },
            );
        }
        let result = SInventoryOperationResult {
            success: verdict.is_ok(),
            message,
            client_request_id,
            snapshot,
            code,
            duplicate,
            item_instance_id: outcome.item.map_or(0, |item| item.0),
            equipment_slot: if opcode == CEquipReq::OPCODE { outcome.detail } else { 0 },
            upgraded: opcode == CUpgradeReq::OPCODE && outcome.detail == 1,
            bank: shows_bank.then(|| inventory.bank()),
        };
        self.send(player, request_id, &result);
    }
}
