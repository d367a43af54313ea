//! glTF levels as exporters write them, and the commands that a designer has for them.

use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::*;
use crate::world_checks::*;

const KEEP: &str = include_str!("../../config/maps/keep.gltf");
/// A floor of 10 by 6 at the height 2, whose corners go anticlockwise as seen from above.
const CORNERS: [[f32; 3]; 4] =
    [[0.0, 2.0, 0.0], [0.0, 2.0, 6.0], [10.0, 2.0, 6.0], [10.0, 2.0, 0.0]];

fn floats(points: &[[f32; 3]]) -> Vec<u8> {
    points.iter().flatten().flat_map(|number| number.to_le_bytes()).collect()
}

/// One mesh, a fan of `CORNERS`, with `patch` in place of each key that it has.
fn level(bytes: &[u8], patch: Value) -> Value {
    let mut document = json!({
        "asset": { "version": "2.0" },
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "mode": 6 }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 4 }],
        "bufferViews": [{ "buffer": 0, "byteLength": bytes.len() }],
        "buffers": [{ "uri": format!("data:;base64,{}", STANDARD.encode(bytes)) }],
    });
    document.as_object_mut().unwrap().extend(patch.as_object().unwrap().clone());
    document
}

fn floor(patch: Value) -> String {
    level(&floats(&CORNERS), patch).to_string()
}

fn glb(document: &Value, binary: &[u8]) -> Vec<u8> {
    let text = document.to_string().into_bytes();
    let [version, whole, first, second] =
        [2, 28 + text.len() + binary.len(), text.len(), binary.len()]
            .map(|it| (it as u32).to_le_bytes());
    [b"glTF", &version[..], &whole, &first, b"JSON", &text, &second, b"BIN\0", binary].concat()
}

pub(crate) async fn route(map: &Path, from: &str, to: &str) -> (i32, Value) {
    run_json(&["path", map.to_str().unwrap(), &format!("--from={from}"), "--to", to]).await
}

#[tokio::test]
async fn one_floor_is_the_same_however_it_was_exported() {
    let (plain, folder) = (floats(&CORNERS), TempDir::new().unwrap());
    let primitive =
        |mode| json!([{ "primitives": [{ "attributes": { "POSITION": 0 }, "mode": mode }] }]);
    let mirrored = CORNERS.map(|[x, y, z]| [-x / 2.0, y - 1.0, z]);
    let quantised = CORNERS.iter().flat_map(|&[x, y, z]| [x, y, z, 0.0]);
    let quantised: Vec<_> = quantised.flat_map(|it| ((it * 3276.7) as i16).to_le_bytes()).collect();
    let packed = meshopt::encode_vertex_buffer(&CORNERS).unwrap();
    let indices = meshopt::encode_index_buffer(&[0, 1, 2, 0, 2, 3], 4).unwrap();
    let view = |offset: usize, bytes: &[u8], stride, count, mode| {
        let own = json!({ "byteOffset": offset, "byteLength": bytes.len(), "byteStride": stride, "count": count, "mode": mode });
        json!({ "buffer": 1, "extensions": { "EXT_meshopt_compression": own } })
    };
    let sparse = json!({ "count": 4, "indices": { "bufferView": 0, "byteOffset": 48, "componentType": 5121 }, "values": { "bufferView": 0 } });
    let exports = [
        level(
            &plain,
            json!({ "extensionsRequired": ["EXT_texture_webp"], "images": [{ "uri": "gone.webp" }] }),
        ),
        level(&floats(&[0, 1, 3, 2].map(|at| CORNERS[at])), json!({ "meshes": primitive(5) })),
        level(
            &floats(&[0, 1, 2, 0, 2, 3].map(|at| CORNERS[at])),
            json!({
                "meshes": primitive(4),
                "accessors": [{ "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 6 }],
            }),
        ),
        level(
            &floats(&[3, 2, 1, 0].map(|at| mirrored[at])),
            json!({
                "nodes": [{ "children": [1], "translation": [0, 1, 0] }, { "mesh": 0, "scale": [-2, 1, 1] }, { "mesh": 0 }],
                "scenes": [{ "nodes": [0] }],
            }),
        ),
        level(
            &quantised,
            json!({
                "extensionsRequired": ["KHR_mesh_quantization"],
                "nodes": [{ "mesh": 0, "scale": [10, 10, 10] }],
                "accessors": [{ "bufferView": 0, "componentType": 5122, "normalized": true, "type": "VEC3", "count": 4 }],
                "bufferViews": [{ "buffer": 0, "byteLength": 32, "byteStride": 8 }],
            }),
        ),
        level(
            &[&plain[..], &[0, 1, 2, 3]].concat(),
            json!({
                "accessors": [{ "componentType": 5126, "type": "VEC3", "count": 4, "sparse": sparse }],
            }),
        ),
        level(
            &[&packed[..], &indices].concat(),
            json!({
                "extensionsRequired": ["EXT_meshopt_compression"],
                "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1 }] }],
                "accessors": [
                    { "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 4 },
                    { "bufferView": 1, "componentType": 5123, "type": "SCALAR", "count": 6 },
                ],
                "bufferViews": [view(0, &packed, 12, 4, "ATTRIBUTES"), view(packed.len(), &indices, 2, 6, "TRIANGLES")],
            }),
        ),
        level(&plain, json!({ "buffers": [{ "uri": "My%20Floor.bin" }] })),
    ];
    let mut files: Vec<_> =
        exports.iter().map(|it| ("a.gltf", it.to_string().into_bytes())).collect();
    files.push(("a.GLB", glb(&level(&plain, json!({ "buffers": [{}] })), &plain)));
    std::fs::write(folder.path().join("My Floor.bin"), &plain).unwrap();
    for (index, (name, bytes)) in files.into_iter().enumerate() {
        let path = folder.path().join(name);
        std::fs::write(&path, bytes).unwrap();
        let (_, report) = check_path(&path).await;
        assert_eq!([&report["triangles"], &report["polygons"]], [2, 1], "{index}: {report}");
        assert_eq!(
            route(&path, "1,1", "9,5,0").await.1["points"],
            json!([[1.0, 1.0, 2.0], [9.0, 5.0, 2.0]]),
            "{index}"
        );
    }
}

#[tokio::test]
async fn what_cannot_load_is_refused_with_its_cause_and_its_remedy() {
    let draco = json!({
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "extensions": { "KHR_draco_mesh_compression": {} } }] }],
        "accessors": [{ "componentType": 5126, "type": "VEC3", "count": 4 }],
    });
    let endless = json!({ "accessors": [{ "componentType": 5126, "type": "VEC3", "count": 4_000_000_000u64 }] });
    for (name, text, words) in [
        ("a.gltf", floor(draco), ["Draco", "compression off"]),
        (
            "a.gltf",
            floor(json!({ "extensionsRequired": ["ACME_voxels"] })),
            ["ACME_voxels", "without"],
        ),
        ("a.gltf", floor(json!({ "buffers": [{ "uri": "a.bin" }] })), ["a.bin", "one .glb"]),
        ("a.gltf", floor(json!({ "asset": { "version": "1.0" } })), ["not glTF 2.0", "export"]),
        (
            "a.gltf",
            floor(json!({ "nodes": [{ "children": [0] }], "scenes": [{ "nodes": [0] }] })),
            ["two parents", "again"],
        ),
        (
            "a.gltf",
            floor(json!({ "bufferViews": [{ "byteLength": 40 }] })),
            ["longer than its view", "again"],
        ),
        (
            "a.gltf",
            floor(json!({ "nodes": [{ "mesh": 0, "scale": [1e4, 1, 1e4] }] })),
            ["at most 6554 by 6554", "`bake`"],
        ),
        (
            "a.gltf",
            floor(
                json!({ "nodes": [{ "mesh": 0, "scale": [500, 1, 500], "rotation": [0.02, 0, 0, 1] }] }),
            ),
            ["limits.level_cells", "scenery"],
        ),
        ("a.gltf", floor(endless), ["limits.level_triangles", "collision"]),
        ("a.glb", "version https://git-lfs.github.com/spec/v1".into(), ["LFS", "git lfs pull"]),
        ("a.obj", "v 0 0 0".into(), ["glTF 2.0", ".glb"]),
    ] {
        let (status, report) = check(name, text).await;
        let message = report["errors"][0]["message"].as_str().unwrap_or_default();
        assert!(status == 1 && words.iter().all(|it| message.contains(it)), "{words:?}: {report}");
    }
}

#[tokio::test]
async fn nodes_are_marked_by_extras_or_names_and_scenery_stops_nobody() {
    let across = |name: &str, extras| json!({ "name": name, "mesh": 0, "translation": [5, 1, 0], "rotation": [0, 0, 1, 1], "extras": extras });
    let nodes = json!([
        { "mesh": 0 },
        { "name": "Spawn.001", "translation": [1, 3, 1] },
        { "name": "ZL_portal_North_Gate__zone_far_away__x_3__y_4 (1)", "translation": [9, 2, 1] },
        { "name": "Yard", "mesh": 0, "scale": [0.2, 1, 0.5], "translation": [6, 0, 2], "extras": { "Class": "Region" } },
        across("Scenery_Hedge", json!(null)),
        across("Mist", json!({ "class": "scenery" })),
    ]);
    let world = "[[zone]]\nname = 'a'\nmap = 'a.gltf'\n[[zone]]\nname = 'far_away'\nsize = [9, 9]";
    let folder =
        folder_of(&[("world.toml", world.into()), ("a.gltf", floor(json!({ "nodes": nodes })))]);
    let (_, report) = check_path(&folder.path().join("a.gltf")).await;
    let object = |name, class, meaning, x, y| json!({ "name": name, "class": class, "meaning": meaning, "x": x, "y": y, "z": 2.0 });
    let expected = [
        object("Spawn.001", "spawn", "spawn", 1.0, 1.0),
        object("North_Gate", "portal", "portal", 9.0, 1.0),
        object("Yard", "Region", "region", 7.0, 3.5),
    ];
    assert_eq!(
        (&report["objects"], &report["triangles"], &report["warnings"]),
        (&json!(expected), &json!(2), &json!([]))
    );
    assert_eq!(check_path(folder.path()).await.1["zones"][0]["portals"], json!(["far_away"]));
}

#[tokio::test]
async fn check_names_what_is_off_the_mesh_or_cut_off_and_writes_the_navmesh() {
    let nodes = |at: [i32; 3]| {
        json!({ "nodes": [
        { "mesh": 0 },
        { "mesh": 0, "translation": [0, 5, 0] },
        { "name": "Start", "translation": at, "extras": { "class": "spawn" } },
        { "name": "Loft", "translation": [5, 7, 3], "extras": { "class": "place" } },
    ] })
    };
    let (status, report) = check("a.gltf", floor(nodes([5, 2, 3]))).await;
    assert!(
        status == 0
            && report["warnings"][0]["message"]
                .as_str()
                .unwrap()
                .contains("`Loft`: it is unreachable"),
        "{report}"
    );

    let folder = folder_of(&[("a.gltf", floor(nodes([15, 2, 3])))]);
    let [level, mesh] = ["a.gltf", "mesh.glb"].map(|name| folder.path().join(name));
    let write = async |to: &Path| {
        run(&["check", level.to_str().unwrap(), "--navmesh", to.to_str().unwrap()]).await
    };
    let (status, output) = write(&mesh).await;
    assert!(status == 1 && output.contains("spawn `Start`: it is off the navmesh"), "{output}");
    let (_, report) = check_path(&mesh).await;
    assert_eq!([&report["triangles"], &report["polygons"]], [4, 2], "{report}");
    assert!(write(&level).await.1.contains("is no navmesh"));
    assert_eq!(route(&level, "5,3,2", "5,3,7").await.0, 1);
}

#[tokio::test]
async fn a_zone_chooses_its_agent_and_what_is_baked() {
    let length = async |keys: &str, to: &str| {
        let level =
            ["npc", "portal", "chest", "ladder"].iter().fold(KEEP.to_owned(), |text, class| {
                text.replace(&format!(r#""class":"{class}""#), r#""class":"scenery""#)
            });
        let world = format!("[[zone]]\nname = 'a'\nmap = 'a.gltf'\n{keys}");
        let folder = folder_of(&[("world.toml", world), ("a.gltf", level)]);
        route(folder.path(), "-14,0,0", to).await.1["length"].as_f64()
    };
    assert_eq!(length("", "12,0,0").await, Some(26.0));
    assert_eq!(length("agent.height = 2.8", "12,0,0").await, None, "the lintel");
    assert_eq!(length("agent.radius = 1.3", "12,0,0").await, None, "the gate");
    assert_eq!(length("bake.x = [-20, 8]", "12,0,0").await, None);
    let wall = "object = [{ class = 'wall', at = [-10, 0], size = [1, 10] }]";
    assert!(length(wall, "12,0,0").await.unwrap() > 29.0);
}

#[tokio::test]
async fn a_bake_shows_its_progress_and_is_cached_by_its_content() {
    let slope = |tilt| {
        floor(
            json!({ "nodes": [{ "mesh": 0, "scale": [10, 1, 16], "rotation": [tilt, 0, 0, 1] }] }),
        )
    };
    let (folder, cache) = (
        folder_of(&[("a.gltf", slope(0.01)), ("b.gltf", slope(0.01)), ("c.gltf", slope(0.02))]),
        TempDir::new().unwrap(),
    );
    let is_baked = async |name: &str| {
        let mut command = zoneline(&["check", folder.path().join(name).to_str().unwrap()]);
        let output = command.env("ZONELINE_CACHE", cache.path()).output().await.unwrap();
        assert!(output.status.success());
        String::from_utf8(output.stderr).unwrap().contains(": 100%")
    };
    assert_eq!(
        [is_baked("a.gltf").await, is_baked("b.gltf").await, is_baked("c.gltf").await],
        [true, false, true]
    );
    for file in std::fs::read_dir(cache.path()).unwrap().map(|entry| entry.unwrap().path()) {
        let mut bytes = std::fs::read(&file).unwrap();
        let middle = bytes.len() / 2;
        bytes[middle] ^= 1;
        std::fs::write(file, bytes).unwrap();
    }
    assert_eq!([is_baked("a.gltf").await, is_baked("a.gltf").await], [true, false]);
}

async fn heights_reach_clients_the_database_and_a_replay(backend: Backend) {
    let journal = TempDir::new().unwrap();
    let mut server =
        Server::with(backend, "", &["--journal", journal.path().to_str().unwrap()]).await;
    let nodes = json!([
        { "mesh": 0 },
        { "mesh": 0, "translation": [0, 4, 0] },
        { "name": "spawn", "translation": [2, 2, 3] },
        { "translation": [9, 2, 3], "extras": { "class": "ladder", "to": "Top" } },
        { "name": "Top", "translation": [9, 6, 3] },
    ]);
    let bytes = floats(&CORNERS);
    let file = glb(&level(&bytes, json!({ "nodes": nodes, "buffers": [{}] })), &bytes);
    std::fs::write(Path::new(server.arguments()[1]).join("loft.glb"), file).unwrap();
    server.patch("characters.start_zone = 'loft'\nzone = [{ name = 'loft', map = 'loft.glb' }]");
    server.process.order(&["reload"]).await;

    let place = |mirror: &zoneline_client::Mirror| {
        let (me, tick) = (mirror.me().unwrap(), mirror.tick() as f64 + 1e4);
        (mirror.position_at(me, tick).map(f32::round), mirror.height_at(me, tick))
    };
    let ann = server.player("Ann").await;
    assert_eq!(
        ann.mirror(|mirror| (place(mirror), mirror.zone().is_level)),
        (([2.0, 3.0], 2.0), true)
    );
    let action = Some(c_act_req::Action::MoveTo(Point { x: 2.0, y: 3.0, z: Some(7.0) }));
    ann.call(CActReq { action }).await.unwrap();
    ann.wait_until(|mirror| place(mirror) == ([2.0, 3.0], 6.0)).await.unwrap();
    eventually("it is saved", async || {
        server.sql().count("characters WHERE z = 6 AND x < 2.5") == 1
    })
    .await;
    let item_instance_id = id_at(&ann, 0);
    ann.operate(CDropReq { item_instance_id, quantity: 1, ..Default::default() }).await.unwrap();

    assert!(server.process.signal("TERM").await.success());
    let (status, report) = run_json(&["replay", journal.path().to_str().unwrap()]).await;
    assert_eq!(status, 0, "{report}");
    server.process = server.twin().await;
    let ann = server.player("Ann").await;
    assert_eq!(ann.mirror(place), ([2.0, 3.0], 6.0));
    let is_loot_upstairs =
        |it: &Entity| it.kind() == EntityKind::Loot && it.motion.unwrap().z == 6.0;
    ann.wait_until(|mirror| mirror.entities().any(is_loot_upstairs)).await.unwrap();
}

on_every_database!(heights_reach_clients_the_database_and_a_replay);
