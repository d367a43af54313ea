//! A cluster whose parts die, freeze and fall silent.

use super::*;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Step {
    /// The source asks the target for a seat.
    Asking,
    /// The seat is kept, and the save with the ticket waits for its lock.
    Saving,
    /// The save has landed, and the redirect is on its way to the client.
    Redirecting,
    /// The client has reached the target, whose load waits for its lock.
    Loading,
    Arrived,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Victim {
    Source,
    Target,
}

macro_rules! handoff_kills {
    ($($name:ident: $step:ident),+) => {$(
        mod $name {
            use super::*;
            #[tokio::test]
            async fn source() {
                kill_in_mid_handoff(Victim::Source, Step::$step).await;
            }
            #[tokio::test]
            async fn target() {
                kill_in_mid_handoff(Victim::Target, Step::$step).await;
            }
        }
    )+};
}

handoff_kills!(
    t1_a_kill_while_asking: Asking,
    t1_a_kill_while_saving: Saving,
    t1_a_kill_while_redirecting: Redirecting,
    t1_a_kill_while_loading: Loading,
    t1_a_kill_on_arrival: Arrived
);

on_database_servers!(a_node_that_wakes_past_its_lease_cannot_write);

/// Whether a server's transaction waits for a row that the test holds.
fn is_lock_awaited(server: &Server) -> bool {
    let waiters = match server.database.backend {
        Backend::Postgres => {
            "pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
        }
        _ => {
            "information_schema.processlist WHERE db = DATABASE() AND time_ms > 200 AND info LIKE '%characters%' AND id <> CONNECTION_ID()"
        }
    };
    server.sql().count(waiters) > 0
}

async fn kill_in_mid_handoff(victim: Victim, step: Step) {
    let mut cluster = Cluster::start(PINNED).await;
    let proxy = Proxy::to(cluster.server.address()).await;
    let ann = resuming_player(proxy.address, "Ann").await;
    ann.operate(moving(&ann, 0, 9, 3)).await.unwrap();
    let server = &cluster.server;
    eventually("the arrival is saved", async || {
        server.sql().count("characters WHERE x IS NOT NULL") == 1
    })
    .await;
    let has_ticket = async || server.sql().count("characters WHERE ticket_hash IS NOT NULL") == 1;

    let mut writes_held = (step == Step::Saving).then(|| server.hold_writes());
    if step == Step::Asking {
        cluster.b.send_signal("STOP").await;
        walk(&ann, PORTAL[0], PORTAL[1]).await;
    } else {
        proxy.set(Fault::StallReplies);
        ann.move_to(PORTAL[0], PORTAL[1]).unwrap();
    }
    if step >= Step::Redirecting {
        eventually("the ticket is stored", has_ticket).await;
    }
    if step >= Step::Loading {
        writes_held = (step == Step::Loading).then(|| server.hold_writes());
        proxy.set(Fault::None);
    }
    if writes_held.is_some() {
        eventually("it waits for the lock", async || is_lock_awaited(server)).await;
    }
    if step == Step::Arrived {
        arrive(&ann, "east").await;
    }

    let drink = ann.call(using(&ann, 0));
    match victim {
        Victim::Source => cluster.server.process.signal("KILL").await,
        Victim::Target => cluster.b.signal("KILL").await,
    };
    let (survivor, name) =
        if victim == Victim::Source { (&cluster.b, "b") } else { (cluster.a(), "a") };
    survivor.send_signal("CONT").await;
    drop(writes_held);
    proxy.set(Fault::None);

    assert!(drink.await.unwrap().success);
    for zone in ["west", "east"] {
        cluster.settle(&[survivor], zone, name).await;
    }
    assert_eq!(
        layout(&ann.call(CInventorySnapshotReq {}).await.unwrap().items),
        [(0, POTION, 6), (1, ORE, 5), (2, SWORD, 1), (9, POTION, 3)]
    );
    assert!(step < Step::Redirecting || zone(&ann) == "east", "a saved crossing stands");
    walk(&ann, 8.0, 6.5).await;
    cross(&ann).await;
    cluster.assert_whole(survivor, 1).await;
}

async fn a_node_that_wakes_past_its_lease_cannot_write(backend: Backend) {
    let cluster = Cluster::on(backend, PINNED, Nats::start(1, &[])).await;
    let ann = resuming_player(cluster.server.address(), "Ann").await;
    // Bob cannot resume, so he stays with the frozen node, and nothing newer ever logs him in.
    let bob = cluster.server.player("Bob").await;
    ann.operate(using(&ann, 0)).await.unwrap();
    cluster.a().send_signal("STOP").await;
    let (resent, stranded) = (ann.call(using(&ann, 0)), bob.call(using(&bob, 0)));

    cluster.settle(&[&cluster.b], "west", "b").await;
    assert!(resent.await.is_ok_and(|result| result.success && !result.duplicate));
    ann.operate(moving(&ann, 0, 9, 8)).await.unwrap();
    cluster.a().send_signal("CONT").await;
    assert!(!stranded.await.is_ok_and(|result| result.success));
    assert_eq!(bob.closed().await.code(), Some(ErrorCode::ShuttingDown));

    // It joins again, and takes back the zone that is pinned to it.
    cluster.settle(&[cluster.a(), &cluster.b], "west", "a").await;
    assert_eq!(ann.call(CInventorySnapshotReq {}).await.unwrap().items[2].quantity, 8);
    assert_eq!(cluster.server.sql().count("inventory_operations"), 3);
    cluster.assert_whole(cluster.a(), 1).await;
}

#[tokio::test]
async fn a_ticket_works_once_and_not_late() {
    let cluster = Cluster::start(&format!(
        "cluster.ticket_seconds = 4\ndatabase.timeout_ms = 3000\n{PINNED}"
    ))
    .await;
    let ticket_for = async |name: &str| {
        let mut raw = Raw::player(cluster.server.address(), name).await;
        raw.send(0, &CMoveToInput { sequence: 1, visit: 1, x: PORTAL[0], y: PORTAL[1] }).await;
        loop {
            if let ServerMessage::Redirect(redirect) = raw.next().await.unwrap().1 {
                assert_eq!(redirect.url, format!("tcp://{}", cluster.b.endpoints["game"]));
                return redirect.ticket;
            }
        }
    };
    let present = async |node: &Process, token: &str| {
        let mut raw = Raw::connect(node.endpoints["game"]).await;
        raw.send(
            1,
            &CResumeReq {
                packed_blows: false,
                protocol_version: 1,
                token: token.into(),
                attempt_id: vec![0; 16],
                client_build: 0,
            },
        )
        .await;
        match raw.reply(1).await {
            ServerMessage::Error(error) => Err(error.code()),
            _ => Ok(raw),
        }
    };

    let ticket = ticket_for("Ann").await;
    let (first, second) = tokio::join!(present(&cluster.b, &ticket), present(&cluster.b, &ticket));
    assert!(first.is_ok() != second.is_ok());
    assert_eq!(present(cluster.a(), &ticket).await.err(), Some(ErrorCode::ResumeExpired));
    let mut ann = first.or(second).ok().unwrap();
    ann.send(2, &CInventorySnapshotReq {}).await;
    assert!(
        matches!(ann.reply(2).await, ServerMessage::InventorySnapshot(_)),
        "a replay must not evict"
    );

    let overtaken = ticket_for("Bob").await;
    let _newer = cluster.server.player("Bob").await;
    assert_eq!(present(&cluster.b, &overtaken).await.err(), Some(ErrorCode::ResumeExpired));
    let late = ticket_for("Cid").await;
    eventually("its time has passed", async || {
        cluster.server.sql().number("ticket_until", "characters WHERE name = 'Cid'")
            < std::time::UNIX_EPOCH.elapsed().unwrap().as_millis() as f64
    })
    .await;
    assert_eq!(present(&cluster.b, &late).await.err(), Some(ErrorCode::ResumeExpired));
    eventually("Cid is offline", async || node_of(cluster.a(), "Cid").await.is_null()).await;
}

/// Walks off the portal and into it again until it works.
pub(super) async fn cross_eventually(client: &Client) {
    let from = zone(client);
    eventually("the portal works", async || {
        for [x, y] in [[8.0, 6.5], PORTAL] {
            if zone(client) == from {
                client.move_to(x, y).unwrap();
                pass_ticks_here(client).await;
            }
        }
        zone(client) != from
    })
    .await;
}

/// Long enough for a short walk, or until the zone changes.
async fn pass_ticks_here(client: &Client) {
    let (visit, start) =
        (client.mirror(|mirror| mirror.zone().visit), client.call(CPingReq {}).await.unwrap().tick);
    eventually("the ticks pass", async || {
        client.call(CPingReq {}).await.unwrap().tick > start + 15
            || client.mirror(|mirror| mirror.zone().visit) != visit
    })
    .await;
}

#[tokio::test]
async fn while_nats_is_away_zones_play_on_and_what_needs_it_says_so() {
    let mut cluster = Cluster::start(PINNED).await;
    let (ann, bob) = (
        cluster.server.player("Ann").await,
        cluster.server.player_with("Bob", "zone = 'east'").await,
    );
    cluster.nats.kill(0);
    for node in [cluster.a(), &cluster.b] {
        eventually("it has noticed", async || !node.logged("cut off").is_empty()).await;
    }
    let shout = || {
        ann.call(CChatReq {
            channel: ChatChannel::World.into(),
            text: "hi".into(),
            ..Default::default()
        })
    };
    assert_eq!(code(shout().await), ErrorCode::Busy);
    let mut events = ann.events();
    ann.move_to(PORTAL[0], PORTAL[1]).unwrap();
    let refused = next_push(&mut events, |push| match push {
        ServerMessage::TransferRefused(refused) => Some(refused.code()),
        _ => None,
    });
    assert_eq!(refused.await, ErrorCode::Busy);
    // Longer than a lease.
    pass_ticks(&bob, 200).await;
    let cid = cluster.server.player("Cid").await;
    for client in [&ann, &bob, &cid] {
        client.operate(using(client, 0)).await.unwrap();
    }

    cluster.nats.restart(0);
    cross_eventually(&ann).await;
    shout().await.unwrap();
    pass_ticks(&bob, 200).await;
    bob.operate(using(&bob, 0)).await.unwrap();
    assert_eq!(bob.mirror(|mirror| mirror.zone().visit), 1, "no zone should have moved");
    cluster.assert_whole(cluster.a(), 3).await;
}

#[tokio::test]
async fn one_of_three_nats_servers_can_die() {
    let mut cluster = Cluster::on(
        BACKEND,
        &PINNED.replace("lease_seconds = 3", "lease_seconds = 5"),
        Nats::start(3, &[]),
    )
    .await;
    let ann = resuming_player(cluster.server.address(), "Ann").await;
    cluster.nats.kill(0);
    for _ in 0..2 {
        cross_eventually(&ann).await;
        ann.operate(using(&ann, 0)).await.unwrap();
    }
    // With two left, leases still work: a node that dies now is replaced.
    cluster.server.process.signal("KILL").await;
    cluster.settle(&[&cluster.b], "west", "b").await;
    assert_eq!(ann.operate(using(&ann, 0)).await.unwrap().snapshot.unwrap().items[0].quantity, 7);
    cluster.assert_whole(&cluster.b, 1).await;
}
