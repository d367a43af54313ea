//! Listings, auctions and orders. Whoever is away is paid by letter, so no plan locks two characters.

use serde::{Deserialize, Serialize};
use zoneline_proto::{ErrorCode, Occasion};

use super::escrow::{Escrow, Side};
use super::mail;
use crate::items::draft::{MAX_MONEY, Outcome};
use crate::items::holders::{Auction, HolderKind, Listing, MarketSale, Order, Terms};
use crate::prelude::*;
use crate::{CharacterId, HolderId, ItemId, Refusal, TemplateId, require};

/// A bid beats the last by this part of it.
const BID_STEP: u64 = 20;

const GONE: Refusal = Refusal::fixed(ErrorCode::NoSuchListing, "that is no longer on the market");
const OWN: Refusal = Refusal::fixed(ErrorCode::InvalidArgument, "nobody deals with themselves");

#[derive(Clone, Debug, Deserialize, Serialize)]
pub enum MarketBusiness {
    Sell {
        item: ItemId,
        quantity: u32,
        price: u64,
        first_bid: u64,
        terms: MarketTerms,
    },
    Buy {
        listing: HolderId,
        price: u64,
    },
    Bid {
        listing: HolderId,
        amount: u64,
        max_letters: u32,
    },
    /// A listing or an order.
    Cancel(HolderId),
    Order {
        template: TemplateId,
        quantity: u32,
        unit_price: u64,
        terms: MarketTerms,
    },
    Fill {
        order: HolderId,
        item: ItemId,
        quantity: u32,
        unit_price: u64,
    },
}

/// The world's, for one new listing or order.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct MarketTerms {
    pub deposit_percent: f64,
    pub tax_percent: f64,
    pub lifetime_ms: u64,
    /// Of each of the two kinds, for one character.
    pub max_listings: u32,
    pub max_letters: u32,
}

pub(super) fn run(
    escrow: &mut Escrow<'_, '_>,
    business: &MarketBusiness,
) -> Result<Outcome, Refusal> {
    match *business {
        MarketBusiness::Sell { item, quantity, price, first_bid, terms } => {
            sell(escrow, (item, quantity), (price, first_bid), terms)
        }
        MarketBusiness::Buy { listing, price } => buy(escrow, listing, price),
        MarketBusiness::Bid { listing, amount, max_letters } => {
            mail::require_room(escrow, escrow.player(), max_letters)?;
            bid(escrow, listing, amount)
        }
        MarketBusiness::Cancel(id) => cancel(escrow, id),
        MarketBusiness::Order { template, quantity, unit_price, terms } => {
            order(escrow, (template, quantity), unit_price, terms)
        }
        MarketBusiness::Fill { order, item, quantity, unit_price } => {
            fill(escrow, order, (item, quantity), unit_price)
        }
    }
}

fn sell(
    escrow: &mut Escrow<'_, '_>,
    (item, quantity): (ItemId, u32),
    (price, first_bid): (u64, u64),
    terms: MarketTerms,
) -> Result<Outcome, Refusal> {
    let asked = price.max(first_bid);
    let is_sane = (1..=MAX_MONEY / 2).contains(&asked) && (price == 0 || first_bid < price);
    require(is_sane, ErrorCode::InvalidArgument, "a price is from 1, and above the first bid")?;
    require_room(escrow, HolderKind::Listing, terms)?;
    let held = escrow.hand_in(item, quantity)?;
    let id = escrow.create(Terms::Listing(Listing {
        seller: escrow.player(),
        template: held.item.template,
        quantity,
        price,
        auction: (first_bid > 0).then_some(Auction { least_bid: first_bid, lead: None }),
        tax_percent: terms.tax_percent,
        expires_ms: escrow.now_ms() + terms.lifetime_ms,
    }));
    escrow.put(id, held);
    escrow.pay(Side::Player, Side::Holder(id), share(asked, terms.deposit_percent))?;
    Ok(Outcome::of_holder(id))
}

/// Each ends in letters, so a full mailbox bounds them too.
fn require_room(
    escrow: &Escrow<'_, '_>,
    kind: HolderKind,
    terms: MarketTerms,
) -> Result<(), Refusal> {
    let has_room = escrow.count(kind, escrow.player(), terms.max_listings)? < terms.max_listings;
    require(has_room, ErrorCode::TooMany, "you have as many on the market as you may")?;
    mail::require_room(escrow, escrow.player(), terms.max_letters)
}

fn anothers_listing(escrow: &mut Escrow<'_, '_>, id: HolderId) -> Result<Listing, Refusal> {
    match escrow.open(id)? {
        Some(Terms::Listing(listing)) if listing.seller == escrow.player() => Err(OWN),
        Some(Terms::Listing(listing)) if escrow.now_ms() < listing.expires_ms => Ok(listing),
        _ => Err(GONE),
    }
}

fn buy(escrow: &mut Escrow<'_, '_>, id: HolderId, price: u64) -> Result<Outcome, Refusal> {
    let listing = anothers_listing(escrow, id)?;
    require(listing.price > 0, ErrorCode::InvalidArgument, "that can only be won by bidding")?;
    require(price == listing.price, ErrorCode::PriceChanged, "the listing has another price")?;
    refund_bid(escrow, id, &listing)?;
    escrow.pay(Side::Player, Side::Holder(id), price)?;
    pay_seller(escrow, id, &listing, price)?;
    let (item, quantity_delta) = escrow.hand_out(id)?;
    Ok(Outcome { item, quantity_delta, ..Outcome::default() })
}

fn bid(escrow: &mut Escrow<'_, '_>, id: HolderId, amount: u64) -> Result<Outcome, Refusal> {
    let listing = anothers_listing(escrow, id)?;
    let auction =
        listing.auction.ok_or(Refusal::fixed(ErrorCode::InvalidArgument, "that is no auction"))?;
    if amount < auction.least_bid {
        return Err(Refusal::new(
            ErrorCode::PriceChanged,
            format!("the least bid is {}", auction.least_bid),
        ));
    }
    let is_sane = amount <= MAX_MONEY / 2 && (listing.price == 0 || amount < listing.price);
    require(is_sane, ErrorCode::InvalidArgument, "for that much it can be bought at once")?;
    refund_bid(escrow, id, &listing)?;
    escrow.pay(Side::Player, Side::Holder(id), amount)?;
    let least_bid = amount + amount.div_ceil(BID_STEP);
    let auction = Some(Auction { least_bid, lead: Some((escrow.player(), amount)) });
    escrow.holder(id).terms = Terms::Listing(Listing { auction, ..listing });
    Ok(Outcome::of_holder(id))
}

/// The player's own bid goes straight to its purse.
fn refund_bid(escrow: &mut Escrow<'_, '_>, id: HolderId, listing: &Listing) -> Result<(), Refusal> {
    let Some((bidder, amount)) = listing.lead() else { return Ok(()) };
    let to = match bidder == escrow.player() {
        true => Side::Player,
        false => Side::Holder(letter_about(escrow, bidder, Occasion::Outbid, listing.template)),
    };
    escrow.pay(Side::Holder(id), to, amount)
}

/// The listing holds the price by now. The seller gets that less the tax, and its deposit.
fn pay_seller(
    escrow: &mut Escrow<'_, '_>,
    id: HolderId,
    listing: &Listing,
    price: u64,
) -> Result<(), Refusal> {
    let Listing { template, quantity, .. } = *listing;
    escrow.draft.society().sales.push(MarketSale { template, quantity, price });
    escrow.burn(Side::Holder(id), share(price, listing.tax_percent))?;
    let (letter, proceeds) =
        (letter_about(escrow, listing.seller, Occasion::Sold, template), escrow.holder(id).money);
    escrow.pay(Side::Holder(id), Side::Holder(letter), proceeds)
}

fn cancel(escrow: &mut Escrow<'_, '_>, id: HolderId) -> Result<Outcome, Refusal> {
    let terms = escrow.open(id)?.ok_or(GONE)?;
    let is_own = terms.index().owner == Some(escrow.player());
    match terms {
        Terms::Listing(_) | Terms::Order(_) if !is_own => {
            return Err(Refusal::fixed(ErrorCode::NotYours, "that is another's"));
        }
        Terms::Listing(listing) => {
            require(
                listing.lead().is_none(),
                ErrorCode::WrongState,
                "an auction with a bid runs to its end",
            )?;
            let deposit = escrow.holder(id).money;
            escrow.burn(Side::Holder(id), deposit)?;
        }
        Terms::Order(_) => {}
        _ => return Err(GONE),
    }
    let (item, quantity_delta) = escrow.hand_out(id)?;
    Ok(Outcome { item, quantity_delta, ..Outcome::default() })
}

pub(super) fn end_listing(
    escrow: &mut Escrow<'_, '_>,
    id: HolderId,
    listing: &Listing,
) -> Result<(), Refusal> {
    let subject = &name_of(escrow, listing.template);
    if let Some((winner, amount)) = listing.lead() {
        pay_seller(escrow, id, listing, amount)?;
        return mail::forward(escrow, id, winner, Occasion::Bought, subject);
    }
    let deposit = escrow.holder(id).money;
    escrow.burn(Side::Holder(id), deposit)?;
    mail::forward(escrow, id, listing.seller, Occasion::Expired, subject)
}

fn order(
    escrow: &mut Escrow<'_, '_>,
    (template, quantity): (TemplateId, u32),
    unit_price: u64,
    terms: MarketTerms,
) -> Result<Outcome, Refusal> {
    // Each unit may come in a letter of its own.
    const MAX_UNITS: u32 = 10_000;
    escrow.draft.template(template)?;
    require(
        (1..=MAX_UNITS).contains(&quantity),
        ErrorCode::BadQuantity,
        "an order is for 1 to 10,000 units",
    )?;
    require(unit_price > 0, ErrorCode::InvalidArgument, "a price is from 1")?;
    require_room(escrow, HolderKind::Order, terms)?;
    let id = escrow.create(Terms::Order(Order {
        buyer: escrow.player(),
        template,
        quantity,
        unit_price,
        tax_percent: terms.tax_percent,
        expires_ms: escrow.now_ms() + terms.lifetime_ms,
    }));
    escrow.pay(Side::Player, Side::Holder(id), unit_price.saturating_mul(quantity.into()))?;
    Ok(Outcome::of_holder(id))
}

fn fill(
    escrow: &mut Escrow<'_, '_>,
    id: HolderId,
    (item, quantity): (ItemId, u32),
    unit_price: u64,
) -> Result<Outcome, Refusal> {
    let order = match escrow.open(id)? {
        Some(Terms::Order(order)) if order.buyer == escrow.player() => return Err(OWN),
        Some(Terms::Order(order)) if escrow.now_ms() < order.expires_ms => order,
        _ => return Err(GONE),
    };
    require(
        unit_price == order.unit_price,
        ErrorCode::PriceChanged,
        "the order has another price",
    )?;
    require(quantity <= order.quantity, ErrorCode::BadQuantity, "the order wants fewer")?;
    let (held, template) = (escrow.hand_in(item, quantity)?, order.template);
    let is_wanted = held.item.template == template
        && held.item.durability >= escrow.draft.template(template)?.max_durability;
    require(
        is_wanted,
        ErrorCode::UnsuitableItem,
        "the order is for another item, or one that is whole",
    )?;
    let letter = letter_about(escrow, order.buyer, Occasion::Bought, template);
    escrow.put(letter, held);
    let price = unit_price * u64::from(quantity);
    let tax = share(price, order.tax_percent);
    escrow.burn(Side::Holder(id), tax)?;
    escrow.pay(Side::Holder(id), Side::Player, price - tax)?;
    escrow.draft.society().sales.push(MarketSale { template, quantity, price });
    match order.quantity - quantity {
        0 => escrow.remove(id)?,
        quantity => escrow.holder(id).terms = Terms::Order(Order { quantity, ..order }),
    }
    Ok(Outcome::of(item, -i64::from(quantity)))
}

pub(super) fn end_order(
    escrow: &mut Escrow<'_, '_>,
    id: HolderId,
    order: &Order,
) -> Result<(), Refusal> {
    let subject = name_of(escrow, order.template);
    mail::forward(escrow, id, order.buyer, Occasion::Expired, &subject)
}

/// For a seller who is being deleted.
pub(super) fn withdraw(
    escrow: &mut Escrow<'_, '_>,
    id: HolderId,
    listing: &Listing,
) -> Result<(), Refusal> {
    refund_bid(escrow, id, listing).and_then(|()| escrow.destroy(id))
}

fn letter_about(
    escrow: &mut Escrow<'_, '_>,
    to: CharacterId,
    occasion: Occasion,
    item: TemplateId,
) -> HolderId {
    let subject = name_of(escrow, item);
    mail::write(escrow, to, occasion, &subject)
}

fn name_of(escrow: &Escrow<'_, '_>, item: TemplateId) -> String {
    escrow.draft.template(item).map(|template| template.name.clone()).unwrap_or_default()
}

/// Rounded up, so that many small deals dodge nothing.
fn share(amount: u64, percent: f64) -> u64 {
    let millionths = (percent * 10_000.0 + 0.5) as u128;
    (u128::from(amount) * millionths).div_ceil(1_000_000).min(amount.into()) as u64
}
