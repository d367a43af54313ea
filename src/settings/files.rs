//! World files on the disk.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use zoneline_content::{Files, Unreadable, text_of};

use super::bake_cache;

pub(crate) const WORLD_FILE: &str = "world.toml";

pub(crate) struct Disk;

impl Files for Disk {
    fn exists(&self, path: &Path) -> bool {
        path.exists()
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let entries = fs::read_dir(Path::new(".").join(folder)).into_iter().flatten();
        entries.flatten().map(|entry| folder.join(entry.file_name())).collect()
    }

    fn read_text(&self, path: &Path, most_bytes: u32) -> Result<Arc<str>, Unreadable> {
        text_of(&self.read_bytes(path, most_bytes)?)
    }

    fn read_bytes(&self, path: &Path, most_bytes: u32) -> Result<Vec<u8>, Unreadable> {
        let failed = |error: io::Error| Unreadable::Other(error.to_string());
        let (found, most_bytes) = (fs::metadata(path).map_err(failed)?, u64::from(most_bytes));
        // Opening a pipe could wait for ever.
        if !found.is_file() {
            return Err(Unreadable::Other("it is not a regular file".into()));
        }
        let mut bytes = Vec::new();
        if found.len() <= most_bytes {
            let file = fs::File::open(path).map_err(failed)?;
            file.take(most_bytes + 1).read_to_end(&mut bytes).map_err(failed)?;
        }
        if found.len().max(bytes.len() as u64) > most_bytes {
            return Err(Unreadable::TooLarge);
        }
        Ok(bytes)
    }

    fn cached(&self, key: u128) -> Option<Vec<u8>> {
        bake_cache::read(key)
    }

    fn cache(&self, key: u128, bytes: &dyn Fn() -> Vec<u8>) {
        bake_cache::write(key, &bytes());
    }

    fn show_progress(&self, level: &Path, done: usize, total: usize) {
        /// Fewer are baked in a moment.
        const MANY_TILES: usize = 16;
        let percent = |done| done * 10 / total * 10;
        if total < MANY_TILES || percent(done) == percent(done - 1) {
            return;
        }
        let (level, percent) = (level.display(), percent(done));
        // Only the server has a log.
        if tracing::dispatcher::has_been_set() {
            tracing::info!(%level, percent, "baking a navmesh");
        } else {
            let _ = writeln!(io::stderr(), "baking {level}: {percent}%");
        }
    }

    fn share_out(&self, count: usize, job: &(dyn Fn(usize) + Sync)) {
        (0..count).into_par_iter().for_each(job);
    }
}
