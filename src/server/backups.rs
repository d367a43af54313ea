//! SQLite backups on a schedule. The files' names are the schedule's only memory.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use tokio::time::{Instant, sleep};

use crate::process::Services;
use crate::settings::DatabaseSettings;
use crate::store::{DatabaseUrl, StoreError, back_up, on_own_thread};

/// Also the least time between two backups, whose names count in seconds.
const LOOK_INTERVAL: Duration = Duration::from_secs(1);
const MAX_RETRY_PAUSE: Duration = Duration::from_secs(300);

/// The scheduled backups of one database, such as `world-20260131T040000Z.db` of `world.db`.
#[derive(Clone, PartialEq)]
pub(super) struct Backups {
    folder: PathBuf,
    prefix: String,
}

impl Backups {
    pub(super) fn of(url: &DatabaseUrl, settings: &DatabaseSettings, world: &Path) -> Option<Self> {
        let stem = url.file().and_then(Path::file_stem).unwrap_or_default().to_string_lossy();
        Some(Self {
            folder: world.join(settings.backup_folder.as_ref()?),
            prefix: format!("{stem}-"),
        })
    }

    /// The oldest first. Whatever else is in the folder is left alone.
    pub(super) fn list(&self) -> io::Result<Vec<(SystemTime, PathBuf)>> {
        let mut found = Vec::new();
        for entry in self.folder.read_dir()? {
            let entry = entry?;
            let made = entry.file_name().to_str().and_then(|name| self.time_of(name));
            found.extend(made.map(|made| (made, entry.path())));
        }
        found.sort();
        Ok(found)
    }

    fn name_at(&self, time: SystemTime) -> String {
        let stamp = humantime::format_rfc3339_seconds(time).to_string().replace(['-', ':'], "");
        format!("{}{stamp}.db", self.prefix)
    }

    fn time_of(&self, name: &str) -> Option<SystemTime> {
        let stamp = name.strip_prefix(&self.prefix).filter(|stamp| stamp.is_ascii())?;
        let mut text = stamp.get(..16)?.to_owned();
        for (at, mark) in [(13, ':'), (11, ':'), (6, '-'), (4, '-')] {
            text.insert(at, mark);
        }
        humantime::parse_rfc3339(&text).ok().filter(|&time| self.name_at(time) == name)
    }

    /// Makes a backup unless there is a recent one. Returns when the newest was made.
    fn bring_up_to_date(
        &self,
        url: &DatabaseUrl,
        (interval, kept): (Duration, u32),
    ) -> Result<SystemTime, StoreError> {
        std::fs::create_dir_all(&self.folder)?;
        let (earlier, now) = (self.list()?, SystemTime::now());
        // One that is dated in the future, by a clock that was wrong, holds nothing up.
        let is_recent =
            |made: &SystemTime| now.duration_since(*made).is_ok_and(|age| age < interval);
        if let Some(made) = earlier.iter().map(|&(made, _)| made).rfind(is_recent) {
            return Ok(made);
        }
        let file = self.folder.join(self.name_at(now));
        match back_up(url, &file) {
            // Another server on the same file was quicker.
            Err(_) if file.exists() => return Ok(now),
            made => made?,
        }
        tracing::info!(file = %file.display(), "a backup is made");
        for (_, old) in earlier.iter().rev().skip(kept as usize - 1) {
            match std::fs::remove_file(old) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error.into()),
                _ => {}
            }
        }
        Ok(now)
    }
}

/// Follows the settings through reloads.
pub(super) async fn keep_to_schedule(services: Arc<Services>, world: PathBuf) {
    let (url, health) = (services.store.url(), &services.store.health);
    let (mut last_plan, mut due) = (None, Instant::now());
    loop {
        let settings = services.settings().database.clone();
        let interval = Duration::from_secs_f64(settings.backup_hours * 3600.0);
        let backups = Backups::of(url, &settings, &world).filter(|_| !interval.is_zero());
        let plan = backups.map(|backups| (backups, interval.max(LOOK_INTERVAL)));
        let is_new = std::mem::replace(&mut last_plan, plan.clone()) != plan;
        if let Some((backups, interval)) = plan.filter(|_| is_new || due <= Instant::now()) {
            let (url, folder) = (url.clone(), backups.folder.display().to_string());
            let work = move || backups.bring_up_to_date(&url, (interval, settings.backups_kept));
            let pause = match on_own_thread("db-backup", work).await {
                Ok(made) => {
                    let since_1970 = made.duration_since(UNIX_EPOCH).unwrap_or_default();
                    health.last_backup.set(since_1970.as_secs().cast_signed());
                    interval.saturating_sub(made.elapsed().unwrap_or_default())
                }
                Err(cause) => {
                    tracing::warn!(folder, %cause, "the backup into database.backup_folder failed");
                    health.backup_failures.inc();
                    interval.min(MAX_RETRY_PAUSE)
                }
            };
            due = Instant::now() + pause;
        }
        sleep(LOOK_INTERVAL).await;
    }
}
