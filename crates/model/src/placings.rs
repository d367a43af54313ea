//! Reading a leaderboard.

use serde::{Deserialize, Serialize};

use crate::CharacterId;
use crate::items::{Board, Books, Read};
use crate::prelude::*;

const TOP: usize = 100;
const ON_EITHER_SIDE: u64 = 5;

/// A character's place on a leaderboard.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[non_exhaustive]
pub struct Placing {
    /// From 1. Of equal scores, the earlier is ahead.
    pub place: u64,
    /// Whose it is.
    pub character_id: u64,
    /// Its name.
    pub name: String,
    /// Its score.
    pub score: f64,
}

#[doc(hidden)]
impl Placing {
    /// The top, or those `around` a character.
    pub fn read(books: &dyn Books, board: &Board, around: Option<CharacterId>) -> Read<Vec<Self>> {
        let (skipped, most) = match around.map(|id| books.ahead_of(board, id)).transpose()? {
            None => (0, TOP),
            Some(None) => return Ok(Vec::new()),
            Some(Some(ahead)) => {
                let shown = ahead.min(ON_EITHER_SIDE);
                (ahead - shown, (shown + 1 + ON_EITHER_SIDE) as usize)
            }
        };
        let rows = books.scores(board, skipped, most)?;
        let people = books.people(&Vec::from_iter(rows.iter().map(|row| row.character)))?;
        let placings = (skipped + 1..).zip(rows).map(|(place, row)| {
            let person = people.iter().find(|person| person.id == row.character);
            let name = person.map(|person| person.name.clone()).unwrap_or_default();
            Self { place, character_id: row.character.0, name, score: board.sort_key(row.sort_key) }
        });
        Ok(placings.collect())
    }
}
