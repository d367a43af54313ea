//! What the rules commit with no player at hand: scores and a letter, beside their records.

use serde::{Deserialize, Serialize};

use super::escrow::Escrow;
use super::mail::{self, GamesLetter};
use crate::items::draft::Outcome;
use crate::items::tidings::NewScore;
use crate::prelude::*;
use crate::{CharacterId, Refusal};

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct WorldCommit {
    /// The record that shows that it has been made. It is among the transaction's own.
    pub mark: String,
    pub scores: Vec<(CharacterId, NewScore)>,
    pub letter: Option<GamesLetter>,
}

impl WorldCommit {
    /// The store must lock them, since a score is read and then written.
    pub fn scorers(&self) -> impl Iterator<Item = CharacterId> {
        self.scores.iter().map(|&(character, _)| character)
    }
}

pub(super) fn run(escrow: &mut Escrow<'_, '_>, commit: &WorldCommit) -> Result<Outcome, Refusal> {
    let people = escrow.books().people(&Vec::from_iter(commit.scorers()))?;
    let exists = |(id, _): &&(CharacterId, _)| people.iter().any(|person| person.id == *id);
    escrow.draft.society().scores.extend(commit.scores.iter().filter(exists).cloned());
    commit.letter.iter().try_for_each(|letter| mail::send_once(escrow, letter).map(drop))?;
    Ok(Outcome::default())
}
