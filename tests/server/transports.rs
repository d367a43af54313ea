//! What each transport adds: the JSON form, certificates, and motion that survives loss.

use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::task::JoinSet;
use tokio_tungstenite::tungstenite::Message;
use zoneline_client::{Options, Scene};

use crate::harness::*;

on_every_client_transport!(the_rust_client_plays_and_crosses_zones);

async fn the_rust_client_plays_and_crosses_zones(transport: Transport) {
    let server = Server::start("").await;
    let (ann, bob) = (player(server.route(transport), "Ann").await, server.player("Bob").await);
    let (own, other) = (entity_named(&ann, "Ann").await, entity_named(&ann, "Bob").await);
    walk(&bob, 3.5, 6.5).await;
    assert_near(walk(&ann, 8.5, 6.5).await, [8.5, 6.5]);
    let mut scene = Scene::default();
    eventually("both are drawn where they stand", async || {
        scene.update(&ann);
        let is_at = |id, x: f32| (scene.pose(id).unwrap().position[0] - x).abs() < 0.01;
        is_at(own, 8.5) && is_at(other, 3.5)
    })
    .await;

    let (drink, stale) = (using(&ann, 0), moving(&ann, 0, 9, 2));
    ann.operate(drink).await.unwrap();
    assert!(ann.operate(stale).await.unwrap_err().is_stale());
    cross(&ann).await;
    ann.operate(moving(&ann, 0, 9, 2)).await.unwrap();
    assert_eq!((zone(&ann).as_str(), item_at(&ann, 0).quantity), ("east", 7));
}

#[tokio::test]
async fn each_websocket_message_is_answered_in_its_own_form() {
    let server = Server::start("").await;
    let address = server.process.endpoints["http"];
    let socket = tokio::net::TcpStream::connect(address).await.unwrap();
    let (mut ws, _) =
        tokio_tungstenite::client_async(format!("ws://{address}/ws"), socket).await.unwrap();
    let text = |value: Value| Message::text(value.to_string());
    let login = json!({ "protocolVersion": 1, "account": "ann", "password": "long enough", "create": true });
    for message in [
        text(json!({ "type": "C_LoginReq", "id": 1, "body": login })),
        Message::binary(Raw::encode(2, &CCharacterListReq {})),
        text(
            json!({ "type": "C_EnterGameReq", "id": 3, "body": { "character_name": "Ann", "create": true } }),
        ),
    ] {
        ws.send(message).await.unwrap();
    }
    let mut next = async || ws.next().await.unwrap().unwrap();
    let parse =
        |message: Message| serde_json::from_str::<Value>(message.to_text().unwrap()).unwrap();
    assert_eq!(
        parse(next().await),
        json!({ "type": "S_LoginRes", "id": 1, "body": { "success": true } })
    );
    assert_eq!(next().await, Message::binary(Raw::encode(2, &SCharacterList::default())));
    assert_eq!(parse(next().await)["body"], json!({ "success": true, "characterId": "1" }));
    assert_eq!(parse(next().await)["body"]["zone"], "west");
    assert_eq!(parse(next().await)["body"]["items"][0]["quantity"], 10);

    let deep = format!(r#"{{"type": "C_PingReq", "body": {}}}"#, "[".repeat(5000));
    for (bad, id, code) in [
        ("not JSON", 0, "ERROR_CODE_MALFORMED"),
        (&deep, 0, "ERROR_CODE_MALFORMED"),
        (r#"{"type": "C_Nothing", "id": 5}"#, 5, "ERROR_CODE_UNKNOWN_OPCODE"),
        (r#"{"type": "S_LoginRes", "id": 6}"#, 6, "ERROR_CODE_UNKNOWN_OPCODE"),
        (r#"{"type": "C_ChatReq", "id": 7, "body": {"text": 1}}"#, 7, "ERROR_CODE_MALFORMED"),
        (
            r#"{"type": "C_MoveToInput", "id": 8, "body": {"visit": 1, "x": "NaN"}}"#,
            8,
            "ERROR_CODE_INVALID_ARGUMENT",
        ),
    ] {
        ws.send(Message::text(bad)).await.unwrap();
        let refusal = loop {
            let frame = parse(ws.next().await.unwrap().unwrap());
            if frame["type"] == "S_Error" {
                break frame;
            }
        };
        assert_eq!(
            (&refusal["id"], &refusal["body"]["code"]),
            (&json!(id), &json!(code)),
            "{refusal}"
        );
    }
}

#[tokio::test]
async fn websocket_fragments_pings_and_closing_follow_the_standard() {
    use tokio::io::AsyncWriteExt;
    use tokio_tungstenite::tungstenite::protocol::frame::Frame;
    use tokio_tungstenite::tungstenite::protocol::frame::coding::{Data, OpCode};
    let server = Server::start("").await;
    let connect = async || {
        let address = server.process.endpoints["http"];
        let socket = tokio::net::TcpStream::connect(address).await.unwrap();
        tokio_tungstenite::client_async(format!("ws://{address}/ws"), socket).await.unwrap().0
    };
    let fragment = |bytes: &[u8], kind, is_last| {
        Message::Frame(Frame::message(bytes.to_vec(), OpCode::Data(kind), is_last))
    };
    let (mut ws, ping) = (connect().await, Raw::encode(1, &CPingReq {}));
    let messages = [
        fragment(&ping[..3], Data::Binary, false),
        Message::Ping("between".into()),
        fragment(&ping[3..], Data::Continue, true),
    ];
    for message in messages {
        ws.send(message).await.unwrap();
    }
    assert_eq!(ws.next().await.unwrap().unwrap(), Message::Pong("between".into()));
    assert_eq!(
        ws.next().await.unwrap().unwrap(),
        Message::binary(Raw::encode(1, &SPingRes::default()))
    );
    ws.close(None).await.unwrap();
    assert!(ws.next().await.unwrap().unwrap().is_close());

    let endless = [[0x02, 0xfe, 0xff, 0xff].as_slice(), &[0; 65_539]].concat();
    let endless = [endless.clone(), [&[0], &endless[1..]].concat().repeat(4)].concat();
    for (bytes, words) in [
        (&[0x82, 0x00][..], "not valid"),
        (&[0x80, 0x80, 0, 0, 0, 0], "not valid"),
        (&[0xc2, 0x80, 0, 0, 0, 0], "not valid"),
        (&[0x89, 0xfe, 1, 0, 0, 0, 0, 0], "not valid"),
        (&[0x82, 0xff, 255, 255, 255, 255, 255, 255, 255, 255, 0, 0, 0, 0], "at most"),
        (&endless, "at most"),
    ] {
        let mut ws = connect().await;
        ws.get_mut().write_all(bytes).await.unwrap();
        assert!(
            String::from_utf8_lossy(&ws.next().await.unwrap().unwrap().into_data()).contains(words)
        );
        assert!(ws.next().await.unwrap().unwrap().is_close());
    }
}

#[tokio::test]
async fn a_websocket_message_that_is_torn_or_too_long_is_explained_and_closes() {
    let server = Server::start("").await;
    let ping = Raw::encode(1, &CPingReq {});
    for message in [ping[..7].to_vec(), ping.repeat(30_000)] {
        let mut raw = Raw::connect(server.route(Transport::Ws)).await;
        raw.write(&message).await;
        let refusal = raw.next().await.unwrap().1;
        assert!(
            matches!(refusal, ServerMessage::Error(error) if error.closing && error.code() == ErrorCode::BadFrameLength)
        );
    }
}

#[tokio::test]
async fn the_development_certificate_can_be_pinned_and_outlasts_a_restart() {
    let mut server = Server::start("").await;
    let pin = server.process.pin.clone();
    server.crash_and_restart().await;
    for transport in [Transport::Tls, Transport::Wss, Transport::Quic] {
        let url = server.route(transport).url();
        Client::connect(format!("{url}#pin={pin}")).await.unwrap().call(CPingReq {}).await.unwrap();
        let wrong = Client::connect(format!("{url}#pin={}", "0".repeat(64))).await.err().unwrap();
        assert!(wrong.to_string().contains("not the pinned one"), "{wrong}");
        assert!(Client::connect(&url).await.is_err(), "nobody has vouched for it");
    }
}

#[tokio::test]
async fn with_a_certificate_of_its_own_a_world_refuses_clear_connections() {
    let world = write_world("tls = { certificate = 'chain.pem', key = 'key.pem' }");
    let arguments = ["--config", world.path().to_str().unwrap()];
    let made = || rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
    let (own, other) = (made(), made());
    let write = |file, pem| std::fs::write(world.path().join(file), pem).unwrap();
    write("chain.pem", own.cert.pem());
    for (key, cause) in [
        ("", "no unencrypted PEM private key"),
        (&other.signing_key.serialize_pem(), "does not go with"),
    ] {
        write("key.pem", key.to_owned());
        let (status, output) = run(&arguments).await;
        assert!(status == 1 && output.contains("key.pem") && output.contains(cause), "{output}");
    }

    write("key.pem", own.signing_key.serialize_pem());
    let server = Process::start(zoneline(&arguments)).await;
    let [game, http] = ["game", "http"].map(|name| server.endpoints[name]);
    for url in [format!("tls://{game}"), format!("wss://{http}"), format!("quic://{game}")] {
        let client = Client::connect_with(url, Options::default().trust(own.cert.pem())).await;
        client.unwrap().register("ann", "long enough").await.unwrap();
    }
    let clear = Client::connect(game).await.unwrap();
    assert_eq!(code(clear.register("ann", "long enough").await), ErrorCode::TlsRequired);
    assert!(Client::connect(format!("ws://{http}")).await.is_err());

    let settings = std::fs::read_to_string(world.path().join("world.toml")).unwrap();
    write("world.toml", settings.replace("[tls]", "[tls]\nallow_clear = true"));
    server.order(&["reload"]).await;
    eventually("it warns", async || !server.logged("passwords in clear").is_empty()).await;
    Client::connect(game).await.unwrap().register("ann", "long enough").await.unwrap();
}

#[tokio::test]
async fn taking_passwords_in_clear_off_loopback_is_warned_of() {
    let server = Server::start("").await;
    assert!(server.process.logged("passwords in clear").is_empty());
    let mut command = zoneline(&server.arguments());
    command.args(["--listen", "0.0.0.0:0"]);
    assert_eq!(Process::start(command).await.logged("passwords in clear")[0]["level"], "WARN");
}

fn view(client: &Client) -> Vec<(String, [i32; 2])> {
    client.mirror(|mirror| {
        let at_rest =
            |entity| mirror.position_at(entity, 1e12).map(|axis| (axis * 100.0).round() as i32);
        mirror.entities().map(|entity| (entity.name.clone(), at_rest(entity))).collect()
    })
}

#[tokio::test]
async fn through_loss_reordering_and_delay_quic_bots_converge_and_lose_no_operation() {
    const BOTS: u32 = 6;
    const OPERATIONS: u32 = 10;
    // The view is small, so that bots keep appearing to each other and leaving.
    let world = "characters.start_zone = 'field'\nzone = [{ name = 'field', view_radius = 8, tick_hz = 20 }]";
    let server = Server::start(world).await;
    let storm =
        Weather { loss: 0.1, delay: Duration::from_millis(100), jitter: Duration::from_millis(40) };
    let proxy = LossyProxy::to(server.address(), storm).await;
    let route = Route { address: proxy.address, ..server.route(Transport::Quic) };
    let witness = server.player("Witness").await;

    let play = async |route: Route, number: u32| {
        let bot = resuming_player(route, &format!("Bot{number}")).await;
        let mut events = bot.events();
        let (first, turns) = (inventory(&bot).revision, std::sync::atomic::AtomicU32::new(number));
        let roam = async {
            loop {
                let turn = turns.fetch_add(1, std::sync::atomic::Ordering::Relaxed) as f32;
                let sequence =
                    bot.move_to(12.0 * (turn * 2.4).cos(), 12.0 * (turn * 1.7).sin()).unwrap();
                bot.wait_until(|mirror| mirror.input_ack() >= sequence).await.unwrap();
            }
        };
        let operate = async {
            for step in 0..OPERATIONS {
                assert!(
                    bot.operate(moving(&bot, step * 10 % 20, (step + 1) * 10 % 20, 10))
                        .await
                        .unwrap()
                        .success
                );
            }
        };
        tokio::select! {
            () = roam => {}
            () = operate => {}
        }
        assert_eq!(inventory(&bot).revision, first + u64::from(OPERATIONS));
        next_push(&mut events, |push| matches!(push, ServerMessage::MotionUpdate(_)).then_some(()))
            .await;
        // The last input, and the last motion, have nothing after them to cover for their loss.
        bot.move_to(number as f32, 1.0).unwrap();
        bot
    };
    let playing: JoinSet<_> = (0..BOTS).map(|number| play(route.clone(), number)).collect();
    let bots = playing.join_all().await;

    let mut truth: Vec<_> = (0..BOTS).map(|n| (format!("Bot{n}"), [n as i32 * 100, 100])).collect();
    truth.push(("Witness".into(), [0, 0]));
    eventually("every view is the true one", async || {
        bots.iter().chain([&witness]).all(|client| {
            let mut seen = view(client);
            seen.sort();
            seen == truth
        })
    })
    .await;
    assert!(proxy.lost() > 20, "only {} packets were lost", proxy.lost());
    assert_eq!(server.sql().count("inventory_operations"), u64::from(BOTS * OPERATIONS));
    server.assert_clean_audit().await;
}
