//! Routes each client message to its feature. A message without an arm here fails the build.

use zoneline_model::prelude::*;
use zoneline_model::{EntityId, ErrorCode, Inquiry, ItemId, Plan, Refusal, names, require};
use zoneline_proto::{
    CChatReq, CCustomReq, CReportReq, CTradeOfferReq, ClientMessage, SDone, SPingRes, STrade,
};

use super::interruptions::{MOVED, interrupt};
use super::operations::{on_items, operate, take, use_item};
use super::signals::relay;
use super::society::{arrange, deal, inquire};
use super::systems::Systems;
use super::{actions, following, quest_steps, scenery, talking, vetoes};
use crate::action::Action;
use crate::attempt::Attempt;
use crate::bus::Caller;
use crate::chat::{self, Line};
use crate::door::{Output, SocialRequest};
use crate::event::Event;
use crate::facts::Facts;
use crate::item_requests::{ItemRequests, only};
use crate::scene::Intent;
use crate::society::{GuildRequests, MailRequests, MarketRequests, leaderboard, set_contact};
use crate::transactions::FollowUp;
use crate::{quests, sheets};

pub(crate) fn handle(layer: &mut Systems, caller: Caller, message: ClientMessage) {
    use ClientMessage as M;
    let (player, Systems { facts, rng, bus, catalogs, containers, fixtures, lags, trades, .. }) =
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
        M::LagEchoInput(echo) => {
            lags.hear_echo(player, echo.token, facts, bus);
            if caller.request_id == 0 {
                return;
            }
            caller.done(Ok(()))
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
            return operate(layer, caller, request, "use", |layer, request, _| {
                use_item(layer, player, request)
            });
        }
        M::BuyBackReq(request) => {
            return on_items(layer, caller, request, "buy_back", |items, request| {
                items.buy_back(request)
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

        M::TradeOpenReq(request) => caller.reply(open_trade(layer, player, request.entity_id)),
        M::TradeOfferReq(request) => caller.reply(offer(layer, player, &request)),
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
            let (action, seen) =
                (Action::requested(player, request), lags.viewpoint(player, facts));
            caller.done(action.and_then(|action| actions::act_as_seen(layer, player, action, seen)))
        }
        M::PetReq(request) => caller.done(following::order_pet(layer, player, request)),
        M::DismountReq(_) => {
            facts.conditions.dismount(player, bus);
            caller.done(Ok(()))
        }
        M::RespawnReq(_) => caller.reply(actions::respawn(layer, player)),
        M::CharacterSheetReq(_) => caller.reply(Ok(sheets::sheet(facts, player))),
        M::TalkReq(request) => caller.reply(talking::talk(layer, player, request.entity_id)),
        M::AnswerReq(request) => caller.reply(talking::answer(layer, player, request)),
        M::LanguageReq(request) => {
            caller.reply(Ok(talking::set_language(layer, player, &request.languages)))
        }
        M::QuestOffersReq(_) => caller.reply(Ok(talking::offers(player, facts))),
        M::QuestChooseReq(request) => caller.done(quest_steps::choose(layer, player, request)),
        M::QuestStartReq(request) => {
            let quest = quests::may_take(player, &request.quest, facts);
            caller.done(quest.and_then(|quest| {
                vetoes::permit(layer, player, &Attempt::Quest { quest: request.quest })?;
                quest_steps::start(layer, player, &quest);
                Ok(())
            }))
        }
        M::UseObjectReq(request) => {
            caller.done(scenery::use_object(layer, player, request.entity_id))
        }
        M::QuestAbandonReq(request) => caller.done(layer.quest_log(player).abandon(&request.quest)),
        M::ReelPlayedReq(request) => {
            bus.announce(&facts.scene, Event::ReelPlayed { player, reel: request.reel });
            caller.done(Ok(()))
        }
        M::CustomReq(CCustomReq { kind, body }) => {
            layer.replies.begin(caller, kind.clone());
            let answer = layer.hooks().on_message(layer, player, &kind, &body);
            return layer.replies.end(answer, &mut layer.bus);
        }

        M::ChatReq(request) => social(caller, speak(layer, player, request)),
        M::PartyInviteReq(request) => social(
            caller,
            chat::require_voice(facts, player).and_then(|()| {
                let name = request.character_name;
                let invitation = about_party(layer, player, name.clone(), SocialRequest::Invite)?;
                vetoes::permit(layer, player, &Attempt::Invite { name }).map(|()| invitation)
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

        M::MailListReq(request) => {
            inquire(layer, caller, |at| Ok(MailRequests::of(at)?.list(request.after)))
        }
        M::MailSendReq(request) => {
            return deal(layer, caller, request, "mail", |at, request| {
                MailRequests::of(at)?.send(request)
            });
        }
        M::MailTakeReq(request) => {
            return deal(layer, caller, request, "mail_take", |at, request| {
                MailRequests::of(at)?.take(request)
            });
        }
        M::MailReturnReq(request) => {
            return arrange(layer, caller, "mail_return", |at| {
                MailRequests::of(at)?.send_back(request.letter_id)
            });
        }

        M::MarketSearchReq(request) => {
            inquire(layer, caller, |at| MarketRequests::of(at)?.search(request, Inquiry::Listings))
        }
        M::MarketOrdersReq(request) => inquire(layer, caller, |at| {
            MarketRequests::of(at)?.search(request.search.unwrap_or_default(), Inquiry::Orders)
        }),
        M::MarketHistoryReq(request) => {
            inquire(layer, caller, |at| Ok(MarketRequests::of(at)?.history(request.template_id)))
        }
        M::MarketSellReq(request) => {
            return deal(layer, caller, request, "market_sell", |at, request| {
                MarketRequests::of(at)?.sell(request)
            });
        }
        M::MarketBuyReq(request) => {
            return deal(layer, caller, request, "market_buy", |at, request| {
                MarketRequests::of(at)?.buy(request)
            });
        }
        M::MarketBidReq(request) => {
            return deal(layer, caller, request, "market_bid", |at, request| {
                MarketRequests::of(at)?.bid(request)
            });
        }
        M::MarketCancelReq(request) => {
            return deal(layer, caller, request, "market_cancel", |at, request| {
                MarketRequests::of(at)?.cancel(request.listing_id)
            });
        }
        M::MarketOrderReq(request) => {
            return deal(layer, caller, request, "market_order", |at, request| {
                MarketRequests::of(at)?.order(request)
            });
        }
        M::MarketFillReq(request) => {
            return deal(layer, caller, request, "market_fill", |at, request| {
                MarketRequests::of(at)?.fill(request)
            });
        }

        M::GuildReq(request) => {
            inquire(layer, caller, |at| GuildRequests::of(at)?.look(request.name))
        }
        M::GuildVaultReq(_) => inquire(layer, caller, |at| GuildRequests::of(at)?.open_vault()),
        M::GuildCreateReq(request) => {
            return deal(layer, caller, request, "guild_create", |at, request| {
                GuildRequests::of(at)?.found(&request.name)
            });
        }
        M::GuildDepositReq(request) => {
            return deal(layer, caller, request, "guild_deposit", |at, request| {
                GuildRequests::of(at)?.deposit(request)
            });
        }
        M::GuildWithdrawReq(request) => {
            return deal(layer, caller, request, "guild_withdraw", |at, request| {
                GuildRequests::of(at)?.withdraw(request)
            });
        }
        M::GuildInviteReq(request) => {
            return arrange(layer, caller, "guild", |at| {
                GuildRequests::of(at)?.invite(request.character_name)
            });
        }
        M::GuildAcceptReq(request) => {
            return arrange(layer, caller, "guild", |at| GuildRequests::of(at)?.join(request.name));
        }
        M::GuildLeaveReq(_) => {
            return arrange(layer, caller, "guild", |at| GuildRequests::of(at)?.leave());
        }
        M::GuildRemoveReq(request) => {
            return arrange(layer, caller, "guild", |at| {
                GuildRequests::of(at)?.remove(request.character_name)
            });
        }
        M::GuildPromoteReq(request) => {
            return arrange(layer, caller, "guild", |at| GuildRequests::of(at)?.promote(request));
        }
        M::GuildConfigureReq(request) => {
            return arrange(layer, caller, "guild", |at| GuildRequests::of(at)?.configure(request));
        }
        M::GuildMessageReq(request) => {
            return arrange(layer, caller, "guild", |at| {
                GuildRequests::of(at)?.set_message(request.text)
            });
        }

        M::ContactReq(request) => {
            return arrange(layer, caller, "contact", |at| set_contact(at, request));
        }
        M::ContactListReq(_) => inquire(layer, caller, |_| Ok(Inquiry::Contacts)),
        M::LeaderboardReq(request) => inquire(layer, caller, |at| leaderboard(at, &request)),

        M::LoginReq(_)
        | M::ResumeReq(_)
        | M::CharacterListReq(_)
        | M::CharacterCreateReq(_)
        | M::CharacterDesignReq(_)
        | M::CharacterDeleteReq(_)
        | M::EnterGameReq(_) => caller.refuse(ErrorCode::WrongState, "already in the game"),
    };
    layer.bus.output(reply);
}

/// An input for an earlier visit, or from a player who is leaving, is dropped.
fn steer(
    layer: &mut Systems,
    caller: Caller,
    (sequence, visit): (u32, u32),
    intent: Result<Intent, Refusal>,
) {
    let has_visit = require(
        visit != 0,
        ErrorCode::InvalidArgument,
        "an input needs the visit of S_ZoneEntered",
    );
    let player = caller.player;
    let result = has_visit.and(intent).and_then(|intent| {
        let body = &mut layer.facts.scene[player];
        if visit != layer.facts.players.character(player).visit || body.is_leaving() {
            return Ok(());
        }
        body.set_input_sequence(sequence);
        if body.health() == 0 {
            return Ok(());
        }
        let verdict = vetoes::allow_walk(layer, player, intent);
        match verdict {
            Ok(()) => layer.facts.scene[player].intend(intent),
            // The news of it takes the client's prediction back.
            Err(_) => layer.facts.scene[player].restart(Intent::Rest),
        }
        let is_standing = layer.facts.scene[player].goal_of(intent).is_none();
        if verdict.is_ok() && !is_standing && layer.casts.of(player).is_some() {
            interrupt(layer, player, &MOVED);
            relay(layer);
        }
        layer.activities.take(player);
        verdict
    });
    if result.is_err() || caller.request_id != 0 {
        layer.bus.output(caller.done(result));
    }
}

fn open_trade(layer: &mut Systems, player: EntityId, number: u32) -> Result<STrade, Refusal> {
    if let Ok(partner) = layer.facts.player(number.into()) {
        vetoes::permit(layer, player, &Attempt::Trade { partner, templates: Vec::new() })?;
    }
    let Systems { facts, rng, bus, trades, .. } = layer;
    trades.open(player, number, facts, rng, bus)
}

fn offer(
    layer: &mut Systems,
    player: EntityId,
    request: &CTradeOfferReq,
) -> Result<STrade, Refusal> {
    let attempt =
        layer.trades.attempt(player, Some(request), layer.facts.players.inventory(player));
    attempt.map(|attempt| vetoes::permit(layer, player, &attempt)).transpose()?;
    layer.trades.offer(player, request, &layer.facts.players, &mut layer.bus)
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
    vetoes::permit(layer, player, &line.attempt())?;
    let event = line.event();
    layer
        .chat
        .say(line, &layer.facts, &mut layer.bus)
        .inspect(|_| layer.bus.announce(&layer.facts.scene, event))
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
