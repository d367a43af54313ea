//! The process and its ports, against what other programs really do.

use std::sync::Arc;
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::frame::Frame;
use tokio_tungstenite::tungstenite::protocol::frame::coding::{Data, OpCode};
use zoneline_client::Options;

use crate::harness::*;

type WebSocket = tokio_tungstenite::WebSocketStream<TcpStream>;

#[tokio::test]
async fn p1_with_nobody_reading_its_log_it_serves_saves_and_exits_with_0() {
    let mut server = Server::start("database.save_seconds = 3600").await;
    server.process.log_reader.abort();
    assert!((&mut server.process.log_reader).await.is_err());
    server.process.order(&["announce", "a line for the log"]).await;
    let ann = server.player("Ann").await;
    walk(&ann, 6.5, 9.5).await;
    assert!(server.process.signal("TERM").await.success());
    assert_eq!(server.sql().count("characters WHERE y > 9"), 1);
}

#[tokio::test]
async fn p1_a_log_that_is_not_read_on_holds_nothing_up() {
    let mut server = Server::start("").await;
    server.process.signal("TERM").await;
    // The reader takes the lines of the start, and then keeps its pipe open and full.
    let script = r#"exec 3>&2; mkfifo "$2/log"; (sed '/is running/q' >&3; exec tail --pid=$$ -f /dev/null 4<&0 3>&- 2>&-) <"$2/log" &
                    exec "$0" "$@" 2>"$2/log""#;
    server.process = Process::start(zoneline_within(script, &server.arguments())).await;
    let ann = server.player("Ann").await;
    for _ in 0..40 {
        server.process.refused(&["kick", &"x".repeat(4000)]).await;
    }
    ann.operate(using(&ann, 0)).await.unwrap();
    assert!(server.process.signal("TERM").await.success());
}

async fn upgrade(server: &Server, headers: &str) -> String {
    let mut socket = TcpStream::connect(server.process.endpoints["http"]).await.unwrap();
    let request = format!(
        "GET /ws HTTP/1.1\r\nHost: x\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\
         Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n{headers}\r\n\r\n"
    );
    socket.write_all(request.as_bytes()).await.unwrap();
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        head.push(socket.read_u8().await.unwrap().into());
    }
    head.to_lowercase()
}

#[tokio::test]
async fn p4_a_handshake_names_the_version_and_echoes_the_subprotocol() {
    let server = Server::start("").await;
    let head = upgrade(&server, "Sec-WebSocket-Version: 8").await;
    assert!(head.contains(" 426 ") && head.contains("sec-websocket-version: 13"), "{head}");
    for (offer, is_echoed) in [("zoneline", true), ("chat, zoneline", true), ("chat", false)] {
        let head = upgrade(
            &server,
            &format!("Sec-WebSocket-Version: 13\r\nSec-WebSocket-Protocol: {offer}"),
        )
        .await;
        assert!(head.contains(" 101 "), "{head}");
        assert_eq!(head.contains("sec-websocket-protocol: zoneline\r"), is_echoed, "{head}");
        assert!(!head.contains("chat"), "{head}");
    }
}

async fn websocket_player(server: &Server, name: &str) -> WebSocket {
    let address = server.process.endpoints["http"];
    let socket = TcpStream::connect(address).await.unwrap();
    let mut ws =
        tokio_tungstenite::client_async(format!("ws://{address}/ws"), socket).await.unwrap().0;
    let login = CLoginReq { protocol_version: 1, token: token(name), ..Default::default() };
    let enter = CEnterGameReq { character_name: name.into(), create: true, ..Default::default() };
    for frame in [Raw::encode(1, &login), Raw::encode(2, &enter)] {
        ws.send(Message::binary(frame)).await.unwrap();
        assert!(ws.next().await.unwrap().unwrap().is_binary());
    }
    ws
}

async fn close_code(mut ws: WebSocket) -> u16 {
    loop {
        if let Message::Close(frame) = timeout(PATIENCE, ws.next()).await.unwrap().unwrap().unwrap()
        {
            return frame.unwrap().code.into();
        }
    }
}

#[tokio::test]
async fn p4_each_cause_of_a_close_has_its_code() {
    let mut server = Server::start("").await;
    let frame = |bytes: &[u8], kind| {
        Message::Frame(Frame::message(bytes.to_vec(), OpCode::Data(kind), true))
    };
    for (message, code) in [
        (frame(b"{\"type\": \"\xff\"}", Data::Text), 1007),
        (frame(b"", Data::Continue), 1002),
        (Message::binary(vec![0; 300_000]), 1009),
        (Message::binary(Raw::encode(3, &CLogoutReq {})), 1000),
    ] {
        let mut ws = websocket_player(&server, "Ann").await;
        ws.send(message).await.unwrap();
        assert_eq!(close_code(ws).await, code);
    }
    let (kicked, last) =
        (websocket_player(&server, "Ann").await, websocket_player(&server, "Bob").await);
    server.process.order(&["kick", "Ann"]).await;
    assert_eq!(close_code(kicked).await, 4000 + ErrorCode::Kicked as u16);
    assert_eq!(tokio::join!(server.process.signal("TERM"), close_code(last)).1, 1001);
}

#[tokio::test]
async fn p4_a_player_who_only_pings_outlasts_two_silent_ones_in_a_row() {
    let server = Server::start("limits.idle_seconds = 2").await;
    let mut pinger = websocket_player(&server, "Ann").await;
    let silent_ones = async {
        for name in ["Bob", "Cid"] {
            assert_eq!(
                close_code(websocket_player(&server, name).await).await,
                4000 + ErrorCode::Idle as u16
            );
        }
    };
    let pinging = async {
        let mut beat = tokio::time::interval(Duration::from_millis(100));
        loop {
            beat.tick().await;
            pinger.send(Message::Ping("".into())).await.unwrap();
            while !pinger.next().await.unwrap().unwrap().is_pong() {}
        }
    };
    tokio::select! {
        () = silent_ones => {}
        () = pinging => {}
    }
}

#[tokio::test]
async fn p5_a_quiet_quic_client_is_kept_past_its_own_idle_timeout() {
    let server = Server::start("limits.idle_seconds = 7").await;
    let route = server.route(Transport::Quic);
    let mut tls = route.tls();
    tls.alpn_protocols = vec![QUIC_ALPN.into()];
    let tls = quinn::crypto::rustls::QuicClientConfig::try_from(tls).unwrap();
    let (mut config, mut transport) =
        (quinn::ClientConfig::new(Arc::new(tls)), quinn::TransportConfig::default());
    transport.max_idle_timeout(Duration::from_secs(3).try_into().ok());
    config.transport_config(Arc::new(transport));
    let endpoint = quinn::Endpoint::client(([127, 0, 0, 1], 0).into()).unwrap();
    let connection =
        endpoint.connect_with(config, route.address, "127.0.0.1").unwrap().await.unwrap();
    let (mut sender, mut receiver) = connection.open_bi().await.unwrap();
    let login = CLoginReq { protocol_version: 1, token: token("Ann"), ..Default::default() };
    sender.write_all(&Raw::encode(1, &login)).await.unwrap();

    let bytes = receiver.read_to_end(4096).await.expect("QUIC's own timeout came first");
    let reply = frame::Frame::parse(&bytes, usize::MAX).unwrap().unwrap();
    let last = frame::Frame::parse(&bytes[reply.wire_bytes()..], usize::MAX).unwrap().unwrap();
    assert_eq!(
        error_code(ServerMessage::decode(last.opcode, last.body).unwrap().unwrap()),
        ErrorCode::Idle
    );
}

#[tokio::test]
async fn p6_an_error_at_start_names_the_setting_and_the_cause() {
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let taken = taken.local_addr().unwrap();
    let jwt = "accounts.jwt.algorithm = 'EdDSA'\naccounts.jwt";
    for (patch, setting, cause) in [
        ("database.url = 'sqlite://absent/world.db'", "database.url", "does not exist"),
        ("database.url = 'sqlite://.'", "database.url", "it is a folder"),
        ("database.url = 'sqlite://items.csv'", "database.url", "not a database"),
        (
            "tls = { certificate = 'absent.pem', key = 'items.csv' }",
            "tls.certificate",
            "No such file",
        ),
        (
            "tls = { certificate = 'items.csv', key = 'items.csv' }",
            "tls.certificate",
            "no PEM certificate",
        ),
        (&format!("{jwt}.public_key_file = 'items.csv'"), "public_key_file", "no PEM public key"),
        (&format!("{jwt}.jwks_file = 'absent.json'"), "jwks_file", "No such file"),
        (&format!("{jwt}.jwks_file = 'items.csv'"), "jwks_file", "not JSON"),
        (&format!("{jwt}.jwks_url = 'keys.json'"), "jwks_url", "no URL"),
        (&format!("server.listen = '{taken}'"), "server.listen", "in use"),
        (&format!("server.http = '{taken}'"), "server.http", "in use"),
    ] {
        let world = write_world(patch);
        let (status, output) = run(&["--config", world.path().to_str().unwrap()]).await;
        assert!(
            status == 1 && output.contains(setting) && output.contains(cause),
            "{patch}: {output}"
        );
    }
}

#[tokio::test]
async fn p6_of_several_keys_in_a_file_the_one_for_the_certificate_is_used() {
    let world = write_world("tls = { certificate = 'all.pem', key = 'all.pem' }");
    let [old, own] =
        [(); 2].map(|()| rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap());
    let blocks = [old.signing_key.serialize_pem(), own.cert.pem(), own.signing_key.serialize_pem()];
    std::fs::write(world.path().join("all.pem"), blocks.concat()).unwrap();
    let server = Process::start(zoneline(&["--config", world.path().to_str().unwrap()])).await;
    let url = format!("tls://{}", server.endpoints["game"]);
    let client = Client::connect_with(url, Options::default().trust(own.cert.pem())).await.unwrap();
    client.call(CPingReq {}).await.unwrap();
}

async fn await_close(mut socket: TcpStream) {
    let _ = timeout(PATIENCE, socket.read_to_end(&mut Vec::new())).await.expect("it is held");
}

#[tokio::test]
async fn p7_an_admin_connection_that_sends_nothing_or_half_is_closed() {
    let server = Server::start("limits.login_seconds = 1").await;
    let half_a_body = format!(
        "POST /api/announce HTTP/1.1\r\nAuthorization: Bearer {ADMIN_TOKEN}\r\nContent-Length: 99\r\n\r\n{{"
    );
    for start in ["", "GET /healthz HTT", "GET /healthz HTTP/1.1\r\n\r\n", &half_a_body] {
        let mut socket = TcpStream::connect(server.process.endpoints["admin"]).await.unwrap();
        socket.write_all(start.as_bytes()).await.unwrap();
        await_close(socket).await;
    }
}

#[tokio::test]
async fn p7_silent_admin_connections_are_bounded_and_keep_no_health_check_out() {
    let server = Server::start("").await;
    let (address, mut silent) = (server.process.endpoints["admin"], Vec::new());
    for _ in 0..300 {
        silent.push(TcpStream::connect(address).await.unwrap());
    }
    assert!(http(address, "GET /healthz").await.ends_with("ok\n"));
    let mut newest = silent.pop().unwrap();
    await_close(silent.swap_remove(0)).await;
    // It would be closed too by now, had only their time run out.
    newest.write_all(b"GET /healthz HTTP/1.0\r\n\r\n").await.unwrap();
    assert_eq!(newest.read_u8().await.unwrap(), b'H');
}
