//! A database after a month of play.

use std::time::UNIX_EPOCH;

use crate::harness::*;

on_every_database!(
    d13_old_requests_are_packed_and_still_known,
    d13_a_trace_reads_its_own_entries_and_not_the_ledger,
);

async fn d13_old_requests_are_packed_and_still_known(backend: Backend) {
    let mut server = Server::on(backend, "").await;
    let ann = server.player("Ann").await;
    let (drink, split) = (using(&ann, 0), moving(&ann, 1, 9, 2));
    ann.operate(drink.clone()).await.unwrap();
    let grant = ["grant", "Ann", "money", "5", "--key", "old"];
    server.process.order(&grant).await;
    let mut sql = server.sql();
    let age = async |server: &mut Server, sql: &mut Sql, statement, packed| {
        sql.run(statement);
        server.crash_and_restart().await;
        eventually("the chore is done", async || sql.count("old_requests") == packed).await;
        assert_eq!(server.process.order(&grant).await["duplicate"], true);
        server.player("Ann").await
    };

    let ann = age(
        &mut server,
        &mut sql,
        "UPDATE inventory_operations SET created_at = created_at - 7200000",
        1,
    )
    .await;
    assert_eq!(sql.count("inventory_operations"), 1, "a grant's key is kept whole");
    let passed = sql.number("value", "counters WHERE name = 'last_aged_request'");
    assert_eq!(
        passed,
        sql.number("MAX(operation_id)", "inventory_operations"),
        "and is not read again"
    );
    let again = ann.operate(drink.clone()).await.unwrap();
    assert!(again.duplicate && item_at(&ann, 0).quantity == 9);
    let client_request_id = drink.client_request_id.clone();
    assert_eq!(
        refusal(&ann, CInventoryMoveReq { client_request_id, ..split }).await,
        ErrorCode::RequestIdReused
    );

    let ann = age(&mut server, &mut sql, "UPDATE old_requests SET hour = hour - 31 * 24", 0).await;
    assert_eq!(refusal(&ann, drink).await, ErrorCode::RevisionMismatch);
}

async fn d13_a_trace_reads_its_own_entries_and_not_the_ledger(backend: Backend) {
    let server = Server::on(backend, "").await;
    let sword = id_at(&server.player("Ann").await, 2).to_string();
    let (mut sql, now_ms) = (server.sql(), UNIX_EPOCH.elapsed().unwrap().as_millis());
    // Each round doubles the ledger, with entries of strangers.
    for _ in 0..14 {
        sql.run(&format!(
            "INSERT INTO ledger (kind, character_id, item_instance_id, template_id, delta, reason, created_at)
             SELECT kind, entry_id + 100, entry_id + 100000, template_id, 0, reason, {now_ms} FROM ledger"
        ));
    }
    sql.run(match backend {
        Backend::Sqlite => "PRAGMA wal_checkpoint(TRUNCATE)",
        Backend::Mariadb => "SET GLOBAL userstat = 1",
        Backend::Postgres => "ANALYZE ledger; SELECT pg_stat_force_next_flush()",
    });
    let whole = sql.count("ledger") as f64;

    let before = rows_read(&mut sql, backend).await;
    assert_eq!(
        server.process.order(&["character", "Ann"]).await["ledger"].as_array().unwrap().len(),
        4
    );
    for scope in [["--item", &sword], ["--character", "Ann"]] {
        let arguments = [&["audit", "--database", &server.database.url], &scope[..]].concat();
        // A shell's count of bytes takes in those of the commands that it has run.
        let script = r#""$0" "$@" >&2 && sed -n 's/^rchar: //p' /proc/$$/io"#;
        let output = zoneline_within(script, &arguments).output().await.unwrap();
        assert!(output.status.success(), "{output:?}");
        if let Some(file) = server.database.url.strip_prefix("sqlite://") {
            let bytes: u64 = String::from_utf8(output.stdout).unwrap().trim().parse().unwrap();
            assert!(bytes < std::fs::metadata(file).unwrap().len() / 10, "{bytes}");
        }
    }
    let read = rows_read(&mut sql, backend).await - before;
    assert!(read < whole / 10.0, "{read} of {whole}");
}

/// Of the ledger, by a database server's own count.
async fn rows_read(sql: &mut Sql, backend: Backend) -> f64 {
    match backend {
        Backend::Sqlite => 0.0,
        Backend::Mariadb => sql.number(
            "COALESCE(SUM(rows_read), 0)",
            "information_schema.table_statistics WHERE table_schema = DATABASE() AND table_name = 'ledger'",
        ),
        Backend::Postgres => {
            // A connection hands its counts in when it ends.
            let others = "pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()";
            sql.run(&format!("SELECT pg_terminate_backend(pid, 5000) FROM {others}; SELECT pg_stat_force_next_flush()"));
            sql.number("seq_tup_read + idx_tup_fetch", "pg_stat_user_tables WHERE relname = 'ledger'")
        }
    }
}
