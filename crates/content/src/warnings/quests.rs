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
    let rewarded = steps().filter_map(|step| match &step.command {
        Command::Payment(Payment::Spell(name)) => Some(name),
        _ => None,
    });
    let taught: BTreeSet<_> =
        rewarded.chain(content.catalog.iter().flat_map(|it| &it.spell)).collect();
    for quest in content.quests.values() {
        let mut warn =
            |line, message: String| found.add(Problems::one(&quest.path, Some(line), message));
        if let Some(line) = free_reward(quest) {
            warn(line, "the quest repeats, and asks nothing for this reward".into());
        }
        for step in &quest.steps {
            never_done(&step.command, &taught, content)
                .into_iter()
                .for_each(|why| warn(step.source.line, why));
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

/// Why no player can do the step, in a world whose files alone decide that.
fn never_done(command: &Command, taught: &BTreeSet<&String>, content: &Content) -> Option<String> {
    match command {
        Command::Payment(Payment::Item(count, item)) => {
            let most = content.catalog.get(*item).filter(|it| it.is_currency)?.max_stack;
            (*count > most).then(|| format!("nobody can take this: a purse holds at most {most}"))
        }
        _ if !content.scripts.is_empty() => None,
        Command::Goal(Goal::Cast(_, spell)) => {
            let is_known =
                content.combat.spell.get(spell)?.level.is_some() || taught.contains(spell);
            (!is_known).then(|| format!("no level, quest or item teaches `{spell}`"))
        }
        Command::Goal(Goal::Kill(_, npc)) => {
            let (own, players) = content
                .bestiary
                .npc
                .get(npc)?
                .faction
                .as_ref()
                .zip(content.characters.faction.as_ref())?;
            let is_enemy = content.bestiary.are_enemies(own.get_ref(), players.get_ref());
            (!is_enemy).then(|| format!("`{npc}` is no enemy of the players' faction"))
        }
        _ => None,
    }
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
