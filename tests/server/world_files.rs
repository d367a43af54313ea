use serde_json::{Value, json};

use crate::harness::*;

async fn check(name: &str, bytes: impl AsRef<[u8]>) -> (i32, Value) {
    let folder = tempfile::TempDir::new().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    run_json(&["check", path.to_str().unwrap()]).await
}

#[track_caller]
fn assert_error(report: &(i32, Value), file: &str, line: u64, words: &str) {
    let names_it = |error: &Value| {
        error["file"].as_str().unwrap().ends_with(file)
            && error["line"] == line
            && error["message"].as_str().unwrap().contains(words)
    };
    assert!(
        report.0 == 1 && report.1["errors"].as_array().unwrap().iter().any(names_it),
        "{}",
        report.1
    );
}

#[tokio::test]
async fn mistakes_in_world_toml_name_their_line_and_cause() {
    let zone = "[[zone]]\nname = 'a'\nsize = [10, 10]\n";
    assert_eq!(check("world.toml", zone).await.0, 0);
    for (more, line, words) in [
        ("tick_hx = 5", 4, "did you mean `tick_hz`"),
        ("tick_hz = 0", 4, "`tick_hz`: must be from 1"),
        ("view_radius = nan", 4, "view_radius"),
        ("listen = 'here'", 4, "listen"),
        ("map = 'a.tmx'", 1, "either `map` or `size`"),
        (zone, 4, "two zones named `a`"),
        ("[characters]\nstart_zone = 'A'", 5, "did you mean `a`"),
        ("[characters]\nitems = [{ template = 9 }]", 5, "template 9 is not in items.csv"),
        ("[databse]", 4, "did you mean `database`"),
        ("max_players = ", 4, "max_players"),
    ] {
        assert_error(
            &check("world.toml", format!("{zone}{more}")).await,
            "world.toml",
            line,
            words,
        );
    }
}

#[tokio::test]
async fn mistakes_in_several_files_are_reported_in_one_run() {
    let world = write_world("");
    for (file, from, to) in [
        ("west.tmx", "value=\"east\"", "value=\"eest\""),
        ("vendors.toml", "price = 5", "price = 1"),
        ("loot.toml", "template = 3", "template = 33"),
    ] {
        let path = world.path().join(file);
        std::fs::write(&path, std::fs::read_to_string(&path).unwrap().replace(from, to)).unwrap();
    }
    let report = run_json(&["check", world.path().to_str().unwrap()]).await;
    assert_error(&report, "west.tmx", 5, "did you mean `east`");
    assert_error(&report, "vendors.toml", 3, "mint money");
    assert_error(&report, "loot.toml", 4, "template 33");
}

#[tokio::test]
async fn an_item_table_reads_the_same_however_it_was_saved() {
    let clean = "template_id,name,max_stack,usable,effect_type,effect_value\n7,Crème,5,1,1,30\n";
    let expected = json!([{ "template_id": 7, "name": "Crème", "max_stack": 5, "usable": true, "effect_type": 1, "effect_value": 30 }]);
    let variants: [Vec<u8>; 6] = [
        clean.into(),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into(),
        format!("\u{feff}{}", clean.replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect(),
        clean.chars().map(|letter| letter as u8).collect(),
        format!("Our items;;\n\n{}", clean.replace(',', ";").replace(";30", ";30,0\n;;;;;")).into(),
        "Name,Effect Value,EFFECT_TYPE,usable,max_stack,template_id,notes\n Crème ,30,1,TRUE,5,7,\"a, b\"".into(),
    ];
    for variant in variants {
        assert_eq!(
            check("items.csv", &variant).await.1["items"],
            expected,
            "{}",
            String::from_utf8_lossy(&variant)
        );
    }
    let report = check(
        "items.csv",
        format!(
            "{clean}\n\n7,Again,1,0,0,0\n8,Many,1.000,0,0,0\n9,None,0,0,0,0\n10,Odd,1,maybe,0,0"
        ),
    )
    .await;
    for (line, words) in [(5, "also on line 2"), (6, "`1.000`"), (7, "max_stack"), (8, "`maybe`")] {
        assert_error(&report, "items.csv", line, words);
    }
    assert_error(
        &check("items.csv", clean.replace("max_stack", "stack")).await,
        "items.csv",
        1,
        "`max_stack` is missing",
    );
}

#[tokio::test]
async fn one_place_drawn_in_different_ways_has_one_centre() {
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
        json!(vec![json!({ "name": "", "class": "spawn", "x": 5.0, "y": 4.0 }); 7])
    );

    assert_error(
        &check("map.tmx", map.replace("orthogonal", "isometric")).await,
        "map.tmx",
        1,
        "isometric",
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
async fn a_quest_checks_by_itself_and_against_its_world() {
    let alone = "\u{feff}show reel 1\r\n\tthen flyto -10 -2.5 insys 7th_Heaven then\nspawn_oku  ship 3 X_1 near_user 5 -5 insys a";
    let (status, report) = check("quest.xmq", alone).await;
    assert_eq!((status, report["steps"].as_array().unwrap().len()), (0, 3));
    for (text, line, column, words) in [
        ("show reel 1\nthen flytoo 1 2 insys a", 2, 6, "did you mean `flyto`"),
        ("flyto 1 two insys a", 1, 9, "`two`"),
        ("show reel 1 show reel 2", 1, 13, "`then`"),
        ("show reel 1 then", 1, 13, "needs a command"),
        ("enter wset", 1, 7, "did you mean `west`"),
        ("kill 1 Dumy", 1, 8, "did you mean `Dummy`"),
        ("equip Swrod", 1, 7, "did you mean `Sword`"),
        ("enter field", 1, 7, "no portals lead there"),
        ("flyto 2.5 5 insys west", 1, 7, "in a wall"),
        ("flyto 1 5 insys west", 1, 7, "walls cut it off"),
        ("talk_to Rover", 1, 9, "spawns nowhere"),
        ("after errand then wait 1", 1, 7, "neither can start"),
    ] {
        let world = write_world("");
        std::fs::create_dir(world.path().join("quests")).unwrap();
        std::fs::write(world.path().join("quests/errand.xmq"), text).unwrap();
        let report = run_json(&["check", world.path().to_str().unwrap()]).await;
        assert_error(&report, "errand.xmq", line, words);
        assert_eq!(report.1["errors"][0]["column"], column, "{text}");
    }
}

#[tokio::test]
async fn playtest_finishes_a_demo_quest_and_names_an_unknown_one() {
    let (status, report) = run_json(&["playtest", "tutorial"]).await;
    assert_eq!((status, &report["quests"][0]["steps"][0]["step"]), (0, &json!("show reel 1")));
    let (status, output) = run(&["playtest", "tutorail"]).await;
    assert!(status == 1 && output.contains("did you mean `tutorial`"), "{output}");
}

#[tokio::test]
async fn a_wall_layer_reads_the_same_as_csv_base64_or_xml() {
    for data in [
        r#"<data encoding="csv">1,0,2147483649</data>"#,
        r#"<data encoding="base64">AQAAAAAAAAABAACA</data>"#,
        r#"<data><tile gid="1"/><tile/><tile gid="2147483649"/></data>"#,
    ] {
        let map = format!(
            r#"<map version="1.0" orientation="orthogonal" width="3" height="1" tilewidth="8" tileheight="8">
            <tileset firstgid="1" name="t" tilewidth="8" tileheight="8" tilecount="1" columns="1"/>
            <layer name="Walls" width="3" height="1">{data}</layer></map>"#
        );
        assert_eq!(check("map.tmx", map).await.1["walls"], 2, "{data}");
    }
}
