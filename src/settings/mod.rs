//! The server's own settings, and reading them from the disk along with the world.

mod config;
mod files;
mod limits;
mod schema;
mod tables;

pub(crate) use config::Config;
pub(crate) use files::{Disk, WORLD_FILE, write_demo};
pub(crate) use limits::Limits;
pub(crate) use schema::world_schema;
pub(crate) use tables::{
    ClusterSettings, DatabaseSettings, JournalSettings, JwtSettings, Settings, TlsSettings,
};
