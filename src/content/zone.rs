//! Zones: a `[[zone]]` table and its map, with portals linked to their destinations.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use rand::RngExt;
use rayon::prelude::*;
use toml::Spanned;

use super::map::Meaning;
use super::objects::{Linker, default_spawn};
use super::toml_file::TomlFile;
use super::zone_settings::ZoneSettings;
use super::{
    Bestiary, Economy, Legend, LootTable, Map, NodeTemplate, Problems, Reader, Settings, Vendor,
};
use crate::base::{Rect, Rng, Shape, Terrain, Vec2, ZoneId};

const MAX_ZONES: usize = 4096;

pub(crate) struct ZoneTemplate {
    pub(crate) id: ZoneId,
    pub(crate) name: String,
    pub(crate) listen: Option<SocketAddr>,
    pub(crate) tick_hz: u32,
    pub(crate) tick_budget: Duration,
    pub(crate) view_radius: f32,
    pub(crate) max_players: u32,
    /// How many copies may run at once: layers, or instances.
    pub(crate) max_layers: u32,
    /// How long a further copy stays open once it is empty.
    pub(crate) linger: Duration,
    /// Each party, and each player in none, gets a copy of its own.
    pub(crate) instanced: bool,
    pub(crate) pvp: bool,
    pub(crate) node: Option<String>,
    pub(crate) terrain: Terrain,
    /// Made once: scanning a large map for each arrival would stall the zone.
    pub(crate) wall_runs: Vec<u32>,
    /// What its map looks like, as JSON. A field has none.
    pub(crate) scenery: Option<Bytes>,
    /// Where players appear who have no other place to go. Its centre is open.
    pub(crate) spawn: Shape,
    pub(crate) portals: Vec<Portal>,
    pub(crate) fixtures: Vec<Placed>,
    pub(crate) spawners: Vec<Spawner>,
    /// The centre of each named object.
    pub(crate) places: BTreeMap<String, Vec2>,
}

/// Keeps `count` of something in an area, and replaces each that is gone.
pub(crate) struct Spawner {
    pub(crate) what: Spawned,
    pub(crate) count: u32,
    pub(crate) area: Shape,
}

pub(crate) enum Spawned {
    Npc(String),
    Node(String, Arc<NodeTemplate>),
}

pub(crate) struct Portal {
    pub(crate) shape: Shape,
    pub(crate) target: ZoneId,
    /// Where in the target it leads. Its centre is open.
    pub(crate) arrival: Shape,
}

pub(crate) struct Placed {
    pub(crate) name: String,
    pub(crate) position: Vec2,
    pub(crate) fixture: Fixture,
}

/// Something on the map that players deal with.
#[derive(Clone)]
pub(crate) enum Fixture {
    Vendor(Arc<Vendor>),
    Bank,
    Chest(Arc<LootTable>),
}

impl ZoneTemplate {
    /// A random open point in `area`, or else its centre.
    pub(crate) fn point_in(&self, area: &Shape, rng: &mut Rng) -> Vec2 {
        let Rect { min, max } = area.bounds;
        let mut tries = (0..16).map(|_| min + (max - min) * Vec2::new(rng.random(), rng.random()));
        let found = tries.find(|&point| area.contains(point) && self.terrain.is_open(point));
        found.unwrap_or(area.bounds.centre())
    }
}

/// What a zone's objects refer to. A part that failed to load is `None`, and goes unchecked.
#[derive(Clone, Copy)]
pub(super) struct Stock<'a> {
    pub(super) economy: Option<&'a Economy>,
    pub(super) bestiary: Option<&'a Bestiary>,
}

/// `None` unless every zone has all its walls and objects, so that walks through it can be judged.
pub(super) fn load_all(
    reader: &Reader,
    file: &TomlFile,
    settings: &Settings,
    stock: Stock<'_>,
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
    settings: &Settings,
    problems: &mut Problems,
) -> Vec<Option<Map>> {
    let load = |table| {
        let mut found = Problems::default();
        (load_map(reader, file, table, &settings.legend, &mut found), found)
    };
    let loaded: Vec<_> = settings.zone.par_iter().map(load).collect();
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
