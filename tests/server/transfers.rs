use crate::harness::*;

async fn next_refusal(events: &mut zoneline_client::Events) -> STransferRefused {
    next_push(events, |push| match push {
        ServerMessage::TransferRefused(refused) => Some(refused.clone()),
        _ => None,
    })
    .await
}

#[tokio::test]
async fn every_endpoint_leads_to_the_zone_of_the_character() {
    let server = Server::start("zone = [{ name = 'east', listen = '127.0.0.1:0' }, { name = 'field', listen = '127.0.0.1:0' }]").await;
    let ann = player(server.process.endpoints["zone east"], "Ann").await;
    assert_eq!(zone(&ann), "west");
    cross(&ann).await;
    assert_eq!(zone(&player(server.process.endpoints["zone field"], "Ann").await), "east");
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn each_zone_has_a_thread_of_its_name() {
    let server = Server::start("").await;
    let folder = format!("/proc/{}/task", server.process.child.id().unwrap());
    eventually("the threads are named", async || {
        let names = std::fs::read_dir(&folder)
            .unwrap()
            .filter_map(|task| std::fs::read_to_string(task.ok()?.path().join("comm")).ok());
        let mut zones: Vec<_> = names.filter(|name| name.starts_with("zone-")).collect();
        zones.sort();
        zones == ["zone-east\n", "zone-field\n", "zone-west\n"]
    })
    .await;
}

#[tokio::test]
async fn requests_in_flight_cross_with_the_player_and_keep_their_order() {
    let server = Server::start("").await;
    let ann = server.player("Ann").await;
    let (first, template) = (inventory(&ann).revision, moving(&ann, 0, 9, 10));
    let writes_held = server.hold_writes();
    let step = |step: u64| {
        let (source_slot, destination_slot) = if step.is_multiple_of(2) { (0, 9) } else { (9, 0) };
        let client_request_id = vec![step as u8; 16];
        ann.call(CInventoryMoveReq {
            client_request_id,
            expected_revision: first + step,
            source_slot,
            destination_slot,
            ..template
        })
    };
    let calls: Vec<_> = (0..20).map(step).collect();
    assert!(walk(&ann, PORTAL[0], PORTAL[1]).await[0] >= 10.0);
    assert_eq!(zone(&ann), "west", "the transfer must wait for the transaction");

    drop(writes_held);
    for call in calls {
        assert!(call.await.unwrap().success);
    }
    assert_eq!((zone(&ann).as_str(), inventory(&ann).revision), ("east", first + 20));
}

#[tokio::test]
async fn t1_a_full_zone_leaves_the_player_in_place_with_a_reason() {
    let server = Server::start("zone = [{ name = 'east', max_players = 1 }]").await;
    let (ann, bob) = (server.player("Ann").await, server.player("Bob").await);
    cross(&ann).await;

    let mut events = bob.events();
    bob.move_to(PORTAL[0], PORTAL[1]).unwrap();
    let refused = next_refusal(&mut events).await;
    assert_eq!((refused.zone.as_str(), refused.code()), ("east", ErrorCode::ZoneFull));
    assert_eq!(bob.mirror(|mirror| mirror.zone().visit), 1);

    // Someone who was saved in the full zone still gets into the world.
    assert_eq!(zone(&server.player_with("Cid", "zone = 'east'").await), "west");

    walk(&ann, 6.5, 6.5).await;
    cross(&ann).await;
    walk(&bob, 6.5, 6.5).await;
    cross(&bob).await;
    assert_eq!((zone(&ann), zone(&bob)), ("west".into(), "east".into()));
}

#[tokio::test]
async fn t2_old_inputs_and_a_return_portal_make_one_transfer() {
    let server = Server::start("").await;
    let mut ann = Raw::player(server.address(), "Ann").await;
    let mut entered = Vec::new();
    // Walks east, and goes on saying so for 20 ticks after the transfer.
    let mut quiet_until = u64::MAX;
    for sequence in 1.. {
        ann.send(
            0,
            &CSteerInput { sequence, visit: 1, heading: 0.0, throttle: 1.0, turn_rate: 0.0 },
        )
        .await;
        ann.send(7, &CPingReq {}).await;
        let tick = loop {
            match ann.next().await.unwrap().1 {
                ServerMessage::ZoneEntered(zone) => {
                    quiet_until = zone.tick + 20;
                    entered.push(zone.zone);
                }
                ServerMessage::WorldUpdate(update) => {
                    assert!(entered.is_empty(), "an old input moved it: {update:?}")
                }
                ServerMessage::PingRes(pong) => break pong.tick,
                _ => {}
            }
        };
        if tick > quiet_until {
            break;
        }
    }
    assert_eq!(entered, ["east"]);

    // Neither logging in on the portal nor walking within it sets it off. Leaving it re-arms it.
    let ann = server.player("Ann").await;
    walk(&ann, 10.2, 5.2).await;
    assert_eq!(zone(&ann), "east");
    walk(&ann, 8.0, 6.5).await;
    cross(&ann).await;
    assert_eq!((zone(&ann), position(&ann).await), ("west".into(), START));
}

#[tokio::test]
async fn no_speed_jumps_a_portal() {
    let server = Server::start("characters.speed = 500").await;
    let ann = server.player("Ann").await;
    ann.steer(0.0, 1.0, 0.0).unwrap();
    ann.wait_until(|mirror| mirror.zone().zone == "east").await.unwrap();
}
