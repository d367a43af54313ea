//! `--journal` and `zoneline replay`, as a studio uses them.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::fair_play::cast;
use crate::harness::*;

const WORLD: &str = "
    # The staff's password is swordfish.
    characters.start_zone = 'field'
    zone = [{ name = 'field', object = [{ class = 'npc', npc = 'Dummy', at = [1, 0] }] }]";

async fn recording(patch: &str) -> (Server, TempDir) {
    let journal = TempDir::new().unwrap();
    let flags = ["--journal", journal.path().to_str().unwrap()];
    (Server::with(Backend::Sqlite, patch, &flags).await, journal)
}

async fn replay(journal: &Path, more: &[&str]) -> (i32, Value) {
    let output = zoneline(&[&["replay", journal.to_str().unwrap(), "--json"], more].concat())
        .output()
        .await
        .unwrap();
    (output.status.code().unwrap(), serde_json::from_slice(&output.stdout).unwrap())
}

fn layer<'a>(report: &'a Value, zone: &str) -> &'a Value {
    report["layers"].as_array().unwrap().iter().find(|layer| layer["zone"] == zone).unwrap()
}

fn files(journal: &Path) -> Vec<PathBuf> {
    let inside = |folder: &Path| {
        std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect::<Vec<_>>()
    };
    inside(journal).iter().flat_map(|run| inside(run)).collect()
}

/// Ann kills the dummy, and the server stops.
async fn fight() -> (Server, TempDir) {
    let (mut server, journal) = recording(WORLD).await;
    let ann = server.player("Ann").await;
    let dummy = entity_named(&ann, "Dummy").await;
    ann.operate(CEquipReq { item_instance_id: id_at(&ann, 2), ..Default::default() })
        .await
        .unwrap();
    ann.call(CActReq { action: Some(c_act_req::Action::Attack(dummy)) }).await.unwrap();
    ann.wait_until(|mirror| mirror.entity(dummy).is_none_or(|dummy| dummy.health == 0))
        .await
        .unwrap();
    pass_ticks(&ann, 5).await;
    assert!(server.process.signal("TERM").await.success());
    (server, journal)
}

#[tokio::test]
async fn crossings_items_and_reloads_replay_without_the_world_or_the_database() {
    let (mut server, journal) = recording("").await;
    let (ann, bob) = (server.player("Ann").await, server.player("Bob").await);
    ann.operate(moving(&ann, 0, 5, 4)).await.unwrap();
    server.grant(&bob, ORE, 3).await;
    cross(&ann).await;
    server.patch("characters.speed = 25");
    server.process.order(&["reload"]).await;
    cross(&bob).await;
    ann.operate(using(&ann, 5)).await.ok();
    pass_ticks(&ann, 60).await;
    assert!(server.metric("zoneline_journal_bytes").await > 0.0);
    assert!(server.process.signal("TERM").await.success());
    drop(server);

    let (status, report) = replay(journal.path(), &[]).await;
    assert_eq!((status, &report["diverged"]), (0, &json!(false)), "{report}");
    assert!(layer(&report, "east")["ticks"].as_u64().unwrap() >= 60);
    assert!(report["ticks"].as_u64() > layer(&report, "east")["ticks"].as_u64());
    for zone in ["west", "east", "field"] {
        assert_eq!(layer(&report, zone)["end"], "closed");
    }
}

#[tokio::test]
async fn casts_projectiles_pets_lag_and_a_language_replay() {
    let (mut server, journal) = recording(WORLD).await;
    let spells = "[spell.whistle]\nlevel = 1\npet = 'Rover'
        [spell.dart]\nlevel = 1\nrange = 9\ncast_seconds = 0.1\nprojectile_speed = 5\nknockback = 1
        over_time = { damage = 10, every_seconds = 0.1, seconds = 9 }";
    server.write("combat.toml", &format!("{}\n{spells}", server.read("combat.toml")));
    server.write("languages/de.po", "msgid \"Dummy\"\nmsgstr \"Puppe\"");
    server.patch(&format!("text.translations = ['de']\ncombat.max_lag_ms = 90\n{WORLD}"));
    server.process.order(&["reload"]).await;
    let ann = server.player("Ann").await;
    assert_eq!(
        ann.call(CLanguageReq { languages: vec!["de".into()] }).await.unwrap().language,
        "de"
    );
    cast(&ann, "whistle", 0).await.unwrap();
    cast(&ann, "dart", entity_named(&ann, "Dummy").await).await.unwrap();
    ann.wait_until(|mirror| mirror.sheet().experience == 60).await.unwrap();
    assert!(server.process.signal("TERM").await.success());
    let (status, report) = replay(journal.path(), &[]).await;
    assert_eq!((status, &report["diverged"]), (0, &json!(false)), "{report}");
}

#[tokio::test]
async fn a_killed_servers_journal_replays_as_far_as_it_goes() {
    let (mut server, journal) = recording("").await;
    let ann = server.player("Ann").await;
    eventually("a second is on the disk", async || {
        ann.steer(1.0, 0.1, 2.0).unwrap();
        replay(journal.path(), &[]).await.1["ticks"].as_u64() > Some(50)
    })
    .await;
    server.process.signal("KILL").await;
    let (status, report) = replay(journal.path(), &["--zone", "west"]).await;
    assert_eq!((status, &report["layers"][0]["end"]), (0, &json!("cut_off")), "{report}");
    assert!(report["ticks"].as_u64() > Some(50));
}

#[tokio::test]
async fn an_edited_world_diverges_where_the_edit_first_matters() {
    let (server, journal) = fight().await;
    let [journal_dir, world] =
        [journal.path(), server.world.path()].map(|path| path.to_str().unwrap());
    assert_eq!(replay(journal.path(), &["--config", world]).await.0, 0);

    server.write(
        "npcs.toml",
        &server.read("npcs.toml").replace("experience = 60", "experience = 61"),
    );
    let (status, report) = replay(journal.path(), &["--config", world]).await;
    assert_eq!((status, &report["diverged"]), (1, &json!(true)), "{report}");
    let field = layer(&report, "field");
    let said = |side: &str| field[side].as_str().unwrap().to_owned();
    assert!(said("recorded").contains("60") && said("replayed").contains("61"), "{field}");

    let (status, text) = run(&["replay", journal_dir, "--config", world]).await;
    let words = format!("diverges at tick {}", field["ticks"]);
    assert!(status == 1 && text.contains("field, layer 0") && text.contains(&words), "{text}");
}

#[tokio::test]
async fn entity_and_until_tell_why_the_dummy_died() {
    let (_server, journal) = fight().await;
    let (status, report) = replay(journal.path(), &["--entity", "dummy"]).await;
    let events = layer(&report, "field")["events"].as_array().unwrap();
    let has = |words| events.iter().find(|event| event["text"].as_str().unwrap().contains(words));
    assert!(status == 0 && has("hits Dummy").is_some(), "{report}");
    let death = has("dies, killed by Ann").unwrap()["tick"].as_u64().unwrap();

    for (tick, is_alive) in [(death - 1, true), (death + 1, false)] {
        let (_, report) = replay(journal.path(), &["--until", &tick.to_string()]).await;
        let field = layer(&report, "field");
        let is_living_dummy = |entity: &Value| entity["name"] == "Dummy" && entity["health"] != 0;
        assert_eq!((&field["end"], &field["ticks"]), (&json!("until"), &json!(tick)));
        assert_eq!(field["entities"].as_array().unwrap().iter().any(is_living_dummy), is_alive);
    }
    let (_, text) = run(&["replay", journal.path().to_str().unwrap(), "--entity", "Nobody"]).await;
    assert!(text.contains("nobody named `Nobody`"), "{text}");
}

#[tokio::test]
async fn a_journal_holds_the_world_and_none_of_the_servers_settings() {
    let (mut server, journal) = recording(WORLD).await;
    server.write(
        "world.toml",
        &format!("# swordfish\n{}", server.read("world.toml").replace("speed = 40", "speed = 41")),
    );
    server.process.order(&["reload"]).await;
    let ann = server.player("Ann").await;
    pass_ticks(&ann, 2).await;
    assert!(server.process.signal("TERM").await.success());

    let mut text = String::new();
    for file in files(journal.path()) {
        // After the mark, each block is a Zstandard frame behind its length and a check.
        let bytes = std::fs::read(file).unwrap();
        let mut rest = bytes.get(8..).unwrap_or_default();
        while let Some((head, body)) = rest.split_first_chunk::<8>() {
            let frame;
            (frame, rest) = body.split_at(u64::from_le_bytes(*head) as u32 as usize);
            text += &String::from_utf8_lossy(&zstd::decode_all(frame).unwrap());
        }
    }
    assert!(text.contains("speed = 41") && text.contains("Ann"));
    let world = server.world.path().to_str().unwrap();
    for secret in
        ["swordfish", "127.0.0.1", "timeout_ms", "sqlite", "eyJ", world, JWT_SECRET, ADMIN_TOKEN]
    {
        assert!(!text.contains(secret), "{secret}");
    }
}

#[tokio::test]
async fn a_full_journal_warns_and_the_game_goes_on() {
    let (server, _journal) = recording("journal.max_megabytes = 0").await;
    let ann = server.player("Ann").await;
    eventually("each layer warns", async || server.process.logged("recording ends").len() == 3)
        .await;
    assert_eq!(server.metric("zoneline_journal_ended_early_total{cause=\"limit\"}").await, 3.0);
    cross(&ann).await;
}

#[tokio::test]
async fn damage_and_wrong_folders_are_named() {
    let (server, journal) = fight().await;
    let file = files(journal.path())
        .into_iter()
        .find(|file| file.to_str().unwrap().contains("-field-"))
        .unwrap();
    let mut bytes = std::fs::read(&file).unwrap();
    bytes[40] ^= 0xff;
    std::fs::write(&file, bytes).unwrap();
    let (status, report) = replay(journal.path(), &[]).await;
    assert_eq!((status, &report["diverged"]), (1, &json!(false)));

    let [journal, world] = [journal.path(), server.world.path()].map(|path| path.to_str().unwrap());
    let under_a_file = format!("{world}/items.csv/journal");
    for (arguments, words) in [
        (vec!["replay", journal], "it is damaged at byte 8"),
        (vec!["replay", world], "holds no recording"),
        (vec!["replay", "no/such/folder"], "cannot read no/such/folder"),
        (
            [
                &server.arguments()[..],
                &["--journal", &under_a_file, "--http", "127.0.0.1:0", "--admin", "127.0.0.1:0"],
            ]
            .concat(),
            "cannot write the journal",
        ),
    ] {
        let (status, text) = run(&arguments).await;
        assert!(status == 1 && text.contains(words), "{text}");
    }
}
