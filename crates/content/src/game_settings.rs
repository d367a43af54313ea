//! The tables of `world.toml` that set how fights, quests, items and text work.
//!
//! Editors show the doc comment of each field, through the JSON Schema.

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;
use zoneline_model::TemplateId;
use zoneline_model::prelude::*;

use crate::within::Within;

const HOUR_MS: u64 = 3_600_000;
const DAY_MS: u64 = 24 * HOUR_MS;

#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CombatSettings {
    /// How far back a check of range or aim looks, at most, for a player who lags.
    #[serde(with = "Within::<u32, 0, 1000>")]
    pub max_lag_ms: u32,
    /// How long a player who logs out in a fight stays in it, at most.
    #[serde(with = "Within::<f64, 0, 600>")]
    pub logout_seconds: f64,
    /// Whether mana, buffs and cooldowns outlast a logout, and curses a death.
    pub keep_timers: bool,
    /// Whether an NPC leaves its target for a greater threat.
    pub follow_threat: bool,
}

impl Default for CombatSettings {
    fn default() -> Self {
        Self { max_lag_ms: 200, logout_seconds: 30.0, keep_timers: true, follow_threat: true }
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct QuestSettings {
    /// The hour, in UTC, from which daily quests can be taken again.
    #[serde(with = "Within::<u32, 0, 23>")]
    day_turns_at: u32,
}

impl QuestSettings {
    /// The Unix time at which the day of `unix_ms` ends.
    pub fn end_of_day(&self, unix_ms: u64) -> u64 {
        let turn_ms = u64::from(self.day_turns_at) * HOUR_MS;
        unix_ms + DAY_MS - (unix_ms + DAY_MS - turn_ms) % DAY_MS
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ItemSettings {
    /// The further columns of `items.csv` that count. Unless it is here, such a column is a note.
    pub(crate) columns: Vec<ItemColumn>,
    /// What the `rarity` column may say, the commonest first.
    pub(crate) rarities: Vec<String>,
    /// The templates that are kept in the purse, and that vendors can ask for.
    #[schemars(with = "Vec<Within<u32, 1, 2_147_483_647>>")]
    pub(crate) currencies: Vec<Spanned<TemplateId>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, serde::Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ItemColumn {
    Kind,
    Rarity,
    RequiredLevel,
    Spell,
    DamageType,
}

impl ItemColumn {
    pub(crate) const NAMED: [(&str, Self); 5] = [
        ("kind", Self::Kind),
        ("rarity", Self::Rarity),
        ("required_level", Self::RequiredLevel),
        ("spell", Self::Spell),
        ("damage_type", Self::DamageType),
    ];
}

impl ItemSettings {
    pub(crate) fn has_column(&self, name: &str) -> bool {
        ItemColumn::NAMED.iter().any(|(own, column)| *own == name && self.columns.contains(column))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TextSettings {
    /// The tag of the language that the world's files are written in.
    pub(crate) language: String,
    /// Tags such as `de` or `pt-BR`, each of a file `languages/TAG.po`.
    #[schemars(with = "Vec<String>")]
    pub(crate) translations: Vec<Spanned<String>>,
}

impl Default for TextSettings {
    fn default() -> Self {
        Self { language: "en".into(), translations: Vec::new() }
    }
}
