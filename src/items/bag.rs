//! Plans for one character's own stacks: move, use, destroy and drop.

use super::{Draft, Kind, Outcome, Place, Spot};
use crate::base::{ErrorCode, ItemId, Refusal, require};
use crate::content::HEAL;

/// Moves, splits, merges or swaps, according to what is at `to`.
pub(crate) fn relocate(
    draft: &mut Draft<'_>,
    id: ItemId,
    from: Place,
    to: Place,
    quantity: u32,
) -> Result<Outcome, Refusal> {
    draft.expect(from, id)?;
    let held = draft.take(from, quantity)?;
    let is_other_slot = to != from && to.slot < draft.inventory(to.party).capacity(to.kind);
    require(
        is_other_slot,
        ErrorCode::BadSlot,
        "the destination must be another slot below the capacity",
    )?;
    if let Some(other) = draft.at(to).filter(|other| other.template != held.item.template) {
        require(draft.at(from).is_none(), ErrorCode::PartialSwap, "only a whole stack can swap")?;
        let displaced = draft.take(to, other.quantity)?;
        draft.put(from, displaced)?;
    }
    Ok(Outcome::of(draft.put(to, held)?, 0))
}

pub(crate) fn consume(draft: &mut Draft<'_>, id: ItemId, slot: u32) -> Result<Outcome, Refusal> {
    let place = Place { party: 0, kind: Kind::Bag, slot };
    let template = draft.template(draft.expect(place, id)?.template)?;
    require(template.usable, ErrorCode::UnsuitableItem, "the item cannot be used")?;
    let held = draft.take(place, 1)?;
    draft.destroy(held);
    let heal = if template.effect_type == HEAL { template.effect_value } else { 0 };
    Ok(Outcome { heal, ..Outcome::of(id, -1) })
}

pub(crate) fn destroy(
    draft: &mut Draft<'_>,
    id: ItemId,
    quantity: u32,
) -> Result<Outcome, Refusal> {
    let (place, _) = draft.find(0, &[Kind::Bag], id)?;
    let held = draft.take(place, quantity)?;
    draft.destroy(held);
    Ok(Outcome::of(id, -i64::from(quantity)))
}

pub(crate) fn drop(
    draft: &mut Draft<'_>,
    id: ItemId,
    quantity: u32,
    spot: &Spot,
) -> Result<Outcome, Refusal> {
    let (place, item) = draft.find(0, &[Kind::Bag], id)?;
    require(!item.bound, ErrorCode::ItemBound, "a bound item cannot be dropped")?;
    let held = draft.take(place, quantity)?;
    Ok(Outcome::of(draft.drop_at(spot.clone(), held), -i64::from(quantity)))
}
