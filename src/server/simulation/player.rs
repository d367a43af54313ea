//! Plays at random with the bag, other players and rats, and retries what it sent.

use std::rc::Rc;

use zoneline_proto::c_act_req::Action;
use zoneline_proto::*;

use super::Run;
use super::errands;
use super::goods::Effect;
use super::line::{Line, Prepared};
use super::world::{FANG, PORTAL, POTION, POTION_PRICE};

pub(super) struct Player {
    run: Rc<Run>,
    character: usize,
    sent: Vec<Prepared>,
}

impl Player {
    pub(super) fn new(run: &Rc<Run>, character: usize) -> Self {
        Self { run: run.clone(), character, sent: Vec::new() }
    }

    pub(super) async fn take_a_step(&mut self, line: &mut Line) {
        let run = self.run.clone();
        let is_under_way =
            |trade: &STrade| matches!(trade.state(), TradeState::Invited | TradeState::Open);
        let trade = line.trade.clone().filter(|trade| is_under_way(trade) && !run.one_in(8));
        let operation = match (trade, run.pick(28)) {
            (Some(trade), _) => self.go_on_trading(line, trade).await,
            _ if std::mem::take(&mut line.is_dead) => line.request(CRespawnReq {}).await,
            (_, 0..7) => Some(self.use_the_bag(line)),
            (_, 7..10) => {
                if let Some(earlier) = run.any(self.sent.iter().rev().take(4)) {
                    line.attempt(earlier).await;
                }
                None
            }
            (_, 10..12) => {
                line.request(CTradeOpenReq { entity_id: line.any(EntityKind::Player) }).await
            }
            (_, 12..14) => {
                let [x, y] = if run.one_in(5) { [0.0; 2] } else { PORTAL };
                let input = CMoveToInput { sequence: 1, visit: line.visit, x, y };
                line.send(0, CMoveToInput::OPCODE, &prost::Message::encode_to_vec(&input)).await;
                None
            }
            (_, 14..20) => self.hunt(line).await,
            _ => errands::run_one(&run, line).await,
        };
        if let Some(operation) = operation {
            line.attempt(&operation).await;
            self.sent.push(operation);
        }
    }

    fn use_the_bag(&self, line: &Line) -> Prepared {
        let (item, quantity) = line.any_part_of_a_stack();
        let InventoryItem { item_instance_id, slot_index, template_id, .. } = item;
        let one_less = Effect { template: template_id, units: -1, ..Effect::default() };
        match self.run.pick(7) {
            0..3 => {
                let (source_slot, destination_slot) = (slot_index, self.run.pick(8) as u32);
                let request = CInventoryMoveReq {
                    item_instance_id,
                    source_slot,
                    destination_slot,
                    quantity,
                    ..Default::default()
                };
                line.prepare(request, Effect::default())
            }
            3 => line.prepare(
                CInventoryUseReq { item_instance_id, slot_index, ..Default::default() },
                one_less,
            ),
            4 => line.prepare(
                CDestroyReq { item_instance_id, quantity: 1, ..Default::default() },
                one_less,
            ),
            5 => {
                let (entity_id, money) = (line.any(EntityKind::Vendor), -POTION_PRICE);
                line.prepare(
                    CBuyReq { entity_id, template_id: POTION, quantity: 1, ..Default::default() },
                    Effect { template: POTION, units: 1, money, ..Effect::default() },
                )
            }
            _ => line.prepare(
                CDropReq { item_instance_id, quantity, ..Default::default() },
                Effect::default(),
            ),
        }
    }

    async fn hunt(&self, line: &mut Line) -> Option<Prepared> {
        let take = |slot_index| CTakeReq {
            entity_id: line.any(EntityKind::Loot),
            slot_index,
            ..Default::default()
        };
        match self.run.pick(10) {
            0..4 => {
                let action = Some(Action::Attack(line.any(EntityKind::Npc)));
                line.request(CActReq { action }).await
            }
            4 | 5 => Some(line.prepare(take(0), Effect::default())),
            // Only a dead rat has a second slot.
            6 => Some(
                line.prepare(take(1), Effect { template: FANG, units: 1, ..Effect::default() }),
            ),
            7 => {
                self.run.checker.borrow_mut().rewards.hunts[self.character] += 1;
                line.request(CQuestStartReq { quest: "hunt".into() }).await
            }
            8 => line.request(CQuestStartReq { quest: "oath".into() }).await,
            _ => line.request(CQuestAbandonReq { quest: "oath".into() }).await,
        }
    }

    async fn go_on_trading(&self, line: &mut Line, trade: STrade) -> Option<Prepared> {
        let STrade { trade_id, version, partner_entity_id, .. } = trade;
        let [mine, theirs] =
            [trade.mine.clone(), trade.theirs.clone()].map(Option::unwrap_or_default);
        if trade.state() == TradeState::Invited {
            line.request(CTradeOpenReq { entity_id: partner_entity_id }).await
        } else if mine.items.is_empty() && mine.money == 0 {
            let item_instance_id = line.any_part_of_a_stack().0.item_instance_id;
            let items = vec![OfferedItem { item_instance_id, quantity: 1 }];
            line.request(CTradeOfferReq { trade_id, items, money: 1 }).await
        } else if !mine.locked {
            line.request(CTradeLockReq { trade_id, version }).await
        } else {
            let confirmation = CTradeConfirmReq { trade_id, version, ..Default::default() };
            (theirs.locked && !mine.confirmed).then(|| line.prepare(confirmation, None))
        }
    }
}
