use zoneline_model::prelude::*;

use super::{FIELD, assert_refused, copies, in_memory, load};
use crate::from_std::{Path, PathBuf};
use crate::{Files, Phrase, warnings};

fn items(column: &str, cells: &[&str]) -> String {
    let rows = (1..).zip(cells).map(|(id, cell)| format!("{id},a{id},1,1,0,0,{cell}\n"));
    format!("template_id,name,max_stack,usable,effect_type,effect_value,{column}\n")
        + &String::from_iter(rows)
}

#[test]
fn a_spells_public_keys_are_few_and_count_for_each_item() {
    let with = |key: &str, bytes: usize, rows: usize| {
        let world = format!(
            "{FIELD}limits.world_bytes = 50000\ncustom.public = ['ICON']\nitems.columns = ['spell']"
        );
        let combat = format!("[spell.mend]\nheal = 1\ncustom.{key} = '{}'", "x".repeat(bytes));
        load(
            &world,
            &[("combat.toml", &combat), ("items.csv", &items("spell", &vec!["mend"; rows]))],
        )
    };
    assert!(with("icon", 2036, 2).unwrap().encoded_catalog.len() > 2 * 2036);
    assert!(with("secret", 9000, 20).unwrap().encoded_catalog.len() < 9000);
    assert_refused(with("icon", 2037, 0), "combat.toml:3: a spell has at most 2 KiB");
    assert_refused(with("icon", 2036, 20), "`limits.world_bytes`");
}

#[test]
fn a_heading_counts_for_each_item_that_keeps_it() {
    for kind in ["custom", "stat"] {
        let with = |rows| {
            let table = items(&format!("{kind}_{}", "x".repeat(1000)), &vec!["1"; rows]);
            load(&format!("{FIELD}limits.world_bytes = 50000"), &[("items.csv", &table)])
        };
        with(10).unwrap();
        assert_refused(with(50), "`limits.world_bytes`");
    }
}

#[test]
fn a_cell_finds_its_name_as_written_or_else_plainly() {
    let world =
        format!("{FIELD}items = {{ columns = ['rarity'], rarities = ['very_rare', 'Very Rare'] }}");
    let with = |cells| load(&world, &[("items.csv", &items("rarity", cells))]);
    let loaded = with(&["Very Rare", "VERY-RARE"]).unwrap();
    assert!(loaded.catalog.iter().map(|item| item.rarity.as_str()).eq(["Very Rare", "very_rare"]));
    assert_refused(with(&["very_rar"]), "unknown rarity `very_rar`; did you mean `very_rare`?");
}

#[test]
fn a_dialogue_has_short_texts_and_few_answers() {
    let with = |line: usize, answer: usize, answers: usize| {
        let [line, answer] = [line, answer].map(|count| "ä".repeat(count));
        let answers = copies(answers, &format!("{{ text = '{answer}' }}"));
        let npcs = format!(
            "[dialogue.d]\nstart = [{{ line = 'a' }}]\nlines.a = {{ text = '{line}', answers = [{answers}] }}"
        );
        load(FIELD, &[("npcs.toml", &npcs)])
    };
    with(2000, 2000, 64).unwrap();
    assert_refused(with(2001, 1, 1), "npcs.toml:3: a `text` has at most 2000 characters");
    assert_refused(with(1, 2001, 1), "npcs.toml:3: a `text` has at most 2000 characters");
    assert_refused(with(1, 1, 65), "npcs.toml:3: a line has at most 64 answers");
}

#[test]
fn a_translation_is_short_and_cannot_multiply_a_name() {
    let with = |source: &str, own: &str| {
        let po = format!("msgid \"{source}\"\nmsgstr \"{own}\"");
        load(&format!("{FIELD}text.translations = ['de']"), &[("languages/de.po", &po)])
    };
    with("a", &"ä".repeat(2000)).unwrap();
    assert_refused(with("a", &"ä".repeat(2001)), "de.po:1: this `msgstr` may have at most 2000");
    with(&"a".repeat(1000), &"ä".repeat(4000)).unwrap();
    assert_refused(with(&"a".repeat(1000), &"ä".repeat(4001)), "at most 4000 characters");
    let world = with("Kill {name}", &"{name}".repeat(300)).unwrap();
    assert_eq!(
        world.languages.get("de").phrase(Phrase::KILL, &"x".repeat(5000), 1, "").len(),
        10_000
    );
}

#[test]
fn a_folder_of_scripts_that_lies_too_deep_gets_a_warning() {
    let files =
        ["scripts/a/b/c/d/near.luau", "scripts/a/b/c/d/notes.md", "scripts/a/b/c/d/e/far.luau"];
    let world = load(FIELD, &files.map(|path| (path, ""))).unwrap();
    assert!(world.scripts.iter().map(|(name, _)| name).eq([files[0]]));
    assert_eq!(
        Vec::from_iter(warnings(&world).lines()),
        ["scripts/a/b/c/d/e: it is not read; scripts lie at most 4 folders deep in `scripts`"]
    );
}

#[test]
fn a_folder_in_memory_lists_only_its_own() {
    let files = in_memory(&["a.x", "a/b/c", "a/b/d", "a/e", "a-b/f", "z"].map(|path| (path, "")));
    let list = |folder| files.list(Path::new(folder));
    assert_eq!(list("a"), ["a/b", "a/e"].map(PathBuf::from));
    assert_eq!(list(""), ["a", "a-b", "a.x", "z"].map(PathBuf::from));
    assert!(list("a/e").is_empty() && list("b").is_empty());
}
