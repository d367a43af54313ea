//! A cluster on a good day.

use serde_json::json;
use zoneline_client::Event;

use super::*;

on_every_client_transport!(crossing_to_another_node_is_an_ordinary_zone_change);

async fn crossing_to_another_node_is_an_ordinary_zone_change(transport: Transport) {
    let cluster = Cluster::start(PINNED).await;
    let door = cluster.b.endpoints
        [if matches!(transport, Transport::Ws | Transport::Wss) { "http" } else { "game" }];
    let ann =
        resuming_player(Route { address: door, ..cluster.server.route(transport) }, "Ann").await;
    assert_eq!((zone(&ann), node_of(&cluster.b, "Ann").await), ("west".into(), json!("a")));
    let (mut events, first) = (ann.events(), inventory(&ann).revision);

    // Requests of both kinds stream through the handoff.
    ann.move_to(PORTAL[0], PORTAL[1]).unwrap();
    let mut moves = 0;
    while zone(&ann) != "east" {
        let (from, to) = if moves % 2 == 0 { (0, 9) } else { (9, 0) };
        let listed = ann.call(CQuestAbandonReq { quest: "none".into() });
        assert!(!ann.operate(moving(&ann, from, to, 10)).await.unwrap().duplicate);
        assert_eq!(code(listed.await), ErrorCode::QuestUnavailable);
        moves += 1;
    }
    assert_eq!(ann.call(CInventorySnapshotReq {}).await.unwrap().revision, first + moves);
    assert_eq!(
        (ann.mirror(|mirror| mirror.zone().visit), node_of(cluster.a(), "Ann").await),
        (2, json!("b"))
    );
    walk(&ann, 8.0, 6.5).await;
    cross(&ann).await;
    assert_near(position(&ann).await, START);
    ann.logout().await.unwrap();
    while let Some(event) = events.next().await {
        assert!(matches!(event, Event::Push(_)), "{event:?}");
    }
    cluster.assert_whole(cluster.a(), 0).await;
}

#[tokio::test]
async fn chat_parties_instances_and_the_newest_login_span_the_nodes() {
    let lair = "{ name = 'lair', size = [9, 9], instanced = true }]";
    let cluster = Cluster::start(&format!("{}, {lair}", PINNED.strip_suffix(']').unwrap())).await;
    let (ann, bob) = (cluster.server.player("Ann").await, cluster.server.player("Bob").await);
    cross(&bob).await;
    let mut heard = bob.events();
    let say = |channel: ChatChannel| {
        ann.call(CChatReq { channel: channel.into(), text: "hi".into(), to: "bob".into() })
    };
    ann.call(CPartyInviteReq { character_name: "Bob".into() }).await.unwrap();
    next_push(&mut heard, |push| matches!(push, ServerMessage::PartyInvitation(_)).then_some(()))
        .await;
    bob.call(CPartyAcceptReq { character_name: "Ann".into() }).await.unwrap();
    ann.wait_until(|mirror| mirror.party().members == ["Ann", "Bob"]).await.unwrap();
    for channel in [ChatChannel::World, ChatChannel::Whisper, ChatChannel::Party] {
        say(channel).await.unwrap();
        assert_eq!(next_chat(&mut heard).await.channel(), channel);
    }

    // From two nodes at once, into one instance, which goes to the less loaded.
    tokio::join!(
        cluster.a().order(&["teleport", "Bob", "lair"]),
        cluster.b.order(&["teleport", "Ann", "lair"])
    );
    tokio::join!(arrive(&ann, "lair"), arrive(&bob, "lair"));
    entity_named(&ann, "Bob").await;
    assert_eq!(nodes_of(&cluster.a().order(&["status"]).await, "lair"), ["b"]);
    ann.wait_until(|mirror| mirror.party().members.len() == 2).await.unwrap();

    let stood_at = walk(&bob, 3.0, -2.0).await;
    let newer = cluster.server.player("Bob").await;
    assert_eq!(bob.closed().await.code(), Some(ErrorCode::LoggedInElsewhere));
    assert_near(position(&newer).await, stood_at);
    entity_named(&newer, "Ann").await;
    newer.logout().await.unwrap();
    ann.wait_until(|mirror| mirror.party().members.is_empty()).await.unwrap();
    assert_eq!(code(say(ChatChannel::Whisper).await), ErrorCode::NotOnline);
    cluster.assert_whole(&cluster.b, 1).await;
}

#[tokio::test]
async fn a_full_zone_opens_its_next_layer_on_the_least_loaded_node() {
    let cluster = Cluster::start(
        &PINNED.replace("'west', node = 'a'", "'west', max_players = 1, max_layers = 2"),
    )
    .await;
    cluster.a().order(&["move", "west", "a"]).await;
    cluster.settle(&[cluster.a(), &cluster.b], "west", "a").await;
    let _ann = cluster.server.player("Ann").await;
    eventually("the loads are known", async || {
        cluster.a().order(&["status"]).await["nodes"][0]["players"] == 1
    })
    .await;
    let _bob = cluster.server.player("Bob").await;
    assert_eq!(nodes_of(&cluster.b.order(&["status"]).await, "west"), ["a", "b"]);
}

#[tokio::test]
async fn operators_reach_every_node_from_any() {
    let cluster = Cluster::start(PINNED).await;
    let (a, bob) = (cluster.a(), cluster.server.player_with("Bob", "zone = 'east'").await);
    cluster.server.grant(&bob, SHIELD, 1).await;
    assert_eq!(a.order(&["map", "east", "--node", "b"]).await["entities"][0]["name"], "Bob");
    let mut events = bob.events();
    a.order(&["announce", "Hello, all"]).await;
    assert_eq!(next_chat(&mut events).await.text, "Hello, all");
    a.order(&["mute", "Bob"]).await;
    assert_eq!(
        code(bob.call(CChatReq { text: "hi".into(), ..Default::default() }).await),
        ErrorCode::Muted
    );

    cluster.server.patch(&PINNED.replace("node = 'b'", "node = 'b', tick_hz = 25"));
    a.order(&["reload"]).await;
    bob.wait_until(|mirror| mirror.zone().tick_hz == 25).await.unwrap();
    a.order(&["drain", "east"]).await;
    arrive(&bob, "west").await;
    cluster.b.order(&["kick", "Bob"]).await;
    assert_eq!(bob.closed().await.code(), Some(ErrorCode::Kicked));
}

#[tokio::test]
async fn a_moved_zone_and_a_rolling_upgrade_log_nobody_out() {
    let mut cluster = Cluster::start(&PINNED.replace("'west', node = 'a'", "'west'")).await;
    assert!(cluster.a().refused(&["move", "east", "a"]).await.contains("pins"));
    cluster.b.order(&["move", "west", "a"]).await;
    // These two cannot resume: only a redirect keeps them in the game.
    let (ann, bob) = (
        cluster.server.player("Ann").await,
        cluster.server.player_with("Bob", "zone = 'east'").await,
    );
    ann.call(CPartyInviteReq { character_name: "Bob".into() }).await.unwrap();
    bob.call(CPartyAcceptReq { character_name: "Ann".into() }).await.unwrap();
    let stood_at = walk(&ann, 4.5, 7.5).await;
    cluster.a().order(&["move", "west", "b"]).await;
    cluster.settle(&[cluster.a(), &cluster.b], "west", "b").await;
    assert_near(position(&ann).await, stood_at);

    cluster.a().order(&["drain-node", "b"]).await;
    eventually("the node is empty", async || {
        let status = cluster.a().order(&["status"]).await;
        ["west", "east", "field"].iter().all(|zone| nodes_of(&status, zone) == ["a"])
    })
    .await;
    assert!(http(cluster.b.endpoints["admin"], "GET /readyz").await.contains("draining"));
    assert!(cluster.a().refused(&["drain-node", "a"]).await.contains("no other node"));
    tokio::join!(position(&ann), position(&bob));
    assert!(cluster.b.signal("TERM").await.success());
    cluster.b = node(&cluster.server, &cluster.nats, "b").await;
    cluster.settle(&[cluster.a(), &cluster.b], "east", "b").await;

    // A plain stop drains by itself.
    assert!(cluster.server.process.signal("TERM").await.success());
    for client in [&ann, &bob] {
        client.operate(using(client, 0)).await.unwrap();
        assert_eq!(client.mirror(|mirror| mirror.party().members.len()), 2);
    }
    assert_near(position(&ann).await, stood_at);
    ann.call(CPartyLeaveReq::default()).await.unwrap();
    cluster.assert_whole(&cluster.b, 2).await;
}

#[tokio::test]
async fn a_node_that_does_not_fit_is_refused_with_the_reason() {
    let cluster = Cluster::start(PINNED).await;
    let (other, url) =
        (write_world(&PINNED.replace("'east',", "'east', pvp = true,")), cluster.nats.url());
    let items = cluster.server.read("items.csv") + "7,Gem,9,0,0,0\n";
    std::fs::write(other.path().join("items.csv"), items).unwrap();
    let [config, world, database, shared] = cluster.server.arguments();
    let file = format!("sqlite://{world}/own.db");
    for (world, url_of_database, flags, words) in [
        (other.path().to_str().unwrap(), shared, &["--node", "c"][..], "files differ"),
        (world, &file, &["--node", "c"], "needs MariaDB or PostgreSQL"),
        (world, shared, &["--node", "b"], "already running"),
        (world, shared, &["--node", "c.d"], "--node needs"),
    ] {
        let arguments = [
            config,
            world,
            database,
            url_of_database,
            "--cluster",
            &url,
            "--listen",
            "127.0.0.1:0",
        ];
        let (status, output) = run(&[&arguments, flags].concat()).await;
        assert!(status == 1 && output.contains(words), "{output}");
        assert_eq!(cluster.server.sql().count("item_templates WHERE template_id = 7"), 0);
    }

    // A node with its own copy of the files holds a reload up until that copy is edited too.
    let copy = write_world(PINNED);
    let _c = Process::start(zoneline(&[
        config,
        copy.path().to_str().unwrap(),
        database,
        shared,
        "--cluster",
        &url,
        "--node",
        "c",
    ]))
    .await;
    eventually("it has joined", async || {
        cluster.a().order(&["status"]).await["nodes"][2]["name"] == "c"
    })
    .await;
    cluster.server.patch(&PINNED.replace("'east',", "'east', pvp = true,"));
    assert!(cluster.a().refused(&["reload"]).await.contains("not the same on every node"));
    std::fs::copy(other.path().join("world.toml"), copy.path().join("world.toml")).unwrap();
    cluster.a().order(&["reload"]).await;
}

#[tokio::test]
async fn nats_can_ask_for_a_password_and_tls_and_the_password_is_never_shown() {
    let folder = tempfile::TempDir::new().unwrap();
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
    let [chain, key] =
        [("chain.pem", made.cert.pem()), ("key.pem", made.signing_key.serialize_pem())].map(
            |(name, pem)| {
                std::fs::write(folder.path().join(name), pem).unwrap();
                folder.path().join(name).display().to_string()
            },
        );
    let nats = Nats::start(
        1,
        &["--user", "world", "--pass", "hunter2@", "--tlscert", &chain, "--tlskey", &key, "--tls"],
    );
    let url = |password| nats.url().replace("://", &format!("://world:{password}@"));
    let patch = format!("cluster.tls_roots = '{chain}'");
    let server =
        Server::with(BACKEND, &patch, &["--cluster", &url("hunter2%40"), "--node", "a"]).await;
    cross(&server.player("Ann").await).await;
    let (status, output) =
        run(&[&server.arguments()[..], &["--cluster", &url("hunter2"), "--node", "b"]].concat())
            .await;
    assert!(status == 1 && output.contains("authorization"), "{output}");
    assert!(!(output + &server.process.whole_log()).contains("hunter2"));
}
