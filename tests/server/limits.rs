//! Clients that flood, trickle, guess or never log in. `world_limits` has the limits on files.

use futures_util::{SinkExt, StreamExt};
use serde_json::Value;
use tokio_tungstenite::tungstenite::Message;

use crate::harness::*;

/// Without it, no limit applies to the tests' own address.
const DISTRUST: &str = "server.trusted_addresses = []\n";

on_every_transport!(requests_past_the_burst_are_each_refused_and_the_connection_goes_on);

async fn requests_past_the_burst_are_each_refused_and_the_connection_goes_on(transport: Transport) {
    let server = Server::start("limits = { request_burst = 100, requests_per_second = 5 }").await;
    let mut raw = Raw::player(server.route(transport), "Ann").await;
    raw.write(&(1..=1000).flat_map(|id| Raw::encode(id, &CPingReq {})).collect::<Vec<_>>()).await;
    let mut answered = 0;
    for id in 1..=1000 {
        match raw.reply(id).await {
            ServerMessage::PingRes(_) => answered += 1,
            refusal => assert_eq!(error_code(refusal), ErrorCode::RateLimited),
        }
    }
    assert!((98..500).contains(&answered), "{answered}");
    eventually("it is answered again", async || {
        raw.send(7, &CPingReq {}).await;
        matches!(raw.reply(7).await, ServerMessage::PingRes(_))
    })
    .await;
}

#[tokio::test]
async fn a_flood_waits_in_its_socket_while_a_neighbour_plays() {
    let server = Server::start("limits.receive_bytes_per_second = 8192").await;
    let (mut flooder, bob) =
        (Raw::player(server.address(), "Ann").await, server.player("Bob").await);
    let custom = CCustomReq { kind: "noise".into(), body: vec![0; 8000] };
    // Two minutes' worth. It is read at that pace, also across a change of thread.
    flooder.send(0, &CMoveToInput { sequence: 1, visit: 1, x: PORTAL[0], y: PORTAL[1] }).await;
    let flood: Vec<_> = (1..=120).flat_map(|id| Raw::encode(id, &custom)).collect();
    flooder.write(&flood[..6 * 8100]).await;
    for id in 1..=5 {
        flooder.reply(id).await;
    }
    let playing = async {
        for slot in 0..10 {
            bob.operate(moving(&bob, 0, 20 + slot, 1)).await.unwrap();
        }
        cross(&bob).await;
    };
    let flooding = async {
        flooder.write(&flood[6 * 8100..]).await;
        for id in 6..=120 {
            flooder.reply(id).await;
        }
    };
    tokio::select! {
        () = playing => {}
        () = flooding => panic!("the flood was read at once"),
    }
}

#[tokio::test]
async fn those_who_trickle_ping_or_keep_silent_lose_their_place_and_players_keep_theirs() {
    let server = Server::start("limits.login_seconds = 2").await;
    let ann = server.player("Ann").await;
    let mut idlers = Vec::new();
    let login = Raw::encode(1, &CLoginReq { token: "x".repeat(60_000), ..Default::default() });
    for (port, start) in [
        ("game", &[][..]),
        ("game", &login[..5000]),
        ("game", &[0x16, 3, 1, 9]),
        ("http", b"GET /ws HTT"),
    ] {
        for _ in 0..50 {
            idlers.push(Raw::connect(server.process.endpoints[port]).await);
            idlers.last_mut().unwrap().write(start).await;
        }
    }
    let mut pinger = Raw::connect(server.address()).await;
    let farewell = loop {
        pinger.try_write(&Raw::encode(1, &CPingReq {})).await;
        match pinger.next().await.unwrap().1 {
            ServerMessage::PingRes(_) => pass_ticks(&ann, 1).await,
            other => break other,
        }
    };
    assert_eq!(error_code(farewell), ErrorCode::Idle);
    assert_eq!(error_code(idlers[50].next().await.unwrap().1), ErrorCode::Idle);
    eventually("only the player is left", async || {
        server.metric("zoneline_connections").await == 1.0
    })
    .await;
    ann.operate(using(&ann, 0)).await.unwrap();
}

#[tokio::test]
async fn an_address_has_so_many_connections_on_all_transports_together() {
    let server = Server::start(&format!("{DISTRUST}limits.connections_per_address = 2")).await;
    let held = [
        player(server.route(Transport::Quic), "Ann").await,
        player(server.route(Transport::Ws), "Bob").await,
    ];
    let mut surplus = Raw::connect(server.address()).await;
    assert_eq!(error_code(surplus.next().await.unwrap().1), ErrorCode::RateLimited);
    let quic = format!("{}#pin={}", server.route(Transport::Quic).url(), server.process.pin);
    assert!(Client::connect(&quic).await.is_err());

    held[1].logout().await.unwrap();
    eventually("there is room", async || Client::connect(&quic).await.is_ok()).await;
    server.patch("server.trusted_addresses = ['127.0.0.1']\nlimits.connections_per_address = 1");
    server.process.order(&["reload"]).await;
    server.player("Cid").await;
}

#[tokio::test]
async fn failures_and_registrations_use_up_an_address_for_logins_but_not_for_resumes() {
    let limits = "limits = { failed_login_burst = 3, failed_logins_per_minute = 1 }";
    let server = Server::start(&format!("{DISTRUST}{limits}")).await;
    let connect = async || Client::connect(server.address()).await.unwrap().with_timeout(PATIENCE);
    let proxy = Proxy::to(server.address()).await;
    let bob = resuming_player(proxy.address, "Bob").await;
    connect().await.register("ann", "correct horse").await.unwrap();
    for _ in 0..5 {
        connect().await.login("ann", "correct horse").await.unwrap();
    }
    assert_eq!(code(connect().await.login("ann", "wrong horse").await), ErrorCode::BadCredentials);
    assert_eq!(code(connect().await.login_with_token("forged").await), ErrorCode::BadCredentials);

    let hashes = server.metric("zoneline_password_hashes_total").await;
    assert_eq!(code(connect().await.login("ann", "correct horse").await), ErrorCode::RateLimited);
    assert_eq!(server.metric("zoneline_password_hashes_total").await, hashes);
    proxy.cut();
    eventually("Bob is back", async || bob.resumes() == 1).await;
}

#[tokio::test]
async fn one_address_has_few_lobby_requests_in_the_queues_at_once() {
    let server = Server::start(&format!("{DISTRUST}database.workers = 1")).await;
    let mut crowd = Vec::new();
    for _ in 0..20 {
        crowd.push(Raw::connect(server.address()).await);
    }
    let writes_held = server.hold_writes();
    let resume = CResumeReq {
        packed_blows: false,
        protocol_version: 1,
        token: "1.00".into(),
        attempt_id: vec![0; 16],
        client_build: 0,
    };
    for raw in &mut crowd {
        raw.send(1, &resume).await;
    }
    let queued = async || server.metric("zoneline_database_queue").await;
    eventually("they wait", async || queued().await >= 3.0).await;
    assert!(queued().await <= 4.0);
    drop(writes_held);
    for raw in &mut crowd {
        assert_eq!(error_code(raw.reply(1).await), ErrorCode::ResumeExpired);
    }
}

#[tokio::test]
async fn a_failed_login_is_the_same_in_words_and_work_whether_or_not_the_account_exists() {
    let server = Server::start("").await;
    let connect = async || Client::connect(server.address()).await.unwrap().with_timeout(PATIENCE);
    connect().await.register("ann", "correct horse").await.unwrap();
    for (password, create) in [("wrong horse", false), ("x", false), ("x", true)] {
        let fail = async |account: &str| {
            let before = server.metric("zoneline_password_hashes_total").await;
            let login = CLoginReq {
                protocol_version: 1,
                account: account.into(),
                password: password.into(),
                create,
                ..Default::default()
            };
            let reply = connect().await.call(login).await.unwrap();
            (reply, server.metric("zoneline_password_hashes_total").await - before)
        };
        let known = fail("ann").await;
        assert!(!known.0.success);
        assert_eq!(known, fail("bob").await);
    }
}

#[tokio::test]
async fn json_that_nests_too_deeply_is_refused_under_its_id() {
    let server = Server::start("limits.json_depth = 4").await;
    let stream = tokio::net::TcpStream::connect(server.process.endpoints["http"]).await.unwrap();
    let url = server.route(Transport::Json).url() + "/ws";
    let (mut socket, _) = tokio_tungstenite::client_async(url, stream).await.unwrap();
    let nested = |depth| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
    for (note, answer) in [
        (nested(3), "S_PingRes"),
        (nested(4), "S_Error"),
        (nested(100_000), "S_Error"),
        (r#""\"[[[[[""#.into(), "S_PingRes"),
    ] {
        let text = format!(r#"{{"note": {note}, "type": "C_PingReq", "id": 9}}"#);
        socket.send(Message::text(text)).await.unwrap();
        let reply: Value =
            serde_json::from_slice(&socket.next().await.unwrap().unwrap().into_data()).unwrap();
        assert_eq!((&reply["type"], &reply["id"]), (&answer.into(), &9.into()), "{reply}");
    }
}

#[tokio::test]
async fn logging_in_again_buys_no_new_burst_of_chat() {
    let server = Server::start("limits = { chat_burst = 3, chats_per_minute = 1 }").await;
    let say = || CChatReq { text: "Hello".into(), ..Default::default() };
    let ann = server.player("Ann").await;
    for _ in 0..3 {
        ann.call(say()).await.unwrap();
    }
    assert_eq!(code(server.player("Ann").await.call(say()).await), ErrorCode::RateLimited);
}

#[tokio::test]
async fn the_speakers_of_an_open_channel_share_its_bytes() {
    let server = Server::start("limits.open_chat_bytes_per_second = 256").await;
    let (ann, bob) = (server.player("Ann").await, server.player("Bob").await);
    let say = |channel: ChatChannel| CChatReq {
        channel: channel.into(),
        text: "🐺".repeat(500),
        to: "Ann".into(),
    };
    for channel in [ChatChannel::Zone, ChatChannel::World] {
        ann.call(say(channel)).await.unwrap();
        assert_eq!(code(bob.call(say(channel)).await), ErrorCode::RateLimited);
    }
    bob.call(say(ChatChannel::Whisper)).await.unwrap();
}

#[tokio::test]
async fn one_character_cannot_cover_the_ground() {
    let server = Server::start("limits.drops_per_character = 2").await;
    let (ann, bob) = (server.player("Ann").await, server.player("Bob").await);
    let one =
        |client| CDropReq { item_instance_id: id_at(client, 0), quantity: 1, ..Default::default() };
    ann.operate(one(&ann)).await.unwrap();
    ann.operate(one(&ann)).await.unwrap();
    assert_eq!(refusal(&ann, one(&ann)).await, ErrorCode::NoRoom);
    bob.operate(one(&bob)).await.unwrap();
}

#[tokio::test]
async fn the_dead_neither_talk_nor_take_quests_nor_trade() {
    let server = Server::start("").await;
    let (ann, bob) = (server.player_with("Ann", "health = 0").await, server.player("Bob").await);
    let [ann_id, bob_id] = [entity_named(&bob, "Ann").await, entity_named(&ann, "Bob").await];
    assert_eq!(code(ann.call(CTalkReq { entity_id: bob_id }).await), ErrorCode::Dead);
    assert_eq!(code(ann.call(CQuestStartReq { quest: "any".into() }).await), ErrorCode::Dead);
    assert_eq!(code(ann.call(CTradeOpenReq { entity_id: bob_id }).await), ErrorCode::Dead);
    assert_eq!(code(bob.call(CTradeOpenReq { entity_id: ann_id }).await), ErrorCode::Dead);
}
