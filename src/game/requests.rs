//! Routes each client message to its handler. A message without an arm here fails the build.

use zoneline_model::{EntityId, ErrorCode, Refusal, Vec2, require};
use zoneline_proto::{
    CActReq, CCustomReq, CMoveToInput, CSteerInput, ClientMessage, Framed, SCustom, SDone,
    SPingRes, c_act_req,
};

use super::{Action, Event, Game, Output, Social, Zone};
use crate::world::Intent;

const MAX_HEADING: f32 = 1000.0;
const MAX_TURN_RATE: f32 = 20.0;
const MAX_COORDINATE: f32 = 1_000_000.0;

/// Who asked, and under which request id.
#[derive(Clone, Copy)]
pub(super) struct Caller {
    pub(super) player: EntityId,
    pub(super) request_id: u32,
}

impl Game {
    /// Whether `message` may overtake the requests that wait for a transaction.
    pub(crate) fn is_immediate(message: &ClientMessage) -> bool {
        use ClientMessage as M;
        matches!(
            message,
            M::SteerInput(_) | M::MoveToInput(_) | M::MotionAckInput(_) | M::PingReq(_)
        )
    }

    /// Unless the message is immediate, the player must be ready for it.
    pub(crate) fn handle(&mut self, player: EntityId, request_id: u32, message: ClientMessage) {
        use ClientMessage as M;
        let caller = Caller { player, request_id };
        match message {
            M::PingReq(_) => self.reply(caller, |game| Ok(SPingRes { tick: game.world.tick })),
            M::SteerInput(input) => self.input(caller, input.sequence, input.visit, steer(input)),
            M::MoveToInput(input) => {
                self.input(caller, input.sequence, input.visit, move_to(input))
            }

            M::MotionAckInput(_) => self.reply::<SDone>(caller, |_| {
                Err(Refusal::fixed(ErrorCode::WrongState, "this acknowledges no datagram"))
            }),
            M::LogoutReq(_) => {
                self.reply(caller, |_| Ok(SDone {}));
                self.outputs.push_back(Output::Kick(player, Refusal::LOGGED_OUT));
            }

            M::InventorySnapshotReq(_) => {
                self.reply(caller, |game| Ok(game.inventory(player).snapshot()))
            }
            M::InventoryMoveReq(request) => self.operate(caller, request, "move", Self::move_item),
            M::InventoryUseReq(request) => self.operate(caller, request, "use", Self::use_item),
            M::DestroyReq(request) => self.operate(caller, request, "destroy", Self::destroy_item),
            M::EquipReq(request) => self.operate(caller, request, "equip", Self::equip),
            M::UnequipReq(request) => self.operate(caller, request, "unequip", Self::unequip),
            M::BankOpenReq(_) => self.reply(caller, |game| game.open_bank(player)),

            M::ContainerOpenReq(request) => {
                self.reply(caller, |game| game.open_container(player, request))
            }
            M::TakeReq(request) => self.operate(caller, request, "loot", Self::take),
            M::TakeAllReq(request) => self.operate(caller, request, "loot", Self::take_all),
            M::DropReq(request) => self.operate(caller, request, "drop", Self::drop_item),

            M::CatalogReq(_) => self.reply(caller, |game| Ok(game.catalog())),
            M::VendorOpenReq(request) => {
                self.reply(caller, |game| game.open_vendor(player, request))
            }
            M::BuyReq(request) => self.operate(caller, request, "buy", Self::buy),
            M::SellReq(request) => self.operate(caller, request, "sell", Self::sell),
            M::RepairReq(request) => self.operate(caller, request, "repair", Self::repair),
            M::CraftReq(request) => self.operate(caller, request, "craft", Self::craft),
            M::UpgradeReq(request) => self.operate(caller, request, "upgrade", Self::upgrade),

            M::TradeOpenReq(request) => self.reply(caller, |game| game.open_trade(player, request)),
            M::TradeOfferReq(request) => self.reply(caller, |game| game.offer(player, &request)),
            M::TradeLockReq(request) => self.reply(caller, |game| game.lock_trade(player, request)),
            M::TradeConfirmReq(request) => {
                self.operate(caller, request, "trade", Self::confirm_trade)
            }
            M::TradeCancelReq(request) => {
                self.reply(caller, |game| game.cancel_trade(player, request))
            }

            M::ActReq(request) => self.reply(caller, |game| {
                game.act(player, action(player, request)?).map(|()| SDone {})
            }),
            M::RespawnReq(_) => self.reply(caller, |game| game.respawn(player)),
            M::CharacterSheetReq(_) => self.reply(caller, |game| Ok(game.sheet(player))),
            M::TalkReq(request) => self.reply(caller, |game| game.talk(player, request)),
            M::QuestStartReq(request) => {
                self.reply(caller, |game| game.take_quest(player, &request))
            }
            M::QuestAbandonReq(request) => {
                self.reply(caller, |game| game.abandon_quest(player, &request))
            }
            M::ReelPlayedReq(request) => self.reply(caller, |game| {
                game.announce(Event::ReelPlayed { player, reel: request.reel });
                Ok(SDone {})
            }),
            M::CustomReq(CCustomReq { kind, body }) => self.reply(caller, |game| {
                let body =
                    game.setup.clone().rules.on_message(&mut Zone(game), player, &kind, &body)?;
                Ok(SCustom { kind, body })
            }),

            M::ChatReq(request) => self.chat(caller, request),
            M::PartyInviteReq(request) => {
                self.socialize(caller, request.character_name, Social::Invite)
            }
            M::PartyAcceptReq(request) => {
                self.socialize(caller, request.character_name, Social::Accept)
            }
            M::PartyLeaveReq(request) => {
                self.socialize(caller, request.character_name, Social::Leave)
            }

            M::LoginReq(_)
            | M::ResumeReq(_)
            | M::CharacterListReq(_)
            | M::CharacterCreateReq(_)
            | M::CharacterDeleteReq(_)
            | M::EnterGameReq(_) => {
                let refusal = Refusal::fixed(ErrorCode::WrongState, "already in the game");
                self.send(player, request_id, &refusal.to_wire());
            }
        }
        self.dispatch_events();
    }

    pub(super) fn reply<R: Framed>(
        &mut self,
        caller: Caller,
        handler: impl FnOnce(&mut Self) -> Result<R, Refusal>,
    ) {
        match handler(self) {
            Ok(reply) => self.send(caller.player, caller.request_id, &reply),
            Err(refusal) => self.send(caller.player, caller.request_id, &refusal.to_wire()),
        }
    }

    fn input(
        &mut self,
        caller: Caller,
        sequence: u32,
        visit: u32,
        intent: Result<Intent, Refusal>,
    ) {
        let has_visit = require(
            visit != 0,
            ErrorCode::InvalidArgument,
            "an input needs the visit of S_ZoneEntered",
        );
        let result = has_visit.and(intent).map(|intent| {
            let player = &self.players[caller.player];
            if visit == player.character.visit && !player.frozen {
                let body = &mut self.world.bodies[caller.player];
                body.input_sequence = sequence;
                if body.health > 0 {
                    body.intend(intent);
                    self.activities.remove(&caller.player);
                }
            }
            SDone {}
        });
        if result.is_err() || caller.request_id != 0 {
            self.reply(caller, |_| result);
        }
    }
}

fn action(player: EntityId, request: CActReq) -> Result<Action, Refusal> {
    use c_act_req::Action as Wire;
    Ok(match request.action {
        Some(Wire::MoveTo(point)) => Action::MoveTo([point.x, point.y]),
        Some(Wire::Follow(target)) => Action::Follow(target.into()),
        Some(Wire::Orbit(orbit)) => {
            Action::Orbit { target: orbit.entity_id.into(), radius: orbit.radius }
        }
        Some(Wire::Attack(target)) => Action::Attack(target.into()),
        Some(Wire::Strike(target)) => Action::Strike(target.into()),
        Some(Wire::Cast(cast)) => Action::Cast {
            spell: cast.spell,
            target: if cast.entity_id == 0 { player } else { cast.entity_id.into() },
        },
        Some(Wire::Gather(node)) => Action::Gather(node.into()),
        Some(Wire::UsePortal(zone)) => Action::UsePortal(zone),
        Some(Wire::Stop(_)) => Action::Stop,
        _ => {
            return Err(Refusal::fixed(ErrorCode::InvalidArgument, "no action, or an unknown one"));
        }
    })
}

fn steer(CSteerInput { heading, throttle, turn_rate, .. }: CSteerInput) -> Result<Intent, Refusal> {
    let is_valid = heading.abs() <= MAX_HEADING
        && (0.0..=1.0).contains(&throttle)
        && turn_rate.abs() <= MAX_TURN_RATE;
    require(
        is_valid,
        ErrorCode::InvalidArgument,
        "heading, throttle or turn_rate is out of range",
    )?;
    Ok(Intent::Steer { heading, throttle, turn_rate })
}

fn move_to(CMoveToInput { x, y, .. }: CMoveToInput) -> Result<Intent, Refusal> {
    let is_valid = x.abs() <= MAX_COORDINATE && y.abs() <= MAX_COORDINATE;
    require(is_valid, ErrorCode::InvalidArgument, "the point is out of range")?;
    Ok(Intent::MoveTo(Vec2::new(x, y)))
}
