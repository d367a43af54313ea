//! Behind HAProxy: limits count each client's own address, and only a listed proxy is believed.

use std::net::SocketAddr;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpSocket, TcpStream};

use crate::harness::*;

/// The last byte of the proxy's address on loopback.
const PROXY: u8 = 2;
const BEHIND_A_PROXY: &str = "limits.connections_per_address = 1
    server = { proxies = ['127.0.0.2'], proxy_protocol = true, trusted_addresses = ['127.0.0.1'] }";

/// Sends `bytes` from 127.0.0.`from`, and returns the connection and the start of the answer.
async fn send_from(from: u8, to: SocketAddr, bytes: &[u8]) -> (TcpStream, Vec<u8>) {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, from], 0).into()).unwrap();
    let (mut stream, mut answer) = (socket.connect(to).await.unwrap(), Vec::new());
    stream.write_all(bytes).await.unwrap();
    let _ = tokio::time::timeout(PATIENCE, stream.read_buf(&mut answer)).await.expect("no answer");
    (stream, answer)
}

fn ping_after(header: &[u8]) -> Vec<u8> {
    [header, &Raw::encode(1, &CPingReq {})].concat()
}

fn is_pong(answer: &[u8]) -> bool {
    answer == Raw::encode(1, &SPingRes::default())
}

fn upgrade(headers: &str) -> Vec<u8> {
    let rest = "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n\
                Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==";
    format!("GET /ws HTTP/1.1\r\nHost: x\r\n{headers}{rest}\r\n\r\n").into()
}

fn status(answer: &[u8]) -> &str {
    str::from_utf8(&answer[9..12]).unwrap()
}

#[tokio::test]
async fn behind_haproxy_the_game_port_counts_each_clients_address() {
    for version in ["send-proxy", "send-proxy-v2"] {
        let server = Server::start(BEHIND_A_PROXY).await;
        let door = Daemon::haproxy(&format!(
            "server game {} source 127.0.0.2 {version}",
            server.address()
        ))
        .await;
        let ping = ping_after(b"");
        let held =
            [send_from(11, door.address, &ping).await, send_from(12, door.address, &ping).await];
        assert!(held.iter().all(|(_, answer)| is_pong(answer)));
        let (_, surplus) = send_from(11, door.address, &ping).await;
        assert!(String::from_utf8_lossy(&surplus).contains("address"), "{surplus:?}");

        for (transport, name) in [(Transport::Tcp, "Ann"), (Transport::Tls, "Bob")] {
            let client =
                player(Route { address: door.address, ..server.route(transport) }, name).await;
            cross(&client).await;
            client.operate(using(&client, 0)).await.unwrap();
        }
    }
}

#[tokio::test]
async fn behind_haproxy_the_http_port_counts_the_forwarded_address_and_not_a_claimed_one() {
    let server = Server::start(BEHIND_A_PROXY).await;
    let target = server.process.endpoints["http"];
    let door = Daemon::haproxy(&format!(
        "mode http\noption forwardfor\nserver page {target} source 127.0.0.2"
    ))
    .await;
    let held = [
        send_from(11, door.address, &upgrade("")).await,
        send_from(12, door.address, &upgrade("")).await,
    ];
    assert!(held.iter().all(|(_, answer)| status(answer) == "101"));
    for claim in
        ["", "X-Forwarded-For: 127.0.0.99\r\n", "X-Forwarded-For: 127.0.0.1, 127.0.0.2\r\n"]
    {
        assert_eq!(status(&send_from(11, door.address, &upgrade(claim)).await.1), "503", "{claim}");
    }
    cross(&player(Route { address: door.address, ..server.route(Transport::Ws) }, "Ann").await)
        .await;
}

#[tokio::test]
async fn a_proxys_missing_or_malformed_header_closes_that_connection_alone() {
    let server = Server::start(BEHIND_A_PROXY).await;
    let (game, http) = (server.address(), server.process.endpoints["http"]);
    let endless = [b"PROXY UNKNOWN ".as_slice(), &[b'x'; 200]].concat();
    for header in [
        b"".as_slice(),
        b"PROXY TCP4 192.0.2.300 127.0.0.1 1 2\r\n",
        b"PROXY TCP4 192.0.2.1\r\n",
        b"\r\n\r\n\0\r\nQUIT\n\x31\x11\0\0",
        &endless,
    ] {
        assert_eq!(send_from(PROXY, game, &ping_after(header)).await.1, b"", "{header:?}");
    }
    for header in ["", "X-Forwarded-For: unknown\r\n", "X-Forwarded-For: 192.0.2.1,\r\n"] {
        let (mut stream, answer) = send_from(PROXY, http, &upgrade(header)).await;
        assert_eq!(status(&answer), "400", "{header}");
        tokio::time::timeout(PATIENCE, stream.read_to_end(&mut Vec::new())).await.unwrap().unwrap();
    }
    server.process.await_log("turning connections away").await;

    for header in [&b"PROXY TCP6 2001:db8::1 ::1 1 2\r\n"[..], b"PROXY UNKNOWN\r\n"] {
        assert!(is_pong(&send_from(PROXY, game, &ping_after(header)).await.1));
    }
}

#[tokio::test]
async fn an_address_that_is_not_listed_is_not_believed() {
    let server = Server::start(BEHIND_A_PROXY).await;
    let claim = ping_after(b"PROXY TCP4 127.0.0.1 127.0.0.1 1 2\r\n");
    assert!(!is_pong(&send_from(11, server.address(), &claim).await.1));
    assert!(is_pong(&send_from(12, server.address(), &ping_after(b"")).await.1));

    let (http, claim) =
        (server.process.endpoints["http"], upgrade("X-Forwarded-For: 127.0.0.1\r\n"));
    let held = send_from(13, http, &claim).await;
    assert_eq!([status(&held.1), status(&send_from(13, http, &claim).await.1)], ["101", "503"]);
}
