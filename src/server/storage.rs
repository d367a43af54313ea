//! The database, from a server's start to its chores.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{anyhow, ensure};

use crate::clock::now_ms;
use crate::cluster::Membership;
use crate::process::Services;
use crate::settings::Config;
use crate::store::{DatabaseUrl, Opened, Store};

const UPKEEP_INTERVAL: Duration = Duration::from_secs(60);

pub(super) async fn open(
    database: &DatabaseUrl,
    config: &Config,
    membership: Option<&Membership>,
    _folder: &Path,
) -> anyhow::Result<Opened> {
    ensure!(
        membership.is_none() || !matches!(database, DatabaseUrl::Sqlite(_)),
        "a cluster needs MariaDB or PostgreSQL: nodes hand players over through a database \
         that they share, and a SQLite file belongs to one machine"
    );
    let opened =
        Store::open(database, &config.settings.database, config.content.catalog.clone(), now_ms)
            .map_err(|error| anyhow!("cannot use the database {database}: {error}"))?;
    tracing::info!(%database, "database ready");
    Ok(opened)
}

pub(super) async fn keep_up(services: Arc<Services>, _folder: PathBuf) {
    loop {
        let settings = services.settings().database.clone();
        if let Err(cause) =
            services.store.keep_up(settings.ledger_days, settings.request_id_days).await
        {
            tracing::warn!(%cause, "pruning is put off");
        }
        tokio::time::sleep(UPKEEP_INTERVAL).await;
    }
}
