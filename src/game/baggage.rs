//! What a character takes from one process to another, besides what is saved.

use serde::{Deserialize, Serialize};
use zoneline_content::Content;

use super::Character;
use super::stats::{Buff, Condition, Cooldown};

/// Nodes of different versions exchange this during an upgrade: add fields, and never rename one.
#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
struct Baggage {
    visit: u32,
    mana_spent: u32,
    /// Each spell's name, and how many milliseconds are left.
    buffs: Vec<(String, i64)>,
    cooldowns: Vec<(Cooldown, i64)>,
}

impl Character {
    /// The character must be between zones.
    pub(crate) fn pack(&self) -> String {
        let Condition { mana_spent, buffs, cooldowns } = self.condition.clone();
        let baggage = Baggage {
            visit: self.visit,
            mana_spent,
            buffs: buffs.into_iter().map(|buff| (buff.name, buff.until_ms)).collect(),
            cooldowns,
        };
        serde_json::to_string(&baggage).expect("lists and numbers always serialize")
    }

    /// Nothing in it is precious, so what cannot be read is left behind.
    pub(crate) fn unpack(&mut self, baggage: &str, content: &Content) {
        let Baggage { visit, mana_spent, buffs, cooldowns } =
            serde_json::from_str(baggage).unwrap_or_default();
        let buffs = buffs.into_iter().filter_map(|(name, until_ms)| {
            Some(Buff { spell: content.combat.spell.get(&name)?.clone(), name, until_ms })
        });
        self.condition = Condition { mana_spent, buffs: buffs.collect(), cooldowns };
        self.visit = visit;
    }
}
