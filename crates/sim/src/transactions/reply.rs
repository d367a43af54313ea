//! The reply that a client's operation is owed.

use serde::Serialize;
use zoneline_model::prelude::*;
use zoneline_model::{OperationKey, Refusal, Verdict};
use zoneline_proto::{
    CEquipReq, CTradeConfirmReq, CUpgradeReq, Framed, SInventoryOperationResult, STradeConfirmRes,
};

use crate::bus::{Bus, Caller};
use crate::players::Players;

#[derive(Serialize)]
pub(crate) struct OwedReply {
    pub(super) caller: Caller,
    /// [`OperationKey::SERVER`] for a request that is no operation.
    pub(super) opcode: u16,
    pub(super) client_request_id: Vec<u8>,
    pub(super) shows_bank: bool,
}

impl OwedReply {
    pub(crate) fn shows_inventory(&self) -> bool {
        self.opcode != OperationKey::SERVER
    }

    pub(crate) fn send(self, verdict: &Verdict, players: &Players, bus: &mut Bus) {
        let Self { caller, opcode, client_request_id, shows_bank } = self;
        if opcode == OperationKey::SERVER {
            return bus.output(caller.done(verdict.as_ref().map(drop).map_err(Refusal::clone)));
        }
        let (outcome, duplicate) = verdict
            .as_ref()
            .map(|applied| (applied.outcome, applied.duplicate))
            .unwrap_or_default();
        let (code, message) = verdict.as_ref().err().map(Refusal::to_fields).unwrap_or_default();
        let inventory = players.inventory(caller.player);
        let snapshot = Some(inventory.snapshot());
        if opcode == CTradeConfirmReq::OPCODE {
            return bus.reply(caller, Ok(STradeConfirmRes { code, message, duplicate, snapshot }));
        }
        let result = SInventoryOperationResult {
            success: verdict.is_ok(),
            message,
            client_request_id,
            snapshot,
            code,
            duplicate,
            item_instance_id: outcome
                .item
                .filter(|_| outcome.holder().is_none())
                .map_or(0, |item| item.0),
            holder_id: outcome.holder().map_or(0, |holder| holder.0),
            equipment_slot: if opcode == CEquipReq::OPCODE { outcome.detail } else { 0 },
            upgraded: opcode == CUpgradeReq::OPCODE && outcome.detail == 1,
            bank: shows_bank.then(|| inventory.bank()),
        };
        bus.reply(caller, Ok(result));
    }
}
