//! The bots of `play`: the demo world's tutorial, a trade, and then its next quest, with chat.
//!
//! They know the protocol and nothing of the maps: the quest's status says what to do next.

use std::sync::atomic::Ordering;
use std::time::Duration;

use tokio::time::{Instant, sleep_until};
use zoneline_client::proto::c_act_req::Action;
use zoneline_client::proto::*;
use zoneline_client::{Error, Mirror};

use super::receipts::{Holdings, Receipt};
use super::{Bot, Trouble};

/// About as often as a person decides something.
const PACE: Duration = Duration::from_millis(400);
const ROUNDS_A_CHAT: usize = 25;
/// How long a bot waits for its trading partner.
const TRADE_ROUNDS: usize = 30;
const POTION: u32 = 1001;
const POTION_PRICE: u64 = 3;
/// Stands for money among the templates.
const MONEY: u32 = 0;

fn holdings<'a>(items: impl IntoIterator<Item = &'a InventoryItem>, money: u64) -> Holdings {
    let mut totals = Holdings::from([(MONEY, money.cast_signed())]);
    items
        .into_iter()
        .for_each(|item| *totals.entry(item.template_id).or_default() += i64::from(item.quantity));
    totals
}

/// Checks that one operation, and nothing else, lies between two snapshots.
fn check_change(
    before: &SInventorySnapshot,
    after: &SInventorySnapshot,
    change: &Holdings,
) -> Result<(), Trouble> {
    let [mut expected, found] =
        [before, after].map(|all| holdings(all.items.iter().chain(&all.equipment), all.money));
    change.iter().for_each(|(&template, units)| *expected.entry(template).or_default() += units);
    expected.retain(|&template, units| *units != 0 || template == MONEY);
    if expected == found && after.revision == before.revision + 1 {
        return Ok(());
    }
    Err(Trouble::Violation(format!(
        "revision {} should hold {expected:?}, but {} holds {found:?}",
        before.revision + 1,
        after.revision
    )))
}

fn nearest(mirror: &Mirror, is_it: impl Fn(&Entity) -> bool) -> Option<(u32, f32)> {
    let place = |entity| mirror.position_at(entity, mirror.tick() as f64);
    let [x, y] = place(mirror.me()?);
    let distances = mirror
        .entities()
        .filter(|entity| is_it(entity))
        .map(|entity| (entity.entity_id, (place(entity)[0] - x).hypot(place(entity)[1] - y)));
    distances.min_by(|a, b| a.1.total_cmp(&b.1))
}

pub(super) struct Adventurer<'a> {
    bot: &'a Bot,
    catalog: SCatalog,
    /// When the present request was due.
    due: Instant,
    action: Option<Action>,
    visit: u32,
    finished: usize,
    trade_rounds: usize,
    /// The inventory at which the bot confirmed its trade.
    confirmed_at: Option<SInventorySnapshot>,
    unlootable: Vec<u32>,
    resumes: u64,
    /// The highest that any reply has shown.
    revision: u64,
    receipts: &'a mut Vec<Receipt>,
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
            due: start,
            action: None,
            visit: 1,
            finished: 0,
            trade_rounds: 0,
            confirmed_at: None,
            unlootable: Vec::new(),
            resumes: 0,
            revision: 0,
            receipts,
        };
        let mut due = start + PACE.mul_f32(rand::random());
        for round in (self.number..).take_while(|_| self.is_running()) {
            sleep_until(due).await;
            adventurer.due = due;
            adventurer.take_a_turn(round).await?;
            due = (due + PACE).max(adventurer.due);
        }
        Ok(())
    }
}

impl Adventurer<'_> {
    async fn take_a_turn(&mut self, round: usize) -> Result<(), Trouble> {
        let bot = self.bot;
        let era = bot.crew.era.load(Ordering::Relaxed);
        self.ask(CPingReq {}).await?;
        bot.client.catch_up();
        if bot.crew.era.load(Ordering::Relaxed) == era {
            bot.check_positions(round)?;
        }
        // Touching an offered stack would void the trade.
        let is_trading = (1..TRADE_ROUNDS).contains(&self.trade_rounds);
        if bot.crew.scenario.kills_servers() && !is_trading {
            self.shuffle().await?;
        }
        self.count_progress();
        if round.is_multiple_of(ROUNDS_A_CHAT) {
            let channel = [ChatChannel::Nearby, ChatChannel::Zone, ChatChannel::World]
                [round / ROUNDS_A_CHAT % 3];
            self.ask(CChatReq {
                channel: channel.into(),
                text: "Anyone for the caves?".into(),
                to: String::new(),
            })
            .await?;
            bot.count_visible();
        }
        let (health, quest) = self.look(|mirror| {
            (mirror.me().map_or(0, |me| me.health), mirror.quests().next().cloned())
        });
        match quest {
            _ if health == 0 => self.ask(CRespawnReq {}).await.map(drop),
            _ if health < 40 && self.in_bag(POTION).is_some() => {
                let InventoryItem { item_instance_id, slot_index, .. } =
                    self.in_bag(POTION).unwrap_or_default();
                self.operate(
                    CInventoryUseReq { item_instance_id, slot_index, ..Default::default() },
                    [(POTION, -1)].into(),
                )
                .await
                .map(drop)
            }
            _ if self.loot().await? => Ok(()),
            Some(quest) => self.follow(&quest).await,
            None if self.finished > 0 && self.trade_rounds < TRADE_ROUNDS => self.trade().await,
            None => self.find_work().await,
        }
    }

    /// Keeps an operation in flight often enough for a kill to meet one.
    async fn shuffle(&mut self) -> Result<(), Trouble> {
        let Some(InventoryItem { item_instance_id, slot_index, quantity, .. }) =
            self.in_bag(POTION)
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
        self.operate(operation, Holdings::new()).await.map(drop)
    }

    fn count_progress(&mut self) {
        let (visit, finished) =
            self.look(|mirror| (mirror.zone().visit, mirror.sheet().finished_quests.len()));
        let mut load = self.bot.crew.tally.load();
        load.quests_finished +=
            finished.saturating_sub(std::mem::replace(&mut self.finished, finished)) as u64;
        if std::mem::replace(&mut self.visit, visit) != visit {
            load.transfers += 1;
            (self.action, self.unlootable) = (None, Vec::new());
        }
    }

    async fn follow(&mut self, quest: &SQuest) -> Result<(), Trouble> {
        if !quest.zone.is_empty() && self.look(|mirror| mirror.zone().zone != quest.zone) {
            return self.act(Action::UsePortal(quest.zone.clone())).await;
        }
        match (quest.command.as_str(), quest.place) {
            (_, Some(place)) => self.act(Action::MoveTo(place)).await,
            ("show reel", _) => self.ask(CReelPlayedReq { reel: quest.needed }).await.map(drop),
            ("talk_to", _) => self.talk_to(&quest.subject).await.map(drop),
            ("equip", _) => {
                let item_instance_id =
                    self.in_bag(quest.template_id).unwrap_or_default().item_instance_id;
                self.operate(CEquipReq { item_instance_id, ..Default::default() }, Holdings::new())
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
                self.operate(
                    CCraftReq { recipe: recipe.name.clone(), ..Default::default() },
                    change.collect(),
                )
                .await
                .map(drop)
            }
            ("kill" | "kill_spawned" | "collect", _) => {
                let prey = self.look(|mirror| {
                    nearest(mirror, |entity| {
                        entity.hostile && entity.name.starts_with(&quest.subject)
                    })
                });
                let is_still_at_it = matches!(self.action, Some(Action::Attack(id)) if self.look(|mirror| mirror.entity(id).is_some()));
                match prey.filter(|_| !is_still_at_it) {
                    Some((id, _)) => self.act(Action::Attack(id)).await,
                    None => Ok(()),
                }
            }
            _ => Ok(()),
        }
    }

    async fn find_work(&mut self) -> Result<(), Trouble> {
        match self.talk_to("Elder").await?.and_then(|talk| talk.offers.into_iter().next()) {
            Some(offer) => self.ask(CQuestStartReq { quest: offer.quest }).await.map(drop),
            None => Ok(()),
        }
    }

    /// Everyone that the demo's first quests talk to is in town.
    async fn talk_to(&mut self, name: &str) -> Result<Option<STalk>, Trouble> {
        match self.look(|mirror| {
            nearest(mirror, |entity| entity.kind() == EntityKind::Npc && entity.name == name)
        }) {
            Some((entity_id, distance)) if distance < self.catalog.reach => {
                self.ask(CTalkReq { entity_id }).await
            }
            Some((id, _)) => self.act(Action::Follow(id)).await.map(|()| None),
            None => self.act(Action::UsePortal("town".into())).await.map(|()| None),
        }
    }

    /// Empties loot that lies within reach. Returns whether there was any to try.
    async fn loot(&mut self) -> Result<bool, Trouble> {
        let found = self.look(|mirror| {
            nearest(mirror, |entity| {
                entity.kind() == EntityKind::Loot && !self.unlootable.contains(&entity.entity_id)
            })
        });
        let Some((entity_id, _)) = found.filter(|&(_, distance)| distance < self.catalog.reach)
        else {
            return Ok(false);
        };
        match self.ask(CContainerOpenReq { entity_id }).await? {
            Some(loot) => drop(
                self.operate(
                    CTakeAllReq { entity_id, ..Default::default() },
                    holdings(&loot.items, loot.money.into()),
                )
                .await?,
            ),
            None => self.unlootable.push(entity_id),
        }
        self.unlootable.drain(..self.unlootable.len().saturating_sub(64));
        Ok(true)
    }

    /// One move of a trade with the neighbouring bot: a potion for a few coins.
    async fn trade(&mut self) -> Result<(), Trouble> {
        self.trade_rounds += 1;
        let (is_seller, partner) = (
            self.bot.number.is_multiple_of(2),
            format!("{}{}", self.bot.crew.name_prefix, self.bot.number ^ 1),
        );
        let (trade, inventory) = self.look(|mirror| {
            (mirror.trade().cloned().unwrap_or_default(), mirror.inventory().clone())
        });
        let (STrade { trade_id, version, .. }, mine, theirs) = (
            &trade,
            trade.mine.clone().unwrap_or_default(),
            trade.theirs.clone().unwrap_or_default(),
        );
        let (trade_id, version, is_empty) =
            (*trade_id, *version, |side: &TradeSide| side.items.is_empty() && side.money == 0);
        match trade.state() {
            TradeState::Completed => {
                let sign = if is_seller { 1 } else { -1 };
                let before = self
                    .confirmed_at
                    .take()
                    .ok_or(Trouble::Violation("a trade completed unconfirmed".into()))?;
                check_change(
                    &before,
                    &inventory,
                    &[(POTION, -sign), (MONEY, sign * POTION_PRICE.cast_signed())].into(),
                )?;
                self.bot.crew.tally.load().trades += u64::from(is_seller);
                self.trade_rounds = TRADE_ROUNDS;
            }
            TradeState::Open if is_empty(&mine) => {
                let potion = self.in_bag(POTION).filter(|_| is_seller).map(|stack| OfferedItem {
                    item_instance_id: stack.item_instance_id,
                    quantity: 1,
                });
                self.ask(CTradeOfferReq {
                    trade_id,
                    items: potion.into_iter().collect(),
                    money: if is_seller { 0 } else { POTION_PRICE },
                })
                .await?;
            }
            TradeState::Open if !mine.locked && !is_empty(&theirs) => {
                drop(self.ask(CTradeLockReq { trade_id, version }).await?)
            }
            TradeState::Open if mine.locked && theirs.locked && !mine.confirmed => {
                self.confirmed_at = Some(inventory);
                self.ask(self.bot.client.stamp(CTradeConfirmReq {
                    trade_id,
                    version,
                    ..Default::default()
                }))
                .await?;
            }
            TradeState::Open | TradeState::Inviting => {}
            _ => match self.look(|mirror| nearest(mirror, |entity| entity.name == partner)) {
                Some((entity_id, distance)) if distance < self.catalog.reach => {
                    drop(self.ask(CTradeOpenReq { entity_id }).await?)
                }
                _ => drop(self.talk_to("Elder").await?),
            },
        }
        Ok(())
    }

    /// Starts an action, unless it is the one last started and the body is on its way.
    async fn act(&mut self, action: Action) -> Result<(), Trouble> {
        let is_moving = self.look(|mirror| {
            mirror.me().and_then(|me| me.motion).is_some_and(|motion| {
                motion.is_moving_at(mirror.tick() as f64, mirror.zone().tick_hz)
            })
        });
        if self.action.as_ref() != Some(&action) || !is_moving {
            self.action = self.ask(CActReq { action: Some(action.clone()) }).await?.map(|_| action);
        }
        Ok(())
    }

    /// Returns whether it was applied, and checks that it then made exactly `change`.
    async fn operate<R: Operation<Reply = SInventoryOperationResult>>(
        &mut self,
        operation: R,
        change: Holdings,
    ) -> Result<bool, Trouble> {
        let before = self.look(|mirror| mirror.inventory().clone());
        let Some(result) =
            self.ask(self.bot.client.stamp(operation)).await?.filter(|result| result.success)
        else {
            return Ok(false);
        };
        self.bot.crew.tally.load().operations += 1;
        let after = result.snapshot.unwrap_or_default();
        // A reward may have come between a reply that was lost and its repeat. The ledger tells.
        if !result.duplicate || after.revision <= before.revision + 1 {
            check_change(&before, &after, &change)?;
        }
        if self.bot.crew.scenario.kills_servers() {
            self.receipts.push(Receipt { client_request_id: result.client_request_id, change });
        }
        Ok(true)
    }

    /// `None` for a refusal that a living world explains, such as prey that someone else has killed.
    async fn ask<R: Request>(&mut self, request: R) -> Result<Option<R::Reply>, Trouble> {
        let reply = self.bot.client.call(request).await;
        self.bot.crew.tally.replied(std::mem::replace(&mut self.due, Instant::now()));
        self.follow_session()?;
        match reply {
            Ok(reply) => Ok(Some(reply)),
            Err(
                error @ Error::Refused {
                    code:
                        ErrorCode::Internal
                        | ErrorCode::Malformed
                        | ErrorCode::UnknownOpcode
                        | ErrorCode::InvalidArgument,
                    ..
                },
            ) => Err(Trouble::Violation(format!("a valid request got `{error}`"))),
            Err(Error::Refused { .. } | Error::Interrupted) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    /// Notices a resume, and an inventory that has gone back in time.
    fn follow_session(&mut self) -> Result<(), Trouble> {
        let (resumes, revision) =
            (self.bot.client.resumes(), self.look(|mirror| mirror.inventory().revision));
        if std::mem::replace(&mut self.resumes, resumes) != resumes {
            self.bot.crew.note_recovery();
            (self.action, self.unlootable) = (None, Vec::new());
        }
        match std::mem::replace(&mut self.revision, revision) {
            told if told > revision => {
                Err(Trouble::Violation(format!("revision {told} went back to {revision}")))
            }
            _ => Ok(()),
        }
    }

    fn in_bag(&self, template: u32) -> Option<InventoryItem> {
        self.look(|mirror| {
            mirror.inventory().items.iter().find(|item| item.template_id == template).cloned()
        })
    }

    fn look<T>(&self, read: impl FnOnce(&Mirror) -> T) -> T {
        self.bot.client.mirror(read)
    }
}
