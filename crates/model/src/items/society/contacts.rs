//! Friends and blocks.

use zoneline_proto::{ErrorCode, Standing};

use super::escrow::Escrow;
use crate::items::draft::Outcome;
use crate::items::holders::{Notice, Tie, TieKind};
use crate::{CharacterId, Refusal, require};

/// Of each of the two kinds.
const MAX_CONTACTS: usize = 200;

pub(super) fn set(
    escrow: &mut Escrow<'_, '_>,
    name: &str,
    standing: Standing,
) -> Result<Outcome, Refusal> {
    let (player, books) = (escrow.player(), escrow.books());
    let (other, wanted) = match standing {
        Standing::Friend => (reachable(escrow, name)?, Some(TieKind::Friend)),
        Standing::Blocked => (another(escrow, name)?, Some(TieKind::Blocks)),
        _ => (another(escrow, name)?, None),
    };
    let (ties, society) = (books.ties_of(player)?, escrow.draft.society());
    for kind in [TieKind::Friend, TieKind::Blocks] {
        let tie = Tie { of: player, kind, other: other.0 };
        let has_room = ties.iter().filter(|tie| tie.kind == kind).count() < MAX_CONTACTS;
        match (ties.contains(&tie), wanted == Some(kind)) {
            (true, false) => society.untied.push(tie),
            (false, true) if has_room => society.tied.push(tie),
            (false, true) => return Err(Refusal::fixed(ErrorCode::TooMany, "the list is full")),
            _ => continue,
        }
        society.notices.push((player, Notice::OwnTie(tie, wanted == Some(kind))));
        society.notices.extend((kind == TieKind::Friend).then_some((other, Notice::Contacts)));
    }
    Ok(Outcome::default())
}

/// The character of this name, unless it blocks the player.
pub(super) fn reachable(escrow: &Escrow<'_, '_>, name: &str) -> Result<CharacterId, Refusal> {
    let other = another(escrow, name)?;
    let block = Tie { of: other, kind: TieKind::Blocks, other: escrow.player().0 };
    if escrow.books().has_tie(block)? { Err(Refusal::BLOCKED) } else { Ok(other) }
}

pub(super) fn another(escrow: &Escrow<'_, '_>, name: &str) -> Result<CharacterId, Refusal> {
    let other = escrow.books().person_named(name)?.ok_or(Refusal::NO_SUCH_CHARACTER)?.id;
    require(other != escrow.player(), ErrorCode::InvalidArgument, "that is your own name")
        .map(|()| other)
}
