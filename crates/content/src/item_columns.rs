//! The columns of `items.csv` that count only where `[items]` asks for them.

use alloc::collections::{BTreeMap, BTreeSet};

use zoneline_model::ItemTemplate;
use zoneline_model::prelude::*;

use crate::combat::Combat;
use crate::game_settings::ItemSettings;
use crate::hints::Hints;
use crate::problem::Problems;
use crate::table::Row;

const MAX_WORD_CHARS: usize = 64;

/// What the cells may name. Made once for all rows.
pub(crate) struct Choices<'a> {
    rarities: Names<'a>,
    spells: Names<'a>,
    damage_types: Names<'a>,
}

struct Names<'a> {
    kind: &'static str,
    exact: BTreeSet<&'a str>,
    /// A spreadsheet capitalises words, and people type spaces for underscores.
    by_plain: BTreeMap<String, &'a str>,
    hints: Hints,
}

impl<'a> Choices<'a> {
    pub(crate) fn new(settings: &'a ItemSettings, combat: Option<&'a Combat>) -> Self {
        Self {
            rarities: Names::new("rarity", settings.rarities.iter()),
            spells: Names::new("spell", combat.into_iter().flat_map(|it| it.spell.keys())),
            damage_types: Names::new(
                "damage type",
                combat.into_iter().flat_map(|it| &it.damage_types),
            ),
        }
    }
}

impl<'a> Names<'a> {
    fn new(kind: &'static str, names: impl Iterator<Item = &'a String>) -> Self {
        let (mut exact, mut by_plain) = (BTreeSet::new(), BTreeMap::new());
        for name in names.map(String::as_str) {
            exact.insert(name);
            by_plain.entry(plain(name)).or_insert(name);
        }
        Self { kind, exact, by_plain, hints: Hints::default() }
    }

    fn find(&self, word: &str, row: &Row<'_>, problems: &mut Problems) -> Option<String> {
        let found = self.exact.get(word).or_else(|| self.by_plain.get(&plain(word)));
        if found.is_none() && !problems.is_full() && !problems.may_hide(word) {
            let names = self.exact.iter().copied();
            problems.add(row.problem(self.hints.unknown(self.kind, word, names)));
        }
        found.map(|&name| name.to_owned())
    }
}

pub(crate) fn read(
    row: &Row<'_>,
    item: &mut ItemTemplate,
    (settings, combat, choices): (&ItemSettings, Option<&Combat>, &Choices<'_>),
    problems: &mut Problems,
) {
    let cell =
        |column| Some(row.text(column)).filter(|it| settings.has_column(column) && !it.is_empty());
    item.kind = cell("kind").unwrap_or_default().to_lowercase();
    item.rarity = match cell("rarity") {
        Some(word) if settings.rarities.is_empty() => word.to_lowercase(),
        Some(word) => choices.rarities.find(word, row, problems).unwrap_or_default(),
        None => String::new(),
    };
    if combat.is_some() {
        item.spell = cell("spell").and_then(|word| choices.spells.find(word, row, problems));
        item.damage_type =
            cell("damage_type").and_then(|word| choices.damage_types.find(word, row, problems));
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
