use crate::harness::*;

on_every_database!(
    a_chest_gives_all_or_nothing_and_refills,
    i7_of_two_who_loot_one_item_one_gets_it,
    a_dropped_item_keeps_its_identity_through_a_crash,
    expired_loot_is_destroyed_in_the_ledger,
);

fn dropping(client: &Client, slot: u32, quantity: u32) -> CDropReq {
    CDropReq { item_instance_id: id_at(client, slot), quantity, ..Default::default() }
}

async fn a_chest_gives_all_or_nothing_and_refills(backend: Backend) {
    let server = Server::on(backend, "characters = { bag_slots = 4, reach = 6 }").await;
    let ann = server.player("Ann").await;
    let (entity_id, walled) =
        (entity_named(&ann, "Chest").await, entity_named(&ann, "Walled Chest").await);
    assert_eq!(
        code(ann.call(CContainerOpenReq { entity_id: walled }).await),
        ErrorCode::OutOfRange
    );
    assert_eq!(
        code(ann.call(CContainerOpenReq { entity_id: u32::MAX }).await),
        ErrorCode::NoSuchEntity
    );
    let open = async || ann.call(CContainerOpenReq { entity_id }).await.unwrap();
    let take_all = || ann.stamp(CTakeAllReq { entity_id, ..Default::default() });

    let full = open().await;
    assert_eq!(
        (layout(&full.items), full.money),
        (vec![(0, SHIELD, 1), (1, ORE, 3), (2, SWORD, 1)], 7)
    );
    assert_eq!(refusal(&ann, take_all()).await, ErrorCode::NoRoom);
    assert_eq!(
        refusal(&ann, CTakeReq { entity_id, slot_index: 9, ..Default::default() }).await,
        ErrorCode::NoSuchItem
    );
    assert_eq!(open().await, full);

    ann.operate(CDestroyReq {
        item_instance_id: id_at(&ann, 2),
        quantity: 1,
        ..Default::default()
    })
    .await
    .unwrap();
    let taken = take_all();
    ann.operate(taken.clone()).await.unwrap();
    assert_eq!(bag(&ann), [(0, POTION, 10), (1, ORE, 8), (2, SHIELD, 1), (3, SWORD, 1)]);
    assert_eq!((&item_at(&ann, 3).stats, inventory(&ann).money), (&full.items[2].stats, 107));

    eventually("the chest refills", async || open().await.items.len() == 3).await;
    assert!(ann.operate(taken).await.unwrap().duplicate);
    assert_eq!(layout(&open().await.items), [(3, SHIELD, 1), (4, ORE, 3), (5, SWORD, 1)]);
    server.assert_clean_audit().await;
}

async fn i7_of_two_who_loot_one_item_one_gets_it(backend: Backend) {
    let server = Server::on(backend, "characters.loot_owner_seconds = 0").await;
    let (ann, bob) = (server.player("Ann").await, server.player("Bob").await);
    ann.operate(dropping(&ann, 2, 1)).await.unwrap();
    for (name, slot_index) in [("Sword", 0), ("Chest", 2)] {
        let entity_id = entity_named(&bob, name).await;
        // Both requests are in before either can commit.
        let writes_held = server.hold_writes();
        let takes = [&ann, &bob].map(|client| {
            client.call(client.stamp(CTakeReq { entity_id, slot_index, ..Default::default() }))
        });
        tokio::join!(position(&ann), position(&bob));
        drop(writes_held);
        let mut codes = Vec::new();
        for take in takes {
            codes.push(take.await.unwrap().code());
        }
        codes.sort();
        assert_eq!(codes, [ErrorCode::None, ErrorCode::NoSuchItem]);
    }
    assert_eq!(
        server
            .sql()
            .count(&format!("item_instances WHERE template_id = {SWORD} AND container_type = 1")),
        3
    );
    server.assert_clean_audit().await;
}

async fn a_dropped_item_keeps_its_identity_through_a_crash(backend: Backend) {
    let mut server = Server::on(backend, "").await;
    let ann = server.player("Ann").await;
    let sword = item_at(&ann, 2);
    ann.operate(dropping(&ann, 2, 1)).await.unwrap();
    ann.operate(dropping(&ann, 1, 2)).await.unwrap();
    server.assert_clean_audit().await;

    server.crash_and_restart().await;
    let twin = server.twin().await;
    let (ann, bob) = (server.player("Ann").await, server.player("Bob").await);
    let entity_id = entity_named(&ann, "Sword").await;
    assert_eq!(
        refusal(&bob, CTakeAllReq { entity_id, ..Default::default() }).await,
        ErrorCode::NotYours
    );
    ann.operate(CTakeAllReq { entity_id, ..Default::default() }).await.unwrap();
    assert_eq!((item_at(&ann, 2), item_at(&ann, 1).quantity), (sword, 3));
    bob.wait_until(|mirror| mirror.entity(entity_id).is_none()).await.unwrap();

    // The other process still shows the sword, but the database knows better.
    let ann = player(twin.endpoints["game"], "Ann").await;
    let entity_id = entity_named(&ann, "Sword").await;
    assert_eq!(
        refusal(&ann, CTakeAllReq { entity_id, ..Default::default() }).await,
        ErrorCode::NoSuchItem
    );
    server.assert_clean_audit().await;
}

async fn expired_loot_is_destroyed_in_the_ledger(backend: Backend) {
    let mut server = Server::on(backend, "characters.loot_seconds = 1").await;
    let ann = server.player("Ann").await;
    let mut events = ann.events();
    let item = ann.operate(dropping(&ann, 0, 3)).await.unwrap().item_instance_id;
    next_push(&mut events, |push| {
        matches!(push, ServerMessage::WorldUpdate(update) if !update.removed.is_empty())
            .then_some(())
    })
    .await;

    server.crash_and_restart().await;
    eventually("the loot is destroyed", async || {
        server.sql().count("item_instances WHERE container_type = 4") == 0
    })
    .await;
    let (status, report) = server.audit(&["--item", &item.to_string()]).await;
    let steps: Vec<_> = report["trace"]
        .as_array()
        .unwrap()
        .iter()
        .map(|step| (step["reason"].as_str().unwrap(), step["delta"].as_i64().unwrap()))
        .collect();
    assert_eq!((status, steps), (0, vec![("drop", 3), ("expired", -3)]));
}
