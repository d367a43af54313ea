use super::*;
use crate::scripts::{ask, install};
use crate::support::everything_stored;

on_every_database!(
    friends_see_each_other_and_a_block_stops_all_that_is_addressed,
    export_has_it_all_and_erase_leaves_no_name_and_takes_nothing_of_anothers
);

async fn next_presence(events: &mut zoneline_client::Events) -> (String, bool) {
    next_push(events, |push| match push {
        ServerMessage::Presence(presence) => Some((presence.name.clone(), presence.online)),
        _ => None,
    })
    .await
}

async fn friends_see_each_other_and_a_block_stops_all_that_is_addressed(backend: Backend) {
    let server = Server::on(backend, SOCIETY).await;
    let [ann, bob, cat] = players(&server, ["Ann", "Bob", "Cat"]).await;
    let friends = async |client: &Client| {
        let list = client.call(CContactListReq {}).await.unwrap();
        (Vec::from_iter(list.friends.into_iter().map(|it| (it.name, it.online))), list.requests)
    };
    set_standing(&ann, "Bob", Standing::Friend).await.unwrap();
    set_standing(&ann, "Cat", Standing::Friend).await.unwrap();
    assert_eq!(friends(&bob).await, (vec![], vec!["Ann".into()]));
    set_standing(&bob, "Ann", Standing::Friend).await.unwrap();
    assert_eq!(friends(&ann).await.0, [("Bob".into(), true), ("Cat".into(), false)]);
    let mut events = ann.events();
    cat.logout().await.unwrap();
    bob.logout().await.unwrap();
    assert_eq!(next_presence(&mut events).await, ("Bob".into(), false));
    let bob = server.player("Bob").await;
    assert_eq!(next_presence(&mut events).await, ("Bob".into(), true));

    found_guild("Pests", &[&ann]).await;
    set_standing(&bob, "Ann", Standing::Blocked).await.unwrap();
    assert_eq!(code(say(&ann, ChatChannel::Whisper, "Bob").await), ErrorCode::Blocked);
    bob.logout().await.unwrap();
    let bob = server.player("Bob").await;
    let codes = [
        code(say(&ann, ChatChannel::Whisper, "Bob").await),
        code(ann.call(CPartyInviteReq { character_name: "Bob".into() }).await),
        code(ann.call(CGuildInviteReq { character_name: "Bob".into() }).await),
        code(
            ann.call(CTradeOpenReq {
                entity_id: bob.mirror(|mirror| mirror.me().unwrap().entity_id),
            })
            .await,
        ),
        refusal(&ann, letter(&ann, "Bob", &[(ORE, 1)], 1)).await,
    ];
    assert_eq!(codes, [ErrorCode::Blocked; 5]);
    assert!(!friends(&ann).await.0[0].1);
    set_standing(&bob, "Ann", Standing::Unspecified).await.unwrap();
    say(&ann, ChatChannel::Whisper, "Bob").await.unwrap();
    ann.call(CTradeOpenReq { entity_id: entity_named(&ann, "Bob").await }).await.unwrap();
}

async fn export_has_it_all_and_erase_leaves_no_name_and_takes_nothing_of_anothers(
    backend: Backend,
) {
    let server = Server::on(backend, &format!("{SOCIETY}leaderboards.best = {{}}")).await;
    let script = "zone.on_message('go', function(me) me:exchange({ reason = 'go', scores = { best = 7 }, events = { went = me.name } }) end)";
    install(&server, script).await;
    let [leaver, bob] = players(&server, ["Zenobia", "Bob"]).await;
    ask(&leaver, "go").await.unwrap();
    found_guild("Zenobia's Own", &[&leaver, &bob]).await;
    leaver.call(CGuildMessageReq { text: "Obey ZENOBIA".into() }).await.unwrap();
    set_standing(&bob, "Zenobia", Standing::Friend).await.unwrap();
    bob.operate(CMailSendReq {
        text: "Bob's secret, for Zenobia".into(),
        ..letter(&bob, "Zenobia", &[(SWORD, 1)], 0)
    })
    .await
    .unwrap();
    leaver
        .operate(CMailSendReq { text: "Love, Zenobia".into(), ..letter(&leaver, "Bob", &[], 9) })
        .await
        .unwrap();
    let auction = leaver
        .operate(CMarketSellReq { first_bid: 5, ..sale(&leaver, ORE, 1, 0) })
        .await
        .unwrap()
        .holder_id;
    bob.operate(CMarketBidReq { listing_id: auction, amount: 30, ..Default::default() })
        .await
        .unwrap();
    leaver
        .operate(CMarketOrderReq {
            template_id: ORE,
            quantity: 1,
            unit_price: 3,
            ..Default::default()
        })
        .await
        .unwrap();

    let export = server.process.order(&["export", "Zenobia"]).await;
    let own = &export["characters"][0]["society"];
    assert_eq!(
        ["letters", "letters_sent", "listings", "orders", "scores", "backend_events"]
            .map(|key| own[key].as_array().unwrap().len()),
        [1; 6]
    );
    assert_eq!(
        (&own["guild"]["name"], &own["scores"][0]["score"]),
        (&"Zenobia's Own".into(), &7.0.into())
    );
    assert!(own.to_string().contains("Love") && !export.to_string().contains("Bob"));

    server.process.order(&["erase", "Zenobia"]).await;
    assert!(!everything_stored(&server.database).await.contains("zenobia"));
    assert_eq!(
        collect(&bob, 3).await,
        [Occasion::Unspecified, Occasion::Returned, Occasion::Outbid]
    );
    assert_eq!((units(&bob, SWORD), money(&bob)), (1, 109));
    let guild = bob.call(CGuildReq::default()).await.unwrap();
    assert_eq!((&*guild.message, guild.members[0].rank), ("Obey [erased]", 0));
    assert_eq!(["holders", "ties", "scores"].map(|table| server.sql().count(table)), [1, 1, 0]);
    server.assert_clean_audit().await;
}
