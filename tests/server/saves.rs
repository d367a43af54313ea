use crate::harness::*;

on_every_database!(a_signal_saves_everyone, i3_a_login_waits_for_the_last_save);

async fn a_signal_saves_everyone(backend: Backend) {
    let mut server = Server::on(backend, "").await;
    for (signal, y) in [("TERM", 9.0), ("INT", 10.0)] {
        let (ann, bob) = (server.player("Ann").await, server.player("Bob").await);
        let waiting = logged_in(server.address(), "Cid").await;
        tokio::join!(walk(&ann, 4.0, y), walk(&bob, 5.0, y));
        assert!(server.process.signal(signal).await.success());
        for client in [ann, bob, waiting] {
            assert_eq!(client.closed().await.code(), Some(ErrorCode::ShuttingDown));
        }
        server.crash_and_restart().await;
        assert_near(position(&server.player("Ann").await).await, [4.0, y]);
        assert_near(position(&server.player("Bob").await).await, [5.0, y]);
    }
}

#[tokio::test]
async fn a_periodic_save_writes_only_what_changed() {
    let server = Server::start("database.save_seconds = 0.05").await;
    let (ann, mut sql) = (server.player("Ann").await, server.sql());
    // A save that wrote every field would put the old value back.
    sql.run("UPDATE characters SET health = 77");
    walk(&ann, 4.0, 9.0).await;
    eventually("the position is saved", async || sql.count("characters WHERE y > 8.99") == 1).await;
    assert_eq!(sql.number("health", "characters"), 77.0);

    pass_ticks(&ann, 10).await;
    let saves = sql.number("save_sequence", "characters");
    pass_ticks(&ann, 10).await;
    assert_eq!(sql.number("save_sequence", "characters"), saves);
}

#[tokio::test]
async fn a_transfer_and_a_logout_save_at_once() {
    let server = Server::start("database.save_seconds = 3600").await;
    let (ann, mut sql) = (server.player("Ann").await, server.sql());
    cross(&ann).await;
    eventually("the zone is saved", async || sql.value("zone", "characters") == "east").await;
    walk(&ann, 20.0, 6.5).await;
    drop(ann);
    eventually("the position is saved", async || sql.count("characters WHERE x > 19.99") == 1)
        .await;
}

async fn i3_a_login_waits_for_the_last_save(backend: Backend) {
    let server = Server::on(backend, "").await;
    let older = server.player_with("Ann", "health = 10").await;
    let newer = logged_in(server.address(), "Ann").await;
    walk(&older, 4.0, 9.0).await;

    let writes_held = server.hold_writes();
    drop(older.call(using(&older, 0)));
    position(&older).await;
    drop(older);
    let entering = newer.call(CEnterGameReq { character_name: "Ann".into(), ..Default::default() });
    drop(writes_held);
    assert!(entering.await.unwrap().success);
    assert_near(position(&newer).await, [4.0, 9.0]);
    assert_eq!((health(&newer), item_at(&newer, 0).quantity), (40, 9));
}

#[tokio::test]
async fn i4_a_disconnect_or_a_shutdown_during_the_load_changes_no_row() {
    let mut server = Server::start("database.workers = 1").await;
    let ann = logged_in(server.address(), "Ann").await;
    ann.call(CCharacterCreateReq { character_name: "Ann".into() }).await.unwrap();
    server.sql().run("UPDATE characters SET zone = 'east', x = 3, y = 4, health = 55");
    let rows = |server: &Server| {
        let columns = "group_concat(zone || x || y || health || revision || money || item_instance_id || quantity || version)";
        server.sql().value(columns, "characters JOIN character_inventories JOIN item_instances")
    };
    let before = rows(&server);
    let mut clients = Vec::new();
    for _ in 0..3 {
        clients.push(logged_in(server.address(), "Ann").await);
    }

    // The first request occupies the worker, and the others stay in the queue.
    let writes_held = server.hold_writes();
    for client in &clients {
        drop(client.call(CEnterGameReq { character_name: "Ann".into(), ..Default::default() }));
    }
    server.await_queue(2).await;
    let staying = clients.pop().unwrap();
    drop(clients);
    let release = async {
        assert_eq!(staying.closed().await.code(), Some(ErrorCode::ShuttingDown));
        drop(writes_held);
    };
    assert!(tokio::join!(server.process.signal("TERM"), release).0.success());
    assert_eq!(rows(&server), before);
}
