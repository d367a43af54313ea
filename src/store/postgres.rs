//! Connecting to PostgreSQL, directly or through a pooler, and reading its errors.

use diesel::connection::{CacheSize, SimpleConnection};
use diesel::prelude::*;
use diesel::result::Error;
use diesel::sql_types::Text;

use super::StoreError;
use super::server_url::ServerUrl;

/// These let the kernel close a dead link, so that the thread which was left with it ends.
const DEFAULTS: &str = "connect_timeout=5 keepalives_idle=10 keepalives_interval=5 \
     keepalives_count=3 tcp_user_timeout=25000";

pub(super) fn connect(url: &ServerUrl) -> Result<PgConnection, StoreError> {
    let name = format!("zoneline-{:08x}", rand::random::<u32>());
    let url = url.for_driver(&format!("{DEFAULTS} fallback_application_name={name}"));
    let mut connection = PgConnection::establish(&url)?;
    // A pooler opened its connections before it knew this name, and can only SET it on them.
    let own_session = diesel::sql_query(
        "SELECT FROM pg_settings WHERE name = 'application_name' AND source = 'client' AND setting = $1",
    );
    if own_session.bind::<Text, _>(name).execute(&mut connection)? == 1 {
        // Frees the locks of a client that vanishes while it is being sent rows.
        connection.batch_execute("SET tcp_user_timeout = '15s'")?;
    } else {
        // On a connection that others use too, a statement's name may stand for another statement.
        connection.set_prepared_statement_cache_size(CacheSize::Disabled);
    }
    Ok(connection)
}

pub(super) fn blames_storage(error: &Error) -> bool {
    const READ_ONLY_FULL_OR_DAMAGED: [&str; 5] = ["25006", "53100", "58030", "XX001", "XX002"];
    let Error::DatabaseError(_, details) = error else { return false };
    details.sqlstate().is_some_and(|code| READ_ONLY_FULL_OR_DAMAGED.contains(&code.as_str()))
}
