//! What a character has earned, apart from items. It is stored as one JSON object.
//!
//! Stored objects must load in every later version: add fields, and never rename one.

use alloc::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::condition::Condition;
use crate::prelude::*;
use crate::rate::Meter;

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Progress {
    pub experience: u64,
    /// Besides those that come with a level.
    pub spells: BTreeSet<String>,
    pub skills: BTreeMap<String, u32>,
    /// How far along each achievement is.
    pub deeds: BTreeMap<String, u32>,
    pub achievements: BTreeSet<String>,
    pub quests: BTreeMap<String, QuestRecord>,
    pub finished: BTreeSet<String>,
    /// These no longer start by themselves.
    pub abandoned: BTreeSet<String>,
    /// Stored, so that logging in again does not buy a new burst.
    pub chats: Meter,
    /// Its own, such as those of its class.
    pub stats: BTreeMap<String, i32>,
    /// The studio's own.
    pub state: BTreeMap<String, String>,
    /// Of the finished quests that repeat or branch.
    pub history: BTreeMap<String, QuestHistory>,
    /// As they stood when they were abandoned or failed, if something in them cannot be undone.
    pub dropped: BTreeMap<String, QuestRecord>,
    /// How often it has crafted, used or bought something before a quest's step asked for it.
    pub done_early: BTreeMap<String, u32>,
    /// By template, the items that it has destroyed, and that a quest may yet need back.
    pub destroyed: BTreeMap<u32, u32>,
    /// `None` while it is in a layer, which then keeps the condition.
    pub lingering: Option<Lingering>,
    pub pet: Option<Companion>,
    /// In place of the one that all players have.
    pub faction: Option<String>,
    /// Empty for the world's own.
    pub language: String,
    /// The instances that it has entered in the last hour, and the one that it was last in.
    pub instances: Vec<InstanceVisit>,
}

/// A packed condition, and when it was packed.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Lingering {
    pub unix_ms: u64,
    pub condition: Condition,
}

/// A pet or an escort.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Companion {
    pub npc: String,
    pub health: u32,
    /// It starts no fight by itself.
    pub is_at_heel: bool,
    pub lingering: Option<Lingering>,
    /// The zone and the place where an escort was left behind.
    pub waits_at: Option<(String, [f32; 3])>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct InstanceVisit {
    pub zone: String,
    pub instance: u64,
    /// When it first went in. 0 if it was sent there, which does not count.
    pub unix_ms: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct QuestHistory {
    pub runs: u32,
    /// Of the last run, as are the choices.
    pub finished_ms: u64,
    pub choices: BTreeSet<String>,
}

/// A quest in progress.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct QuestRecord {
    pub step: usize,
    pub count: u32,
    /// By the step that spawned them.
    pub spawned: BTreeMap<usize, Squad>,
    /// A mark for each step of the file that the numbers above count in.
    pub outline: Vec<u32>,
    /// The options that it has taken.
    pub choices: BTreeSet<String>,
    /// The Unix time at which it fails.
    pub deadline_ms: Option<u64>,
    pub escort: Option<Companion>,
    /// The step after the last one that cannot be undone, as a payment cannot.
    pub settled: usize,
    /// That step of an earlier attempt. Up to it, nothing need be spent again.
    pub redoing: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Squad {
    pub alive: u32,
    /// Killed, and still to be credited to a `kill` step.
    pub uncounted: u32,
}

impl Progress {
    /// How often it has finished the quest.
    pub fn runs(&self, quest: &str) -> u32 {
        let counted = self.history.get(quest).map_or(0, |history| history.runs);
        counted.max(self.finished.contains(quest).into())
    }

    /// In the run that is in progress, or else in the last that was finished.
    pub fn has_chosen(&self, quest: &str, option: &str) -> bool {
        let running =
            self.quests.get(quest).or(self.dropped.get(quest)).map(|record| &record.choices);
        let choices = running.or(self.history.get(quest).map(|history| &history.choices));
        choices.is_some_and(|choices| choices.contains(option))
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("maps with text or number keys always serialize")
    }
}
