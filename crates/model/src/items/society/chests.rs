//! A studio's own holders, each known by a name. One exists for as long as it holds anything.

use serde::{Deserialize, Serialize};

use super::escrow::{Escrow, Side};
use crate::Refusal;
use crate::items::commerce::{self, ExchangeTerms, Offer};
use crate::items::draft::Outcome;
use crate::items::holders::{HolderKind, Terms};
use crate::prelude::*;

/// The player's exchange, and what it moves to and from one chest.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct ChestMove {
    pub name: String,
    pub slots: u32,
    pub stored: Offer,
    pub fetched: Offer,
    pub exchange: ExchangeTerms,
}

/// Both sides are emptied before either is filled, so the slots that they free count.
pub(super) fn run(escrow: &mut Escrow<'_, '_>, moved: &ChestMove) -> Result<Outcome, Refusal> {
    let ChestMove { name, slots, stored, fetched, exchange } = moved;
    let id = match escrow.open_named(HolderKind::Chest, name)? {
        Some((id, _)) => id,
        None => escrow.create(Terms::Chest(name.clone())),
    };
    let outward = stored.items.iter().map(|&(item, quantity)| escrow.hand_in(item, quantity));
    let outward: Vec<_> = outward.collect::<Result<_, _>>()?;
    let inward = fetched.items.iter().map(|&(item, quantity)| escrow.take(id, item, quantity));
    let inward: Vec<_> = inward.collect::<Result<_, _>>()?;
    escrow.pay(Side::Holder(id), Side::Player, fetched.money)?;
    escrow.pay(Side::Player, Side::Holder(id), stored.money)?;
    let outcome = commerce::exchange(escrow.draft, exchange)?;
    outward.into_iter().try_for_each(|held| escrow.stow(id, held, *slots).map(drop))?;
    inward.into_iter().try_for_each(|held| escrow.draft.stow(0, held).map(drop))?;
    if escrow.holder(id).items.is_empty() && escrow.holder(id).money == 0 {
        escrow.remove(id)?;
    }
    Ok(outcome)
}
