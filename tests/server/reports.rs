//! A player reports another, and a moderator reads what the server saw.

use serde_json::{Value, json};

use crate::harness::*;

on_every_database!(a_report_keeps_the_chat_that_the_server_saw_and_waits_for_a_moderator);

/// Whispers, or with nobody to whisper to, speaks to those nearby.
pub(crate) async fn say(client: &Client, to: &str, text: &str) -> Result<(), Error> {
    let channel = if to.is_empty() { ChatChannel::Nearby } else { ChatChannel::Whisper };
    client
        .call(CChatReq { channel: channel.into(), to: to.into(), text: text.into() })
        .await
        .map(drop)
}

pub(crate) async fn report(client: &Client, name: &str, text: &str) -> Result<(), Error> {
    client.call(CReportReq { character_name: name.into(), text: text.into() }).await.map(drop)
}

async fn a_report_keeps_the_chat_that_the_server_saw_and_waits_for_a_moderator(backend: Backend) {
    let mut server = Server::on(backend, "").await;
    let (ann, bob, cid) =
        (server.player("Ann").await, server.player("Bob").await, server.player("Cid").await);
    for (client, to, text) in [
        (&bob, "", "buy <b>gold</b>"),
        (&bob, "Cid", "not for Ann"),
        (&cid, "", "a bystander"),
        (&bob, "Ann", "a threat"),
        (&ann, "Bob", "stop"),
    ] {
        say(client, to, text).await.unwrap();
    }
    bob.logout().await.unwrap();
    report(&ann, "bob", "he threatens me").await.unwrap();

    server.crash_and_restart().await;
    let node = &server.process;
    assert_eq!(node.order(&["status"]).await["open_reports"], 1);
    let found = &node.order(&["reports"]).await["reports"][0];
    assert_eq!(
        json!([found["reporter"], found["accused"], found["text"]]),
        json!(["Ann", "Bob", "he threatens me"])
    );
    let chat = found["chat"].as_array().unwrap().iter();
    assert_eq!(
        chat.map(|line| json!([line["from"], line["text"]])).collect::<Value>(),
        json!([["Bob", "buy <b>gold</b>"], ["Bob", "a threat"], ["Ann", "stop"]])
    );

    let id = found["id"].to_string();
    node.order(&["close-report", &id, "--note", "warned"]).await;
    node.refused(&["close-report", &id]).await;
    assert_eq!(node.order(&["reports"]).await, json!({ "ok": true, "open": 0, "reports": [] }));
    let closed = &node.order(&["reports", "--closed"]).await["reports"][0];
    assert_eq!(json!([closed["closed_by"], closed["note"]]), json!(["admin", "warned"]));
    assert_eq!(node.order(&["account", "Bob"]).await["reports"][0]["id"], found["id"]);
}

#[tokio::test]
async fn an_account_has_only_so_many_open_reports_and_a_bad_one_is_refused() {
    let server = Server::start("").await;
    let (ann, _bob) = (server.player("Ann").await, server.player("Bob").await);
    assert_eq!(code(report(&ann, "Nobody", "why").await), ErrorCode::NoSuchCharacter);
    for (name, text) in [("Ann", "myself"), ("Bob", &"x".repeat(5000)), ("Bob", "a\u{202e}b")] {
        assert_eq!(code(report(&ann, name, text).await), ErrorCode::InvalidArgument, "{name}");
    }
    server.process.order(&["mute", "Ann"]).await;
    for _ in 0..10 {
        report(&ann, "Bob", "again").await.unwrap();
    }
    assert_eq!(code(report(&ann, "Bob", "again").await), ErrorCode::RateLimited);
    server.process.order(&["close-report", "1"]).await;
    report(&ann, "Bob", "again").await.unwrap();
}
