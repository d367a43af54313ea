//! The database, from a server's start to its chores.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail, ensure};

use super::backups::{self, Backups};
use crate::clock::now_ms;
use crate::cluster::{self, Membership};
use crate::process::Services;
use crate::settings::{Config, DatabaseSettings};
use crate::store::{self, DatabaseUrl, Opened, Store, StoreError};
use crate::waiting::Waiting;

const UPKEEP_INTERVAL: Duration = Duration::from_secs(60);

/// Waits for a database server, and for NATS, that is not up yet.
pub(super) async fn open(
    database: &DatabaseUrl,
    config: &Config,
    membership: Option<&Membership>,
    folder: &Path,
) -> anyhow::Result<Opened> {
    ensure!(
        membership.is_none() || database.file().is_none(),
        "a cluster needs MariaDB or PostgreSQL: nodes hand players over through a database \
         that they share, and a SQLite file belongs to one machine"
    );
    let cannot_use = || {
        format!(
            "cannot use the database {database} (from --database, ZONELINE_DATABASE_URL or \
             database.url)"
        )
    };
    check_backups(database, &config.settings.database, folder).with_context(cannot_use)?;
    if let DatabaseUrl::Server(url) = database {
        for option in &url.ignored {
            tracing::warn!(option, "an option of the database's URL has no effect");
        }
    }
    if let Some(membership) = membership {
        cluster::check_release(membership, &config.settings.cluster, folder).await?;
    }
    let mut waiting = Waiting::default();
    let opened = loop {
        let (url, Config { settings, content }) = (database.clone(), config.clone());
        let open = move || Store::open(&url, &settings.database, content.catalog.clone(), now_ms);
        match store::on_own_thread("db-open", open).await {
            Err(StoreError::NotUp(cause)) => {
                waiting.pause(format!("the database {database}"), cause).await
            }
            opened => break opened.with_context(cannot_use)?,
        }
    };
    tracing::info!(%database, "database ready");
    Ok(opened)
}

fn check_backups(
    url: &DatabaseUrl,
    settings: &DatabaseSettings,
    world: &Path,
) -> anyhow::Result<()> {
    let Some(backups) = Backups::of(url, settings, world) else {
        let default = DatabaseSettings::default();
        if (settings.backup_hours, settings.backups_kept)
            != (default.backup_hours, default.backups_kept)
        {
            tracing::warn!("no backups are made without database.backup_folder");
        }
        return Ok(());
    };
    let Some(file) = url.file() else {
        bail!("database.backup_folder is for SQLite; use mariadb-dump or pg_dump for a server");
    };
    // The backups of a new world would push the old one's out.
    if !store::holds_data(file)
        && let Some((_, newest)) = backups.list().unwrap_or_default().pop()
    {
        bail!(
            "the file is missing or empty, but {} shows that it held a world; restore that backup, \
             or move the backups out of database.backup_folder to start a new world",
            newest.display()
        );
    }
    Ok(())
}

pub(super) async fn keep_up(services: Arc<Services>, folder: PathBuf) {
    let backups = backups::keep_to_schedule(services.clone(), folder);
    tokio::join!(prune(&services), services.store.watch_integrity(), backups);
}

async fn prune(services: &Services) {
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
