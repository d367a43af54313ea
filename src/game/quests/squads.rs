//! The NPCs that a quest spawns for one player. The record, not the zone, says how many live, so
//! they come back after a logout, a restart or a trip to another zone.

use zoneline_content::{Command, Quest};
use zoneline_model::{EntityId, Squad};

use crate::game::Game;
use crate::game::npcs::Origin;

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
        self.dismiss_squads(player, &quest.name);
    }

    /// Takes the quest's NPCs out of the zone, and leaves the record alone.
    pub(super) fn dismiss_squads(&mut self, player: EntityId, quest: &str) {
        for id in self.players[player].private_npcs.clone() {
            if self.npcs.get(id).is_some_and(
                |npc| matches!(&npc.origin, Origin::Quest { quest: name, .. } if name == quest),
            ) {
                self.remove_npc(id);
            }
        }
    }

    /// `announced` is the NPC's name if the player will also get an `Event::Killed` for it.
    pub(in crate::game) fn squad_loses_one(
        &mut self,
        id: EntityId,
        quest: &str,
        step: usize,
        announced: Option<String>,
    ) {
        let player = &mut self.players[id];
        let record = player.character.progress.quests.get_mut(quest);
        if let Some((squad, run)) = record
            .and_then(|record| record.spawned.get_mut(&step))
            .zip(player.quests.get_mut(quest))
        {
            (squad.alive, squad.uncounted) = (squad.alive.saturating_sub(1), squad.uncounted + 1);
            run.own_kills.extend(announced);
        }
    }

    /// Takes up to `wanted` kills of the quest's own `npc`s that no step has counted yet.
    pub(super) fn count_own_kills(
        &mut self,
        player: EntityId,
        quest: &Quest,
        npc: &str,
        wanted: u32,
    ) -> u32 {
        let is_of_npc = |step: usize| matches!(&quest.steps[step].command, Command::Spawn { npc: spawned, .. } if spawned == npc);
        let mut counted = 0;
        for (_, squad) in
            self.record(player, quest).spawned.iter_mut().filter(|&(&step, _)| is_of_npc(step))
        {
            let taken = squad.uncounted.min(wanted - counted);
            (squad.uncounted, counted) = (squad.uncounted - taken, counted + taken);
        }
        counted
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
