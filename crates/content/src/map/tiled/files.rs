//! Opens a file of Tiled's, in either of its formats.

use alloc::collections::BTreeSet;
use alloc::sync::Arc;

use path_clean::clean;
use zoneline_model::prelude::*;

use super::tiled_json;
use super::xml::{Element, XmlFile};
use crate::from_std::{Path, PathBuf};
use crate::problem::Problems;
use crate::reader::Reader;

/// Roughly what a map keeps in memory, at most, for each byte of its file.
const KEPT_PER_BYTE: usize = 10;

/// The files that one zone is pieced together from. To read one again is free, and to use it is not.
#[derive(Default)]
pub(super) struct Pieces(BTreeSet<PathBuf>);

impl Pieces {
    pub(super) fn read(&mut self, reader: &Reader, path: &Path) -> Result<Arc<str>, String> {
        let text = reader.read_map(path).map_err(|error| error.to_string())?;
        if !self.0.insert(clean(path)) {
            reader.spend_bytes(text.len() * KEPT_PER_BYTE)?;
        }
        Ok(text)
    }
}

/// The same for every way to spell the `source` that `element` names.
pub(super) fn identity(reader: &Reader, element: Element<'_>, source: &str) -> PathBuf {
    clean(reader.beside(element.path(), source))
}

/// Its root must be a `tag`.
pub(super) fn open<T>(
    reader: &Reader,
    path: &Path,
    text: &str,
    tag: &str,
    read: impl FnOnce(Element<'_>) -> Result<T, Problems>,
) -> Result<T, Problems> {
    let is_json = text.trim_start().starts_with('{');
    let translated = is_json.then(|| tiled_json::to_xml(reader, path, text, tag)).transpose()?;
    read(XmlFile::parse(reader, path, translated.as_deref().unwrap_or(text), tag)?.root())
}

/// Opens the file that `element` names as `source`.
pub(super) fn follow<T>(
    reader: &Reader,
    element: Element<'_>,
    (source, tag): (&str, &str),
    read: impl FnOnce(Element<'_>) -> Result<T, Problems>,
) -> Result<T, Problems> {
    let path = reader.beside(element.path(), source);
    let text = reader.read_map(&path).map_err(|error| {
        element.problem(format!("cannot read the {tag} {}: {error}", path.display()))
    })?;
    open(reader, &path, &text, tag, read)
}
