//! What lies where in a journal's folder.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

const RECORDING: &str = "zonelog";
const WORLD: &str = "zoneworld";
/// Locked while its run's server lives.
pub(super) const LOCK_FILE: &str = "zoneline.lock";

/// Sorts by time, and differs between servers that start together.
pub(super) fn new_run_name() -> String {
    let started = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
    format!("{}-{:04x}", started.replace(':', "-"), rand::random::<u16>())
}

pub(super) fn recording_name(number: u64, zone: &str, layer: u32) -> String {
    format!("{number:06}-{zone}-{layer}.{RECORDING}")
}

pub(super) fn world_name(number: u32) -> String {
    format!("{number}.{WORLD}")
}

pub(super) fn is_recording(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == RECORDING)
}

pub(super) fn is_world(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == WORLD)
}

/// In the order of their names.
pub(super) fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

/// Those in a journal's folder or in one run's, the oldest first. A recording stands for itself.
pub(crate) fn find_recordings(path: &Path) -> io::Result<Vec<PathBuf>> {
    if fs::metadata(path)?.is_file() {
        return Ok(vec![path.to_owned()]);
    }
    let mut found = Vec::new();
    for entry in entries(path)? {
        match entries(&entry) {
            Ok(run) => found.extend(run),
            // A run that cannot be read must not pass for an empty one.
            Err(cause) if entry.is_dir() && !entry.ends_with("lost+found") => return Err(cause),
            Err(_) => found.push(entry),
        }
    }
    found.retain(|file| is_recording(file));
    Ok(found)
}
