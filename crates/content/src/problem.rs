//! Mistakes in world files, each with its file, line and cause.

use alloc::collections::BTreeSet;
use core::fmt;

use zoneline_model::prelude::*;

use crate::from_std::{Path, PathBuf};

const MAX_PROBLEMS: usize = 1000;
const MAX_MESSAGE_CHARS: usize = 600;
const MAX_WARNINGS: usize = 1000;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub(crate) struct Problem {
    file: PathBuf,
    line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    column: Option<usize>,
    message: String,
}

#[derive(Debug, Default, serde::Serialize)]
#[serde(transparent)]
pub struct Problems {
    list: Vec<Problem>,
    /// The words in the parts of files that mistakes kept from loading.
    #[serde(skip)]
    hidden: Words,
    #[serde(skip)]
    warnings: Warnings,
}

/// What loads, and yet is unlikely to be meant. In the order of their lines.
#[derive(Clone, Debug, Default, serde::Serialize)]
#[serde(transparent)]
pub struct Warnings(BTreeSet<Problem>);

impl Warnings {
    pub(crate) fn add(&mut self, more: Problems) {
        more.list.into_iter().for_each(|problem| self.insert(problem));
    }

    fn insert(&mut self, mut problem: Problem) {
        if self.0.len() < MAX_WARNINGS && !self.0.contains(&problem) {
            if self.0.len() == MAX_WARNINGS - 1 {
                problem.message += &format!(" (only {MAX_WARNINGS} warnings are shown)");
            }
            self.0.insert(problem);
        }
    }

    pub(crate) fn append(&mut self, more: Self) {
        more.0.into_iter().for_each(|problem| self.insert(problem));
    }

    pub fn lines(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(Problem::to_string)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Words(BTreeSet<String>);

impl Words {
    fn of(text: &str) -> impl Iterator<Item = &str> {
        let is_gap = |letter: char| !letter.is_alphanumeric() && letter != '_';
        text.split(is_gap).filter(|word| !word.is_empty())
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        Self::of(name).next().is_some() && Self::of(name).all(|word| self.0.contains(word))
    }
}

impl Problems {
    /// What `load` gives, unless it notes problems: then those, in the order of their lines.
    pub fn gather<T>(load: impl FnOnce(&mut Self) -> Option<T>) -> Result<T, Self> {
        let mut problems = Self::default();
        let value = load(&mut problems).filter(|_| problems.is_empty());
        let place = |it: &Problem| (it.file.clone(), it.line.unwrap_or(usize::MAX), it.column);
        problems.list.sort_by_key(place);
        if let Some(last) = problems.list.get_mut(MAX_PROBLEMS - 1) {
            last.message += &format!(" (only {MAX_PROBLEMS} mistakes are shown)");
        }
        value.ok_or(problems)
    }

    /// The same, with the warnings that `load` notes.
    pub fn gather_with_warnings<T>(
        load: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Result<(T, Warnings), Self> {
        Self::gather(|problems| Some((load(problems)?, problems.take_warnings())))
    }

    pub fn one(file: &Path, line: Option<usize>, message: impl fmt::Display) -> Self {
        let message = shortened(&message.to_string(), MAX_MESSAGE_CHARS);
        let list = vec![Problem { file: file.to_owned(), line, column: None, message }];
        Self { list, ..Self::default() }
    }

    pub(crate) fn at_word(file: &Path, line: usize, column: usize, message: String) -> Self {
        let mut one = Self::one(file, Some(line), message);
        one.list[0].column = Some(column);
        one
    }

    pub(crate) fn unreadable(file: &Path, error: &impl fmt::Display) -> Self {
        Self::one(file, None, format!("cannot read the file: {error}"))
    }

    /// For JSON that starts at `first_line`.
    pub(crate) fn of_json(file: &Path, first_line: usize, error: &serde_json::Error) -> Self {
        let (text, kind) =
            (error.to_string(), if error.is_data() { "unexpected" } else { "not valid" });
        let cause = text.rsplit_once(" at line ").map_or(&*text, |(cause, _)| cause);
        Self::one(
            file,
            Some(first_line + error.line().saturating_sub(1)),
            format!("{kind} JSON: {cause}"),
        )
    }

    /// Notes `more` as no reason to refuse the world.
    pub(crate) fn warn(&mut self, more: Self) {
        self.warnings.add(more);
    }

    pub(crate) fn take_warnings(&mut self) -> Warnings {
        core::mem::take(&mut self.warnings)
    }

    pub fn add(&mut self, more: Self) {
        self.warnings.append(more.warnings);
        for problem in more.list {
            // Two zones may share a map, and with it a mistake.
            if !self.is_full() && !self.list.contains(&problem) {
                self.list.push(problem);
            }
        }
    }

    /// The value of `result`, or else `None` with its problems noted.
    pub(crate) fn keep<T>(&mut self, result: Result<T, Self>) -> Option<T> {
        result.map_err(|more| self.add(more)).ok()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub(crate) fn is_full(&self) -> bool {
        self.list.len() >= MAX_PROBLEMS
    }

    /// Notes that `text` was left out because of a mistake.
    pub(crate) fn hide(&mut self, text: &str) {
        self.hidden.0.extend(Words::of(text).map(String::from));
    }

    /// Whether `name` stood in what was left out, so that to miss it would be a false alarm.
    pub(crate) fn may_hide(&self, name: &str) -> bool {
        self.hidden.has(name)
    }

    pub(crate) fn hidden_words(&self) -> &Words {
        &self.hidden
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, line, column, message } = self;
        let line: String = line.iter().chain(column).map(|number| format!(":{number}")).collect();
        write!(f, "{}{line}: {message}", file.display())
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.list.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl core::error::Error for Problems {}

/// Where the lines of a text end.
pub(crate) struct Lines(Vec<u32>);

impl Lines {
    pub(crate) fn new(text: &str) -> Self {
        Self(text.match_indices('\n').map(|(offset, _)| offset as u32).collect())
    }

    /// The line, counted from 1, that holds the byte at `offset`.
    pub(crate) fn at(&self, offset: usize) -> usize {
        1 + self.0.partition_point(|&end| (end as usize) < offset)
    }
}

/// At most `most` characters, on one line and with nothing that a terminal would obey.
pub(crate) fn shortened(text: &str, most: usize) -> String {
    let mut letters =
        text.chars().map(|letter| if letter.is_control() { '\u{fffd}' } else { letter });
    let mut short: String = letters.by_ref().take(most).collect();
    short.extend(letters.next().map(|_| '…'));
    short
}
