//! Connecting to MariaDB, and reading its errors.

use diesel::connection::SimpleConnection;
use diesel::dsl::sql;
use diesel::prelude::*;
use diesel::sql_types::{BigInt, Nullable, Text};

use super::StoreError;
use super::server_url::ServerUrl;

/// The last three free the locks of a client that has vanished. A transaction that has locked rows
/// and written none is not a "write transaction", so that timeout alone would not do.
const SESSION: &str = "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED;
    SET SESSION autocommit = 1, innodb_lock_wait_timeout = 5, idle_write_transaction_timeout = 15,
        idle_transaction_timeout = 15, net_write_timeout = 15";

const READ_ONLY: [i64; 5] = [1036, 1290, 1792, 1836, 1874];
const FULL_OR_FAILING: [i64; 6] = [3, 1021, 1026, 1030, 1114, 1180];
const DAMAGED: [i64; 5] = [1034, 1194, 1195, 1712, 1877];

pub(super) fn connect(url: &ServerUrl) -> Result<MariadbConnection, StoreError> {
    #[derive(QueryableByName)]
    struct Status {
        #[diesel(sql_type = Text, column_name = "Value")]
        value: String,
    }
    let established = MariadbConnection::establish(&url.for_driver("")).map_err(StoreError::from);
    let mut connection = match (established, url.demand_for_tls()) {
        (Err(StoreError::Connect(cause)), Some(option)) => {
            return Err(StoreError::Connect(format!("{cause} (`{option}` asks for TLS)")));
        }
        (established, _) => established?,
    };
    // Some builds of the driver fall back to clear text, whatever they were asked.
    if let Some(option) = url.demand_for_tls() {
        let cipher = diesel::sql_query("SHOW SESSION STATUS LIKE 'Ssl_cipher'");
        if cipher.get_result::<Status>(&mut connection)?.value.is_empty() {
            let cause = format!("`{option}` asks for TLS, which the server does not offer");
            return Err(StoreError::Connect(cause));
        }
    }
    connection.batch_execute(SESSION)?;
    Ok(connection)
}

/// diesel gives only the SQLSTATE, which most of these share with a lock's timeout.
pub(super) fn last_error_blames_storage(connection: &mut MariadbConnection) -> bool {
    let number = connection
        .batch_execute("SET @number = NULL; GET DIAGNOSTICS CONDITION 1 @number = MYSQL_ERRNO")
        .and_then(|()| {
            let number = sql::<Nullable<BigInt>>("CAST(@number AS SIGNED)");
            diesel::select(number).get_result::<Option<i64>>(connection)
        });
    let mut known = READ_ONLY.iter().chain(&FULL_OR_FAILING).chain(&DAMAGED);
    known.any(|&known| number == Ok(Some(known)))
}
