//! Plans for one character's own stacks: move, use, destroy and drop.

use zoneline_proto::ErrorCode;

use super::draft::{Draft, Outcome, SlotAddress};
use super::inventory::{ContainerKind, GroundSpot};
use super::templates::HEAL;
use crate::ItemId;
use crate::refusal::{Refusal, require};

/// Moves, splits, merges or swaps, according to what is at `to`.
pub(super) fn relocate(
    draft: &mut Draft<'_>,
    id: ItemId,
    from: SlotAddress,
    to: SlotAddress,
    quantity: u32,
) -> Result<Outcome, Refusal> {
    draft.expect(from, id)?;
    let held = draft.take(from, quantity)?;
    let is_other_slot = to != from && to.slot < draft.inventory(to.participant).capacity(to.kind);
    require(
        is_other_slot,
        ErrorCode::BadSlot,
        "the destination must be another slot below the capacity",
    )?;
    if let Some(other) = draft.at(to).filter(|other| !other.is_like(&held.item)) {
        require(draft.at(from).is_none(), ErrorCode::PartialSwap, "only a whole stack can swap")?;
        let displaced = draft.take(to, other.quantity)?;
        draft.put(from, displaced)?;
    }
    Ok(Outcome::of(draft.put(to, held)?, 0))
}

pub(super) fn consume(draft: &mut Draft<'_>, id: ItemId, slot: u32) -> Result<Outcome, Refusal> {
    let place = SlotAddress { participant: 0, kind: ContainerKind::Bag, slot };
    let template = draft.template(draft.expect(place, id)?.template)?;
    require(template.usable, ErrorCode::UnsuitableItem, "the item cannot be used")?;
    let held = draft.take(place, 1)?;
    draft.destroy(held);
    let heal = if template.effect_type == HEAL { template.effect_value } else { 0 };
    Ok(Outcome { heal, ..Outcome::of(id, -1) })
}

pub(super) fn destroy(
    draft: &mut Draft<'_>,
    id: ItemId,
    quantity: u32,
) -> Result<Outcome, Refusal> {
    let (place, _) = draft.find(0, &[ContainerKind::Bag], id)?;
    let held = draft.take(place, quantity)?;
    draft.destroy(held);
    Ok(Outcome::of(id, -i64::from(quantity)))
}

pub(super) fn drop(
    draft: &mut Draft<'_>,
    id: ItemId,
    quantity: u32,
    spot: &GroundSpot,
) -> Result<Outcome, Refusal> {
    let (place, item) = draft.find(0, &[ContainerKind::Bag], id)?;
    require(!item.bound, ErrorCode::ItemBound, "a bound item cannot be dropped")?;
    let held = draft.take(place, quantity)?;
    Ok(Outcome::of(draft.drop_at(spot.clone(), held), -i64::from(quantity)))
}

pub(super) fn expire(draft: &mut Draft<'_>, lying: &[ItemId]) -> Result<Outcome, Refusal> {
    lying.iter().try_for_each(|&id| draft.pick_up(id).map(|held| draft.destroy(held)))?;
    Ok(Outcome::default())
}

pub(super) fn liquidate(draft: &mut Draft<'_>) -> Result<Outcome, Refusal> {
    let inventory = draft.inventory(0).clone();
    for kind in ContainerKind::ALL {
        for (&slot, item) in inventory.container(kind) {
            let held = draft.take(SlotAddress { participant: 0, kind, slot }, item.quantity)?;
            draft.destroy(held);
        }
    }
    draft.charge(0, inventory.money).map(|()| Outcome::default())
}
