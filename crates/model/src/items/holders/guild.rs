//! A guild, which is the holder of its vault. It is stored as JSON: add fields, and never rename one.

use alloc::collections::VecDeque;

use serde::{Deserialize, Serialize};
use zoneline_proto::{Admission, GuildRank};

use crate::prelude::*;
use crate::{CharacterId, HolderId, TemplateId, names};

const MAX_LOG: usize = 100;

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Guild {
    pub name: String,
    /// An `Admission`.
    pub admission: i32,
    pub message: String,
    /// The leader's comes first, and that of new members last.
    pub ranks: Vec<Rank>,
    /// In the order of their joining.
    pub members: Vec<GuildMember>,
    /// The latest first.
    pub log: VecDeque<VaultMove>,
    /// The last few to leave, the latest first. One of them inherits if no member is left to.
    pub former: Vec<CharacterId>,
    /// What each has withdrawn on `day`, in units and in money. Leaving and joining again clears nothing.
    pub withdrawn: Vec<(CharacterId, u64, u64)>,
    pub day: u64,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct GuildMember {
    pub id: CharacterId,
    pub rank: usize,
    pub joined_ms: u64,
}

/// What a node remembers of a player's guild.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Membership {
    pub guild: HolderId,
    pub name: String,
    pub rank: u32,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Rank {
    pub name: String,
    pub may_invite: bool,
    pub may_remove: bool,
    pub may_promote: bool,
    pub may_set_message: bool,
    pub may_deposit: bool,
    pub may_withdraw: bool,
    /// 0 is no limit.
    pub daily_units: u32,
    pub daily_money: u64,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct VaultMove {
    pub by: Option<CharacterId>,
    /// 0 is money.
    pub template: TemplateId,
    pub change: i64,
    pub unix_ms: u64,
}

impl Guild {
    pub fn new(name: String) -> Self {
        Self {
            name,
            admission: Admission::ByInvitation.into(),
            message: String::new(),
            ranks: vec![
                Rank::new("Leader", true),
                Rank::new("Officer", true),
                Rank::new("Member", false),
            ],
            members: Vec::new(),
            log: VecDeque::new(),
            former: Vec::new(),
            withdrawn: Vec::new(),
            day: 0,
        }
    }

    /// Names that look alike, or differ only between their words, have the same.
    pub fn key(name: &str) -> String {
        let letters: String = name.chars().filter(|&letter| names::is_name_char(letter)).collect();
        format!("{:016x}", names::look(&letters))
    }

    /// Too long for any player to have taken it.
    pub fn name_in_place_of_erased(id: HolderId, mark: &str) -> String {
        format!("{mark} guild with the number {id:020}")
    }

    pub fn member(&self, id: CharacterId) -> Option<&GuildMember> {
        self.members.iter().find(|member| member.id == id)
    }

    pub fn membership(&self, guild: HolderId, member: &GuildMember) -> Membership {
        Membership { guild, name: self.name.clone(), rank: member.rank as u32 }
    }

    pub fn note(&mut self, moved: VaultMove) {
        if moved.change != 0 {
            self.log.truncate(MAX_LOG - 1);
            self.log.push_front(moved);
        }
    }
}

impl Rank {
    pub fn new(name: &str, is_in_charge: bool) -> Self {
        Self {
            name: name.to_owned(),
            may_invite: is_in_charge,
            may_remove: is_in_charge,
            may_promote: is_in_charge,
            may_set_message: is_in_charge,
            may_deposit: true,
            may_withdraw: true,
            daily_units: 0,
            daily_money: 0,
        }
    }
}

/// The two have the same fields, and only one of them is stored.
macro_rules! convert {
    ($from:ident => $to:ident) => {
        impl From<$from> for $to {
            fn from(rank: $from) -> Self {
                let $from {
                    name,
                    may_invite,
                    may_remove,
                    may_promote,
                    may_set_message,
                    may_deposit,
                    may_withdraw,
                    daily_units,
                    daily_money,
                } = rank;
                Self {
                    name,
                    may_invite,
                    may_remove,
                    may_promote,
                    may_set_message,
                    may_deposit,
                    may_withdraw,
                    daily_units,
                    daily_money,
                }
            }
        }
    };
}

convert!(Rank => GuildRank);
convert!(GuildRank => Rank);
