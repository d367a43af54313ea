//! Mistakes in world files, each with its file, line and cause.

use std::fmt;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub(crate) struct Problem {
    file: PathBuf,
    line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    column: Option<usize>,
    message: String,
}

#[derive(Debug, Default, serde::Serialize)]
pub(crate) struct Problems(Vec<Problem>);

impl Problems {
    pub(super) fn one(file: &Path, line: Option<usize>, message: impl fmt::Display) -> Self {
        Self(vec![Problem {
            file: file.to_owned(),
            line,
            column: None,
            message: message.to_string(),
        }])
    }

    pub(super) fn at_word(file: &Path, line: usize, column: usize, message: String) -> Self {
        Self(vec![Problem {
            file: file.to_owned(),
            line: Some(line),
            column: Some(column),
            message,
        }])
    }

    pub(super) fn add(&mut self, more: Self) {
        for problem in more.0 {
            // Two zones may share a map, and with it a mistake.
            if !self.0.iter().rev().take(100).any(|known| *known == problem) {
                self.0.push(problem);
            }
        }
    }

    /// The value of `result`, or else `None` with its problems noted.
    pub(super) fn keep<T>(&mut self, result: Result<T, Self>) -> Option<T> {
        result.map_err(|more| self.add(more)).ok()
    }

    pub(super) fn or<T>(self, value: T) -> Result<T, Self> {
        if self.0.is_empty() { Ok(value) } else { Err(self) }
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, Problem { file, line, column, message }) in self.0.iter().enumerate() {
            let separator = if index == 0 { "" } else { "\n" };
            let line: String =
                line.iter().chain(column).map(|number| format!(":{number}")).collect();
            write!(f, "{separator}{}{line}: {message}", file.display())?;
        }
        Ok(())
    }
}

impl std::error::Error for Problems {}

/// The line, counted from 1, that holds the byte at `offset`.
pub(super) fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

/// Says that `word` is no known `kind`, and suggests the nearest of `known`.
pub(crate) fn unknown<'a>(
    kind: &str,
    word: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> String {
    let lowered = word.to_lowercase();
    let likeness = |name: &&str| strsim::jaro_winkler(&lowered, &name.to_lowercase());
    match known.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(nearest) => format!("unknown {kind} `{word}`; did you mean `{nearest}`?"),
        None => format!("unknown {kind} `{word}`; there are none"),
    }
}
