//! Plans that bring items in or pass them on: grants, loot, vendors, crafting and trade.

use super::{Draft, Item, Kind, Outcome, Place};
use crate::base::{ErrorCode, ItemId, Refusal, TemplateId, require};
use crate::content::{CharacterSettings, ItemCount, Recipe};

/// Creates items in the first party's bag, each with its own rolled stats.
pub(crate) fn grant(
    draft: &mut Draft<'_>,
    template: TemplateId,
    quantity: u32,
) -> Result<Outcome, Refusal> {
    let template = draft.template(template)?;
    require(quantity > 0, ErrorCode::BadQuantity, "the quantity must be at least 1")?;
    let mut outcome = Outcome { quantity_delta: quantity.into(), ..Outcome::default() };
    let mut left = quantity;
    while left > 0 {
        let stack = Item::roll(template, left.min(template.max_stack), &mut draft.rng);
        left -= stack.quantity;
        let held = draft.mint(stack);
        outcome.item = Some(draft.stow(0, held)?);
    }
    Ok(outcome)
}

/// What a new character starts with.
pub(crate) fn outfit(draft: &mut Draft<'_>, settings: &CharacterSettings) -> Result<(), Refusal> {
    grant_all(draft, &settings.items)?;
    draft.credit(0, settings.money.into())
}

fn grant_all(draft: &mut Draft<'_>, counts: &[ItemCount]) -> Result<Outcome, Refusal> {
    counts
        .iter()
        .try_fold(Outcome::default(), |_, count| grant(draft, count.template(), count.quantity))
}

/// Destroys units from the bag, the least upgraded first, and never the stack `spared`.
pub(crate) fn use_up(
    draft: &mut Draft<'_>,
    template: TemplateId,
    mut left: u32,
    spared: Option<ItemId>,
) -> Result<(), Refusal> {
    while left > 0 {
        let bag = draft.inventory(0).container(Kind::Bag).iter();
        let usable = bag.filter(|(_, item)| item.template == template && Some(item.id) != spared);
        let Some((&slot, stack)) = usable.min_by_key(|(_, item)| item.upgrade_level) else {
            let name = &draft.template(template)?.name;
            return Err(Refusal::new(
                ErrorCode::MissingIngredient,
                format!("{left} more {name} needed"),
            ));
        };
        let held =
            draft.take(Place { party: 0, kind: Kind::Bag, slot }, left.min(stack.quantity))?;
        left -= held.item.quantity;
        draft.destroy(held);
    }
    Ok(())
}

pub(super) fn spend(
    draft: &mut Draft<'_>,
    inputs: &[ItemCount],
    money: u32,
    spared: Option<ItemId>,
) -> Result<(), Refusal> {
    inputs.iter().try_for_each(|input| use_up(draft, input.template(), input.quantity, spared))?;
    draft.charge(0, money.into())
}

pub(crate) fn craft(draft: &mut Draft<'_>, recipe: &Recipe) -> Result<Outcome, Refusal> {
    spend(draft, &recipe.inputs, recipe.money, None)?;
    grant_all(draft, &recipe.outputs)
}

pub(crate) fn buy(
    draft: &mut Draft<'_>,
    template: TemplateId,
    quantity: u32,
    price: u32,
) -> Result<Outcome, Refusal> {
    draft.charge(0, u64::from(price) * u64::from(quantity))?;
    grant(draft, template, quantity)
}

pub(crate) fn sell(draft: &mut Draft<'_>, id: ItemId, quantity: u32) -> Result<Outcome, Refusal> {
    let (place, item) = draft.find(0, &[Kind::Bag], id)?;
    let template = draft.template(item.template)?;
    require(template.value > 0, ErrorCode::UnsuitableItem, "vendors do not buy this")?;
    let each = match u64::from(template.max_durability) {
        0 => u64::from(template.value),
        full => u64::from(template.value) * u64::from(item.durability).min(full) / full,
    };
    let held = draft.take(place, quantity)?;
    draft.destroy(held);
    draft.credit(0, each * u64::from(quantity))?;
    Ok(Outcome::of(id, -i64::from(quantity)))
}

/// Takes a container's contents. An item with an id lies on the ground; the others are new.
pub(crate) fn loot(draft: &mut Draft<'_>, items: &[Item], money: u32) -> Result<Outcome, Refusal> {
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

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Offer {
    pub(crate) items: Vec<(ItemId, u32)>,
    pub(crate) money: u64,
}

/// Both offers leave their bags before either arrives, so the slots that they free count.
pub(crate) fn exchange(draft: &mut Draft<'_>, offers: &[Offer; 2]) -> Result<Outcome, Refusal> {
    let mut in_transit = Vec::new();
    for (party, offer) in offers.iter().enumerate() {
        for &(id, quantity) in &offer.items {
            let (place, item) = draft.find(party, &[Kind::Bag], id)?;
            require(!item.bound, ErrorCode::ItemBound, "a bound item cannot be traded")?;
            in_transit.push((1 - party, draft.take(place, quantity)?));
        }
        draft.pay(party, 1 - party, offer.money)?;
    }
    for (party, held) in in_transit {
        draft.stow(party, held)?;
    }
    Ok(Outcome::default())
}
