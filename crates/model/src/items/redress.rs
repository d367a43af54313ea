//! Plans by which operators set things right. They reach the bank and worn items too.

use serde::{Deserialize, Serialize};
use zoneline_proto::ErrorCode;

use super::draft::{Draft, Held, Outcome, SlotAddress};
use super::inventory::{ContainerKind, Item};
use crate::prelude::*;
use crate::refusal::Refusal;
use crate::{ItemId, TemplateId};

/// What a player misses least comes first.
const SEARCHED: [ContainerKind; 4] =
    [ContainerKind::Purse, ContainerKind::Bag, ContainerKind::Bank, ContainerKind::Equipment];

/// What one side of a trade received, and is to give back.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Received {
    /// The character's, for saying what it lacks.
    pub name: String,
    /// The stack that the units arrived in, its template, and how many they were.
    pub items: Vec<(ItemId, TemplateId, u32)>,
    pub money: u64,
}

pub(super) fn revoke(
    draft: &mut Draft<'_>,
    items: Option<(TemplateId, u32)>,
    money: u64,
) -> Result<Outcome, Refusal> {
    if let Some((template, count)) = items {
        let name = &draft.template(template)?.name;
        let (taken, lacking) = gather(draft, 0, count, None, |item| item.template == template)?;
        if lacking > 0 {
            let message = format!("the character has only {} of {name}", count - lacking);
            return Err(Refusal::new(ErrorCode::MissingIngredient, message));
        }
        taken.into_iter().for_each(|held| draft.destroy(held));
    }
    let purse = draft.inventory(0).money;
    if purse < money {
        let message = format!("the character has only {purse} money");
        return Err(Refusal::new(ErrorCode::NotEnoughMoney, message));
    }
    draft.charge(0, money).map(|()| Outcome::default())
}

/// Units of a stack are all alike, so any will do. A single item must be the very one.
pub(super) fn reverse(draft: &mut Draft<'_>, sides: &[Received; 2]) -> Result<Outcome, Refusal> {
    let (mut in_transit, mut missing) = (Vec::new(), Vec::new());
    for (side, Received { name, items, money }) in sides.iter().enumerate() {
        for &(id, template, count) in items {
            let template = draft.template(template)?;
            let is_single = template.max_stack == 1;
            let will_do =
                |item: &Item| item.template == template.id && (!is_single || item.id == id);
            let (taken, lacking) = gather(draft, side, count, Some(id), will_do)?;
            in_transit.extend(taken.into_iter().map(|held| (1 - side, held)));
            let what = &template.name;
            missing.extend((lacking > 0).then(|| match is_single {
                true => format!("{name} no longer has the {what} (item {id})"),
                false => format!("{name} lacks {lacking} of {count} {what}"),
            }));
        }
        let owed = money.saturating_sub(sides[1 - side].money);
        match owed.saturating_sub(draft.inventory(side).money) {
            0 => draft.pay(side, 1 - side, owed)?,
            lacking => missing.push(format!("{name} lacks {lacking} of {owed} money")),
        }
    }
    if !missing.is_empty() {
        return Err(Refusal::new(ErrorCode::MissingIngredient, missing.join("; ")));
    }
    for (side, mut held) in in_transit {
        // It was not bound when it was traded.
        held.item.bound = false;
        let named = |why: Refusal| Refusal::new(why.code(), format!("{}: {why}", sides[side].name));
        draft.stow(side, held).map_err(named)?;
    }
    Ok(Outcome::default())
}

/// Takes up to `wanted` units: of the stack `first`, and then the least upgraded. Also returns how
/// many it could not find.
fn gather(
    draft: &mut Draft<'_>,
    participant: usize,
    mut wanted: u32,
    first: Option<ItemId>,
    will_do: impl Fn(&Item) -> bool,
) -> Result<(Vec<Held>, u32), Refusal> {
    let mut taken = Vec::new();
    while wanted > 0 {
        let inventory = draft.inventory(participant);
        let stacks = SEARCHED.into_iter().flat_map(|kind| {
            let slots = inventory.container(kind).iter();
            slots.map(move |(&slot, item)| (SlotAddress { participant, kind, slot }, item))
        });
        let best = stacks
            .filter(|(_, item)| will_do(item))
            .min_by_key(|(_, item)| (Some(item.id) != first, item.upgrade_level));
        let Some((place, quantity)) = best.map(|(place, item)| (place, item.quantity.min(wanted)))
        else {
            break;
        };
        taken.push(draft.take(place, quantity)?);
        wanted -= quantity;
    }
    Ok((taken, wanted))
}
