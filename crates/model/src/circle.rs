//! A character's friends, blocks and guild.

use serde::{Deserialize, Serialize};

use crate::CharacterId;
use crate::items::{Membership, Notice, Tie, TieKind};
use crate::prelude::*;

/// Whom a character has to do with, as a node remembers it while the character plays.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Circle {
    pub friends: Vec<CharacterId>,
    pub blocked: Vec<CharacterId>,
    pub guild: Option<Membership>,
}

impl Circle {
    /// Returns whether the notice is about it.
    pub fn follow(&mut self, notice: &Notice) -> bool {
        match *notice {
            Notice::Guild(ref guild) => self.guild.clone_from(guild),
            Notice::OwnTie(tie, is_made) => self.set_tie(tie, is_made),
            Notice::Mail | Notice::Candidacy | Notice::Contacts => return false,
        }
        true
    }

    pub(crate) fn set_tie(&mut self, tie: Tie, is_made: bool) {
        let list = match tie.kind {
            TieKind::Friend => &mut self.friends,
            TieKind::Blocks => &mut self.blocked,
            _ => return,
        };
        list.retain(|other| other.0 != tie.other);
        list.extend(is_made.then_some(CharacterId(tie.other)));
    }
}
