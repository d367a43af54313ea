//! Why a database cannot be used.

use zoneline_model::{ErrorCode, Refusal, TemplateId};

/// Why a database cannot be opened or read.
#[derive(Debug, thiserror::Error)]
pub(crate) enum StoreError {
    #[error("cannot connect: {0}")]
    Connect(String),
    #[error("{0}")]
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
    #[error("cannot start a worker thread: {0}")]
    Thread(#[from] std::io::Error),
}

impl From<StoreError> for Refusal {
    fn from(error: StoreError) -> Self {
        let code = match error {
            StoreError::TemplateInUse(_) => ErrorCode::InvalidArgument,
            _ => ErrorCode::Busy,
        };
        Self::new(code, error.to_string())
    }
}
