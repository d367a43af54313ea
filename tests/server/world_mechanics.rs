//! `zoneline check` names each misuse of a key for abilities, factions, dialogues, quests and text.

use crate::harness::*;
use crate::world_checks::*;
use crate::world_warnings::assert_warnings;

const WORLD: &str = "zone = [{ name = 'a', size = [9, 9], object = [{ class = 'npc', npc = 'Sage', at = [1, 1] }] }]";
const NPCS: &str =
    "npc.Sage = { stats = { health = 9 } }\nnpc.Imp = { hostile = true, stats = { health = 9 } }";
const HEADER: &str =
    "template_id,name,max_stack,usable,effect_type,effect_value,slot,spell,rarity,damage_type";

/// In a world whose files have these lines first, line 1 of `file` has the one error.
async fn assert_named(file: &str, words: &str, lines: &[(&str, &str)]) {
    let mut files = std::collections::BTreeMap::from([
        ("world.toml", WORLD.to_owned()),
        ("npcs.toml", NPCS.into()),
    ]);
    for (name, line) in lines {
        let text = files.entry(name).or_default();
        *text = format!("{line}\n{text}");
    }
    let line = if file == "items.csv" { 2 } else { 1 };
    let folder = folder_of(&Vec::from_iter(files));
    assert_errors(&check_path(folder.path()).await, &[(file, line, words)]);
}

#[tokio::test]
async fn in_a_spell() {
    for (keys, words) in [
        ("cast_seconds = -1", "`cast_seconds`"),
        ("cone = 90, damage = 1", "`cone` needs a `range`"),
        ("cone = 400, range = 5, damage = 1", "`cone`"),
        ("cone = 90, line = 1, range = 5, damage = 1", "rule each other out"),
        ("line = 1, range = 5, radius = 2, damage = 1", "`line` goes with no `radius`"),
        ("ground = true, range = 5, damage = 1", "needs a `radius`"),
        ("ground = true, radius = 5, damage = 1", "`ground` needs a `range`"),
        ("projectile_speed = 5, damage = 1", "`projectile_speed` needs a `range`"),
        ("homing = true, range = 5, damage = 1", "`homing` needs a `projectile_speed`"),
        ("blockable = true, range = 5, damage = 1", "`blockable` needs"),
        ("over_time = { damage = 1, every_seconds = 0, seconds = 5 }", "`every_seconds`"),
        ("over_time = { damage = 1, every_seconds = 9, seconds = 5 }", "`every_seconds`"),
        ("over_time = { every_seconds = 1, seconds = 5 }", "either `damage` or `heal`"),
        ("over_time = { damage = 1, seconds = 5 }", "`every_seconds`"),
        ("channel = { every_seconds = 0, seconds = 5 }, heal = 1", "`channel`"),
        ("shield = { amount = 5, seconds = 5 }, damage = 1", "would protect the enemies"),
        ("stun_seconds = -2", "`stun_seconds`"),
        ("stun_second = 2", "did you mean `stun_seconds`"),
        ("lockout_seconds = 3, range = 3, damage = 1", "needs `interrupt = true`"),
        ("interruptible = false, heal = 1", "needs `cast_seconds`"),
        ("max_stacks = 3, heal = 1", "needs a `buff`"),
        ("dispellable = false, heal = 1", "an effect that lasts"),
        ("damage = 1, damage_type = 'fire'", "does not name `fire`"),
        ("shared_cooldowns = { all = -1 }", "takes seconds"),
        ("pet = 'Sgae'", "did you mean `Sage`"),
        ("pet = 'Imp'", "cannot be `hostile`"),
        ("mount = { name = 'Ox', speed = 9 }, range = 3", "the caster's own"),
    ] {
        assert_named(
            "combat.toml",
            words,
            &[("combat.toml", &format!("spell.odd = {{ {keys} }}"))],
        )
        .await;
    }
}

#[tokio::test]
async fn in_a_faction_or_a_dialogue() {
    let talk = |answer: &str| {
        format!(
            "dialogue.d = {{ start = [{{ line = 'a' }}], lines.a = {{ text = 'Hi', answers = [{answer}] }} }}"
        )
    };
    for (line, words) in [
        ("faction.red = { enemies = ['blue'] }".into(), "`blue`"),
        ("npc.Elf = { faction = 'wood' }".into(), "`wood`"),
        ("npc.Elf = { dialogue = 'chat' }".into(), "`chat`"),
        ("npc.Elf = { immune = ['stunn'] }".into(), "did you mean `stun`"),
        ("npc.Elf = { weapons = [{ damage_type = 'ice' }] }".into(), "`ice`"),
        (talk("{ text = 'x', line = 'b' }"), "`b`"),
        (talk("{ text = 'x', start_quest = 'q' }"), "`q`"),
        (talk("{ text = 'x', if = { not = { finished = 'q' } } }"), "`q`"),
        (talk("{ text = 'x', if = { has = { template = 4 } } }"), "template 4"),
        (talk("{ text = 'x', id = 'y' }, { text = 'z', id = 'y' }"), "has the id `y`"),
    ] {
        assert_named("npcs.toml", words, &[("npcs.toml", &line)]).await;
    }
}

#[tokio::test]
async fn in_a_quest() {
    for (quest, words) in [
        ("repeatable weekly then wait 1", "`weekly`"),
        ("option a A then wait 1", "no `choose` is open"),
        ("choose Q then option a A then wait 1", "two options or more"),
        ("choose Q then option a A then option a B", "another option of this name"),
        ("choose Q then wait 1 then option a A then option b B", "must follow `choose`"),
        ("time_limit 0 then wait 1", "fails at once"),
        ("escort Imp then wait 1", "cannot be `hostile`"),
    ] {
        assert_named("q.xmq", words, &[("quests/q.xmq", quest)]).await;
    }
}

#[tokio::test]
async fn in_settings_items_and_translations() {
    for (line, words) in [
        ("combat.max_lag_ms = 5000", "`max_lag_ms`"),
        ("quests.day_turns_at = 24", "`day_turns_at`"),
        ("items.columns = ['rareity']", "did you mean `rarity`"),
        ("items.currencies = [9]", "template 9"),
        ("characters.faction = 'red'", "`red`"),
        ("text.translations = ['../x']", "a language's tag"),
    ] {
        assert_named("world.toml", words, &[("world.toml", line)]).await;
    }
    let settings = "items = { columns = ['spell', 'rarity', 'damage_type'], rarities = ['rare'] }";
    for (row, words) in [
        ("1,Wand,1,1,0,0,,zapp,,", "did you mean `zap`"),
        ("1,Wand,1,0,0,0,,zap,,", "must be `usable`"),
        ("1,Wand,1,0,0,0,,,rar,", "did you mean `rare`"),
        ("1,Wand,1,0,0,0,,,,fire", "only a weapon"),
    ] {
        let combat = ("combat.toml", "damage_types = ['fire']\nspell.zap = { heal = 1 }");
        assert_named(
            "items.csv",
            words,
            &[("world.toml", settings), combat, ("items.csv", &format!("{HEADER}\n{row}"))],
        )
        .await;
    }
    let items = ("items.csv", &*format!("{HEADER}\n1,Coin,9,0,0,0,,,,"));
    let vendor = ("vendors.toml", "vendor.v.sells = [{ template = 1, price = 1, currency = 1 }]");
    assert_named("vendors.toml", "`items.currencies`", &[items, vendor]).await;
    let recipe = (
        "recipes.toml",
        "recipe.r = { inputs = [{ template = 1 }], outputs = [{ template = 1 }], signed = true }",
    );
    assert_named("recipes.toml", "does not stack", &[items, recipe]).await;
    for (po, words) in [
        ("msgid \"Sage\nmsgstr \"Weiser\"", "two plain quotes"),
        ("msgid \"Sage\"", "one `msgstr`"),
    ] {
        assert_named(
            "de.po",
            words,
            &[("world.toml", "text.translations = ['de']"), ("languages/de.po", po)],
        )
        .await;
    }
}

#[tokio::test]
async fn texts_keeps_what_is_translated_and_adds_what_is_new() {
    let po = "msgid \"Sage\"\nmsgstr \"\"\n\"Wei\"\n\"ser\"\n";
    for listed in ["", "text.translations = ['de']"] {
        let world = format!("{listed}\n{WORLD}");
        let folder =
            folder_of(&[("world.toml", &*world), ("npcs.toml", NPCS), ("languages/de.po", po)]);
        let [config, file] =
            ["", "languages/de.po"].map(|name| folder.path().join(name).display().to_string());
        assert_eq!(
            run(&["texts", "--config", &config, "--language", "DE", "--output", &file]).await.0,
            0
        );
        let written = std::fs::read_to_string(file).unwrap();
        assert!(written.contains("msgid \"Sage\"\nmsgstr \"Weiser\""));
        assert!(written.contains("msgid \"Imp\"\nmsgstr \"\""));
        let warnings = check_path(folder.path()).await.1["warnings"].to_string();
        assert_eq!(warnings.contains("have no translation"), !listed.is_empty());
    }
}

#[tokio::test]
async fn what_can_never_be_had_or_done_is_warned_of() {
    let npcs = "npc.Sage = { dialogue = 'd', faction = 'red' }\nnpc.Imp = { faction = 'blue' }
        faction = { red = { enemies = ['blue'] }, blue = {} }
        dialogue.d = { start = [{ line = 'a' }], lines.a = { text = 'Hi', answers = [
            { text = 'x', start_quest = 'q', if = { finished = 'q' } },
            { text = 'y', if = { level = 40 } },
            { text = 'z', set_state = { met = 'yes' }, if = { state = { mett = 'yes' } } },
        ] } }
        dialogue.e = { start = [{ line = 'a' }], lines.a = { text = 'Hi', answers = [{ text = 'x', start_quest = 'q' }] } }";
    let files = [
        ("world.toml", &*format!("items.currencies = [1]\ncharacters.faction = 'red'\n{WORLD}")),
        ("npcs.toml", npcs),
        ("items.csv", "template_id,name,max_stack,usable,effect_type,effect_value\n1,Mark,9,0,0,0"),
        ("combat.toml", "spell.roar = { heal = 1 }"),
        ("vendors.toml", "vendor.v.sells = [{ template = 1, price = 10, currency = 1 }]"),
        ("quests/q.xmq", "kill 1 Sage then\ncast 1 roar then\nreward item 10 Mark"),
    ];
    assert_warnings(
        &check_files(&files).await,
        &[
            ("npcs.toml", 5, "is the one that the answer starts"),
            ("npcs.toml", 6, "the highest level is 1"),
            ("npcs.toml", 7, "no answer sets `mett`"),
            ("npcs.toml", 9, "no NPC has this dialogue"),
            ("vendors.toml", 1, "nobody can pay"),
            ("q.xmq", 1, "no enemy of the players' faction"),
            ("q.xmq", 2, "teaches `roar`"),
            ("q.xmq", 3, "a purse holds at most 9"),
        ],
    );
}

#[tokio::test]
async fn playtest_plays_every_branch_and_names_the_one_that_sticks() {
    let quest =
        "choose Q then option a A then choose R then option c C then option d D then\nreach_level 9
        then end_choice then option b B then wait 1";
    let folder = folder_of(&[("world.toml", WORLD), ("npcs.toml", NPCS), ("quests/q.xmq", quest)]);
    let (status, report) =
        run_json(&["playtest", "--config", folder.path().to_str().unwrap()]).await;
    let runs = report["quests"].as_array().unwrap().iter();
    let runs: Vec<_> =
        runs.map(|run| format!("{} {}", run["choices"], run["stuck"]["line"])).collect();
    assert_eq!((status, runs.join("; ")), (1, r#"["a","c"] null; ["a","d"] 2; ["b"] null"#.into()));
}
