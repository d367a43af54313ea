//! Playing quests: taking them, moving through their steps, and giving them up.

mod edits;
mod givers;
mod goals;
mod log;
mod payments;
mod run;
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

pub(crate) use givers::{may_take, talk};
pub(crate) use goals::Situation;
pub(crate) use log::{Next, QuestLog};

#[derive(Default, Serialize)]
pub(crate) struct Quests {
    /// Each player's, by name.
    runs: EntityMap<BTreeMap<String, Run>>,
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
                &facts.content,
            )
        })
    }
}
