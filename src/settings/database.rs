//! The `[database]` of `world.toml`.

use std::path::PathBuf;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use zoneline_content::Within;

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct DatabaseSettings {
    /// `sqlite://PATH`, `mariadb://...` or `postgres://...`.
    pub(crate) url: String,
    /// Threads, each with a connection. SQLite has one, whatever this says.
    #[serde(with = "Within::<u32, 1, 64>")]
    pub(crate) workers: u32,
    /// Jobs that may wait. Further ones are answered "busy".
    #[serde(with = "Within::<u32, 1, 1_000_000>")]
    pub(crate) queue: u32,
    /// The most jobs in one commit.
    #[serde(with = "Within::<u32, 1, 1024>")]
    pub(crate) batch: u32,
    /// After this a request is answered "busy" or "outcome unknown".
    #[serde(with = "Within::<u32, 10, 60_000>")]
    pub(crate) timeout_ms: u32,
    /// While jobs take longer than this, players' item requests are answered "busy" early. 0 is never.
    #[serde(with = "Within::<u32, 0, 60_000>")]
    pub(crate) busy_ms: u32,
    /// How often position, health and progress are saved, if they changed.
    #[serde(with = "Within::<f64, 0, 86_400>")]
    pub(crate) save_seconds: f64,
    /// How long ledger entries are kept. 0 is for ever.
    #[serde(with = "Within::<f64, 0, 36_500>")]
    pub(crate) ledger_days: f64,
    /// How long a retried request is recognised. 0 is for ever.
    #[serde(with = "Within::<f64, 0, 36_500>")]
    pub(crate) request_id_days: f64,
    /// Where a SQLite database is backed up on a schedule. Without it, it is not.
    pub(crate) backup_folder: Option<PathBuf>,
    /// The time between two backups. 0 makes none.
    #[serde(with = "Within::<f64, 0, 8760>")]
    pub(crate) backup_hours: f64,
    /// How many backups stay in the folder. Older ones are removed.
    #[serde(with = "Within::<u32, 1, 10_000>")]
    pub(crate) backups_kept: u32,
}

impl Default for DatabaseSettings {
    fn default() -> Self {
        Self {
            url: "sqlite://zoneline.db".into(),
            workers: 2,
            queue: 4096,
            batch: 256,
            timeout_ms: 3000,
            busy_ms: 30,
            save_seconds: 30.0,
            ledger_days: 0.0,
            request_id_days: 30.0,
            backup_folder: None,
            backup_hours: 24.0,
            backups_kept: 7,
        }
    }
}

impl DatabaseSettings {
    pub(crate) fn timeout(&self) -> Duration {
        Duration::from_millis(self.timeout_ms.into())
    }
}
