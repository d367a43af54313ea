//! Reads the files of one load, and remembers what they said.

use std::collections::BTreeMap;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::{Files, Problems};

/// The text of each file, by its path from the world's folder.
pub(crate) type Sources = BTreeMap<PathBuf, Arc<str>>;

pub(crate) struct Reader {
    pub(super) files: Files,
    folder: PathBuf,
    sources: Mutex<Sources>,
}

impl Reader {
    /// For the file at `path`, and those that it leads to.
    pub(crate) fn new(files: Files, path: &Path) -> Self {
        Self { files, folder: path.with_file_name(""), sources: Mutex::default() }
    }

    pub(super) fn read(&self, path: &Path) -> Result<Arc<str>, Problems> {
        self.read_text(path)
            .map_err(|error| Problems::one(path, None, format!("cannot read the file: {error}")))
    }

    /// Each file is read once, so that an edit during the load cannot give two versions of it.
    pub(super) fn read_text(&self, path: &Path) -> io::Result<Arc<str>> {
        let key = without_detours(path.strip_prefix(&self.folder).unwrap_or(path));
        let mut sources = self.sources.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(text) = sources.get(&key) {
            return Ok(text.clone());
        }
        let text = Arc::<str>::from(self.files.read_text(path)?);
        sources.insert(key, text.clone());
        Ok(text)
    }

    pub(super) fn into_sources(self) -> Sources {
        self.sources.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Turns `./maps/../tiles.tsx` into `tiles.tsx`.
fn without_detours(path: &Path) -> PathBuf {
    let mut direct = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if direct.file_name().is_some() => drop(direct.pop()),
            _ => direct.push(part),
        }
    }
    direct
}
