//! Quests, from `.xmq` files: commands joined by `then`.

mod commands;
mod link;
mod syntax;

use std::path::{Path, PathBuf};

pub(crate) use commands::{Argument, Command, Form, Goal, Payment};
pub(super) use link::{Surroundings, check_all};

use super::{Catalog, Problems, Reader, Vocabulary};
use commands::{Parsed, STOCK};

/// Immutable, and shared by all who play it.
pub(crate) struct Quest {
    /// The file's name, without `.xmq`.
    pub(crate) name: String,
    pub(crate) title: String,
    /// The NPC who offers it.
    pub(crate) giver: Option<String>,
    /// The quests that must be finished first.
    pub(crate) after: Vec<String>,
    /// It starts by itself, once it can.
    pub(crate) automatic: bool,
    pub(crate) steps: Vec<Step>,
    pub(crate) path: PathBuf,
    headings: Vec<Source>,
}

pub(crate) struct Step {
    pub(crate) command: Command,
    pub(crate) source: Source,
}

/// A command as it was written.
pub(crate) struct Source {
    /// The words that start its form, such as `show reel`.
    pub(crate) name: String,
    pub(crate) text: String,
    pub(crate) line: usize,
    pub(crate) arguments: Vec<Argument>,
}

impl Quest {
    /// With no `catalog`, the names of items go unchecked, as all other names do here.
    pub(crate) fn load(
        reader: &Reader,
        path: &Path,
        catalog: Option<&Catalog>,
        vocabulary: &Vocabulary,
    ) -> Result<Self, Problems> {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let mut quest = Self {
            title: name.clone(),
            name,
            giver: None,
            after: Vec::new(),
            automatic: false,
            steps: Vec::new(),
            path: path.to_owned(),
            headings: Vec::new(),
        };
        let custom = vocabulary.quest_commands.iter().map(|pattern| Form::custom(pattern));
        let forms: Vec<_> = STOCK.iter().copied().chain(custom).collect();
        let mut problems = Problems::default();
        for clause in syntax::clauses(&reader.read(path)?) {
            let parsed = clause.and_then(|words| syntax::parse(&words, &forms, catalog));
            let Some((parsed, source)) =
                problems.keep(parsed.map_err(|mistake| quest.problem(mistake)))
            else {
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
            }
            quest.headings.push(source);
        }
        let quest = problems.or(quest)?;
        if quest.steps.is_empty() {
            return Err(Problems::one(path, Some(1), "the quest has no steps"));
        }
        Ok(quest)
    }

    /// Whether one of its steps starts the quest `other`.
    pub(crate) fn starts(&self, other: &str) -> bool {
        self.steps
            .iter()
            .any(|step| matches!(&step.command, Command::StartQuest(name) if name == other))
    }

    /// The run of payments that begins at the step `first`.
    pub(crate) fn payments_from(&self, first: usize) -> impl Iterator<Item = &Payment> {
        self.steps[first..].iter().map_while(|step| match &step.command {
            Command::Payment(payment) => Some(payment),
            _ => None,
        })
    }

    fn problem(&self, mistake: syntax::Mistake) -> Problems {
        Problems::at_word(&self.path, mistake.line, mistake.column, mistake.message)
    }
}
