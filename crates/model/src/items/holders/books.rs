//! What plans and inquiries read about holders, from a database or from memory.

use serde::{Deserialize, Serialize};
use zoneline_proto::MarketDay;

use super::terms::{Holder, HolderKind};
use crate::items::tidings::{Board, ScoreRow};
use crate::prelude::*;
use crate::{CharacterId, HolderId, Refusal, TemplateId};

/// If a read fails, so does all that it was for.
pub type Read<T> = Result<T, Refusal>;

pub trait Books {
    /// Those that exist, in the order of their ids. Within a transaction, it locks them.
    fn holders(&self, ids: &[HolderId]) -> Read<Vec<Holder>>;
    /// Takes no lock, so look again at what it finds.
    fn find(&self, kind: HolderKind, query: Query<'_>, most: usize) -> Read<Vec<Found>>;
    fn person_named(&self, name: &str) -> Read<Option<Person>>;
    /// Those that exist.
    fn people(&self, ids: &[CharacterId]) -> Read<Vec<Person>>;
    /// The characters after this one, in the order of their ids.
    fn characters_after(&self, after: CharacterId, most: usize) -> Read<Vec<CharacterId>>;
    fn last_character(&self) -> Read<CharacterId>;
    /// All but those of the kind `Mailed`.
    fn ties_of(&self, character: CharacterId) -> Read<Vec<Tie>>;
    fn ties_to(&self, kind: TieKind, other: u64, most: usize) -> Read<Vec<CharacterId>>;
    fn has_tie(&self, tie: Tie) -> Read<bool>;
    /// Those `among` them who have named the character as a friend.
    fn befriending(&self, character: CharacterId, among: &[CharacterId]) -> Read<Vec<CharacterId>>;
    /// The latest first.
    fn prices(&self, template: TemplateId, most: usize) -> Read<Vec<MarketDay>>;
    /// The best first.
    fn scores(&self, board: &Board, skipped: u64, most: usize) -> Read<Vec<ScoreRow>>;
    /// How many are, if the character has a score.
    fn ahead_of(&self, board: &Board, character: CharacterId) -> Read<Option<u64>>;
    /// Whether more than so many events wait for the studio's backend.
    fn is_backlog_over(&self, events: u32) -> Read<bool>;
}

#[derive(Clone, Copy)]
pub enum Query<'a> {
    /// In the order of their ids, as is the next.
    Owned {
        by: CharacterId,
        after: HolderId,
    },
    WithOther {
        other: CharacterId,
        after: HolderId,
    },
    Named(&'a str),
    /// By rank and then id. With no template, any.
    Ranked {
        template: Option<TemplateId>,
        after: (f64, HolderId),
    },
}

#[derive(Clone, Copy)]
pub struct Found {
    pub id: HolderId,
    pub template: Option<TemplateId>,
    pub rank: f64,
}

#[derive(Clone)]
pub struct Person {
    pub id: CharacterId,
    pub name: String,
    /// In a cluster, the run of the node that has it.
    pub node: Option<String>,
}

/// What links a character to another, to a guild, or to a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Tie {
    pub of: CharacterId,
    pub kind: TieKind,
    pub other: u64,
}

/// The numbers are those of `ties.kind`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub enum TieKind {
    Friend = 1,
    Blocks = 2,
    /// A character has at most one.
    Member = 3,
    Invited = 4,
    Applied = 5,
    /// It has been sent the parcel whose key has this hash.
    Mailed = 6,
}

impl TieKind {
    pub const ALL: [Self; 6] =
        [Self::Friend, Self::Blocks, Self::Member, Self::Invited, Self::Applied, Self::Mailed];
}
