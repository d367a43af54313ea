//! Copies of a SQLite database, which are whole or absent.

use std::fs::{self, File};
use std::path::{Path, absolute};

use diesel::prelude::*;
use diesel::sql_types::Text;
use fs4::FileExt;
use tempfile::{Builder, NamedTempFile};

use super::connection::Db;
use super::{DatabaseUrl, StoreError, setup};

/// Of the folder in which a copy grows. Whoever makes the copy holds the `LOCK` in there.
const UNFINISHED: &str = ".zoneline-backup-";
const LOCK: &str = "lock";

/// Copies the database, as of one moment, to a new file that only its owner can read. It may be of
/// any release, since the time for a backup is before an upgrade.
pub(crate) fn back_up(url: &DatabaseUrl, target: &Path) -> Result<(), StoreError> {
    url.file().ok_or(StoreError::BackupNeedsSqlite)?;
    let db = &mut Db::connect(url)?;
    setup::applied_migrations(db)?;
    let target = absolute(target)?;
    let folder = target.parent().unwrap_or(&target);
    let failed =
        |error| StoreError::File(format!("cannot write into {}: {error}", folder.display()));
    remove_abandoned_copies(folder).map_err(failed)?;

    let workplace = Builder::new().prefix(UNFINISHED).tempdir_in(folder).map_err(failed)?;
    let lock = NamedTempFile::new_in(&workplace).map_err(failed)?;
    FileExt::lock(lock.as_file())?;
    let _lock = lock.persist(workplace.path().join(LOCK)).map_err(|failure| failure.error)?;
    // It is made with mode 0600, and SQLite takes a file that is empty.
    let copy = NamedTempFile::new_in(&workplace).map_err(failed)?;
    let path = copy.path().to_str().ok_or(StoreError::File("the path is not UTF-8".into()))?;
    diesel::sql_query("VACUUM INTO ?").bind::<Text, _>(path).execute(db)?;
    copy.as_file().sync_all().map_err(failed)?;
    copy.persist_noclobber(&target).map_err(|failure| failure.error)?;
    #[cfg(unix)]
    File::open(folder)?.sync_all()?;
    Ok(())
}

/// What backups that were killed have left.
fn remove_abandoned_copies(folder: &Path) -> std::io::Result<()> {
    for entry in fs::read_dir(folder)?.flatten() {
        let is_free = |lock: File| FileExt::try_lock(&lock).is_ok();
        if entry.file_name().to_string_lossy().starts_with(UNFINISHED)
            && File::options().write(true).open(entry.path().join(LOCK)).is_ok_and(is_free)
        {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
    Ok(())
}
