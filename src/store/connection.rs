//! One connection type for every backend, and the few places where their SQL differs.

use diesel::connection::SimpleConnection;
use diesel::prelude::*;
use diesel::result::{DatabaseErrorKind, Error};

use super::{DatabaseUrl, StoreError, sqlite_file};

/// Keeps the widest insert under every backend's limit on bound values.
pub(super) const ROWS_A_STATEMENT: usize = 1000;

#[derive(diesel::MultiConnection)]
pub(super) enum Db {
    Sqlite(diesel::SqliteConnection),
    #[cfg(feature = "mariadb")]
    Mariadb(diesel::MariadbConnection),
    #[cfg(feature = "postgres")]
    Postgres(diesel::PgConnection),
}

/// Compiles one statement for each backend, for what `MultiConnection` cannot express.
macro_rules! on_backend {
    ($db:expr, |$connection:ident| $body:expr) => {
        match $db {
            Db::Sqlite($connection) => $body,
            #[cfg(feature = "mariadb")]
            Db::Mariadb($connection) => $body,
            #[cfg(feature = "postgres")]
            Db::Postgres($connection) => $body,
        }
    };
}

/// Inserts a slice of rows in as few statements as possible.
macro_rules! insert_all {
    ($db:expr, $table:expr, $rows:expr) => {
        $rows.chunks($crate::store::connection::ROWS_A_STATEMENT).try_for_each(|rows| {
            $crate::store::connection::on_backend!(&mut *$db, |connection| {
                diesel::insert_into($table).values(rows).execute(connection).map(drop)
            })
        })
    };
}

pub(super) use {insert_all, on_backend};

/// The words in which the backends differ.
pub(super) struct Dialect {
    pub(super) begin_write: &'static str,
    /// Begins a read of one consistent state, which holds up no writer.
    pub(super) begin_snapshot: &'static str,
    /// Within a snapshot, has the server end a statement after a minute.
    pub(super) limit_scans: Option<&'static str>,
    /// Within a snapshot, keeps the planner to the indexes, and ends a statement after five seconds.
    pub(super) limit_lookups: Option<&'static str>,
    pub(super) for_update: &'static str,
    /// What `CAST` calls a 64-bit integer.
    pub(super) big_int: &'static str,
    /// What goes before and after the hex digits of a bytes literal.
    pub(super) bytes_literal: [&'static str; 2],
    /// What goes before and after a list of rows on the right of `IN`, so that it uses an index.
    pub(super) row_list: [&'static str; 2],
}

const SQLITE: Dialect = Dialect {
    // A plain BEGIN fails at its first write if another writer came in between.
    begin_write: "BEGIN IMMEDIATE",
    begin_snapshot: "BEGIN",
    limit_scans: None,
    limit_lookups: None,
    for_update: "",
    big_int: "INTEGER",
    bytes_literal: ["x'", "'"],
    row_list: ["(SELECT * FROM (VALUES ", "))"],
};

#[cfg(feature = "mariadb")]
const MARIADB: Dialect = Dialect {
    begin_write: "BEGIN",
    begin_snapshot: "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; START TRANSACTION READ ONLY",
    limit_scans: Some("SET SESSION max_statement_time = 60"),
    limit_lookups: Some("SET SESSION max_statement_time = 5"),
    for_update: "FOR UPDATE",
    big_int: "SIGNED",
    bytes_literal: ["x'", "'"],
    row_list: ["(", ")"],
};

// Settings last for one transaction, since a pooler may give the next another connection. The idle
// timeout frees the locks of a client that has vanished. Every write goes by key, and a table that
// churns outgrows its statistics within seconds.
#[cfg(feature = "postgres")]
const POSTGRES: Dialect = Dialect {
    begin_write: "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = '5s';
                  SET LOCAL idle_in_transaction_session_timeout = '15s'; SET LOCAL jit = off;
                  SET LOCAL enable_seqscan = off",
    begin_snapshot:
        "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL lock_timeout = '5s';
                     SET LOCAL idle_in_transaction_session_timeout = '15s'; SET LOCAL jit = off",
    limit_scans: Some("SET LOCAL statement_timeout = '60s'"),
    limit_lookups: Some(
        "SET LOCAL statement_timeout = '5s'; SET LOCAL enable_seqscan = off; SET LOCAL enable_sort = off",
    ),
    for_update: "FOR UPDATE",
    big_int: "BIGINT",
    bytes_literal: ["'\\x", "'::bytea"],
    row_list: ["(VALUES ", ")"],
};

impl Db {
    /// The derived `establish` tries each backend in turn and hides why they failed.
    pub(super) fn connect(url: &DatabaseUrl) -> Result<Self, StoreError> {
        match url {
            DatabaseUrl::Sqlite(path) => {
                sqlite_file::check_is_there(path.as_ref())?;
                Self::open_or_create(path)
            }
            #[cfg(feature = "mariadb")]
            DatabaseUrl::Server(url) if url.vendor == super::server_url::Vendor::Mariadb => {
                super::mariadb::connect(url).map(Self::Mariadb)
            }
            #[cfg(feature = "postgres")]
            DatabaseUrl::Server(url) if url.vendor == super::server_url::Vendor::Postgres => {
                super::postgres::connect(url).map(Self::Postgres)
            }
            DatabaseUrl::Server(_) => {
                Err(StoreError::Connect("this build lacks its driver".into()))
            }
        }
    }

    pub(super) fn open_or_create(path: &str) -> Result<Self, StoreError> {
        let mut db = Self::Sqlite(Connection::establish(path)?);
        // Without secure_delete, an erased name would stay in the file's free pages.
        db.batch_execute(
            "PRAGMA busy_timeout = 5000; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;
             PRAGMA cache_size = -16384; PRAGMA journal_size_limit = 67108864;
             PRAGMA secure_delete = ON",
        )?;
        Ok(db)
    }

    /// Whether this connection's last error says that the database is full, damaged or read-only.
    pub(super) fn blames_storage(&mut self, error: &Error) -> bool {
        let Error::DatabaseError(kind, _) = error else { return false };
        match self {
            // diesel passes on only the codes of broken constraints, so any other may be meant.
            Self::Sqlite(_) => !matches!(
                kind,
                DatabaseErrorKind::UniqueViolation
                    | DatabaseErrorKind::ForeignKeyViolation
                    | DatabaseErrorKind::NotNullViolation
                    | DatabaseErrorKind::CheckViolation
            ),
            #[cfg(feature = "mariadb")]
            Self::Mariadb(connection) => super::mariadb::last_error_blames_storage(connection),
            #[cfg(feature = "postgres")]
            Self::Postgres(_) => super::postgres::blames_storage(error),
        }
    }

    pub(super) fn dialect(&self) -> &'static Dialect {
        match self {
            Self::Sqlite(_) => &SQLITE,
            #[cfg(feature = "mariadb")]
            Self::Mariadb(_) => &MARIADB,
            #[cfg(feature = "postgres")]
            Self::Postgres(_) => &POSTGRES,
        }
    }
}

/// Numbers joined for an `IN` list.
pub(super) fn id_list(ids: impl IntoIterator<Item = u64>) -> String {
    ids.into_iter().map(|id| id.cast_signed().to_string()).collect::<Vec<_>>().join(",")
}
