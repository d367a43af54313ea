//! `combat.toml`: base stats, levels, skills, spells and achievements.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;

use serde::Deserialize;
use toml::Spanned;
use zoneline_model::Stats;
use zoneline_model::prelude::*;

use crate::problem::Problems;
use crate::toml_file::TomlFile;
use crate::within::Within;

/// Those that the stock rules read. A studio's rules may read others.
pub const STOCK_STATS: [&str; 8] =
    ["health", "mana", "attack", "armour", "critical", "speed", "health_regen", "mana_regen"];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Combat {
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

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Spell {
    /// Characters learn it on reaching this level.
    pub level: Option<u32>,
    pub mana: u32,
    #[serde(with = "Within::<f32, 0, 100_000>")]
    pub range: f32,
    /// It also affects those this near to its target.
    #[serde(with = "Within::<f32, 0, 100_000>")]
    pub radius: f32,
    #[serde(with = "Within::<f64, 0, 86_400>")]
    pub cooldown_seconds: f64,
    pub damage: u32,
    pub heal: u32,
    pub buff: Stats,
    #[serde(with = "Within::<f64, 0, 86_400>")]
    pub buff_seconds: f64,
    pub summon: Option<Summon>,
    #[serde(deserialize_with = "crate::custom::as_texts")]
    pub custom: zoneline_model::Custom,
}

impl Spell {
    /// Whether it is for enemies.
    pub fn is_harmful(&self) -> bool {
        self.damage > 0 || (!self.buff.is_empty() && self.buff.values().all(|&change| change < 0))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Summon {
    pub npc: Spanned<String>,
    #[serde(with = "Within::<u32, 1, 100>")]
    pub count: u32,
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
    pub(crate) fn check<T>(
        &self,
        file: &TomlFile,
        npcs: Option<&BTreeMap<String, T>>,
        problems: &mut Problems,
    ) {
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
        summoned.chain(counted).for_each(|name| file.require("NPC", name, npcs, problems));
    }
}
