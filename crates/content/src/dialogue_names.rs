//! Checks that the lines, quests and other things that dialogues name exist, and their sizes.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::sync::Arc;

use toml::Spanned;
use zoneline_model::Catalog;
use zoneline_model::prelude::*;

use crate::dialogue::{Chose, Dialogue, Line, Requirement};
use crate::economy::check_templates;
use crate::limits::MAX_TEXT_CHARS;
use crate::npcs::Bestiary;
use crate::problem::Problems;
use crate::quest::Quest;
use crate::toml_file::TomlFile;

const MAX_ANSWERS: usize = 64;

/// By quest. Found once, since any number of conditions may ask.
type Options = BTreeMap<String, BTreeMap<String, ()>>;

/// A part that failed to load is `None`, and goes unchecked.
pub(crate) struct DialogueNames<'a> {
    pub(crate) file: &'a TomlFile,
    pub(crate) bestiary: &'a Bestiary,
    pub(crate) catalog: Option<&'a Catalog>,
    pub(crate) quests: Option<&'a BTreeMap<String, Arc<Quest>>>,
}

impl DialogueNames<'_> {
    pub(crate) fn check(&self, problems: &mut Problems) {
        let mut options = Options::new();
        for dialogue in self.bestiary.dialogue.values() {
            self.check_dialogue(dialogue, &mut options, problems);
        }
    }

    fn check_dialogue(&self, dialogue: &Dialogue, options: &mut Options, problems: &mut Problems) {
        let openings = dialogue.start.iter().map(|opening| &opening.line);
        for name in openings.chain(dialogue.replies().flat_map(|reply| &reply.line)) {
            self.file.require("line", name, &dialogue.lines, problems);
        }
        for (name, line) in &dialogue.lines {
            self.check_size(line, problems);
            let mut ids = BTreeSet::new();
            for (id, reply) in
                line.answers(name).take(MAX_ANSWERS).filter(|(id, _)| !ids.insert(id.clone()))
            {
                let message = format!("another answer to this line has the id `{id}`");
                problems.add(self.file.problem(reply.text.span(), message));
            }
        }
        for quest in dialogue.replies().flat_map(|reply| &reply.start_quest) {
            self.require_quest(quest, problems);
        }
        let conditions = dialogue.start.iter().map(|opening| &opening.condition);
        let conditions = conditions.chain(dialogue.replies().map(|reply| &reply.condition));
        let with_negated =
            |first| core::iter::successors(Some(first), |it: &&Requirement| it.not.as_deref());
        conditions
            .flat_map(with_negated)
            .for_each(|it| self.check_condition(it, options, problems));
    }

    fn check_size(&self, line: &Line, problems: &mut Problems) {
        if let Some(extra) = line.answers.get(MAX_ANSWERS) {
            let message = format!("a line has at most {MAX_ANSWERS} answers");
            problems.add(self.file.problem(extra.text.span(), message));
        }
        let texts = line.answers.iter().map(|reply| &reply.text).chain([&line.text]);
        for text in texts.filter(|text| text.get_ref().chars().count() > MAX_TEXT_CHARS) {
            let message = format!("a `text` has at most {MAX_TEXT_CHARS} characters");
            problems.add(self.file.problem(text.span(), message));
        }
    }

    fn check_condition(
        &self,
        condition: &Requirement,
        options: &mut Options,
        problems: &mut Problems,
    ) {
        let Requirement { finished, active, chose, has, faction, .. } = condition;
        for quest in finished.iter().chain(active).chain(chose.as_ref().map(|it| &it.quest)) {
            self.require_quest(quest, problems);
        }
        if let Some(Chose { quest, option }) = chose
            && let Some((name, quest)) =
                self.quests.and_then(|all| all.get_key_value(quest.get_ref()))
        {
            let find = || quest.options().map(|(name, _)| (name.to_owned(), ())).collect();
            self.file.require(
                "option",
                option,
                options.entry(name.clone()).or_insert_with(find),
                problems,
            );
        }
        check_templates(has.iter().map(|has| &has.template), self.file, self.catalog, problems);
        faction
            .iter()
            .for_each(|name| self.file.require("faction", name, &self.bestiary.faction, problems));
    }

    fn require_quest(&self, name: &Spanned<String>, problems: &mut Problems) {
        self.quests
            .into_iter()
            .for_each(|quests| self.file.require("quest", name, quests, problems));
    }
}
