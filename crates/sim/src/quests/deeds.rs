//! Crafting, using and buying. These spend something, so they count in the commit that spends it,
//! and also when they come before their step.

use zoneline_content::{Content, Goal, Quest};
use zoneline_model::prelude::*;
use zoneline_model::{Progress, QuestRecord};
use zoneline_proto::LeadKind;

use super::situation::Situation;
use crate::growth::{Growth, StepCount};

/// What doing as `goal` says, so many times, counts for.
pub(crate) fn credit(goal: &Goal, times: u32, progress: &Progress, content: &Content) -> Growth {
    let Some((key, _)) = &goal.deed() else { return Growth::default() };
    let (mut growth, mut wanted_later) = (Growth::default(), 0u32);
    for (name, record) in &progress.quests {
        let steps = content
            .quests
            .get(name)
            .into_iter()
            .flat_map(|it| it.steps.iter().enumerate().skip(record.step));
        for (index, needed) in steps.filter_map(|(index, step)| {
            Some((index, step.command.deed().filter(|it| it.0 == *key)?.1))
        }) {
            match index == record.step {
                true => growth.quest_counts.push(StepCount {
                    quest: name.clone(),
                    step: index,
                    times,
                    needed,
                }),
                false => wanted_later = wanted_later.saturating_add(needed),
            }
        }
    }
    // One that cannot be done again counts even for a quest that has yet to be taken.
    let most = if content.quest_index.rare_deeds.contains(key) { u32::MAX } else { wanted_later };
    let spare = most.saturating_sub(progress.done_early.get(key).copied().unwrap_or(0)).min(times);
    growth.done_early =
        (growth.quest_counts.is_empty() && spare > 0).then(|| (key.to_owned(), spare));
    growth
}

/// Lets off a player who has done it before, and could not do it again now. Returns whether the goal is met.
pub(super) fn excuse(
    goal: &Goal,
    quest: &Quest,
    progress: &mut Progress,
    situation: Situation<'_>,
) -> bool {
    let Some(QuestRecord { step, redoing, count, .. }) = progress.quests.get_mut(&quest.name)
    else {
        return false;
    };
    let deed = goal.deed();
    let spare =
        deed.as_ref().and_then(|(key, _)| progress.done_early.get(key).copied()).unwrap_or(0);
    let is_rare = deed
        .as_ref()
        .is_some_and(|(key, _)| situation.content.quest_index.rare_deeds.contains(key));
    let is_redone = *step < *redoing;
    if !(is_redone || spare > 0) || (!is_rare && has_the_means(goal, situation)) {
        return false;
    }
    let Some((key, needed)) = deed.filter(|_| !is_redone) else { return true };
    let taken = spare.min(needed.saturating_sub(*count));
    *count += taken;
    match spare - taken {
        0 => progress.done_early.remove(&key),
        left => progress.done_early.insert(key, left),
    };
    *count >= needed
}

fn has_the_means(goal: &Goal, Situation { inventory, content, .. }: Situation<'_>) -> bool {
    match *goal {
        Goal::Craft(_, ref name) => content.economy.recipes.get(name).is_none_or(|recipe| {
            let is_there = |input: &zoneline_content::ItemCount| {
                inventory.units(input.template()) >= input.quantity.into()
            };
            recipe.inputs.iter().all(is_there) && inventory.money >= recipe.money.into()
        }),
        Goal::Buy(_, item) => {
            let mut sellers =
                content.atlas.sources(item).iter().filter(|it| it.kind == LeadKind::Buy);
            sellers.any(|seller| seller.is_affordable(inventory))
        }
        Goal::Use(_, item) | Goal::Equip(item) => inventory.units_owned(item) > 0,
        Goal::Collect(count, item) => inventory.units_owned(item) >= count.into(),
        _ => true,
    }
}
