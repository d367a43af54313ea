//! Opens a file of Tiled's, in either of its formats.

use zoneline_model::prelude::*;

use super::tiled_json;
use super::xml::{Element, XmlFile};
use crate::from_std::Path;
use crate::problem::Problems;
use crate::reader::Reader;

/// Its root must be a `tag`.
pub(super) fn open<T>(
    reader: &Reader,
    path: &Path,
    text: &str,
    tag: &str,
    read: impl FnOnce(Element<'_>) -> Result<T, Problems>,
) -> Result<T, Problems> {
    let is_json = text.trim_start().starts_with('{');
    let translated = is_json.then(|| tiled_json::to_xml(path, text, tag)).transpose()?;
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
