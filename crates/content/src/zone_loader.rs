//! Turns each `[[zone]]` table and its map into a template.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;
use core::time::Duration;

use toml::Spanned;
use zoneline_model::ZoneId;
use zoneline_model::prelude::*;
use zoneline_space::Terrain;

use crate::from_std::Path;
use crate::map::{Legend, Map, Meaning};
use crate::objects::{Linker, ObjectReferences, default_spawn};
use crate::problem::Problems;
use crate::reader::Reader;
use crate::toml_file::TomlFile;
use crate::world_file::WorldSettings;
use crate::zone::ZoneTemplate;
use crate::zone_settings::ZoneSettings;

const MAX_ZONES: usize = 4096;

/// `None` unless every zone has all its walls and objects, so that walks through it can be judged.
pub(crate) fn load_all(
    reader: &Reader,
    file: &TomlFile,
    settings: &WorldSettings,
    stock: ObjectReferences<'_>,
    problems: &mut Problems,
) -> Option<Vec<Arc<ZoneTemplate>>> {
    let tables = &settings.zone;
    if !(1..=MAX_ZONES).contains(&tables.len()) {
        if !(tables.is_empty() && problems.may_hide("zone")) {
            problems
                .add(file.problem(0..0, format!("a world needs 1 to {MAX_ZONES} [[zone]] tables")));
        }
        return None;
    }
    for (index, table) in tables.iter().enumerate() {
        for message in table.get_ref().mistakes(&tables[..index], problems) {
            problems.add(file.problem(table.span(), message));
        }
    }
    let maps = load_maps(reader, file, settings, problems);
    let linker = Linker { zones: tables, maps: &maps, stock };

    // A zone whose table is broken may be missing altogether.
    let mut is_whole = !problems.may_hide("map") && !problems.may_hide("size");
    let mut zones = Vec::new();
    for (index, (table, map)) in tables.iter().zip(&maps).enumerate() {
        let Some(map) = map else { continue };
        let mut zone = table.get_ref().template(ZoneId(index), map);
        is_whole &= linker.place_all(map, &mut zone, problems) && map.is_whole;
        if map.is_whole
            && !map.objects.iter().any(|object| object.is(Meaning::Spawn))
            && !zone.terrain.is_open(zone.spawn.bounds.centre())
        {
            let message = "the map's centre is a wall, so it needs a spawn: \
                draw one, or say in `[legend]` what it is called";
            problems.add(file.problem(table.span(), message));
            is_whole = false;
        }
        let wall_bytes: usize =
            zone.wall_runs.iter().map(|&run| prost::length_delimiter_len(run as usize)).sum();
        if wall_bytes > settings.limits.send_backlog_bytes as usize / 2 {
            let message = format!(
                "the map's walls take {wall_bytes} bytes to send, which would drop a client as it \
                 enters: split the map, or raise `limits.send_backlog_bytes` to twice that"
            );
            problems.add(file.problem(table.span(), message));
        }
        zones.push(Arc::new(zone));
    }
    (is_whole && zones.len() == tables.len()).then_some(zones)
}

fn load_maps(
    reader: &Reader,
    file: &TomlFile,
    settings: &WorldSettings,
    problems: &mut Problems,
) -> Vec<Option<Map>> {
    let load = |table: &_| {
        let mut found = Problems::default();
        (load_map(reader, file, table, &settings.legend, &mut found), found)
    };
    let loaded = reader.load_each(&settings.zone, load);
    let is_doubtful = problems.may_hide("legend") || problems.may_hide("object");
    let keep = |(map, found): (Option<Map>, _)| {
        problems.add(found);
        map.map(|map| Map { is_whole: map.is_whole && !is_doubtful, ..map })
    };
    loaded.into_iter().map(keep).collect()
}

/// A field is a map with no tiles.
fn load_map(
    reader: &Reader,
    file: &TomlFile,
    table: &Spanned<ZoneSettings>,
    legend: &Legend,
    problems: &mut Problems,
) -> Option<Map> {
    let zone = table.get_ref();
    let typed = zone.objects(file, problems);
    let is_whole = problems.is_empty();
    let mut map = match &zone.map {
        Some(name) => {
            let path = reader.beside(&file.path, &name.to_string_lossy());
            if !reader.exists(&path) {
                problems.add(file.problem(table.span(), no_such_map(&path)));
                return None;
            }
            Map::load(reader, &path, &zone.legend.clone().or(legend.clone()), problems)?
        }
        None => {
            let terrain = Terrain::field(zone.field_size()?.into());
            Map { terrain, objects: Vec::new(), scenery: None, is_whole }
        }
    };
    map.is_whole &= is_whole;
    map.objects.extend(typed);
    Some(map)
}

fn no_such_map(path: &Path) -> String {
    let path = path.to_string_lossy();
    if path.contains(char::is_control) {
        // Such as the `\t` in "maps\town.tmx".
        "`map`: in double quotes a `\\` starts an escape; write `/` in a path".into()
    } else {
        format!("the map {path} does not exist")
    }
}

impl ZoneSettings {
    fn template(&self, id: ZoneId, map: &Map) -> ZoneTemplate {
        ZoneTemplate {
            id,
            name: self.name.clone(),
            listen: self.listen,
            tick_hz: self.tick_hz,
            tick_budget: Duration::from_secs_f64(self.tick_budget) / self.tick_hz,
            view_radius: self.view_radius,
            max_players: self.max_players,
            max_layers: self.max_layers,
            linger: Duration::from_secs_f64(self.linger_seconds),
            instanced: self.instanced,
            pvp: self.pvp,
            node: self.node.clone(),
            wall_runs: map.terrain.wall_runs(),
            scenery: map.scenery.clone(),
            terrain: map.terrain.clone().with_regions(),
            spawn: default_spawn(map),
            portals: Vec::new(),
            fixtures: Vec::new(),
            spawners: Vec::new(),
            places: BTreeMap::new(),
        }
    }
}
