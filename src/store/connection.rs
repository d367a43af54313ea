//! One connection type for every backend, and the few places where their SQL differs.

use diesel::connection::SimpleConnection;
use diesel::prelude::*;

use super::{DatabaseUrl, StoreError};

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
    /// Settings for each new connection.
    session: &'static str,
    /// Waits until no other process sets the database up.
    pub(super) setup_lock: Option<&'static str>,
    pub(super) begin_write: &'static str,
    /// Begins a read of one consistent state, which holds up no writer.
    pub(super) begin_snapshot: &'static str,
    pub(super) for_update: &'static str,
    /// What `CAST` calls a 64-bit integer.
    pub(super) big_int: &'static str,
    /// What goes before and after the hex digits of a bytes literal.
    pub(super) bytes_literal: [&'static str; 2],
    /// What goes before and after a list of rows on the right of `IN`, so that it uses an index.
    pub(super) row_list: [&'static str; 2],
}

const SQLITE: Dialect = Dialect {
    session: "PRAGMA busy_timeout = 5000; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;
              PRAGMA cache_size = -16384; PRAGMA journal_size_limit = 67108864",
    setup_lock: None,
    // A plain BEGIN fails at its first write if another writer came in between.
    begin_write: "BEGIN IMMEDIATE",
    begin_snapshot: "BEGIN",
    for_update: "",
    big_int: "INTEGER",
    bytes_literal: ["x'", "'"],
    row_list: ["(SELECT * FROM (VALUES ", "))"],
};

// The idle timeouts free the locks of a connection that was cut without the server noticing.
#[cfg(feature = "mariadb")]
const MARIADB: Dialect = Dialect {
    session: "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED;
              SET SESSION innodb_lock_wait_timeout = 5, idle_write_transaction_timeout = 15",
    setup_lock: Some("DO GET_LOCK(CONCAT('zoneline.', DATABASE()), 600)"),
    begin_write: "BEGIN",
    begin_snapshot: "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; START TRANSACTION READ ONLY",
    for_update: "FOR UPDATE",
    big_int: "SIGNED",
    bytes_literal: ["x'", "'"],
    row_list: ["(", ")"],
};

// Every write goes by key, and a table that churns outgrows its statistics within seconds.
#[cfg(feature = "postgres")]
const POSTGRES: Dialect = Dialect {
    session: "SET lock_timeout = '5s'; SET idle_in_transaction_session_timeout = '15s';
              SET jit = off; SET client_min_messages = error",
    setup_lock: Some("SET lock_timeout = '600s'; SELECT pg_advisory_lock(7777)"),
    begin_write: "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL enable_seqscan = off",
    begin_snapshot: "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
    for_update: "FOR UPDATE",
    big_int: "BIGINT",
    bytes_literal: ["'\\x", "'::bytea"],
    row_list: ["(VALUES ", ")"],
};

impl Db {
    /// The derived `establish` tries each backend in turn and hides why they failed.
    pub(super) fn connect(url: &DatabaseUrl) -> Result<Self, StoreError> {
        let db = match url {
            DatabaseUrl::Sqlite(path) => Connection::establish(path).map(Self::Sqlite),
            #[cfg(feature = "mariadb")]
            DatabaseUrl::Mariadb(url) => Connection::establish(url).map(Self::Mariadb),
            #[cfg(feature = "postgres")]
            DatabaseUrl::Postgres(url) => Connection::establish(url).map(Self::Postgres),
        };
        let mut db =
            db.map_err(|error| StoreError::Connect(error.to_string().trim().to_owned()))?;
        db.batch_execute(db.dialect().session)?;
        Ok(db)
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
