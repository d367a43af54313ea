//! The server's own settings, and reading them from the disk along with the world.

mod accounts;
mod bake_cache;
mod cluster;
mod config;
mod database;
mod files;
mod limits;
mod schema;
mod tables;
mod templates;

pub(crate) use accounts::JwtSettings;
pub(crate) use cluster::ClusterSettings;
pub(crate) use config::Config;
pub(crate) use database::DatabaseSettings;
pub(crate) use files::{Disk, WORLD_FILE};
pub(crate) use limits::Limits;
pub(crate) use schema::world_schema;
pub(crate) use tables::{JournalSettings, Settings, TlsSettings, WebhookSettings};
pub(crate) use templates::{Template, demo_files};
