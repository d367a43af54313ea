use zoneline_model::prelude::*;
use zoneline_model::{Vec2, Vec3};

use super::{FIELD, assert_refused, copies, listed, load, load_map};
use crate::{Content, warnings};

fn tmx(body: &str) -> String {
    format!("<map width='4' height='1' tilewidth='16' tileheight='16'>{body}</map>")
}

fn ldtk(defs: &str, levels: &str) -> String {
    format!(r#"{{"defs":{{{defs}}},"levels":[{levels}]}}"#)
}

fn level(rest: &str) -> String {
    format!(r#"{{"identifier":"a","pxWid":64,"pxHei":16,{rest}}}"#)
}

fn walls(world: &Content) -> [bool; 4] {
    [0.5, 1.5, 2.5, 3.5].map(|x| !world.zones[0].terrain.is_open(Vec3::new(x, 0.5, 0.0)))
}

#[test]
fn every_kind_of_json_is_counted_before_it_is_parsed() {
    let (limit, many) = ("map_file_bytes = 6400", copies(101, "{}"));
    let keys = listed(401, |n| format!(r#""k{n}":0"#));
    let external = ldtk(r#""layers":[]"#, &level(r#""externalRelPath":"b""#));
    let objects = format!(r#"{{"layers":[{many}]}}"#);
    for (name, text, words) in [
        ("a.tmj", &objects, "a.tmj:1: it has over 100 JSON objects"),
        ("a.tmj", &format!("{{{keys}}}"), "a.tmj:1: it has over 400 JSON keys"),
        ("a.tmx", &tmx("<tileset firstgid='1' source='b'/>"), "b:1: it has over 100 JSON objects"),
        ("a.world", &objects, "a.world:1: it has over 100 JSON objects"),
        ("a.ldtk", &objects, "a.ldtk:1: it has over 100 JSON objects"),
        ("a.ldtk", &external, "b:1: it has over 100 JSON objects"),
    ] {
        assert_refused(load_map(limit, &[(name, text), ("b", &objects)]), words);
    }
    let world = load_map(limit, &[("a.tmx", &tmx("")), ("a.tiled-project", &objects)]).unwrap();
    assert!(warnings(&world).lines().any(|it| it.contains("over 100 JSON objects")));
}

#[test]
fn the_numbers_of_tiles_are_not_counted_as_json() {
    let map = format!(
        r#"{{"width":30,"height":30,"tilewidth":1,"tileheight":1,
        "layers":[{{"type":"tilelayer","data":[{}]}}]}}"#,
        copies(900, "1")
    );
    load_map("map_file_bytes = 6400", &[("a.tmj", &map)]).unwrap();
}

#[test]
fn tiles_layers_and_objects_have_the_defaults_that_they_share() {
    let project = r#"{"propertyTypes":[
        {"name":"rock","members":[{"name":"wall","value":true}]},
        {"name":"stairs","members":[{"name":"zone","value":"nowhere"}]}]}"#;
    let tileset = "<tileset firstgid='1'><tile id='0' type='rock'/><tile id='2' type='stairs'/>
        <tile id='1' type='rock'><properties><property name='wall' value='false'/></properties></tile>
        </tileset>";
    let with = |body: &str| {
        load_map("", &[("a.tmx", &tmx(&format!("{tileset}{body}"))), ("a.tiled-project", project)])
    };
    let layers = "<layer><data encoding='csv'>1,2,3,0</data></layer>
        <layer class='rock'><data encoding='csv'>0,0,0,3</data></layer>";
    assert_eq!(walls(&with(layers).unwrap()), [true, false, false, true]);
    let portal = "<object type='portal' gid='3' x='0' y='16' width='16' height='16'/>";
    assert_refused(with(&format!("<objectgroup>{portal}</objectgroup>")), "unknown zone `nowhere`");
}

#[test]
fn a_file_that_a_zone_names_again_counts_again() {
    let padding = " ".repeat(1000);
    let (map, own_level) = (tmx(&padding), level(&format!(r#""layerInstances":[{padding}]"#)));
    let world = |count| format!(r#"{{"maps":[{}]}}"#, copies(count, r#"{"fileName":"b"}"#));
    let project =
        |count| ldtk(r#""layers":[]"#, &copies(count, &level(r#""externalRelPath":"b""#)));
    for (name, [few, many], piece) in
        [("a.world", [2, 20].map(world), &map), ("a.ldtk", [2, 20].map(project), &own_level)]
    {
        let with = |text: &str| load_map("world_bytes = 50000", &[(name, text), ("b", piece)]);
        with(&few).unwrap();
        assert_refused(with(&many), "`limits.world_bytes`");
    }
}

#[test]
fn a_tileset_or_a_template_is_parsed_once_however_it_is_spelt() {
    let body = "<tileset firstgid='1' source='b.tsx'/><tileset firstgid='2' source='x/../b.tsx'/>
        <objectgroup><object template='b.tx'/><object template='x/../b.tx'/></objectgroup>";
    let refusal = load_map("", &[("a.tmx", &tmx(body)), ("b.tsx", "<"), ("b.tx", "<")]).err();
    assert_eq!(refusal.unwrap().matches("not valid XML").count(), 2);
}

#[test]
fn the_scenery_names_a_class_once_for_all_its_tiles() {
    let body =
        "<tileset firstgid='1'><tile id='0' type='moss'/><tile id='1' type='moss'/></tileset>
        <layer><data encoding='csv'>1,2,3,1</data></layer>";
    let scenery = load_map("", &[("a.tmx", &tmx(body))]).unwrap().zones[0].scenery.clone().unwrap();
    assert!(scenery.ends_with(br#""classes":["","moss","floor"],"layers":[[1,2,2,1,1,1]]}"#));
}

#[test]
fn a_zone_has_at_most_4096_ldtk_levels() {
    let project = |count| ldtk(r#""layers":[]"#, &copies(count, &level(r#""layerInstances":[]"#)));
    load_map("", &[("a.ldtk", &project(4096))]).unwrap();
    assert_refused(load_map("", &[("a.ldtk", &project(4097))]), "at most 4096 levels");
}

#[test]
fn ldtk_classes_go_by_their_own_definition_and_count_for_each_level() {
    let long = "x".repeat(5000);
    let defs = format!(
        r#""layers":[{{"uid":1,"gridSize":16,"intGridValues":[{{"value":1,"identifier":"wall"}}]}}],
        "tilesets":[{{"uid":2,"enumTags":[{{"enumValueId":"wall","tileIds":[7]}},
        {{"enumValueId":"{long}","tileIds":[1,7]}}]}}]"#
    );
    let one = level(
        r#""layerInstances":[{"layerDefUid":1,"__cWid":4,"__gridSize":16,"intGridCsv":[1,7,0,0]},
        {"__tilesetDefUid":2,"__gridSize":16,"gridTiles":[{"px":[32,0],"t":1},
        {"px":[48,0],"t":7},{"px":[48,0],"t":1}]}]"#,
    );
    let with =
        |count| load_map("world_bytes = 50000", &[("a.ldtk", &ldtk(&defs, &copies(count, &one)))]);
    assert_eq!(walls(&with(1).unwrap()), [true, false, false, true]);
    assert_refused(with(10), "`limits.world_bytes`");
}

#[test]
fn each_of_many_shut_doors_stops_a_step() {
    let place = |n: usize| Vec2::new((n % 10 * 4) as f32 + 0.5, (n / 10 * 4) as f32 + 0.5);
    let door = |n| format!("{{ class = 'door', name = '{n}', at = {}, size = [1, 1] }}", place(n));
    let world = FIELD.replace(" }]", &format!(", object = [{}] }}]", listed(100, door)));
    let world = load(&world, &[("scripts/main.luau", "")]).unwrap();
    let is_shut = |n: usize| !n.is_multiple_of(3);
    let zone = world.zones[0].with_doors_shut(|door| is_shut(door.name.parse().unwrap()));
    for n in 0..100 {
        assert_eq!(zone.terrain.is_open(place(n).extend(0.0)), !is_shut(n), "{n}");
        for way in [Vec2::X, Vec2::NEG_X, Vec2::Y, Vec2::NEG_ONE] {
            let step = zone.terrain.step((place(n) - way).extend(0.0), place(n) + way);
            assert_eq!(step.is_blocked, is_shut(n), "{n}");
        }
    }
    // Door 0 is open, and door 1 is the first of several in the way.
    let far = zone.terrain.step(Vec3::new(-3.0, 0.5, 0.0), Vec2::new(40.0, 0.5));
    assert!((3.9..4.0).contains(&far.end.x));
}
