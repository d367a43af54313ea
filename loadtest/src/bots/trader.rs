//! A bot's trades with its neighbour: a potion for a few coins.

use std::time::Duration;

use tokio::time::Instant;
use zoneline_client::proto::*;

use super::Trouble;
use super::hands::{Hands, MONEY, POTION, check_change, nearest};
use super::receipts::Holdings;

/// How long a bot waits for its partner.
const PATIENCE: Duration = Duration::from_secs(12);
/// Where servers are killed, all bots go back to trading this often.
const MARKET_DAY: Duration = Duration::from_secs(30);
const POTION_PRICE: u64 = 3;

pub(super) struct Trader {
    start: Instant,
    /// The last market day on which it came to trade, and until when it tries.
    attempt: Option<(u64, Instant)>,
    /// The trade that it confirmed, its inventory then, and what the trade is to change.
    confirmed: Option<(u64, SInventorySnapshot, Holdings)>,
    last_completed: Option<u64>,
}

impl Trader {
    pub(super) fn new(start: Instant) -> Self {
        Self { start, attempt: None, confirmed: None, last_completed: None }
    }

    /// Touching an offered stack meanwhile would void the trade.
    pub(super) fn is_at_it(&self, hands: &Hands<'_>) -> bool {
        self.is_bargaining(hands) || self.attempt.is_some_and(|(_, until)| Instant::now() < until)
    }

    /// A trade that has opened is seen through, and checked before anything else is done.
    pub(super) fn is_bargaining(&self, hands: &Hands<'_>) -> bool {
        hands.look(|mirror| {
            mirror.trade().is_some_and(|trade| match trade.state() {
                TradeState::Completed => self.last_completed != Some(trade.trade_id),
                state => state == TradeState::Open,
            })
        })
    }

    pub(super) fn is_due(&self, hands: &Hands<'_>) -> bool {
        self.is_at_it(hands) || self.attempt.is_none_or(|(day, _)| day < self.today(hands))
    }

    fn today(&self, hands: &Hands<'_>) -> u64 {
        let is_repeated = hands.bot.crew.scenario.kills_servers();
        if is_repeated { self.start.elapsed().as_secs() / MARKET_DAY.as_secs() } else { 0 }
    }

    /// Makes one move. Returns whether the partner is at hand.
    pub(super) async fn trade(
        &mut self,
        hands: &mut Hands<'_>,
        reach: f32,
    ) -> Result<bool, Trouble> {
        let (bot, today) = (hands.bot, self.today(hands));
        if self.attempt.is_none_or(|(day, _)| day < today) {
            self.attempt = Some((today, Instant::now() + PATIENCE));
        }
        // They take turns, so that neither runs out of potions.
        let is_seller = (bot.number as u64 + today).is_multiple_of(2);
        let (trade, inventory) = hands.look(|mirror| {
            (mirror.trade().cloned().unwrap_or_default(), mirror.inventory().clone())
        });
        let (state, STrade { trade_id, version, mine, theirs, .. }) = (trade.state(), trade);
        let (mine, theirs) = (mine.unwrap_or_default(), theirs.unwrap_or_default());
        let is_empty = |side: &TradeSide| side.items.is_empty() && side.money == 0;
        match state {
            TradeState::Completed if self.last_completed != Some(trade_id) => {
                let confirmed = self.confirmed.take().filter(|(id, ..)| *id == trade_id);
                let (_, before, change) =
                    confirmed.ok_or(Trouble::Violation("a trade completed unconfirmed".into()))?;
                check_change(&before, &inventory, &change)?;
                bot.crew.tally.load().trades += u64::from(bot.number.is_multiple_of(2));
                (self.attempt, self.last_completed) = (Some((today, self.start)), Some(trade_id));
            }
            TradeState::Open if is_empty(&mine) => {
                let potion = hands.in_bag(POTION).filter(|_| is_seller).map(|stack| OfferedItem {
                    item_instance_id: stack.item_instance_id,
                    quantity: 1,
                });
                let money = if potion.is_some() { 0 } else { POTION_PRICE };
                let items = potion.into_iter().collect();
                hands.ask(CTradeOfferReq { trade_id, items, money }).await?;
            }
            TradeState::Open if !mine.locked && !is_empty(&theirs) => {
                hands.ask(CTradeLockReq { trade_id, version }).await?;
            }
            TradeState::Open if mine.locked && theirs.locked && !mine.confirmed => {
                let change = [
                    (POTION, theirs.items.len() as i64 - mine.items.len() as i64),
                    (MONEY, theirs.money.cast_signed() - mine.money.cast_signed()),
                ];
                self.confirmed = Some((trade_id, inventory, change.into()));
                let confirmation = CTradeConfirmReq { trade_id, version, ..Default::default() };
                hands.ask(bot.client.stamp(confirmation)).await?;
            }
            TradeState::Open | TradeState::Inviting => {}
            _ => {
                let name = format!("{}{}", bot.crew.name_prefix, bot.number ^ 1);
                let partner = hands.look(|mirror| nearest(mirror, |entity| entity.name == name));
                let Some((entity_id, _)) = partner.filter(|&(_, distance)| distance < reach) else {
                    return Ok(false);
                };
                hands.ask(CTradeOpenReq { entity_id }).await?;
            }
        }
        Ok(true)
    }
}
