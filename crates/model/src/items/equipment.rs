//! Plans for equipment: equip, unequip, repair and upgrade.

use rand::RngExt;
use zoneline_proto::{EquipmentSlot, ErrorCode};

use super::commerce::spend;
use super::draft::{Draft, Outcome, SlotAddress};
use super::inventory::{ContainerKind, Item};
use super::templates::{Binding, ItemTemplate, UpgradeTerms, Wear};
use crate::ItemId;
use crate::refusal::{Refusal, require};

fn worn(slot: EquipmentSlot) -> SlotAddress {
    SlotAddress { participant: 0, kind: ContainerKind::Equipment, slot: slot as u32 }
}

/// Where an item is worn, if it is equipment and not broken.
fn wearable(item: &Item, template: &ItemTemplate) -> Result<Wear, Refusal> {
    let wear = template
        .wear
        .ok_or(Refusal::fixed(ErrorCode::UnsuitableItem, "the item is not equipment"))?;
    let is_whole = item.durability > 0 || template.max_durability == 0;
    require(is_whole, ErrorCode::ItemBroken, "the item is broken")?;
    Ok(wear)
}

pub(super) fn equip(draft: &mut Draft<'_>, id: ItemId, wanted: i32) -> Result<Outcome, Refusal> {
    let wanted = EquipmentSlot::try_from(wanted)
        .map_err(|_| Refusal::fixed(ErrorCode::BadSlot, "no such equipment slot"))?;
    let (from, item) = draft.find(0, &[ContainerKind::Bag], id)?;
    let template = draft.template(item.template)?;
    let slots = wearable(&item, template)?.slots;
    let main_hand = draft.at(worn(EquipmentSlot::MainHand));
    let holds_two_handed = main_hand
        .is_some_and(|held| draft.template(held.template).is_ok_and(ItemTemplate::is_two_handed));
    let rival = |slot| match slot {
        EquipmentSlot::MainHand if template.is_two_handed() => Some(EquipmentSlot::OffHand),
        EquipmentSlot::OffHand if holds_two_handed => Some(EquipmentSlot::MainHand),
        _ => None,
    };
    let slot = if wanted == EquipmentSlot::Unspecified {
        let is_free =
            |&slot: &EquipmentSlot| draft.at(worn(slot)).is_none() && rival(slot).is_none();
        slots.iter().copied().find(is_free).unwrap_or(slots[0])
    } else {
        require(slots.contains(&wanted), ErrorCode::BadSlot, "the item is not worn in that slot")?;
        wanted
    };

    let mut held = draft.take(from, 1)?;
    held.item.bound |= template.binding == Binding::OnEquip;
    for occupied in [Some(slot), rival(slot)].into_iter().flatten().map(worn) {
        let Some(quantity) = draft.at(occupied).map(|item| item.quantity) else { continue };
        let displaced = draft.take(occupied, quantity)?;
        if draft.at(from).is_none() {
            draft.put(from, displaced)
        } else {
            draft.stow(0, displaced)
        }?;
    }
    Ok(Outcome { detail: slot.into(), ..Outcome::of(draft.put(worn(slot), held)?, 0) })
}

pub(super) fn unequip(draft: &mut Draft<'_>, id: ItemId) -> Result<Outcome, Refusal> {
    let (place, item) = draft.find(0, &[ContainerKind::Equipment], id)?;
    let held = draft.take(place, item.quantity)?;
    Ok(Outcome::of(draft.stow(0, held)?, 0))
}

/// Each worn item loses `share` of its full durability.
pub(super) fn wear_out(draft: &mut Draft<'_>, share: f64) -> Result<Outcome, Refusal> {
    for (slot, item) in draft.inventory(0).container(ContainerKind::Equipment).clone() {
        let loss = (f64::from(draft.template(item.template)?.max_durability) * share).ceil() as u32;
        draft.edit(SlotAddress { participant: 0, kind: ContainerKind::Equipment, slot }, |item| {
            item.durability = item.durability.saturating_sub(loss)
        });
    }
    Ok(Outcome::default())
}

pub(super) fn repair(draft: &mut Draft<'_>, id: ItemId) -> Result<Outcome, Refusal> {
    let (place, item) = draft.find(0, &ContainerKind::CARRIED, id)?;
    let template = draft.template(item.template)?;
    let is_worn = item.durability < template.max_durability;
    require(is_worn, ErrorCode::UnsuitableItem, "the item needs no repair")?;
    draft.charge(0, template.repair_price(item.durability))?;
    draft.edit(place, |item| item.durability = template.max_durability);
    Ok(Outcome::of(id, 0))
}

pub(super) fn upgrade(
    draft: &mut Draft<'_>,
    id: ItemId,
    steps: &[UpgradeTerms],
) -> Result<Outcome, Refusal> {
    let (place, item) = draft.find(0, &ContainerKind::CARRIED, id)?;
    wearable(&item, draft.template(item.template)?)?;
    let step = steps.get(item.upgrade_level as usize);
    let step =
        step.ok_or(Refusal::fixed(ErrorCode::UnsuitableItem, "the item is at its highest level"))?;
    spend(draft, &step.inputs, step.money.into(), Some(id))?;

    // The roll comes after every refusal, so a refusal cannot be used to peek at it.
    let succeeded = draft.rng.random_bool(step.chance);
    draft.edit(place, |item| {
        if succeeded {
            item.upgrade_level += 1;
            for (name, stat) in &mut item.stats {
                if step.stats.as_ref().is_none_or(|raised| raised.contains(name)) {
                    *stat = stat.saturating_add(step.bonus);
                }
            }
        } else {
            item.durability = item.durability.saturating_sub(step.wear);
        }
    });
    Ok(Outcome { detail: succeeded.into(), ..Outcome::of(id, 0) })
}
