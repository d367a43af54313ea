//! Tiled maps, however they were drawn and saved.

use serde_json::{Value, json};

use crate::harness::*;
use crate::world_checks::*;

/// The status and the body of `GET /scenery/ZONE`, for each of `zones`.
async fn sceneries(files: &[(&str, String)], zones: &[&str]) -> Vec<Result<Value, u16>> {
    let world = folder_of(files);
    let process = Process::start(zoneline(&["--config", world.path().to_str().unwrap()])).await;
    let get = |zone| match ureq::get(format!("http://{}/scenery/{zone}", process.endpoints["http"]))
        .call()
    {
        Ok(response) => Ok(serde_json::from_reader(response.into_body().into_reader()).unwrap()),
        Err(ureq::Error::StatusCode(status)) => Err(status),
        Err(error) => panic!("{error}"),
    };
    zones.iter().map(get).collect()
}

#[tokio::test]
async fn w4_one_place_drawn_in_different_ways_has_one_centre() {
    let map = r#"<map version="1.10" orientation="orthogonal" width="20" height="10" tilewidth="16" tileheight="8">
        <tileset firstgid="1" name="t" tilewidth="16" tileheight="8" tilecount="1" columns="1"/>
        <objectgroup id="1">
         <object id="1" class="spawn" x="80" y="32"><point/></object>
         <object id="2" type="spawn" x="64" y="24" width="32" height="16"/>
         <object id="3" type="spawn" x="64" y="24" width="32" height="16"><ellipse/></object>
         <object id="4" type="spawn" x="64" y="40" width="32" height="16" gid="2147483649"/>
         <object id="5" type="spawn" x="88" y="16" width="32" height="16" rotation="90"/>
         <object id="6" type="spawn" x="80" y="32"><polygon points="-8,-8 8,-8 8,8 -8,8"/></object>
        </objectgroup>
        <group id="2" offsetx="30"><objectgroup id="3" offsety="2"><object id="7" type="spawn" x="50" y="30"/></objectgroup></group>
        </map>"#;
    let (_, report) = check("map.tmx", map).await;
    assert_eq!((&report["width"], &report["height"]), (&json!(20), &json!(10)));
    assert_eq!(
        report["objects"],
        json!(vec![
            json!({ "name": "", "class": "spawn", "meaning": "spawn", "x": 5.0, "y": 4.0 });
            7
        ])
    );

    assert_error(
        &check("map.tmx", map.replace("orthogonal", "hexagonal")).await,
        "map.tmx",
        1,
        "hexagonal",
    );
    assert_error(
        &check("map.tmx", map.replace("\"20\"", "\"2000000000\"")).await,
        "map.tmx",
        1,
        "4096",
    );
    assert_error(
        &check("map.tmx", map.replace("<ellipse/>", "<ellipse>")).await,
        "map.tmx",
        6,
        "not valid XML",
    );
}

#[tokio::test]
async fn w4_tiles_land_alike_in_every_encoding_and_layout() {
    let gids = [1, 0, 0x8000_0002, 0, 0, 0x7000_0001];
    let layer = |data: &str| format!("<layer name='Walls' width='3' height='2'>{data}</layer>");
    let mut bodies = ["", "zlib", "gzip", "zstd"].map(|kind| layer(&packed(kind, &gids))).to_vec();
    bodies.extend([
        layer("<data encoding='csv'>1,0,2147483650,\n0,0,1</data>"),
        layer("<data encoding='csv'><![CDATA[1,0,-2147483646\n0,0,1,]]></data>"),
        layer("<data><tile gid='1'/><tile/><tile gid='2'/><tile/><tile gid='0'/><tile gid='1'/></data>"),
        layer("<data encoding='csv'><chunk x='-1' y='0' width='2' height='1'>0,1</chunk>
            <chunk x='2' y='0' width='1' height='2'>2,1</chunk></data>"),
        "<group class='collision' offsetx='32'><layer offsety='-16'><data><chunk x='-2' y='1' width='3' height='2'>
            <tile gid='1'/><tile/><tile gid='2'/><tile/><tile/><tile gid='1'/></chunk></data></layer></group>".into(),
    ]);
    let zones: Vec<_> = (0..bodies.len()).map(|index| format!("z{index}.tmx")).collect();
    let zone = |name: &String| format!("[[zone]]\nname = '{}'\nmap = '{name}'\n", &name[..2]);
    let mut files = vec![
        ("world.toml", zones.iter().map(zone).collect()),
        (
            "art/t.tsx",
            "<tileset><image source='gone.png'/><tile id='1' class='tree'/></tileset>".into(),
        ),
    ];
    let maps = bodies
        .iter()
        .map(|body| map(3, 2, &format!("<tileset firstgid='1' source='art\\t.tsx'/>{body}")));
    files.extend(zones.iter().map(String::as_str).zip(maps));

    let names: Vec<_> = zones.iter().map(|name| &name[..2]).collect();
    let expected = json!({ "left": 0, "top": 0, "width": 3, "height": 2, "classes": ["", "wall", "tree"], "layers": [[1, 1, 0, 1, 2, 1, 0, 2, 1, 1]] });
    assert_eq!(sceneries(&files, &names).await, vec![Ok(expected); 9]);
    let (_, report) = check_files(&files).await;
    assert!(report["zones"].as_array().unwrap().iter().all(|zone| zone["walls"] == 3), "{report}");
}

#[tokio::test]
async fn scenery_has_the_visible_layers_of_zones_with_maps() {
    let layer = |attributes, x| {
        format!(
            "<layer {attributes}><data encoding='csv'><chunk x='{x}' y='-1' width='1' height='1'>7</chunk></data></layer>"
        )
    };
    let body = layer("", -1)
        + &layer("visible='0'", 0)
        + "<group visible='0'>"
        + &layer("", 0)
        + "</group>"
        + &layer("name='wall'", 0);
    let world = "zone = [{ name = 'é', map = 'a.tmx' }, { name = 'field', size = [5, 5] }]";
    let files = [("world.toml", world.into()), ("a.tmx", map(1, 1, &body))];
    let expected = json!({ "left": -1, "top": -1, "width": 2, "height": 2, "classes": ["", "floor", "wall"], "layers": [[1, 1, 0, 3], [0, 1, 2, 1, 0, 2]] });
    assert_eq!(
        sceneries(&files, &["%C3%A9", "field", "%FF"]).await,
        [Ok(expected), Err(404), Err(404)]
    );
}

#[tokio::test]
async fn w4_an_object_inherits_from_its_template_and_its_tile() {
    let tileset = "<tileset tilewidth='16' tileheight='16' objectalignment='center'>
        <tile id='0' type='portal'><properties><property name='Zone' value='b'/></properties></tile></tileset>";
    let objects = "<!-- Tiled 0.9 to 1.12 --><tileset firstgid='5' source='art/t.tsx'/>
        <tileset firstgid='9'><tile id='3' type='portal'><image width='32' height='64'/></tile></tileset><objectgroup>
        <object template='art/tile.tx' x='80' y='64'/>
        <object template='art/tile.tx' x='80' y='64' width='48' height='48' rotation='45'/>
        <object template='art/ring.tx' x='72' y='48' width='16'/>
        <object template='art/ring.tx' x='80' y='64'><point/></object>
        <object gid='1073741829' x='80' y='64'/>
        <object gid='12' x='64' y='96'><properties><property name='zone' type='file' value='../b.tmx'/></properties></object>
        </objectgroup>";
    let files = [
        (
            "a.tmx",
            format!("\n<?xml version='1.0'?><!DOCTYPE map SYSTEM 'map.dtd'>{}", map(9, 9, objects)),
        ),
        ("art/t.tsx", tileset.into()),
        (
            "art/tile.tx",
            "<template><tileset firstgid='1' source='t.tsx'/><object gid='1'/></template>".into(),
        ),
        (
            "art/ring.tx",
            "<template><object class='portal' width='32' height='32'><capsule/>
            <properties><property name='zone'>b</property></properties></object></template>"
                .into(),
        ),
        ("b.tmx", map(2, 2, "")),
        (
            "world.toml",
            "zone = [{ name = 'a', map = 'a.tmx' }, { name = 'b', map = 'b.tmx' }]".into(),
        ),
    ];
    let folder = folder_of(&files);
    let portal = json!({ "name": "", "class": "portal", "meaning": "portal", "x": 5.0, "y": 4.0 });
    assert_eq!(check_path(&folder.path().join("a.tmx")).await.1["objects"], json!(vec![portal; 6]));
    assert_eq!(check_path(folder.path()).await.1["zones"][0]["portals"], json!(vec!["b"; 6]));
}

#[tokio::test]
async fn w4_a_wall_of_any_shape_leaves_no_gap() {
    for wall in [
        "x='0' y='0'><polyline points='0,160 160,0'/>",
        "x='-4' y='160' width='240' height='2' rotation='-45'>",
        "x='80' y='0' width='16' height='160'>",
        "x='96' y='0' width='160' height='16' rotation='90'>",
        "x='64' y='-80' width='48' height='320'><ellipse/>",
        "x='82' y='0'><polygon points='0,0 3,0 3,160 0,160'/>",
    ] {
        let body = format!(
            "<objectgroup><object type='spawn' x='8' y='8'/><object type='Wall' {wall}</object></objectgroup>"
        );
        let files = [
            ("world.toml", "zone = [{ name = 'a', map = 'a.tmx' }]".into()),
            ("a.tmx", map(10, 10, &body)),
            ("quests/q.xmq", "flyto 1.5 1.5 insys a then\nflyto 9.5 9.5 insys a".into()),
        ];
        assert_errors(&check_files(&files).await, &[("q.xmq", 2, "walls cut it off")]);
    }
}

#[tokio::test]
async fn a_legend_gives_meaning_to_a_map_drawn_for_another_game() {
    let drawn = map(5, 1, "<tileset firstgid='1'><tile id='0' type='Water'/>
        <tile id='1'><properties><property name='collides' type='bool' value='true'/></properties></tile>
        <tile id='2'><properties><property name='collides' type='bool' value='false'/></properties></tile>
        <tile id='3'><objectgroup><object width='4' height='4'/></objectgroup></tile></tileset>
        <layer name='Ground'><data encoding='csv'>3,1,2,4,0</data></layer>
        <layer name='Trees'><data encoding='csv'>0,0,0,0,3</data></layer>
        <objectgroup><object name='Player Start' x='8' y='8'/><object type='portal' x='8' y='8'/></objectgroup>
        <objectgroup name='Doors'><object type='oak' x='8' y='8'>
        <properties><property name='To' value='b'/></properties></object></objectgroup>");
    let world = "[legend]
        wall = ['water', 'collides', 'trees']
        spawn = ['player start']
        portal = ['doors']
        properties.zone = 'to'
        [[zone]]
        name = 'a'
        map = 'a.tmx'
        [[zone]]
        name = 'b'
        map = 'a.tmx'
        legend = { wall = [], collision_shapes = true }
        object = [{ class = 'portal', zone = 'a', at = [1.5, 0.5] }]";
    let (_, report) = check_files(&[("world.toml", world), ("a.tmx", &drawn)]).await;
    let read =
        |zone: usize| json!([report["zones"][zone]["walls"], report["zones"][zone]["portals"]]);
    assert_eq!([read(0), read(1)], [json!([3, ["b"]]), json!([1, ["b", "a"]])], "{report}");

    let misspelt = world.replace("spawn =", "spwan =");
    let report = check_files(&[("world.toml", &misspelt), ("a.tmx", &drawn)]).await;
    assert_errors(&report, &[("world.toml", 3, "did you mean `spawn`")]);
}

#[tokio::test]
async fn every_mistake_in_a_map_has_its_line() {
    let body = "<tileset firstgid='1' source='gone.tsx'/>
        <tileset firstgid='9' source='t.tsj'/>
        <layer><data encoding='csv'>1,2,3</data></layer>
        <layer><data encoding='csv'>1,x</data></layer>
        <layer><data encoding='base64' compression='zlib'>AAAA</data></layer>
        <objectgroup><object x='1,5'/>
        <object x='NaN'/>
        <object><polygon points='1'/></object>
        <object template='gone.tx'/></objectgroup>";
    let errors = [
        ("a.tmx", 2, "gone.tsx"),
        ("t.tsj", 1, "JSON"),
        ("a.tmx", 4, "needs 2 tiles"),
        ("a.tmx", 5, "`x`"),
        ("a.tmx", 6, "cannot decode"),
        ("a.tmx", 7, "`1,5`"),
        ("a.tmx", 8, "`NaN`"),
        ("a.tmx", 9, "pairs"),
        ("a.tmx", 10, "gone.tx"),
    ];
    assert_errors(&check_files(&[("a.tmx", &*map(2, 1, body)), ("t.tsj", "{,}")]).await, &errors);
}
