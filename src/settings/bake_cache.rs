//! Baked navmeshes, kept on disk by the content that they were made from.
//!
//! Nothing depends on it: a file that cannot be read or written only costs a bake.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tempfile::NamedTempFile;

const FOLDER_VARIABLE: &str = "ZONELINE_CACHE";
/// Another build may bake otherwise.
const BUILD: &str = concat!(env!("CARGO_PKG_VERSION"), "-", env!("ZONELINE_SIMULATION"));
const EXTENSION: &str = "navmesh";
/// Past this, those that have gone unused the longest are removed.
const MAX_BYTES: u64 = 512 << 20;
/// What a file takes on disk at least.
const BLOCK_BYTES: u64 = 64 << 10;

fn path_of(key: u128) -> Option<PathBuf> {
    let chosen = std::env::var_os(FOLDER_VARIABLE).map(PathBuf::from);
    Some(
        chosen
            .or_else(|| Some(dirs::cache_dir()?.join("zoneline")))?
            .join(format!("{key:032x}-{BUILD}.{EXTENSION}")),
    )
}

pub(super) fn read(key: u128) -> Option<Vec<u8>> {
    let file = File::open(path_of(key)?).ok()?;
    let _ = file.set_modified(SystemTime::now());
    zstd::decode_all(file).ok()
}

pub(super) fn write(key: u128, bytes: &[u8]) {
    if let Some(Err(error)) = path_of(key).map(|path| replace(&path, bytes)) {
        tracing::warn!(%error, "cannot cache a navmesh, so the next start bakes it again; set {FOLDER_VARIABLE}");
    }
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.with_file_name("");
    fs::create_dir_all(&folder)?;
    let mut packer = zstd::Encoder::new(NamedTempFile::new_in(&folder)?, 1)?;
    packer.include_checksum(true)?;
    packer.write_all(bytes)?;
    packer.finish()?.persist(path)?;

    let paths = fs::read_dir(folder)?.flatten().map(|entry| entry.path());
    let own = paths.filter(|path| path.extension().is_some_and(|it| it == EXTENSION));
    let mut files: Vec<_> = own.filter_map(|path| Some((path.metadata().ok()?, path))).collect();
    files.sort_by_key(|(found, _)| Reverse(found.modified().ok()));
    let mut kept = 0;
    for (found, path) in files {
        kept += found.len().max(BLOCK_BYTES);
        if kept > MAX_BYTES {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}
