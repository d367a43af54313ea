//! Faults that need a hand inside the server: a zone that stops, stalls or dies.

use std::sync::mpsc;

use zoneline_client::Client;
use zoneline_proto::*;
use zoneline_test_support::*;

use super::*;
use crate::content::Files;
use crate::zone::ZoneHandle;

struct Running {
    server: Server,
    _keep: (tempfile::TempDir, Database),
}

impl Running {
    async fn start() -> Self {
        let (world, database) = (write_world(""), Database::new(Backend::Sqlite));
        let launch = Launch {
            content: Content::load(
                Files::Disk,
                &world.path().join("world.toml"),
                &Default::default(),
            )
            .unwrap(),
            setup: Setup::default(),
            folder: world.path().into(),
            database: database.url.parse().unwrap(),
            jwt_secret: Some(JWT_SECRET.into()),
            admin_token: None,
        };
        Self { server: Server::start(launch).await.unwrap(), _keep: (world, database) }
    }

    fn zone(&self, name: &str) -> Arc<ZoneHandle> {
        let services = &self.server.services;
        services.layers.first(services.content.zone_named(name).unwrap()).unwrap()
    }

    async fn player(&self, name: &str) -> Client {
        player(self.server.address, name).await
    }
}

/// Holds the zone's thread until the sender is dropped, and panics there if it is sent anything.
async fn stall(zone: &ZoneHandle) -> mpsc::Sender<()> {
    let (release, released) = mpsc::channel();
    zone.run_on_thread(move || assert!(released.recv().is_err(), "the test kills this zone"));
    eventually("the zone stalls", async || zone.unread_mail() == 0).await;
    release
}

/// Walks into the portal, lets `meanwhile` happen, and checks that the player is no worse off.
async fn expect_to_stay(client: &Client, meanwhile: impl Future<Output = ()>) {
    let mut events = client.events();
    client.move_to(PORTAL[0], PORTAL[1]).unwrap();
    meanwhile.await;
    let refused = next_push(&mut events, |push| match push {
        ServerMessage::TransferRefused(refused) => Some(refused.code()),
        _ => None,
    });
    assert_eq!(refused.await, ErrorCode::ZoneUnavailable);
    assert!(position(client).await[0] >= 10.0);
    assert_eq!(client.mirror(|mirror| mirror.zone().zone.clone()), "west");
    let item_instance_id = client.mirror(|mirror| mirror.inventory().items[0].item_instance_id);
    client.operate(CInventoryUseReq { item_instance_id, ..Default::default() }).await.unwrap();
    walk(client, START[0], START[1]).await;
}

#[tokio::test]
async fn t1_a_stopped_zone_turns_travellers_away_and_its_players_can_log_in_again() {
    let running = Running::start().await;
    let (ann, bob) = (running.player("Ann").await, running.player("Bob").await);
    bob.move_to(PORTAL[0], PORTAL[1]).unwrap();
    bob.wait_until(|mirror| mirror.zone().zone == "east").await.unwrap();
    running.zone("east").stop();
    assert_eq!(bob.closed().await.code(), Some(ErrorCode::ShuttingDown));

    expect_to_stay(&ann, async {}).await;
    assert_eq!(running.player("Bob").await.mirror(|mirror| mirror.zone().zone.clone()), "west");
    running.server.stop().await.unwrap();
}

#[tokio::test]
async fn t1_a_zone_that_dies_in_mid_handoff_gives_the_player_back() {
    let running = Running::start().await;
    let (ann, east) = (running.player("Ann").await, running.zone("east"));
    let kill = stall(&east).await;
    expect_to_stay(&ann, async {
        eventually("the player is in the mail", async || east.unread_mail() == 1).await;
        kill.send(()).unwrap();
    })
    .await;
    eventually("the seat is free", async || east.seats_taken() == 0).await;
    running.player("Ann").await;
    running.server.stop().await.unwrap();
}

#[tokio::test]
async fn t1_a_zone_that_wakes_too_late_does_not_get_the_player_as_well() {
    let running = Running::start().await;
    let (ann, east) = (running.player("Ann").await, running.zone("east"));
    let release = stall(&east).await;
    expect_to_stay(&ann, async {}).await;
    drop(release);
    eventually("the seat is free", async || east.seats_taken() == 0).await;

    ann.move_to(PORTAL[0], PORTAL[1]).unwrap();
    ann.wait_until(|mirror| mirror.zone().zone == "east").await.unwrap();
    running.server.stop().await.unwrap();
}

#[tokio::test]
async fn t4_a_frame_split_by_a_transfer_is_answered_after_the_old_zone_has_stopped() {
    let running = Running::start().await;
    let mut ann = Raw::player(running.server.address, "Ann").await;
    let walk = Raw::encode(0, &CMoveToInput { sequence: 1, visit: 1, x: PORTAL[0], y: PORTAL[1] });
    let requests: Vec<_> = (1..=100).flat_map(|id| Raw::encode(id, &CCatalogReq {})).collect();
    let (before, after) = requests.split_at(505);
    ann.write(&[&walk, before].concat()).await;
    eventually("the player has left", async || running.zone("west").seats_taken() == 0).await;

    running.zone("west").stop();
    eventually("the old thread has ended", async || running.zone("west").has_ended()).await;
    ann.write(after).await;
    for id in 1..=100 {
        assert!(
            matches!(ann.reply(id).await, ServerMessage::Catalog(catalog) if !catalog.templates.is_empty())
        );
    }
    running.server.stop().await.unwrap();
}
