//! `zoneline check`: loads files as the server would, and says what it understood.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::bail;
use clap::Args;
use serde_json::{Value, json};
use zoneline_content::{
    Content, Map, MapOptions, Meaning, Problems, Quest, Reader, STOCK_STATS, Warnings,
    load_catalog, warnings,
};
use zoneline_model::{Catalog, ItemTemplate, Weapon};
use zoneline_space::{Terrain, Tiles};

use super::navmesh;
use super::path::terrain;
use super::report::{Report, rounded};
use super::world::world_file;
use crate::settings::{Config, Disk};
use crate::setup::Setup;

#[derive(Args)]
pub(super) struct Arguments {
    /// A world.toml or its folder, a map (.tmx, .tmj, .json, .world, .ldtk), a level (.glb, .gltf), a .xmq quest, or a .csv item table
    path: PathBuf,
    /// Also write the level's navmesh to this .glb or .gltf, to lay over the level
    #[arg(long, value_name = "FILE")]
    navmesh: Option<PathBuf>,
    /// In a world: the zone whose navmesh that is
    #[arg(long, value_name = "NAME", requires = "navmesh")]
    zone: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    pub(super) json: bool,
}

pub(super) fn run(arguments: &Arguments, setup: &Setup) -> anyhow::Result<Report> {
    let vocabulary = &setup.0.vocabulary();
    let path = world_file(&arguments.path);
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let reader = &Reader::new(Arc::new(Disk), &path);
    // First, since it is most needed when something is off the mesh.
    if let Some(file) = &arguments.navmesh {
        navmesh::write(&terrain(&path, arguments.zone.as_deref())?, file)?;
    }
    match extension.as_str() {
        "toml" => {
            let content = Config::load(Some(&path), vocabulary)?.content;
            Ok(warned(world(&content)?, &warnings(&content)))
        }
        "tmx" | "tmj" | "json" | "world" | "ldtk" | "glb" | "gltf" | "obj" | "fbx" | "blend"
        | "dae" => alone(map, |found| Map::load(reader, &path, &MapOptions::default(), found)),
        "csv" | "tsv" | "txt" => {
            alone(items, |found| load_catalog(reader, &path, vocabulary, found))
        }
        "xmq" => alone(quest, |found| Quest::load(reader, &path, vocabulary, found)),
        "luau" if path.exists() => {
            bail!("{}: a script is checked with its world; give the world's folder", path.display())
        }
        _ if !path.exists() => bail!("{} does not exist", path.display()),
        _ => bail!(
            "{}: give a world.toml or its folder, a .tmx, .tmj, .world or .ldtk map, a .glb or .gltf level, a .xmq quest or a .csv item table",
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
        let size = zone.terrain.bounds().size();
        let portals: Vec<_> =
            zone.portals.iter().map(|portal| content.zone(portal.target).name.as_str()).collect();
        write!(
            text,
            "zone {}: {} by {}, {} Hz, view {}, up to {} players",
            zone.name, size.x, size.y, zone.tick_hz, zone.view_radius, zone.max_players
        )?;
        let walls = zone.terrain.tiles().map_or(0, Tiles::wall_count);
        if let Some(level) = zone.terrain.level() {
            write!(text, ", a navmesh of {} polygons", level.polygon_count())?;
        } else if zone.scenery.is_some() || walls > 0 {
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
    let (bounds, count) = (map.terrain.bounds(), map.objects.len());
    let (mut text, mut json) = match &map.terrain {
        Terrain::Tiles(tiles) => {
            let (corner, size) = (bounds.min.as_ivec2(), bounds.size().as_ivec2());
            let (walls, fences) = (tiles.wall_count(), tiles.fences().len());
            (
                format!("{} by {} tiles, {walls} of them walls, {count} objects\n", size.x, size.y),
                json!({ "width": size.x, "height": size.y, "left": corner.x, "top": corner.y, "walls": walls, "fences": fences }),
            )
        }
        Terrain::Level(level) => {
            let [[left, top], [width, height]] =
                [bounds.min, bounds.size()].map(|it| it.to_array().map(rounded));
            let (triangles, polygons) = (map.triangles, level.polygon_count());
            (
                format!(
                    "{width:.1} by {height:.1} metres, {triangles} triangles, a navmesh of {polygons} polygons, {count} objects\n"
                ),
                json!({ "width": width, "height": height, "left": left, "top": top, "triangles": triangles, "polygons": polygons }),
            )
        }
    };
    let mut objects = Vec::new();
    for object in &map.objects {
        let [x, y, z] = object.shape.centre.to_array().map(rounded);
        let height = map.terrain.level().map(|_| format!(", {z}")).unwrap_or_default();
        writeln!(text, "  {:<10} {:?} at {x}, {y}{height}", object.class, object.name)?;
        let mut entry = json!({ "name": object.name, "class": object.class, "meaning": object.meaning.map(Meaning::name), "x": x, "y": y });
        map.terrain.level().into_iter().for_each(|_| entry["z"] = z.into());
        objects.push(entry);
    }
    json["objects"] = objects.into();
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
