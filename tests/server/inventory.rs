use crate::harness::*;

on_every_database!(
    stacks_move_split_merge_and_swap,
    invalid_moves_and_uses_are_refused,
    checks_run_in_the_order_of_the_contract,
    a_use_stores_its_heal_with_its_debit,
    what_was_acknowledged_survives_kill_9,
    a_full_queue_answers_busy,
);

async fn stacks_move_split_merge_and_swap(backend: Backend) {
    let server = Server::on(backend, "").await;
    let ann = server.player("Ann").await;
    let first = inventory(&ann);
    assert_eq!(
        (first.capacity, bag(&ann)),
        (40, vec![(0, POTION, 10), (1, ORE, 5), (2, SWORD, 1)])
    );
    let (potions, ore) = (id_at(&ann, 0), id_at(&ann, 1));

    ann.operate(moving(&ann, 0, 39, 10)).await.unwrap();
    assert_eq!(id_at(&ann, 39), potions);
    let split = ann.operate(moving(&ann, 39, 5, 4)).await.unwrap().item_instance_id;
    assert!(first.items.iter().all(|item| item.item_instance_id != split));
    assert_eq!((id_at(&ann, 5), id_at(&ann, 39)), (split, potions));
    ann.operate(moving(&ann, 39, 5, 1)).await.unwrap();
    assert_eq!(bag(&ann), [(1, ORE, 5), (2, SWORD, 1), (5, POTION, 5), (39, POTION, 5)]);
    ann.operate(moving(&ann, 5, 39, 5)).await.unwrap();
    ann.operate(moving(&ann, 39, 1, 10)).await.unwrap();
    assert_eq!(bag(&ann), [(1, POTION, 10), (2, SWORD, 1), (39, ORE, 5)]);
    assert_eq!((id_at(&ann, 1), id_at(&ann, 39)), (potions, ore));

    let last = inventory(&ann);
    assert_eq!(last.revision, first.revision + 5);
    assert_eq!(inventory(&server.player("Ann").await), last);
    assert_eq!(server.sql().count("inventory_operations"), 5);
    server.assert_clean_audit().await;
}

async fn invalid_moves_and_uses_are_refused(backend: Backend) {
    let server = Server::on(backend, "").await;
    let (ann, bob) = (server.player("Ann").await, server.player("Bob").await);
    server.grant(&ann, POTION, 5).await;
    assert_eq!(bag(&ann), [(0, POTION, 12), (1, ORE, 5), (2, SWORD, 1), (3, POTION, 3)]);

    let with_id =
        |item_instance_id| CInventoryMoveReq { item_instance_id, ..moving(&ann, 0, 9, 1) };
    for (request, expected) in [
        (with_id(id_at(&ann, 1)), ErrorCode::NoSuchItem),
        (with_id(id_at(&bob, 0)), ErrorCode::NoSuchItem),
        (with_id(u64::MAX), ErrorCode::NoSuchItem),
        (CInventoryMoveReq { source_slot: 8, ..moving(&ann, 0, 9, 1) }, ErrorCode::NoSuchItem),
        (moving(&ann, 0, 9, 0), ErrorCode::BadQuantity),
        (moving(&ann, 0, 9, 13), ErrorCode::BadQuantity),
        (moving(&ann, 0, 9, u32::MAX), ErrorCode::BadQuantity),
        (moving(&ann, 0, 0, 12), ErrorCode::BadSlot),
        (moving(&ann, 0, 40, 1), ErrorCode::BadSlot),
        (moving(&ann, 0, u32::MAX, 1), ErrorCode::BadSlot),
        (
            CInventoryMoveReq { destination_container: 2, ..moving(&ann, 2, 1, 1) },
            ErrorCode::BadSlot,
        ),
        (moving(&ann, 3, 0, 1), ErrorCode::StackFull),
        (moving(&ann, 0, 3, 10), ErrorCode::StackFull),
        (moving(&ann, 0, 1, 11), ErrorCode::PartialSwap),
    ] {
        assert_eq!(refusal(&ann, request.clone()).await, expected, "{request:?}");
    }
    assert_eq!(refusal(&ann, using(&ann, 1)).await, ErrorCode::UnsuitableItem);
    assert_eq!(
        refusal(&ann, CInventoryUseReq { slot_index: 3, ..using(&ann, 0) }).await,
        ErrorCode::NoSuchItem
    );
    ann.operate(moving(&ann, 0, 3, 9)).await.unwrap();
}

async fn checks_run_in_the_order_of_the_contract(backend: Backend) {
    let server = Server::on(backend, "").await;
    let (ann, bob) = (server.player("Ann").await, server.player("Bob").await);
    let invalid = CInventoryMoveReq { expected_revision: 99, ..moving(&ann, 0, 40, 1) };
    for length in [0, 15, 17] {
        let result = ann
            .call(CInventoryMoveReq { client_request_id: vec![1; length], ..invalid })
            .await
            .unwrap();
        assert_eq!(
            (result.code(), result.client_request_id.len()),
            (ErrorCode::BadRequestId, length)
        );
        assert_eq!(result.snapshot.unwrap().items.len(), 3);
    }
    let stale = ann.call(invalid.clone()).await.unwrap();
    assert_eq!((stale.success, stale.message.as_str()), (false, "revision mismatch"));
    assert_eq!(stale.snapshot.unwrap().items.len(), 3);

    // A refused id was not remembered.
    let key = invalid.client_request_id.clone();
    let split = CInventoryMoveReq { client_request_id: key.clone(), ..moving(&ann, 0, 9, 4) };
    let applied = ann.operate(split.clone()).await.unwrap();
    assert_eq!((applied.duplicate, &applied.client_request_id), (false, &key));
    ann.operate(using(&ann, 0)).await.unwrap();

    let now = inventory(&ann);
    for expected_revision in [0, split.expected_revision, now.revision] {
        let repeat =
            ann.operate(CInventoryMoveReq { expected_revision, ..split.clone() }).await.unwrap();
        assert!(repeat.duplicate);
        assert_eq!(
            (repeat.item_instance_id, repeat.snapshot.unwrap()),
            (applied.item_instance_id, now.clone())
        );
    }
    assert_eq!(refusal(&ann, invalid).await, ErrorCode::RequestIdReused);
    assert_eq!(
        refusal(&ann, CInventoryUseReq { client_request_id: key.clone(), ..using(&ann, 0) }).await,
        ErrorCode::RequestIdReused
    );
    assert!(
        !bob.operate(CInventoryUseReq { client_request_id: key, ..using(&bob, 0) })
            .await
            .unwrap()
            .duplicate
    );
}

async fn a_use_stores_its_heal_with_its_debit(backend: Backend) {
    let mut server = Server::on(backend, "database.save_seconds = 3600").await;
    let ann = server.player_with("Ann", "health = 50").await;
    let drink = using(&ann, 0);
    let writes_held = server.hold_writes();
    let result = ann.call(drink.clone());
    pass_ticks(&ann, 3).await;
    assert_eq!(health(&ann), 50, "the effect showed before the commit");
    drop(writes_held);
    assert!(result.await.unwrap().success);
    assert_eq!(health(&ann), 80);

    server.crash_and_restart().await;
    let ann = server.player("Ann").await;
    assert!(ann.operate(drink).await.unwrap().duplicate);
    assert_eq!((health(&ann), item_at(&ann, 0).quantity), (80, 9));
    for _ in 0..9 {
        ann.operate(using(&ann, 0)).await.unwrap();
        assert_eq!(health(&ann), 100);
    }
    assert_eq!(bag(&ann), [(1, ORE, 5), (2, SWORD, 1)]);
    assert_eq!(server.sql().number("SUM(quantity_delta)", "inventory_operations"), -10.0);
}

async fn what_was_acknowledged_survives_kill_9(backend: Backend) {
    let mut server = Server::on(backend, "").await;
    let mut ids = Vec::new();
    for _ in 0..3 {
        let ann = server.player("Ann").await;
        let split = moving(&ann, 0, 9, 4);
        ids.push(ann.operate(split.clone()).await.unwrap().item_instance_id);
        let acknowledged = inventory(&ann);

        server.crash_and_restart().await;
        let ann = server.player("Ann").await;
        assert_eq!(inventory(&ann), acknowledged);
        assert_eq!(
            refusal(&ann, CInventoryMoveReq { quantity: 3, ..split.clone() }).await,
            ErrorCode::RequestIdReused
        );
        assert!(ann.operate(split).await.unwrap().duplicate);
        ann.operate(moving(&ann, 9, 0, 4)).await.unwrap();
    }
    assert!(ids.is_sorted_by(|a, b| a < b), "an id was used again: {ids:?}");
    server.assert_clean_audit().await;
}

async fn a_full_queue_answers_busy(backend: Backend) {
    let server = Server::on(backend, "database = { workers = 1, queue = 2, batch = 1 }").await;
    let mut players = Vec::new();
    for name in ["Ann", "Bob", "Cid", "Dee"] {
        let client = server.player(name).await;
        // Its answer comes after the save that entering queued.
        client.operate(moving(&client, 1, 9, 5)).await.unwrap();
        players.push(client);
    }
    let writes_held = server.hold_writes();
    let mut accepted = Vec::new();
    for (client, queued) in players.iter().zip([0, 1, 2]) {
        accepted.push(client.call(using(client, 0)));
        position(client).await;
        server.await_queue(queued).await;
    }
    let request = using(&players[3], 0);
    let turned_away = players[3].call(request.clone()).await.unwrap();
    assert_eq!((turned_away.code(), turned_away.message.as_str()), (ErrorCode::Busy, "busy"));
    assert_eq!(turned_away.snapshot.unwrap().items.len(), 3);
    pass_ticks(&players[0], 3).await;

    drop(writes_held);
    for call in accepted {
        assert!(call.await.unwrap().success);
    }
    assert!(!players[3].operate(request).await.unwrap().duplicate);
}

#[tokio::test]
async fn d5_a_fresh_sqlite_file_under_parallel_load_refuses_nobody() {
    // A slow machine must not be what turns them away.
    let server = Server::start("database = { workers = 4, timeout_ms = 60000, busy_ms = 0 }").await;
    let twin = server.twin().await;
    let mut players = tokio::task::JoinSet::new();
    for number in 0..60 {
        let address = if number % 2 == 0 { server.address() } else { twin.endpoints["game"] };
        players.spawn(async move {
            let client = player(address, &format!("Player{number}")).await;
            for slot in 10..19 {
                client.operate(moving(&client, 0, slot, 1)).await.unwrap();
            }
        });
    }
    players.join_all().await;
    assert_eq!(server.sql().count("inventory_operations"), 60 * 9);
    server.assert_clean_audit().await;
}
