//! What a fight leaves on a player or an NPC. A character's is saved in its progress.
//!
//! Stored ones must load in every later version: add fields and variants, and never rename one.

use alloc::collections::BTreeMap;
use core::mem::discriminant;

use serde::{Deserialize, Serialize};

use crate::EntityId;
use crate::prelude::*;

/// Numbers by name.
pub type Stats = BTreeMap<String, i32>;

/// Of one spell's effect over time on one target. A further caster replaces the first.
const MAX_CASTERS: usize = 32;

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Condition {
    mana_spent: u32,
    buffs: Vec<Buff>,
    /// When each is ready again.
    cooldowns: Vec<(Cooldown, i64)>,
    fighting_until_ms: Option<i64>,
}

/// One lasting effect. A spell may leave several, each of another kind.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Buff {
    /// Its spell's, or one that the rules chose.
    pub name: String,
    pub effect: Effect,
    pub until_ms: i64,
    pub stacks: u32,
    pub is_harmful: bool,
    pub is_dispellable: bool,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub enum Effect {
    Stats(Stats),
    /// It has no end of its own.
    Mount {
        name: String,
        stats: Stats,
    },
    Stun,
    Root,
    Silence,
    /// What it can still take.
    Shield(u32),
    OverTime(Pulse),
}

/// Damage if its buff is harmful, and otherwise healing.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Pulse {
    pub amount: u32,
    pub every_ms: i64,
    pub next_ms: i64,
    /// While both are in one layer.
    pub caster: Option<EntityId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Cooldown {
    /// By its slot.
    Weapon(u32),
    Spell(String),
    /// One that several spells have in common.
    Shared(String),
}

impl Buff {
    /// The end of one that has none. It is far from overflowing, however often it is shifted.
    pub const FOR_GOOD: i64 = 1 << 60;

    pub fn stats(&self) -> Option<&Stats> {
        match &self.effect {
            Effect::Stats(stats) | Effect::Mount { stats, .. } => Some(stats),
            _ => None,
        }
    }

    pub fn pulse(&self) -> Option<&Pulse> {
        if let Effect::OverTime(pulse) = &self.effect { Some(pulse) } else { None }
    }

    /// One that lowers stats. A drain is none, since it would kill at each respawn.
    pub fn is_curse(&self) -> bool {
        let drains = |stats: &Stats| stats.get("health_regen").is_some_and(|&rate| rate < 0);
        self.is_harmful && self.stats().is_some_and(|stats| !drains(stats))
    }

    fn is_like(&self, other: &Self) -> bool {
        self.name == other.name && discriminant(&self.effect) == discriminant(&other.effect)
    }

    fn due_ms(&self) -> i64 {
        self.pulse().map_or(self.until_ms, |pulse| pulse.next_ms.min(self.until_ms))
    }
}

impl Condition {
    pub const FRESH: Self =
        Self { mana_spent: 0, buffs: Vec::new(), cooldowns: Vec::new(), fighting_until_ms: None };

    /// As it is carried: with what is over left out, and its deadlines counted from `game_ms`.
    #[must_use]
    pub fn packed(mut self, game_ms: i64) -> Self {
        self.cooldowns.retain(|(_, ready_ms)| *ready_ms > game_ms);
        self.fighting_until_ms.take_if(|until_ms| *until_ms <= game_ms);
        self.disown(|_| true);
        self.shifted(-game_ms, -game_ms)
    }

    pub fn disown(&mut self, is_gone: impl Fn(EntityId) -> bool) {
        for buff in &mut self.buffs {
            if let Effect::OverTime(pulse) = &mut buff.effect {
                pulse.caster.take_if(|caster| is_gone(*caster));
            }
        }
    }

    /// Cooldowns have run on while it was away. Buffs have not, so a curse cannot be slept off.
    #[must_use]
    pub fn unpacked(self, game_ms: i64, away_ms: i64) -> Self {
        self.shifted(game_ms, game_ms - away_ms)
    }

    fn shifted(mut self, buffs_by_ms: i64, rest_by_ms: i64) -> Self {
        for buff in self.buffs.iter_mut().filter(|buff| buff.until_ms != Buff::FOR_GOOD) {
            buff.until_ms += buffs_by_ms;
            if let Effect::OverTime(pulse) = &mut buff.effect {
                pulse.next_ms += buffs_by_ms;
            }
        }
        let deadlines = self.cooldowns.iter_mut().map(|(_, ready_ms)| ready_ms);
        deadlines.chain(&mut self.fighting_until_ms).for_each(|due_ms| *due_ms += rest_by_ms);
        self
    }

    pub fn ready_ms(&self, what: &Cooldown) -> Option<i64> {
        self.cooldowns.iter().find(|(other, _)| other == what).map(|&(_, ready_ms)| ready_ms)
    }

    pub fn is_ready(&self, what: &Cooldown, game_ms: i64) -> bool {
        self.ready_ms(what).is_none_or(|ready_ms| ready_ms <= game_ms)
    }

    /// It never shortens one that runs.
    pub fn start_cooldown(&mut self, what: Cooldown, game_ms: i64, duration_ms: i64) {
        let ready_ms = self.ready_ms(&what).unwrap_or(game_ms).max(game_ms + duration_ms);
        self.cooldowns.retain(|(other, ready_ms)| *ready_ms > game_ms && *other != what);
        self.cooldowns.push((what, ready_ms));
    }

    pub fn is_fighting(&self, game_ms: i64) -> bool {
        self.fighting_until_ms.is_some_and(|until_ms| game_ms < until_ms)
            || self.buffs.iter().any(|buff| buff.is_harmful && buff.pulse().is_some())
    }

    pub fn fight_until(&mut self, until_ms: Option<i64>) {
        self.fighting_until_ms = until_ms;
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

    pub fn has(&self, effect: &Effect) -> bool {
        self.buffs.iter().any(|buff| buff.effect == *effect)
    }

    pub fn mount(&self) -> Option<&str> {
        self.buffs.iter().find_map(|buff| match &buff.effect {
            Effect::Mount { name, .. } => Some(name.as_str()),
            _ => None,
        })
    }

    /// Takes the place of its like, and adds to its stacks. Over time, each caster has its own.
    pub fn add_buff(&mut self, mut buff: Buff, max_stacks: u32) {
        let caster = |buff: &Buff| buff.pulse().map(|pulse| pulse.caster);
        let alike = || self.buffs.iter().enumerate().filter(|(_, other)| other.is_like(&buff));
        let own = alike().find(|(_, other)| caster(other) == caster(&buff));
        // Its caster may be this one, come back as a new entity.
        let own = own.or_else(|| alike().find(|(_, other)| caster(other) == Some(None)));
        if let Some((index, _)) = own.or_else(|| alike().rev().nth(MAX_CASTERS - 1)) {
            let old = self.buffs.remove(index);
            buff.stacks = (old.stacks + 1).min(max_stacks.max(1));
            // It keeps its beat, so casting it again and again neither hurries nor stalls it.
            if let (Effect::OverTime(pulse), Some(old)) = (&mut buff.effect, old.pulse()) {
                pulse.next_ms = old.next_ms;
            }
        }
        self.buffs.push(buff);
    }

    /// Ends up to `most` of those that `goes`, the latest first. Returns how many.
    pub fn end_buffs(&mut self, most: usize, goes: impl Fn(&Buff) -> bool) -> usize {
        let mut ended = 0;
        for index in (0..self.buffs.len()).rev() {
            if ended < most && goes(&self.buffs[index]) {
                self.buffs.remove(index);
                ended += 1;
            }
        }
        ended
    }

    /// Returns what the shields let through.
    pub fn absorb(&mut self, mut damage: u32) -> u32 {
        self.buffs.retain_mut(|buff| {
            let Effect::Shield(left) = &mut buff.effect else { return true };
            let taken = damage.min(*left);
            (damage, *left) = (damage - taken, *left - taken);
            *left > 0
        });
        damage
    }

    /// When a buff next ends or beats.
    pub fn due_ms(&self) -> Option<i64> {
        self.buffs.iter().map(Buff::due_ms).min().filter(|&due_ms| due_ms != Buff::FOR_GOOD)
    }

    /// Takes one beat that has come, and returns its buff. The last may fall on the buff's end.
    pub fn next_beat(&mut self, game_ms: i64) -> Option<Buff> {
        self.buffs.iter_mut().find_map(|buff| {
            let Effect::OverTime(pulse) = &mut buff.effect else { return None };
            (pulse.next_ms <= game_ms.min(buff.until_ms)).then_some(())?;
            pulse.next_ms += pulse.every_ms.max(1);
            Some(buff.clone())
        })
    }
}
