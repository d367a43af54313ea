//! What happens in a zone, and who hears of it: players and NPCs nearby, quests, and the rules.

use zoneline_model::{EntityId, Vec2};
use zoneline_proto::{NoticeKind, SNotice};

use super::{Game, Zone};

/// Rules that answer each event with another cannot hold the zone: the rest wait for the next tick.
const EVENTS_A_TURN: usize = 10_000;
const MAX_QUEUED_EVENTS: usize = 100_000;

/// Something that has happened. An item's event comes after its commit, and not again for a retry.
#[derive(Clone, Debug, PartialEq, Eq)]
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
    /// A player or an NPC died. An NPC is already gone.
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
    fn actor(&self) -> EntityId {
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

    /// What bystanders notice of it, if anything.
    fn notice(&self) -> Option<SNotice> {
        let source = self.actor();
        let (kind, target, amount, name) = match self {
            Self::Hit { target, damage, .. } => (NoticeKind::Hit, *target, *damage, ""),
            Self::Died { entity, .. } => (NoticeKind::Died, *entity, 0, ""),
            Self::Cast { spell, target, .. } => (NoticeKind::Cast, *target, 0, spell.as_str()),
            Self::Gathered { node, .. } => (NoticeKind::Gathered, *node, 1, ""),
            Self::LevelReached { level, .. } => (NoticeKind::Level, source, *level, ""),
            Self::Achieved { achievement, .. } => {
                (NoticeKind::Achievement, source, 0, achievement.as_str())
            }
            _ => return None,
        };
        let critical = matches!(self, Self::Hit { critical: true, .. });
        Some(SNotice {
            kind: kind.into(),
            source: source.0,
            target: target.0,
            amount,
            critical,
            name: name.into(),
        })
    }
}

/// An event, and where it was heard, taken down while all who had a part in it still exist.
pub(super) struct Happening {
    event: Event,
    notice: Option<SNotice>,
    place: Vec2,
    /// Only this player may know, since an NPC of theirs alone had a part in it.
    audience: Option<EntityId>,
}

impl Game {
    pub(super) fn announce(&mut self, event: Event) {
        let notice = event.notice();
        let actor = self.world.bodies.get(event.actor());
        let target =
            notice.as_ref().and_then(|notice| self.world.bodies.get(EntityId(notice.target)));
        let place = target.or(actor).map_or(Vec2::NAN, |body| body.position);
        let audience = [actor, target].into_iter().flatten().find_map(|body| body.audience);
        if self.happenings.len() < MAX_QUEUED_EVENTS {
            self.happenings.push_back(Happening { event, notice, place, audience });
        }
    }

    /// Every entry point of the game ends with this.
    pub(crate) fn dispatch_events(&mut self) {
        for _ in 0..EVENTS_A_TURN {
            let Some(Happening { event, notice, place, audience }) = self.happenings.pop_front()
            else {
                return;
            };
            if let Some(notice) = notice {
                self.notify(notice, place, audience);
            }
            let actor = event.actor();
            if self.players.get(actor).is_some() {
                self.count_deed(actor, &event);
                self.advance_quests(actor, Some(&event));
            }
            self.setup.clone().rules.on_event(&mut Zone(self), &event);
        }
    }

    /// Players get the notice as a frame, and NPCs get the same notice in their minds.
    fn notify(&mut self, notice: SNotice, place: Vec2, audience: Option<EntityId>) {
        let mut listeners = self.within_earshot(place);
        // A far archer, or one who has only just arrived, still hears of its own deed.
        listeners.extend([notice.source, notice.target].map(EntityId));
        listeners.sort_unstable();
        listeners.dedup();
        listeners.iter().for_each(|&listener| self.npc_hears(listener, &notice));
        listeners.retain(|&listener| {
            self.players.get(listener).is_some() && audience.is_none_or(|only| only == listener)
        });
        self.broadcast(listeners, &notice);
    }

    pub(super) fn within_earshot(&self, place: Vec2) -> Vec<EntityId> {
        self.world.grid.within(place, self.world.zone.view_radius / 2.0).collect()
    }
}
