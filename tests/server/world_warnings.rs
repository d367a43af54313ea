//! What `zoneline check` warns of in a world that loads.

use serde_json::json;

use crate::harness::run;
use crate::world_checks::*;

const FIELD: &str = "zone = [{ name = 'a', size = [9, 9] }]";
const HEADER: &str = "template_id,name,max_stack,usable,effect_type,effect_value";

/// These warnings, and no other.
#[track_caller]
pub(crate) fn assert_warnings((status, report): &Report, expected: &[(&str, u64, &str)]) {
    assert_eq!((*status, &report["ok"]), (0, &json!(true)), "{report:#}");
    let warnings = report["warnings"].as_array().unwrap();
    for (file, line, words) in expected {
        let is_found = warnings.iter().any(|it| {
            it["file"].as_str().unwrap().ends_with(file)
                && it["line"] == *line
                && it["message"].as_str().unwrap().contains(words)
        });
        assert!(is_found, "no `{file}:{line}: {words}` in {warnings:#?}");
    }
    assert_eq!(warnings.len(), expected.len(), "{warnings:#?}");
}

/// A name, a fee, and the templates and quantities that go in and come out.
type Recipe<'a> = (&'a str, u32, &'a [(u32, u32)], &'a [(u32, u32)]);

/// Items from 1 on with these `values`, of which the first costs 5. Each recipe has a line.
fn economy(values: &[u32], recipes: &[Recipe<'_>]) -> [(&'static str, String); 4] {
    let items = (1..).zip(values).map(|(id, value)| format!("\n{id},Item {id},99,0,0,0,{value}"));
    let list = |counts: &[(u32, u32)]| -> String {
        counts
            .iter()
            .map(|(id, count)| format!("{{ template = {id}, quantity = {count} }},"))
            .collect()
    };
    let recipes = recipes.iter().map(|(name, money, inputs, outputs)| {
        let (inputs, outputs) = (list(inputs), list(outputs));
        format!(
            "recipe.{name} = {{ money = {money}, inputs = [{inputs}], outputs = [{outputs}] }}\n"
        )
    });
    let vendors = "vendor.dear.sells = [{ template = 1, price = 900 }]
        vendor.fair.sells = [{ template = 1, price = 5 }]";
    [
        ("world.toml", FIELD.into()),
        ("items.csv", format!("{HEADER},value{}", items.collect::<String>())),
        ("vendors.toml", vendors.into()),
        ("recipes.toml", recipes.collect()),
    ]
}

async fn assert_profits(values: &[u32], recipes: &[Recipe<'_>], expected: &[(u64, &str)]) {
    let expected: Vec<_> =
        expected.iter().map(|&(line, words)| ("recipes.toml", line, words)).collect();
    assert_warnings(&check_files(&economy(values, recipes)).await, &expected);
}

#[tokio::test]
async fn w7_the_demo_world_has_no_warnings() {
    assert_warnings(
        &check_path(concat!(env!("CARGO_MANIFEST_DIR"), "/config").as_ref()).await,
        &[],
    );
}

#[tokio::test]
async fn w7_a_recipe_that_makes_money_is_named_in_the_text_too() {
    let folder = folder_of(&economy(&[1, 50], &[("ingot", 0, &[(1, 2)], &[(2, 1)])]));
    let words = "makes money without end, 40 for each `ingot`: the recipe `ingot`";
    assert_warnings(&check_path(folder.path()).await, &[("recipes.toml", 1, words)]);
    let (status, text) = run(&["check", folder.path().to_str().unwrap()]).await;
    let line = text.lines().find(|line| line.starts_with("warning: ")).unwrap();
    assert!(status == 0 && line.contains("recipes.toml:1: ") && line.ends_with(words), "{text}");
}

#[tokio::test]
async fn w7_chains_by_products_and_tools_are_followed() {
    let chain: [Recipe<'_>; 4] = [
        ("bar", 1, &[(1, 2)], &[(2, 1)]),
        ("sword", 0, &[(2, 3)], &[(3, 1)]),
        ("shield", 0, &[(2, 1)], &[(4, 1)]),
        ("toy", 0, &[(2, 1)], &[(5, 1)]),
    ];
    let expected = [(2, "17 for each `sword`: the recipes `bar`, `sword`"), (3, "`bar`, `shield`")];
    assert_profits(&[1, 0, 50, 12, 11], &chain, &expected).await;

    // Neither half pays for the ore alone.
    let halves: [Recipe<'_>; 3] = [
        ("split", 0, &[(1, 2)], &[(2, 1), (3, 1)]),
        ("left", 0, &[(2, 1)], &[(4, 1)]),
        ("right", 0, &[(3, 1)], &[(5, 1)]),
    ];
    assert_profits(&[1, 0, 0, 7, 6], &halves, &[(2, "`left`, `right`, `split`")]).await;
    let forge: Recipe<'_> = ("forge", 0, &[(1, 1), (3, 1)], &[(2, 1), (3, 1)]);
    assert_profits(&[1, 6, 900], &[forge], &[(1, "1 for each `forge`")]).await;
}

#[tokio::test]
async fn w7_cycles_that_multiply_items_count_whatever_they_are_worth() {
    let cycle = |fee, back| -> [Recipe<'_>; 2] {
        [("melt", fee, &[(2, 1)], &[(3, 3)]), ("cast", 0, back, &[(2, 1)])]
    };
    assert_profits(
        &[1, 8, 4],
        &cycle(1, &[(3, 2)]),
        &[(1, "3 for each `melt`: the recipes `cast`, `melt`")],
    )
    .await;
    assert_profits(
        &[1, 0, 0],
        &cycle(0, &[(3, 2)]),
        &[(1, "items without end, at no cost: the recipes `cast`, `melt`")],
    )
    .await;
    assert_profits(&[1, 8, 4], &cycle(4, &[(3, 2)]), &[]).await;
    assert_profits(&[1, 8, 4], &cycle(0, &[(3, 3)]), &[]).await;
}

#[tokio::test]
async fn w7_breaking_even_and_what_must_be_found_are_no_profit() {
    let thirds: [Recipe<'_>; 2] =
        [("cut", 0, &[(1, 7)], &[(2, 3)]), ("join", 0, &[(2, 9)], &[(3, 1)])];
    assert_profits(&[1, 0, 105], &thirds, &[]).await;
    assert_profits(&[1, 0, 106], &thirds, &[(2, "1 for each `join`")]).await;
    assert_profits(&[1, 1, 500], &[("crown", 0, &[(1, 1), (2, 1)], &[(3, 1)])], &[]).await;
}

#[tokio::test]
async fn w7_a_large_economy_is_searched_to_its_end_or_says_that_it_was_not() {
    let steps: Vec<_> = (1..=1000).map(|n| (format!("r{n}"), [(n, 1)], [(n + 1, 1)])).collect();
    let chain: Vec<Recipe<'_>> =
        steps.iter().map(|(name, from, to)| (&**name, 1, &from[..], &to[..])).collect();
    let mut values: Vec<_> = (5..=1005).collect();
    assert_profits(&values, &chain, &[]).await;
    values[1000] += 1;
    assert_profits(&values, &chain, &[(1000, "1 for each `r1000`")]).await;

    let fan: Vec<Recipe<'_>> =
        steps.iter().map(|(name, _, to)| (&**name, 0, &[(1, 1)][..], &to[..])).collect();
    let report = check_files(&economy(&values, &fan)).await;
    assert_eq!(report.1["warnings"].as_array().unwrap().len(), 101);
    assert!(report.1.to_string().contains("stopped early"));
}

/// Each line of `text` that is to get a warning ends in ` <- ` and words of that warning.
async fn assert_ignored(file: &str, text: &str, others: &[(&str, &str)]) {
    let lines = || text.lines().map(|line| line.split_once(" <- ").unwrap_or((line, "")));
    let plain: String = lines().map(|(line, _)| format!("{}\n", line.trim())).collect();
    let marked = (1..).zip(lines()).filter(|(_, (_, words))| !words.is_empty());
    let expected: Vec<_> = marked.map(|(number, (_, words))| (file, number, words)).collect();
    let files = [&[("world.toml", FIELD)], others, &[(file, &plain)]].concat();
    assert_warnings(&check_files(&files).await, &expected);
    if [".csv", ".tmx", ".xmq"].iter().any(|end| file.ends_with(end)) {
        assert_warnings(&check(file, &plain).await, &expected);
    }
}

#[tokio::test]
async fn w8_ignored_cells_of_the_item_table_are_named() {
    let rows = ",slot,bind,range,stat_attack,stat_luck,valeu, <- `valeu`
        1,Fine,1,0,0,0,hand,equip,3,4,1
        2,Zeros,1,0,0,0,,,0,0,1
        3,Tonic,1,1,0,30 <- `effect_value`
        4,Salve,1,0,1,30 <- not `usable`
        5,Hat,1,0,0,0,head,,3,4 <- `range`
        6,Club,1,0,0,0,hand,,0,4 <- the default
        7,Charm,1,0,0,0,,,,4 <- `stat_attack`
        8,Coin,1,0,0,0,,equip <- `bind`
        9,Stray,1,0,0,0,,,,,,,x <- no heading";
    assert_ignored("items.csv", &format!("{HEADER}{rows}"), &[]).await;
}

#[tokio::test]
async fn w8_ignored_keys_of_the_economy_are_named() {
    let items = format!("{HEADER},slot,stat_attack\n1,Sword,1,0,0,0,hand,3");
    let items = &[("items.csv", items.as_str())];
    let vendors = "vendor.a.sells = [{ template = 1, price = 5 },
        { template = 1, price = 4 }] <- lists template 1 earlier";
    assert_ignored("Vendors.toml", vendors, items).await;
    let loot = "[loot.a]
        refill_seconds = 5 <- no chest
        items = [{ template = 1, condition = 0.5 }] <- `max_durability`";
    assert_ignored("loot.toml", loot, items).await;
    let upgrades = "[[upgrade]]
        wear = 5 <- never fails
        stats = ['attack', 'atack'] <- `atack`
        [[upgrade]]
        chance = 0
        bonus = 3 <- never succeeds
        [[upgrade]] <- an earlier step";
    assert_ignored("recipes.toml", upgrades, items).await;
    assert_ignored("recipe.toml", "[recipe] <- did you mean `recipes.toml`", &[]).await;
}

#[tokio::test]
async fn w8_ignored_keys_of_combat_and_npcs_are_named() {
    let combat = "levels.stats = { health = 1 } <- no levels
        spell.a.level = 2 <- the highest level is 1
        spell.b.buff = { speed = 5 } <- no `buff_seconds`
        spell.c.buff_seconds = 5 <- no `buff`
        spell.d.radius = 5 <- `radius`
        spell.e.damage = 5 <- reaches none
        achievement.a = { on = 'craft', npc = 'A', count = 1 } <- only a kill
        achievement.b = { on = 'kill', npc = 'A', count = 1 } <- not `hostile`
        achievement.c = { on = 'level', count = 2 } <- no such level";
    assert_ignored("combat.toml", combat, &[("npcs.toml", "[npc.A]")]).await;
    let npcs = "[npc.A]
        experience = 5 <- not `hostile`
        loot = 'a' <- not `hostile`
        roam = 5 <- `wander`
        leash = 5 <- `far_from_home`
        sight = 5 <- looks around
        stats.armour = -5 <- counts as 0
        stats.mana_regen = 5 <- no `mana`
        [npc.B]
        hostile = true
        weapons = [{ attack = 1 }] <- `attack`
        [npc.C]
        ai = 'a'
        spells = [{ spell = 'dear' }, <- costs more
        { spell = 'free', below_health = 50 }] <- a share
        [ai.a]
        start = 'one'
        states.one = { do = 'attack', zone = 'a', on = { hurt = 'two' } } <- only `travel`
        states.two = { do = 'idle', on = { done = 'three' } } <- never ends
        states.three = { do = 'idle', seconds = 1 } <- no trigger `done`
        states.four = { do = 'idle' } <- no trigger leads";
    let others = [("loot.toml", "[loot.a]"), ("combat.toml", "spell.dear.mana = 5\n[spell.free]")];
    assert_ignored("npcs.toml", npcs, &others).await;
}

#[tokio::test]
async fn w8_ignored_parts_of_zones_maps_and_quests_are_named() {
    let world = "characters.loot_owner_seconds = 700 <- `loot_seconds`
        legend.wall = ['Rocks', 'Roks'] <- `Roks`
        [[zone]]
        name = 'a'
        map = 'a.tmx'
        max_layers = 1
        linger_seconds = 5 <- `max_layers`
        object = [{ class = 'bank', at = [1, 1], size = [2, 2] }] <- only the centre
        [[zone]] <- holds 100000 NPCs
        name = 'b'
        size = [9, 9]
        legend.wall = ['water'] <- no `map`
        instanced = true
        pvp = true <- one party
        object = [{ class = 'npc', npc = 'A', count = 100000, at = [0, 0] }, { class = 'npc', npc = 'A', at = [0, 0] }]";
    let rocks = map(4, 4, "<objectgroup name='rocks'/>");
    assert_ignored("world.toml", world, &[("a.tmx", &rocks), ("npcs.toml", "[npc.A]")]).await;
    let spawns = "zone = [{ name = 'a', size = [9, 9], object = [{ class = 'spawn', at = [0, 0] },
        { class = 'spawn', name = 'gate', at = [1, 0] },
        { class = 'spawn', name = 'gate', at = [2, 0] }] }] <- nobody appears";
    assert_ignored("world.toml", spawns, &[]).await;

    let object = |class: &str, names: &[&str]| {
        let properties: String =
            names.iter().map(|it| format!("<property name='{it}' value='A'/>")).collect();
        format!("<object type='{class}' x='8' y='8'><properties>{properties}</properties></object>")
    };
    let objects = format!(
        "<objectgroup>{}\n{} <- did you mean `count`\n{} <- this kind\n{} <- no class\n</objectgroup>",
        object("tree", &["count", "colour"]),
        object("npc", &["npc", "cuont"]),
        object("bank", &["loot"]),
        object("vendro", &["vendor"]),
    );
    let zones = "zone = [{ name = 'a', map = 'a.tmx' }, { name = 'b', map = 'a.tmx' }]";
    assert_ignored(
        "a.tmx",
        &map(4, 4, &objects),
        &[("world.toml", zones), ("npcs.toml", "[npc.A]")],
    )
    .await;

    let quest = "title One <- a later one
        then title Two
        then kill_spawned <- no earlier step
        then despawn <- no earlier step";
    assert_ignored("quests/a.xmq", quest, &[]).await;
}
