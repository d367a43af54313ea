//! A logged-in character, as it travels between zones and nodes.

use alloc::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::condition::{Buff, Condition, Cooldown, Stats};
use crate::items::Inventory;
use crate::prelude::*;
use crate::progress::Progress;
use crate::{AccountId, CharacterId, Vec2};

/// What lives in memory between saves.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Vitals {
    pub zone: String,
    pub position: Vec2,
    pub health: u32,
}

/// It holds nothing of its login, so it can be recorded.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Character {
    pub id: CharacterId,
    pub account: AccountId,
    pub name: String,
    pub vitals: Vitals,
    pub progress: Progress,
    pub inventory: Inventory,
    pub muted_until_ms: u64,
    pub has_seen_inventory: bool,
    /// Between zones, with its deadlines counted from the moment of leaving.
    pub condition: Condition,
    /// How many `S_ZoneEntered` this login has been sent.
    pub visit: u32,
}

/// What a character takes from one process to another, besides what is saved.
///
/// Nodes of different versions exchange this during an upgrade: add fields, and never rename one.
#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
struct Baggage {
    visit: u32,
    mana_spent: u32,
    /// Each spell's name, and how many milliseconds are left.
    buffs: Vec<(String, i64)>,
    /// Of each buff, for one that no spell explains.
    buff_stats: BTreeMap<String, Stats>,
    cooldowns: Vec<(Cooldown, i64)>,
}

impl Character {
    pub fn loaded(name: String, vitals: Vitals, progress: Progress, inventory: Inventory) -> Self {
        Self {
            id: inventory.owner,
            // Until its real one is set, it counts as an account of its own.
            account: AccountId(inventory.owner.0),
            name,
            vitals,
            progress,
            inventory,
            muted_until_ms: 0,
            has_seen_inventory: false,
            condition: Condition::default(),
            visit: 0,
        }
    }

    /// The character must be between zones.
    pub fn pack(&self) -> String {
        let Condition { mana_spent, buffs, cooldowns } = self.condition.clone();
        let buff_stats = buffs.iter().map(|buff| (buff.name.clone(), buff.stats.clone())).collect();
        let buffs = buffs.into_iter().map(|buff| (buff.name, buff.until_ms)).collect();
        let baggage = Baggage { visit: self.visit, mana_spent, buffs, buff_stats, cooldowns };
        serde_json::to_string(&baggage).expect("lists and numbers always serialize")
    }

    /// Nothing in it is precious, so what cannot be read is left behind.
    pub fn unpack(&mut self, baggage: &str, buff_of_spell: impl Fn(&str) -> Option<Stats>) {
        let Baggage { visit, mana_spent, buffs, mut buff_stats, cooldowns } =
            serde_json::from_str(baggage).unwrap_or_default();
        let buffs = buffs.into_iter().filter_map(|(name, until_ms)| {
            Some(Buff {
                stats: buff_stats.remove(&name).or_else(|| buff_of_spell(&name))?,
                name,
                until_ms,
            })
        });
        self.condition = Condition { mana_spent, buffs: buffs.collect(), cooldowns };
        self.visit = visit;
    }
}
