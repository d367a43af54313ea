//! NATS that is late, newer, out of one node's reach, or short of servers.

use super::faults::cross_eventually;
use super::*;

fn address_of(nats: &Nats) -> std::net::SocketAddr {
    nats.url().trim_start_matches("nats://").parse().unwrap()
}

/// The node `a` reaches NATS through the proxy.
async fn with_a_behind_proxy() -> (Cluster, Proxy) {
    let nats = Nats::start(1, &[]);
    let proxy = Proxy::to(address_of(&nats)).await;
    let flags = ["--cluster", &format!("nats://{}", proxy.address), "--node", "a"];
    let server = Server::with(BACKEND, PINNED, &flags).await;
    let cluster = Cluster { b: node(&server, &nats, "b").await, server, nats };
    cluster.settle(&[cluster.a(), &cluster.b], "east", "b").await;
    (cluster, proxy)
}

#[tokio::test]
async fn c1_the_zones_of_a_node_that_alone_loses_nats_run_once() {
    let (cluster, proxy) = with_a_behind_proxy().await;
    let ann = resuming_player(cluster.server.address(), "Ann").await;

    proxy.set(Fault::Stall);
    cluster.settle(&[&cluster.b], "west", "b").await;
    assert_eq!(cluster.server.metric("zoneline_layers").await, 0.0, "it stopped before b began");
    assert!(cluster.a().await_readiness(503).await.contains("replaced"));
    let bob = resuming_player(cluster.b.endpoints["game"], "Bob").await;
    entity_named(&bob, "Ann").await;
    for client in [&ann, &bob] {
        client.operate(using(client, 0)).await.unwrap();
    }
    assert!(logged_in(cluster.server.address(), "Cid").await.enter("Cid", true).await.is_err());

    proxy.cut();
    proxy.set(Fault::None);
    cluster.settle(&[cluster.a(), &cluster.b], "west", "a").await;
    cluster.a().await_readiness(200).await;
    assert_eq!(cluster.server.sql().count("inventory_operations"), 2);
    cluster.assert_whole(cluster.a(), 2).await;
}

#[tokio::test]
async fn c2_the_newer_code_for_a_stale_write_is_a_lost_race_too() {
    let (cluster, proxy) = with_a_behind_proxy().await;
    proxy.set(Fault::Reword("\"err_code\":10071", "\"err_code\":10164"));
    cluster.a().send_signal("STOP").await;
    cluster.settle(&[&cluster.b], "west", "b").await;
    // Its next renewal names the revision of a lease that has lapsed.
    cluster.a().send_signal("CONT").await;
    cluster.settle(&[cluster.a(), &cluster.b], "west", "a").await;
    assert!(proxy.rewordings() > 0);
}

#[tokio::test]
async fn c3_two_nats_servers_do_and_more_replicas_than_servers_are_refused_by_name() {
    let cluster = Cluster::on(BACKEND, PINNED, Nats::start(2, &[])).await;
    cross_eventually(&resuming_player(cluster.server.address(), "Ann").await).await;

    let single = Nats::start(1, &[]);
    cluster.server.patch("cluster.replicas = 3");
    let flags = ["--cluster", &single.url(), "--node", "c"];
    let (status, output) = run(&[&cluster.server.arguments()[..], &flags].concat()).await;
    assert!(status == 1 && output.contains("cluster.replicas"), "{output}");
}

#[tokio::test]
async fn c3_after_all_three_nats_servers_have_stopped_two_are_enough() {
    let patch = PINNED.replace("lease_seconds = 3", "lease_seconds = 5");
    let mut cluster = Cluster::on(BACKEND, &patch, Nats::start(3, &[])).await;
    let ann = resuming_player(cluster.server.address(), "Ann").await;
    (0..3).for_each(|index| cluster.nats.kill(index));
    cluster.a().await_log("cut off").await;
    (0..2).for_each(|index| cluster.nats.restart(index));
    for node in [cluster.a(), &cluster.b] {
        node.await_log("back in touch").await;
    }
    cross_eventually(&ann).await;
    cluster.assert_whole(cluster.a(), 1).await;
}

#[tokio::test]
async fn p2_a_start_waits_for_nats_and_prints_no_password() {
    let (database, world, mut nats) = (
        Database::new(BACKEND),
        write_world(""),
        Nats::start(1, &["--user", "u", "--pass", "hunter2"]),
    );
    nats.kill(0);
    let url = format!("nats://u:hunter2@{}", address_of(&nats));
    let config = world.path().to_str().unwrap();
    let node = Process::spawn(zoneline(&[
        "--config",
        config,
        "--database",
        &database.url,
        "--cluster",
        &url,
        "--node",
        "a",
    ]));
    node.await_log("waiting for NATS").await;
    nats.restart(0);
    let node = node.started().await;
    player(node.endpoints["game"], "Ann").await;
    assert!(!node.whole_log().contains("hunter2"));
}

#[tokio::test]
async fn a_node_does_not_start_beside_one_of_release_1() {
    let cluster = Cluster::start(PINNED).await;
    let client = async_nats::connect(cluster.nats.url()).await.unwrap();
    let leases = async_nats::jetstream::new(client).get_key_value("zoneline_nodes").await.unwrap();
    let mut lease: Value =
        serde_json::from_slice(&leases.get("node.b").await.unwrap().unwrap()).unwrap();
    cluster.b.send_signal("KILL").await;
    lease.as_object_mut().unwrap().remove("protocol").unwrap();
    let renewing = async {
        loop {
            leases.put("node.b", lease.to_string().into()).await.unwrap();
            tokio::time::sleep(std::time::Duration::from_millis(100)).await;
        }
    };
    let url = cluster.nats.url();
    let arguments = [&cluster.server.arguments()[..], &["--cluster", &url, "--node", "c"]].concat();
    let (status, output) = tokio::select! {
        ended = run(&arguments) => ended,
        never = renewing => never,
    };
    assert!(status == 1 && output.contains("the node b runs release 1"), "{output}");
}
