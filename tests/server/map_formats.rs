//! Flat maps as real games draw them: faults M1 to M4, JSON, isometric maps, worlds and LDtk.

use serde_json::{Value, json};

use crate::harness::*;
use crate::levels::route;
use crate::world_checks::*;

/// 6 by 4 tiles of 16 pixels.
fn tmx(body: &str) -> String {
    format!("<map width='6' height='4' tilewidth='16' tileheight='16'>\n{body}</map>")
}

fn objects(all: &str) -> String {
    tmx(&format!("<objectgroup>{all}</objectgroup>"))
}

fn places(report: &Value) -> Value {
    let all = report["objects"].as_array().unwrap_or_else(|| panic!("{report}"));
    all.iter().map(|it| json!([it["meaning"], it["x"], it["y"]])).collect()
}

fn warning(report: &Value) -> &str {
    report["warnings"][0]["message"].as_str().unwrap_or_else(|| panic!("{report}"))
}

#[tokio::test]
async fn m1_a_portal_leads_to_the_point_that_the_legend_names() {
    let server = Server::start("").await;
    let properties = "<property name='to' value='far'/><property name='DEST_X' value='120'/><property name='dest_y' value='40'/>";
    let portal = format!(
        "<object type='portal' x='80' y='0' width='16' height='64'><properties>{properties}</properties></object>"
    );
    server.write("far.tmx", "<map width='9' height='9' tilewidth='32' tileheight='8'/>");
    let legend =
        "{ portal_unit = 'pixels', properties = { zone = 'to', x = 'dest_x', y = 'dest_y' } }";
    server.write("near.tmx", &objects(&portal));
    let world = format!(
        "characters.start_zone = 'near'\nzone = [{{ name = 'near', map = 'near.tmx', legend = {legend} }}, {{ name = 'far', map = 'far.tmx' }}]"
    );
    server.patch(&world);
    server.process.order(&["reload"]).await;
    let ann = server.player("Ann").await;
    ann.move_to(5.5, 2.0).unwrap();
    arrive(&ann, "far").await;
    assert_near(ann.mirror(|mirror| mirror.position_at(mirror.me().unwrap(), 0.0)), [3.75, 5.0]);

    server.patch(&world.replace("pixels", "tiles"));
    assert!(server.process.refused(&["reload"]).await.contains("portal_unit"));
}

#[tokio::test]
async fn m2_m4_a_typed_wall_on_the_centre_moves_the_spawn_aside() {
    for ground in [
        "map = 'a.tmx'\nobject = [{ class = 'wall', at = [3.5, 2.5], size = [1, 3] }]",
        "size = [6, 4]\nobject = [{ class = 'wall', at = [0.5, 0.5], size = [1, 3] }]",
    ] {
        let folder = folder_of(&[
            ("world.toml", format!("[[zone]]\nname = 'a'\n{ground}")),
            ("a.tmx", tmx("")),
        ]);
        let (status, report) = check_path(folder.path()).await;
        assert_eq!((status, &report["zones"][0]["walls"]), (0, &json!(3)), "{report}");
        assert!(warning(&report).contains("its centre is a wall, so players appear at"));
    }
}

#[tokio::test]
async fn m3_a_thin_wall_on_the_edges_of_tiles_leaves_a_lane_open_and_stops_a_crossing() {
    for [upper, lower] in [
        [
            "x='0' y='16'><polyline points='0,0 33,0 39,0 80,0'/>",
            "x='0' y='32'><polyline points='0,0 80,0'/>",
        ],
        [
            "x='0' y='15'><polygon points='0,0 80,0 80,2 2,2 2,17 0,17'/>",
            "x='0' y='32' width='80' height='2'>",
        ],
        ["x='0' y='15' width='80' height='2'>", "x='0' y='32' width='80' height='2'>"],
    ] {
        let border = "x='0' y='0'><polyline points='0,0 96,0 96,64 0,64 0,0'/>";
        let walls = [upper, lower, border].map(|it| format!("<object type='wall' {it}</object>"));
        let folder = folder_of(&[("a.tmx", objects(&walls.concat()))]);
        let map = folder.path().join("a.tmx");
        assert_eq!(check_path(&map).await.1["walls"], 0);
        assert_eq!(route(&map, "0.5,1.5", "5.5,1.5").await.1["length"], 5.0);
        assert!(route(&map, "0.5,1.5", "0.5,0.5").await.1["length"].as_f64().unwrap() > 9.0);
    }
}

#[tokio::test]
async fn m4_a_class_has_its_defaults_and_a_tileset_its_offset() {
    let project = json!({ "propertyTypes": [
        { "name": "portal", "members": [{ "name": "zone", "value": "a" }] },
        { "name": "Rock", "members": [{ "name": "collision", "value": true }] },
    ] });
    let map = tmx("<tileset firstgid='1' tilewidth='16' tileheight='16'><tileoffset x='16' y='-16'/><tile id='0' type='Rock'/></tileset>
        <layer width='1' height='2'><data encoding='csv'>0,1</data></layer>
        <objectgroup><object type='portal' gid='2' x='16' y='48' width='16' height='16'/></objectgroup>");
    let folder = folder_of(&[
        ("world.toml", "[[zone]]\nname = 'a'\nmap = 'maps/a.tmx'".into()),
        ("game.tiled-project", project.to_string()),
        ("maps/a.tmx", map),
    ]);
    let (_, report) = check_path(folder.path()).await;
    assert_eq!(
        (&report["zones"][0]["portals"], &report["zones"][0]["walls"]),
        (&json!(["a"]), &json!(1)),
        "{report}"
    );
    let map = folder.path().join("maps/a.tmx");
    assert_eq!(places(&check_path(&map).await.1), json!([["portal", 2.5, 1.5]]));
    assert_eq!(
        [route(&map, "0.5,1.5", "4,3").await.0, route(&map, "1.5,0.5", "4,3").await.0],
        [0, 1]
    );
}

#[tokio::test]
async fn a_map_saved_as_json_is_the_same_as_in_xml() {
    let xml = tmx("<tileset firstgid='1' tilewidth='16' tileheight='16'><tile id='1' type='wall'/></tileset>
        <group offsetx='16'><layer width='3' height='1'><data encoding='csv'>1,2,2</data></layer></group>
        <objectgroup><object name='a &amp; &quot;b&quot;' type='spawn' x='16' y='16' width='32' height='16'><ellipse/></object>
        <object type='portal' x='64' y='32'><polygon points='0,0 16,0 16,16'/></object></objectgroup>");
    let tiles = |data: Value| {
        let mut layer = json!({ "type": "tilelayer", "width": 3, "height": 1, "visible": true });
        layer.as_object_mut().unwrap().extend(data.as_object().unwrap().clone());
        json!({ "type": "group", "offsetx": 16, "layers": [layer] })
    };
    let objects = json!({ "type": "objectgroup", "objects": [
        { "name": "a & \"b\"", "type": "spawn", "x": 16, "y": 16, "width": 32, "height": 16, "ellipse": true },
        { "template": "gate.tj", "x": 64, "y": 32 },
    ] });
    let template = json!({ "type": "template", "object": {
        "type": "portal",
        "polygon": [{ "x": 0, "y": 0 }, { "x": 16, "y": 0 }, { "x": 16, "y": 16 }],
        "properties": [{ "name": "zone", "type": "string", "value": "a" }],
    } });
    let (_, expected) = check("a.tmx", xml).await;
    for (name, data, known_tiles) in [
        ("a.tmj", json!({ "data": [1, 2, 2] }), json!([{ "id": 1, "type": "wall" }])),
        (
            "a.json",
            json!({ "encoding": "base64", "data": "AQAAAAIAAAACAAAA" }),
            json!({ "1": { "type": "wall" } }),
        ),
        (
            "a.tmj",
            json!({ "chunks": [{ "x": 0, "y": 0, "width": 3, "height": 1, "data": [1, 2, 2] }] }),
            json!([{ "id": 1, "class": "wall" }]),
        ),
    ] {
        let map = json!({
            "type": "map", "width": 6, "height": 4, "tilewidth": 16, "tileheight": 16, "infinite": false,
            "tilesets": [{ "firstgid": 1, "source": "t.tsj" }],
            "layers": [tiles(data), objects, { "type": "imagelayer" }],
        });
        let tileset =
            json!({ "type": "tileset", "tilewidth": 16, "tileheight": 16, "tiles": known_tiles });
        let folder = folder_of(&[
            (name, format!("{map:#}")),
            ("t.tsj", tileset.to_string()),
            ("gate.tj", template.to_string()),
        ]);
        assert_eq!(check_path(&folder.path().join(name)).await.1, expected);
    }
    let short = "{ \"width\": 2, \"height\": 1, \"tilewidth\": 8, \"tileheight\": 8,\n\"layers\": [\n{ \"type\": \"tilelayer\", \"data\": [1] }] }";
    assert_error(&check("a.tmj", short).await, "a.tmj", 3, "needs 2 tiles");
    assert_error(&check("a.tmj", short.replace("[1]", "[1")).await, "a.tmj", 3, "not valid JSON");
}

#[tokio::test]
async fn an_isometric_map_has_square_tiles_on_the_ground() {
    let map = |orientation: &str, object: &str| {
        format!(
            "<map orientation='{orientation}' width='3' height='4' tilewidth='64' tileheight='32'>
         <layer name='walls'><data encoding='csv'>0,0,0, 0,1,0, 0,0,0, 0,0,0</data></layer>
         <objectgroup><object type='place' {object}/></objectgroup></map>"
        )
    };
    // Each object is on the centre of the wall.
    for (orientation, object, centre, tiles) in [
        ("isometric", "x='48' y='48'", [1.5, 1.5], 12),
        ("isometric", "gid='1' x='64' y='64' width='64' height='96'", [1.5, 1.5], 12),
        ("staggered", "x='128' y='32'", [2.5, -1.5], 12),
        ("staggered' staggerindex='even", "x='96' y='32'", [2.5, -0.5], 12),
        ("staggered' staggeraxis='x", "x='64' y='64'", [2.5, 0.5], 12),
    ] {
        let folder = folder_of(&[("a.tmx", map(orientation, object))]);
        let path = folder.path().join("a.tmx");
        let (_, report) = check_path(&path).await;
        assert_eq!(places(&report), json!([["place", centre[0], centre[1]]]), "{orientation}");
        let [width, height, walls] =
            ["width", "height", "walls"].map(|key| report[key].as_i64().unwrap());
        assert_eq!(width * height - walls, tiles - 1, "{orientation}");
        let wall = format!("{},{}", centre[0], centre[1]);
        assert_eq!(route(&path, &wall, &wall).await.0, 1, "{orientation}");
    }
}

#[tokio::test]
async fn a_tiled_world_is_one_ground_with_no_seams() {
    let listed = json!({ "maps": [
        { "fileName": "x0-y0.tmx", "x": 0, "y": 0 },
        { "fileName": "x1-y0.tmx", "x": 96, "y": 0 },
        { "fileName": "x1-y1.tmx", "x": 96, "y": 64 },
    ] });
    let matched = json!({ "patterns": [{ "regexp": r"x(\d+)-y(\d+)\.tmx", "multiplierX": 96, "multiplierY": 64 }] });
    for world in [listed, matched] {
        let folder = folder_of(&[
            ("a.world", world.to_string()),
            ("x0-y0.tmx", tmx("")),
            ("x1-y0.tmx", tmx("")),
            ("x1-y1.tmx", objects("<object type='spawn' x='16' y='16'/>")),
        ]);
        let path = folder.path().join("a.world");
        let (_, report) = check_path(&path).await;
        assert_eq!(places(&report), json!([["spawn", 7.0, 5.0]]));
        assert_eq!([&report["width"], &report["height"], &report["walls"]], [12, 8, 24]);
        assert_eq!(route(&path, "1,1", "11,1").await.1["length"], 10.0);
        assert_eq!(route(&path, "1,1", "1,6").await.0, 1);
    }
}

#[tokio::test]
async fn an_ldtk_project_is_its_levels_side_by_side_or_one_of_them() {
    let level = |name, x, depth, cells: [u32; 4]| {
        json!({
            "identifier": name, "worldX": x, "worldY": 0, "worldDepth": depth, "pxWid": 32, "pxHei": 32,
            "layerInstances": [
                { "__identifier": "Things", "__gridSize": 16, "entityInstances": [{
                    "__identifier": "Place", "__pivot": [0.5, 1], "px": [8, 16], "width": 16, "height": 16,
                    "fieldInstances": [{ "__identifier": "name", "__value": name }, { "__identifier": "none", "__value": null }],
                }] },
                { "__identifier": "Ground", "__cWid": 2, "__gridSize": 16, "autoLayerTiles": [{ "px": [-3, 0], "t": 1 }], "layerDefUid": 1, "intGridCsv": cells },
            ],
        })
    };
    let values =
        json!([{ "value": 1, "identifier": "walls" }, { "value": 2, "identifier": "grass" }]);
    let apart = json!({ "identifier": "East", "worldX": 32, "pxWid": 32, "pxHei": 32, "layerInstances": null, "externalRelPath": "a/East.ldtkl" });
    let project = json!({
        "worldLayout": "Free",
        "defs": { "layers": [{ "uid": 1, "__type": "IntGrid", "gridSize": 16, "intGridValues": values }] },
        "levels": [level("West", 0, 0, [0, 2, 1, 1]), apart, level("Cellar", 0, -1, [0, 1, 1, 1])],
    });
    let folder = folder_of(&[
        ("a.ldtk", project.to_string()),
        ("a/East.ldtkl", level("East", 32, 0, [0, 0, 1, 2]).to_string()),
        ("world.toml", "[[zone]]\nname = 'a'\nmap = 'a.ldtk'\nlevel = 'Cellar'".into()),
    ]);
    let path = folder.path().join("a.ldtk");
    let (_, report) = check_path(&path).await;
    assert_eq!(places(&report), json!([["place", 0.5, 0.5], ["place", 2.5, 0.5]]));
    assert_eq!([&report["width"], &report["height"], &report["walls"]], [4, 2, 3]);
    assert!(report["objects"][1]["name"] == "East" && warning(&report).contains("`Cellar`"));
    assert_eq!(route(&path, "0.5,0.5", "3.5,0.5").await.1["length"], 3.0);
    let zone = &check_path(folder.path()).await.1["zones"][0];
    assert_eq!((&zone["width"], &zone["walls"]), (&json!(2.0), &json!(3)));
}
