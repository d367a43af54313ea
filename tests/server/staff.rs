//! Staff tokens and their roles, and the orders that outlast a restart.

use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::harness::*;
use crate::reports::say;

on_every_database!(
    a_token_does_what_its_role_allows_and_the_log_says_who,
    maintenance_lets_only_listed_accounts_in_and_outlasts_a_restart,
    c4_a_drained_zone_stays_closed_through_a_restart,
    l10_a_mute_holds_for_the_account_and_for_invitations,
);

/// The status and the body of the API's answer.
pub(crate) async fn request(node: &Process, token: &str, line: &str, body: &str) -> (u16, Value) {
    let mut stream = tokio::net::TcpStream::connect(node.endpoints["admin"]).await.unwrap();
    let head = format!("Authorization: Bearer {token}\r\nContent-Length: {}", body.len());
    stream.write_all(format!("{line} HTTP/1.0\r\n{head}\r\n\r\n{body}").as_bytes()).await.unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).await.unwrap();
    (
        answer[9..12].parse().unwrap(),
        serde_json::from_str(answer.split_once("\r\n\r\n").unwrap().1).unwrap(),
    )
}

async fn a_token_does_what_its_role_allows_and_the_log_says_who(backend: Backend) {
    let mut server = Server::on(backend, "").await;
    let mut tokens = Vec::new();
    for (name, role) in [("vic", "viewer"), ("mia", "moderator"), ("ada", "admin")] {
        let created = server.process.order(&["token", "create", name, "--role", role]).await;
        tokens.push(created["token"].as_str().unwrap().to_owned());
    }
    for taken in ["mia", "MIA", "admin", "a b"] {
        server.process.refused(&["token", "create", taken, "--role", "admin"]).await;
    }
    server.crash_and_restart().await;
    let (node, _ann) = (&server.process, server.player("Ann").await);

    let (_, all) = request(node, ADMIN_TOKEN, "GET /api/me", "").await;
    let moderation =
        ["kick", "ban", "unban", "mute", "unmute", "teleport", "announce", "close-report"];
    for action in all["actions"].as_array().unwrap().iter().map(|action| action.as_str().unwrap()) {
        for (token, may) in tokens.iter().zip([false, moderation.contains(&action), true]) {
            let (status, _) =
                request(node, token, &format!("POST /api/{action}"), r#"{"x": 1}"#).await;
            assert_eq!(status, if may { 422 } else { 403 }, "{action}");
        }
    }
    for view in
        ["status", "character?name=Ann", "account?name=Ann", "reports", "economy", "actions"]
    {
        assert_eq!(
            request(node, &tokens[0], &format!("GET /api/{view}"), "").await.0,
            200,
            "{view}"
        );
    }
    assert_eq!(request(node, &tokens[1], "GET /api/tokens", "").await.0, 403);

    let ann = r#"{"character": "Ann"}"#;
    for (token, action, status) in [(1, "mute", 200), (1, "export", 403), (2, "export", 200)] {
        assert_eq!(
            request(node, &tokens[token], &format!("POST /api/{action}"), ann).await.0,
            status
        );
    }
    node.order(&["token", "revoke", "mia"]).await;
    assert_eq!(request(node, &tokens[1], "GET /api/status", "").await.0, 401);
    let (actions, listed) = (node.order(&["actions"]).await, node.order(&["token", "list"]).await);
    let latest = actions["actions"].as_array().unwrap()[..4].iter();
    assert_eq!(
        latest.map(|row| json!([row["staff"], row["action"], row["ok"]])).collect::<Value>(),
        json!([
            ["admin", "token-revoke", true],
            ["ada", "export", true],
            ["mia", "export", false],
            ["mia", "mute", true]
        ])
    );
    assert_eq!(listed["tokens"].as_array().unwrap().len(), 2);
    let shown = format!("{actions}{listed}{}", node.whole_log());
    assert!(!shown.contains("token_hash") && tokens.iter().all(|token| !shown.contains(token)));
}

async fn maintenance_lets_only_listed_accounts_in_and_outlasts_a_restart(backend: Backend) {
    let mut server = Server::on(backend, "").await;
    let (ann, bob) = (server.player("Ann").await, server.player("Bob").await);
    let choosing = logged_in(server.address(), "Cid").await;
    let close = ["maintenance", "on", "--message", "back at ten", "--allow", "token:Ann"];
    server.process.order(&close).await;
    assert_eq!(code(choosing.enter("Cid", true).await), ErrorCode::Maintenance);
    bob.operate(using(&bob, 0)).await.unwrap();
    server.process.order(&[&close[..], &["--kick"]].concat()).await;
    assert_eq!(bob.closed().await.code(), Some(ErrorCode::Maintenance));
    ann.operate(using(&ann, 0)).await.unwrap();

    server.crash_and_restart().await;
    let bob = Client::connect(server.address()).await.unwrap().with_timeout(PATIENCE);
    let why = bob.login_with_token(&token("Bob")).await.unwrap_err();
    assert_eq!((why.code(), &*why.to_string()), (Some(ErrorCode::Maintenance), "back at ten"));
    server.player("Ann").await;
    server.process.order(&["maintenance", "off"]).await;
    server.player("Bob").await;
}

async fn c4_a_drained_zone_stays_closed_through_a_restart(backend: Backend) {
    let mut server = Server::on(backend, "").await;
    server.player_with("Ann", "zone = 'east'").await.logout().await.unwrap();
    server.process.order(&["drain", "east"]).await;
    server.crash_and_restart().await;
    assert_eq!(server.process.order(&["status"]).await["drained"], json!(["east"]));
    assert_eq!(zone(&server.player("Ann").await), "west");

    server.process.order(&["undrain", "east"]).await;
    server.crash_and_restart().await;
    cross(&server.player("Ann").await).await;
}

#[tokio::test]
async fn c4_a_watched_change_that_finds_the_database_busy_is_tried_again() {
    let server = Server::with(Backend::Sqlite, "database.timeout_ms = 500", &["--watch"]).await;
    let writes_held = server.hold_writes();
    server.write("items.csv", &server.read("items.csv").replace("Potion", "Elixir"));
    server.process.await_log("action failed").await;
    drop(writes_held);
    eventually("the change is in", async || {
        request(&server.process, ADMIN_TOKEN, "GET /api/templates", "")
            .await
            .1
            .to_string()
            .contains("Elixir")
    })
    .await;
}

#[tokio::test]
async fn o2_nobody_is_teleported_into_a_drained_zone_online_or_offline() {
    let server = Server::start("").await;
    let _online = server.player("Ann").await;
    server.player("Bob").await.logout().await.unwrap();
    server.process.order(&["drain", "east"]).await;
    let why = server.process.refused(&["teleport", "Ann", "east"]).await;
    assert_eq!(server.process.refused(&["teleport", "Bob", "east"]).await, why);
    assert_eq!(server.sql().count("characters WHERE zone = 'east'"), 0);
}

async fn l10_a_mute_holds_for_the_account_and_for_invitations(backend: Backend) {
    let server = Server::on(backend, "").await;
    let character = async |name| {
        let client = logged_in(server.address(), "Ann").await;
        client.enter(name, true).await.unwrap();
        client
    };
    let (_ann, alt, _bob) =
        (character("Ann").await, character("Alt").await, server.player("Bob").await);
    server.process.order(&["mute", "Ann"]).await;
    let lobby = logged_in(server.address(), "Ann").await;
    lobby.call(CCharacterDeleteReq { character_name: "Ann".into() }).await.unwrap();
    let newcomer = character("New").await;
    for client in [&alt, &newcomer] {
        assert_eq!(code(say(client, "", "hello").await), ErrorCode::Muted);
        assert_eq!(code(say(client, "Bob", "hello").await), ErrorCode::Muted);
        let entity_id = entity_named(client, "Bob").await;
        assert_eq!(code(client.call(CTradeOpenReq { entity_id }).await), ErrorCode::Muted);
        assert_eq!(
            code(client.call(CPartyInviteReq { character_name: "Bob".into() }).await),
            ErrorCode::Muted
        );
    }
    server.process.order(&["unmute", "New"]).await;
    say(&alt, "", "hello").await.unwrap();

    server.patch("accounts.mute_whole_account = false");
    server.process.order(&["reload"]).await;
    server.process.order(&["mute", "New"]).await;
    assert_eq!(code(say(&newcomer, "", "hello").await), ErrorCode::Muted);
    say(&alt, "", "hello").await.unwrap();
}
