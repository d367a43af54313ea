//! A SQLite database as a file: whether it is whole enough to open, and who sets it up.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use fs4::FileExt;

use super::StoreError;

/// What SQLite and [`SetUpLock`] keep beside a database.
const COMPANIONS: [&str; 4] = ["-wal", "-shm", "-journal", "-lock"];

/// False for a file that SQLite would start afresh, deleting the log beside it.
pub(crate) fn holds_data(path: &Path) -> bool {
    // SQLite takes a file of one byte for an empty one.
    fs::metadata(path).is_ok_and(|file| file.len() > 1)
}

/// Fails, with the cause, unless a server has set the file up.
pub(super) fn check_is_there(path: &Path) -> Result<(), StoreError> {
    let why = match fs::metadata(path) {
        Ok(file) if file.is_dir() => "it is a folder".into(),
        Ok(_) if holds_data(path) => return Ok(()),
        Ok(_) => "the file is empty".into(),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            "the file does not exist; the server creates it when it first starts".into()
        }
        Err(error) => error.to_string(),
    };
    Err(StoreError::File(why))
}

/// Servers that start together take turns. The lock is on a file of its own, whose text also
/// shows that there has been a world here.
pub(super) struct SetUpLock(File);

impl SetUpLock {
    /// Refuses a database that has lost its contents.
    pub(super) fn take(database: &Path) -> Result<Self, StoreError> {
        let folder = database.parent().filter(|folder| *folder != Path::new(""));
        if let Some(folder) = folder.filter(|folder| matches!(folder.try_exists(), Ok(false))) {
            return Err(StoreError::File(format!(
                "the folder {} does not exist",
                folder.display()
            )));
        }
        if database.is_dir() {
            return Err(StoreError::File("it is a folder".into()));
        }
        let path = beside(database, "-lock");
        let failed = |error| StoreError::File(format!("cannot write {}: {error}", path.display()));
        let file = File::options().create(true).truncate(false).write(true).open(&path);
        let file = file.map_err(failed)?;
        FileExt::lock(&file).map_err(failed)?;
        if !holds_data(database) {
            check_may_start_afresh(database)?;
            file.set_len(0).map_err(failed)?;
        }
        Ok(Self(file))
    }

    pub(super) fn note_world(mut self) -> io::Result<()> {
        if self.0.metadata()?.len() == 0 {
            self.0.write_all(b"The database beside this file holds a Zoneline world.\n")?;
        }
        Ok(())
    }
}

fn check_may_start_afresh(database: &Path) -> Result<(), StoreError> {
    let mut companions = COMPANIONS.iter().map(|suffix| beside(database, suffix));
    let file = database.display();
    match (database.exists(), companions.find(|path| holds_data(path))) {
        (true, Some(witness)) => return Err(StoreError::Emptied(witness)),
        (true, None) => tracing::warn!(%file, "the database file is empty, so a new world starts"),
        (false, Some(_)) => {
            tracing::warn!(%file, "the database file has been removed, so a new world starts")
        }
        (false, None) => {}
    }
    Ok(())
}

fn beside(database: &Path, suffix: &str) -> PathBuf {
    let mut name = database.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}
