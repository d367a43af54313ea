//! Trade between two players: invite, offer, lock, confirm.
//!
//! Until both have confirmed, a trade is only talk and lives in memory. Then one transaction over
//! both inventories, at the revisions that both confirmed, does all of it or none.

use rand::RngExt;
use zoneline_model::commerce::{self, Offer};
use zoneline_model::{
    ContainerKind, EntityId, ErrorCode, Inventory, ItemId, Outcome, Refusal, require,
};
use zoneline_proto::{
    CTradeCancelReq, CTradeConfirmReq, CTradeLockReq, CTradeOfferReq, CTradeOpenReq, InventoryItem,
    STrade, TradeSide, TradeState,
};

use super::operations::{Actor, Order};
use super::{Event, Game};

const NO_TRADE: Refusal = Refusal::fixed(ErrorCode::NoTrade, "no such open trade");
const CHANGED: Refusal = Refusal::fixed(ErrorCode::TradeChanged, "the trade has changed");
const PARTNER_LEFT: Refusal =
    Refusal::fixed(ErrorCode::NoSuchEntity, "the other player is not here");

pub(super) struct Trade {
    id: u64,
    stage: Stage,
    version: u32,
    /// The inviter comes first.
    sides: [Side; 2],
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Invited,
    Open,
    Committing,
}

struct Side {
    player: EntityId,
    offer: Offer,
    /// The offered stacks as they were shown, which a finished trade no longer finds in the bag.
    shown: Vec<InventoryItem>,
    locked: bool,
    confirmation: Option<Actor>,
}

impl Side {
    fn new(player: EntityId) -> Self {
        Self {
            player,
            offer: Offer::default(),
            shown: Vec::new(),
            locked: false,
            confirmation: None,
        }
    }

    fn to_wire(&self) -> TradeSide {
        let (locked, confirmed) = (self.locked, self.confirmation.is_some());
        TradeSide { items: self.shown.clone(), money: self.offer.money, locked, confirmed }
    }
}

impl Trade {
    fn side_of(&self, player: EntityId) -> usize {
        usize::from(self.sides[1].player == player)
    }

    fn reopen(&mut self) {
        (self.stage, self.version) = (Stage::Open, self.version.wrapping_add(1));
        for side in &mut self.sides {
            (side.locked, side.confirmation) = (false, None);
        }
    }

    fn seen_from(&self, side: usize, end: Option<TradeState>, why: Option<&Refusal>) -> STrade {
        let state = end.unwrap_or(match (self.stage, side) {
            (Stage::Invited, 0) => TradeState::Inviting,
            (Stage::Invited, _) => TradeState::Invited,
            _ => TradeState::Open,
        });
        let (mine, theirs) = (&self.sides[side], &self.sides[1 - side]);
        STrade {
            trade_id: self.id,
            state: state.into(),
            version: self.version,
            partner_entity_id: theirs.player.0,
            mine: Some(mine.to_wire()),
            theirs: Some(theirs.to_wire()),
            code: why.map_or(0, |refusal| refusal.code().into()),
            message: why.map(Refusal::to_string).unwrap_or_default(),
        }
    }
}

impl Game {
    pub(super) fn open_trade(
        &mut self,
        player: EntityId,
        request: CTradeOpenReq,
    ) -> Result<STrade, Refusal> {
        let partner = EntityId(request.entity_id);
        let is_here = |id| self.players.get(id).is_some_and(|player| !player.frozen);
        if partner == player || !is_here(partner) || !is_here(player) {
            return Err(PARTNER_LEFT);
        }
        require(
            self.is_alive(player) && self.is_alive(partner),
            ErrorCode::Dead,
            "the dead do not trade",
        )?;
        self.require_reach(player, partner)?;
        let trade_of = |id: EntityId| self.trades.get(&self.players[id].trade?);
        let is_free = |id| trade_of(id).is_none_or(|trade| trade.stage == Stage::Invited);
        require(is_free(player) && is_free(partner), ErrorCode::AlreadyTrading, "already trading")?;
        let invitation =
            trade_of(partner).filter(|trade| trade.sides[1].player == player).map(|trade| trade.id);

        if let Some(withdrawn) = self.players[player].trade {
            self.end_trade(withdrawn, TradeState::Cancelled, None);
        }
        // 53 bits, so that JavaScript holds it exactly.
        let id = invitation.unwrap_or_else(|| self.rng.random_range(1..1 << 53));
        let sides = [Side::new(player), Side::new(partner)];
        let invite = Trade { id, stage: Stage::Invited, version: 0, sides };
        self.trades.entry(id).and_modify(Trade::reopen).or_insert(invite);
        self.players[player].trade = Some(id);
        Ok(self.tell_partner(id, player))
    }

    pub(super) fn offer(
        &mut self,
        player: EntityId,
        request: &CTradeOfferReq,
    ) -> Result<STrade, Refusal> {
        let items = request.items.iter().map(|item| (ItemId(item.item_instance_id), item.quantity));
        let offer = Offer { items: items.collect(), money: request.money };
        let shown = show(&offer, self.inventory(player));
        let (trade, side) = self.open_trade_of(player, request.trade_id)?;
        (trade.sides[side].shown, trade.sides[side].offer) = (shown?, offer);
        trade.reopen();
        Ok(self.tell_partner(request.trade_id, player))
    }

    pub(super) fn lock_trade(
        &mut self,
        player: EntityId,
        request: CTradeLockReq,
    ) -> Result<STrade, Refusal> {
        let (trade, side) = self.open_trade_of(player, request.trade_id)?;
        if trade.version != request.version {
            return Err(CHANGED);
        }
        trade.sides[side].locked = true;
        Ok(self.tell_partner(request.trade_id, player))
    }

    /// A rehearsal checks the key and the revision now, while there is a request to answer.
    pub(super) fn confirm_trade(
        &mut self,
        actor: Actor,
        request: CTradeConfirmReq,
    ) -> Result<Order, Refusal> {
        let mut order = Order::new(|_| Ok(Outcome::default()));
        order.rehearsal = true;
        Ok(order.then(move |game, verdict| {
            if verdict.as_ref().is_ok_and(|applied| !applied.duplicate)
                && let Err(refusal) = game.note_confirmation(actor, &request)
            {
                *verdict = Err(refusal);
            }
        }))
    }

    pub(super) fn cancel_trade(
        &mut self,
        player: EntityId,
        request: CTradeCancelReq,
    ) -> Result<STrade, Refusal> {
        let trade = self.trades.get(&request.trade_id).filter(|trade| {
            trade.stage != Stage::Committing && trade.sides.iter().any(|side| side.player == player)
        });
        let trade = trade.ok_or(NO_TRADE)?;
        let reply = trade.seen_from(trade.side_of(player), Some(TradeState::Cancelled), None);
        self.end_trade(request.trade_id, TradeState::Cancelled, None);
        Ok(reply)
    }

    /// Ends the trades and invitations of a player who is leaving. One that is committing goes on.
    pub(super) fn cancel_trades_of(&mut self, player: EntityId) {
        let involved = self.trades.values().filter(|trade| {
            trade.stage != Stage::Committing && trade.sides.iter().any(|side| side.player == player)
        });
        for id in involved.map(|trade| trade.id).collect::<Vec<_>>() {
            self.end_trade(id, TradeState::Cancelled, Some(&PARTNER_LEFT));
        }
    }

    /// The player's inventory has changed, so what either side accepted no longer stands.
    pub(super) fn void_acceptance(&mut self, player: EntityId) {
        let Some(id) = self.players[player].trade else { return };
        if self.trades[&id].stage == Stage::Open {
            self.reopen_trade(id, &CHANGED);
        }
    }

    pub(super) fn commit_trade_if_agreed(&mut self, player: EntityId) {
        let Some(id) = self.players[player].trade else { return };
        let Trade { stage: Stage::Open, sides: [first, second], .. } = &self.trades[&id] else {
            return;
        };
        let (Some(one), Some(other)) = (first.confirmation, second.confirmation) else { return };
        if !self.is_settled(one.player) || !self.is_settled(other.player) {
            return;
        }
        let offers = [first.offer.clone(), second.offer.clone()];
        self.trades.entry(id).and_modify(|trade| trade.stage = Stage::Committing);
        let order = Order::new(move |draft| commerce::exchange(draft, &offers)).then(
            move |game, verdict| {
                let is_leaving = |actor: Actor| game.players[actor.player].frozen;
                match verdict {
                    Ok(_) => {
                        game.end_trade(id, TradeState::Completed, None);
                        [one, other].into_iter().for_each(|Actor { player, .. }| {
                            game.announce(Event::Traded { player })
                        });
                    }
                    Err(refusal) if is_leaving(one) || is_leaving(other) => {
                        game.end_trade(id, TradeState::Cancelled, Some(refusal));
                    }
                    Err(refusal) => game.reopen_trade(id, refusal),
                }
            },
        );
        self.transact(&[one, other], "trade", order);
    }

    fn note_confirmation(
        &mut self,
        actor: Actor,
        request: &CTradeConfirmReq,
    ) -> Result<(), Refusal> {
        let (trade, side) = self.open_trade_of(actor.player, request.trade_id)?;
        if trade.version != request.version {
            return Err(CHANGED);
        }
        require(
            trade.sides.iter().all(|side| side.locked),
            ErrorCode::NoTrade,
            "both must lock first",
        )?;
        let partner = trade.sides[1 - side].player;
        self.require_reach(actor.player, partner)?;
        self.trades
            .entry(request.trade_id)
            .and_modify(|trade| trade.sides[side].confirmation = Some(actor));
        self.tell_partner(request.trade_id, actor.player);
        Ok(())
    }

    fn open_trade_of(&mut self, player: EntityId, id: u64) -> Result<(&mut Trade, usize), Refusal> {
        let is_in_it = self.players[player].trade == Some(id);
        let trade = self.trades.get_mut(&id).filter(|trade| is_in_it && trade.stage == Stage::Open);
        let trade = trade.ok_or(NO_TRADE)?;
        let side = trade.side_of(player);
        Ok((trade, side))
    }

    /// Pushes the trade to the partner, and returns it as `player` sees it.
    fn tell_partner(&mut self, id: u64, player: EntityId) -> STrade {
        let trade = &self.trades[&id];
        let side = trade.side_of(player);
        let own = trade.seen_from(side, None, None);
        self.send(trade.sides[1 - side].player, 0, &trade.seen_from(1 - side, None, None));
        own
    }

    /// Clears locks and confirmations, and withdraws an offer that its bag no longer covers.
    fn reopen_trade(&mut self, id: u64, why: &Refusal) {
        let Some(mut trade) = self.trades.remove(&id) else { return };
        trade.reopen();
        for side in &mut trade.sides {
            match show(&side.offer, self.inventory(side.player)) {
                Ok(shown) => side.shown = shown,
                Err(_) => *side = Side::new(side.player),
            }
        }
        for (index, side) in trade.sides.iter().enumerate() {
            self.send(side.player, 0, &trade.seen_from(index, None, Some(why)));
        }
        self.trades.insert(id, trade);
    }

    fn end_trade(&mut self, id: u64, end: TradeState, why: Option<&Refusal>) {
        let Some(trade) = self.trades.remove(&id) else { return };
        for (index, side) in trade.sides.iter().enumerate() {
            self.players[side.player].trade.take_if(|current| *current == id);
            self.send(side.player, 0, &trade.seen_from(index, Some(end), why));
        }
    }
}

/// The stacks of an offer as the partner sees them, if the inventory covers it.
fn show(offer: &Offer, inventory: &Inventory) -> Result<Vec<InventoryItem>, Refusal> {
    require(offer.money <= inventory.money, ErrorCode::NotEnoughMoney, "not enough money")?;
    let mut shown: Vec<InventoryItem> = Vec::new();
    for &(id, quantity) in &offer.items {
        let is_new = shown.iter().all(|item| item.item_instance_id != id.0);
        require(is_new, ErrorCode::InvalidArgument, "a stack is offered twice")?;
        let found = inventory.find(ContainerKind::Bag, id);
        let (slot, item) =
            found.ok_or(Refusal::fixed(ErrorCode::NoSuchItem, "the item is not in the bag"))?;
        require(!item.bound, ErrorCode::ItemBound, "a bound item cannot be traded")?;
        let in_range = (1..=item.quantity).contains(&quantity);
        require(in_range, ErrorCode::BadQuantity, "the quantity must be from 1 up to the stack")?;
        shown.push(InventoryItem { quantity, ..item.to_wire(slot) });
    }
    Ok(shown)
}
