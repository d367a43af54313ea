//! Quests that pay for nothing, or that a player can lose the means to finish.

use alloc::collections::BTreeSet;

use zoneline_model::prelude::*;

use crate::problem::{Problems, Warnings};
use crate::quest::{Command, Goal, Payment, Quest, Repeat};
use crate::world::Content;

pub(super) fn review(content: &Content) -> Warnings {
    let mut found = Warnings::default();
    let steps = || content.quests.values().flat_map(|quest| &quest.steps);
    let flows = steps().flat_map(|step| step.command.flows(&content.economy));
    let given: BTreeSet<_> =
        flows.filter(|(_, flow)| flow.gives > 0).map(|(item, _)| item).collect();
    for quest in content.quests.values() {
        let mut warn =
            |line, message: String| found.add(Problems::one(&quest.path, Some(line), message));
        if let Some(line) = free_reward(quest) {
            warn(line, "the quest repeats, and asks nothing for this reward".into());
        }
        for step in &quest.steps {
            for (item, _) in step.command.flows(&content.economy) {
                let is_unguarded = !content.atlas.is_renewable(item) && !given.contains(&item);
                if let Some(recipe) = content.atlas.recipe_for(item).filter(|_| is_unguarded) {
                    let why = "needs what cannot be had again; with a `craft` step, no player can lose that";
                    warn(step.source.line, format!("the recipe `{recipe}` for this {why}"));
                }
            }
        }
    }
    found
}

/// The line of a reward that comes before anything that takes effort.
fn free_reward(quest: &Quest) -> Option<usize> {
    let is_effort = |command: &Command| match command {
        // Having something, or being somewhere, is as true the next time.
        Command::Goal(Goal::Collect(..) | Goal::Equip(_) | Goal::Level(_) | Goal::Reel(_)) => false,
        Command::Goal(Goal::TalkTo(npc)) => quest.giver.as_ref() != Some(npc),
        Command::Goal(_) | Command::Custom => true,
        _ => false,
    };
    let is_price = |payment: &Payment| matches!(payment, Payment::HandIn(..));
    let mut free = quest.steps.iter().enumerate().take_while(|(_, step)| !is_effort(&step.command));
    let (index, step) = free.find(|(_, step)| matches!(step.command, Command::Payment(_)))?;
    let is_free = quest.repeat == Repeat::Always && !quest.payments_from(index).any(is_price);
    is_free.then_some(step.source.line)
}
