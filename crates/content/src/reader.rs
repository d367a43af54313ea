//! Reads the files of one load, and remembers what they said.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;
use core::sync::atomic::{AtomicU64, Ordering};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use zoneline_model::prelude::*;

use crate::files::{Files, Sources, Unreadable};
use crate::from_std::{Mutex, OnceLock, Path, PathBuf, PoisonError};
use crate::hints::is_slip_for;
use crate::limits::WorldLimits;
use crate::problem::Problems;

/// Keeps a map from naming one file by ever new paths.
const MAX_FILES: usize = 100_000;

#[derive(Debug, thiserror::Error)]
pub(crate) enum ReadError {
    #[error("it is over {most_bytes} bytes (`limits.{limit_key}`)")]
    TooLarge { most_bytes: u32, limit_key: &'static str },
    #[error("{0}")]
    Other(String),
}

pub struct Reader {
    files: Arc<dyn Files>,
    pub(crate) folder: PathBuf,
    /// The defaults, until `world.toml` has been read.
    pub(crate) limits: WorldLimits,
    sources: Mutex<Sources>,
    /// By folder, since thousands of maps may ask about one.
    projects: Mutex<BTreeMap<PathBuf, Option<PathBuf>>>,
    /// What the load has taken of `world_bytes` and of `world_tiles`.
    bytes: AtomicU64,
    tiles: AtomicU64,
}

impl Reader {
    /// For the file at `path`, and those that it leads to.
    pub fn new(files: Arc<dyn Files>, path: &Path) -> Self {
        let folder = path.with_file_name("");
        Self {
            files,
            folder,
            limits: WorldLimits::default(),
            sources: Mutex::default(),
            projects: Mutex::default(),
            bytes: 0.into(),
            tiles: 0.into(),
        }
    }

    /// Counts memory that the world will hold. Once this has failed, it always does.
    pub(crate) fn spend_bytes(&self, bytes: usize) -> Result<(), String> {
        let most = self.limits.world_bytes;
        spend(&self.bytes, bytes as u64, most).ok_or_else(|| {
            format!("the world takes over {most} bytes in all (`limits.world_bytes`)")
        })
    }

    pub(crate) fn spend_tiles(&self, tiles: u64) -> Result<(), String> {
        let most = self.limits.world_tiles;
        spend(&self.tiles, tiles, most)
            .ok_or_else(|| format!("the maps have over {most} tiles in all (`limits.world_tiles`)"))
    }

    /// Warns of what lies in the world's folder under nearly the name of one of the missing `names`.
    pub(crate) fn warn_of_misnamed(&self, names: &[&str], problems: &mut Problems) {
        let paths = self.list(&self.folder);
        let name_of =
            |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        for meant in names.iter().filter(|&&name| paths.iter().all(|path| name_of(path) != name)) {
            for path in paths.iter().filter(|path| is_slip_for(&name_of(path), meant)) {
                let message = format!("it is not read under this name; did you mean `{meant}`?");
                problems.warn(Problems::one(path, Some(1), message));
            }
        }
    }

    pub(crate) fn exists(&self, path: &Path) -> bool {
        self.files.exists(path)
    }

    /// The file that the file `from` calls `name`. A path typed on Windows loads anywhere.
    pub(crate) fn beside(&self, from: &Path, name: &str) -> PathBuf {
        self.locate(&from.with_file_name("").join(name.replace('\\', "/")))
    }

    /// The file `name` in the world's folder, if there is one.
    pub(crate) fn optional(&self, name: &str) -> Result<Option<PathBuf>, Problems> {
        let find =
            |name: &str| Some(self.locate(&self.folder.join(name))).filter(|it| self.exists(it));
        match (find(name), find(&format!("{name}.txt"))) {
            (None, Some(misnamed)) => Err(ends_in_txt(&misnamed)),
            (found, _) => Ok(found),
        }
    }

    /// The files in the world's folder `name` that end in `extension`.
    pub(crate) fn all_in(
        &self,
        name: &str,
        extension: &str,
        problems: &mut Problems,
    ) -> Vec<PathBuf> {
        let mut paths = self.list(&self.locate(&self.folder.join(name)));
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

    pub(crate) fn read(&self, path: &Path) -> Result<Arc<str>, Problems> {
        self.read_once(
            path,
            (self.limits.world_file_bytes, "world_file_bytes"),
            <dyn Files>::read_text,
        )
        .map_err(|error| Problems::unreadable(path, &error))
    }

    /// Reads a map, a tileset or a template.
    pub(crate) fn read_map(&self, path: &Path) -> Result<Arc<str>, ReadError> {
        self.read_once(path, (self.limits.map_file_bytes, "map_file_bytes"), <dyn Files>::read_text)
    }

    /// Reads a `.glb` or a buffer.
    pub(crate) fn read_binary(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        let read = |files: &(dyn Files + 'static), path: &Path, most| {
            Ok(STANDARD.encode(files.read_bytes(path, most)?).into())
        };
        let text = self.read_once(path, (self.limits.map_file_bytes, "map_file_bytes"), read)?;
        STANDARD
            .decode(&*text)
            .map_err(|_| ReadError::Other("it is a text file of the world too".into()))
    }

    /// The first `.tiled-project` in `folder`.
    pub(crate) fn project_in(&self, folder: &Path) -> Option<PathBuf> {
        let is_project = |path: &PathBuf| {
            let is_hidden =
                path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
            !is_hidden
                && path.extension().is_some_and(|it| it.eq_ignore_ascii_case("tiled-project"))
        };
        let mut known = self.projects.lock().unwrap_or_else(PoisonError::into_inner);
        let find = || self.files.list(folder).into_iter().filter(is_project).min();
        known.entry(folder.to_owned()).or_insert_with(find).clone()
    }

    pub(crate) fn files(&self) -> &dyn Files {
        &*self.files
    }

    /// An edit during the load must not give two versions of one file.
    fn read_once(
        &self,
        path: &Path,
        (most_bytes, limit_key): (u32, &'static str),
        read: impl FnOnce(&(dyn Files + 'static), &Path, u32) -> Result<Arc<str>, Unreadable>,
    ) -> Result<Arc<str>, ReadError> {
        let key = path_clean::clean(path.strip_prefix(&self.folder).unwrap_or(path));
        let mut sources = self.sources.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(text) = sources.get(&key) {
            return Ok(text.clone());
        }
        if sources.len() >= MAX_FILES {
            return Err(ReadError::Other(format!("the world has over {MAX_FILES} files")));
        }
        self.spend_bytes(0).map_err(ReadError::Other)?;
        let text = read(&*self.files, path, most_bytes).map_err(|why| match why {
            Unreadable::TooLarge => ReadError::TooLarge { most_bytes, limit_key },
            Unreadable::Other(cause) => ReadError::Other(cause),
        })?;
        self.spend_bytes(text.len()).map_err(ReadError::Other)?;
        sources.insert(key, text.clone());
        Ok(text)
    }

    /// `path` with the letter case that it has on the disk, which on Windows never mattered.
    pub(crate) fn locate(&self, path: &Path) -> PathBuf {
        if self.exists(path) {
            return path.to_owned();
        }
        path.iter().fold(PathBuf::new(), |folder, name| {
            let exact = folder.join(name);
            let is_alike =
                |path: &PathBuf| path.file_name().is_some_and(|it| it.eq_ignore_ascii_case(name));
            if self.exists(&exact) {
                return exact;
            }
            self.list(&folder).into_iter().find(is_alike).unwrap_or(exact)
        })
    }

    pub(crate) fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let mut paths = self.files.list(folder);
        paths.sort();
        paths
    }

    /// What `load` makes of each of `tables`, perhaps on many threads.
    pub(crate) fn load_each<T: Sync, R: Send + Sync>(
        &self,
        tables: &[T],
        load: impl Fn(&T) -> R + Sync,
    ) -> Vec<R> {
        let results: Vec<_> = tables.iter().map(|_| OnceLock::new()).collect();
        self.files.share_out(tables.len(), &|index| drop(results[index].set(load(&tables[index]))));
        results.into_iter().filter_map(OnceLock::into_inner).collect()
    }

    pub(crate) fn into_sources(self) -> Sources {
        self.sources.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

fn spend(spent: &AtomicU64, amount: u64, most: u32) -> Option<()> {
    (spent.fetch_add(amount, Ordering::Relaxed) + amount <= most.into()).then_some(())
}

/// Notepad adds it, and Windows then hides it.
fn ends_in_txt(path: &Path) -> Problems {
    Problems::one(path, None, "the file is not read with `.txt` at the end of its name; rename it")
}
