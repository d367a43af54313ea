//! `combat.toml`: base stats, levels, skills, spells and achievements.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;

use serde::Deserialize;
use toml::Spanned;
use zoneline_model::Stats;
use zoneline_model::prelude::*;

use crate::hints::unknown;
use crate::problem::Problems;
use crate::spell::Spell;
use crate::toml_file::{Complaint, TomlFile};

const MAX_DAMAGE_TYPES: usize = 64;

/// Those that the stock rules read. A studio's rules may read others.
pub const STOCK_STATS: [&str; 8] =
    ["health", "mana", "attack", "armour", "critical", "speed", "health_regen", "mana_regen"];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Combat {
    /// Against each, the stat `resist_NAME` counts, and armour does not.
    pub damage_types: Vec<String>,
    /// What every character has.
    pub base: Stats,
    pub levels: Levels,
    /// What each rank of each skill adds.
    pub skill: BTreeMap<String, Stats>,
    pub spell: BTreeMap<String, Arc<Spell>>,
    pub achievement: BTreeMap<String, Achievement>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Levels {
    /// The totals that reach level 2, level 3, and so on.
    experience: Option<Spanned<Vec<u64>>>,
    /// What each level after the first adds.
    pub stats: Stats,
}

impl Levels {
    fn thresholds(&self) -> &[u64] {
        self.experience.as_ref().map_or(&[], |totals| totals.get_ref())
    }

    pub fn level(&self, experience: u64) -> u32 {
        1 + self.thresholds().partition_point(|&total| total <= experience) as u32
    }

    pub fn next_threshold(&self, experience: u64) -> Option<u64> {
        self.thresholds().iter().copied().find(|&total| total > experience)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Achievement {
    pub on: Feat,
    /// For a kill, only of this NPC.
    pub npc: Option<Spanned<String>>,
    pub count: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Feat {
    Kill,
    Gather,
    Craft,
    Trade,
    Quest,
    Level,
}

impl Combat {
    /// Its place among `damage_types`.
    pub fn damage_type(&self, name: Option<&String>) -> Option<u8> {
        self.damage_types.iter().position(|own| Some(own) == name)?.try_into().ok()
    }

    /// Whether the stock rules read a stat of this name, in this world.
    pub fn reads_stat(&self, name: &str) -> bool {
        let resisted = name.strip_prefix("resist_");
        STOCK_STATS.contains(&name)
            || self.damage_types.iter().any(|it| Some(it.as_str()) == resisted)
    }

    pub(crate) fn check_damage_type(
        &self,
        name: Option<&String>,
        problems: &Problems,
    ) -> Result<(), String> {
        match name
            .filter(|name| !self.damage_types.contains(name) && !problems.may_hide("damage_types"))
        {
            None => Ok(()),
            Some(name) if self.damage_types.is_empty() => {
                Err(format!("`damage_types` of combat.toml does not name `{name}`"))
            }
            Some(name) => Err(unknown(
                "damage type",
                name,
                self.damage_types.iter().take(MAX_DAMAGE_TYPES).map(String::as_str),
            )),
        }
    }

    fn complaints(&self, problems: &Problems) -> Vec<Complaint<'_>> {
        let mut all = Vec::new();
        if self.damage_types.len() > MAX_DAMAGE_TYPES {
            all.push((
                vec!["damage_types"],
                format!("there are at most {MAX_DAMAGE_TYPES} types of damage"),
            ));
        }
        // A spell that has lost a key to a mistake may have been whole.
        for (name, spell) in self.spell.iter().filter(|(name, _)| !problems.may_hide(name)) {
            let misuses =
                spell.misuses().into_iter().map(|(key, why)| (key, format!("`{key}` {why}")));
            let unknown = self.check_damage_type(spell.damage_type.as_ref(), problems).err();
            let mistakes = misuses.chain(unknown.map(|message| ("damage_type", message)));
            all.extend(mistakes.map(|(key, message)| (vec!["spell", name, key], message)));
        }
        all
    }

    pub(crate) fn check<T>(
        &self,
        file: &TomlFile,
        npcs: Option<&BTreeMap<String, T>>,
        is_hostile: fn(&T) -> bool,
        problems: &mut Problems,
    ) {
        file.complain(self.complaints(problems), problems);
        if let Some(totals) = self
            .levels
            .experience
            .as_ref()
            .filter(|totals| !totals.get_ref().is_sorted_by(|a, b| a < b))
        {
            problems
                .add(file.problem(totals.span(), "each level needs more experience than the last"));
        }
        let Some(npcs) = npcs else { return };
        let summoned = self.spell.values().filter_map(|spell| Some(&spell.summon.as_ref()?.npc));
        let counted = self.achievement.values().filter_map(|achievement| achievement.npc.as_ref());
        let pets = self.spell.values().flat_map(|spell| &spell.pet);
        for name in summoned.chain(counted).chain(pets.clone()) {
            file.require("NPC", name, npcs, problems);
        }
        for name in pets.filter(|name| npcs.get(name.get_ref()).is_some_and(is_hostile)) {
            problems.add(
                file.problem(name.span(), "a pet is on its owner's side, and cannot be `hostile`"),
            );
        }
    }
}
