//! Routes each client message to its feature. A message without an arm here fails the build.

use zoneline_model::prelude::*;
use zoneline_model::{EntityId, ErrorCode, ItemId, Plan, Refusal, names, require};
use zoneline_proto::{
    CChatReq, CCustomReq, CReportReq, ClientMessage, Operation, SCustom, SDone, SPingRes,
};

use super::systems::Systems;
use super::{actions, quest_steps};
use crate::action::Action;
use crate::bus::Caller;
use crate::chat::{self, Line};
use crate::door::{Output, SocialRequest};
use crate::event::Event;
use crate::facts::Facts;
use crate::item_requests::{ItemRequests, Planned, only};
use crate::scene::Intent;
use crate::transactions::{FollowUp, Signature, Work};
use crate::{quests, sheets};

pub(crate) fn handle(layer: &mut Systems, caller: Caller, message: ClientMessage) {
    use ClientMessage as M;
    let (player, Systems { facts, rng, bus, catalogs, containers, fixtures, quests, trades, .. }) =
        (caller.player, &mut *layer);
    let items = ItemRequests { player, facts, fixtures };
    let reply = match message {
        M::PingReq(_) => caller.reply(Ok(SPingRes { tick: facts.scene.tick() })),
        M::SteerInput(input) => {
            return steer(layer, caller, (input.sequence, input.visit), Intent::try_from(input));
        }
        M::MoveToInput(input) => {
            return steer(layer, caller, (input.sequence, input.visit), Intent::try_from(input));
        }
        M::MotionAckInput(_) => {
            caller.refuse(ErrorCode::WrongState, "this acknowledges no datagram")
        }
        M::LogoutReq(_) => {
            bus.reply(caller, Ok(SDone {}));
            Output::Kick(player, Refusal::LOGGED_OUT)
        }

        M::InventorySnapshotReq(_) => caller.reply(Ok(facts.players.inventory(player).snapshot())),
        M::BankOpenReq(_) => caller.reply(items.open_bank()),
        M::CatalogReq(_) => return catalogs.request(caller, facts, bus),
        M::VendorOpenReq(request) => caller.reply(items.open_vendor(request.entity_id)),
        M::InventoryMoveReq(request) => {
            return on_items(layer, caller, request, "move", |items, request| {
                items.move_item(request)
            });
        }
        M::InventoryUseReq(request) => {
            return on_items(layer, caller, request, "use", |items, request| {
                items.use_item(request)
            });
        }
        M::DestroyReq(request) => {
            return on_items(layer, caller, request, "destroy", |items, request| {
                items.destroy(request)
            });
        }
        M::EquipReq(request) => {
            return on_items(layer, caller, request, "equip", |items, request| {
                items.equip(request)
            });
        }
        M::UnequipReq(request) => {
            return on_items(layer, caller, request, "unequip", |items, request| {
                items.unequip(request)
            });
        }
        M::BuyReq(request) => {
            return on_items(layer, caller, request, "buy", |items, request| items.buy(request));
        }
        M::SellReq(request) => {
            return on_items(layer, caller, request, "sell", |items, request| items.sell(request));
        }
        M::RepairReq(request) => {
            return on_items(layer, caller, request, "repair", |items, request| {
                items.repair(request)
            });
        }
        M::CraftReq(request) => {
            return on_items(layer, caller, request, "craft", |items, request| {
                items.craft(request)
            });
        }
        M::UpgradeReq(request) => {
            return on_items(layer, caller, request, "upgrade", |items, request| {
                items.upgrade(request)
            });
        }

        M::ContainerOpenReq(request) => {
            caller.reply(containers.open(player, request.entity_id, facts, rng))
        }
        M::TakeReq(request) => {
            let wanted = (request.entity_id, Some(request.slot_index));
            return operate(layer, caller, request, "loot", |layer, _, _| {
                take(layer, player, wanted)
            });
        }
        M::TakeAllReq(request) => {
            let wanted = (request.entity_id, None);
            return operate(layer, caller, request, "loot", |layer, _, _| {
                take(layer, player, wanted)
            });
        }
        M::DropReq(request) => {
            return operate(layer, caller, request, "drop", |layer, request, _| {
                let spot = layer.containers.spot_to_drop(player, &layer.facts)?;
                only(Plan::Drop {
                    item: ItemId(request.item_instance_id),
                    quantity: request.quantity,
                    spot,
                })
            });
        }

        M::TradeOpenReq(request) => {
            caller.reply(trades.open(player, request.entity_id, facts, rng, bus))
        }
        M::TradeOfferReq(request) => {
            caller.reply(trades.offer(player, &request, &facts.players, bus))
        }
        M::TradeLockReq(request) => caller.reply(trades.lock(player, request, bus)),
        M::TradeCancelReq(request) => caller.reply(trades.cancel(player, request.trade_id, bus)),
        // A rehearsal checks the key and the revision now, while there is a request to answer.
        M::TradeConfirmReq(request) => {
            return operate(layer, caller, request, "trade", |_, request, signature| {
                Ok((
                    Plan::Rehearse,
                    FollowUp::ConfirmTrade {
                        trade: request.trade_id,
                        version: request.version,
                        signature,
                    },
                ))
            });
        }

        M::ActReq(request) => {
            let acted = Action::requested(player, request)
                .and_then(|action| actions::act(layer, player, action));
            caller.done(acted)
        }
        M::RespawnReq(_) => caller.reply(actions::respawn(layer, player)),
        M::CharacterSheetReq(_) => caller.reply(Ok(sheets::sheet(facts, player))),
        M::TalkReq(request) => {
            caller.reply(quests::talk(player, request.entity_id, quests, facts, bus))
        }
        M::QuestStartReq(request) => {
            let quest = quests::may_take(player, &request.quest, quests, facts);
            caller.done(quest.map(|quest| quest_steps::start(layer, player, &quest)))
        }
        M::QuestAbandonReq(request) => caller.done(layer.quest_log(player).abandon(&request.quest)),
        M::ReelPlayedReq(request) => {
            bus.announce(&facts.scene, Event::ReelPlayed { player, reel: request.reel });
            caller.done(Ok(()))
        }
        M::CustomReq(CCustomReq { kind, body }) => {
            let answer = layer.hooks().on_message(layer, player, &kind, &body);
            caller.reply(answer.map(|body| SCustom { kind, body }))
        }

        M::ChatReq(request) => social(caller, speak(layer, player, request)),
        M::PartyInviteReq(request) => social(
            caller,
            chat::require_voice(facts, player).and_then(|()| {
                about_party(layer, player, request.character_name, SocialRequest::Invite)
            }),
        ),
        M::PartyAcceptReq(request) => social(
            caller,
            about_party(layer, player, request.character_name, SocialRequest::Accept),
        ),
        M::PartyLeaveReq(request) => {
            social(caller, about_party(layer, player, request.character_name, SocialRequest::Leave))
        }
        M::ReportReq(request) => social(caller, report(layer, player, request)),

        M::LoginReq(_)
        | M::ResumeReq(_)
        | M::CharacterListReq(_)
        | M::CharacterCreateReq(_)
        | M::CharacterDeleteReq(_)
        | M::EnterGameReq(_) => caller.refuse(ErrorCode::WrongState, "already in the game"),
    };
    layer.bus.output(reply);
}

/// An input for an earlier visit, or from a player who is leaving, is dropped.
fn steer(
    Systems { facts, bus, activities, .. }: &mut Systems,
    caller: Caller,
    (sequence, visit): (u32, u32),
    intent: Result<Intent, Refusal>,
) {
    let has_visit = require(
        visit != 0,
        ErrorCode::InvalidArgument,
        "an input needs the visit of S_ZoneEntered",
    );
    let result = has_visit.and(intent).map(|intent| {
        let body = &mut facts.scene[caller.player];
        if visit == facts.players.character(caller.player).visit && !body.is_leaving() {
            body.set_input_sequence(sequence);
            if body.health() > 0 {
                body.intend(intent);
                activities.take(caller.player);
            }
        }
    });
    if result.is_err() || caller.request_id != 0 {
        bus.output(caller.done(result));
    }
}

/// Starts an item operation. The reply follows its receipt.
fn operate<R: Operation>(
    layer: &mut Systems,
    caller: Caller,
    mut request: R,
    reason: &'static str,
    plan: impl FnOnce(&mut Systems, &R, Signature) -> Planned,
) {
    let accepted =
        layer.transactions.accept(caller, &mut request, &layer.facts.players, &mut layer.bus);
    let Some((signature, reply)) = accepted else { return };
    let is_alive = require(
        layer.facts.scene.is_alive(caller.player),
        ErrorCode::Dead,
        "the dead cannot do that",
    );
    // Even a refusal goes to the store: a retry of what was applied must succeed, though the chest
    // is empty by now or the vendor far away.
    let planned = is_alive.and_then(|()| plan(layer, &request, signature));
    let (plan, follow_up) =
        planned.unwrap_or_else(|refusal| (Plan::Refuse(refusal), FollowUp::Nothing));
    let Systems { facts, rng, bus, transactions, .. } = layer;
    transactions.start(
        &[signature],
        Work::new(reason, plan).then(follow_up),
        Some(reply),
        facts,
        rng,
        bus,
    );
}

fn on_items<R: Operation>(
    layer: &mut Systems,
    caller: Caller,
    request: R,
    reason: &'static str,
    plan: impl FnOnce(&ItemRequests<'_>, &R) -> Planned,
) {
    operate(layer, caller, request, reason, |Systems { facts, fixtures, .. }, request, _| {
        plan(&ItemRequests { player: caller.player, facts, fixtures }, request)
    });
}

fn take(layer: &mut Systems, player: EntityId, (container, slot): (u32, Option<u32>)) -> Planned {
    let reservation =
        layer.containers.reserve(player, container, slot, &layer.facts, &mut layer.rng)?;
    Ok((reservation.plan(), FollowUp::Release(reservation)))
}

/// The driver answers what it has to carry out.
fn social(caller: Caller, result: Result<Option<SocialRequest>, Refusal>) -> Output {
    match result {
        Ok(Some(request)) => {
            Output::Social { player: caller.player, request_id: caller.request_id, request }
        }
        result => caller.done(result.map(drop)),
    }
}

fn speak(
    layer: &mut Systems,
    player: EntityId,
    request: CChatReq,
) -> Result<Option<SocialRequest>, Refusal> {
    let line = Line::check(player, request, &layer.facts)?;
    take_turn(&mut layer.facts, player)?;
    layer.chat.say(line, &layer.facts, &mut layer.bus)
}

fn about_party(
    layer: &mut Systems,
    player: EntityId,
    name: String,
    request: fn(String) -> SocialRequest,
) -> Result<Option<SocialRequest>, Refusal> {
    take_turn(&mut layer.facts, player)?;
    chat::require_name(&name).map(|()| Some(request(name)))
}

fn report(
    layer: &mut Systems,
    player: EntityId,
    CReportReq { character_name: name, text }: CReportReq,
) -> Result<Option<SocialRequest>, Refusal> {
    chat::require_name(&name).and(names::require_plain_text(&text))?;
    take_turn(&mut layer.facts, player)?;
    Ok(Some(SocialRequest::Report { name, text }))
}

fn take_turn(
    Facts { content, clock, players, .. }: &mut Facts,
    player: EntityId,
) -> Result<(), Refusal> {
    chat::take_turn_to_speak(&mut players.progress_mut(player).chats, &content.limits, clock)
}
