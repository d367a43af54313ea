//! Where world files come from. This crate opens none itself.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use path_clean::clean;
use zoneline_model::prelude::*;

use crate::from_std::{Path, PathBuf};

/// The text of each file, by its path from the world's folder. A binary file has its base64.
pub type Sources = BTreeMap<PathBuf, Arc<str>>;

pub enum Unreadable {
    TooLarge,
    Other(String),
}

/// What a load needs from whoever asks for it.
pub trait Files: Send + Sync {
    fn exists(&self, path: &Path) -> bool;

    /// What is in `folder`, in any order. A missing folder has nothing.
    fn list(&self, folder: &Path) -> Vec<PathBuf>;

    /// See [`text_of`](crate::text_of).
    fn read_text(&self, path: &Path, most_bytes: u32) -> Result<Arc<str>, Unreadable>;

    fn read_bytes(&self, path: &Path, most_bytes: u32) -> Result<Vec<u8>, Unreadable>;

    /// What [`cache`](Self::cache) was given, if that is still there and whole.
    fn cached(&self, _key: u128) -> Option<Vec<u8>> {
        None
    }

    fn cache(&self, _key: u128, _bytes: &dyn Fn() -> Vec<u8>) {}

    /// After each tile of a level that is being baked.
    fn show_progress(&self, _level: &Path, _done: usize, _total: usize) {}

    /// Runs `job` for each number below `count`, on many threads if there are any.
    fn share_out(&self, count: usize, job: &(dyn Fn(usize) + Sync)) {
        (0..count).for_each(job);
    }
}

/// Files that have been read before, and so have passed their limits.
pub struct MemoryFiles(pub Sources);

impl Files for MemoryFiles {
    fn exists(&self, path: &Path) -> bool {
        let path = clean(path);
        self.0.range(path.clone()..).next().is_some_and(|(file, _)| file.starts_with(&path))
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let direct = clean(folder);
        let direct = direct.strip_prefix(".").unwrap_or(&direct);
        let from_there = self.0.range(direct.to_owned()..);
        let within = from_there.map_while(|(file, _)| file.strip_prefix(direct).ok());
        let names = within.filter_map(|rest| rest.iter().next());
        names.collect::<BTreeSet<_>>().into_iter().map(|name| folder.join(name)).collect()
    }

    fn read_text(&self, path: &Path, _: u32) -> Result<Arc<str>, Unreadable> {
        let text = self.0.get(&clean(path)).cloned();
        text.ok_or_else(|| Unreadable::Other("there is no such file".into()))
    }

    fn read_bytes(&self, path: &Path, most_bytes: u32) -> Result<Vec<u8>, Unreadable> {
        let bytes = STANDARD.decode(&*self.read_text(path, most_bytes)?);
        bytes.map_err(|error| Unreadable::Other(error.to_string()))
    }
}
