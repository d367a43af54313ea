//! `combat.toml`: base stats, levels, skills, spells and achievements.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;
use toml::Spanned;

use super::toml_file::{TomlFile, Within};
use super::{Bestiary, Problems};

/// Numbers by name.
pub(crate) type Stats = BTreeMap<String, i32>;

/// Those that the stock rules read. A studio's rules may read others.
pub(crate) const STOCK_STATS: [&str; 8] =
    ["health", "mana", "attack", "armour", "critical", "speed", "health_regen", "mana_regen"];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Combat {
    /// What every character has.
    pub(crate) base: Stats,
    pub(crate) levels: Levels,
    /// What each rank of each skill adds.
    pub(crate) skill: BTreeMap<String, Stats>,
    pub(crate) spell: BTreeMap<String, Arc<Spell>>,
    pub(crate) achievement: BTreeMap<String, Achievement>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Levels {
    /// The totals that reach level 2, level 3, and so on.
    experience: Option<Spanned<Vec<u64>>>,
    /// What each level after the first adds.
    pub(crate) stats: Stats,
}

impl Levels {
    fn thresholds(&self) -> &[u64] {
        self.experience.as_ref().map_or(&[], |totals| totals.get_ref())
    }

    pub(crate) fn level(&self, experience: u64) -> u32 {
        1 + self.thresholds().partition_point(|&total| total <= experience) as u32
    }

    pub(crate) fn next_threshold(&self, experience: u64) -> Option<u64> {
        self.thresholds().iter().copied().find(|&total| total > experience)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Spell {
    /// Characters learn it on reaching this level.
    pub(crate) level: Option<u32>,
    pub(crate) mana: u32,
    #[serde(with = "Within::<f32, 0, 100_000>")]
    pub(crate) range: f32,
    /// It also affects those this near to its target.
    #[serde(with = "Within::<f32, 0, 100_000>")]
    pub(crate) radius: f32,
    #[serde(with = "Within::<f64, 0, 86_400>")]
    pub(crate) cooldown_seconds: f64,
    pub(crate) damage: u32,
    pub(crate) heal: u32,
    pub(crate) buff: Stats,
    #[serde(with = "Within::<f64, 0, 86_400>")]
    pub(crate) buff_seconds: f64,
    pub(crate) summon: Option<Summon>,
}

impl Spell {
    /// Whether it is for enemies.
    pub(crate) fn is_harmful(&self) -> bool {
        self.damage > 0 || (!self.buff.is_empty() && self.buff.values().all(|&change| change < 0))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Summon {
    pub(crate) npc: Spanned<String>,
    #[serde(with = "Within::<u32, 1, 100>")]
    pub(crate) count: u32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Achievement {
    pub(crate) on: Deed,
    /// For a kill, only of this NPC.
    pub(crate) npc: Option<Spanned<String>>,
    pub(crate) count: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Deed {
    Kill,
    Gather,
    Craft,
    Trade,
    Quest,
    Level,
}

impl Combat {
    pub(super) fn check(
        &self,
        file: &TomlFile,
        bestiary: Option<&Bestiary>,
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
        let Some(bestiary) = bestiary else { return };
        let summoned = self.spell.values().filter_map(|spell| Some(&spell.summon.as_ref()?.npc));
        let counted = self.achievement.values().filter_map(|achievement| achievement.npc.as_ref());
        summoned.chain(counted).for_each(|name| file.require("NPC", name, &bestiary.npc, problems));
    }
}
