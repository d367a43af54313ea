//! Plans that bring items in or pass them on: grants, loot, vendors, crafting and trade.

use serde::{Deserialize, Serialize};
use zoneline_proto::ErrorCode;

use super::draft::{Draft, Outcome};
use super::inventory::ItemText;
use super::inventory::{ContainerKind, Item, Sale};
use super::text;
use super::tidings::Tidings;
use crate::prelude::*;
use crate::refusal::{Refusal, require};
use crate::{ItemId, TemplateId};

/// Creates items in the first participant's bag, each with its own rolled stats.
fn grant(
    draft: &mut Draft<'_>,
    (template, quantity): (TemplateId, u32),
    text: &ItemText,
) -> Result<Outcome, Refusal> {
    let template = draft.template(template)?;
    require(quantity > 0, ErrorCode::BadQuantity, "the quantity must be at least 1")?;
    let mut outcome = Outcome { quantity_delta: quantity.into(), ..Outcome::default() };
    let mut left = quantity;
    while left > 0 {
        let mut stack = Item::roll(template, left.min(template.max_stack), &mut draft.rng);
        if text::fits_on(template) {
            text::write(&mut stack, text)?;
        }
        left -= stack.quantity;
        let held = draft.mint(stack);
        outcome.item = Some(draft.stow(0, held)?);
    }
    Ok(outcome)
}

/// What one character gives up and receives. What is taken leaves first, so its slots count.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct ExchangeTerms {
    pub takes: Vec<(TemplateId, u32)>,
    pub gives: Vec<(TemplateId, u32)>,
    pub charge: u64,
    pub pay: u64,
    /// For each of `gives` that does not stack.
    pub text: ItemText,
    /// For items that it has.
    pub inscriptions: Vec<(ItemId, ItemText)>,
    pub tidings: Tidings,
}

impl ExchangeTerms {
    pub(super) fn is_only_tidings(&self) -> bool {
        let Self { takes, gives, charge, pay, inscriptions, tidings, .. } = self;
        let is_idle = takes.is_empty() && gives.is_empty() && inscriptions.is_empty();
        is_idle && (*charge, *pay) == (0, 0) && !tidings.is_empty()
    }
}

pub(super) fn exchange(draft: &mut Draft<'_>, terms: &ExchangeTerms) -> Result<Outcome, Refusal> {
    give_up(draft, terms)?;
    receive(draft, terms)
}

pub(super) fn give_up(draft: &mut Draft<'_>, terms: &ExchangeTerms) -> Result<(), Refusal> {
    // First, so that the plain item beside it is the one that is taken.
    terms.inscriptions.iter().try_for_each(|(id, text)| text::inscribe(draft, *id, text))?;
    spend(draft, &terms.takes, terms.charge, None)?;
    draft.credit(0, terms.pay)?;
    draft.add_tidings(&terms.tidings)
}

fn receive(draft: &mut Draft<'_>, terms: &ExchangeTerms) -> Result<Outcome, Refusal> {
    let outcome = grant_all(draft, &terms.gives, &terms.text)?;
    let takes_text = |&(id, _): &_| draft.template(id).is_ok_and(text::fits_on);
    if terms.text.is_empty() || terms.gives.iter().any(takes_text) {
        Ok(outcome)
    } else {
        Err(text::STACKS)
    }
}

/// What the server has one of two characters give to the other.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Handover {
    pub items: Vec<(TemplateId, u32)>,
    pub money: u64,
}

/// The least upgraded go first, and bound ones never.
pub(super) fn deal(
    draft: &mut Draft<'_>,
    terms: &ExchangeTerms,
    sides: &[Handover; 2],
) -> Result<Outcome, Refusal> {
    give_up(draft, terms)?;
    let mut in_transit = Vec::new();
    for (participant, Handover { items, money }) in sides.iter().enumerate() {
        for &(template, mut left) in items {
            while left > 0 {
                let is_free = |item: &Item| item.template == template && !item.bound;
                let (place, units) = draft.plainest(participant, is_free).ok_or(Refusal::fixed(
                    ErrorCode::MissingIngredient,
                    "too few unbound items to hand over",
                ))?;
                let quantity = left.min(units);
                in_transit.push((1 - participant, draft.take(place, quantity)?));
                left -= quantity;
            }
        }
        draft.pay(participant, 1 - participant, *money)?;
    }
    for (participant, held) in in_transit {
        draft.stow(participant, held)?;
    }
    receive(draft, terms)
}

pub(super) fn outfit(
    draft: &mut Draft<'_>,
    items: &[(TemplateId, u32)],
    money: u64,
) -> Result<Outcome, Refusal> {
    let outcome = grant_all(draft, items, &ItemText::new())?;
    draft.credit(0, money).map(|()| outcome)
}

pub(super) fn shoot(draft: &mut Draft<'_>, ammunition: TemplateId) -> Result<Outcome, Refusal> {
    use_up(draft, ammunition, 1, None)?;
    Ok(Outcome { quantity_delta: -1, ..Outcome::default() })
}

fn grant_all(
    draft: &mut Draft<'_>,
    counts: &[(TemplateId, u32)],
    text: &ItemText,
) -> Result<Outcome, Refusal> {
    counts.iter().try_fold(Outcome::default(), |_, &count| grant(draft, count, text))
}

/// Destroys units at hand, the plainest first, and never the stack `spared`.
fn use_up(
    draft: &mut Draft<'_>,
    template: TemplateId,
    mut left: u32,
    spared: Option<ItemId>,
) -> Result<(), Refusal> {
    while left > 0 {
        let is_usable = |item: &Item| item.template == template && Some(item.id) != spared;
        let Some((place, units)) = draft.plainest(0, is_usable) else {
            let name = &draft.template(template)?.name;
            return Err(Refusal::new(
                ErrorCode::MissingIngredient,
                format!("{left} more {name} needed"),
            ));
        };
        let held = draft.take(place, left.min(units))?;
        left -= held.item.quantity;
        draft.destroy(held);
    }
    Ok(())
}

pub(super) fn spend(
    draft: &mut Draft<'_>,
    inputs: &[(TemplateId, u32)],
    money: u64,
    spared: Option<ItemId>,
) -> Result<(), Refusal> {
    inputs
        .iter()
        .try_for_each(|&(template, quantity)| use_up(draft, template, quantity, spared))?;
    draft.charge(0, money)
}

pub(super) fn sell(draft: &mut Draft<'_>, id: ItemId, quantity: u32) -> Result<Outcome, Refusal> {
    let (place, item) = draft.find(0, &[ContainerKind::Bag], id)?;
    let template = draft.template(item.template)?;
    require(template.value > 0, ErrorCode::UnsuitableItem, "vendors do not buy this")?;
    let held = draft.take(place, quantity)?;
    let price = template.sale_price(item.durability) * u64::from(quantity);
    draft.note_sale(Sale { item: Item { id: Item::UNBORN, ..held.item.clone() }, price });
    draft.destroy(held);
    draft.credit(0, price)?;
    Ok(Outcome::of(id, -i64::from(quantity)))
}

pub(super) fn buy_back(draft: &mut Draft<'_>, sale: &Sale) -> Result<Outcome, Refusal> {
    draft.charge(0, sale.price)?;
    let held = draft.mint(sale.item.clone());
    Ok(Outcome::of(draft.stow(0, held)?, sale.item.quantity.into()))
}

/// Takes a container's contents. An item with an id lies on the ground; the others are new.
pub(super) fn loot(draft: &mut Draft<'_>, items: &[Item], money: u32) -> Result<Outcome, Refusal> {
    let mut outcome = Outcome::default();
    for item in items {
        let held = if item.id == Item::UNBORN {
            draft.mint(item.clone())
        } else {
            draft.pick_up(item.id)?
        };
        outcome.quantity_delta += i64::from(held.item.quantity);
        outcome.item = Some(draft.stow(0, held)?);
    }
    draft.credit(0, money.into())?;
    Ok(outcome)
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct Offer {
    pub items: Vec<(ItemId, u32)>,
    pub money: u64,
}

/// Both offers leave their bags before either arrives, so the slots that they free count.
pub(super) fn trade(draft: &mut Draft<'_>, offers: &[Offer; 2]) -> Result<Outcome, Refusal> {
    let mut in_transit = Vec::new();
    for (participant, offer) in offers.iter().enumerate() {
        for &(id, quantity) in &offer.items {
            let (place, item) = draft.find(participant, &ContainerKind::AT_HAND, id)?;
            require(!item.bound, ErrorCode::ItemBound, "a bound item cannot be traded")?;
            in_transit.push((1 - participant, draft.take(place, quantity)?));
        }
        draft.pay(participant, 1 - participant, offer.money)?;
    }
    for (participant, held) in in_transit {
        draft.stow(participant, held)?;
    }
    Ok(Outcome::default())
}
