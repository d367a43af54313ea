//! Character sheets. One that has changed is sent once, at the end of the tick.

use alloc::collections::BTreeSet;
use core::mem;

use serde::Serialize;
use zoneline_model::EntityId;
use zoneline_model::prelude::*;
use zoneline_proto::SCharacterSheet;

use crate::bus::Bus;
use crate::facts::Facts;
use crate::players::Players;
use crate::stats;

#[derive(Default, Serialize)]
pub(crate) struct Sheets {
    stale: BTreeSet<EntityId>,
}

impl Sheets {
    /// Takes any id.
    pub(crate) fn mark(&mut self, id: EntityId, players: &Players) {
        if players.contains(id) {
            self.stale.insert(id);
        }
    }

    pub(crate) fn forget(&mut self, player: EntityId) {
        self.stale.remove(&player);
    }

    pub(crate) fn send_stale(&mut self, facts: &Facts, bus: &mut Bus) {
        for player in mem::take(&mut self.stale) {
            bus.broadcast(vec![player], &sheet(facts, player));
        }
    }
}

pub(crate) fn sheet(facts: &Facts, player: EntityId) -> SCharacterSheet {
    let (combat, progress) = (&facts.content.combat, facts.players.progress(player));
    let known =
        combat.spell.iter().filter(|(name, spell)| stats::knows_spell(facts, player, name, spell));
    let spells = known.map(|(name, spell)| {
        let ready_ms = facts.conditions.spell_ready_ms(player, name, spell, &facts.clock);
        let ready_tick = ready_ms.map_or(0, |ready_ms| facts.tick_at(ready_ms));
        zoneline_proto::Spell { ready_tick, ..spell.to_wire(name, &facts.content.custom) }
    });
    let mut named = BTreeSet::new();
    let buffs = facts.conditions.of(player).buffs().iter().filter(|buff| named.insert(&buff.name));
    let (bestiary, faction) = (&facts.content.bestiary, facts.faction(player));
    let is_enemy = |other: &&String| faction.is_some_and(|own| bestiary.are_enemies(own, other));
    let muted_until_ms = facts.players.character(player).muted_until_ms;
    SCharacterSheet {
        level: stats::level(facts, player),
        experience: progress.experience,
        next_level_experience: combat.levels.next_threshold(progress.experience).unwrap_or(0),
        mana: stats::mana(facts, player),
        stats: stats::all(facts, player),
        speed: facts.scene[player].speed(),
        spells: spells.collect(),
        skills: progress.skills.clone(),
        buffs: buffs.map(|buff| buff.name.clone()).collect(),
        achievements: progress.achievements.iter().cloned().collect(),
        finished_quests: progress.finished.iter().cloned().collect(),
        enemy_factions: bestiary.faction.keys().filter(is_enemy).cloned().collect(),
        muted_until_ms: if muted_until_ms > facts.clock.unix_ms() { muted_until_ms } else { 0 },
    }
}
