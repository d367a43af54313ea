//! TOML files, with errors that name the line and suggest the nearest key.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::de::{self, Deserialize, DeserializeOwned, Deserializer};
use toml::Spanned;

use super::problem::{line_at, unknown};
use super::{Problems, Reader};

pub(super) struct TomlFile {
    pub(super) path: PathBuf,
    text: Arc<str>,
}

impl TomlFile {
    pub(super) fn read(reader: &Reader, path: &Path) -> Result<Self, Problems> {
        Ok(Self { path: path.to_owned(), text: reader.read(path)? })
    }

    /// A file that is not there reads as an empty one.
    pub(super) fn read_if_present(reader: &Reader, path: &Path) -> Result<Self, Problems> {
        if reader.files.exists(path) {
            Self::read(reader, path)
        } else {
            Ok(Self { path: path.to_owned(), text: "".into() })
        }
    }

    /// Reads and parses a file that may be absent.
    pub(super) fn load<T: DeserializeOwned>(
        reader: &Reader,
        path: &Path,
    ) -> Result<(Self, T), Problems> {
        let file = Self::read_if_present(reader, path)?;
        let parsed = file.parse()?;
        Ok((file, parsed))
    }

    pub(super) fn parse<T: DeserializeOwned>(&self) -> Result<T, Problems> {
        toml::from_str(&self.text).map_err(|error| {
            let line = error.span().map(|span| line_at(&self.text, span.start));
            Problems::one(&self.path, line, self.explain(error.message(), line))
        })
    }

    pub(super) fn problem(&self, span: Range<usize>, message: impl Display) -> Problems {
        Problems::one(&self.path, Some(self.line_of(span)), message)
    }

    /// Notes a problem unless `table` has the `kind` of thing that `name` refers to.
    pub(super) fn require<T>(
        &self,
        kind: &str,
        name: &Spanned<String>,
        table: &BTreeMap<String, T>,
        problems: &mut Problems,
    ) {
        if !table.contains_key(name.get_ref()) {
            problems.add(self.problem(
                name.span(),
                unknown(kind, name.get_ref(), table.keys().map(String::as_str)),
            ));
        }
    }

    pub(super) fn line_of(&self, span: Range<usize>) -> usize {
        line_at(&self.text, span.start)
    }

    /// Quotes the line's key, but never its value, which may be a secret.
    fn explain(&self, message: &str, line: Option<usize>) -> String {
        let stranger = |(prefix, kind)| Some((message.strip_prefix(prefix)?, kind));
        if let Some((rest, kind)) =
            [("unknown field ", "key"), ("unknown variant ", "word")].into_iter().find_map(stranger)
        {
            let mut quoted = rest.split('`').skip(1).step_by(2);
            return unknown(kind, quoted.next().unwrap_or_default(), quoted);
        }
        let source = line.and_then(|line| self.text.lines().nth(line - 1));
        match source.and_then(|source| source.split_once('=')) {
            Some((key, _)) => format!("`{}`: {message}", key.trim()),
            None => message.to_owned(),
        }
    }
}

/// For `deserialize_with`: a number from `MIN` to `MAX`.
pub(super) fn within<'de, D, T, const MIN: i64, const MAX: i64>(input: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + Copy + Into<f64>,
{
    let value = T::deserialize(input)?;
    if (MIN as f64..=MAX as f64).contains(&value.into()) {
        Ok(value)
    } else {
        Err(de::Error::custom(format!("must be from {MIN} to {MAX}, not {}", value.into())))
    }
}
