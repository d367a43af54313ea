//! A zone whose sockets further threads serve, and a fight as each kind of client hears it.
//!
//! With `ZONELINE_TEST_THREADS` set, every other test has such zones too.

use zoneline_client::Options;

use crate::fair_play::cast;
use crate::harness::*;

const SHARED_OUT: &str =
    "zone = [{ name = 'west', threads = 2, pvp = true }, { name = 'east', threads = 3 }]";

on_every_transport!(replies_keep_their_order_and_items_their_count_across_zones);

async fn replies_keep_their_order_and_items_their_count_across_zones(transport: Transport) {
    let server = Server::start(SHARED_OUT).await;
    let (ann, mut bob) =
        (server.player("Ann").await, Raw::player(server.route(transport), "Bob").await);
    let id = entity_named(&ann, "Bob").await;
    // More than an inbox and a session hold, so that some wait in each when the player leaves.
    let to_portal = CMoveToInput { sequence: 1, visit: 1, x: PORTAL[0], y: PORTAL[1] };
    let writes = server.hold_writes();
    bob.send(0, &to_portal).await;
    let held_up = CInventoryMoveReq { client_request_id: vec![7; 16], ..Default::default() };
    bob.send(10, &held_up).await;
    for request_id in 11..110 {
        bob.send(request_id, &CInventorySnapshotReq {}).await;
    }
    let is_in_portal = |mirror: &zoneline_client::Mirror| {
        mirror.entity(id).is_none_or(|bob| mirror.position_at(bob, mirror.tick() as f64)[0] > 10.0)
    };
    eventually("Bob is at the portal", async || {
        ann.call(CPingReq {}).await.unwrap();
        ann.mirror(is_in_portal)
    })
    .await;
    drop(writes);
    for request_id in 10..110 {
        assert!(!matches!(bob.reply(request_id).await, ServerMessage::Error(_)));
    }
    cross(&ann).await;
    entity_named(&ann, "Bob").await;
    server.assert_clean_audit().await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn threads_start_as_players_come_and_follow_a_reload() {
    let server = Server::start("zone = [{ name = 'west', threads = 2 }]").await;
    let tasks = format!("/proc/{}/task", server.process.child.id().unwrap());
    let await_threads = async |count: usize| {
        eventually(&format!("there are {count} further threads"), async || {
            let names = std::fs::read_dir(&tasks).unwrap().flatten();
            let names = names.filter_map(|it| std::fs::read_to_string(it.path().join("comm")).ok());
            names.filter(|name| name.trim() == "net-west").count() == count
        })
        .await
    };
    let ann = server.player("Ann").await;
    await_threads(1).await;
    let others = [server.player("Bob").await, server.player("Cyd").await];
    await_threads(2).await;

    server.patch("zone = [{ name = 'west', threads = 0 }]");
    server.process.order(&["reload"]).await;
    let dan = server.player("Dan").await;
    assert_near(walk(&ann, 7.5, 7.5).await, [7.5, 7.5]);
    entity_named(&ann, "Dan").await;
    drop((ann, others));
    await_threads(0).await;
    assert_near(walk(&dan, 7.5, 7.5).await, [7.5, 7.5]);
}

#[tokio::test]
async fn a_bystander_hears_the_same_blow_whether_it_is_packed_or_not() {
    let server = Server::start(SHARED_OUT).await;
    let (ann, bob, packed) =
        (server.player("Ann").await, server.player("Bob").await, server.player("Cyd").await);
    let plain =
        Client::connect_with(server.address(), Options::default().released_forms()).await.unwrap();
    plain.login_with_token(&token("Dan")).await.unwrap();
    plain.enter("Dan", true).await.unwrap();
    let clients = [&ann, &bob, &packed, &plain];
    let (source, target) = (entity_named(&bob, "Ann").await, entity_named(&ann, "Bob").await);
    for client in clients {
        entity_named(client, "Bob").await;
        pass_ticks(client, 3).await;
    }
    let (before, mut listeners) = (health(&bob), clients.map(Client::events));
    cast(&ann, "bolt", target).await.unwrap();

    for events in &mut listeners {
        let mut hits = Vec::new();
        let health = next_push(events, |push| match push {
            ServerMessage::Notice(notice) if notice.kind() == NoticeKind::Hit => {
                hits.push((notice.source, notice.target, notice.amount, notice.spell.clone()));
                None
            }
            ServerMessage::WorldUpdate(update) => {
                update.healths.iter().find(|it| it.entity_id == target).copied()
            }
            _ => None,
        })
        .await;
        assert_eq!(hits, [(source, target, before - health.health, "bolt".into())]);
    }
}
