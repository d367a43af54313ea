//! The protocol's rules, which hold on every transport.

use crate::harness::*;

on_every_transport!(
    bad_frames_are_answered_and_the_connection_stays_open_at_every_stage,
    a_bad_length_is_explained_and_closes_the_connection,
    a_whole_session_can_be_pipelined_and_takes_effect_in_order,
    a_wrong_protocol_version_is_refused_by_name,
    t4_requests_stream_through_many_transfers_with_none_lost_or_reordered,
    t5_the_older_connection_hears_why_it_is_closed,
);

fn frame(opcode: u16, request_id: u32, body: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    frame::encode_with(&mut bytes, opcode, request_id, |out| out.extend(body));
    bytes
}

async fn bad_frames_are_answered_and_the_connection_stays_open_at_every_stage(
    transport: Transport,
) {
    let server = Server::start("").await;
    let route = || server.route(transport);
    let stages = [
        (Raw::connect(route()).await, CEnterGameReq::OPCODE),
        (Raw::logged_in(route(), "Ann").await, CInventorySnapshotReq::OPCODE),
        (Raw::player(route(), "Bob").await, CLoginReq::OPCODE),
    ];
    for (mut raw, misplaced) in stages {
        for (opcode, body, expected) in [
            (0x7777, &[][..], ErrorCode::UnknownOpcode),
            (SLoginRes::OPCODE, &[], ErrorCode::UnknownOpcode),
            (CLoginReq::OPCODE, &[0xff; 3], ErrorCode::Malformed),
            (misplaced, &[], ErrorCode::WrongState),
        ] {
            raw.write(&frame(opcode, 41, body)).await;
            assert_eq!(error_code(raw.reply(41).await), expected);
        }
        raw.send(42, &CPingReq {}).await;
        assert!(matches!(raw.reply(42).await, ServerMessage::PingRes(_)));
    }
}

async fn a_bad_length_is_explained_and_closes_the_connection(transport: Transport) {
    let server = Server::start("").await;
    for length in [0u32, 9, 65_537, u32::MAX] {
        for mut raw in [
            Raw::connect(server.route(transport)).await,
            Raw::player(server.route(transport), "Ann").await,
        ] {
            raw.write(&[&length.to_le_bytes()[..], &[0; 20_000]].concat()).await;
            let mut last = None;
            while let Some((_, message)) = raw.next().await {
                last = Some(message);
            }
            assert_eq!(error_code(last.unwrap()), ErrorCode::BadFrameLength);
        }
    }
}

async fn a_whole_session_can_be_pipelined_and_takes_effect_in_order(transport: Transport) {
    let server = Server::start("").await;
    let first = inventory(&server.player("Ann").await);
    let login = CLoginReq { protocol_version: 1, token: token("Ann"), ..Default::default() };
    let mut bytes = Raw::encode(1, &login);
    bytes.extend(Raw::encode(
        2,
        &CEnterGameReq { character_name: "Ann".into(), ..Default::default() },
    ));
    for step in 0..100 {
        let (source_slot, destination_slot) = if step % 2 == 0 { (0, 9) } else { (9, 0) };
        let request = CInventoryMoveReq {
            client_request_id: vec![step as u8; 16],
            expected_revision: first.revision + u64::from(step),
            item_instance_id: first.items[0].item_instance_id,
            source_slot,
            destination_slot,
            quantity: 10,
            ..Default::default()
        };
        bytes.extend(Raw::encode(10 + step, &request));
    }
    bytes.extend(Raw::encode(3, &CInventorySnapshotReq {}));

    let mut raw = Raw::connect(server.route(transport)).await;
    let is_a_stream = matches!(transport, Transport::Tcp | Transport::Tls | Transport::Quic);
    for piece in bytes.chunks(if is_a_stream { 7 } else { bytes.len() }) {
        raw.write(piece).await;
    }
    raw.reply(1).await;
    raw.reply(2).await;
    // The end of the client's input does not cancel what it has asked for.
    raw.finish().await;
    for step in 0..100 {
        assert!(
            matches!(raw.reply(10 + step).await, ServerMessage::InventoryOperationResult(result) if result.success)
        );
    }
    assert!(
        matches!(raw.reply(3).await, ServerMessage::InventorySnapshot(last) if last.revision == first.revision + 100)
    );
}

async fn a_wrong_protocol_version_is_refused_by_name(transport: Transport) {
    let server = Server::start("").await;
    let mut raw = Raw::connect(server.route(transport)).await;
    raw.send(1, &CLoginReq { protocol_version: 2, token: token("Ann"), ..Default::default() })
        .await;
    let ServerMessage::LoginRes(login) = raw.reply(1).await else { panic!("not a login's reply") };
    assert_eq!(login.code(), ErrorCode::ProtocolVersion);
    assert_eq!(login.message, "this server speaks protocol version 1, not 2");
    raw.send(2, &CResumeReq { protocol_version: 2, ..Default::default() }).await;
    assert_eq!(error_code(raw.reply(2).await), ErrorCode::ProtocolVersion);
}

async fn t4_requests_stream_through_many_transfers_with_none_lost_or_reordered(
    transport: Transport,
) {
    let server = Server::start("limits.request_burst = 1_000_000_000").await;
    let mut ann = Raw::player(server.route(transport), "Ann").await;
    let (mut visit, mut sequence, mut asked, mut answered) = (1, 0, 0, 0);
    let (mut is_off_the_portal, mut set_off_at) = (true, u64::MAX);
    while visit <= 6 || answered < asked {
        if visit <= 6 && asked - answered < 20 {
            let [x, y] = if is_off_the_portal { PORTAL } else { START };
            (sequence, asked) = (sequence + 1, asked + 1);
            let walk = Raw::encode(0, &CMoveToInput { sequence, visit, x, y });
            let ping = Raw::encode(u32::MAX, &CPingReq {});
            ann.write(&[walk, Raw::encode(asked, &CCatalogReq {}), ping].concat()).await;
            continue;
        }
        match ann.next().await.unwrap() {
            (0, ServerMessage::ZoneEntered(zone)) => {
                assert_eq!((zone.visit, zone.zone == "east"), (visit + 1, visit % 2 == 1));
                (visit, is_off_the_portal, set_off_at) =
                    (zone.visit, zone.zone == "west", u64::MAX);
            }
            // It has set off, and at 40 units a second it is clear of the portal within five ticks.
            (0, ServerMessage::WorldUpdate(update)) if update.input_ack != 0 => {
                set_off_at = set_off_at.min(update.tick)
            }
            (u32::MAX, ServerMessage::PingRes(pong)) => {
                is_off_the_portal |= pong.tick.saturating_sub(set_off_at) > 5
            }
            (0, _) => {}
            (id, reply) => {
                answered += 1;
                assert!(
                    id == answered && matches!(reply, ServerMessage::Catalog(_)),
                    "{id}: {reply:?}"
                );
            }
        }
    }
}

async fn t5_the_older_connection_hears_why_it_is_closed(transport: Transport) {
    let server = Server::start("").await;
    let mut older = Raw::player(server.route(transport), "Ann").await;
    let _newer = Raw::player(server.route(transport), "Ann").await;
    let mut last = None;
    while let Some((_, message)) = older.next().await {
        last = Some(message);
    }
    assert_eq!(error_code(last.unwrap()), ErrorCode::LoggedInElsewhere);
}

#[tokio::test]
async fn connections_past_the_limit_are_told_so_and_silent_ones_make_room() {
    let server = Server::start("limits = { connections = 1, idle_seconds = 2 }").await;
    let mut silent = Raw::connect(server.address()).await;
    let mut surplus = Raw::connect(server.address()).await;
    assert_eq!(error_code(surplus.next().await.unwrap().1), ErrorCode::Busy);
    assert_eq!(error_code(silent.next().await.unwrap().1), ErrorCode::Idle);
    eventually("there is room", async || {
        Client::connect(server.address()).await.unwrap().call(CPingReq {}).await.is_ok()
    })
    .await;
}

#[tokio::test]
async fn r1_late_and_overlapping_replies_each_complete_their_own_call() {
    let server = Server::start("").await;
    let proxy = Proxy::to(server.address()).await;
    let ann = player(proxy.address, "Ann").await;
    let (drink, split) = (using(&ann, 0), moving(&ann, 0, 9, 2));

    proxy.set(Fault::StallReplies);
    let late = ann.with_timeout(std::time::Duration::from_millis(20)).call(drink.clone()).await;
    assert!(matches!(late, Err(Error::Timeout)));
    let stale = ann.call(split.clone());
    let bad_id = ann.call(CInventoryMoveReq { client_request_id: vec![1], ..split.clone() });
    let good =
        ann.call(CInventoryMoveReq { expected_revision: split.expected_revision + 1, ..split });
    let repeat = ann.call(drink);
    proxy.set(Fault::None);

    assert!(repeat.await.unwrap().duplicate);
    assert!(good.await.is_ok_and(|result| result.success && !result.duplicate));
    assert_eq!(bad_id.await.unwrap().code(), ErrorCode::BadRequestId);
    assert_eq!(stale.await.unwrap().code(), ErrorCode::RevisionMismatch);
    assert_eq!(item_at(&ann, 0).quantity, 7);

    proxy.set(Fault::StallReplies);
    let cut_off = ann.call(CPingReq {});
    drop(proxy);
    assert!(matches!(cut_off.await, Err(Error::Closed | Error::Io(_))));
}
