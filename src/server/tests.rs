//! Faults that need a hand inside the server: a zone that stops, stalls or dies.

use std::sync::mpsc;

use zoneline_client::Client;
use zoneline_proto::*;
use zoneline_test_support::*;

use super::*;
use crate::process::LayerHandle;

struct Running {
    server: Server,
    _keep: (tempfile::TempDir, Database),
}

impl Running {
    async fn start() -> Self {
        let (world, database) =
            (write_world("server.stall_seconds = 0.3"), Database::new(Backend::Sqlite));
        let path = world.path().join("world.toml");
        let load: Loader = Arc::new(move |setup| Config::load(Some(&path), &setup.0.vocabulary()));
        let launch = Launch {
            config: load(&Setup::default()).unwrap(),
            load,
            watch: false,
            journal: None,
            membership: None,
            setup: Setup::default(),
            folder: world.path().into(),
            database: database.url.parse().unwrap(),
            jwt_secret: Some(JWT_SECRET.into()),
            webhook_secret: None,
            admin_token: None,
        };
        Self { server: Server::start(launch).await.unwrap(), _keep: (world, database) }
    }

    fn zone(&self, name: &str) -> Arc<LayerHandle> {
        self.server.services.layers.first(name).unwrap()
    }

    /// With no way back, and none of the care that draining takes.
    async fn stop_zone(&self, name: &str) -> Arc<LayerHandle> {
        let zone = self.zone(name);
        self.server.services.store.drain(name, None).await.unwrap();
        zone.stop();
        self.server.services.layers.drained().insert(name.into(), None);
        zone
    }

    async fn get(&self, path: &str) -> String {
        let url = format!("http://{}{path}", self.server.directions.admin);
        let config = ureq::Agent::config_builder().proxy(None).http_status_as_error(false);
        let get = move || config.build().new_agent().get(url).call()?.body_mut().read_to_string();
        tokio::task::spawn_blocking(get).await.unwrap().unwrap()
    }

    async fn player(&self, name: &str) -> Client {
        player(self.server.directions.game, name).await
    }
}

/// Holds the zone's thread until the sender is dropped, and panics there if it is sent anything.
async fn stall(zone: &LayerHandle) -> mpsc::Sender<()> {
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
    running.stop_zone("east").await;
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
    let mut ann = Raw::player(running.server.directions.game, "Ann").await;
    let walk = Raw::encode(0, &CMoveToInput { sequence: 1, visit: 1, x: PORTAL[0], y: PORTAL[1] });
    let requests: Vec<_> = (1..=100).flat_map(|id| Raw::encode(id, &CCatalogReq {})).collect();
    let (before, after) = requests.split_at(505);
    ann.write(&[&walk, before].concat()).await;
    eventually("the player has left", async || running.zone("west").seats_taken() == 0).await;

    let west = running.stop_zone("west").await;
    eventually("the old thread has ended", async || west.has_ended()).await;
    ann.write(after).await;
    for id in 1..=100 {
        assert!(
            matches!(ann.reply(id).await, ServerMessage::Catalog(catalog) if !catalog.templates.is_empty())
        );
    }
    running.server.stop().await.unwrap();
}

#[tokio::test]
async fn a_zone_that_panics_starts_again_and_its_players_resume_with_every_item() {
    let running = Running::start().await;
    let ann = resuming_player(running.server.directions.game, "Ann").await;
    let bob = running.player("Bob").await;
    bob.move_to(PORTAL[0], PORTAL[1]).unwrap();
    bob.wait_until(|mirror| mirror.zone().zone == "east").await.unwrap();
    let item_instance_id = ann.mirror(|mirror| mirror.inventory().items[0].item_instance_id);
    ann.operate(CDropReq { item_instance_id, quantity: 3, ..Default::default() }).await.unwrap();

    for panics in 1..=2 {
        let kill = stall(&running.zone("west")).await;
        let drink =
            ann.call(ann.stamp(CInventoryUseReq { item_instance_id, ..Default::default() }));
        kill.send(()).unwrap();
        assert_eq!(drink.await.unwrap().snapshot.unwrap().items[0].quantity, 7 - panics);
    }
    assert_eq!(
        (ann.resumes(), ann.mirror(|mirror| mirror.zone().zone.clone())),
        (2, "west".into())
    );
    let entity_id = entity_named(&ann, "Potion").await;
    let taken = ann.operate(CTakeAllReq { entity_id, ..Default::default() }).await.unwrap();
    assert_eq!(taken.snapshot.unwrap().items[0].quantity, 8);
    pass_ticks(&bob, 2).await;
    assert!(
        running.get("/metrics").await.contains("zoneline_zone_panics_total{zone=\"west\"} 2\n")
    );
    running.server.stop().await.unwrap();
}

#[tokio::test]
async fn the_watchdog_names_a_stalled_zone_while_the_others_run() {
    let running = Running::start().await;
    let (ann, release) = (running.player("Ann").await, stall(&running.zone("east")).await);
    eventually("it is named", async || running.get("/readyz").await == "east is stalled\n").await;
    assert!(
        running.get("/metrics").await.contains("zoneline_zone_stalls_total{zone=\"east\"} 1\n")
    );
    pass_ticks(&ann, 2).await;
    drop(release);
    eventually("it runs again", async || running.get("/readyz").await == "ok\n").await;
    running.server.stop().await.unwrap();
}
