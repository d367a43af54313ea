//! The columns of `items.csv` that count only where `[items]` asks for them.

use zoneline_model::ItemTemplate;
use zoneline_model::prelude::*;

use crate::combat::Combat;
use crate::game_settings::ItemSettings;
use crate::hints::unknown;
use crate::problem::Problems;
use crate::table::Row;

const MAX_WORD_CHARS: usize = 64;
/// Of the names that a suggestion is looked for among, since each row may need one.
const MAX_SUGGESTED: usize = 500;

pub(crate) fn read(
    row: &Row<'_>,
    item: &mut ItemTemplate,
    settings: &ItemSettings,
    combat: Option<&Combat>,
    problems: &mut Problems,
) {
    let cell =
        |column| Some(row.text(column)).filter(|it| settings.has_column(column) && !it.is_empty());
    let mut known = |what, word: &str, names: &mut dyn Iterator<Item = &String>| {
        let names: Vec<_> = names.map(String::as_str).collect();
        let found = names.iter().find(|&&name| name == word);
        // A spreadsheet capitalises words, and people type spaces for underscores.
        let found = found.or_else(|| names.iter().find(|name| plain(name) == plain(word)));
        if found.is_none() && !problems.may_hide(word) {
            problems.add(row.problem(unknown(
                what,
                word,
                names.iter().copied().take(MAX_SUGGESTED),
            )));
        }
        found.map(|&name| name.to_owned())
    };
    item.kind = cell("kind").unwrap_or_default().to_lowercase();
    item.rarity = match cell("rarity") {
        Some(word) if settings.rarities.is_empty() => word.to_lowercase(),
        Some(word) => known("rarity", word, &mut settings.rarities.iter()).unwrap_or_default(),
        None => String::new(),
    };
    if let Some(combat) = combat {
        item.spell = cell("spell").and_then(|word| match combat.spell.contains_key(word) {
            true => Some(word.to_owned()),
            false => known("spell", word, &mut combat.spell.keys()),
        });
        let types = &mut combat.damage_types.iter();
        item.damage_type = cell("damage_type").and_then(|word| known("damage type", word, types));
    }
    if cell("required_level").is_some() {
        item.required_level =
            problems.keep(row.number("required_level", 0..=1_000_000)).unwrap_or(0);
    }
    misuses(item, combat).for_each(|message| problems.add(row.problem(message)));
    let top = combat.map_or(u32::MAX, |combat| combat.levels.level(u64::MAX));
    if item.required_level > top {
        problems
            .warn(row.problem(format!("nobody has the `required_level`: the highest is {top}")));
    } else if item.required_level > 1 && item.wear.is_none() && !item.usable {
        problems
            .warn(row.problem("`required_level` is ignored: the item is neither worn nor used"));
    }
}

fn misuses(item: &ItemTemplate, combat: Option<&Combat>) -> impl Iterator<Item = &'static str> {
    let spell = combat.zip(item.spell.as_ref()).and_then(|(combat, name)| combat.spell.get(name));
    let is_long = |word: &String| word.chars().count() > MAX_WORD_CHARS;
    let is_unique = item.wear.is_some() || item.max_durability > 0 || !item.stats.is_empty();
    let rules = [
        (
            is_long(&item.kind) || is_long(&item.rarity),
            "a `kind` or a `rarity` has at most 64 characters",
        ),
        (spell.is_some() && !item.usable, "an item with a `spell` must be `usable`"),
        (
            spell.is_some_and(|spell| spell.takes_time() || spell.keeps_item)
                && item.effect_type > 0,
            "an item whose `spell` takes time, or keeps it, can have no `effect_type`; let the spell do it all",
        ),
        (item.damage_type.is_some() && !item.is_weapon(), "only a weapon has a `damage_type`"),
        (
            item.is_currency && (is_unique || item.usable),
            "a currency is not `usable`, and has no slot, durability or stats",
        ),
        (
            item.is_currency && item.max_stack == 1,
            "`max_stack` is the most of a currency that one can have; raise it",
        ),
    ];
    rules.into_iter().filter_map(|(is_broken, message)| is_broken.then_some(message))
}

fn plain(word: &str) -> String {
    word.to_lowercase().replace([' ', '-'], "_")
}
