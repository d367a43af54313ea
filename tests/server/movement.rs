use std::f32::consts::PI;

use crate::harness::*;

fn own_motion(client: &Client) -> Motion {
    client.mirror(|mirror| mirror.me().unwrap().motion.unwrap())
}

async fn steer(client: &Client, heading: f32, throttle: f32, turn_rate: f32) -> Motion {
    let sequence = client.steer(heading, throttle, turn_rate).unwrap();
    client.wait_until(|mirror| mirror.input_ack() == sequence).await.unwrap();
    own_motion(client)
}

#[tokio::test]
async fn a_walk_ends_at_its_point_or_at_the_first_wall() {
    let server = Server::start("").await;
    let ann = server.player("Ann").await;
    assert_near(position(&ann).await, START);
    assert_near(walk(&ann, 8.25, 10.75).await, [8.25, 10.75]);
    assert_near(walk(&ann, -50.0, 10.75).await, [3.0, 10.75]);
    steer(&ann, -PI / 2.0, 1.0, 0.0).await;
    assert_near(come_to_rest(&ann).await, [3.0, 0.0]);
    assert!(ann.mirror(|mirror| mirror.is_open([3.5, 5.0]) && !mirror.is_open([2.5, 5.0])));
}

#[tokio::test]
async fn an_arc_is_sent_once_and_the_server_follows_it() {
    let server = Server::start("characters.start_zone = 'field'").await;
    let ann = server.player("Ann").await;
    let arc = steer(&ann, 0.0, 0.5, 2.0).await;
    assert_eq!((arc.speed, arc.turn_rate), (20.0, 2.0));
    let mut events = ann.events();
    ann.steer(0.0, 0.5, 2.0).unwrap();
    pass_ticks(&ann, 20).await;

    let rest = steer(&ann, 0.0, 0.0, 0.0).await;
    let first_update = next_push(&mut events, |push| match push {
        ServerMessage::WorldUpdate(update) => Some(update.tick),
        _ => None,
    });
    assert_eq!(first_update.await, rest.start_tick, "an update came with nothing to say");
    assert_near([rest.x, rest.y], arc.position_at(rest.start_tick as f64, 50));
    assert!((rest.x.hypot(rest.y - 10.0) - 10.0).abs() < 0.01, "off the circle: {rest:?}");
}

#[tokio::test]
async fn l4_inputs_that_are_not_sane_numbers_are_refused() {
    let server = Server::start("").await;
    let ann = server.player("Ann").await;
    let mut events = ann.events();
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 1e30, -1e30] {
        let sent = [
            ann.steer(bad, 1.0, 0.0),
            ann.steer(0.0, bad, 0.0),
            ann.steer(0.0, 1.0, bad),
            ann.move_to(bad, 5.0),
            ann.move_to(5.0, bad),
        ];
        for _ in sent {
            let refused = next_push(&mut events, |push| match push {
                ServerMessage::Error(error) => Some(error.code()),
                _ => None,
            });
            assert_eq!(refused.await, ErrorCode::InvalidArgument);
        }
    }
    pass_ticks(&ann, 2).await;
    assert_eq!(position(&ann).await, START);
}

#[tokio::test]
async fn l4_a_character_stored_in_an_impossible_place_loads_at_the_spawn() {
    let server = Server::start("").await;
    let places = [
        "x = 500, y = 5",
        "x = 2.5, y = 5",
        "x = 1e300, y = -1e300",
        "zone = 'atlantis', x = 9, y = 9",
    ];
    for (number, place) in places.into_iter().enumerate() {
        let client = server.player_with(&format!("Lost{number}"), place).await;
        assert_eq!((zone(&client), position(&client).await), ("west".into(), START), "{place}");
    }
    assert_eq!(position(&server.player_with("Found", "x = 9, y = 9").await).await, [9.0, 9.0]);
}

#[tokio::test]
async fn l5_a_burst_of_input_passes_and_a_flood_gains_no_distance() {
    let server = Server::start("characters.start_zone = 'field'").await;
    let ann = server.player("Ann").await;
    for step in 0..19 {
        ann.steer(step as f32, 0.0, 0.0).unwrap();
    }
    let start = steer(&ann, 0.0, 1.0, 0.0).await;
    assert_eq!((start.x, start.y, start.heading), (0.0, 0.0, 0.0));

    for _ in 0..10 {
        for step in 0..200 {
            ann.steer(step as f32 * 1e-6, 1.0, 0.0).unwrap();
        }
        pass_ticks(&ann, 1).await;
    }
    let end = steer(&ann, 0.0, 0.0, 0.0).await;
    let honest_distance = 40.0 * (end.start_tick - start.start_tick) as f32 / 50.0;
    assert!((end.x - honest_distance).abs() < 0.01, "{} in place of {honest_distance}", end.x);
}
