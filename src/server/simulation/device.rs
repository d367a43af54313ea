//! A player's device: it logs in or resumes, plays at random, hangs up, and retries what it sent.

use std::rc::Rc;

use tokio::time::sleep;
use zoneline_proto::*;
use zoneline_test_support::{POTION, token};

use super::checker::{Effect, Key};
use super::line::Line;
use super::world::{PORTAL, POTION_PRICE};
use super::{CHARACTERS, Run};

/// An operation's key, its opcode, and its body for any revision.
type Sent = (Key, u16, Rc<dyn Fn(u64) -> Vec<u8>>);

pub(super) struct Device {
    run: Rc<Run>,
    character: usize,
    /// A character's second device turns up only now and then.
    is_second: bool,
    resume_token: String,
    /// Until the reply comes, so that the same attempt can be made again.
    attempt_id: Option<[u8; 16]>,
    sent: Vec<Sent>,
}

impl Device {
    pub(super) fn new(run: &Rc<Run>, number: usize) -> Self {
        let (character, is_second) = (number % CHARACTERS, number >= CHARACTERS);
        Self {
            run: run.clone(),
            character,
            is_second,
            resume_token: String::new(),
            attempt_id: None,
            sent: Vec::new(),
        }
    }

    pub(super) async fn play(mut self) {
        let run = self.run.clone();
        loop {
            sleep(run.up_to_ms(if self.is_second { 12_000 } else { 400 })).await;
            if !run.is_stormy.get() {
                return;
            }
            let process = usize::from(run.one_in(if self.is_second { 2 } else { 12 }));
            let Some(mut line) = Line::connect(&run, process, self.character) else { continue };
            let resumes = !self.resume_token.is_empty() && !run.one_in(4);
            let entered =
                if resumes { self.resume(&mut line).await } else { self.log_in(&mut line).await };
            if entered.is_none() {
                continue;
            }
            for _ in 0..run.pick(if self.is_second { 10 } else { 80 }) {
                line.listen(run.up_to_ms(250)).await;
                if !line.is_open() || !run.is_stormy.get() {
                    break;
                }
                self.take_a_step(&mut line).await;
            }
            // Otherwise it hangs up on whatever is under way.
            if run.one_in(2) {
                line.settle().await;
                line.call(CLogoutReq {}).await;
            }
        }
    }

    /// After the storm: whatever has happened, the character can be played.
    pub(super) async fn check_in_once(mut self) {
        // The database is still late now and then.
        for _ in 0..10 {
            let mut line = Line::connect(&self.run, 0, self.character).unwrap();
            if self.log_in(&mut line).await.is_some() && line.call(CLogoutReq {}).await.is_some() {
                return;
            }
        }
        self.run.checker.borrow_mut().fail(format!("character {} is locked out", self.character));
    }

    async fn log_in(&mut self, line: &mut Line) -> Option<()> {
        let name = format!("Player{}", self.character);
        line.call(CLoginReq { protocol_version: 1, token: token(&name), ..Default::default() })
            .await?;
        let asked_at = self.run.checker.borrow_mut().now();
        let request = CEnterGameReq { character_name: name, create: true, resumable: true };
        let ServerMessage::EnterGameRes(entered @ SEnterGameRes { success: true, .. }) =
            line.call(request).await?
        else {
            return None;
        };
        (self.resume_token, self.attempt_id) = (entered.resume_token, None);
        line.entered_at = self.run.checker.borrow_mut().logged_in(self.character, asked_at);
        Some(())
    }

    async fn resume(&mut self, line: &mut Line) -> Option<()> {
        let attempt_id =
            self.attempt_id.get_or_insert_with(|| self.run.checker.borrow_mut().new_id()).to_vec();
        let request = CResumeReq {
            protocol_version: 1,
            token: self.resume_token.clone(),
            attempt_id,
            client_build: 0,
            packed_blows: false,
        };
        match line.call(request).await? {
            ServerMessage::ResumeRes(resumed) => {
                (self.resume_token, self.attempt_id) = (resumed.resume_token, None)
            }
            _ => return None,
        }
        let checker = &mut self.run.checker.borrow_mut();
        checker.totals.resumes += 1;
        line.entered_at = checker.now();
        Some(())
    }

    async fn take_a_step(&mut self, line: &mut Line) {
        let run = self.run.clone();
        let is_under_way =
            |trade: &STrade| matches!(trade.state(), TradeState::Invited | TradeState::Open);
        if let Some(trade) =
            line.trade.clone().filter(|trade| is_under_way(trade) && !run.one_in(8))
        {
            return self.go_on_trading(line, trade).await;
        }
        let item = any(&run, line.inventory.items.iter()).cloned().unwrap_or_default();
        let InventoryItem { item_instance_id, slot_index, template_id, .. } = item;
        let quantity = 1 + run.pick(item.quantity.max(1) as usize) as u32;
        let some = |kind| {
            any(&run, line.entities.values().filter(|entity| entity.kind() == kind))
                .map_or(0, |entity| entity.entity_id)
        };
        let [vendor, loot, player] =
            [EntityKind::Vendor, EntityKind::Loot, EntityKind::Player].map(some);
        let one_less = Effect { template: template_id, units: -1, money: 0 };
        let sent = match run.pick(14) {
            0..3 => {
                let (source_slot, destination_slot) = (slot_index, run.pick(8) as u32);
                let request = CInventoryMoveReq {
                    item_instance_id,
                    source_slot,
                    destination_slot,
                    quantity,
                    ..Default::default()
                };
                self.prepare(request, Some(Effect::default()))
            }
            3 => self.prepare(
                CInventoryUseReq { item_instance_id, slot_index, ..Default::default() },
                Some(one_less),
            ),
            4 => self.prepare(
                CDestroyReq { item_instance_id, quantity: 1, ..Default::default() },
                Some(one_less),
            ),
            5 => {
                let request = CBuyReq {
                    entity_id: vendor,
                    template_id: POTION,
                    quantity: 1,
                    ..Default::default()
                };
                self.prepare(
                    request,
                    Some(Effect { template: POTION, units: 1, money: -POTION_PRICE }),
                )
            }
            6 => self.prepare(
                CDropReq { item_instance_id, quantity, ..Default::default() },
                Some(Effect::default()),
            ),
            7 => self.prepare(
                CTakeAllReq { entity_id: loot, ..Default::default() },
                Some(Effect::default()),
            ),
            8..10 if !self.sent.is_empty() => {
                any(&run, self.sent.iter().rev().take(4)).unwrap().clone()
            }
            10..12 => return request(line, CTradeOpenReq { entity_id: player }).await,
            _ => {
                let [x, y] = if run.one_in(5) { [0.0; 2] } else { PORTAL };
                let input = CMoveToInput { sequence: 1, visit: line.visit, x, y };
                return line
                    .send(0, CMoveToInput::OPCODE, &prost::Message::encode_to_vec(&input))
                    .await;
            }
        };
        attempt(line, sent).await;
    }

    async fn go_on_trading(&mut self, line: &mut Line, trade: STrade) {
        let STrade { trade_id, version, partner_entity_id, .. } = trade;
        let [mine, theirs] =
            [&trade.mine, &trade.theirs].map(|side| side.clone().unwrap_or_default());
        if trade.state() == TradeState::Invited {
            request(line, CTradeOpenReq { entity_id: partner_entity_id }).await;
        } else if mine.items.is_empty() && mine.money == 0 {
            let offer = |item: &InventoryItem| OfferedItem {
                item_instance_id: item.item_instance_id,
                quantity: 1,
            };
            let items =
                any(&self.run, line.inventory.items.iter()).map(offer).into_iter().collect();
            request(line, CTradeOfferReq { trade_id, items, money: 1 }).await;
        } else if !mine.locked {
            request(line, CTradeLockReq { trade_id, version }).await;
        } else if theirs.locked && !mine.confirmed {
            attempt(
                line,
                self.prepare(CTradeConfirmReq { trade_id, version, ..Default::default() }, None),
            )
            .await;
        }
    }

    fn prepare<R: Operation + Clone>(&mut self, mut operation: R, effect: Option<Effect>) -> Sent {
        let key = self.run.checker.borrow_mut().new_operation(self.character, effect);
        *operation.stamp_mut().0 = key.to_vec();
        let body = move |revision| {
            let mut operation = operation.clone();
            *operation.stamp_mut().1 = revision;
            operation.encode_to_vec()
        };
        let sent: Sent = (key, R::OPCODE, Rc::new(body));
        self.sent.push(sent.clone());
        sent
    }
}

/// At the newest revision, so that only its key stands between a retry and a second effect.
async fn attempt(line: &mut Line, (key, opcode, body): Sent) {
    line.ask(opcode, &body(line.inventory.revision), Some(key)).await;
}

async fn request<R: Request>(line: &mut Line, request: R) {
    line.ask(R::OPCODE, &request.encode_to_vec(), None).await;
}

fn any<T>(run: &Run, choices: impl Iterator<Item = T>) -> Option<T> {
    let mut choices: Vec<_> = choices.collect();
    (!choices.is_empty()).then(|| choices.swap_remove(run.pick(choices.len())))
}
