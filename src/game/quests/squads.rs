//! The NPCs that a quest spawns for one player. The record, not the zone, says how many live, so
//! they come back after a logout, a restart or a trip to another zone.

use crate::base::EntityId;
use crate::content::{Command, Goal, Quest};
use crate::game::Game;
use crate::game::npcs::Origin;
use crate::game::progress::Squad;

impl Game {
    pub(super) fn raise_squad(&mut self, player: EntityId, quest: &Quest, step: usize, alive: u32) {
        self.record(player, quest).spawned.insert(step, Squad { alive, uncounted: 0 });
        self.muster(player, quest, step, alive);
    }

    /// Spawns the living NPCs that belong in this zone.
    pub(super) fn muster_squads(&mut self, player: EntityId, quest: &Quest) {
        let spawned = &mut self.record(player, quest).spawned;
        // The file may have been edited since.
        spawned.retain(|&step, _| {
            matches!(quest.steps.get(step).map(|step| &step.command), Some(Command::Spawn { .. }))
        });
        for (step, squad) in spawned.clone() {
            self.muster(player, quest, step, squad.alive);
        }
    }

    pub(super) fn disband_squads(&mut self, player: EntityId, quest: &Quest) {
        self.record(player, quest).spawned.clear();
        for id in self.players[player].private_npcs.clone() {
            if self.npcs.get(id).is_some_and(|npc| matches!(&npc.origin, Origin::Quest { quest: name, .. } if *name == quest.name)) {
                self.remove_npc(id);
            }
        }
    }

    pub(in crate::game) fn squad_loses_one(
        &mut self,
        player: EntityId,
        quest: &str,
        step: usize,
        npc: &str,
    ) {
        let Some(record) = self.players[player].character.progress.quests.get_mut(quest) else {
            return;
        };
        let present = self.content.quests[quest].steps.get(record.step).map(|step| &step.command);
        let counts_now =
            matches!(present, Some(Command::Goal(Goal::Kill(_, wanted))) if wanted == npc);
        if let Some(squad) = record.spawned.get_mut(&step) {
            (squad.alive, squad.uncounted) =
                (squad.alive.saturating_sub(1), squad.uncounted + u32::from(!counts_now));
        }
    }

    /// Takes the kills of the quest's own `npc`s that no `kill` step has counted yet.
    pub(super) fn count_early_kills(&mut self, player: EntityId, quest: &Quest, npc: &str) -> u32 {
        let is_of_npc = |step: usize| matches!(&quest.steps[step].command, Command::Spawn { npc: spawned, .. } if spawned == npc);
        let squads =
            self.record(player, quest).spawned.iter_mut().filter(|&(&step, _)| is_of_npc(step));
        squads.map(|(_, squad)| std::mem::take(&mut squad.uncounted)).sum()
    }

    fn muster(&mut self, player: EntityId, quest: &Quest, step: usize, count: u32) {
        let Command::Spawn { npc, offset, zone, .. } = &quest.steps[step].command else { return };
        if *zone != self.world.zone.name {
            return;
        }
        let position = self.beside(player, *offset);
        for _ in 0..count {
            // A zone at its limit of NPCs gets them at the player's next visit.
            if let Ok(id) = self.spawn_npc(
                npc,
                position,
                Origin::Quest { owner: player, quest: quest.name.clone(), step },
            ) {
                self.wake(id);
            }
        }
    }
}
