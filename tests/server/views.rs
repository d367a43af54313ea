use crate::harness::*;

async fn await_players(server: &Server, count: u64) {
    eventually("the zone has its players", async || {
        let (_, status) = server.admin(&["status"]).await;
        status["zones"]
            .as_array()
            .unwrap()
            .iter()
            .map(|zone| zone["players"].as_u64().unwrap())
            .sum::<u64>()
            == count
    })
    .await;
}

#[tokio::test]
async fn t6_each_way_of_leaving_shows_as_exactly_one_removal() {
    let server = Server::start("limits.idle_seconds = 3").await;
    let observer = server.player("Observer").await;
    let mut events = observer.events();
    let keep_alive = async || observer.call(CPingReq {}).await.unwrap();
    let mut expected = Vec::new();
    for way in ["Close", "Reset", "Kick", "Portal", "Silence"] {
        let mut leaver = Some(Raw::player(server.address(), way).await);
        let id = entity_named(&observer, way).await;
        match (way, &mut leaver) {
            ("Close", Some(raw)) => raw.finish().await,
            ("Reset", _) => leaver.take().unwrap().reset(),
            ("Kick", _) => {
                let newer = logged_in(server.address(), way).await;
                newer.call(CCharacterDeleteReq { character_name: way.into() }).await.unwrap();
            }
            ("Portal", Some(raw)) => {
                raw.send(0, &CMoveToInput { sequence: 1, visit: 1, x: PORTAL[0], y: PORTAL[1] })
                    .await
            }
            _ => {}
        }
        eventually("the leaver is gone", async || {
            keep_alive().await;
            observer.mirror(|mirror| mirror.entity(id).is_none())
        })
        .await;
        expected.push(id);
    }

    pass_ticks(&observer, 3).await;
    observer.steer(0.0, 0.0, 0.0).unwrap();
    let mut removed = Vec::new();
    next_push(&mut events, |push| {
        let ServerMessage::WorldUpdate(update) = push else { return None };
        removed.extend_from_slice(&update.removed);
        (update.input_ack != 0).then_some(())
    })
    .await;
    assert_eq!(removed, expected);
}

on_every_transport!(l1_a_client_that_stops_reading_is_dropped_and_the_zone_goes_on);

async fn l1_a_client_that_stops_reading_is_dropped_and_the_zone_goes_on(transport: Transport) {
    let server = Server::start("limits = { send_backlog_bytes = 65536, idle_seconds = 600 }").await;
    let (ann, mut deaf) =
        (server.player("Ann").await, Raw::player(server.route(transport), "Deaf").await);
    let id = entity_named(&ann, "Deaf").await;
    let requests = Raw::encode(9, &CCatalogReq {}).repeat(1000);
    let mut rounds = 0;
    while deaf.try_write(&requests).await.is_some() {
        // The replies to this many would be some 200 MB.
        rounds += 1;
        assert!(rounds < 1000, "the server keeps the replies of a client that does not read");
        pass_ticks(&ann, 1).await;
    }
    ann.wait_until(|mirror| mirror.entity(id).is_none()).await.unwrap();
    await_players(&server, 1).await;
}

#[tokio::test]
async fn l2_a_full_bag_enters_a_crowd_under_the_smallest_backlog_limit() {
    let server = Server::start(
        "limits.send_backlog_bytes = 16384
         characters = { bag_slots = 40, items = [{ template = 3, quantity = 40 }] }",
    )
    .await;
    let mut crowd = Vec::new();
    for number in 0..450 {
        crowd.push(server.player(&format!("Bystander{number:011}")).await);
    }
    let ann = server.player("Ann").await;
    ann.wait_until(|mirror| {
        mirror.entities().filter(|seen| seen.kind() == EntityKind::Player).count() == 451
    })
    .await
    .unwrap();
    assert_eq!(ann.call(CInventorySnapshotReq {}).await.unwrap().items.len(), 40);
    await_players(&server, 451).await;
}

#[tokio::test]
async fn a_healed_player_shows_to_observers() {
    let server = Server::start("").await;
    let (ann, bob) = (server.player_with("Ann", "health = 10").await, server.player("Bob").await);
    let id = entity_named(&bob, "Ann").await;
    ann.operate(using(&ann, 0)).await.unwrap();
    bob.wait_until(|mirror| mirror.entity(id).unwrap().health == 40).await.unwrap();
}

#[tokio::test]
async fn past_a_budget_far_players_update_less_often_and_the_metrics_say_so() {
    for (budget, zone_budget, metric) in [(256, 1000, "byte_relief"), (1_000_000, 0, "time_relief")]
    {
        let server = Server::start(&format!(
            "limits.update_bytes_per_second = {budget}\ncharacters = {{ start_zone = 'field', speed = 1 }}
            zone = [{{ name = 'field', tick_budget = {zone_budget} }}]"
        ))
        .await;
        let ann = server.player("Ann").await;
        let (near, far) =
            (server.player("Near").await, server.player_with("Far", "x = 40, y = 0").await);
        let ids = [entity_named(&ann, "Near").await, entity_named(&ann, "Far").await];
        let mut heading = 0.0;
        let mut turn = async || {
            heading += 2.0;
            let sequences = [&near, &far].map(|client| client.steer(heading, 1.0, 0.0).unwrap());
            for (client, sequence) in [&near, &far].into_iter().zip(sequences) {
                client.wait_until(|mirror| mirror.input_ack() == sequence).await.unwrap();
            }
        };
        let unrelieved = format!("zoneline_zone_{metric}_total{{zone=\"field\"}} 0\n");
        for _ in 0..100 {
            turn().await;
        }
        assert!(
            !http(server.process.endpoints["admin"], "GET /metrics").await.contains(&unrelieved)
        );

        let mut events = ann.events();
        for _ in 0..50 {
            turn().await;
        }
        let last_tick = near.call(CPingReq {}).await.unwrap().tick;
        near.steer(0.0, 0.0, 0.0).unwrap();
        pass_ticks(&near, 2).await;
        near.steer(0.0, 0.5, 0.0).unwrap();
        let mut news = [0, 0];
        next_push(&mut events, |push| {
            let ServerMessage::WorldUpdate(update) = push else { return None };
            let moved = update
                .motions
                .iter()
                .map(|motion| motion.entity_id)
                .chain(update.turned_ids.clone());
            moved.for_each(|id| {
                ids.iter().zip(&mut news).for_each(|(own, count)| *count += u32::from(*own == id))
            });
            (update.tick > last_tick).then_some(())
        })
        .await;
        assert!(news[0] >= 50 && news[1] < 25, "{news:?} with {metric}");
        let true_motion = far.mirror(|mirror| mirror.me().unwrap().motion.unwrap().start_tick);
        ann.wait_until(|mirror| {
            mirror.entity(ids[1]).unwrap().motion.unwrap().start_tick == true_motion
        })
        .await
        .unwrap();
    }
}
