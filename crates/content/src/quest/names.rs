//! Checks that the zones, NPCs and other things that quests name exist.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::sync::Arc;

use zoneline_model::prelude::*;

use super::{Argument, Quest, QuestStepSource};
use crate::combat::Combat;
use crate::economy::Economy;
use crate::hints::Hints;
use crate::npcs::Bestiary;
use crate::problem::Problems;

/// A part that failed to load is `None`, and goes unchecked.
pub(crate) struct Names<'a> {
    pub(crate) zones: Option<&'a [&'a str]>,
    pub(crate) economy: Option<&'a Economy>,
    pub(crate) combat: Option<&'a Combat>,
    pub(crate) bestiary: Option<&'a Bestiary>,
    /// Also of those that failed to load.
    pub(crate) quests: &'a BTreeSet<String>,
    pub(crate) hints: Hints,
}

type Known<'a> = Box<dyn Iterator<Item = &'a str> + 'a>;

impl Names<'_> {
    /// What the argument's kind is called, and all names of that kind, if `argument` is not one.
    fn lacking(&self, argument: &Argument) -> Option<(&'static str, Known<'_>)> {
        fn keys<'a, T>(table: &'a BTreeMap<String, T>, name: &str) -> Option<Known<'a>> {
            (!table.contains_key(name)).then(|| Box::new(table.keys().map(String::as_str)) as _)
        }
        let name = argument.text.as_str();
        Some(match argument.kind.as_str() {
            "ZONE" if !self.zones?.contains(&name) => {
                ("zone", Box::new(self.zones?.iter().copied()))
            }
            "NPC" => ("NPC", keys(&self.bestiary?.npc, name)?),
            "RECIPE" => ("recipe", keys(&self.economy?.recipes, name)?),
            "SPELL" => ("spell", keys(&self.combat?.spell, name)?),
            "SKILL" => ("skill", keys(&self.combat?.skill, name)?),
            "QUEST" if !self.quests.contains(name) => {
                ("quest", Box::new(self.quests.iter().map(String::as_str)))
            }
            _ => return None,
        })
    }

    pub(super) fn has_all(&self, source: &QuestStepSource) -> bool {
        source.arguments.iter().all(|argument| self.lacking(argument).is_none())
    }
}

pub(crate) fn check_names(
    quests: &BTreeMap<String, Arc<Quest>>,
    known: &Names<'_>,
    problems: &mut Problems,
) {
    for quest in quests.values() {
        let sources = quest.headings.iter().chain(quest.steps.iter().map(|step| &step.source));
        for argument in sources.flat_map(|source| &source.arguments) {
            if let Some((kind, names)) = known.lacking(argument)
                && !problems.may_hide(&argument.text)
            {
                let message = known.hints.unknown(kind, &argument.text, names);
                problems.add(quest.problem(argument.mistake(message)));
            }
        }
        let awaited = quest.headings.iter().filter(|heading| heading.name == "after");
        for other in awaited.flat_map(|heading| &heading.arguments) {
            if waits_for(&other.text, &quest.name, quests) {
                let message =
                    format!("`{}` in turn waits for this quest, so neither can start", other.text);
                problems.add(quest.problem(other.mistake(message)));
            }
        }
    }
}

fn waits_for(waiter: &String, awaited: &String, quests: &BTreeMap<String, Arc<Quest>>) -> bool {
    let (mut unexplored, mut seen) = (vec![waiter], BTreeSet::new());
    while let Some(name) = unexplored.pop() {
        let quest = quests.get(name).filter(|_| seen.insert(name));
        unexplored.extend(quest.into_iter().flat_map(|quest| &quest.after));
    }
    seen.contains(awaited)
}
