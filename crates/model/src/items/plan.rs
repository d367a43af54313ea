//! Every item operation, as data. The store runs it while it holds the participants' locks.

use alloc::sync::Arc;

use serde::{Deserialize, Serialize};

use super::commerce::{self, ExchangeTerms, Handover, Offer};
use super::draft::{Draft, Outcome, SlotAddress};
use super::inventory::{ContainerKind, GroundSpot, Item, Sale};
use super::redress::{self, Received};
use super::society::{Business, WorldCommit};
use super::templates::UpgradeTerms;
use super::{bag, equipment};
use crate::prelude::*;
use crate::refusal::Refusal;
use crate::{ItemId, TemplateId};

/// It runs again if the database transaction does, so it depends on the draft alone.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub enum Plan {
    /// Refuses, unless it turns out to be the retry of an operation that was applied.
    Refuse(Refusal),
    /// Passes the checks, but changes and remembers nothing.
    Rehearse,
    Move {
        item: ItemId,
        from: SlotAddress,
        to: SlotAddress,
        quantity: u32,
    },
    Consume {
        item: ItemId,
        slot: u32,
    },
    Destroy {
        item: ItemId,
        quantity: u32,
    },
    Drop {
        item: ItemId,
        quantity: u32,
        spot: GroundSpot,
    },
    /// The slot is an `EquipmentSlot`.
    Equip {
        item: ItemId,
        slot: i32,
    },
    Unequip(ItemId),
    Repair(ItemId),
    Upgrade {
        item: ItemId,
        steps: Arc<[UpgradeTerms]>,
    },
    /// Each worn item loses this share of its full durability.
    WearOut(f64),
    /// Spends one unit of ammunition.
    Shoot(TemplateId),
    /// Buying, crafting, rewards and grants.
    Exchange(ExchangeTerms),
    /// The first participant's exchange, and what each of the two hands to the other.
    Deal(Box<(ExchangeTerms, [Handover; 2])>),
    Sell {
        item: ItemId,
        quantity: u32,
    },
    BuyBack(Box<Sale>),
    /// Takes a container's contents. An item with an id lies on the ground; the others are new.
    Loot {
        items: Vec<Item>,
        money: u32,
    },
    Trade([Offer; 2]),
    /// Destroys what lies on the ground.
    Expire(Vec<ItemId>),
    /// What a new character starts with.
    Outfit {
        items: Vec<(TemplateId, u32)>,
        money: u64,
    },
    /// Destroys all that a character has.
    Liquidate,
    /// Destroys so many units of a template, and so much money.
    Revoke(Option<(TemplateId, u32)>, u64),
    /// Each side of a trade gives back what it received.
    Reverse(Box<[Received; 2]>),
    /// Mail, the market, guilds and the like.
    Society(Box<Business>),
}

impl Plan {
    pub fn run(&self, draft: &mut Draft<'_>) -> Result<Outcome, Refusal> {
        match self {
            Self::Refuse(refusal) => Err(refusal.clone()),
            Self::Rehearse => Ok(Outcome::default()),
            &Self::Move { item, from, to, quantity } => {
                bag::relocate(draft, item, from, to, quantity)
            }
            &Self::Consume { item, slot } => bag::consume(draft, item, slot),
            &Self::Destroy { item, quantity } => bag::destroy(draft, item, quantity),
            Self::Drop { item, quantity, spot } => bag::drop(draft, *item, *quantity, spot),
            &Self::Equip { item, slot } => equipment::equip(draft, item, slot),
            &Self::Unequip(item) => equipment::unequip(draft, item),
            &Self::Repair(item) => equipment::repair(draft, item),
            Self::Upgrade { item, steps } => equipment::upgrade(draft, *item, steps),
            &Self::WearOut(share) => equipment::wear_out(draft, share),
            &Self::Shoot(template) => commerce::shoot(draft, template),
            Self::Exchange(terms) => commerce::exchange(draft, terms),
            Self::Deal(deal) => commerce::deal(draft, &deal.0, &deal.1),
            &Self::Sell { item, quantity } => commerce::sell(draft, item, quantity),
            Self::BuyBack(sale) => commerce::buy_back(draft, sale),
            Self::Loot { items, money } => commerce::loot(draft, items, *money),
            Self::Trade(offers) => commerce::trade(draft, offers),
            Self::Expire(items) => bag::expire(draft, items),
            Self::Outfit { items, money } => commerce::outfit(draft, items, *money),
            Self::Liquidate => bag::liquidate(draft),
            &Self::Revoke(items, money) => redress::revoke(draft, items, money),
            Self::Reverse(sides) => redress::reverse(draft, sides),
            Self::Society(business) => business.run(draft),
        }
    }

    /// The dropped items that it picks up, which the store must lock.
    pub fn ground_items(&self) -> Vec<ItemId> {
        match self {
            Self::Loot { items, .. } => {
                items.iter().map(|item| item.id).filter(|&id| id != Item::UNBORN).collect()
            }
            Self::Expire(items) => items.clone(),
            _ => Vec::new(),
        }
    }

    pub fn as_world_commit(&self) -> Option<&WorldCommit> {
        let Self::Society(business) = self else { return None };
        if let Business::Commit(commit) = &**business { Some(commit) } else { None }
    }

    pub fn touches_bank(&self) -> bool {
        matches!(self, Self::Move { from, to, .. } if [from.kind, to.kind].contains(&ContainerKind::Bank))
    }

    /// Otherwise it stays, so that the client's next operation is not stale.
    pub(super) fn raises_the_revision(&self) -> bool {
        match self {
            Self::Society(business) => business.is_about_the_bag(),
            Self::Exchange(terms) => !terms.is_only_tidings(),
            _ => true,
        }
    }

    pub fn may_heal(&self) -> bool {
        matches!(self, Self::Consume { .. })
    }
}

impl From<Business> for Plan {
    fn from(business: Business) -> Self {
        Self::Society(Box::new(business))
    }
}
