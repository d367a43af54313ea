//! The `[database]` of `world.toml`.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use zoneline_content::Within;

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct DatabaseSettings {
    /// `sqlite://PATH`, `mariadb://...` or `postgres://...`.
    pub(crate) url: String,
    /// Threads, each with a connection. On SQLite they take turns.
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
    /// How often position, health and progress are saved, if they changed.
    #[serde(with = "Within::<f64, 0, 86_400>")]
    pub(crate) save_seconds: f64,
    /// How long ledger entries are kept. 0 is for ever.
    #[serde(with = "Within::<f64, 0, 36_500>")]
    pub(crate) ledger_days: f64,
    /// How long a retried request is recognised. 0 is for ever.
    #[serde(with = "Within::<f64, 0, 36_500>")]
    pub(crate) request_id_days: f64,
}

impl Default for DatabaseSettings {
    fn default() -> Self {
        Self {
            url: "sqlite://zoneline.db".into(),
            workers: 2,
            queue: 4096,
            batch: 256,
            timeout_ms: 3000,
            save_seconds: 30.0,
            ledger_days: 0.0,
            request_id_days: 30.0,
        }
    }
}

impl DatabaseSettings {
    pub(crate) fn timeout(&self) -> Duration {
        Duration::from_millis(self.timeout_ms.into())
    }
}
