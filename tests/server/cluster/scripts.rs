//! Scripts on two nodes.

use super::*;
use crate::scripts::{PRIZE, TROPHY, TROPHY_TABLES, ask, hear};

#[tokio::test]
async fn topics_records_and_chosen_instances_hold_across_nodes() {
    let patch = PINNED
        .replace("}]", "}, { name = 'arena', size = [20, 20], instanced = true, node = 'b' }]");
    let cluster = Cluster::start(&patch).await;
    let script = "zone.subscribe('horn', function(text) for _, player in zone.players() do player:send(text) end end)
        zone.on_message('blow', function() zone.publish('horn', zone.name) end)
        zone.on_message('duel', function() zone.send_to_instance(zone.players(), 'arena') end)";
    cluster.server.write("scripts/main.luau", &format!("{PRIZE}\n{script}"));
    cluster.a().order(&["reload"]).await;
    let server = &cluster.server;
    let [ann, bob, cat] =
        [server.player("Ann").await, server.player("Bob").await, server.player("Cat").await];
    cross(&cat).await;

    let (mut near, mut far) = (ann.events(), cat.events());
    ask(&ann, "blow").await.unwrap();
    assert_eq!([hear(&mut near).await, hear(&mut far).await], ["west", "west"]);
    let (one, other) = tokio::join!(ask(&ann, "claim"), ask(&cat, "claim"));
    assert_ne!(one.unwrap() == "won", other.unwrap() == "won");

    ask(&ann, "duel").await.unwrap();
    for player in [&ann, &bob] {
        player.wait_until(|mirror| mirror.zone().zone == "arena").await.unwrap();
    }
    entity_named(&ann, "Bob").await;
    cluster.assert_whole(cluster.a(), 3).await;
}

#[tokio::test]
async fn a_commits_key_and_an_instances_key_hold_across_nodes() {
    let zones = PINNED.replace("}]", "}, { name = 'house', size = [20, 20], instanced = true }]");
    let cluster = Cluster::start(&format!("{TROPHY_TABLES}{zones}")).await;
    let script =
        "zone.on_message('visit', function(me) zone.join_instance({ me }, 'house', 'of Ann') end)
        zone.on_message('where', function() return zone.key end)";
    cluster.server.write("scripts/main.luau", &format!("{TROPHY}\n{script}"));
    cluster.a().order(&["reload"]).await;
    let [ann, bob] = [cluster.server.player("Ann").await, cluster.server.player("Bob").await];
    cross(&bob).await;

    tokio::try_join!(ask(&ann, "score"), ask(&bob, "score")).unwrap();
    assert_eq!(cluster.server.sql().count("ledger WHERE reason = 'trophy'"), 1);
    tokio::try_join!(ask(&ann, "visit"), ask(&bob, "visit")).unwrap();
    tokio::join!(arrive(&ann, "house"), arrive(&bob, "house"));
    entity_named(&ann, "Bob").await;
    assert_eq!(ask(&bob, "where").await.unwrap(), "of Ann");
    cluster.assert_whole(cluster.a(), 2).await;
}
