//! Playing quests: taking them, moving through their steps, and giving them up.

mod attempts;
mod deeds;
mod edits;
mod givers;
mod goals;
mod leads;
mod log;
mod payments;
mod run;
mod situation;
mod status;

use alloc::collections::BTreeMap;
use alloc::sync::Arc;

use serde::Serialize;
use zoneline_content::Quest;
use zoneline_model::prelude::*;
use zoneline_model::{EntityId, EntityMap, Progress};
use zoneline_proto::{QuestState, SQuest};

use crate::bus::Bus;
use crate::facts::Facts;
use run::Run;

pub(crate) use deeds::credit;
pub(crate) use givers::{all_offers, is_available, may_take, offers_of};
pub(crate) use log::{Next, QuestLog};
pub(crate) use situation::Situation;

#[derive(Default, Serialize)]
pub(crate) struct Quests {
    /// Each player's, by name.
    runs: EntityMap<BTreeMap<String, Run>>,
    /// When the day of daily quests next turns.
    #[serde(skip)]
    day_ends_ms: u64,
}

impl Quests {
    /// The player's quests, to work on.
    pub(crate) fn log<'a>(
        &'a mut self,
        progress: &'a mut Progress,
        situation: Situation<'a>,
        bus: &'a mut Bus,
    ) -> QuestLog<'a> {
        if !self.runs.contains(situation.player) {
            self.runs.insert(situation.player, BTreeMap::new());
        }
        QuestLog::new(&mut self.runs[situation.player], progress, situation, bus)
    }

    /// Whether the day has turned since the last call.
    pub(crate) fn is_new_day(&mut self, facts: &Facts) -> bool {
        let day_ends_ms = facts.content.quest_settings.end_of_day(facts.clock.unix_ms());
        core::mem::replace(&mut self.day_ends_ms, day_ends_ms) != day_ends_ms
    }

    pub(crate) fn forget(&mut self, player: EntityId) {
        self.runs.remove(player);
    }

    pub(crate) fn in_progress(&self, player: EntityId) -> impl Iterator<Item = &Arc<Quest>> {
        self.runs.get(player).into_iter().flatten().map(|(_, run)| &run.quest)
    }

    pub(crate) fn statuses(&self, player: EntityId, facts: &Facts) -> impl Iterator<Item = SQuest> {
        self.runs.get(player).into_iter().flatten().map(move |(name, run)| {
            status::describe(
                run,
                &facts.players.progress(player).quests[name],
                QuestState::Active,
                Situation::of(player, facts),
            )
        })
    }
}
