//! Database URLs. The scheme picks the backend.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use super::server_url::{ServerUrl, Vendor};

#[derive(Clone)]
pub(crate) enum DatabaseUrl {
    /// A file's path.
    Sqlite(String),
    Server(ServerUrl),
}

impl DatabaseUrl {
    /// Takes a relative SQLite path to start at `folder`.
    pub(crate) fn relative_to(self, folder: &Path) -> Self {
        match &self {
            Self::Sqlite(path) if Path::new(path).is_relative() => {
                Self::Sqlite(folder.join(path).display().to_string())
            }
            _ => self,
        }
    }

    /// SQLite's.
    pub(crate) fn file(&self) -> Option<&Path> {
        match self {
            Self::Sqlite(path) => Some(Path::new(path)),
            Self::Server(_) => None,
        }
    }
}

impl FromStr for DatabaseUrl {
    type Err = String;

    fn from_str(url: &str) -> Result<Self, String> {
        let (scheme, rest) = url.split_once("://").unwrap_or_default();
        match (scheme.to_ascii_lowercase().as_str(), rest) {
            ("sqlite", "" | ":memory:") => Err("SQLite needs a file: sqlite://PATH".into()),
            ("sqlite", path) if path.starts_with("file:") => {
                Err("sqlite:// takes a plain path, without `file:`".into())
            }
            ("sqlite", path) => Ok(Self::Sqlite(path.to_owned())),
            ("mariadb" | "mysql", _) if !cfg!(feature = "mariadb") => {
                Err(not_built("MariaDB", "mariadb"))
            }
            ("postgres" | "postgresql", _) if !cfg!(feature = "postgres") => {
                Err(not_built("PostgreSQL", "postgres"))
            }
            ("mariadb" | "mysql", _) => ServerUrl::parse(Vendor::Mariadb, rest).map(Self::Server),
            ("postgres" | "postgresql", _) => {
                ServerUrl::parse(Vendor::Postgres, rest).map(Self::Server)
            }
            _ => {
                Err("a database URL starts with sqlite://, mariadb://, mysql:// or postgres://"
                    .into())
            }
        }
    }
}

fn not_built(database: &str, feature: &str) -> String {
    format!("this build has no {database} support; rebuild it with `--features {feature}`")
}

impl fmt::Display for DatabaseUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sqlite(path) => write!(f, "sqlite://{path}"),
            Self::Server(url) => url.fmt(f),
        }
    }
}
