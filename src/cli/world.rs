//! Finding the world and the database that a command is about.

use std::path::{Path, PathBuf};

use anyhow::anyhow;
use clap::Args;
use zoneline_content::Problems;

use crate::settings::{Config, Settings, WORLD_FILE};
use crate::setup::Setup;
use crate::store::DatabaseUrl;

#[derive(Args)]
pub(super) struct WorldArguments {
    /// A world.toml, or its folder [default: the built-in demo world]
    #[arg(long, value_name = "FILE")]
    pub(super) config: Option<PathBuf>,
    /// sqlite://PATH, mariadb://... or postgres://... [default: the world's database.url]
    #[arg(long, value_name = "URL", env = "ZONELINE_DATABASE_URL", hide_env_values = true)]
    pub(super) database: Option<String>,
}

impl WorldArguments {
    /// What the world's paths are relative to.
    pub(super) fn folder(&self) -> PathBuf {
        let file = self.config.as_deref().map(world_file);
        file.map(|file| file.with_file_name("")).unwrap_or_default()
    }

    pub(super) fn database(&self, settings: &Settings) -> anyhow::Result<DatabaseUrl> {
        let url = match &self.database {
            Some(url) => url.parse(),
            None => settings
                .database
                .url
                .parse()
                .map(|url: DatabaseUrl| url.relative_to(&self.folder())),
        };
        let setting = match self.database {
            Some(_) => "--database or ZONELINE_DATABASE_URL",
            None => "database.url",
        };
        url.map_err(|message| anyhow!("{setting}: {message}"))
    }

    pub(super) fn database_alone(&self, setup: &Setup) -> anyhow::Result<DatabaseUrl> {
        self.database(&load_world(self.config.as_deref(), setup)?.settings)
    }
}

/// `config` is a `world.toml` or its folder, or `None` for the demo.
pub(super) fn load_world(config: Option<&Path>, setup: &Setup) -> Result<Config, Problems> {
    Config::load(config.map(world_file).as_deref(), &setup.0.vocabulary())
}

pub(super) fn world_file(path: &Path) -> PathBuf {
    if path.is_dir() { path.join(WORLD_FILE) } else { path.to_owned() }
}
