//! Chat, parties, layers, instances, and NPCs on real threads.

use crate::harness::*;

on_every_database!(q1_a_reward_and_its_step_survive_kill_9_together);

pub(crate) async fn form_party(leader: &Client, member: &Client) {
    let name = |client: &Client| client.mirror(|mirror| mirror.me().unwrap().name.clone());
    leader.call(CPartyInviteReq { character_name: name(member) }).await.unwrap();
    member.call(CPartyAcceptReq { character_name: name(leader) }).await.unwrap();
}

pub(crate) fn layer(client: &Client) -> u32 {
    client.mirror(|mirror| mirror.zone().layer)
}

async fn await_layers(server: &Server, zone: &str, count: usize) {
    eventually("the layers have closed", async || {
        let (_, status) = server.admin(&["status"]).await;
        status["zones"].as_array().unwrap().iter().filter(|layer| layer["name"] == zone).count()
            == count
    })
    .await;
}

#[tokio::test]
async fn each_channel_reaches_exactly_its_listeners() {
    use ChatChannel::{Nearby, Party, Whisper, World, Zone};
    let server = Server::start("zone = [{ name = 'west', view_radius = 8 }]").await;
    let (ann, near, far) =
        (server.player("Ann").await, server.player("Near").await, server.player("Far").await);
    let (friend, stranger) = (server.player("Friend").await, server.player("Stranger").await);
    tokio::join!(walk(&far, 6.5, 11.5), cross(&friend), cross(&stranger));
    form_party(&ann, &friend).await;
    let say = async |channel: ChatChannel, text: &str, to: &str| {
        ann.call(CChatReq { channel: channel.into(), text: text.into(), to: to.into() }).await
    };
    assert_eq!(code(say(Whisper, "hello", "Nobody").await), ErrorCode::NotOnline);
    assert_eq!(code(say(Nearby, "a\u{1b}[2J", "").await), ErrorCode::InvalidArgument);

    let expected = [
        (&near, vec![Nearby, Zone]),
        (&far, vec![Zone]),
        (&friend, vec![Party]),
        (&stranger, vec![Whisper]),
    ];
    let listeners = expected.map(|(client, channels)| (client.events(), channels));
    for channel in [Nearby, Zone, Whisper, Party] {
        say(channel, "<b>hello</b>", "stranger").await.unwrap();
    }
    tokio::join!(position(&friend), position(&stranger));
    say(World, "the end", "").await.unwrap();
    for (mut events, channels) in listeners {
        let mut heard = Vec::new();
        next_push(&mut events, |push| match push {
            ServerMessage::Chat(chat) if chat.channel() == World => Some(()),
            ServerMessage::Chat(chat) if chat.from == "Ann" && chat.text == "<b>hello</b>" => {
                heard.push(chat.channel());
                None
            }
            _ => None,
        })
        .await;
        assert_eq!(heard, channels);
    }
    let flood: Vec<_> = (0..1000)
        .map(|_| ann.call(CChatReq { text: "spam".into(), ..Default::default() }))
        .collect();
    let mut refused = 0;
    for call in flood {
        refused += usize::from(
            call.await.is_err_and(|error| error.code() == Some(ErrorCode::RateLimited)),
        );
    }
    assert!((500..=910).contains(&refused), "{refused}");
}

#[tokio::test]
async fn a_party_has_a_leader_and_outlives_zone_changes_but_not_logouts() {
    let server = Server::start("").await;
    let (ann, bob, cid) =
        (server.player("Ann").await, server.player("Bob").await, server.player("Cid").await);
    let invite = |name: &str| CPartyInviteReq { character_name: name.into() };
    assert_eq!(
        code(bob.call(CPartyAcceptReq { character_name: "Ann".into() }).await),
        ErrorCode::NoParty
    );
    form_party(&ann, &bob).await;
    cross(&bob).await;
    assert_eq!(code(bob.call(invite("Cid")).await), ErrorCode::NotLeader);
    assert_eq!(code(cid.call(invite("Bob")).await), ErrorCode::AlreadyInParty);
    form_party(&ann, &cid).await;
    bob.wait_until(|mirror| mirror.party().members == ["Ann", "Bob", "Cid"]).await.unwrap();
    assert_eq!(
        code(bob.call(CPartyLeaveReq { character_name: "Cid".into() }).await),
        ErrorCode::NotLeader
    );

    drop(ann);
    cid.wait_until(|mirror| mirror.party().members == ["Bob", "Cid"]).await.unwrap();
    bob.call(CPartyLeaveReq { character_name: "Cid".into() }).await.unwrap();
    for client in [bob, cid] {
        client.wait_until(|mirror| mirror.party().members.is_empty()).await.unwrap();
    }
}

#[tokio::test]
async fn a_full_zone_opens_a_layer_that_keeps_a_party_together_and_closes_when_empty() {
    let server = Server::start(
        "zone = [{ name = 'east', max_players = 1, max_layers = 2, linger_seconds = 0 }]",
    )
    .await;
    let (ann, bob, cid, dee) = (
        server.player("Ann").await,
        server.player("Bob").await,
        server.player("Cid").await,
        server.player("Dee").await,
    );
    form_party(&bob, &cid).await;
    for client in [&ann, &bob, &cid] {
        cross(client).await;
    }
    assert!(layer(&ann) == 0 && layer(&bob) != 0 && layer(&cid) == layer(&bob));
    entity_named(&bob, "Cid").await;
    assert_eq!(ann.mirror(|mirror| mirror.entities().len()), 1);

    let mut events = dee.events();
    dee.move_to(PORTAL[0], PORTAL[1]).unwrap();
    next_push(&mut events, |push| {
        matches!(push, ServerMessage::TransferRefused(why) if why.code() == ErrorCode::ZoneFull)
            .then_some(())
    })
    .await;
    drop((bob, cid));
    await_layers(&server, "east", 1).await;
}

#[tokio::test]
async fn each_party_gets_an_instance_of_its_own() {
    let mut server = Server::start(
        "zone = [{ name = 'east', instanced = true, max_layers = 9, linger_seconds = 0 }]",
    )
    .await;
    let (ann, bob, cid) =
        (server.player("Ann").await, server.player("Bob").await, server.player("Cid").await);
    await_layers(&server, "east", 0).await;
    form_party(&ann, &bob).await;
    tokio::join!(cross(&ann), cross(&bob), cross(&cid));
    assert!(layer(&ann) == layer(&bob) && layer(&cid) != layer(&ann));

    cid.call(CActReq { action: Some(c_act_req::Action::UsePortal("west".into())) }).await.unwrap();
    cid.wait_until(|mirror| mirror.zone().zone == "west").await.unwrap();
    await_layers(&server, "east", 1).await;
    assert!(server.process.signal("TERM").await.success());
    server.crash_and_restart().await;
    assert_eq!(zone(&server.player("Ann").await), "east");
}

#[tokio::test]
async fn an_npc_travels_to_another_thread() {
    let objects = "[{ class = 'npc', npc = 'Rover', at = [5, 0] }, { class = 'portal', zone = 'east', at = [20, 0], size = [2, 2] }]";
    let server = Server::start(&format!("zone = [{{ name = 'field', object = {objects} }}]")).await;
    let ann = server.player_with("Ann", "zone = 'east'").await;
    let bob = server.player_with("Bob", "zone = 'field'").await;
    entity_named(&ann, "Rover").await;
    bob.wait_until(|mirror| mirror.entities().len() == 1).await.unwrap();
}

#[tokio::test]
async fn a_way_around_walls_is_found_and_a_dead_npc_is_removed_once() {
    let mut server = Server::start("").await;
    let map = server.world.path().join("west.tmx");
    let dummy = r#"height="100"/><object id="9" type="npc" x="5" y="15"><properties><property name="npc" value="Dummy"/></properties></object>"#;
    std::fs::write(
        &map,
        std::fs::read_to_string(&map).unwrap().replace(r#"height="120"/>"#, dummy),
    )
    .unwrap();
    server.crash_and_restart().await;
    let ann = server.player("Ann").await;
    ann.operate(CEquipReq { item_instance_id: id_at(&ann, 2), ..Default::default() })
        .await
        .unwrap();
    let (id, mut events) = (entity_named(&ann, "Dummy").await, ann.events());
    ann.call(CActReq { action: Some(c_act_req::Action::Attack(id)) }).await.unwrap();
    next_push(&mut events, |push| {
        matches!(push, ServerMessage::WorldUpdate(update) if update.removed == [id]).then_some(())
    })
    .await;
    // A second removal would end the connection as a breach of the protocol.
    pass_ticks(&ann, 5).await;
    assert!(position(&ann).await[0] < 2.0);
    assert_eq!(ann.mirror(|mirror| mirror.sheet().experience), 60);
}

async fn q1_a_reward_and_its_step_survive_kill_9_together(backend: Backend) {
    let mut server = Server::on(backend, "database.save_seconds = 3600").await;
    let quest = "automatic then show reel 1 then reward money 10 then reward experience 150
                 then spawn_oku ship 2 Dummy near_user 1 1 insys west then kill_spawned";
    std::fs::create_dir(server.world.path().join("quests")).unwrap();
    std::fs::write(server.world.path().join("quests/errand.xmq"), quest).unwrap();
    for round in 0..2 {
        server.crash_and_restart().await;
        let (ann, bob) = (server.player("Ann").await, server.player("Bob").await);
        if round == 0 {
            ann.call(CReelPlayedReq { reel: 1 }).await.unwrap();
        }
        let dummies = |mirror: &zoneline_client::Mirror| {
            mirror.entities().filter(|seen| seen.name == "Dummy").count()
        };
        ann.wait_until(|mirror| dummies(mirror) == 2 && mirror.sheet().level == 2).await.unwrap();
        pass_ticks(&bob, 2).await;
        assert_eq!(
            (
                inventory(&ann).money,
                ann.mirror(|mirror| mirror.sheet().experience),
                bob.mirror(dummies)
            ),
            (110, 150, 0)
        );
    }
    server.assert_clean_audit().await;
}
