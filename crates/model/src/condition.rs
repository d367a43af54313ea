//! What a fight leaves on a player or an NPC. It crosses zones, but is not saved.

use alloc::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::prelude::*;

/// Numbers by name.
pub type Stats = BTreeMap<String, i32>;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Condition {
    pub(crate) mana_spent: u32,
    pub(crate) buffs: Vec<Buff>,
    /// When each is ready again.
    pub(crate) cooldowns: Vec<(Cooldown, i64)>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Buff {
    /// Its spell's, or one that the rules chose.
    pub name: String,
    pub stats: Stats,
    pub until_ms: i64,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Cooldown {
    /// By its slot, so that swapping weapons does not reset it.
    Weapon(u32),
    Spell(String),
}

impl Condition {
    pub const FRESH: Self = Self { mana_spent: 0, buffs: Vec::new(), cooldowns: Vec::new() };

    /// Moves the deadlines from one zone's clock to another's.
    #[must_use]
    pub fn shifted(mut self, by_ms: i64) -> Self {
        self.buffs.iter_mut().for_each(|buff| buff.until_ms += by_ms);
        self.cooldowns.iter_mut().for_each(|(_, ready_ms)| *ready_ms += by_ms);
        self
    }

    pub fn is_ready(&self, what: &Cooldown, game_ms: i64) -> bool {
        self.cooldowns.iter().all(|(other, ready_ms)| other != what || *ready_ms <= game_ms)
    }

    pub fn start_cooldown(&mut self, what: Cooldown, game_ms: i64, duration_ms: i64) {
        self.cooldowns.retain(|(_, ready_ms)| *ready_ms > game_ms);
        self.cooldowns.push((what, game_ms + duration_ms));
    }

    pub fn mana_spent(&self) -> u32 {
        self.mana_spent
    }

    pub fn spend_mana(&mut self, amount: u32) {
        self.mana_spent = self.mana_spent.saturating_add(amount);
    }

    pub fn regain_mana(&mut self, amount: u32) {
        self.mana_spent = self.mana_spent.saturating_sub(amount);
    }

    pub fn buffs(&self) -> &[Buff] {
        &self.buffs
    }

    /// Replaces any buff of the same name.
    pub fn add_buff(&mut self, buff: Buff) {
        self.buffs.retain(|other| other.name != buff.name);
        self.buffs.push(buff);
    }

    pub fn remove_buff(&mut self, name: &str) {
        self.buffs.retain(|buff| buff.name != name);
    }

    /// Returns whether any had run out by `game_ms`.
    pub fn expire_buffs(&mut self, game_ms: i64) -> bool {
        self.buffs.extract_if(.., |buff| buff.until_ms <= game_ms).count() > 0
    }
}
