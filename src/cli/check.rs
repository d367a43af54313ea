//! `zoneline check`: loads files as the server would, and says what it understood.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::bail;
use clap::Args;
use serde_json::{Value, json};
use zoneline_content::{
    Content, Legend, Map, Meaning, Problems, Quest, Reader, STOCK_STATS, Warnings, load_catalog,
    warnings,
};
use zoneline_model::{Catalog, ItemTemplate, Weapon};

use super::report::Report;
use super::world::world_file;
use crate::settings::{Config, Disk};
use crate::setup::Setup;

#[derive(Args)]
pub(super) struct Arguments {
    /// A world.toml or its folder, a .tmx map, a .xmq quest, or a .csv item table
    path: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    pub(super) json: bool,
}

pub(super) fn run(arguments: &Arguments, setup: &Setup) -> anyhow::Result<Report> {
    let vocabulary = &setup.0.vocabulary();
    let path = world_file(&arguments.path);
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let reader = &Reader::new(Arc::new(Disk), &path);
    match extension.as_str() {
        "toml" => {
            let content = Config::load(Some(&path), vocabulary)?.content;
            Ok(warned(world(&content)?, &warnings(&content)))
        }
        "tmx" | "tmj" => alone(map, |found| Map::load(reader, &path, &Legend::default(), found)),
        "csv" | "tsv" | "txt" => {
            alone(items, |found| load_catalog(reader, &path, vocabulary, found))
        }
        "xmq" => alone(quest, |found| Quest::load(reader, &path, vocabulary, found)),
        "luau" if path.exists() => {
            bail!("{}: a script is checked with its world; give the world's folder", path.display())
        }
        _ if !path.exists() => bail!("{} does not exist", path.display()),
        _ => bail!(
            "{}: give a world.toml or its folder, a .tmx map, a .xmq quest or a .csv item table",
            path.display()
        ),
    }
}

/// Checks a file without its world.
fn alone<T>(
    describe: fn(&T) -> anyhow::Result<Report>,
    load: impl FnOnce(&mut Problems) -> Option<T>,
) -> anyhow::Result<Report> {
    let (loaded, warnings) = Problems::gather_with_warnings(load)?;
    Ok(warned(describe(&loaded)?, &warnings))
}

/// Warnings come last, where a long report cannot hide them.
fn warned(mut report: Report, warnings: &Warnings) -> Report {
    report.text.truncate(report.text.trim_end().len());
    report.text.extend(warnings.lines().map(|line| format!("\nwarning: {line}")));
    report.json["warnings"] = json!(warnings);
    report
}

fn world(content: &Content) -> anyhow::Result<Report> {
    let (mut text, mut zones) = (String::new(), Vec::new());
    for zone in &content.zones {
        let size = zone.terrain.bounds.size();
        let portals: Vec<_> =
            zone.portals.iter().map(|portal| content.zone(portal.target).name.as_str()).collect();
        write!(
            text,
            "zone {}: {} by {}, {} Hz, view {}, up to {} players",
            zone.name, size.x, size.y, zone.tick_hz, zone.view_radius, zone.max_players
        )?;
        let walls = zone.terrain.wall_count();
        if zone.scenery.is_some() {
            write!(text, ", {walls} wall tiles")?;
        }
        if !portals.is_empty() {
            write!(text, ", portals to {}", portals.join(", "))?;
        }
        text.push('\n');
        zones.push(json!({
            "name": zone.name, "width": size.x, "height": size.y, "tick_hz": zone.tick_hz,
            "view_radius": zone.view_radius, "max_players": zone.max_players, "listen": zone.listen, "portals": portals,
            "walls": walls,
        }));
    }
    let (economy, start_zone) = (&content.economy, &content.zone(content.start_zone).name);
    let (vendors, recipes, loot) =
        (economy.vendors.len(), economy.recipes.len(), economy.loot.len());
    writeln!(
        text,
        "{} items, {vendors} vendors, {recipes} recipes, {loot} loot tables",
        content.catalog.iter().len()
    )?;
    let (npcs, spells, quests) =
        (content.bestiary.npc.len(), content.combat.spell.len(), content.quests.len());
    writeln!(text, "{npcs} NPCs, {spells} spells, {quests} quests")?;
    let scripts: Vec<_> = content.scripts.iter().map(|(name, _)| name).collect();
    if !scripts.is_empty() {
        writeln!(text, "{} scripts", scripts.len())?;
    }
    let own_stats = own_stats(content);
    for stat in &own_stats {
        let stock = STOCK_STATS.join(", ");
        writeln!(
            text,
            "note: the stat `{stat}` does nothing without a rule of your own; the stock ones are {stock}"
        )?;
    }
    writeln!(text, "new characters start in {start_zone}")?;
    let json = json!({
        "zones": zones,
        "start_zone": start_zone,
        "npcs": content.bestiary.npc.keys().collect::<Vec<_>>(),
        "quests": content.quests.keys().collect::<Vec<_>>(),
        "items": content.catalog.iter().map(item_json).collect::<Vec<_>>(),
        "vendors": economy.vendors.keys().collect::<Vec<_>>(),
        "recipes": economy.recipes.keys().collect::<Vec<_>>(),
        "loot": economy.loot.keys().collect::<Vec<_>>(),
        "own_stats": own_stats,
        "scripts": scripts,
    });
    Ok(Report { ok: true, text, json })
}

/// Each is either a studio's own, or a slip of the pen.
fn own_stats(content: &Content) -> BTreeSet<&str> {
    let combat = &content.combat;
    let tables = [&combat.base, &combat.levels.stats]
        .into_iter()
        .chain(combat.skill.values())
        .chain(combat.spell.values().map(|spell| &spell.buff))
        .chain(content.bestiary.npc.values().map(|npc| &npc.stats));
    let of_items = content.catalog.iter().flat_map(|template| template.stats.keys());
    let names = tables.flat_map(|stats| stats.keys()).chain(of_items).map(String::as_str);
    names.filter(|name| !combat.reads_stat(name)).collect()
}

fn map(map: &Map) -> anyhow::Result<Report> {
    let (corner, size) = (map.terrain.bounds.min.as_ivec2(), map.terrain.bounds.size().as_ivec2());
    let walls = map.terrain.wall_count();
    let mut text = format!(
        "{} by {} tiles, {walls} of them walls, {} objects\n",
        size.x,
        size.y,
        map.objects.len()
    );
    let mut objects = Vec::new();
    for object in &map.objects {
        // Rounded, so that one place drawn in two ways prints the same.
        let [x, y] =
            object.shape.bounds.centre().to_array().map(|at| (f64::from(at) * 1e4).round() / 1e4);
        writeln!(text, "  {:<10} {:?} at {x}, {y}", object.class, object.name)?;
        objects.push(json!({ "name": object.name, "class": object.class, "meaning": object.meaning.map(Meaning::name), "x": x, "y": y }));
    }
    let json = json!({ "width": size.x, "height": size.y, "left": corner.x, "top": corner.y, "walls": walls, "objects": objects });
    Ok(Report { ok: true, text, json })
}

fn quest(quest: &Quest) -> anyhow::Result<Report> {
    let mut text = format!("{:?}, {} steps\n", quest.title, quest.steps.len());
    let mut steps = Vec::new();
    for source in quest.steps.iter().map(|step| &step.source) {
        writeln!(text, "  {}", source.text)?;
        let arguments: Vec<_> = source.arguments.iter().map(|argument| &argument.text).collect();
        steps.push(json!({ "command": source.name, "arguments": arguments }));
    }
    text.push_str("Check the whole world to have its names and places checked too.");
    Ok(Report { ok: true, text, json: json!({ "title": quest.title, "steps": steps }) })
}

fn items(catalog: &Catalog) -> anyhow::Result<Report> {
    let mut text = format!("{} items\n", catalog.iter().len());
    for template in catalog.iter() {
        write!(text, "  {} {:?}", template.id, template.name)?;
        let columns = item_json(template);
        let others = columns.as_object().into_iter().flatten().filter(|(column, value)| {
            !["template_id", "name"].contains(&column.as_str()) && **value != 0 && **value != false
        });
        others.into_iter().try_for_each(|(column, value)| write!(text, " {column}={value}"))?;
        text.push('\n');
    }
    let items: Vec<_> = catalog.iter().map(item_json).collect();
    Ok(Report {
        ok: true,
        text,
        json: json!({ "items": items, "ignored_columns": catalog.ignored_columns }),
    })
}

/// Optional columns appear only where they are set.
fn item_json(template: &ItemTemplate) -> Value {
    let mut columns = json!({
        "template_id": template.id, "name": template.name, "max_stack": template.max_stack,
        "usable": template.usable, "effect_type": template.effect_type, "effect_value": template.effect_value,
    });
    for (column, word) in [
        ("slot", template.wear.map(|wear| wear.name)),
        ("bind", template.binding.name()),
        ("kind", Some(template.kind.as_str()).filter(|kind| !kind.is_empty())),
        ("rarity", Some(template.rarity.as_str()).filter(|rarity| !rarity.is_empty())),
        ("spell", template.spell.as_deref()),
        ("damage_type", template.damage_type.as_deref()),
    ] {
        word.into_iter().for_each(|word| columns[column] = word.into());
    }
    let numbers = [
        ("max_durability", template.max_durability),
        ("value", template.value),
        ("required_level", template.required_level),
    ];
    numbers
        .into_iter()
        .filter(|&(_, number)| number > 0)
        .for_each(|(column, number)| columns[column] = number.into());
    if template.weapon != Weapon::default() {
        (columns["range"], columns["cooldown_ms"]) =
            (template.weapon.range.into(), template.weapon.cooldown_ms.into());
        template
            .weapon
            .ammunition
            .into_iter()
            .for_each(|ammunition| columns["ammunition"] = ammunition.0.into());
    }
    for (stat, range) in &template.stats {
        columns[format!("stat_{stat}")] = (*range.start()).into();
        columns[format!("stat_{stat}_max")] = (*range.end()).into();
    }
    columns
}
