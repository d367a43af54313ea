//! Quests, from `.xmq` files: commands joined by `then`.

mod branches;
mod commands;
mod index;
mod item_names;
mod link;
mod mistake;
mod names;
mod syntax;

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::sync::Arc;

use zoneline_model::Catalog;
use zoneline_model::prelude::*;

use crate::from_std::{Path, PathBuf};
use crate::problem::Problems;
use crate::reader::Reader;
use crate::vocabulary::Vocabulary;
use commands::Parsed;
use item_names::ItemNames;

pub use commands::{Argument, Command, Form, Goal, Payment, Repeat};
pub use index::{Flow, QuestIndex};
pub(super) use link::{Surroundings, check_steps};
pub(super) use names::{Names, check_names};
pub use syntax::QuestStepSource;

/// Immutable, and shared by all who play it.
pub struct Quest {
    /// The file's name, without `.xmq`.
    pub name: String,
    pub title: String,
    /// The NPC who offers it.
    pub giver: Option<String>,
    /// The quests that must be finished first.
    pub after: Vec<String>,
    /// It starts by itself, once it can.
    pub automatic: bool,
    pub repeat: Repeat,
    pub steps: Vec<Step>,
    pub path: PathBuf,
    headings: Vec<QuestStepSource>,
    /// False if a mistake left one of its commands out.
    is_whole: bool,
}

pub struct Step {
    pub command: Command,
    pub source: QuestStepSource,
}

impl Quest {
    /// The world's quests, and the names of those and of any that could not be read.
    pub(super) fn load_all(
        reader: &Reader,
        catalog: Option<&Catalog>,
        vocabulary: &Vocabulary,
        problems: &mut Problems,
    ) -> (BTreeMap<String, Arc<Self>>, BTreeSet<String>) {
        let paths = reader.all_in("quests", ".xmq", problems);
        let items = catalog.filter(|_| !paths.is_empty()).map(ItemNames::new);
        let (mut quests, mut steps, most) = (BTreeMap::new(), 0, reader.limits.quest_steps);
        for (index, path) in paths.iter().enumerate() {
            let refuse = |message| Problems::one(path, None, message);
            if let Err(message) = reader.limits.check_names("quests", index + 1) {
                problems.add(refuse(message));
                break;
            }
            let Some(quest) = Self::read(reader, path, items.as_ref(), vocabulary, problems) else {
                continue;
            };
            steps += quest.steps.len() + quest.headings.len();
            if steps > most as usize {
                problems.add(refuse(format!(
                    "the quests have over {most} commands in all (`limits.quest_steps`)"
                )));
                break;
            }
            quests.insert(quest.name.clone(), Arc::new(quest));
        }
        (quests, paths.iter().map(|path| name_of(path)).collect())
    }

    /// One quest by itself, whose names go unchecked.
    pub fn load(
        reader: &Reader,
        path: &Path,
        vocabulary: &Vocabulary,
        problems: &mut Problems,
    ) -> Option<Self> {
        Self::read(reader, path, None, vocabulary, problems)
    }

    fn read(
        reader: &Reader,
        path: &Path,
        items: Option<&ItemNames>,
        vocabulary: &Vocabulary,
        problems: &mut Problems,
    ) -> Option<Self> {
        let name = name_of(path);
        let mut quest = Self {
            title: name.clone(),
            name,
            giver: None,
            after: Vec::new(),
            automatic: false,
            repeat: Repeat::Never,
            steps: Vec::new(),
            path: path.to_owned(),
            headings: Vec::new(),
            is_whole: true,
        };
        let forms = Form::all_with(&vocabulary.quest_commands);
        for clause in syntax::clauses(&problems.keep(reader.read(path))?) {
            let parsed = clause.and_then(|words| syntax::parse(&words, &forms, items));
            let Some((parsed, source)) =
                problems.keep(parsed.map_err(|mistake| quest.problem(mistake)))
            else {
                quest.is_whole = false;
                if problems.is_full() {
                    break;
                }
                continue;
            };
            match parsed {
                Parsed::Step(command) => {
                    quest.steps.push(Step { command, source });
                    continue;
                }
                Parsed::Title(title) => quest.title = title,
                Parsed::Giver(npc) => quest.giver = Some(npc),
                Parsed::After(other) => quest.after.push(other),
                Parsed::Automatic => quest.automatic = true,
                Parsed::Repeatable(repeat) => quest.repeat = repeat,
            }
            quest.headings.push(source);
        }
        if quest.is_whole && quest.steps.is_empty() {
            problems.add(Problems::one(path, Some(1), "the quest has no steps"));
        }
        let mistakes = quest.link_branches();
        for mistake in mistakes.into_iter().filter(|_| quest.is_whole) {
            problems.add(quest.problem(mistake));
        }
        quest.warn_of_ignored(problems);
        Some(quest)
    }

    fn warn_of_ignored(&self, problems: &mut Problems) {
        let mut warn = |source: &QuestStepSource, cause: &str| {
            let message = format!("`{}` is ignored: {cause}", source.name);
            problems.warn(Problems::one(&self.path, Some(source.line), message));
        };
        for name in ["title", "given_by", "repeatable"] {
            let earlier = self.headings.iter().filter(|it| it.name.starts_with(name)).rev().skip(1);
            earlier.for_each(|source| warn(source, "a later one replaces it"));
        }
        let (mut has_spawned, mut has_limit, mut has_escort) = (false, false, false);
        let waits = |step: &Step| {
            use {Command as C, Payment::HandIn};
            matches!(
                step.command,
                C::Goal(_) | C::Custom | C::Choose { .. } | C::Payment(HandIn(..))
            )
        };
        let last_wait = self.steps.iter().rposition(waits);
        for (index, Step { command, source }) in self.steps.iter().enumerate() {
            match command {
                Command::TimeLimit(Some(_)) | Command::Escort(Some(_))
                    if last_wait < Some(index) =>
                {
                    warn(source, "no later step waits for the player");
                }
                Command::TimeLimit(Some(_)) => has_limit = true,
                Command::Escort(Some(_)) => has_escort = true,
                Command::TimeLimit(None) if !has_limit => warn(source, "no earlier step sets one"),
                Command::Escort(None) if !has_escort => warn(source, "no earlier step begins one"),
                Command::Spawn { .. } => has_spawned = true,
                Command::Despawn | Command::Goal(Goal::KillSpawned) if !has_spawned => {
                    warn(source, "no earlier step spawns anything");
                }
                _ => {}
            }
        }
    }

    /// Whether one of its steps starts the quest `other`.
    pub fn starts(&self, other: &str) -> bool {
        self.steps
            .iter()
            .any(|step| matches!(&step.command, Command::StartQuest(name) if name == other))
    }

    /// The run of payments that begins at the step `first`.
    pub fn payments_from(&self, first: usize) -> impl Iterator<Item = &Payment> {
        self.steps[first..].iter().map_while(|step| match &step.command {
            Command::Payment(payment) => Some(payment),
            _ => None,
        })
    }

    fn problem(&self, mistake: mistake::Mistake) -> Problems {
        Problems::at_word(&self.path, mistake.line, mistake.column, mistake.message)
    }
}

fn name_of(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
