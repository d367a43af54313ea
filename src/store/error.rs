//! Why a database cannot be used.

use std::path::PathBuf;

use zoneline_model::{ErrorCode, Refusal, TemplateId};

/// Why a database cannot be opened or read.
#[derive(Debug, thiserror::Error)]
pub(crate) enum StoreError {
    #[error("cannot connect: {0}")]
    Connect(String),
    /// It may help to wait.
    #[error("{0}")]
    NotUp(String),
    #[error("the server does not answer")]
    Silent,
    #[error("{0}")]
    File(String),
    #[error(
        "the file is empty, but {} shows that it held a world; restore a backup, or remove the \
         file to start a new world",
        .0.display()
    )]
    Emptied(PathBuf),
    #[error(transparent)]
    Query(#[from] diesel::result::Error),
    #[error("a migration failed: {0}")]
    Migration(Box<dyn std::error::Error + Send + Sync>),
    #[error("it is not a Zoneline database: {0}")]
    NotZoneline(diesel::result::Error),
    #[error("it is newer than this build, which lacks migration {0}; upgrade zoneline")]
    Newer(String),
    #[error("it is older than this build; start the server on it once to upgrade it")]
    Older,
    #[error("players own items of template {0}, which items.csv no longer has; put its row back")]
    TemplateInUse(TemplateId),
    #[error("no character is named `{0}`")]
    NoSuchCharacter(String),
    #[error("`backup` copies SQLite files; use mariadb-dump or pg_dump for a database server")]
    BackupNeedsSqlite,
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("a database thread panicked")]
    Panic,
}

impl From<StoreError> for Refusal {
    fn from(error: StoreError) -> Self {
        let code = match error {
            StoreError::TemplateInUse(_) => ErrorCode::InvalidArgument,
            StoreError::Panic => ErrorCode::Internal,
            _ => ErrorCode::Busy,
        };
        Self::new(code, error.to_string())
    }
}

impl From<diesel::ConnectionError> for StoreError {
    fn from(error: diesel::ConnectionError) -> Self {
        Self::Connect(error.to_string().split_whitespace().collect::<Vec<_>>().join(" "))
    }
}
