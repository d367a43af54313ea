use crate::harness::*;
use crate::trade;

on_every_database!(
    a_row_edited_by_hand_is_named,
    the_audit_is_exact_beside_a_busy_server,
    the_audit_stays_exact_after_pruning
);

/// Makes entries of every kind, for Ann and Bob.
async fn play_a_little(server: &Server) -> (Client, Client) {
    let (ann, bob) = (server.player("Ann").await, server.player("Bob").await);
    trade::agree(&ann, &bob).await;
    assert_eq!([trade::confirm(&ann).await, trade::confirm(&bob).await], [ErrorCode::None; 2]);
    trade::await_state(&ann, TradeState::Completed).await;
    trade::await_state(&bob, TradeState::Completed).await;
    ann.operate(using(&ann, 0)).await.unwrap();
    ann.operate(moving(&ann, 0, 9, 2)).await.unwrap();
    ann.operate(CDropReq { item_instance_id: id_at(&ann, 1), quantity: 1, ..Default::default() })
        .await
        .unwrap();
    (ann, bob)
}

async fn findings(server: &Server) -> Vec<String> {
    let (status, report) = server.audit(&[]).await;
    let kinds: Vec<_> = report["differences"]
        .as_array()
        .unwrap()
        .iter()
        .map(|found| found["kind"].as_str().unwrap().to_owned())
        .collect();
    assert_eq!(status, i32::from(!kinds.is_empty()));
    kinds
}

async fn a_row_edited_by_hand_is_named(backend: Backend) {
    let server = Server::on(backend, "").await;
    let (_ann, bob) = play_a_little(&server).await;
    let (mut sql, sword) = (server.sql(), id_at(&bob, 3));
    let row = format!("item_instance_id = {sword}");
    for (table, column, filter, expected) in [
        ("item_instances", "quantity", row.as_str(), &["holding", "edited"][..]),
        ("item_instances", "template_id", &row, &["holding", "holding", "edited"]),
        ("item_instances", "character_id", &row, &["holding", "holding", "edited"]),
        ("item_instances", "upgrade_level", &row, &["edited"]),
        ("character_inventories", "money", "character_id = 1", &["holding"]),
        ("ledger", "delta", &format!("{row} AND character_id = 2"), &["holding", "unbalanced"]),
    ] {
        sql.run(&format!("UPDATE {table} SET {column} = {column} + 1 WHERE {filter}"));
        assert_eq!(findings(&server).await, expected, "{table}.{column}");
        sql.run(&format!("UPDATE {table} SET {column} = {column} - 1 WHERE {filter}"));
    }
    let (status, report) = server.audit(&["--item", &sword.to_string()]).await;
    let steps: Vec<_> = report["trace"]
        .as_array()
        .unwrap()
        .iter()
        .map(|step| format!("{} {} {}", step["reason"], step["character_id"], step["delta"]))
        .collect();
    assert_eq!(
        (status, steps.join(", ").as_str()),
        (0, r#""character_created" 1 1, "trade" 1 -1, "trade" 2 1"#)
    );
    let (_, report) = server.audit(&["--character", "bob"]).await;
    assert!(
        report["trace"].as_array().is_some_and(
            |steps| steps.len() == 8 && steps.iter().all(|step| step["character_id"] == 2)
        ),
        "{report}"
    );

    sql.run(&format!("DELETE FROM item_instances WHERE {row}"));
    let (status, text) = run(&["audit", "--database", &server.database.url]).await;
    assert!(
        status == 1
            && text.contains(&format!(
                "character 2 has 0 of item {sword} (template 3), and the ledger says 1"
            )),
        "{text}"
    );
}

async fn the_audit_is_exact_beside_a_busy_server(backend: Backend) {
    let server = Server::on(backend, "").await;
    let ann = server.player("Ann").await;
    let churn = async {
        loop {
            ann.operate(moving(&ann, 0, 9, 3)).await.unwrap();
            ann.operate(moving(&ann, 9, 0, 3)).await.unwrap();
        }
    };
    let audits = async {
        let mut entries = std::collections::BTreeSet::new();
        while entries.len() < 5 {
            let (status, report) = server.audit(&[]).await;
            assert_eq!(status, 0, "{report}");
            entries.insert(report["ledger_entries"].as_u64());
        }
    };
    tokio::select! {
        () = churn => {}
        () = audits => {}
    }
}

async fn the_audit_stays_exact_after_pruning(backend: Backend) {
    let mut server =
        Server::on(backend, "database = { ledger_days = 10, request_id_days = 1 }").await;
    let (ann, _bob) = play_a_little(&server).await;
    let old = moving(&ann, 0, 20, 1);
    ann.operate(old.clone()).await.unwrap();
    for _ in 0..70 {
        ann.operate(moving(&ann, 0, 21, 1)).await.unwrap();
        ann.operate(moving(&ann, 21, 0, 1)).await.unwrap();
    }
    server.admin(&["grant", "Bob", "money", "5", "--key", "old"]).await;
    let mut sql = server.sql();
    let entries = sql.count("ledger");
    let recent = using(&ann, 0);
    let ageing = "UPDATE ledger SET created_at = created_at - 950400000";
    sql.run("UPDATE inventory_operations SET created_at = created_at - 172800000");
    ann.operate(recent.clone()).await.unwrap();

    // The first cut falls between the two halves of a move.
    for (newest_old, left) in [(entries - 2, 3), (entries, 1)] {
        sql.run(&format!("{ageing} WHERE entry_id <= {newest_old}"));
        server.crash_and_restart().await;
        eventually("the old rows are gone", async || {
            sql.count("ledger") == left && sql.count("inventory_operations") == 2
        })
        .await;
        server.assert_clean_audit().await;
    }
    let ann = server.player("Ann").await;
    assert!(ann.operate(recent).await.unwrap().duplicate);
    assert_eq!(refusal(&ann, old).await, ErrorCode::RevisionMismatch);
    assert_eq!(
        server.admin(&["grant", "Bob", "money", "5", "--key", "old"]).await.1["duplicate"],
        true
    );

    sql.run("UPDATE character_inventories SET money = money + 1 WHERE character_id = 1");
    assert_eq!(findings(&server).await, ["holding"]);
    sql.run("UPDATE ledger_balances SET quantity = quantity + 1 WHERE character_id = 1 AND item_instance_id = 0");
    assert_eq!(findings(&server).await, ["unbalanced"]);
}

#[tokio::test]
async fn a_backup_of_a_live_sqlite_database_restores_whole() {
    let mut server = Server::start("").await;
    let (ann, _bob) = play_a_little(&server).await;
    let (backup, at_backup) = (server.world.path().join("backup.db"), inventory(&ann));
    let command = ["backup", backup.to_str().unwrap(), "--database", &server.database.url];
    assert_eq!(run(&command).await.0, 0);
    assert_eq!(run(&command).await.0, 1, "it replaced a backup");
    ann.operate(using(&ann, 0)).await.unwrap();

    // The steps of docs/operations.md.
    server.process.child.kill().await.unwrap();
    let file = &server.database.url["sqlite://".len()..];
    for suffix in ["", "-wal", "-shm"] {
        std::fs::remove_file(format!("{file}{suffix}")).unwrap();
    }
    std::fs::copy(backup, file).unwrap();
    server.assert_clean_audit().await;
    server.crash_and_restart().await;
    assert_eq!(inventory(&server.player("Ann").await), at_backup);
}
