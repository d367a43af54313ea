//! Mail, the market, guilds and friends on two nodes.

use super::*;
use crate::scripts::ask;
use crate::society::*;

#[tokio::test]
async fn notices_chat_and_blocks_cross_nodes_and_an_auction_ends_when_its_node_is_dead() {
    let mut cluster = Cluster::start(&format!("{SOCIETY}{PINNED}")).await;
    cluster
        .server
        .write("scripts/main.luau", "zone.on_message('guild', function(me) return me.guild end)");
    cluster.a().order(&["reload"]).await;
    let [ann, bob] = players(&cluster.server, ["Ann", "Bob"]).await;
    set_standing(&ann, "Bob", Standing::Friend).await.unwrap();
    set_standing(&bob, "Ann", Standing::Friend).await.unwrap();
    found_guild("Far Flung", &[&ann, &bob]).await;
    cross(&bob).await;
    assert_eq!(
        (node_of(cluster.a(), "Bob").await, ask(&bob, "guild").await.unwrap()),
        ("b".into(), "Far Flung".into())
    );

    let mut events = bob.events();
    ann.operate(letter(&ann, "Bob", &[(ORE, 1)], 0)).await.unwrap();
    await_notice(&mut events).await;
    collect(&bob, 1).await;
    say(&ann, ChatChannel::Guild, "").await.unwrap();
    assert_eq!(next_chat(&mut events).await.channel(), ChatChannel::Guild);
    assert!(ann.call(CContactListReq {}).await.unwrap().friends[0].online);
    ann.call(CGuildRemoveReq { character_name: "Bob".into() }).await.unwrap();
    eventually("the other node knows", async || ask(&bob, "guild").await.unwrap().is_empty()).await;
    set_standing(&bob, "Ann", Standing::Blocked).await.unwrap();
    assert_eq!(code(say(&ann, ChatChannel::Whisper, "Bob").await), ErrorCode::Blocked);

    let listing_id = ann
        .operate(CMarketSellReq { first_bid: 10, ..sale(&ann, SWORD, 1, 0) })
        .await
        .unwrap()
        .holder_id;
    bob.operate(CMarketBidReq { listing_id, amount: 10, ..Default::default() }).await.unwrap();
    cluster.server.process.child.kill().await.unwrap();
    end_everything(&cluster.server, 2);
    assert_eq!(collect(&bob, 1).await, [Occasion::Bought]);
    assert_eq!(
        (
            units(&bob, SWORD),
            money(&bob),
            cluster.server.sql().count("holders WHERE kind = 1 AND money = 10")
        ),
        (2, 90, 1)
    );
    cluster.server.assert_clean_audit().await;
}
