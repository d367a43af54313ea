//! What a character takes from a fight to another node.

use super::*;
use crate::fair_play::{cast, go_through};
use crate::together::form_party;

#[tokio::test]
async fn a_pet_a_mount_and_a_cooldown_follow_to_another_node() {
    let cluster = Cluster::start(PINNED).await;
    let server = &cluster.server;
    let spells = "[spell.whistle]\nlevel = 1\npet = 'Rover'\ncooldown_seconds = 600
        [spell.ride]\nlevel = 1\nmount = { name = 'Pony', speed = 10 }";
    server.write("combat.toml", &format!("{}\n{spells}", server.read("combat.toml")));
    cluster.a().order(&["reload"]).await;
    let ann = server.player("Ann").await;
    for spell in ["whistle", "ride"] {
        cast(&ann, spell, 0).await.unwrap();
    }
    cross(&ann).await;
    assert_eq!(node_of(cluster.a(), "Ann").await, "b");
    let pet = entity_named(&ann, "Rover").await;
    let is_whole = |mirror: &zoneline_client::Mirror| {
        let (me, pet) = (mirror.me().unwrap(), mirror.entity(pet).unwrap());
        me.status.as_ref().is_some_and(|it| it.mount == "Pony")
            && pet.status.as_ref().is_some_and(|it| it.owner == me.entity_id)
    };
    ann.wait_until(is_whole).await.unwrap();
    assert_eq!(code(cast(&ann, "whistle", 0).await), ErrorCode::Cooldown);
}

#[tokio::test]
async fn g3_g4_hold_for_an_instance_on_another_node() {
    let vault = "{ name = 'vault', map = 'east.tmx', instanced = true, max_layers = 9, node = 'b', instances_per_hour = 1, expel_seconds = 0.2 }";
    let portal = "{ class = 'portal', zone = 'vault', at = [9, 0], size = [2, 2] }";
    let patch =
        PINNED.replace("node = 'a' }]", &format!("node = 'a', object = [{portal}] }}, {vault}]"));
    let cluster = Cluster::start(&format!("characters.start_zone = 'field'\n{patch}")).await;
    let (ann, bob) = (cluster.server.player("Ann").await, cluster.server.player("Bob").await);
    form_party(&ann, &bob).await;
    for client in [&ann, &bob] {
        go_through(client, "vault").await.unwrap();
    }
    ann.call(CPartyLeaveReq { character_name: "Bob".into() }).await.unwrap();
    arrive(&bob, "west").await;
    cluster.a().order(&["teleport", "Bob", "field"]).await;
    arrive(&bob, "field").await;
    assert_eq!(go_through(&bob, "vault").await, Err(ErrorCode::RateLimited));
    assert_eq!(zone(&ann), "vault");
}
