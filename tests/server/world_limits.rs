//! World files that would take all memory or all day are refused.

use std::process::Stdio;

use base64::Engine;

use crate::harness::PATIENCE;
use crate::world_checks::*;

/// Checks the first of `files` in a process that has 256 MiB to write to.
async fn check_capped(files: &[(&str, String)]) -> Report {
    let folder = folder_of(files);
    let mut command = tokio::process::Command::new("sh");
    command.args(["-c", r#"ulimit -d 262144 && exec "$0" check "$1" --json"#]);
    command.arg(env!("CARGO_BIN_EXE_zoneline")).arg(folder.path().join(files[0].0));
    let output =
        command.env("RAYON_NUM_THREADS", "2").stderr(Stdio::inherit()).kill_on_drop(true).output();
    let output = tokio::time::timeout(5 * PATIENCE, output).await.unwrap().unwrap();
    (output.status.code().unwrap(), serde_json::from_slice(&output.stdout).unwrap())
}

#[tokio::test]
async fn hostile_maps_are_refused_under_a_memory_cap() {
    // Frames of zstd may follow each other, so this inflates to 4 GiB.
    let bomb = zstd::encode_all(&*vec![0; 4 << 20], 0).unwrap().repeat(1024);
    let bomb = base64::engine::general_purpose::STANDARD.encode(bomb);
    let bomb = format!("<layer><data encoding='base64' compression='zstd'>{bomb}</data></layer>");
    let chunk = |x: i32| {
        format!(
            "<layer><data encoding='csv'><chunk x='{x}' y='{x}' width='1' height='1'>1</chunk></data></layer>"
        )
    };
    let entity = |n| format!("<!ENTITY e{} '{}'>", n + 1, format!("&e{n};").repeat(10));
    let entities: String = (0..9).map(entity).collect();
    let wall =
        "<object type='wall' x='0' y='8'><polyline points='0,0 99999,0 0,0 99999,0'/></object>";
    for (text, line, words) in [
        (map(4, 4, &bomb), 2, "needs 16 tiles, and there are more"),
        (map(4, 4, &format!("<layer>{}</layer>", packed("zlib", &[0; 100_000]))), 2, "more"),
        (map(100_000, 100_000, ""), 1, "a side may have 1 to 4096"),
        (map(4, 4, "<layer width='99999999' height='99'><data>1</data></layer>"), 2, "4096"),
        (map(4, 4, &(chunk(i32::MIN) + &chunk(i32::MAX))), 1, "4096"),
        (map(4, 4, &chunk(4000).repeat(1000)), 1, "limits.map_tiles"),
        (
            format!("<!DOCTYPE map [<!ENTITY e0 'x'>{entities}]>{}", map(4, 4, "&e9;")),
            1,
            "entities",
        ),
        (map(4, 4, &("<group>".repeat(100_000) + &"</group>".repeat(100_000))), 2, "nested"),
        (map(4, 4, &"<a/>".repeat(5_000_000)), 1, "XML nodes"),
        (
            map(4, 4, &format!("<objectgroup>{}</objectgroup>", wall.repeat(1000))),
            1,
            "wall objects",
        ),
    ] {
        assert_errors(&check_capped(&[("a.tmx", text)]).await, &[("a.tmx", line, words)]);
    }
}

#[tokio::test]
async fn templates_and_tilesets_neither_loop_nor_multiply() {
    let objects =
        format!("<objectgroup>{}</objectgroup>", "<object template='a.tx'/>".repeat(5000));
    let large = format!("<template><object name='{}'/></template>", "x".repeat(1 << 20));
    for (other, text, file, line, words) in [
        (
            "a.tx",
            "<template><object template='a.tx'/></template>",
            "a.tx",
            1,
            "itself use a template",
        ),
        (
            "a.tx",
            "<template><tileset firstgid='1' source='a.tx'/><object/></template>",
            "a.tx",
            1,
            "<tileset>",
        ),
        ("a.tx", &large, "a.tmx", 2, "limits.map_file_bytes"),
        ("a.tx/file", "", "a.tmx", 2, "not a regular file"),
    ] {
        let files = [("a.tmx", map(4, 4, &objects)), (other, text.into())];
        assert_errors(&check_capped(&files).await, &[(file, line, words)]);
    }
    let files = [
        ("a.tmx", map(4, 4, "<tileset firstgid='1' source='a.tsx'/>")),
        ("a.tsx", "<tileset source='a.tsx'/>".into()),
    ];
    assert_errors(&check_capped(&files).await, &[("a.tsx", 1, "cannot name another")]);
}

#[tokio::test]
async fn hostile_text_files_are_refused_under_a_memory_cap() {
    let deep = format!("a = {}", "[".repeat(100_000));
    assert_error(&check_capped(&[("world.toml", deep)]).await, "world.toml", 1, "`a`");
    let large = [("a.xmq", "#".repeat(9 << 20))];
    assert_errors(&check_capped(&large).await, &[("a.xmq", 0, "limits.world_file_bytes")]);
    let (_, report) = check_capped(&[("a.xmq", "no then ".repeat(100_000))]).await;
    assert_eq!(report["errors"].as_array().unwrap().len(), 1000);
}

#[tokio::test]
async fn a_world_sets_its_own_limits() {
    let layer = format!("<layer>{}</layer>", packed("gzip", &[1; 100]));
    let (map, padding) = (map(10, 10, &layer.repeat(2)) + &" ".repeat(2000), "#".repeat(2000));
    for (limit, error) in [
        ("map_tiles = 200", None),
        ("map_tiles = 199", Some(("a.tmx", 4, "over 199 tiles"))),
        ("map_file_bytes = 2000", Some(("a.tmx", 0, "over 2000 bytes"))),
        ("world_file_bytes = 2000", None),
        ("world_file_bytes = 1999", Some(("loot.toml", 0, "over 1999 bytes"))),
    ] {
        let world = format!("zone = [{{ name = 'a', map = 'a.tmx' }}]\nlimits.{limit}");
        let report =
            check_files(&[("world.toml", &world), ("a.tmx", &map), ("loot.toml", &padding)]).await;
        match error {
            Some(error) => assert_errors(&report, &[error]),
            None => assert_eq!(report.0, 0, "{}", report.1),
        }
    }
}

#[tokio::test]
async fn walls_must_fit_what_a_client_may_leave_unread() {
    let stripes = "0,1,".repeat(5000);
    let walls = format!(
        "<layer name='walls'><data encoding='csv'>{}</data></layer>",
        stripes.trim_end_matches(',')
    );
    let check = async |backlog: u32| {
        let world = format!(
            "zone = [{{ name = 'a', map = 'a.tmx' }}]\nlimits.send_backlog_bytes = {backlog}"
        );
        check_files(&[("world.toml", &world), ("a.tmx", &map(100, 100, &walls))]).await
    };
    assert_errors(&check(16_384).await, &[("world.toml", 1, "limits.send_backlog_bytes")]);
    assert_eq!(check(32_768).await.0, 0);
}

fn repeated(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

const FIELD: &str = "zone = [{ name = 'a', size = [9, 9] }]\n";

#[tokio::test]
async fn w6_a_large_map_that_many_zones_share_is_held_and_counted_once() {
    let zones = repeated(200, |n| format!("[[zone]]\nname = 'z{n}'\nmap = 'a.tmx'\n"));
    let world = format!("limits.world_tiles = {}\n{zones}", 4096 * 4096);
    // Stripes, whose runs alone take a megabyte.
    let wall =
        |n| format!("<object type='wall' x='{}' y='0' width='16' height='65536'/>", 16 + n * 32);
    let walls = format!("<objectgroup>{}</objectgroup>", repeated(40, wall));
    let (status, report) =
        check_capped(&[("world.toml", world), ("a.tmx", map(4096, 4096, &walls))]).await;
    assert_eq!((status, &report["zones"][199]["walls"]), (0, &(40 * 4096).into()), "{report}");
}

#[tokio::test]
async fn w6_huge_tables_are_refused_under_a_memory_cap() {
    let header = "template_id,name,max_stack,usable,effect_type,effect_value\n";
    for (file, text, line, words) in [
        (
            "npcs.toml",
            repeated(260_000, |n| format!("[npc.n{n}]\nhostile=true\n")),
            500_001,
            "world_file_tables",
        ),
        (
            "npcs.toml",
            repeated(100_000, |n| format!("k{n}{}=1\n", ".1".repeat(30))),
            8334,
            "world_file_tables",
        ),
        ("combat.toml", format!("levels.experience = [{}]", "1,".repeat(4_000_000)), 1, "values"),
        (
            "items.csv",
            header.to_owned() + &repeated(400_000, |n| format!("{},a,1,0,0,0\n", n + 1)),
            100_002,
            "limits.names",
        ),
    ] {
        let report = check_capped(&[("world.toml", FIELD.into()), (file, text)]).await;
        assert_errors(&report, &[(file, line, words)]);
    }
}

#[tokio::test]
async fn w6_each_limit_on_a_whole_world_holds_at_its_number() {
    let zone = |name| {
        format!(
            "[[zone]]\nname = '{name}'\nmap = '{name}.tmx'\nobject = [{{ class = 'npc', npc = 'A', count = 5, at = [1, 1] }}]\n"
        )
    };
    let check = async |limit: String| {
        check_files(&[
            ("world.toml", format!("limits.{limit}\n{}{}", zone("a"), zone("b"))),
            ("a.tmx", map(10, 10, "")),
            ("b.tmx", map(10, 10, "")),
            ("npcs.toml", "[npc.A]\nspeed = 1.5\n[npc.B]\n[npc.C]".into()),
            ("quests/a.xmq", "wait 1 then wait 2".into()),
            ("quests/b.xmq", format!("wait 1 #{}", "x".repeat(5000))),
        ])
        .await
    };
    for (key, enough, too_few) in [
        ("world_tiles", 200, 199),
        ("spawns", 10, 9),
        ("names", 3, 2),
        ("world_file_tables", 3, 2),
        ("quest_steps", 3, 2),
        ("world_bytes", 7000, 5000),
    ] {
        let (status, report) = check(format!("{key} = {enough}")).await;
        assert_eq!(status, 0, "{key}: {report}");
        let (status, report) = check(format!("{key} = {too_few}")).await;
        assert!(
            status == 1 && report.to_string().contains(&format!("`limits.{key}`")),
            "{key}: {report}"
        );
    }
}

#[tokio::test]
async fn w6_what_zones_copy_from_a_shared_map_is_counted() {
    let zones = repeated(4000, |n| format!("[[zone]]\nname = 'z{n}'\nmap = 'a.tmx'\n"));
    let object = format!("<objectgroup><object name='{}'/></objectgroup>", "x".repeat(1 << 20));
    let world = format!("limits.world_bytes = {}\n{zones}", 20 << 20);
    let report = check_capped(&[("world.toml", world), ("a.tmx", map(4, 4, &object))]).await;
    assert_errors(&report, &[("world.toml", 53, "limits.world_bytes")]);
}

#[tokio::test]
async fn w6_suggestions_stop_once_their_work_is_spent() {
    let name = |n: usize| format!("{n}_{}", "long".repeat(20));
    let npcs = repeated(2000, |n| format!("[npc.{}]\n", name(n)));
    let quest = repeated(3000, |n| format!("talk_to {}x then\n", name(n))) + "wait 1";
    let files = [("world.toml", FIELD.into()), ("npcs.toml", npcs), ("quests/a.xmq", quest)];
    let report = check_capped(&files).await;
    assert_error(&report, "a.xmq", 1, &format!("did you mean `{}`", name(0)));
    let errors = report.1["errors"].as_array().unwrap();
    let hints = errors.iter().filter(|error| error.to_string().contains("did you mean")).count();
    assert!(errors.len() == 1000 && hints < 20, "{hints} of {}", errors.len());
}
