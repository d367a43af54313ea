//! The beginning and the end of one attempt at a quest, and what is carried from one to the next.

use zoneline_content::{Command, Payment, Phrase, Quest, Repeat};
use zoneline_model::prelude::*;
use zoneline_model::{ErrorCode, Progress, QuestHistory, QuestRecord};

use super::edits;
use super::run::Run;
use super::situation::Situation;

pub(super) fn begin(quest: &Quest, progress: &mut Progress) {
    let mut record = QuestRecord { outline: edits::outline(quest), ..QuestRecord::default() };
    if let Some(mut dropped) = progress.dropped.remove(&quest.name) {
        edits::realign(&mut dropped, record.outline.clone());
        (record.settled, record.redoing, record.choices) =
            (dropped.settled, dropped.settled, dropped.choices);
    }
    progress.quests.insert(quest.name.clone(), record);
}

/// A choice that has paid, or cost something, stays made, and what was spent on a step still counts.
pub(super) fn drop_out(quest: &Quest, record: QuestRecord, progress: &mut Progress) {
    let QuestRecord { step, count, settled, outline, mut choices, .. } = record;
    let deed = quest.steps.get(step).and_then(|step| step.command.deed());
    if let Some((key, _)) = deed.filter(|_| count > 0 && step >= settled) {
        let done = progress.done_early.entry(key).or_default();
        *done = done.saturating_add(count);
    }
    choices.retain(|name| quest.options().any(|(option, step)| option == name && step < settled));
    let dropped =
        QuestRecord { settled, redoing: settled, outline, choices, ..QuestRecord::default() };
    progress.dropped.extend((settled > 0).then(|| (quest.name.clone(), dropped)));
    progress.abandoned.insert(quest.name.clone());
}

pub(super) fn finish(
    quest: &Quest,
    QuestRecord { choices, .. }: QuestRecord,
    progress: &mut Progress,
    unix_ms: u64,
) {
    let runs = progress.runs(&quest.name).saturating_add(1);
    if quest.repeat != Repeat::Never || !choices.is_empty() || runs > 1 {
        progress
            .history
            .insert(quest.name.clone(), QuestHistory { runs, finished_ms: unix_ms, choices });
    }
    progress.finished.insert(quest.name.clone());
    progress.abandoned.remove(&quest.name);
}

/// Why it has failed, if it has. Once the player has done all that it asks, it cannot.
pub(super) fn failure(run: &Run, record: &QuestRecord, situation: Situation<'_>) -> Option<String> {
    let (quest, language) = (&run.quest, situation.language);
    let is_late =
        record.deadline_ms.is_some_and(|deadline_ms| deadline_ms <= situation.clock.unix_ms());
    let fallen = record.escort.as_ref().filter(|escort| escort.health == 0);
    if !is_late && fallen.is_none() {
        return None;
    }
    let asks_for_more = match quest.steps.get(record.step)?.command {
        Command::Goal(_) | Command::Custom | Command::Choose { .. } | Command::Spawn { .. } => true,
        Command::Payment(_) => {
            let lacks_only_room = run.blockage().is_some_and(|why| why.code() == ErrorCode::NoRoom);
            let takes =
                quest.payments_from(record.step).any(|it| matches!(it, Payment::HandIn(..)));
            takes && !run.is_paying() && !lacks_only_room
        }
        _ => false,
    };
    asks_for_more.then(|| match fallen {
        Some(escort) => language.phrase(Phrase::ESCORT_DIED, &escort.npc, 0, ""),
        None => language.phrase(Phrase::TIME_IS_UP, "", 0, ""),
    })
}
