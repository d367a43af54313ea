//! What becomes of a deleted character's letters, offers and guild. Nothing of another's is lost.

use zoneline_proto::ErrorCode;

use super::escrow::Escrow;
use super::guilds::Hall;
use super::{mail, market};
use crate::items::holders::{HolderKind, Query, Terms, Tie, TieKind};
use crate::{HolderId, Refusal};

/// Its bids stand. What they win finds nobody, and is destroyed when it arrives.
pub(super) fn wind_up(escrow: &mut Escrow<'_, '_>) -> Result<(), Refusal> {
    let (player, books) = (escrow.player(), escrow.books());
    match Hall::own(escrow) {
        Err(refusal) if refusal.code() == ErrorCode::NoGuild => {}
        hall => hall?.see_off(escrow, None)?,
    }
    for kind in [HolderKind::Letter, HolderKind::Listing, HolderKind::Order] {
        for found in
            books.find(kind, Query::Owned { by: player, after: HolderId(0) }, usize::MAX)?
        {
            match escrow.open(found.id)?.filter(|terms| terms.index().owner == Some(player)) {
                Some(Terms::Letter(letter)) => mail::send_back(escrow, found.id, letter)?,
                Some(Terms::Listing(listing)) => market::withdraw(escrow, found.id, &listing)?,
                Some(_) => escrow.destroy(found.id)?,
                None => {}
            }
        }
    }
    let mut ties = books.ties_of(player)?;
    for kind in [TieKind::Friend, TieKind::Blocks] {
        ties.extend(books.ties_to(kind, player.0, usize::MAX)?.into_iter().map(|of| Tie {
            of,
            kind,
            other: player.0,
        }));
    }
    escrow.draft.society().untied.extend(ties);
    Ok(())
}
