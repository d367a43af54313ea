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
    let spells = known.map(|(name, spell)| zoneline_proto::Spell {
        name: name.clone(),
        mana: spell.mana,
        range: spell.range,
        cooldown_seconds: spell.cooldown_seconds as f32,
        harmful: spell.is_harmful(),
        custom: facts.content.custom.public_part(&spell.custom),
    });
    SCharacterSheet {
        level: stats::level(facts, player),
        experience: progress.experience,
        next_level_experience: combat.levels.next_threshold(progress.experience).unwrap_or(0),
        mana: stats::mana(facts, player),
        stats: stats::all(facts, player),
        speed: facts.scene[player].speed(),
        spells: spells.collect(),
        skills: progress.skills.clone(),
        buffs: facts.conditions.of(player).buffs().iter().map(|buff| buff.name.clone()).collect(),
        achievements: progress.achievements.iter().cloned().collect(),
        finished_quests: progress.finished.iter().cloned().collect(),
    }
}
