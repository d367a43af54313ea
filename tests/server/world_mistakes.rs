//! All the mistakes in a world are reported in one run, and none that only follows from another.

use crate::harness::*;
use crate::world_checks::*;

/// In this file, the first of this text becomes that; and the words of the error.
type Slip = (&'static str, &'static str, &'static str, &'static str);

const SLIPS: &[Slip] = &[
    ("world.toml", "[database]", "[databse]", "did you mean `database`"),
    ("world.toml", "registration = true", "registration = yes", "`registration`"),
    ("world.toml", "money = 100", "money = \"100\"", "`money`: found text in quotes"),
    ("world.toml", "{ template = 2001 }", "{ template = 2999 }", "template 2999"),
    ("world.toml", "view_radius = 30", "view_radius = 0", "must be from 1"),
    ("world.toml", "name = \"forest\"", "nmae = \"forest\"", "did you mean `name`"),
    ("world.toml", "map = \"maps/caves.tmx\"", "map = \"maps/caves.tmx", "`map`"),
    ("world.toml", "max_layers = 200", "instanced = false", "duplicate key"),
    ("items.csv", "Test Potion,99", "Test Potion,many", "`many`"),
    ("npcs.toml", "[npc.Wolf]", "[npc.Wolf", "]"),
    ("npcs.toml", "[node.Iron_Vein]", "[nodes.Iron_Vein]", "did you mean `node`"),
    ("npcs.toml", "start = ", "strat = ", "did you mean `start`"),
    ("combat.toml", "experience = [", "experience = [[", "`experience`"),
    ("vendors.toml", "price", "pirce", "did you mean `price`"),
    ("recipes.toml", "quantity = ", "quantity = -", "`quantity`"),
    ("loot.toml", "template = ", "template = 9", "is not in items.csv"),
    ("maps/town.tmx", "type=\"bank\"", "type=\"chest\"", "needs a property `loot`"),
    ("maps/town.tmx", "type=\"spawn\" x=\"544\"", "type=\"spawn\" x=\"5 44\"", "`5 44`"),
    ("quests/tutorial.xmq", "show reel", "show rele", "did you mean `reel`"),
    ("quests/tutorial.xmq", "say Elder", "say Eldr", "did you mean `Elder`"),
];

/// The demo world with `slips` has exactly their errors.
async fn assert_reported(slips: &[Slip]) {
    let folder = tempfile::TempDir::new().unwrap();
    assert_eq!(run(&["init", folder.path().to_str().unwrap()]).await.0, 0);
    let make = |&(file, from, to, words): &Slip| {
        let path = folder.path().join(file);
        let text = std::fs::read_to_string(&path).unwrap();
        let (before, after) = text.split_once(from).expect(from);
        std::fs::write(path, [before, to, after].concat()).unwrap();
        (file, 1 + before.matches('\n').count() as u64, words)
    };
    let errors: Vec<_> = slips.iter().map(make).collect();
    assert_errors(&check_path(folder.path()).await, &errors);
}

#[tokio::test]
async fn one_mistake_gives_one_error() {
    for slip in SLIPS {
        assert_reported(&[*slip]).await;
    }
}

#[tokio::test]
async fn twenty_mistakes_give_twenty_errors() {
    assert_reported(SLIPS).await;
}

#[tokio::test]
async fn a_bad_setting_does_not_hide_an_unreachable_place() {
    let world = "[[zone]]\nname = 'a'\nsize = [10, 10]\ntick_hz = 0";
    let quest = "flyto 50 0 insys a then\nfly then\nenter b";
    let errors = [
        ("world.toml", 4, "`tick_hz`"),
        ("q.xmq", 1, "outside"),
        ("q.xmq", 2, "`fly`"),
        ("q.xmq", 3, "`b`"),
    ];
    assert_errors(&check_files(&[("world.toml", world), ("quests/q.xmq", quest)]).await, &errors);
}

#[tokio::test]
async fn an_open_bracket_is_named_where_it_opens() {
    let world = "[characters]\nitems = [\n  { template = 1 },\nspeed = -1\n\n[[zone]]\nname = 'a'\nsize = [1, 'x']";
    let errors = [
        ("world.toml", 2, "not closed"),
        ("world.toml", 4, "`speed`"),
        ("world.toml", 8, "`size`"),
    ];
    assert_errors(&check("world.toml", world).await, &errors);
}

#[tokio::test]
async fn a_zone_without_a_name_may_be_the_one_that_others_mean() {
    let world = "characters.start_zone = 'b'
        [[zone]]
        size = [5, 5]
        object = [{ class = 'portal', zone = 'b', at = [0, 0] }]";
    let report = check_files(&[("world.toml", world), ("quests/q.xmq", "enter b")]).await;
    assert_errors(&report, &[("world.toml", 2, "needs a `name`")]);
}

#[tokio::test]
async fn no_error_quotes_a_secret() {
    for line in [
        "database = 'pg://me:hunter2@db'",
        "database.url = pg://me:hunter2@db?a=b",
        "pg://me:hunter2@db?a=b",
    ] {
        let (status, report) = check("world.toml", line).await;
        assert!(status == 1 && !report.to_string().contains("hunter2"), "{report}");
    }
}
