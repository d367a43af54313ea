//! The bots of `play`: the demo world's tutorial, a trade, and then its next quest, with chat
//! and errands in town.
//!
//! They know the protocol and nothing of the maps: the quest's status says what to do next.

use std::sync::atomic::Ordering;
use std::time::Duration;

use tokio::time::{Instant, sleep_until};
use zoneline_client::proto::c_act_req::Action;
use zoneline_client::proto::*;

use super::hands::{Hands, MONEY, POTION, nearest};
use super::looter::Looter;
use super::receipts::{Holdings, Receipt};
use super::trader::Trader;
use super::{Bot, Trouble, errands};

/// About as often as a person decides something.
const PACE: Duration = Duration::from_millis(400);
/// In an open trade, so that one fits between two kills of the server.
const BARGAINING_PACE: Duration = Duration::from_millis(100);
const ROUNDS_A_CHAT: usize = 25;
/// Between two rounds of the mailbox, the market and the guild hall.
const ROUNDS_AN_ERRAND: usize = 40;

pub(super) struct Adventurer<'a> {
    bot: &'a Bot,
    catalog: SCatalog,
    hands: Hands<'a>,
    has_errands: bool,
    visit: u32,
    finished: usize,
    trader: Trader,
    looter: Looter,
    resumes: u64,
}

impl Bot {
    pub(super) async fn adventure(
        &self,
        start: Instant,
        receipts: &mut Vec<Receipt>,
    ) -> Result<(), Trouble> {
        let catalog = self.client.call(CCatalogReq {}).await?;
        let mut adventurer = Adventurer {
            bot: self,
            catalog,
            hands: Hands::new(self, start, receipts),
            has_errands: false,
            visit: 1,
            finished: 0,
            trader: Trader::new(start),
            looter: Looter::default(),
            resumes: 0,
        };
        let mut due = start + PACE.mul_f32(rand::random());
        for round in (self.number..).take_while(|_| self.is_running()) {
            sleep_until(due).await;
            adventurer.hands.due = due;
            adventurer.take_a_turn(round).await?;
            let is_bargaining = adventurer.trader.is_bargaining(&adventurer.hands);
            let pace = if is_bargaining { BARGAINING_PACE } else { PACE };
            due = (due + pace).max(adventurer.hands.due);
        }
        Ok(())
    }
}

impl Adventurer<'_> {
    async fn take_a_turn(&mut self, round: usize) -> Result<(), Trouble> {
        let bot = self.bot;
        let era = bot.crew.era.load(Ordering::Relaxed);
        self.hands.ask(CPingReq {}).await?;
        bot.client.catch_up();
        if bot.crew.era.load(Ordering::Relaxed) == era {
            bot.check_positions(round)?;
        }
        if self.trader.is_bargaining(&self.hands) {
            return self.trade().await;
        }
        let is_trading = self.trader.is_at_it(&self.hands);
        if bot.crew.scenario.kills_servers() && !is_trading {
            self.shuffle().await?;
        }
        self.count_progress();
        self.has_errands |= round.is_multiple_of(ROUNDS_AN_ERRAND);
        if round.is_multiple_of(ROUNDS_A_CHAT) {
            let channel = [ChatChannel::Nearby, ChatChannel::Zone, ChatChannel::World]
                [round / ROUNDS_A_CHAT % 3];
            self.hands.say(channel, "Anyone for the caves?").await?;
            bot.count_visible();
        }
        if self.hands.recover().await?
            || self.looter.loot(&mut self.hands, self.catalog.reach).await?
        {
            return Ok(());
        }
        let is_in_town = self.hands.look(errands::is_in_town);
        let may_trade = self.finished > 0 && self.trader.is_due(&self.hands);
        match self.hands.look(|mirror| mirror.quests().next().cloned()) {
            _ if self.has_errands && !is_trading && is_in_town => {
                self.has_errands = !errands::run(&mut self.hands, &self.catalog).await?;
                Ok(())
            }
            quest if may_trade && (is_in_town || quest.is_none()) => self.trade().await,
            Some(quest) => self.follow(&quest).await,
            None => self.find_work().await,
        }
    }

    /// Keeps an operation in flight often enough for a kill to meet one.
    async fn shuffle(&mut self) -> Result<(), Trouble> {
        let Some(InventoryItem { item_instance_id, slot_index, quantity, .. }) =
            self.hands.in_bag(POTION)
        else {
            return Ok(());
        };
        let destination_slot = if slot_index == 39 { 38 } else { 39 };
        let operation = CInventoryMoveReq {
            item_instance_id,
            source_slot: slot_index,
            destination_slot,
            quantity,
            ..Default::default()
        };
        self.hands.operate(operation, Holdings::new()).await.map(drop)
    }

    fn count_progress(&mut self) {
        let (visit, finished) =
            self.hands.look(|mirror| (mirror.zone().visit, mirror.sheet().finished_quests.len()));
        let mut load = self.bot.crew.tally.load();
        load.quests_finished +=
            finished.saturating_sub(std::mem::replace(&mut self.finished, finished)) as u64;
        if std::mem::replace(&mut self.resumes, self.bot.client.resumes()) != self.resumes {
            self.looter = Looter::default();
        }
        if std::mem::replace(&mut self.visit, visit) != visit {
            load.transfers += 1;
            (self.hands.action, self.looter) = (None, Looter::default());
        }
    }

    async fn follow(&mut self, quest: &SQuest) -> Result<(), Trouble> {
        if !quest.zone.is_empty() && self.hands.look(|mirror| mirror.zone().zone != quest.zone) {
            return self.hands.act(Action::UsePortal(quest.zone.clone())).await;
        }
        match (quest.command.as_str(), quest.place) {
            (_, Some(place)) => self.hands.act(Action::MoveTo(place)).await,
            ("show reel", _) => {
                self.hands.ask(CReelPlayedReq { reel: quest.needed }).await.map(drop)
            }
            ("talk_to", _) => self.talk_to(&quest.subject).await.map(drop),
            ("equip", _) => {
                let item_instance_id =
                    self.hands.in_bag(quest.template_id).unwrap_or_default().item_instance_id;
                self.hands
                    .operate(CEquipReq { item_instance_id, ..Default::default() }, Holdings::new())
                    .await
                    .map(drop)
            }
            ("craft", _) => {
                let recipe = self
                    .catalog
                    .recipes
                    .iter()
                    .find(|recipe| recipe.name == quest.subject)
                    .cloned()
                    .unwrap_or_default();
                let counts = recipe
                    .inputs
                    .iter()
                    .map(|input| (input, -1))
                    .chain(recipe.outputs.iter().map(|output| (output, 1)));
                let change = counts
                    .map(|(count, sign)| (count.template_id, sign * i64::from(count.quantity)))
                    .chain([(MONEY, -i64::from(recipe.money))]);
                self.hands
                    .operate(
                        CCraftReq { recipe: recipe.name.clone(), ..Default::default() },
                        change.collect(),
                    )
                    .await
                    .map(drop)
            }
            ("kill" | "kill_spawned" | "collect", _) => {
                let prey = self.hands.look(|mirror| {
                    nearest(mirror, |entity| {
                        entity.hostile && entity.name.starts_with(&quest.subject)
                    })
                });
                let is_still_at_it = matches!(self.hands.action, Some(Action::Attack(id)) if self.hands.look(|mirror| mirror.entity(id).is_some()));
                match prey.filter(|_| !is_still_at_it) {
                    Some((id, _)) => self.hands.act(Action::Attack(id)).await,
                    None => Ok(()),
                }
            }
            _ => Ok(()),
        }
    }

    async fn find_work(&mut self) -> Result<(), Trouble> {
        match self.talk_to("Elder").await?.and_then(|talk| talk.offers.into_iter().next()) {
            Some(offer) => self.hands.ask(CQuestStartReq { quest: offer.quest }).await.map(drop),
            None => Ok(()),
        }
    }

    /// Everyone that the demo's first quests talk to is in town.
    async fn talk_to(&mut self, name: &str) -> Result<Option<STalk>, Trouble> {
        match self.hands.look(|mirror| {
            nearest(mirror, |entity| entity.kind() == EntityKind::Npc && entity.name == name)
        }) {
            Some((entity_id, distance)) if distance < self.catalog.reach => {
                self.hands.ask(CTalkReq { entity_id }).await
            }
            Some((id, _)) => self.hands.act(Action::Follow(id)).await.map(|()| None),
            None => self.hands.act(Action::UsePortal("town".into())).await.map(|()| None),
        }
    }

    /// They meet at the Elder's.
    async fn trade(&mut self) -> Result<(), Trouble> {
        if !self.trader.trade(&mut self.hands, self.catalog.reach).await? {
            self.talk_to("Elder").await?;
        }
        Ok(())
    }
}
