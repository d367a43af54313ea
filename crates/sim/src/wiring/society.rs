//! The three ways of a request about mail, the market or a guild, through the vetoes to the store.

use zoneline_model::prelude::*;
use zoneline_model::{Applied, ContainerKind, EntityId, Inquiry, Inventory, Plan, Refusal};
use zoneline_proto::Operation;

use super::operations::operate;
use super::systems::Systems;
use super::vetoes;
use crate::bus::Caller;
use crate::door::{Output, SocialRequest};
use crate::event::Event;
use crate::item_requests::Planned;
use crate::society::{Proposal, Proposed, Visitor};
use crate::transactions::{FollowUp, Work};

/// For one that moves the player's items or money.
pub(super) fn deal<R: Operation>(
    layer: &mut Systems,
    caller: Caller,
    request: R,
    reason: &'static str,
    propose: impl FnOnce(Visitor<'_>, &R) -> Proposed,
) {
    operate(layer, caller, request, reason, |layer, request, _| {
        let proposal = propose(visitor(layer, caller.player), request)?;
        approve(layer, caller.player, proposal)
    });
}

/// For any other that changes something.
pub(super) fn arrange(
    layer: &mut Systems,
    caller: Caller,
    reason: &'static str,
    propose: impl FnOnce(Visitor<'_>) -> Proposed,
) {
    let planned = propose(visitor(layer, caller.player))
        .and_then(|proposal| approve(layer, caller.player, proposal));
    let Systems { facts, rng, bus, transactions, .. } = layer;
    let started = planned.and_then(|(plan, follow_up)| {
        transactions.start_for(caller, Work::new(reason, plan).then(follow_up), facts, rng, bus)
    });
    if started.is_err() {
        bus.output(caller.done(started));
    }
}

/// For one that only reads. The driver answers it.
pub(super) fn inquire(
    layer: &Systems,
    caller: Caller,
    ask: impl FnOnce(Visitor<'_>) -> Result<Inquiry, Refusal>,
) -> Output {
    let Caller { player, request_id } = caller;
    match ask(visitor(layer, player)) {
        Ok(inquiry) => {
            let language = layer.facts.players.progress(player).language.clone();
            Output::Social {
                player,
                request_id,
                request: SocialRequest::Inquire(Box::new(inquiry), language),
            }
        }
        Err(refusal) => caller.done(Err(refusal)),
    }
}

/// Only the store knows what a listing or a vault has handed over.
pub(super) fn name_the_goods(event: &mut Event, applied: &Applied, inventory: &Inventory) {
    let (Event::ListingBought { template, quantity, .. }
    | Event::Withdrew { template, quantity, .. }) = event
    else {
        return;
    };
    let stack = ContainerKind::AT_HAND
        .into_iter()
        .find_map(|kind| inventory.find(kind, applied.outcome.item?));
    *template = stack.map_or(0, |(_, stack)| stack.template.0);
    *quantity = applied.outcome.quantity_delta as u32;
}

fn visitor(layer: &Systems, player: EntityId) -> Visitor<'_> {
    Visitor { player, facts: &layer.facts, fixtures: &layer.fixtures }
}

fn approve(
    layer: &mut Systems,
    player: EntityId,
    Proposal { business, attempts, event }: Proposal,
) -> Planned {
    attempts.iter().try_for_each(|attempt| vetoes::permit(layer, player, attempt))?;
    Ok((Plan::from(business), event.map_or(FollowUp::Nothing, FollowUp::Announce)))
}
