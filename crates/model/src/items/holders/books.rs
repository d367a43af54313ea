//! What plans and inquiries read about holders, from a database or from memory.

use serde::{Deserialize, Serialize};
use zoneline_proto::MarketDay;

use super::terms::{Holder, HolderKind};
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
    /// The latest first.
    fn prices(&self, template: TemplateId, most: usize) -> Read<Vec<MarketDay>>;
}

#[derive(Clone, Copy)]
pub enum Query<'a> {
    /// In the order of their ids, as is the next.
    Owned { by: CharacterId, after: HolderId },
    WithOther(CharacterId),
    Named(&'a str),
    /// By rank and then id. With no template, any.
    Ranked { template: Option<TemplateId>, after: (f64, HolderId) },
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
    pub const ALL: [Self; 6] = [Self::Friend, Self::Blocks, Self::Member, Self::Invited, Self::Applied, Self::Mailed];
}

/// For rehearsing a plan that needs only inventories.
pub struct NoBooks;

impl Books for NoBooks {
    fn holders(&self, _: &[HolderId]) -> Read<Vec<Holder>> {
        Err(Refusal::INTERNAL)
    }

    fn find(&self, _: HolderKind, _: Query<'_>, _: usize) -> Read<Vec<Found>> {
        Err(Refusal::INTERNAL)
    }

    fn person_named(&self, _: &str) -> Read<Option<Person>> {
        Err(Refusal::INTERNAL)
    }

    fn people(&self, _: &[CharacterId]) -> Read<Vec<Person>> {
        Err(Refusal::INTERNAL)
    }

    fn characters_after(&self, _: CharacterId, _: usize) -> Read<Vec<CharacterId>> {
        Err(Refusal::INTERNAL)
    }

    fn last_character(&self) -> Read<CharacterId> {
        Err(Refusal::INTERNAL)
    }

    fn ties_of(&self, _: CharacterId) -> Read<Vec<Tie>> {
        Err(Refusal::INTERNAL)
    }

    fn ties_to(&self, _: TieKind, _: u64, _: usize) -> Read<Vec<CharacterId>> {
        Err(Refusal::INTERNAL)
    }

    fn has_tie(&self, _: Tie) -> Read<bool> {
        Err(Refusal::INTERNAL)
    }

    fn prices(&self, _: TemplateId, _: usize) -> Read<Vec<MarketDay>> {
        Err(Refusal::INTERNAL)
    }
}
