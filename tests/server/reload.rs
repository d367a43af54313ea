//! Editing a world while people play in it.

use serde_json::{Value, json};
use zoneline_client::Options;

use crate::harness::*;

on_every_database!(w2_a_reload_never_strands_or_shrinks_an_item);

async fn reload(server: &Server) -> Value {
    server.process.order(&["reload"]).await
}

async fn tick_hz(server: &Server) -> Value {
    server.process.order(&["status"]).await["zones"][2]["tick_hz"].clone()
}

fn count_named(client: &Client, name: &str) -> usize {
    client.mirror(|mirror| mirror.entities().filter(|entity| entity.name == name).count())
}

#[tokio::test]
async fn tick_rate_view_and_capacity_change_under_a_walking_player() {
    let server = Server::start("characters = { start_zone = 'field', speed = 10 }").await;
    let (ann, bob) =
        (player(server.route(Transport::Quic), "Ann").await, server.player("Bob").await);
    walk(&bob, 8.0, 0.0).await;
    let other = entity_named(&ann, "Bob").await;
    server.patch(
        "characters = { start_zone = 'field', speed = 10 }
        zone = [{ name = 'field', tick_hz = 30, view_radius = 5, max_players = 2 }]",
    );
    let changes = json!([
        "world.toml: zone.field.max_players unset -> 2",
        "world.toml: zone.field.tick_hz 50 -> 30",
        "world.toml: zone.field.view_radius unset -> 5",
    ]);
    assert_eq!(server.process.order(&["reload", "--dry-run"]).await["changes"], changes);
    pass_ticks(&ann, 2).await;
    assert_eq!(ann.mirror(|mirror| (mirror.zone().tick_hz, mirror.zone().visit)), (50, 1));

    ann.move_to(-15.0, 0.0).unwrap();
    assert_eq!(reload(&server).await["changes"], changes);
    ann.wait_until(|mirror| mirror.zone().tick_hz == 30).await.unwrap();
    assert_near(walk(&ann, -15.0, 0.0).await, [-15.0, 0.0]);
    assert!(ann.mirror(|mirror| mirror.entity(other).is_none()));
    walk(&ann, 4.0, 0.0).await;
    assert_eq!(entity_named(&ann, "Bob").await, other);
    assert_eq!(zone(&server.player("Cid").await), "west", "the field is full");
    assert_eq!(reload(&server).await["message"], "Nothing has changed.");
}

#[tokio::test]
async fn spawns_npcs_and_maps_change_and_what_was_not_edited_stays_as_it_is() {
    let world = |dummies: u32| {
        format!(
            "characters.start_zone = 'field'\nzone = [{{ name = 'field', object = [
                {{ class = 'npc', npc = 'Dummy', count = {dummies}, at = [5, 5] }},
                {{ class = 'npc', npc = 'Anvil', at = [1, 0] }}] }}]"
        )
    };
    let server = Server::start(&world(1)).await;
    let (ann, bob) = (server.player("Ann").await, server.player_with("Bob", "zone = 'west'").await);
    let anvil = entity_named(&ann, "Anvil").await;
    ann.call(CActReq { action: Some(c_act_req::Action::Strike(anvil)) }).await.unwrap();
    let health = |id| {
        ann.mirror(|mirror| mirror.entity(id).map(|entity| (entity.health, entity.max_health)))
    };
    eventually("it is dented", async || health(anvil).unwrap().0 < 100_000).await;
    let (dented, vendor) = (health(anvil), entity_named(&bob, "Vendor").await);

    server.patch(&world(3));
    server.write("npcs.toml", &server.read("npcs.toml").replace("health = 20 }", "health = 70 }"));
    // A wall where Bob stands, a new spawn, and no bank.
    let wall = r#"<object id="9" type="wall" x="60" y="60" width="10" height="10"/>"#;
    let west = server.read("west.tmx").replace(r#"x="65" y="65""#, r#"x="85" y="45""#);
    server.write(
        "west.tmx",
        &west.replace(r#"<object id="5" name="Bank" type="bank" x="55" y="45"/>"#, wall),
    );
    let changes = reload(&server).await["changes"].to_string();
    assert!(
        changes.contains("npc.Dummy.stats.health 20 -> 70") && changes.contains("west.tmx: edited"),
        "{changes}"
    );

    eventually("there are three", async || count_named(&ann, "Dummy") == 3).await;
    assert_eq!(health(entity_named(&ann, "Dummy").await), Some((70, 70)));
    assert_eq!((health(anvil), ann.mirror(|mirror| mirror.zone().visit)), (dented, 1));
    bob.wait_until(|mirror| !mirror.is_open(START)).await.unwrap();
    assert_near(position(&bob).await, [8.5, 4.5]);
    assert_eq!((entity_named(&bob, "Vendor").await, count_named(&bob, "Bank")), (vendor, 0));
    cross(&bob).await;
}

#[tokio::test]
async fn a_removed_zone_moves_its_players_first_and_an_added_one_opens_its_port() {
    let server = Server::start("zone = [{ name = 'attic', size = [9, 9] }]").await;
    let ann = server.player_with("Ann", "zone = 'attic'").await;
    assert!(http(server.process.endpoints["admin"], "GET /metrics").await.contains("attic"));
    server.patch("zone = [{ name = 'cellar', size = [9, 9], listen = '127.0.0.1:0' }]");
    let changes = json!(["world.toml: zone.attic removed", "world.toml: zone.cellar added"]);
    assert_eq!(reload(&server).await["changes"], changes);
    arrive(&ann, "west").await;
    assert_eq!(item_at(&ann, 0).quantity, 10);
    eventually("nothing is left of it", async || {
        !http(server.process.endpoints["admin"], "GET /metrics").await.contains("attic")
    })
    .await;

    let opened = server.process.logged("listening").pop().unwrap();
    assert_eq!(opened["endpoint"], "zone cellar");
    let bob =
        player(opened["address"].as_str().unwrap().parse::<std::net::SocketAddr>().unwrap(), "Bob")
            .await;
    server.process.order(&["teleport", "Bob", "cellar"]).await;
    arrive(&bob, "cellar").await;
}

#[tokio::test]
async fn w1_a_broken_file_leaves_the_old_world_whole_and_is_named_with_its_line() {
    let server = Server::start("").await;
    let ann = server.player("Ann").await;
    let (world, items) = (server.read("world.toml"), server.read("items.csv"));
    let line = world.lines().position(|line| line == "tick_hz = 50").unwrap() + 1;
    // A good edit beside the bad one must not get through.
    server.write("items.csv", &items.replace("Potion", "Elixir"));
    let taken = format!("tick_hz = 25\nlisten = '{}'", server.process.endpoints["admin"]);
    for (broken, words) in [
        (world[..world.find("tick_hz").unwrap() + 9].to_owned(), format!("world.toml:{line}")),
        (world.replacen("tick_hz", "tick_hertz", 1), format!("world.toml:{line}")),
        (world.replacen("tick_hz = 50", "tick_hz = 0", 1), format!("world.toml:{line}")),
        (world.replacen("tick_hz = 50", &taken, 1), "cannot listen".into()),
    ] {
        server.write("world.toml", &broken);
        let why = server.process.refused(&["reload"]).await;
        assert!(why.contains(&words), "{why}");
        assert_eq!(ann.call(CCatalogReq {}).await.unwrap().templates[0].name, "Potion");
        assert_eq!(server.sql().value("name", "item_templates WHERE template_id = 1"), "Potion");
        assert_eq!(tick_hz(&server).await, 50);
    }
    cross(&ann).await;
}

#[tokio::test]
async fn l7_large_catalogs_keep_their_place_among_replies_and_only_a_change_is_announced() {
    let server = Server::start("limits.send_backlog_bytes = 100_000_000").await;
    let mut ann = Raw::player(server.route(Transport::Tcp), "Ann").await;
    let items: String = (100..5100).map(|id| format!("{id},Trinket {id},9,0,0,0\n")).collect();
    server.write("items.csv", &(server.read("items.csv") + &items));
    reload(&server).await;
    server.write("npcs.toml", &server.read("npcs.toml").replace("health = 20 }", "health = 70 }"));
    assert_ne!(reload(&server).await["changes"], json!([]));

    // Several times what one tick sends.
    let pair = |n: u32| {
        [Raw::encode(2 * n + 1, &CCatalogReq {}), Raw::encode(2 * n + 2, &CCharacterSheetReq {})]
    };
    ann.write(&(0..40).flat_map(pair).flatten().collect::<Vec<_>>()).await;
    let (mut answered, mut announcements) = (0, 0);
    while answered < 80 {
        match ann.next().await.unwrap() {
            (0, ServerMessage::CatalogChanged(_)) => announcements += 1,
            (0, _) => {}
            (id, reply) => {
                answered += 1;
                let is_catalog =
                    matches!(reply, ServerMessage::Catalog(it) if it.templates.len() > 5000);
                assert_eq!((id, is_catalog), (answered, answered % 2 == 1));
            }
        }
    }
    assert_eq!(announcements, 1);
}

async fn w2_a_reload_never_strands_or_shrinks_an_item(backend: Backend) {
    let server = Server::on(backend, "").await;
    let (ann, items) = (server.player("Ann").await, server.read("items.csv"));
    let mut events = ann.events();
    server.write("items.csv", &format!("{items}7,Gem,9,0,0,0\n8,Dust,9,0,0,0\n"));
    assert_eq!(
        reload(&server).await["changes"],
        json!(["items.csv: 7 (Gem) added", "items.csv: 8 (Dust) added"])
    );
    next_push(&mut events, |push| matches!(push, ServerMessage::CatalogChanged(_)).then_some(()))
        .await;
    server.grant(&ann, 7, 9).await;

    server.write("items.csv", &items);
    for arguments in [&["reload", "--dry-run"][..], &["reload"]] {
        assert!(server.process.refused(arguments).await.contains("template 7"));
    }
    server.write(
        "items.csv",
        &format!("{}7,Gem,9,0,0,0\n", items.replace("2,Ore,50,0,0,0,,,,1,,\n", "")),
    );
    assert!(server.process.refused(&["reload"]).await.contains("recipes.toml"));

    server.write("items.csv", &format!("{items}7,Gem,2,0,0,0\n"));
    assert_eq!(
        reload(&server).await["changes"],
        json!(["items.csv: 8 (Dust) removed", "items.csv: 7 (Gem) edited"])
    );
    ann.operate(moving(&ann, 3, 9, 9)).await.unwrap();
    ann.operate(moving(&ann, 9, 10, 2)).await.unwrap();
    assert_eq!(refusal(&ann, moving(&ann, 9, 10, 1)).await, ErrorCode::StackFull);
    assert_eq!((item_at(&ann, 9).quantity, server.sql().count("item_templates")), (7, 7));
    server.assert_clean_audit().await;
}

#[tokio::test]
async fn a_quest_in_progress_keeps_its_place_online_and_offline_and_pays_each_reward_once() {
    let server = Server::start("").await;
    let quest = |steps: &str| {
        server
            .write("quests/errand.xmq", &format!("automatic then {}", steps.replace(';', " then")))
    };
    quest(
        "reward money 5; show reel 1; spawn_oku ship 2 Dummy near_user 1 1 insys west; use 3 Potion; reward money 7",
    );
    reload(&server).await;
    let step = |client: &Client| {
        client.mirror(|mirror| {
            mirror.quests().next().map(|quest| (quest.step, quest.count, quest.needed))
        })
    };
    let [ann, bob] = [server.player("Ann").await, server.player("Bob").await];
    for client in [&ann, &bob] {
        eventually("the reel is due", async || step(client) == Some((1, 0, 1))).await;
        client.call(CReelPlayedReq { reel: 1 }).await.unwrap();
        client.operate(using(client, 0)).await.unwrap();
        eventually("one potion counts", async || step(client) == Some((3, 1, 3))).await;
    }
    bob.logout().await.unwrap();

    // The first reward is gone, two steps come before the present one, and it asks for less.
    quest(
        "show reel 8; show reel 9; show reel 1; spawn_oku ship 2 Dummy near_user 1 1 insys west; use 2 Potion; reward money 7",
    );
    assert_eq!(reload(&server).await["changes"], json!(["quests/errand.xmq: edited"]));
    for client in [ann, server.player("Bob").await] {
        eventually("it is at the same step", async || step(&client) == Some((4, 1, 2))).await;
        pass_ticks(&client, 2).await;
        assert_eq!(count_named(&client, "Dummy"), 2);
        client.operate(using(&client, 0)).await.unwrap();
        client.wait_until(|mirror| mirror.quests().next().is_none()).await.unwrap();
        assert_eq!(inventory(&client).money, 112);
    }
}

#[tokio::test]
async fn a_signal_and_a_watched_file_reload_too_and_restart_keys_are_named_without_their_values() {
    let server = Server::start("").await;
    server.patch("database = { url = 'postgres://u:hunter2@db/x', workers = 3 }\nzone = [{ name = 'west', tick_hz = 40 }]");
    server.process.send_signal("HUP").await;
    eventually("the signal has acted", async || tick_hz(&server).await == 40).await;
    assert_eq!(reload(&server).await["needs_restart"], json!(["database.url", "database.workers"]));
    let actions = server.process.order(&["actions"]).await;
    assert_eq!(
        (&actions["actions"][1]["source"], &actions["actions"][1]["ok"]),
        (&json!("SIGHUP"), &json!(true))
    );
    assert!(!(server.process.whole_log() + &actions.to_string()).contains("hunter2"));

    let watched = Server::with(Backend::Sqlite, "", &["--watch"]).await;
    watched.patch("zone = [{ name = 'west', tick_hz = 25, map = 'maps/new.tmx' }]");
    eventually("the mistake is logged", async || {
        !watched.process.logged("action failed").is_empty()
    })
    .await;
    watched.write("maps/new.tmx", &watched.read("west.tmx"));
    eventually("the mended world is in", async || tick_hz(&watched).await == 25).await;
}

#[tokio::test]
async fn a_renewed_certificate_serves_new_connections_and_old_ones_go_on() {
    let server = Server::start("").await;
    let ann = player(server.route(Transport::Tls), "Ann").await;
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
    server.write("chain.pem", &made.cert.pem());
    server.patch("tls = { certificate = 'chain.pem', key = 'key.pem' }");
    assert!(server.process.refused(&["reload"]).await.contains("key.pem"));
    server.write("key.pem", &made.signing_key.serialize_pem());
    assert!(reload(&server).await["message"].as_str().unwrap().contains("the certificate is now"));
    for scheme in ["tls", "quic"] {
        let url = format!("{scheme}://{}", server.address());
        let client = Client::connect_with(url, Options::default().trust(made.cert.pem())).await;
        client.unwrap().call(CPingReq {}).await.unwrap();
    }
    cross(&ann).await;
}
