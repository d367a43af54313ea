//! What a character has earned, apart from items. It is stored as one JSON object.
//!
//! Stored objects must load in every later version: add fields, and never rename one.

use alloc::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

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
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Squad {
    pub alive: u32,
    /// Killed, and still to be credited to a `kill` step.
    pub uncounted: u32,
}

impl Progress {
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("maps with text or number keys always serialize")
    }
}
