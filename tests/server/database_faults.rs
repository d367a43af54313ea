use crate::harness::*;

on_every_database!(
    d1_150_characters_are_created_at_once,
    a_held_database_gives_clear_answers_and_recovers,
    a_newer_database_is_refused
);

async fn d1_150_characters_are_created_at_once(backend: Backend) {
    let server = Server::on(backend, "database.workers = 8").await;
    let address = server.address();
    let joining: tokio::task::JoinSet<_> = (0..150)
        .map(|number| async move { bag(&player(address, &format!("Player{number}")).await) })
        .collect();
    assert!(joining.join_all().await.iter().all(|bag| bag.len() == 3));
    assert_eq!(server.sql().count("item_instances"), 450);
    server.assert_clean_audit().await;
}

/// Starts from a server whose one worker is about to get stuck, and `release` ends that.
async fn check_stall_and_recovery(
    server: &Server,
    ann: Client,
    bob: Client,
    release: impl FnOnce(),
) {
    let (running, queued) = (using(&ann, 0), using(&bob, 0));
    assert_eq!(ann.call(running.clone()).await.unwrap().code(), ErrorCode::OutcomeUnknown);
    assert_eq!(bob.call(queued.clone()).await.unwrap().code(), ErrorCode::Busy);
    assert_eq!(ann.call(running.clone()).await.unwrap().code(), ErrorCode::OutcomeUnknown);
    assert_eq!(ann.call(moving(&ann, 1, 9, 1)).await.unwrap().code(), ErrorCode::Busy);
    let newcomer = Client::connect(server.address()).await.unwrap();
    assert_eq!(code(newcomer.login_with_token(&token("Cid")).await), ErrorCode::Busy);

    // The zone goes on, and a transfer that would have to wait is refused.
    let mut events = ann.events();
    ann.move_to(PORTAL[0], PORTAL[1]).unwrap();
    let refused = next_push(&mut events, |push| match push {
        ServerMessage::TransferRefused(refused) => Some(refused.code()),
        _ => None,
    });
    assert_eq!(refused.await, ErrorCode::Busy);

    release();
    for (client, request) in [(&ann, running), (&bob, queued)] {
        eventually("the retry is answered", async || client.operate(request.clone()).await.is_ok())
            .await;
        assert_eq!((item_at(client, 0).quantity, health(client)), (9, 40));
    }
    server.assert_clean_audit().await;
}

const IMPATIENT: &str = "database = { workers = 1, timeout_ms = 1000, save_seconds = 3600 }\nserver.shutdown_seconds = 1";

async fn wounded_pair(server: &Server) -> (Client, Client) {
    let pair = (
        server.player_with("Ann", "health = 10").await,
        server.player_with("Bob", "health = 10").await,
    );
    eventually("both are saved", async || {
        server.sql().count("characters WHERE x IS NOT NULL") == 2
    })
    .await;
    // Once these are answered, the workers have also heard that the saves are committed.
    for client in [&pair.0, &pair.1] {
        assert_eq!(refusal(client, using(client, 1)).await, ErrorCode::UnsuitableItem);
    }
    pair
}

async fn a_held_database_gives_clear_answers_and_recovers(backend: Backend) {
    let server = Server::on(backend, IMPATIENT).await;
    let (ann, bob) = wounded_pair(&server).await;
    let writes_held = server.hold_writes();
    check_stall_and_recovery(&server, ann, bob, || drop(writes_held)).await;
}

async fn a_newer_database_is_refused(backend: Backend) {
    let server = Server::on(backend, "").await;
    server.sql().run("INSERT INTO __diesel_schema_migrations (version) VALUES ('9999')");
    for command in ["serve", "audit"] {
        let (status, output) = run(&[&[command], &server.arguments()[..]].concat()).await;
        assert!(status == 1 && output.contains("newer than this build"), "{output}");
    }
}

#[cfg(any(feature = "mariadb", feature = "postgres"))]
mod over_a_network {
    use super::*;
    use crate::trade;

    on_database_servers!(
        d1_a_trade_that_deadlocks_is_retried_whole,
        d2_a_link_cut_around_the_commit_gives_one_debit_and_one_effect,
        d3_a_stalled_link_gives_clear_answers_and_recovers,
        d3_shutdown_is_bounded_while_the_link_stalls,
    );

    async fn d1_a_trade_that_deadlocks_is_retried_whole(backend: Backend) {
        let server = Server::on(backend, "").await;
        let (ann, bob) = (server.player("Ann").await, server.player("Bob").await);
        trade::agree(&ann, &bob).await;
        assert_eq!(trade::confirm(&ann).await, ErrorCode::None);

        // An opponent holds one of the trade's items, and then wants a character that the trade has
        // locked. It is made the larger and the more patient, so that the trade is the victim.
        let (mut opponent, mut watcher) = (server.sql(), server.sql());
        let (setup, waiters) = match backend {
            Backend::Postgres => (
                "SET deadlock_timeout = '1min'",
                "pg_locks JOIN pg_stat_activity USING (pid) WHERE NOT granted AND datname = current_database()",
            ),
            _ => (
                "INSERT INTO counters SELECT seq, 0 FROM seq_1_to_1000",
                "information_schema.processlist WHERE db = DATABASE() AND info LIKE 'DELETE%'",
            ),
        };
        opponent.run(&format!("BEGIN; {setup}; UPDATE item_instances SET version = version + 1 WHERE item_instance_id = {}", id_at(&ann, 2)));
        assert_eq!(trade::confirm(&bob).await, ErrorCode::None);
        eventually("the trade waits for the item", async || watcher.count(waiters) == 1).await;
        opponent.run("UPDATE characters SET created_at = 0 WHERE character_id = 1; ROLLBACK");

        trade::await_state(&bob, TradeState::Completed).await;
        assert_eq!((bag(&bob).len(), inventory(&bob).money), (5, 70));
        server.assert_clean_audit().await;
    }

    async fn d2_a_link_cut_around_the_commit_gives_one_debit_and_one_effect(backend: Backend) {
        let (server, proxy) = Server::behind_proxy(backend, "database.save_seconds = 3600").await;
        let (ann, _bob) = wounded_pair(&server).await;
        for (fault, potions, hit_points) in
            [(Fault::CutBeforeCommit, 9, 40), (Fault::CutAfterCommit, 8, 70)]
        {
            proxy.set(fault);
            let drink = using(&ann, 0);
            assert!(!ann.operate(drink.clone()).await.unwrap().duplicate);
            assert_eq!(proxy.fault(), Fault::None, "the link was not cut");
            assert!(ann.operate(drink).await.unwrap().duplicate);
            assert_eq!((item_at(&ann, 0).quantity, health(&ann)), (potions, hit_points));
            assert_eq!(
                server.sql().number("health", "characters WHERE name = 'Ann'"),
                f64::from(hit_points)
            );
        }

        // What the commit put into the world appears too, once.
        proxy.set(Fault::CutAfterCommit);
        ann.operate(CDropReq {
            item_instance_id: id_at(&ann, 2),
            quantity: 1,
            ..Default::default()
        })
        .await
        .unwrap();
        pass_ticks(&ann, 2).await;
        assert_eq!(
            ann.mirror(|mirror| mirror
                .entities()
                .filter(|seen| seen.kind() == EntityKind::Loot)
                .count()),
            1
        );
        server.assert_clean_audit().await;
    }

    async fn d3_a_stalled_link_gives_clear_answers_and_recovers(backend: Backend) {
        let (server, proxy) = Server::behind_proxy(backend, IMPATIENT).await;
        let (ann, bob) = wounded_pair(&server).await;
        proxy.set(Fault::Stall);
        check_stall_and_recovery(&server, ann, bob, || proxy.set(Fault::None)).await;
    }

    async fn d3_shutdown_is_bounded_while_the_link_stalls(backend: Backend) {
        let (mut server, proxy) = Server::behind_proxy(backend, IMPATIENT).await;
        let (ann, bob) = wounded_pair(&server).await;
        walk(&bob, 4.0, 9.0).await;
        proxy.set(Fault::Stall);
        assert_eq!(code(ann.operate(using(&ann, 0)).await), ErrorCode::OutcomeUnknown);
        assert_eq!(server.process.signal("TERM").await.code(), Some(1));
        assert_eq!(bob.closed().await.code(), Some(ErrorCode::ShuttingDown));
        drop(proxy);
        server.assert_clean_audit().await;
    }
}
