//! Sessions that outlast their connections.

use zoneline_client::{Event, Events};

use crate::harness::*;

on_every_client_transport!(a_pending_operation_is_applied_once_through_a_crash_and_a_clean_restart);
on_every_database!(a_token_works_once_and_only_for_the_newest_login);

async fn until_resumed(events: &mut Events) {
    let mut was_disconnected = false;
    loop {
        match tokio::time::timeout(PATIENCE, events.next())
            .await
            .unwrap()
            .expect("the session ended")
        {
            Event::Disconnected(_) => was_disconnected = true,
            Event::Resumed => return assert!(was_disconnected),
            _ => {}
        }
    }
}

/// Enters as a client that can resume, and returns the token.
pub(crate) async fn enter(server: &Server, name: &str) -> (Raw, String) {
    let mut raw = Raw::logged_in(server.address(), name).await;
    raw.send(2, &CEnterGameReq { character_name: name.into(), create: true, resumable: true })
        .await;
    let ServerMessage::EnterGameRes(entered) = raw.reply(2).await else { panic!("not entered") };
    (raw, entered.resume_token)
}

pub(crate) async fn resume(
    server: &Server,
    token: &str,
    attempt: u8,
) -> Result<(Raw, String), ErrorCode> {
    let mut raw = Raw::connect(server.address()).await;
    raw.send(
        1,
        &CResumeReq {
            packed_blows: false,
            protocol_version: 1,
            token: token.into(),
            attempt_id: vec![attempt; 16],
            client_build: 0,
        },
    )
    .await;
    match raw.reply(1).await {
        ServerMessage::ResumeRes(resumed) => Ok((raw, resumed.resume_token)),
        ServerMessage::Error(error) => Err(error.code()),
        other => panic!("{other:?}"),
    }
}

#[tokio::test]
async fn the_character_stays_in_place_and_the_client_catches_up() {
    let server = Server::start("").await;
    let proxy = Proxy::to(server.address()).await;
    let (ann, bob) = (resuming_player(proxy.address, "Ann").await, server.player("Bob").await);
    let own_id = entity_named(&bob, "Ann").await;
    ann.call(CPartyInviteReq { character_name: "Bob".into() }).await.unwrap();
    bob.call(CPartyAcceptReq { character_name: "Ann".into() }).await.unwrap();
    bob.call(CTradeOpenReq { entity_id: own_id }).await.unwrap();
    let mut events = ann.events();

    // The operation commits, and its reply is lost with the connection.
    proxy.set(Fault::StallReplies);
    let drink = ann.call(using(&ann, 0));
    let said = ann.call(CChatReq { text: "once".into(), ..Default::default() });
    next_push(&mut bob.events(), |push| matches!(push, ServerMessage::Chat(_)).then_some(())).await;
    proxy.set(Fault::Stall);
    proxy.cut();
    assert!(matches!(said.await, Err(Error::Interrupted)));
    let is_cancelled =
        |mirror: &zoneline_client::Mirror| mirror.trade().unwrap().state() == TradeState::Cancelled;
    bob.wait_until(is_cancelled).await.unwrap();
    let whisper = CChatReq {
        channel: ChatChannel::Whisper.into(),
        text: "still there?".into(),
        to: "Ann".into(),
    };
    bob.call(whisper).await.unwrap();
    walk(&bob, 3.5, 6.5).await;
    let made_meanwhile = ann.call(CCharacterSheetReq {});

    proxy.set(Fault::None);
    until_resumed(&mut events).await;
    assert!(drink.await.is_ok_and(|result| result.success && result.duplicate));
    made_meanwhile.await.unwrap();
    let missed = next_push(&mut events, |push| match push {
        ServerMessage::Chat(chat) => Some(chat.text.clone()),
        _ => None,
    });
    assert_eq!(missed.await, "still there?");
    let other = entity_named(&ann, "Bob").await;
    ann.mirror(|mirror| {
        assert_eq!((mirror.me().unwrap().entity_id, mirror.party().members.len()), (own_id, 2));
        assert_near(mirror.position_at(mirror.entity(other).unwrap(), 1e9), [3.5, 6.5]);
    });
    assert_eq!(item_at(&ann, 0).quantity, 9);
    assert_near(walk(&ann, 8.5, 6.5).await, [8.5, 6.5]);
    assert!(bob.mirror(|mirror| mirror.entity(own_id).is_some()), "it must never have left");
}

#[tokio::test]
async fn a_client_that_missed_its_own_zone_change_resumes_in_the_new_zone() {
    let server = Server::start("").await;
    let proxy = Proxy::to(server.route(Transport::Wss).address).await;
    let ann =
        resuming_player(Route { address: proxy.address, ..server.route(Transport::Wss) }, "Ann")
            .await;
    let bob = server.player_with("Bob", "zone = 'east'").await;
    let mut events = ann.events();
    proxy.set(Fault::StallReplies);
    ann.move_to(PORTAL[0], PORTAL[1]).unwrap();
    let arrived = entity_named(&bob, "Ann").await;
    let split = ann.call(moving(&ann, 0, 9, 3));
    proxy.cut();
    proxy.set(Fault::None);

    until_resumed(&mut events).await;
    assert!(split.await.unwrap().success);
    assert_eq!((zone(&ann).as_str(), item_at(&ann, 9).quantity), ("east", 3));
    assert_eq!(ann.mirror(|mirror| mirror.me().unwrap().entity_id), arrived);
}

#[tokio::test]
async fn a_link_that_falls_silent_is_given_up_for_a_new_one() {
    let server = Server::start("").await;
    let proxy = LossyProxy::to(server.address(), Weather::CALM).await;
    let ann =
        resuming_player(Route { address: proxy.address, ..server.route(Transport::Quic) }, "Ann")
            .await;
    let mut events = ann.events();
    proxy.set(Weather { loss: 1.0, ..Weather::CALM });
    let drink = ann.call(using(&ann, 0));
    while !matches!(events.next().await.unwrap(), Event::Disconnected(Error::Timeout)) {}
    proxy.set(Weather::CALM);
    assert!(drink.await.unwrap().success);
    assert_eq!((ann.resumes(), item_at(&ann, 0).quantity), (1, 9));
}

async fn a_pending_operation_is_applied_once_through_a_crash_and_a_clean_restart(
    transport: Transport,
) {
    let mut server = Server::start("").await;
    let ann = resuming_player(server.route(transport), "Ann").await;
    cross(&ann).await;
    eventually("the arrival is saved", async || server.sql().value("zone", "characters") == "east")
        .await;

    let writes_held = server.hold_writes();
    let drink = ann.call(using(&ann, 0));
    ann.call(CPingReq {}).await.unwrap();
    server.process.signal("KILL").await;
    drop(writes_held);
    server.restart_in_place().await;
    assert!(drink.await.unwrap().success);
    assert_eq!((zone(&ann).as_str(), item_at(&ann, 0).quantity), ("east", 9));

    let stood_at = walk(&ann, 4.5, 6.5).await;
    assert!(server.process.signal("TERM").await.success());
    let drink = ann.call(using(&ann, 0));
    server.restart_in_place().await;
    assert!(drink.await.unwrap().success);
    assert_near(position(&ann).await, stood_at);
    assert_eq!((ann.resumes(), item_at(&ann, 0).quantity), (2, 8));
    server.assert_clean_audit().await;
}

async fn a_token_works_once_and_only_for_the_newest_login(backend: Backend) {
    let server = Server::on(backend, "").await;
    let (_first, token) = enter(&server, "Ann").await;
    let (_, second) = resume(&server, &token, 1).await.unwrap();
    assert_ne!(second, token);
    assert_eq!(resume(&server, &token, 2).await.err(), Some(ErrorCode::ResumeExpired));
    let (_, again) = resume(&server, &token, 1).await.unwrap();
    assert_eq!(again, second, "the same attempt, after a lost reply");
    let (_, third) = resume(&server, &second, 1).await.unwrap();
    assert_eq!(resume(&server, &token, 1).await.err(), Some(ErrorCode::ResumeExpired));
    assert_eq!(server.sql().count(&format!("characters WHERE resume_hash = '{third}'")), 0);

    let newer = server.player("Ann").await;
    for token in [third.as_str(), "", "1.", "99999999999999999999.0", "18446744073709551615.0"] {
        assert_eq!(resume(&server, token, 3).await.err(), Some(ErrorCode::ResumeExpired));
    }
    newer.operate(using(&newer, 0)).await.unwrap();
}

#[tokio::test]
async fn t6_the_grace_period_ends_and_later_so_does_the_token() {
    let server = Server::start("resume = { grace_seconds = 0.2, token_seconds = 3 }").await;
    let bob = server.player("Bob").await;
    let (raw, token) = enter(&server, "Ann").await;
    let waits_and_leaves = async |raw: Raw| {
        let id = entity_named(&bob, "Ann").await;
        drop(raw);
        bob.wait_until(|mirror| mirror.entity(id).is_none()).await.unwrap();
    };
    waits_and_leaves(raw).await;
    let (raw, token) = resume(&server, &token, 1).await.unwrap();
    waits_and_leaves(raw).await;

    eventually("the token's time has passed", async || {
        let until_ms = server.sql().number("resume_until", "characters WHERE name = 'Ann'");
        until_ms < std::time::UNIX_EPOCH.elapsed().unwrap().as_millis() as f64
    })
    .await;
    assert_eq!(resume(&server, &token, 2).await.err(), Some(ErrorCode::ResumeExpired));
}

#[tokio::test]
async fn logging_out_leaves_at_once_and_ends_the_token() {
    let server = Server::start("resume.grace_seconds = 3600").await;
    let bob = server.player("Bob").await;
    let (mut raw, token) = enter(&server, "Ann").await;
    let cid = resuming_player(server.address(), "Cid").await;
    let ids = [entity_named(&bob, "Ann").await, entity_named(&bob, "Cid").await];
    raw.send(3, &CLogoutReq {}).await;
    assert!(matches!(raw.reply(3).await, ServerMessage::Done(_)));
    drop(cid);
    bob.wait_until(|mirror| ids.iter().all(|&id| mirror.entity(id).is_none())).await.unwrap();
    assert_eq!(resume(&server, &token, 1).await.err(), Some(ErrorCode::ResumeExpired));
}

#[tokio::test]
async fn t5_a_client_that_was_replaced_does_not_fight_its_way_back() {
    let server = Server::start("").await;
    let proxy = Proxy::to(server.address()).await;
    let older = resuming_player(proxy.address, "Ann").await;
    proxy.set(Fault::Stall);
    proxy.cut();
    let newer = resuming_player(server.address(), "Ann").await;
    proxy.set(Fault::None);
    assert_eq!(older.closed().await.code(), Some(ErrorCode::ResumeExpired));

    let newest = server.player("Ann").await;
    assert_eq!(newer.closed().await.code(), Some(ErrorCode::LoggedInElsewhere));
    newest.operate(using(&newest, 0)).await.unwrap();
}

#[tokio::test]
async fn a_client_gives_up_on_a_server_that_stays_silent() {
    let server = Server::start("").await;
    let proxy = Proxy::to(server.address()).await;
    let options =
        zoneline_client::Options::default().resume_for(std::time::Duration::from_millis(1));
    let ann = Client::connect_with(proxy.address, options).await.unwrap().with_timeout(PATIENCE);
    ann.login_with_token(&token("Ann")).await.unwrap();
    ann.enter("Ann", true).await.unwrap();
    proxy.set(Fault::Stall);
    proxy.cut();
    assert!(matches!(ann.closed().await, Error::Timeout));
}

#[tokio::test]
async fn a_token_does_not_get_past_a_ban() {
    let server = Server::start("").await;
    let (_connection, token) = enter(&server, "Ann").await;
    // As if the order to disconnect had not reached this process.
    server.sql().run("UPDATE accounts SET banned_until = 253402300799000");
    assert_eq!(resume(&server, &token, 1).await.err(), Some(ErrorCode::Banned));
}
