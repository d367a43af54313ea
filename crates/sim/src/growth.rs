//! How a character grows: experience and levels, spells, skills, achievements and stored values.

use alloc::collections::BTreeMap;

use serde::Serialize;
use zoneline_content::{Combat, Feat};
use zoneline_model::prelude::*;
use zoneline_model::{EntityId, ErrorCode, Progress, Refusal, require};

use crate::bus::{Bus, Signal};
use crate::event::Event;
use crate::scene::Scene;

const MAX_STATE_BYTES: usize = 65_536;

/// A change of a character's progress, which can commit along with items.
#[derive(Clone, Default, PartialEq, Serialize)]
pub(crate) struct Growth {
    pub(crate) experience: u64,
    pub(crate) spells: Vec<String>,
    /// One more rank for each entry.
    pub(crate) skills: Vec<String>,
    /// The rules' own values. An empty one removes its key.
    pub(crate) state: Vec<(String, String)>,
    /// A quest, and the step that it goes on with.
    pub(crate) quest_step: Option<(String, usize)>,
    pub(crate) quest_counts: Vec<StepCount>,
    /// For `Progress::done_early`.
    pub(crate) done_early: Option<(String, u32)>,
    /// A template, and what to add to its count in `Progress::destroyed`.
    pub(crate) destroyed: Option<(u32, i64)>,
}

/// What a deed adds to the count of a quest's step.
#[derive(Clone, PartialEq, Serialize)]
pub(crate) struct StepCount {
    pub(crate) quest: String,
    pub(crate) step: usize,
    pub(crate) times: u32,
    pub(crate) needed: u32,
}

impl Growth {
    pub(crate) fn is_nothing(&self) -> bool {
        *self == Self::default()
    }

    pub(crate) fn require_room(&self, progress: &Progress) -> Result<(), Refusal> {
        if self.state.iter().all(|(_, value)| value.is_empty()) {
            return Ok(());
        }
        let stored =
            progress.state.iter().chain(self.state.iter().map(|(key, value)| (key, value)));
        let sizes: BTreeMap<_, _> = stored.map(|(key, value)| (key, value.len())).collect();
        let kept = sizes.iter().filter(|(_, length)| **length > 0);
        let bytes: usize = kept.map(|(key, length)| key.len() + length).sum();
        require(bytes <= MAX_STATE_BYTES, ErrorCode::NoRoom, "the character's state is full")
    }

    pub(crate) fn apply(&self, progress: &mut Progress) {
        progress.experience = progress.experience.saturating_add(self.experience);
        progress.spells.extend(self.spells.iter().cloned());
        for skill in &self.skills {
            *progress.skills.entry(skill.clone()).or_default() += 1;
        }
        for (key, value) in &self.state {
            match value.is_empty() {
                true => progress.state.remove(key),
                false => progress.state.insert(key.clone(), value.clone()),
            };
        }
        if let Some((quest, step)) = &self.quest_step
            && let Some(record) = progress.quests.get_mut(quest)
        {
            (record.step, record.count, record.settled) = (*step, 0, record.settled.max(*step));
        }
        for StepCount { quest, step, times, needed } in &self.quest_counts {
            if let Some(record) =
                progress.quests.get_mut(quest).filter(|record| record.step == *step)
            {
                record.count = record.count.saturating_add(*times);
                record.settled = record.settled.max(step + usize::from(record.count >= *needed));
            }
        }
        if let Some((template, change)) = self.destroyed {
            let count = progress.destroyed.remove(&template).map_or(0, i64::from) + change;
            progress
                .destroyed
                .extend(u32::try_from(count).ok().filter(|&it| it > 0).map(|it| (template, it)));
        }
        if let Some((deed, times)) = &self.done_early {
            let done = progress.done_early.entry(deed.clone()).or_default();
            *done = done.saturating_add(*times);
        }
    }
}

/// One player's progress, and where news of it goes.
pub(crate) struct Career<'a> {
    pub(crate) player: EntityId,
    pub(crate) progress: &'a mut Progress,
    pub(crate) combat: &'a Combat,
    pub(crate) scene: &'a Scene,
    pub(crate) bus: &'a mut Bus,
}

impl Career<'_> {
    /// Applies `growth`, and follows up on a new level.
    pub(crate) fn grow(&mut self, growth: &Growth) {
        let (player, before) = (self.player, self.level());
        growth.apply(self.progress);
        self.bus.signal(Signal::StatsChanged(player));
        for level in before + 1..=self.level() {
            self.bus.announce(self.scene, Event::LevelReached { player, level });
        }
    }

    /// Counts what the player has just done towards the achievements.
    pub(crate) fn count(&mut self, event: &Event) {
        let (feat, victim) = match event {
            Event::Killed { npc, .. } => (Feat::Kill, Some(npc)),
            Event::Gathered { .. } => (Feat::Gather, None),
            Event::Crafted { .. } => (Feat::Craft, None),
            Event::Traded { .. } => (Feat::Trade, None),
            Event::QuestFinished { .. } => (Feat::Quest, None),
            Event::LevelReached { .. } => (Feat::Level, None),
            _ => return,
        };
        let (player, level) = (self.player, self.level());
        for (name, achievement) in &self.combat.achievement {
            let counts = achievement.on == feat
                && achievement.npc.as_ref().is_none_or(|npc| Some(npc.get_ref()) == victim);
            if !counts || self.progress.achievements.contains(name) {
                continue;
            }
            let count = self.progress.deeds.entry(name.clone()).or_default();
            *count = if feat == Feat::Level { level } else { count.saturating_add(1) };
            if *count >= achievement.count {
                self.progress.deeds.remove(name);
                self.progress.achievements.insert(name.clone());
                self.bus.signal(Signal::SheetChanged(player));
                self.bus
                    .announce(self.scene, Event::Achieved { player, achievement: name.clone() });
            }
        }
    }

    fn level(&self) -> u32 {
        self.combat.levels.level(self.progress.experience)
    }
}
