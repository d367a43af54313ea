//! Where world files come from. This crate opens none itself.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::sync::Arc;

use path_clean::clean;
use zoneline_model::prelude::*;

use crate::from_std::{Path, PathBuf};

/// The text of each file, by its path from the world's folder.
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
        let names = self.0.keys().filter_map(|file| file.strip_prefix(direct).ok()?.iter().next());
        names.collect::<BTreeSet<_>>().into_iter().map(|name| folder.join(name)).collect()
    }

    fn read_text(&self, path: &Path, _: u32) -> Result<Arc<str>, Unreadable> {
        let text = self.0.get(&clean(path)).cloned();
        text.ok_or_else(|| Unreadable::Other("there is no such file".into()))
    }
}
