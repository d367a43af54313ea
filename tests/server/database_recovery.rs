//! A database that falls silent, fills up, is damaged or takes no writes, and comes back.

use std::io::{Seek, SeekFrom, Write};

use tokio::process::Command;

use crate::harness::*;

const IMPATIENT: &str = "database = { timeout_ms = 1000, save_seconds = 3600 }";

/// Sends it until it has an answer that is no "try again".
async fn insist(client: &Client, request: &CInventoryUseReq) {
    eventually("the request works", async || client.operate(request.clone()).await.is_ok()).await;
}

/// From a database that takes no writes, until `mend` has made it take them again.
async fn check_outage(server: &Server, ann: &Client, mend: impl AsyncFnOnce()) {
    let drink = using(ann, 0);
    let refused = code(ann.operate(drink.clone()).await);
    assert!(matches!(refused, ErrorCode::Busy | ErrorCode::OutcomeUnknown), "{refused:?}");
    assert!(server.process.await_readiness(503).await.contains("the database takes no writes"));
    assert!(server.metric("zoneline_database_errors_total").await > 0.0);

    mend().await;
    insist(ann, &drink).await;
    assert_eq!(item_at(ann, 0).quantity, 9);
    server.process.await_readiness(200).await;
    server.assert_clean_audit().await;
}

#[tokio::test]
async fn d8_a_full_disk_fails_readiness_until_there_is_room() {
    let mut server = Server::start(IMPATIENT).await;
    server.process.signal("TERM").await;
    // With that signal ignored, a write past the limit fails as it does on a full disk.
    let script = r#"trap '' XFSZ; exec "$0" "$@""#;
    server.process = Process::start(zoneline_within(script, &server.arguments())).await;
    let limit_files = async |bytes: &str| {
        let id = server.process.child.id().unwrap();
        let flags = [format!("--pid={id}"), format!("--fsize={bytes}:")];
        assert!(Command::new("prlimit").args(flags).status().await.unwrap().success());
    };
    let ann = server.player("Ann").await;
    assert_eq!(server.metric("zoneline_database_errors_total").await, 0.0);
    limit_files("1").await;
    check_outage(&server, &ann, async || limit_files("unlimited").await).await;
}

#[tokio::test]
async fn d8_a_damaged_file_fails_readiness_and_the_audit_until_it_is_whole() {
    let server = Server::start("").await;
    let _ann = server.player("Ann").await;
    let mut sql = server.sql();
    sql.run("PRAGMA wal_checkpoint(TRUNCATE)");
    let page = sql.number("rootpage", "sqlite_master WHERE name = 'ledger_by_item'") as usize;
    let path = &server.database.url["sqlite://".len()..];
    let place = (page - 1) * 4096..page * 4096;
    let original = std::fs::read(path).unwrap()[place.clone()].to_vec();
    let overwrite = |bytes: &[u8]| {
        let mut file = std::fs::File::options().write(true).open(path).unwrap();
        file.seek(SeekFrom::Start(place.start as u64)).unwrap();
        file.write_all(bytes).unwrap();
    };

    overwrite(&[0xa5; 4096]);
    let (status, report) = server.audit(&[]).await;
    assert!(status == 1 && report["damage"][0].is_string(), "{report}");
    assert!(server.process.await_readiness(503).await.contains("damaged"));
    assert!(server.metric("zoneline_database_errors_total").await > 0.0);

    overwrite(&original);
    server.process.await_readiness(200).await;
    server.assert_clean_audit().await;
}

#[cfg(any(feature = "mariadb", feature = "postgres"))]
mod over_a_network {
    use super::*;

    on_database_servers!(
        d6_links_that_fall_silent_after_a_commit_are_replaced_and_it_applies_once,
        d7_the_locks_of_a_node_that_loses_power_are_freed,
        d8_a_read_only_server_fails_readiness_until_a_new_connection_can_write,
    );

    /// With no write of hers still to come.
    async fn settled_player(server: &Server) -> Client {
        let ann = server.player_with("Ann", "health = 10").await;
        eventually("she is saved", async || {
            server.sql().count("characters WHERE x IS NOT NULL") == 1
        })
        .await;
        assert_eq!(refusal(&ann, using(&ann, 1)).await, ErrorCode::UnsuitableItem);
        ann
    }

    async fn d6_links_that_fall_silent_after_a_commit_are_replaced_and_it_applies_once(
        backend: Backend,
    ) {
        let (server, proxy) = Server::behind_proxy(backend, IMPATIENT).await;
        let ann = settled_player(&server).await;
        proxy.set(Fault::SilenceAfterCommit);
        let drink = using(&ann, 0);
        insist(&ann, &drink).await;
        assert!(server.metric("zoneline_database_errors_total").await > 0.0, "nothing fell silent");
        assert_eq!((item_at(&ann, 0).quantity, health(&ann)), (9, 40));
        // The other worker's link was silent too.
        for _ in 0..4 {
            insist(&ann, &using(&ann, 0)).await;
        }
        assert_eq!(item_at(&ann, 0).quantity, 5);
        server.process.await_readiness(200).await;
        server.assert_clean_audit().await;
    }

    async fn d7_the_locks_of_a_node_that_loses_power_are_freed(backend: Backend) {
        let (mut server, proxy) = Server::behind_proxy(backend, IMPATIENT).await;
        let ann = settled_player(&server).await;
        proxy.set(Fault::SilenceBeforeCommit);
        assert!(ann.operate(using(&ann, 0)).await.is_err());
        assert_eq!(proxy.fault(), Fault::None, "nothing fell silent");
        server.crash_and_restart().await;

        let ann = logged_in(server.address(), "Ann").await;
        eventually("she is in", async || ann.enter("Ann", false).await.is_ok()).await;
        assert_eq!(item_at(&ann, 0).quantity, 10);
        server.assert_clean_audit().await;
    }

    async fn d8_a_read_only_server_fails_readiness_until_a_new_connection_can_write(
        backend: Backend,
    ) {
        let database = Database::alone(backend);
        let (user, [begin, end]) = match backend {
            // As after a failover: those that connect meanwhile stay read-only for good.
            Backend::Postgres => (
                "zoneline@",
                [
                    "ALTER DATABASE world1 SET default_transaction_read_only = on; COMMIT;
                 SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
                 WHERE datname = 'world1' AND pid <> pg_backend_pid()",
                    "ALTER DATABASE world1 RESET default_transaction_read_only",
                ],
            ),
            _ => ("root@", ["SET GLOBAL read_only = 1", "SET GLOBAL read_only = 0"]),
        };
        let mut owner = Sql::at(backend, &database.url.replace("zoneline@", user));
        if backend == Backend::Mariadb {
            owner.run("REVOKE SUPER, READ_ONLY ADMIN ON *.* FROM zoneline@localhost");
        }
        let server = Server::launch(database.url.clone(), database, IMPATIENT, &[]).await;
        let ann = settled_player(&server).await;
        owner.run(begin);
        check_outage(&server, &ann, async || owner.run(end)).await;
    }
}
