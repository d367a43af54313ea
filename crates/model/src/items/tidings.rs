//! What the rules add to a commit for others to read: scores, and events for the studio's backend.

use serde::{Deserialize, Serialize};

use crate::prelude::*;
use crate::{CharacterId, ErrorCode, Refusal, require};

/// Of each of the two kinds.
const MAX_IN_A_COMMIT: usize = 16;
const MAX_NAME_BYTES: usize = 64;
const MAX_BODY_BYTES: usize = 16_384;
const MAX_SCORE: f64 = 1e15;

/// One period of one leaderboard.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Board {
    pub name: String,
    /// 0 is never.
    pub ends_ms: u64,
    pub is_lowest_first: bool,
}

impl Board {
    /// What is stored in a score's place, of which the lowest leads. It also turns one back.
    pub fn sort_key(&self, score: f64) -> f64 {
        // Never -0, which some databases sort apart from 0.
        0.0 + if self.is_lowest_first { score } else { -score }
    }
}

/// What becomes of a character's score when it gets another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Tally {
    Best,
    Sum,
    Latest,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct NewScore {
    pub board: Board,
    pub tally: Tally,
    pub score: f64,
}

impl NewScore {
    /// The sort key that replaces `stored`, unless that stays.
    pub fn after(&self, stored: Option<f64>) -> Option<f64> {
        let own = self.board.sort_key(self.score);
        let new = match (self.tally, stored) {
            (Tally::Best, Some(stored)) => own.min(stored),
            (Tally::Sum, Some(stored)) => (own + stored).clamp(-MAX_SCORE, MAX_SCORE),
            _ => own,
        };
        Some(new).filter(|_| Some(new) != stored)
    }
}

/// A character's row on a board. They sort by their fields, in this order.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct ScoreRow {
    pub sort_key: f64,
    pub scored_ms: u64,
    pub character: CharacterId,
}

/// What a commit tells the studio's backend.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[non_exhaustive]
pub struct BackendEvent {
    /// Such as `boss.killed`.
    pub kind: String,
    /// JSON.
    pub data: String,
}

#[doc(hidden)]
impl BackendEvent {
    pub fn new(kind: &str, data: &str) -> Self {
        Self { kind: kind.to_owned(), data: data.to_owned() }
    }
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Tidings {
    pub scores: Vec<NewScore>,
    pub events: Vec<BackendEvent>,
    /// How many events may wait for the backend in all.
    pub max_backlog: u32,
}

impl Tidings {
    pub fn is_empty(&self) -> bool {
        self.scores.is_empty() && self.events.is_empty()
    }

    pub fn check(&self) -> Result<(), Refusal> {
        let check = |holds, rule| require(holds, ErrorCode::InvalidArgument, rule);
        let are_few = self.scores.len().max(self.events.len()) <= MAX_IN_A_COMMIT;
        check(are_few, "one commit has at most 16 scores, and 16 events")?;
        let are_sane = self.scores.iter().all(|new| new.score.abs() <= MAX_SCORE);
        check(are_sane, "a score is from -1e15 to 1e15")?;
        for BackendEvent { kind, data } in &self.events {
            let is_plain = kind.bytes().all(|it| it.is_ascii_alphanumeric() || b"_.".contains(&it));
            let fits = is_plain && (1..=MAX_NAME_BYTES).contains(&kind.len());
            check(fits, "an event's type has 1 to 64 of the letters a to z, digits, `_` and `.`")?;
            let is_json = || serde_json::from_str::<serde::de::IgnoredAny>(data).is_ok();
            check(
                data.len() <= MAX_BODY_BYTES && is_json(),
                "an event's data is JSON, of up to 16 KiB",
            )?;
        }
        Ok(())
    }
}
