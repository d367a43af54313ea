//! TOML files, read past each mistake so that all of them are reported, each with its line.

mod explain;
mod size;
mod syntax;
mod values;

use alloc::collections::BTreeMap;
use alloc::sync::Arc;
use core::fmt::Display;
use core::ops::Range;

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::DeTable;
use zoneline_model::prelude::*;

use crate::from_std::{Path, PathBuf};
use crate::hints::Hints;
use crate::limits::WorldLimits;
use crate::problem::{Lines, Problems};
use crate::reader::Reader;

/// Each mistake costs another pass over the file, so a larger file is given up on sooner.
const MAX_BYTES_IN_ALL_PASSES: usize = 32 << 20;
const PASSES: Range<usize> = 4..1000;

/// The keys that lead to a value, and what is wrong with it.
pub(super) type Complaint<'a> = (Vec<&'a str>, String);

pub(super) struct TomlFile {
    pub(super) path: PathBuf,
    pub(super) hints: Hints,
    lines: Lines,
    text: Arc<str>,
}

impl TomlFile {
    /// The value lacks what was wrong, and `problems` remembers the words that went with it.
    pub(super) fn load<T: DeserializeOwned>(
        reader: &Reader,
        path: &Path,
        problems: &mut Problems,
    ) -> Option<(Self, T)> {
        Self::parse(path, &problems.keep(reader.read(path))?, &reader.limits, problems)
    }

    /// A file that is not there reads as an empty one.
    pub(super) fn load_optional<T: DeserializeOwned>(
        reader: &Reader,
        name: &str,
        problems: &mut Problems,
    ) -> Option<(Self, T)> {
        match problems.keep(reader.optional(name))? {
            Some(path) => Self::load(reader, &path, problems),
            None => Self::parse(Path::new(name), &"".into(), &reader.limits, problems),
        }
    }

    fn parse<T: DeserializeOwned>(
        path: &Path,
        text: &Arc<str>,
        limits: &WorldLimits,
        problems: &mut Problems,
    ) -> Option<(Self, T)> {
        let (hints, lines) = (Hints::default(), Lines::new(text));
        let file = Self { path: path.to_owned(), hints, lines, text: text.clone() };
        let locate = |span, message| file.problem(span, message);
        problems.keep(size::check(&locate, text, limits))?;
        let mut passes =
            0..(MAX_BYTES_IN_ALL_PASSES / (text.len() + 1)).clamp(PASSES.start, PASSES.end);
        let value = syntax::mend(&locate, text, &mut passes, problems)
            .and_then(|mended| values::read(&locate, &mended, limits, &mut passes, problems));
        if value.is_none() {
            problems.add(Problems::one(path, None, "the rest is checked once these are mended"));
        }
        Some((file, value?))
    }

    pub(super) fn problem(&self, span: Range<usize>, message: impl Display) -> Problems {
        Problems::one(&self.path, Some(self.line_of(span)), message)
    }

    /// For values that keep no span. Only a file with mistakes is read again to find their lines.
    pub(super) fn complain(&self, complaints: Vec<Complaint<'_>>, problems: &mut Problems) {
        if complaints.is_empty() {
            return;
        }
        let (root, _) = DeTable::parse_recoverable(&self.text);
        for (keys, message) in complaints {
            let (mut table, mut span) = (Some(root.get_ref()), 0..0);
            for key in keys {
                let Some((key, value)) = table.and_then(|it| it.get_key_value(key)) else { break };
                (table, span) = (value.get_ref().as_table(), key.span());
            }
            problems.add(self.problem(span, message));
        }
    }

    /// Notes a problem unless `table` has the `kind` of thing that `name` refers to.
    pub(super) fn require<T>(
        &self,
        kind: &str,
        name: &Spanned<String>,
        table: &BTreeMap<String, T>,
        problems: &mut Problems,
    ) {
        if !table.contains_key(name.get_ref())
            && !problems.is_full()
            && !problems.may_hide(name.get_ref())
        {
            problems.add(self.problem(
                name.span(),
                self.hints.unknown(kind, name.get_ref(), table.keys().map(String::as_str)),
            ));
        }
    }

    pub(super) fn line_of(&self, span: Range<usize>) -> usize {
        self.lines.at(span.start)
    }
}
