use serde_json::json;

use crate::harness::*;
use crate::world_checks::*;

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
async fn w3_an_item_table_reads_the_same_however_it_was_saved() {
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
async fn w5_an_item_table_in_a_national_code_page_keeps_its_names() {
    for (name, bytes) in [
        ("Зелье здоровья", &b"\xc7\xe5\xeb\xfc\xe5 \xe7\xe4\xee\xf0\xee\xe2\xfc\xff"[..]),
        ("Żelazny łuk", b"\xafelazny \xb3uk"),
        ("回復のポーション", b"\x89\xf1\x95\x9c\x82\xcc\x83|\x81[\x83V\x83\x87\x83\x93"),
        ("生命药水", b"\xc9\xfa\xc3\xfc\xd2\xa9\xcb\xae"),
        ("체력 물약", b"\xc3\xbc\xb7\xc2 \xb9\xb0\xbe\xe0"),
        ("Épée de l’aîné", b"\xc9p\xe9e de l\x92a\xeen\xe9"),
    ] {
        let header = b"template_id;name;max_stack;usable;effect_type;effect_value\r\n7;";
        let (_, report) = check("items.csv", [header, bytes, b";5;1;1;30\r\n"].concat()).await;
        assert_eq!(report["items"][0]["name"], name);
    }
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
    let (status, output) = run(&["playtest", concat!(env!("CARGO_MANIFEST_DIR"), "/config")]).await;
    assert!(status == 1 && output.contains("did you mean `--config"), "{output}");
}

#[tokio::test]
async fn check_lists_the_stats_that_no_stock_rule_reads() {
    let (status, report) = check_files(&[
        ("world.toml", "zone = [{ name = 'a', size = [9, 9] }]"),
        ("npcs.toml", "npc.Rat.stats = { health = 5, armor = 1 }"),
        ("combat.toml", "base = { mana = 5, luck = 1 }"),
    ])
    .await;
    assert_eq!((status, &report["own_stats"]), (0, &json!(["armor", "luck"])));
}

#[tokio::test]
async fn w3_a_table_names_the_line_that_its_editor_shows() {
    let header =
        "Items\r\n\r\ntemplate_id;name;max_stack;usable;effect_type;effect_value;notes\r\n";
    let good = format!("{header}1;A;9,9E+01;0;0;1\u{a0}400;\"two\r\nlines\"\r\n\r\n");
    let (_, report) = check("items.csv", &good).await;
    assert_eq!([&report["items"][0]["max_stack"], &report["items"][0]["effect_value"]], [99, 1400]);
    let bad = format!("{good}2;B;1,400;maybe;0;0\r\n#REF!;C;1;0;0;0\r\n4;D;1;0;0;0;a;b\r\n");
    let errors = [
        ("items.csv", 7, "may mean 1.4 or 1400"),
        ("items.csv", 7, "`maybe`"),
        ("items.csv", 8, "`#REF!`"),
        ("items.csv", 9, "more cells than columns"),
    ];
    assert_errors(&check("items.csv", bad).await, &errors);
    let swallowing = format!("{good}2;B;1;0;0;0;\"oops\r\n3;C;1;0;0;0\r\n");
    assert_errors(&check("items.csv", swallowing).await, &[("items.csv", 7, "never closed")]);
    assert_errors(
        &check("items.csv", b"PK\x03\x04\0").await,
        &[("items.csv", 0, "save it as CSV")],
    );
}

#[tokio::test]
async fn w3_a_whole_world_reads_the_same_after_a_trip_through_windows() {
    let saves: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.into(),
        |text| format!("\u{feff}{}\x1a", text.replace('\n', "\r\n")).into(),
        |text| {
            format!("\u{feff}{}", text.replace('\n', "\r\n"))
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
        |text| text.replace('\n', "\r").chars().map(|letter| letter as u8).collect(),
    ];
    let world = "[[zone]]\nname = 'café'\nmap = 'maps\\cafe.tmx'\n";
    let items = "template_id,name,max_stack,usable,effect_type,effect_value\n7,Crème,5,1,1,30\n";
    let (cafe, quest) = (map(3, 3, ""), "enter café\nthen collect 1 Crème\n");
    let mut reports = Vec::new();
    for save in saves {
        let files = |quest: &str| {
            [
                ("world.toml", world),
                ("Maps/Cafe.TMX", &cafe),
                ("Items.csv", items),
                ("Quests/a.XMQ", quest),
                ("npcs.toml", "[npc.'Zoë']\n"),
            ]
            .map(|(name, text)| (name, save(text)))
        };
        reports.push(check_files(&files(quest)).await);
        let report = check_files(&files(&format!("{quest}\nthen enter cafe"))).await;
        assert_errors(&report, &[("a.XMQ", 4, "did you mean `café`")]);
    }
    assert_eq!((&reports[0].1["npcs"], &reports[0].1["quests"]), (&json!(["Zoë"]), &json!(["a"])));
    assert!(reports.iter().all(|report| *report == reports[0]), "{reports:?}");
}

#[tokio::test]
async fn w3_what_windows_tools_do_to_toml_is_named() {
    for (more, line, words) in [
        (r#"map = "maps\caves.tmx""#, 3, "write `/`"),
        (r#"map = "maps\town.tmx""#, 1, "write `/`"),
        ("map = “town.tmx”", 3, "curly quotes"),
        ("size\u{a0}= [1, 1]", 3, "no-break space"),
    ] {
        let report = check("world.toml", format!("[[zone]]\nname = 'a'\n{more}")).await;
        assert_errors(&report, &[("world.toml", line, words)]);
    }
    let world = "[[zone]]\nname = 'a'\nsize = [1, 1]";
    let report =
        check_files(&[("world.toml", world), ("loot.toml.txt", ""), ("quests/a.xmq.txt", "")])
            .await;
    assert_errors(&report, &[("loot.toml.txt", 0, "rename"), ("a.xmq.txt", 0, "rename")]);
}

#[tokio::test]
async fn init_writes_the_schema_that_its_world_points_to() {
    let folder = tempfile::TempDir::new().unwrap();
    assert_eq!(run(&["init", folder.path().to_str().unwrap()]).await.0, 0);
    let read = |name: &str| std::fs::read_to_string(folder.path().join(name)).unwrap();
    let world = read("world.toml");
    let name = world.lines().next().unwrap().strip_prefix("#:schema ").unwrap();
    assert_eq!(run(&["schema"]).await, (0, read(name)));
}

#[tokio::test]
async fn each_shell_gets_completions() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let (status, script) = run(&["completions", shell]).await;
        assert!(
            status == 0 && script.contains("playtest") && script.contains("database"),
            "{shell}"
        );
    }
    assert_eq!(run(&["completions", "none"]).await.0, 2);
}
