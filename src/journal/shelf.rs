//! Keeps a journal within its room on the disk, by deleting what has closed, the oldest first.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use fs4::FileExt;

use super::folder::{LOCK_FILE, entries, is_recording, is_world};

/// A file that counts against the room.
pub(super) struct Stored {
    pub(super) path: PathBuf,
    pub(super) bytes: u64,
}

/// A recording, and the files that go once no recording needs them.
pub(super) struct Shelved {
    pub(super) file: Stored,
    pub(super) shared: Vec<Rc<Stored>>,
}

#[derive(Default)]
pub(super) struct Shelf {
    used_bytes: u64,
    /// The oldest first.
    closed: VecDeque<Shelved>,
}

impl Shelf {
    /// With what earlier runs have left in `folder`. The runs of servers that still live are theirs.
    pub(super) fn of(folder: &Path) -> Self {
        let (mut shelf, mut found) = (Self::default(), Vec::new());
        let stored = |path: &PathBuf| Stored {
            path: path.clone(),
            bytes: path.metadata().map_or(0, |found| found.len()),
        };
        for run in entries(folder).unwrap_or_default() {
            let lock = run.join(LOCK_FILE);
            if !File::open(&lock).is_ok_and(|lock| FileExt::try_lock(&lock).is_ok()) {
                continue;
            }
            let files = entries(&run).unwrap_or_default();
            let shared: Vec<_> = files
                .iter()
                .filter(|path| is_world(path))
                .chain([&lock])
                .map(stored)
                .map(Rc::new)
                .collect();
            shelf.used_bytes += shared.iter().map(|file| file.bytes).sum::<u64>();
            for file in files.iter().filter(|path| is_recording(path)).map(stored) {
                shelf.used_bytes += file.bytes;
                let closed_at = file.path.metadata().and_then(|found| found.modified()).ok();
                found.push((closed_at, Shelved { file, shared: shared.clone() }));
            }
            shelf.release(shared);
        }
        found.sort_by_key(|(closed_at, _)| *closed_at);
        shelf.closed.extend(found.into_iter().map(|(_, recording)| recording));
        shelf
    }

    pub(super) fn used_bytes(&self) -> u64 {
        self.used_bytes
    }

    /// Counts `bytes` more, if deleting closed recordings makes them fit under `limit`.
    pub(super) fn reserve(&mut self, bytes: u64, limit: u64) -> bool {
        while self.used_bytes + bytes > limit {
            let Some(Shelved { file, shared }) = self.closed.pop_front() else { return false };
            self.delete(&file);
            self.release(shared);
        }
        self.used_bytes += bytes;
        true
    }

    pub(super) fn close(&mut self, recording: Shelved) {
        match recording.file.bytes {
            0 => self.release(recording.shared),
            _ => self.closed.push_back(recording),
        }
    }

    pub(super) fn delete(&mut self, file: &Stored) {
        match fs::remove_file(&file.path) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                tracing::warn!(%cause, file = %file.path.display(), "the journal cannot delete an old file");
            }
            _ => self.used_bytes -= file.bytes,
        }
        // It goes only once it is empty.
        let _ = file.path.parent().map(fs::remove_dir);
    }

    fn release(&mut self, shared: Vec<Rc<Stored>>) {
        shared.into_iter().filter_map(Rc::into_inner).for_each(|file| self.delete(&file));
    }
}
