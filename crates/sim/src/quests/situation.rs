//! What a player's quests can see.

use zoneline_content::{Content, Language};
use zoneline_model::{EntityId, Inventory, ZoneId};

use crate::clock::Clock;
use crate::facts::Facts;
use crate::npcs::{Npcs, Role};
use crate::scene::Scene;

/// How far beyond the player's own reach an escort still counts as being there.
const ESCORT_SLACK: f32 = 2.0;

#[derive(Clone, Copy)]
pub(crate) struct Situation<'a> {
    pub(crate) player: EntityId,
    pub(crate) inventory: &'a Inventory,
    pub(crate) content: &'a Content,
    pub(crate) language: &'a Language,
    pub(crate) scene: &'a Scene,
    pub(crate) npcs: &'a Npcs,
    pub(crate) ways: &'a [Option<ZoneId>],
    pub(crate) clock: &'a Clock,
}

impl<'a> Situation<'a> {
    pub(super) fn of(player: EntityId, facts: &'a Facts) -> Self {
        let Facts { content, scene, npcs, ways, clock, players, .. } = facts;
        let (inventory, language) = (players.inventory(player), facts.language(player));
        Self { player, inventory, content, language, scene, npcs, ways, clock }
    }

    pub(super) fn is_escort_near(self, quest: &str) -> bool {
        let escort = self.npcs.companion(self.player, &Role::Escort(quest.into()));
        let reach = self.content.characters.reach + ESCORT_SLACK;
        escort.is_some_and(|id| self.scene.distance(id, self.player) <= reach)
    }
}
