//! What operators see and do.

use std::process::Stdio;

use serde_json::json;
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::harness::*;

on_every_database!(
    bans_and_mutes_act_at_once_outlast_a_restart_and_are_recorded,
    a_character_is_found_with_its_bag_and_ledger
);

fn saying(text: &str) -> CChatReq {
    CChatReq { text: text.into(), ..Default::default() }
}

async fn bans_and_mutes_act_at_once_outlast_a_restart_and_are_recorded(backend: Backend) {
    let mut server = Server::on(backend, "").await;
    let (ann, bob) = (resuming_player(server.address(), "Ann").await, server.player("Bob").await);
    let second = logged_in(server.address(), "Ann").await;
    second.enter("Alt", true).await.unwrap();
    server.process.order(&["mute", "bob", "--hours", "1"]).await;
    assert_eq!(code(bob.call(saying("hello")).await), ErrorCode::Muted);
    server.process.order(&["ban", "Ann", "--reason", "selling <b>gold</b>"]).await;
    for client in [&ann, &second] {
        let why = client.closed().await;
        assert_eq!(
            (why.code(), &*why.to_string()),
            (Some(ErrorCode::Banned), "the account is banned: selling <b>gold</b>")
        );
    }

    server.crash_and_restart().await;
    let banned = Client::connect(server.address()).await.unwrap();
    assert_eq!(code(banned.login_with_token(&token("Ann")).await), ErrorCode::Banned);
    let bob = server.player("Bob").await;
    assert_eq!(code(bob.call(saying("hello")).await), ErrorCode::Muted);
    server.process.order(&["unmute", "Bob"]).await;
    bob.call(saying("hello")).await.unwrap();
    server.process.order(&["unban", "Alt"]).await;
    let ann = resuming_player(server.address(), "Ann").await;
    server.process.order(&["kick", "Ann"]).await;
    assert_eq!(ann.closed().await.code(), Some(ErrorCode::Kicked));
    assert_eq!(server.process.refused(&["kick", "Nobody"]).await, "no such character");

    let actions = server.process.order(&["actions"]).await;
    let actions: Vec<_> = actions["actions"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| json!([row["action"], row["ok"]]))
        .collect();
    assert_eq!(
        json!(actions),
        json!([
            ["kick", false],
            ["kick", true],
            ["unban", true],
            ["unmute", true],
            ["ban", true],
            ["mute", true]
        ])
    );
}

async fn a_character_is_found_with_its_bag_and_ledger(backend: Backend) {
    let server = Server::on(backend, "").await;
    let ann = server.player("Ann").await;
    server.player("Anton").await.logout().await.unwrap();
    server.player("Bob").await;
    ann.operate(using(&ann, 0)).await.unwrap();
    eventually("only Ann is online", async || {
        let found = server.process.order(&["find", "AN"]).await;
        let found = found["characters"]
            .as_array()
            .unwrap()
            .iter()
            .map(|one| json!([one["name"], one["online"]]));
        found.collect::<serde_json::Value>() == json!([["Ann", true], ["Anton", false]])
    })
    .await;
    assert_eq!(server.process.order(&["find", "%"]).await["characters"], json!([]));

    let shown = server.process.order(&["character", "ann"]).await;
    let (first, last) = (&shown["items"][0], shown["ledger"].as_array().unwrap().last().unwrap());
    assert_eq!(
        json!([
            shown["money"],
            first["container"],
            first["quantity"],
            last["delta"],
            last["reason"]
        ]),
        json!([100, "bag", 9, -1, "use"])
    );
    let admin = server.process.endpoints["admin"].to_string();
    let (_, text) = run(&["admin", "--admin", &admin, "character", "Ann"]).await;
    assert!(text.contains("bag 0: 9 of template 1") && text.contains("destroyed: use"), "{text}");
}

#[tokio::test]
async fn teleport_moves_the_online_and_the_offline_and_refuses_with_a_reason() {
    let server = Server::start("zone = [{ name = 'east', max_players = 1 }]").await;
    let (ann, bob) = (server.player("Ann").await, server.player("Bob").await);
    server.process.order(&["teleport", "Ann", "field", "--at", "-40", "2.5"]).await;
    arrive(&ann, "field").await;
    assert_near(position(&ann).await, [-40.0, 2.5]);
    server.process.order(&["teleport", "Ann", "east"]).await;
    assert_eq!(server.process.refused(&["teleport", "Bob", "east"]).await, "east is full");
    assert!(server.process.refused(&["teleport", "Bob", "eats"]).await.contains("`east`"));
    assert!(
        server
            .process
            .refused(&["teleport", "Bob", "west", "--at", "2.5", "5"])
            .await
            .contains("stand")
    );

    bob.logout().await.unwrap();
    eventually("Bob is offline", async || {
        server.process.order(&["character", "Bob"]).await["online"] == false
    })
    .await;
    assert!(
        server.process.order(&["teleport", "Bob", "field"]).await["message"]
            .as_str()
            .unwrap()
            .contains("offline")
    );
    assert_eq!(zone(&server.player("Bob").await), "field");
}

#[tokio::test]
async fn a_drained_zone_empties_stays_closed_and_opens_again_with_what_lay_in_it() {
    let server = Server::start("").await;
    let (ann, bob) = (server.player("Ann").await, server.player_with("Bob", "zone = 'east'").await);
    bob.operate(CDropReq { item_instance_id: id_at(&bob, 1), quantity: 5, ..Default::default() })
        .await
        .unwrap();
    let mut events = ann.events();
    server.process.order(&["announce", "East closes now"]).await;
    let heard = next_chat(&mut events).await;
    assert_eq!((heard.channel(), &*heard.text), (ChatChannel::Announcement, "East closes now"));
    assert_eq!(
        code(ann.call(CChatReq { channel: heard.channel, ..saying("fake") }).await),
        ErrorCode::InvalidArgument
    );

    server.process.order(&["drain", "east", "--to", "field"]).await;
    arrive(&bob, "field").await;
    ann.move_to(PORTAL[0], PORTAL[1]).unwrap();
    next_push(&mut events, |push| matches!(push, ServerMessage::TransferRefused(_)).then_some(()))
        .await;
    assert_eq!(zone(&server.player_with("Cid", "zone = 'east'").await), "field");
    server.process.order(&["drain", "west"]).await;
    arrive(&ann, "field").await;
    assert!(server.process.refused(&["drain", "field"]).await.contains("another zone"));

    server.process.order(&["undrain", "east"]).await;
    server.process.order(&["teleport", "Bob", "east"]).await;
    arrive(&bob, "east").await;
    bob.operate(CTakeAllReq { entity_id: entity_named(&bob, "Ore").await, ..Default::default() })
        .await
        .unwrap();
    server.assert_clean_audit().await;
}

#[tokio::test]
async fn status_map_and_metrics_show_a_zone_at_work() {
    let server = Server::start("").await;
    let ann = server.player("Ann").await;
    walk(&ann, 8.5, 6.5).await;
    pass_ticks(&ann, 2).await;
    let west = &server.process.order(&["status"]).await["zones"][2];
    for figure in [
        &west["ticks"],
        &west["bytes_in"],
        &west["bytes_out"],
        &west["seconds"]["simulation"],
        &west["seconds"]["writes"],
    ] {
        assert!(figure.as_f64().unwrap() > 0.0, "{west}");
    }
    let map = server.process.order(&["map", "west"]).await;
    assert_eq!(
        json!([map["entities"][0]["name"], map["entities"][0]["x"], map["portals"][0]["zone"]]),
        json!(["Ann", 8.5, "east"])
    );
    assert_eq!(
        (&map["portals"][0]["top"], &map["portals"][0]["heights"]),
        (&json!(5.0), &json!([0.0, 0.0]))
    );
    let metrics = http(server.process.endpoints["admin"], "GET /metrics").await;
    assert!(
        metrics.contains(r#"zoneline_zone_phase_seconds_total{zone="west",phase="replication"}"#)
    );
    assert!(metrics.contains("zoneline_connections 1\n") && !metrics.contains("Ann"));
}

#[tokio::test]
async fn with_no_token_given_the_first_start_makes_one_and_shows_it_once() {
    let folder = tempfile::TempDir::new().unwrap();
    let start = async || {
        let mut command = zoneline(&[
            "--listen",
            "127.0.0.1:0",
            "--http",
            "127.0.0.1:0",
            "--admin",
            "127.0.0.1:0",
        ]);
        command
            .current_dir(&folder)
            .env_remove("ZONELINE_ADMIN_TOKEN")
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let (mut lines, mut shown) =
            (BufReader::new(child.stdout.take().unwrap()).lines(), String::new());
        while !shown.ends_with("\n\n") {
            shown += &(lines.next_line().await.unwrap().unwrap() + "\n");
        }
        (child, shown)
    };
    let after = |text: &str, words: &str| {
        Some(text.split(words).nth(1)?.split(['/', '\n']).next()?.to_owned())
    };
    let (mut first, shown) = start().await;
    let token = after(&shown, "ZONELINE_ADMIN_TOKEN=").unwrap();
    assert!(
        http(after(&shown, "browser:  http://").unwrap().parse().unwrap(), "GET /")
            .await
            .contains("<canvas")
    );
    first.start_kill().unwrap();
    assert!(
        !String::from_utf8(first.wait_with_output().await.unwrap().stderr)
            .unwrap()
            .contains(&token)
    );

    let (_second, shown) = start().await;
    assert_eq!(after(&shown, "ZONELINE_ADMIN_TOKEN="), None);
    for (token, status) in [(token.as_str(), 0), ("", 1), (ADMIN_TOKEN, 1)] {
        let mut command =
            zoneline(&["admin", "--admin", &after(&shown, "console: http://").unwrap(), "status"]);
        assert_eq!(
            command.env("ZONELINE_ADMIN_TOKEN", token).output().await.unwrap().status.code(),
            Some(status)
        );
    }
}
