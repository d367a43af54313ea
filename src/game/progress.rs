//! What a character has earned, apart from items. It is stored as one JSON object.
//!
//! Stored objects must load in every later version: add fields, and never rename one.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::base::Meter;

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct Progress {
    pub(crate) experience: u64,
    /// Besides those that come with a level.
    pub(crate) spells: BTreeSet<String>,
    pub(crate) skills: BTreeMap<String, u32>,
    /// How far along each achievement is.
    pub(crate) deeds: BTreeMap<String, u32>,
    pub(crate) achievements: BTreeSet<String>,
    pub(crate) quests: BTreeMap<String, Record>,
    pub(crate) finished: BTreeSet<String>,
    /// These no longer start by themselves.
    pub(crate) abandoned: BTreeSet<String>,
    /// Stored, so that logging in again does not buy a new burst.
    pub(crate) chats: Meter,
    /// The studio's own.
    pub(crate) state: BTreeMap<String, String>,
}

/// A quest in progress.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct Record {
    pub(crate) step: usize,
    pub(crate) count: u32,
    /// By the step that spawned them.
    pub(crate) spawned: BTreeMap<usize, Squad>,
    /// A mark for each step of the file that the numbers above count in.
    pub(crate) outline: Vec<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct Squad {
    pub(crate) alive: u32,
    /// Killed, and still to be credited to a `kill` step.
    pub(crate) uncounted: u32,
}

impl Progress {
    pub(crate) fn to_json(&self) -> String {
        serde_json::to_string(self).expect("maps with text or number keys always serialize")
    }
}
