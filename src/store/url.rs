//! Database URLs. The scheme picks the backend.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

#[derive(Clone, Debug)]
pub(crate) enum DatabaseUrl {
    /// A file's path.
    Sqlite(String),
    #[cfg(feature = "mariadb")]
    Mariadb(String),
    #[cfg(feature = "postgres")]
    Postgres(String),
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
}

impl FromStr for DatabaseUrl {
    type Err = String;

    fn from_str(url: &str) -> Result<Self, String> {
        match url.split_once("://") {
            Some(("sqlite", "" | ":memory:")) => Err("SQLite needs a file: sqlite://PATH".into()),
            Some(("sqlite", path)) => Ok(Self::Sqlite(path.to_owned())),
            #[cfg(feature = "mariadb")]
            Some(("mariadb" | "mysql", rest)) => Ok(Self::Mariadb(format!("mariadb://{rest}"))),
            #[cfg(feature = "postgres")]
            Some(("postgres" | "postgresql", _)) => Ok(Self::Postgres(url.to_owned())),
            other => Err(match other {
                Some(("mariadb" | "mysql", _)) => not_built("MariaDB", "mariadb"),
                Some(("postgres" | "postgresql", _)) => not_built("PostgreSQL", "postgres"),
                _ => "a database URL starts with sqlite://, mariadb://, mysql:// or postgres://"
                    .into(),
            }),
        }
    }
}

fn not_built(database: &str, feature: &str) -> String {
    format!("this build has no {database} support; rebuild it with `--features {feature}`")
}

/// Leaves out the user and the parameters, where a password may be.
impl fmt::Display for DatabaseUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (scheme, url) = match self {
            Self::Sqlite(path) => ("sqlite", path),
            #[cfg(feature = "mariadb")]
            Self::Mariadb(url) => ("mariadb", url),
            #[cfg(feature = "postgres")]
            Self::Postgres(url) => ("postgres", url),
        };
        let Some((_, rest)) = url.split_once("://") else { return write!(f, "{scheme}://{url}") };
        let place = rest.rsplit('@').next().and_then(|place| place.split('?').next());
        write!(f, "{scheme}://{}", place.unwrap_or_default())
    }
}
