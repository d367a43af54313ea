//! One account cannot take what all players share, however many characters it goes through.

use crate::harness::*;

on_every_database!(l9_drops_count_for_the_account_through_deletions_and_restarts);

fn instanced(max_layers: u32) -> String {
    let east = format!("instanced = true, max_layers = {max_layers}, linger_seconds = 3600");
    // The rate is a guard of its own, which would end these loops first.
    format!("zone = [{{ name = 'east', {east}, instances_per_hour = 0 }}]")
}

async fn character(server: &Server, account: &str, name: &str) -> Client {
    let client = logged_in(server.address(), account).await;
    client.enter(name, true).await.unwrap();
    client
}

async fn delete(server: &Server, account: &str, name: &str) {
    let client = logged_in(server.address(), account).await;
    client.call(CCharacterDeleteReq { character_name: name.into() }).await.unwrap();
}

fn layer(client: &Client) -> u32 {
    client.mirror(|mirror| mirror.zone().layer)
}

/// Waits until the instances have these numbers of players, the oldest first.
async fn await_instances(server: &Server, players: &[u64]) {
    eventually("the instances have their players", async || {
        let status = server.process.order(&["status"]).await;
        let east = status["zones"].as_array().unwrap().iter().filter(|it| it["name"] == "east");
        east.map(|it| it["players"].as_u64().unwrap()).eq(players.iter().copied())
    })
    .await;
}

async fn assert_kept_out(server: &Server, name: &str) {
    let why = server.process.refused(&["teleport", name, "east"]).await;
    assert!(why.contains("too many instances"), "{why}");
}

#[tokio::test]
async fn l9_an_accounts_empty_instances_give_way_to_its_next() {
    let server = Server::start(&instanced(7)).await;
    let bob = server.player("Bob").await;
    cross(&bob).await;
    let bobs = layer(&bob);
    server.process.order(&["teleport", "Bob", "west"]).await;
    for round in 1..=8 {
        let name = format!("Alt{round}");
        cross(&character(&server, "Ann", &name).await).await;
        delete(&server, "Ann", &name).await;
        await_instances(&server, &vec![0; 1 + round.min(3)]).await;
    }
    cross(&server.player("Cid").await).await;
    cross(&bob).await;
    assert_eq!(layer(&bob), bobs);
}

#[tokio::test]
async fn l9_an_account_plays_in_a_few_instances_at_once_and_never_in_over_half() {
    for (patch, share) in [(instanced(16), 3), (instanced(3), 1)] {
        let server = Server::start(&patch).await;
        let mut inside = Vec::new();
        for number in 0..share {
            inside.push(character(&server, "Ann", &format!("Alt{number}")).await);
            cross(&inside[number]).await;
        }
        let (ann, bob) = (server.player("Ann").await, server.player("Bob").await);
        assert_kept_out(&server, "Ann").await;

        // Another's instance counts too, or two accounts could take turns to open them.
        cross(&bob).await;
        let join = async |leader: &Client, name: &str| {
            leader.call(CPartyInviteReq { character_name: "Ann".into() }).await.unwrap();
            ann.call(CPartyAcceptReq { character_name: name.into() }).await.unwrap();
        };
        join(&bob, "Bob").await;
        assert_kept_out(&server, "Ann").await;

        ann.call(CPartyLeaveReq::default()).await.unwrap();
        join(&inside[0], "Alt0").await;
        cross(&ann).await;
        assert_eq!(layer(&ann), layer(&inside[0]));
    }
}

#[tokio::test]
async fn l9_in_a_full_zone_an_account_can_still_swap_its_own_empty_instance() {
    let server = Server::start(&instanced(4)).await;
    let mut others = Vec::new();
    for name in ["Bob", "Cid", "Dee", "Ann"] {
        others.push(server.player(name).await);
        cross(others.last().unwrap()).await;
    }
    others[3].logout().await.unwrap();
    await_instances(&server, &[1, 1, 1, 0]).await;
    let alt = character(&server, "Ann", "Alt").await;
    cross(&alt).await;
    await_instances(&server, &[1, 1, 1, 1]).await;
}

async fn l9_drops_count_for_the_account_through_deletions_and_restarts(backend: Backend) {
    let mut server = Server::on(backend, "limits.drops_per_character = 3").await;
    let one = |client: &Client| CDropReq {
        item_instance_id: id_at(client, 0),
        quantity: 1,
        ..Default::default()
    };
    for name in ["Alt1", "Alt2", "Alt3"] {
        let alt = character(&server, "Ann", name).await;
        alt.operate(one(&alt)).await.unwrap();
        if name != "Alt3" {
            delete(&server, "Ann", name).await;
        }
    }
    for _ in 0..2 {
        let (ann, bob) = (server.player("Ann").await, server.player("Bob").await);
        assert_eq!(refusal(&ann, one(&ann)).await, ErrorCode::NoRoom);
        bob.operate(one(&bob)).await.unwrap();
        server.crash_and_restart().await;
    }
    server.assert_clean_audit().await;
}

#[cfg(feature = "postgres")]
#[tokio::test]
async fn l9_further_nodes_give_an_account_no_further_instances() {
    let (nats, patch) = (Nats::start(1, &[]), instanced(16) + "\ncluster.lease_seconds = 3");
    let url = nats.url();
    let server = Server::with(Backend::Postgres, &patch, &["--cluster", &url, "--node", "a"]).await;
    let joining = [&server.arguments()[..], &["--cluster", &url, "--node", "b"]].concat();
    let b = Process::start(zoneline(&joining)).await;
    let mut inside = Vec::new();
    for number in 0..3 {
        for node in [&server.process, &b] {
            eventually("the nodes know each other's loads", async || {
                let status = node.order(&["status"]).await;
                let nodes = status["nodes"].as_array().unwrap();
                let players = nodes.iter().map(|node| node["players"].as_u64().unwrap());
                nodes.len() == 2 && players.sum::<u64>() == number
            })
            .await;
        }
        let (alt, name) = (logged_in(server.address(), "Ann").await, format!("Alt{number}"));
        alt.call(CCharacterCreateReq { character_name: name.clone() }).await.unwrap();
        server.sql().run(&format!("UPDATE characters SET zone = 'east' WHERE name = '{name}'"));
        alt.enter(&name, false).await.unwrap();
        assert_eq!(zone(&alt), "east");
        inside.push(alt);
    }
    let _ann = server.player("Ann").await;
    assert_kept_out(&server, "Ann").await;
}
