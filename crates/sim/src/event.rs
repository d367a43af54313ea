//! What happens in a zone, and what bystanders notice of it.

use serde::{Deserialize, Serialize};
use zoneline_model::EntityId;
use zoneline_model::prelude::*;
use zoneline_proto::{NoticeKind, SNotice};

/// Something that has happened. An item's event comes after its commit, and not again for a retry.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Event {
    /// A player logged in here, or came from another zone.
    #[non_exhaustive]
    Entered { player: EntityId },
    /// A player is about to go. Its state can still be set, but no exchange can start. If its
    /// transfer then fails, it enters this zone again, as a new entity.
    #[non_exhaustive]
    Leaving { player: EntityId },
    /// A blow or a spell took health.
    #[non_exhaustive]
    Hit { attacker: EntityId, target: EntityId, damage: u32, critical: bool },
    /// A player or an NPC died. An NPC is already gone. One who was drained is its own killer.
    #[non_exhaustive]
    Died { entity: EntityId, killer: EntityId },
    /// A player has a share in an NPC's death, by a hit or as a nearby member of a party.
    #[non_exhaustive]
    Killed { player: EntityId, npc: String },
    /// A spell was cast.
    #[non_exhaustive]
    Cast { caster: EntityId, spell: String, target: EntityId },
    /// A player or an NPC got one unit from a node.
    #[non_exhaustive]
    Gathered { gatherer: EntityId, node: EntityId, template: u32 },
    /// A player spoke to an NPC.
    #[non_exhaustive]
    Talked { player: EntityId, npc: String },
    /// A player used an item.
    #[non_exhaustive]
    Used { player: EntityId, template: u32 },
    /// A player bought from a vendor.
    #[non_exhaustive]
    Bought { player: EntityId, template: u32, quantity: u32 },
    /// A player crafted a recipe.
    #[non_exhaustive]
    Crafted { player: EntityId, recipe: String },
    /// A player completed a trade. Each side has its own event.
    #[non_exhaustive]
    Traded { player: EntityId },
    /// A player's client has played a clip.
    #[non_exhaustive]
    ReelPlayed { player: EntityId, reel: u32 },
    /// A player's level rose.
    #[non_exhaustive]
    LevelReached { player: EntityId, level: u32 },
    /// A player earned an achievement.
    #[non_exhaustive]
    Achieved { player: EntityId, achievement: String },
    /// A player finished a quest.
    #[non_exhaustive]
    QuestFinished { player: EntityId, quest: String },
}

impl Event {
    /// Who did it.
    #[doc(hidden)]
    pub fn actor(&self) -> EntityId {
        match *self {
            Self::Hit { attacker: actor, .. }
            | Self::Died { killer: actor, .. }
            | Self::Cast { caster: actor, .. }
            | Self::Gathered { gatherer: actor, .. } => actor,
            Self::Entered { player }
            | Self::Leaving { player }
            | Self::Killed { player, .. }
            | Self::Talked { player, .. }
            | Self::Used { player, .. }
            | Self::Bought { player, .. }
            | Self::Crafted { player, .. }
            | Self::Traded { player }
            | Self::ReelPlayed { player, .. }
            | Self::LevelReached { player, .. }
            | Self::Achieved { player, .. }
            | Self::QuestFinished { player, .. } => player,
        }
    }

    /// Whom it was done to, or else who did it.
    #[doc(hidden)]
    pub fn target(&self) -> EntityId {
        match *self {
            Self::Hit { target, .. }
            | Self::Died { entity: target, .. }
            | Self::Cast { target, .. }
            | Self::Gathered { node: target, .. } => target,
            _ => self.actor(),
        }
    }

    /// What bystanders notice of it, if anything.
    pub(crate) fn notice(&self) -> Option<SNotice> {
        let (kind, amount, name) = match self {
            Self::Hit { damage, .. } => (NoticeKind::Hit, *damage, ""),
            Self::Died { .. } => (NoticeKind::Died, 0, ""),
            Self::Cast { spell, .. } => (NoticeKind::Cast, 0, spell.as_str()),
            Self::Gathered { .. } => (NoticeKind::Gathered, 1, ""),
            Self::LevelReached { level, .. } => (NoticeKind::Level, *level, ""),
            Self::Achieved { achievement, .. } => {
                (NoticeKind::Achievement, 0, achievement.as_str())
            }
            _ => return None,
        };
        let critical = matches!(self, Self::Hit { critical: true, .. });
        Some(SNotice {
            kind: kind.into(),
            source: self.actor().number(),
            target: self.target().number(),
            amount,
            critical,
            name: name.into(),
        })
    }
}
