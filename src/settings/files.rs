//! Where world files come from: the disk, or the demo world inside the binary.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use include_dir::{Dir, File, include_dir};
use rayon::prelude::*;
use zoneline_content::{Files, MemoryFiles, Unreadable, text_of};

use super::bake_cache;
use super::schema::{SCHEMA_FILE, world_schema};

pub(crate) const WORLD_FILE: &str = "world.toml";
const DEFINITIONS_FILE: &str = "zoneline.d.luau";

static DEMO: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/config");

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

/// Without its pictures, which no load reads.
pub(crate) fn demo_files() -> MemoryFiles {
    let text = |file: &File<'_>| Some((file.path().to_owned(), text_of(file.contents()).ok()?));
    MemoryFiles(files_in(&DEMO).into_iter().filter_map(text).collect())
}

/// Writes the demo world with its schema and its type definitions into `folder`, unless that would replace a file.
pub(crate) fn write_demo(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let schema = format!("{:#}\n", world_schema());
    let files = files_in(&DEMO).into_iter().map(|file| (file.path(), file.contents()));
    let files: Vec<_> = files
        .chain(
            [(SCHEMA_FILE, &*schema), (DEFINITIONS_FILE, zoneline_script::DEFINITIONS)]
                .map(|(name, text)| (Path::new(name), text.as_bytes())),
        )
        .collect();
    let paths: Vec<_> = files.iter().map(|(path, _)| folder.join(path)).collect();
    if let Some(path) = paths.iter().find(|path| path.exists()) {
        return Err(io::Error::other(format!("{} already exists", path.display())));
    }
    for ((_, contents), path) in files.iter().zip(&paths) {
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::File::create_new(path)?.write_all(contents)?;
    }
    Ok(paths)
}

fn files_in(folder: &'static Dir<'static>) -> Vec<&'static File<'static>> {
    folder.files().chain(folder.dirs().flat_map(files_in)).collect()
}
