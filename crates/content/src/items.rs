//! Item templates, from `items.csv`.

use alloc::collections::{BTreeMap, BTreeSet};
use core::ops::RangeInclusive;

use zoneline_model::prelude::*;
use zoneline_model::{Binding, Catalog, HEAL, ItemTemplate, TemplateId, Weapon, Wear};

use crate::combat::{Combat, STOCK_STATS};
use crate::from_std::Path;
use crate::game_settings::{ItemColumn, ItemSettings};
use crate::hints::unknown;
use crate::item_columns::{self, Choices};
use crate::problem::Problems;
use crate::reader::Reader;
use crate::table::{Row, Table};
use crate::vocabulary::Vocabulary;

const REQUIRED_COLUMNS: [&str; 6] =
    ["template_id", "name", "max_stack", "usable", "effect_type", "effect_value"];
const OPTIONAL_COLUMNS: [&str; 7] =
    ["slot", "max_durability", "bind", "value", "range", "cooldown_ms", "ammunition"];
/// Before the name of a studio's own column.
const CUSTOM: &str = "custom_";
/// Lower effect types belong to the stock game.
pub const FIRST_CUSTOM_EFFECT: u32 = 100;
/// Every database stores this in an INTEGER.
const MAX_NUMBER: u32 = i32::MAX as u32;
const MAX_NAME_CHARS: usize = 100;
const MAX_STAT: i32 = 1_000_000;

/// The table by itself, with none of the columns that a world must ask for.
pub fn load_catalog(
    reader: &Reader,
    path: &Path,
    vocabulary: &Vocabulary,
    problems: &mut Problems,
) -> Option<Catalog> {
    read(reader, path, (vocabulary, &ItemSettings::default(), None), problems)
}

/// The rules' words, `[items]`, and `combat.toml` if that has loaded.
pub(crate) type Known<'a> = (&'a Vocabulary, &'a ItemSettings, Option<&'a Combat>);

/// A row with mistakes still gives a template, so that references to it raise no false alarm.
/// `None` if it is not even known which ids and names there are.
fn read(
    reader: &Reader,
    path: &Path,
    (vocabulary, settings, combat): Known<'_>,
    problems: &mut Problems,
) -> Option<Catalog> {
    let text = problems.keep(reader.read(path))?;
    let most_rows = reader.limits.names as usize + 1;
    let table = problems.keep(Table::parse(path, &text, &REQUIRED_COLUMNS, most_rows))?;
    if let Some((index, last)) = table.rows().enumerate().last() {
        let checked = reader.limits.check_names("items", index + 1);
        problems.keep(checked.map_err(|message| last.problem(message)))?;
    }
    let is_known = |column: &&String| {
        REQUIRED_COLUMNS.iter().chain(&OPTIONAL_COLUMNS).any(|known| known == column)
            || stat_of(column).is_some()
            || column.starts_with(CUSTOM)
            || settings.has_column(column)
            || column.is_empty()
    };
    let ignored_columns: Vec<_> = table.columns.iter().filter(|c| !is_known(c)).cloned().collect();
    for column in &ignored_columns {
        let could_count = ItemColumn::NAMED.iter().any(|(name, _)| name == column);
        let advice =
            if could_count { ", unless `items.columns` of world.toml names it" } else { "" };
        let message = format!("the item column `{column}` is ignored{advice}");
        problems.warn(Problems::one(path, Some(table.header_line), message));
    }
    for (name, _) in ItemColumn::NAMED {
        if settings.has_column(name) && table.columns.iter().all(|column| column != name) {
            let message = format!(
                "`items.columns` of world.toml names `{name}`, and no column has that heading"
            );
            problems.warn(Problems::one(path, Some(table.header_line), message));
        }
    }
    let currencies: BTreeSet<_> = settings.currencies.iter().map(|id| *id.get_ref()).collect();
    if let Some(row) = table.rows().find(Row::has_stray_cell) {
        problems.warn(row.problem("a column with no heading is ignored"));
    }
    let stats: Vec<_> = table.columns.iter().filter_map(|column| stat_of(column)).collect();

    let choices = Choices::new(settings, combat);
    let (mut templates, mut lines, mut is_whole) = (BTreeMap::new(), BTreeMap::new(), true);
    for row in table.rows() {
        let Some(mut template) = parse_row(&row, &stats, vocabulary, problems) else {
            is_whole = false;
            continue;
        };
        let cells =
            table.columns.iter().filter_map(|it| Some((it.strip_prefix(CUSTOM)?, row.text(it))));
        let filled = cells.filter(|(_, text)| !text.is_empty());
        template.custom = filled.map(|(name, text)| (name.to_owned(), text.to_owned())).collect();
        template.is_currency = currencies.contains(&template.id);
        item_columns::read(&row, &mut template, (settings, combat, &choices), problems);
        // Each item has its own copy of these headings.
        let headings = template.custom.keys().chain(template.stats.keys()).map(String::len).sum();
        problems.keep(reader.spend_bytes(headings).map_err(|refusal| row.problem(refusal)))?;
        let first_line = *lines.entry(template.id).or_insert(row.line());
        if first_line != row.line() {
            problems.add(
                row.problem(format!("template_id {} is also on line {first_line}", template.id)),
            );
        }
        // Of two rows with one id, one was meant to have another.
        is_whole &= first_line == row.line() && !template.name.is_empty();
        templates.entry(template.id).or_insert(template);
    }
    if !is_whole {
        return None;
    }
    for template in templates.values() {
        if let Some(missing) =
            template.weapon.ammunition.filter(|ammunition| !templates.contains_key(ammunition))
        {
            problems.add(Problems::one(
                path,
                lines.get(&template.id).copied(),
                format!("the ammunition {missing} is not a template"),
            ));
        }
    }
    Some(Catalog::new(templates, ignored_columns))
}

pub(crate) fn load_optional_catalog(
    reader: &Reader,
    known: Known<'_>,
    problems: &mut Problems,
) -> Option<Catalog> {
    match problems.keep(reader.optional("items.csv"))? {
        Some(path) => read(reader, &path, known, problems),
        None => Some(Catalog::default()),
    }
}

/// The stat that a column such as `stat_attack` or `stat_attack_max` is about.
fn stat_of(column: &str) -> Option<&str> {
    let name = column.strip_prefix("stat_")?;
    Some(name.strip_suffix("_max").unwrap_or(name))
}

fn parse_row(
    row: &Row<'_>,
    stats: &[&str],
    vocabulary: &Vocabulary,
    problems: &mut Problems,
) -> Option<ItemTemplate> {
    problems.keep(row.check_length())?;
    let id = problems.keep(row.number("template_id", 1..=MAX_NUMBER));
    // A row of totals or of units is one mistake, not one for each cell.
    if id.is_none() && row.text("name").is_empty() {
        return None;
    }
    let max_stack = problems.keep(row.number("max_stack", 1..=MAX_NUMBER));
    let mut number = |column| problems.keep(row.number(column, 0..=MAX_NUMBER)).unwrap_or(0);
    let template = ItemTemplate {
        id: TemplateId(id.unwrap_or(0)),
        name: row.text("name").to_owned(),
        max_stack: max_stack.unwrap_or(MAX_NUMBER),
        effect_type: number("effect_type"),
        effect_value: number("effect_value"),
        max_durability: number("max_durability"),
        value: number("value"),
        weapon: weapon(number),
        usable: problems.keep(row.flag("usable")).unwrap_or(false),
        wear: problems
            .keep(choice(row, "slot", &Wear::ALL.map(|wear| (wear.name, wear))))
            .flatten(),
        binding: problems
            .keep(choice(row, "bind", &Binding::NAMED))
            .flatten()
            .unwrap_or(Binding::Never),
        stats: stats.iter().filter_map(|stat| problems.keep(stat_range(row, stat))?).collect(),
        custom: BTreeMap::new(),
        kind: String::new(),
        rarity: String::new(),
        required_level: 0,
        spell: None,
        damage_type: None,
        is_currency: false,
    };
    if template.effect_type > HEAL && !vocabulary.item_effects.contains(&template.effect_type) {
        problems.add(row.problem(format!(
            "`effect_type` is {}; write 0 for none, 1 to heal, or a type that the rules register",
            template.effect_type
        )));
    }
    if !(1..=MAX_NAME_CHARS).contains(&template.name.chars().count()) {
        problems.add(row.problem(format!("`name` needs 1 to {MAX_NAME_CHARS} characters")));
    }
    let is_unique =
        template.wear.is_some() || template.max_durability > 0 || !template.stats.is_empty();
    if is_unique && max_stack.is_some_and(|most| most != 1) {
        problems.add(row.problem("an item with a slot, durability or stats needs `max_stack` 1"));
    }
    warn_of_ignored(row, &template, problems);
    id.map(|_| template)
}

fn warn_of_ignored(row: &Row<'_>, item: &ItemTemplate, problems: &mut Problems) {
    let mut warn = |column: &str, cause: &str| {
        problems.warn(row.problem(format!("`{column}` is ignored: {cause}")));
    };
    match (item.effect_type, item.effect_value) {
        (0, 1..) => warn("effect_value", "`effect_type` is 0"),
        (1.., _) if !item.usable => warn("effect_type", "the item is not `usable`"),
        _ => {}
    }
    let is_weapon = item.is_weapon();
    for column in ["range", "cooldown_ms", "ammunition"] {
        match row.number(column, 0..=MAX_NUMBER) {
            Ok(1..) if !is_weapon => {
                warn(column, "only an item for a hand, with a `stat_attack`, is a weapon")
            }
            Ok(0) if is_weapon && column != "ammunition" && !row.text(column).is_empty() => {
                warn(column, "0 stands for the default");
            }
            _ => {}
        }
    }
    if item.wear.is_none() {
        let cause = "the item has no `slot` to be worn in";
        let stock = item.stats.keys().filter(|stat| STOCK_STATS.contains(&stat.as_str()));
        stock.for_each(|stat| warn(&format!("stat_{stat}"), cause));
        if item.binding == Binding::OnEquip {
            warn("bind", cause);
        }
    }
}

fn weapon(mut number: impl FnMut(&'static str) -> u32) -> Weapon {
    let mut given = |column| Some(number(column)).filter(|&number| number > 0);
    let bare = Weapon::default();
    Weapon {
        attack: 0,
        range: given("range").map_or(bare.range, |tiles| tiles as f32),
        cooldown_ms: given("cooldown_ms").unwrap_or(bare.cooldown_ms),
        ammunition: given("ammunition").map(TemplateId),
        damage_type: None,
    }
}

fn choice<T: Copy>(
    row: &Row<'_>,
    column: &str,
    options: &[(&str, T)],
) -> Result<Option<T>, Problems> {
    let word = row.text(column);
    match options.iter().find(|(name, _)| name.eq_ignore_ascii_case(&word.replace([' ', '-'], "_")))
    {
        Some(&(_, option)) => Ok(Some(option)),
        None if word.is_empty() => Ok(None),
        None => Err(row.problem(unknown(column, word, options.iter().map(|(name, _)| *name)))),
    }
}

fn stat_range(
    row: &Row<'_>,
    stat: &str,
) -> Result<Option<(String, RangeInclusive<i32>)>, Problems> {
    let min = row.number(&format!("stat_{stat}"), -MAX_STAT..=MAX_STAT)?;
    let max_column = format!("stat_{stat}_max");
    let has_max = !row.text(&max_column).is_empty();
    let max = if has_max { row.number(&max_column, min..=MAX_STAT)? } else { min };
    Ok(((min, max) != (0, 0)).then(|| (stat.to_owned(), min..=max)))
}
