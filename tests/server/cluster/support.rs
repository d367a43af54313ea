//! Support staff work on one node, and their players are on another.

use super::*;
use crate::reports::{report, say};
use crate::staff::request;

#[tokio::test]
async fn every_support_tool_works_from_a_node_that_the_player_is_not_on() {
    let cluster = Cluster::start(PINNED).await;
    let (server, far) = (&cluster.server, &cluster.b);
    let (ann, bob) = (server.player("Ann").await, server.player("Bob").await);
    let cid = server.player_with("Cid", "zone = 'east'").await;

    let mia = far.order(&["token", "create", "mia", "--role", "moderator"]).await;
    let mia = mia["token"].as_str().unwrap();
    assert_eq!(request(cluster.a(), mia, "POST /api/mute", r#"{"character": "Cid"}"#).await.0, 200);
    assert_eq!(code(say(&cid, "", "hello").await), ErrorCode::Muted);
    far.order(&["token", "revoke", "mia"]).await;
    assert_eq!(request(cluster.a(), mia, "GET /api/status", "").await.0, 401);

    let entry = crate::support::trade_and_find_entry(server, &ann, &bob).await;
    far.order(&["reverse-trade", &entry]).await;
    far.order(&["revoke", "Bob", "money", "1", "--key", "k"]).await;
    bob.wait_until(|mirror| mirror.inventory().money == 99).await.unwrap();
    assert_eq!(
        cluster.a().order(&["revoke", "Bob", "money", "1", "--key", "k"]).await["duplicate"],
        true
    );

    say(&ann, "Cid", "a threat").await.unwrap();
    report(&cid, "Ann", "see the chat").await.unwrap();
    assert_eq!(cluster.a().order(&["reports"]).await["reports"][0]["chat"][0]["text"], "a threat");

    far.order(&["rename", "Ann", "Anna"]).await;
    entity_named(&bob, "Anna").await;
    far.order(&["erase", "Anna"]).await;
    assert_eq!(ann.closed().await.code(), Some(ErrorCode::Kicked));

    far.order(&["maintenance", "on", "--allow", "token:Cid", "--kick"]).await;
    assert_eq!(bob.closed().await.code(), Some(ErrorCode::Maintenance));
    cluster.assert_whole(far, 1).await;
}
