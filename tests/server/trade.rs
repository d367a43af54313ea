use crate::harness::*;

on_every_database!(
    a_trade_changes_both_sides_in_one_commit,
    a_trade_that_does_not_fit_changes_neither_side,
    i1_a_kill_at_each_step_changes_both_sides_or_neither,
    i5_touching_an_offered_stack_voids_the_acceptance,
    t3_a_partner_who_leaves_gives_typed_refusals,
);

pub(crate) fn trade(client: &Client) -> STrade {
    client.mirror(|mirror| mirror.trade().cloned()).unwrap_or_default()
}

pub(crate) async fn open(inviter: &Client, invited: &Client) {
    let id = |client: &Client| client.mirror(|mirror| mirror.me().unwrap().entity_id);
    assert_eq!(
        inviter.call(CTradeOpenReq { entity_id: id(invited) }).await.unwrap().state(),
        TradeState::Inviting
    );
    assert_eq!(
        invited.call(CTradeOpenReq { entity_id: id(inviter) }).await.unwrap().state(),
        TradeState::Open
    );
}

/// Offers a quantity from each of some slots, and money.
pub(crate) async fn offer(
    client: &Client,
    stacks: &[(u32, u32)],
    money: u64,
) -> Result<STrade, Error> {
    let items = stacks
        .iter()
        .map(|&(slot, quantity)| OfferedItem { item_instance_id: id_at(client, slot), quantity });
    client
        .call(CTradeOfferReq { trade_id: trade(client).trade_id, items: items.collect(), money })
        .await
}

pub(crate) async fn lock(client: &Client) {
    position(client).await;
    let STrade { trade_id, version, .. } = trade(client);
    client.call(CTradeLockReq { trade_id, version }).await.unwrap();
}

pub(crate) fn confirming(client: &Client) -> CTradeConfirmReq {
    let STrade { trade_id, version, .. } = trade(client);
    client.stamp(CTradeConfirmReq { trade_id, version, ..Default::default() })
}

pub(crate) async fn confirm(client: &Client) -> ErrorCode {
    client.call(confirming(client)).await.unwrap().code()
}

pub(crate) async fn await_state(client: &Client, state: TradeState) {
    client
        .wait_until(|mirror| mirror.trade().is_some_and(|trade| trade.state() == state))
        .await
        .unwrap();
}

/// Ann's sword and four potions for 30 of Bob's money, locked by both.
pub(crate) async fn agree(ann: &Client, bob: &Client) {
    open(ann, bob).await;
    offer(ann, &[(2, 1), (0, 4)], 0).await.unwrap();
    offer(bob, &[], 30).await.unwrap();
    lock(ann).await;
    lock(bob).await;
}

async fn a_trade_changes_both_sides_in_one_commit(backend: Backend) {
    let server = Server::on(backend, "").await;
    let (ann, bob, cid) =
        (server.player("Ann").await, server.player("Bob").await, server.player("Cid").await);
    server.grant(&ann, RING, 1).await;
    let (sword, revisions) =
        (item_at(&ann, 2), [&ann, &bob].map(|client| inventory(client).revision));
    open(&ann, &bob).await;
    assert_eq!(
        code(cid.call(CTradeOpenReq { entity_id: entity_named(&cid, "Ann").await }).await),
        ErrorCode::AlreadyTrading
    );
    assert_eq!(
        code(cid.call(CTradeCancelReq { trade_id: trade(&ann).trade_id }).await),
        ErrorCode::NoTrade
    );
    assert_eq!(code(offer(&ann, &[(3, 1)], 0).await), ErrorCode::ItemBound);
    assert_eq!(code(offer(&ann, &[(0, 11)], 0).await), ErrorCode::BadQuantity);
    assert_eq!(code(offer(&ann, &[(0, 6), (0, 6)], 0).await), ErrorCode::InvalidArgument);
    assert_eq!(code(offer(&ann, &[], 101).await), ErrorCode::NotEnoughMoney);
    assert_eq!(confirm(&bob).await, ErrorCode::NoTrade);
    ann.call(CTradeCancelReq { trade_id: trade(&ann).trade_id }).await.unwrap();
    await_state(&bob, TradeState::Cancelled).await;

    agree(&ann, &bob).await;
    assert_eq!(trade(&bob).theirs.unwrap().items[0], sword);
    let confirmations = [confirming(&ann), confirming(&bob)];
    let stale = CTradeConfirmReq { expected_revision: 0, ..confirming(&ann) };
    assert_eq!(ann.call(stale).await.unwrap().code(), ErrorCode::RevisionMismatch);
    let replies =
        tokio::join!(ann.call(confirmations[0].clone()), bob.call(confirmations[1].clone()));
    assert_eq!([replies.0.unwrap().code(), replies.1.unwrap().code()], [ErrorCode::None; 2]);
    for ((client, confirmation), revision) in
        [&ann, &bob].into_iter().zip(confirmations).zip(revisions)
    {
        await_state(client, TradeState::Completed).await;
        assert_eq!(inventory(client).revision, revision + 1);
        assert!(client.call(confirmation).await.unwrap().duplicate);
    }
    assert_eq!(
        (bag(&ann), inventory(&ann).money),
        (vec![(0, POTION, 6), (1, ORE, 5), (3, RING, 1)], 130)
    );
    assert_eq!(
        bag(&bob),
        [(0, POTION, 12), (1, ORE, 5), (2, SWORD, 1), (3, SWORD, 1), (4, POTION, 2)]
    );
    assert_eq!(item_at(&bob, 3), InventoryItem { slot_index: 3, ..sword });
    server.assert_clean_audit().await;
}

async fn a_trade_that_does_not_fit_changes_neither_side(backend: Backend) {
    let server = Server::on(backend, "characters.bag_slots = 3").await;
    let (ann, bob) = (server.player("Ann").await, server.player("Bob").await);
    let before = [inventory(&ann), inventory(&bob)];
    agree(&ann, &bob).await;
    assert_eq!([confirm(&ann).await, confirm(&bob).await], [ErrorCode::None; 2]);
    ann.wait_until(|mirror| mirror.trade().unwrap().code() == ErrorCode::NoRoom).await.unwrap();
    assert_eq!([inventory(&ann), inventory(&bob)], before);

    // The slots that Bob's own offer frees count.
    offer(&bob, &[(1, 5), (2, 1)], 0).await.unwrap();
    lock(&ann).await;
    lock(&bob).await;
    assert_eq!([confirm(&ann).await, confirm(&bob).await], [ErrorCode::None; 2]);
    await_state(&bob, TradeState::Completed).await;
    assert_eq!(bag(&bob), [(0, POTION, 12), (1, SWORD, 1), (2, POTION, 2)]);
}

async fn i1_a_kill_at_each_step_changes_both_sides_or_neither(backend: Backend) {
    let mut server = Server::on(backend, "").await;
    let steps = [
        "opened",
        "offered",
        "locked",
        "one confirmed",
        "held before the commit",
        "racing the commit",
        "completed",
    ];
    for (number, step) in steps.into_iter().enumerate() {
        let names = [format!("Ann{number}"), format!("Bob{number}")];
        let (ann, bob) = (server.player(&names[0]).await, server.player(&names[1]).await);
        let before = [inventory(&ann), inventory(&bob)];
        if number < 2 {
            open(&ann, &bob).await
        } else {
            agree(&ann, &bob).await
        }
        let confirmations = [confirming(&ann), confirming(&bob)];
        let mut obstacle = None;
        if step == "offered" {
            offer(&ann, &[(2, 1)], 0).await.unwrap();
        }
        if number >= 3 {
            ann.call(confirmations[0].clone()).await.unwrap();
        }
        if step == "held before the commit" && backend != Backend::Sqlite {
            // The trade can lock its characters and start writing, but not finish.
            let sql = obstacle.insert(server.sql());
            sql.run(&format!(
                "BEGIN; UPDATE item_instances SET version = version WHERE item_instance_id = {}",
                id_at(&bob, 0)
            ));
        }
        if number >= 4 {
            bob.call(confirmations[1].clone()).await.unwrap();
        }
        if step == "completed" {
            await_state(&ann, TradeState::Completed).await;
        }
        server.process.child.kill().await.unwrap();
        let was_held = obstacle.take().is_some();
        server.crash_and_restart().await;

        let (ann, bob) = (server.player(&names[0]).await, server.player(&names[1]).await);
        let after = [inventory(&ann), inventory(&bob)];
        let traded = after != before;
        assert!(traded || step != "completed", "an acknowledged trade was lost");
        assert!(!traded || (number >= 4 && !was_held), "it traded at the step {step}");
        if traded {
            assert_eq!(
                after.map(|side| (side.items.len(), side.money)),
                [(2, 130), (5, 70)],
                "{step}"
            );
        }
        for (client, confirmation) in [&ann, &bob].into_iter().zip(confirmations) {
            let resent = client.call(confirmation).await.unwrap();
            assert_eq!(
                (resent.duplicate, resent.code()),
                (traded, if traded { ErrorCode::None } else { ErrorCode::NoTrade })
            );
        }
    }
    server.assert_clean_audit().await;
}

async fn i5_touching_an_offered_stack_voids_the_acceptance(backend: Backend) {
    let server = Server::on(backend, "").await;
    for way in ["Split", "Move", "Use", "Offer", "Pipelined"] {
        let (ann, bob) =
            (server.player(&format!("Ann{way}")).await, server.player(&format!("Bob{way}")).await);
        agree(&ann, &bob).await;
        let (accepted, before) = (trade(&bob), inventory(&bob));
        if way == "Pipelined" {
            // Ann confirms first, and her potion is being drunk when Bob's confirmation arrives.
            assert_eq!(confirm(&ann).await, ErrorCode::None);
            let writes_held = server.hold_writes();
            let drink = ann.call(using(&ann, 0));
            position(&ann).await;
            let confirmation = bob.call(confirming(&bob));
            position(&bob).await;
            drop(writes_held);
            assert!(drink.await.unwrap().success);
            confirmation.await.unwrap();
        } else {
            assert_eq!(confirm(&bob).await, ErrorCode::None);
            let old_confirmation = confirming(&ann);
            match way {
                "Split" => drop(ann.operate(moving(&ann, 0, 9, 8)).await.unwrap()),
                "Move" => drop(ann.operate(moving(&ann, 2, 9, 1)).await.unwrap()),
                "Use" => drop(ann.operate(using(&ann, 0)).await.unwrap()),
                _ => drop(offer(&ann, &[], 0).await.unwrap()),
            }
            assert_eq!(
                ann.call(ann.stamp(old_confirmation)).await.unwrap().code(),
                ErrorCode::TradeChanged
            );
        }
        bob.wait_until(|mirror| mirror.trade().unwrap().version > accepted.version).await.unwrap();
        let now = trade(&bob);
        assert_eq!(now.state(), TradeState::Open);
        assert!(
            [now.mine, now.theirs].iter().flatten().all(|side| !side.locked && !side.confirmed),
            "{way}"
        );
        let relock = CTradeLockReq { trade_id: accepted.trade_id, version: accepted.version };
        assert_eq!(code(bob.call(relock).await), ErrorCode::TradeChanged);
        assert_eq!(bob.call(CInventorySnapshotReq {}).await.unwrap(), before);
    }
}

async fn t3_a_partner_who_leaves_gives_typed_refusals(backend: Backend) {
    let server = Server::on(backend, "characters.reach = 10").await;
    let (ann, bob) = (server.player("Ann").await, server.player("Bob").await);
    let entity_id = entity_named(&ann, "Bob").await;
    agree(&ann, &bob).await;
    assert_eq!(confirm(&bob).await, ErrorCode::None);
    let late = confirming(&ann);

    // Bob stands in the portal, and leaves as soon as his transaction ends.
    let writes_held = server.hold_writes();
    let drink = bob.call(using(&bob, 0));
    walk(&bob, PORTAL[0], PORTAL[1]).await;
    await_state(&ann, TradeState::Cancelled).await;
    assert_eq!(code(ann.call(CTradeOpenReq { entity_id }).await), ErrorCode::NoSuchEntity);
    drop(writes_held);
    assert!(drink.await.unwrap().success);
    bob.wait_until(|mirror| mirror.zone().zone == "east").await.unwrap();

    assert_eq!(ann.call(late).await.unwrap().code(), ErrorCode::NoTrade);
    assert_eq!(code(ann.call(CTradeOpenReq { entity_id }).await), ErrorCode::NoSuchEntity);
    assert_eq!((inventory(&ann).money, inventory(&bob).money), (100, 100));
}
