//! Reads the files of one load, and remembers what they said.

use std::collections::BTreeMap;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::{Files, Limits, Problems};
use crate::base::lock;

/// The text of each file, by its path from the world's folder.
pub(crate) type Sources = BTreeMap<PathBuf, Arc<str>>;

/// Keeps a map from naming one file by ever new paths.
const MAX_FILES: usize = 100_000;

pub(crate) struct Reader {
    files: Files,
    folder: PathBuf,
    /// The defaults, until `world.toml` has been read.
    pub(super) limits: Limits,
    sources: Mutex<Sources>,
}

impl Reader {
    /// For the file at `path`, and those that it leads to.
    pub(crate) fn new(files: Files, path: &Path) -> Self {
        let folder = path.with_file_name("");
        Self { files, folder, limits: Limits::default(), sources: Mutex::default() }
    }

    pub(super) fn exists(&self, path: &Path) -> bool {
        self.files.exists(path)
    }

    /// The file that the file `from` calls `name`. A path typed on Windows loads anywhere.
    pub(super) fn beside(&self, from: &Path, name: &str) -> PathBuf {
        self.files.locate(&from.with_file_name("").join(name.replace('\\', "/")))
    }

    /// The file `name` in the world's folder, if there is one.
    pub(super) fn optional(&self, name: &str) -> Result<Option<PathBuf>, Problems> {
        let find = |name: &str| {
            Some(self.files.locate(&self.folder.join(name))).filter(|it| self.exists(it))
        };
        match (find(name), find(&format!("{name}.txt"))) {
            (None, Some(misnamed)) => Err(ends_in_txt(&misnamed)),
            (found, _) => Ok(found),
        }
    }

    /// The files in the world's folder `name` that end in `extension`.
    pub(super) fn all_in(
        &self,
        name: &str,
        extension: &str,
        problems: &mut Problems,
    ) -> Vec<PathBuf> {
        let mut paths = self.files.list(&self.files.locate(&self.folder.join(name)));
        paths.retain(|path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            // Editors, Office and macOS leave companions beside the real files.
            let is_companion = name.starts_with('.') || name.starts_with("~$");
            let is_misnamed = name.strip_suffix(".txt").is_some_and(|it| it.ends_with(extension));
            if is_misnamed && !is_companion && !self.exists(&path.with_extension("")) {
                problems.add(ends_in_txt(path));
                problems.hide(&path.file_name().unwrap_or_default().to_string_lossy());
            }
            name.ends_with(extension) && !is_companion
        });
        paths
    }

    pub(super) fn read(&self, path: &Path) -> Result<Arc<str>, Problems> {
        self.read_once(path, self.limits.world_file_bytes, "world_file_bytes")
            .map_err(|error| Problems::unreadable(path, &error))
    }

    /// Reads a map, a tileset or a template.
    pub(super) fn read_map(&self, path: &Path) -> io::Result<Arc<str>> {
        self.read_once(path, self.limits.map_file_bytes, "map_file_bytes")
    }

    /// An edit during the load must not give two versions of one file.
    fn read_once(&self, path: &Path, most_bytes: u32, limit_key: &str) -> io::Result<Arc<str>> {
        let key = without_detours(path.strip_prefix(&self.folder).unwrap_or(path));
        let mut sources = lock(&self.sources);
        if let Some(text) = sources.get(&key) {
            return Ok(text.clone());
        }
        if sources.len() >= MAX_FILES {
            return Err(io::Error::other(format!("the world has over {MAX_FILES} files")));
        }
        let text = Arc::<str>::from(self.files.read_text(path, most_bytes, limit_key)?);
        sources.insert(key, text.clone());
        Ok(text)
    }

    pub(super) fn into_sources(self) -> Sources {
        self.sources.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Notepad adds it, and Windows then hides it.
fn ends_in_txt(path: &Path) -> Problems {
    Problems::one(path, None, "the file is not read with `.txt` at the end of its name; rename it")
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
