//! Trade between two players: invite, offer, lock, confirm.
//!
//! Until both have confirmed, a trade is only talk and lives in memory. Then one transaction over
//! both inventories, at the revisions that both confirmed, does all of it or none.

use alloc::collections::BTreeMap;

use rand::RngExt;
use serde::Serialize;
use zoneline_model::prelude::*;
use zoneline_model::{
    ContainerKind, EntityId, ErrorCode, Inventory, ItemId, Offer, Plan, Refusal, Rng, Verdict,
    require,
};
use zoneline_proto::{CTradeLockReq, CTradeOfferReq, InventoryItem, STrade, TradeSide, TradeState};

use crate::attempt::Attempt;
use crate::bus::Bus;
use crate::event::Event;
use crate::facts::Facts;
use crate::players::Players;
use crate::transactions::{FollowUp, Signature, Transactions, Work};

const NO_TRADE: Refusal = Refusal::fixed(ErrorCode::NoTrade, "no such open trade");
const CHANGED: Refusal = Refusal::fixed(ErrorCode::TradeChanged, "the trade has changed");
const PARTNER_LEFT: Refusal =
    Refusal::fixed(ErrorCode::NoSuchEntity, "the other player is not here");

#[derive(Default, Serialize)]
pub(crate) struct Trades {
    all: BTreeMap<u64, Trade>,
    /// The trade that each player is in, or has invited someone to.
    of_player: BTreeMap<EntityId, u64>,
}

impl Trades {
    pub(crate) fn open(
        &mut self,
        player: EntityId,
        number: u32,
        facts: &Facts,
        rng: &mut Rng,
        bus: &mut Bus,
    ) -> Result<STrade, Refusal> {
        let partner = facts.scene.resolve(number);
        if partner == player
            || !facts.is_staying_player(partner)
            || !facts.is_staying_player(player)
        {
            return Err(PARTNER_LEFT);
        }
        let are_alive = facts.scene.is_alive(player) && facts.scene.is_alive(partner);
        require(are_alive, ErrorCode::Dead, "the dead do not trade")?;
        facts.require_reach(player, partner)?;
        let is_free = |id| self.of(id).is_none_or(|trade| trade.stage == Stage::Invited);
        require(is_free(player) && is_free(partner), ErrorCode::AlreadyTrading, "already trading")?;
        let invitation =
            self.of(partner).filter(|trade| trade.sides[1].player == player).map(|trade| trade.id);
        if invitation.is_none() {
            crate::chat::require_voice(facts, player)?;
            let [own, other] = [player, partner].map(|id| facts.players.character(id));
            if other.circle.blocked.contains(&own.id) {
                return Err(Refusal::BLOCKED);
            }
        }

        if let Some(&withdrawn) = self.of_player.get(&player) {
            self.end(withdrawn, TradeState::Cancelled, None, bus);
        }
        // 53 bits, so that JavaScript holds it exactly.
        let id = invitation.unwrap_or_else(|| rng.random_range(1..1 << 53));
        let invite = Trade {
            id,
            stage: Stage::Invited,
            version: 0,
            sides: [Side::new(player), Side::new(partner)],
        };
        self.of_player.insert(player, id);
        Ok(self
            .all
            .entry(id)
            .and_modify(Trade::clear_acceptance)
            .or_insert(invite)
            .tell_partner(player, bus))
    }

    pub(crate) fn offer(
        &mut self,
        player: EntityId,
        request: &CTradeOfferReq,
        players: &Players,
        bus: &mut Bus,
    ) -> Result<STrade, Refusal> {
        let (trade, side) = self.open_trade_of(player, request.trade_id)?;
        let items = request.items.iter().map(|item| (ItemId(item.item_instance_id), item.quantity));
        let offer = Offer { items: items.collect(), money: request.money };
        trade.sides[side].shown = show(&offer, players.inventory(player))?;
        trade.sides[side].offer = offer;
        trade.clear_acceptance();
        Ok(trade.tell_partner(player, bus))
    }

    pub(crate) fn lock(
        &mut self,
        player: EntityId,
        request: CTradeLockReq,
        bus: &mut Bus,
    ) -> Result<STrade, Refusal> {
        let (trade, side) = self.open_trade_of(player, request.trade_id)?;
        trade.require_version(request.version)?;
        trade.sides[side].locked = true;
        Ok(trade.tell_partner(player, bus))
    }

    pub(crate) fn confirm(
        &mut self,
        signature: Signature,
        id: u64,
        version: u32,
        facts: &Facts,
        bus: &mut Bus,
    ) -> Result<(), Refusal> {
        let (trade, side) = self.open_trade_of(signature.player, id)?;
        trade.require_version(version)?;
        require(
            trade.sides.iter().all(|side| side.locked),
            ErrorCode::NoTrade,
            "both must lock first",
        )?;
        facts.require_reach(signature.player, trade.sides[1 - side].player)?;
        trade.sides[side].confirmation = Some(signature);
        trade.tell_partner(signature.player, bus);
        Ok(())
    }

    pub(crate) fn cancel(
        &mut self,
        player: EntityId,
        id: u64,
        bus: &mut Bus,
    ) -> Result<STrade, Refusal> {
        let trade =
            self.all.get(&id).filter(|trade| trade.can_be_cancelled_by(player)).ok_or(NO_TRADE)?;
        let reply = trade.seen_from(trade.side_of(player), Some(TradeState::Cancelled), None);
        self.end(id, TradeState::Cancelled, None, bus);
        Ok(reply)
    }

    /// Ends the trades and invitations of a player who is leaving. One that is committing goes on.
    pub(crate) fn cancel_all_of(&mut self, player: EntityId, bus: &mut Bus) {
        let involved = self.all.values().filter(|trade| trade.can_be_cancelled_by(player));
        for id in involved.map(|trade| trade.id).collect::<Vec<_>>() {
            self.end(id, TradeState::Cancelled, Some(&PARTNER_LEFT), bus);
        }
    }

    /// The player's inventory has changed, so what either side accepted no longer stands.
    pub(crate) fn void_acceptance(&mut self, player: EntityId, players: &Players, bus: &mut Bus) {
        if let Some(trade) = self.of_mut(player).filter(|trade| trade.stage == Stage::Open) {
            trade.reopen(&CHANGED, players, bus);
        }
    }

    /// The transaction of the player's trade, if both have confirmed it and both are settled.
    pub(crate) fn commit_if_agreed(
        &mut self,
        player: EntityId,
        transactions: &Transactions,
    ) -> Option<([Signature; 2], Work)> {
        let trade = self.of_mut(player).filter(|trade| trade.stage == Stage::Open)?;
        let signatures = [trade.sides[0].confirmation?, trade.sides[1].confirmation?];
        signatures.iter().all(|signature| transactions.is_settled(signature.player)).then(|| {
            trade.stage = Stage::Committing;
            let plan = Plan::Trade(trade.sides.each_ref().map(|side| side.offer.clone()));
            (signatures, Work::new("trade", plan).then(FollowUp::FinishTrade(trade.id)))
        })
    }

    pub(crate) fn finish(&mut self, id: u64, verdict: &Verdict, facts: &Facts, bus: &mut Bus) {
        let Some(trade) = self.all.get_mut(&id) else { return };
        let players = trade.sides.each_ref().map(|side| side.player);
        match verdict {
            Ok(_) => {
                self.end(id, TradeState::Completed, None, bus);
                players
                    .into_iter()
                    .for_each(|player| bus.announce(&facts.scene, Event::Traded { player }));
            }
            Err(why) if players.iter().all(|&player| facts.is_staying_player(player)) => {
                trade.reopen(why, &facts.players, bus)
            }
            Err(why) => self.end(id, TradeState::Cancelled, Some(why), bus),
        }
    }

    /// What the player's offer amounts to, or the one that it is about to make.
    pub(crate) fn attempt(
        &self,
        player: EntityId,
        new: Option<&CTradeOfferReq>,
        inventory: &Inventory,
    ) -> Option<Attempt> {
        let trade = self.of(player)?;
        let side = trade.side_of(player);
        let offered: Vec<_> = match new {
            Some(request) => {
                request.items.iter().map(|item| ItemId(item.item_instance_id)).collect()
            }
            None => trade.sides[side].offer.items.iter().map(|&(id, _)| id).collect(),
        };
        let bag = inventory.stacks(&ContainerKind::AT_HAND).map(|(.., item)| item);
        let templates = bag.filter(|item| offered.contains(&item.id)).map(|item| item.template.0);
        Some(Attempt::Trade {
            partner: trade.sides[1 - side].player,
            templates: templates.collect(),
        })
    }

    fn of(&self, player: EntityId) -> Option<&Trade> {
        self.all.get(self.of_player.get(&player)?)
    }

    fn of_mut(&mut self, player: EntityId) -> Option<&mut Trade> {
        self.all.get_mut(self.of_player.get(&player)?)
    }

    fn open_trade_of(&mut self, player: EntityId, id: u64) -> Result<(&mut Trade, usize), Refusal> {
        let trade = self
            .of_mut(player)
            .filter(|trade| trade.id == id && trade.stage == Stage::Open)
            .ok_or(NO_TRADE)?;
        let side = trade.side_of(player);
        Ok((trade, side))
    }

    fn end(&mut self, id: u64, end: TradeState, why: Option<&Refusal>, bus: &mut Bus) {
        let Some(trade) = self.all.remove(&id) else { return };
        for (index, side) in trade.sides.iter().enumerate() {
            if self.of_player.get(&side.player) == Some(&id) {
                self.of_player.remove(&side.player);
            }
            bus.push(side.player, &trade.seen_from(index, Some(end), why));
        }
    }
}

#[derive(Serialize)]
struct Trade {
    id: u64,
    stage: Stage,
    version: u32,
    /// The inviter comes first.
    sides: [Side; 2],
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
enum Stage {
    Invited,
    Open,
    Committing,
}

#[derive(Serialize)]
struct Side {
    player: EntityId,
    offer: Offer,
    /// The offered stacks as they were shown, which a finished trade no longer finds in the bag.
    #[serde(skip)]
    shown: Vec<InventoryItem>,
    locked: bool,
    confirmation: Option<Signature>,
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

    fn clear_acceptance(&mut self) {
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
            partner_entity_id: theirs.player.number(),
            mine: Some(mine.to_wire()),
            theirs: Some(theirs.to_wire()),
            code: why.map_or(0, |refusal| refusal.code().into()),
            message: why.map(Refusal::to_string).unwrap_or_default(),
        }
    }

    fn can_be_cancelled_by(&self, player: EntityId) -> bool {
        self.stage != Stage::Committing && self.sides.iter().any(|side| side.player == player)
    }

    fn require_version(&self, version: u32) -> Result<(), Refusal> {
        if self.version == version { Ok(()) } else { Err(CHANGED) }
    }

    /// Pushes the trade to the partner, and returns it as `player` sees it.
    fn tell_partner(&self, player: EntityId, bus: &mut Bus) -> STrade {
        let side = self.side_of(player);
        bus.push(self.sides[1 - side].player, &self.seen_from(1 - side, None, None));
        self.seen_from(side, None, None)
    }

    /// Clears locks and confirmations, and withdraws an offer that its bag no longer covers.
    fn reopen(&mut self, why: &Refusal, players: &Players, bus: &mut Bus) {
        self.clear_acceptance();
        for side in &mut self.sides {
            match show(&side.offer, players.inventory(side.player)) {
                Ok(shown) => side.shown = shown,
                Err(_) => *side = Side::new(side.player),
            }
        }
        for (index, side) in self.sides.iter().enumerate() {
            bus.push(side.player, &self.seen_from(index, None, Some(why)));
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
        let found = ContainerKind::AT_HAND.into_iter().find_map(|kind| inventory.find(kind, id));
        let (slot, item) =
            found.ok_or(Refusal::fixed(ErrorCode::NoSuchItem, "the item is not in the bag"))?;
        require(!item.bound, ErrorCode::ItemBound, "a bound item cannot be traded")?;
        let in_range = (1..=item.quantity).contains(&quantity);
        require(in_range, ErrorCode::BadQuantity, "the quantity must be from 1 up to the stack")?;
        shown.push(InventoryItem { quantity, ..item.to_wire(slot) });
    }
    Ok(shown)
}
