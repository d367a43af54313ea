//! Zones: a `[[zone]]` table and its map, with portals linked to their destinations.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use rand::RngExt;
use rayon::prelude::*;
use serde::Deserialize;
use toml::Spanned;

use super::map::MapObject;
use super::objects::{Linker, default_spawn};
use super::toml_file::{TomlFile, within};
use super::{Bestiary, Economy, LootTable, Map, NodeTemplate, Problems, Reader, Vendor};
use crate::base::{Rect, Rng, Shape, Terrain, Vec2, ZoneId};

const MAX_ZONES: usize = 4096;
const MAX_NAME_BYTES: usize = 64;
/// Beyond this, a 32-bit position is too coarse to walk smoothly.
const MAX_FIELD_SIDE: f32 = 100_000.0;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct ZoneSettings {
    pub(super) name: String,
    map: Option<PathBuf>,
    size: Option<[f32; 2]>,

    listen: Option<SocketAddr>,
    #[serde(deserialize_with = "within::<_, _, 1, 240>")]
    tick_hz: u32,
    #[serde(deserialize_with = "within::<_, _, 1, 1_000_000>")]
    view_radius: f32,
    #[serde(deserialize_with = "within::<_, _, 0, 100_000>")]
    max_players: u32,
    #[serde(deserialize_with = "within::<_, _, 1, 1000>")]
    max_layers: u32,
    #[serde(deserialize_with = "within::<_, _, 0, 86_400>")]
    linger_seconds: f64,
    instanced: bool,
    pvp: bool,
    /// In a cluster: the node that runs the zone whenever it is up.
    node: Option<String>,
    object: Vec<Spanned<ObjectSettings>>,
}

/// A `[[zone.object]]` table: a map object for a field, which has no map to draw it on.
#[derive(Deserialize)]
struct ObjectSettings {
    class: String,
    #[serde(default)]
    name: String,
    at: [f32; 2],
    #[serde(default)]
    size: [f32; 2],
    #[serde(flatten)]
    properties: BTreeMap<String, toml::Value>,
}

impl Default for ZoneSettings {
    fn default() -> Self {
        Self {
            name: String::new(),
            map: None,
            size: None,

            listen: None,
            tick_hz: 20,
            view_radius: 50.0,
            max_players: 5000,
            max_layers: 16,
            linger_seconds: 30.0,
            instanced: false,
            pvp: false,
            node: None,
            object: Vec::new(),
        }
    }
}

pub(crate) struct ZoneTemplate {
    pub(crate) id: ZoneId,
    pub(crate) name: String,
    pub(crate) listen: Option<SocketAddr>,
    pub(crate) tick_hz: u32,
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

pub(super) fn load_all(
    reader: &Reader,
    file: &TomlFile,
    settings: &[Spanned<ZoneSettings>],
    stock: Stock<'_>,
) -> Result<Vec<Arc<ZoneTemplate>>, Problems> {
    if !(1..=MAX_ZONES).contains(&settings.len()) {
        return Err(file.problem(0..0, format!("a world needs 1 to {MAX_ZONES} [[zone]] tables")));
    }
    let mut problems = Problems::default();
    let load = |(index, zone): (usize, &Spanned<ZoneSettings>)| {
        zone.get_ref()
            .check(&settings[..index])
            .map_err(|message| file.problem(zone.span(), message))?;
        load_map(reader, file, zone)
    };
    let loaded: Vec<_> = settings.par_iter().enumerate().map(load).collect();
    let maps: Vec<_> = loaded.into_iter().map(|map| problems.keep(map)).collect();
    let names: Vec<_> = settings.iter().map(|zone| zone.get_ref().name.as_str()).collect();
    let linker = Linker { names: &names, maps: &maps, stock };

    let mut zones = Vec::new();
    for (index, (table, map)) in settings.iter().zip(&maps).enumerate() {
        let Some(map) = map else { continue };
        let mut zone = table.get_ref().template(ZoneId(index), map);
        for object in &map.objects {
            problems.keep(
                linker.place(object, &mut zone).map_err(|message| map.problem(object, message)),
            );
        }
        if !map.objects.iter().any(|object| object.is("spawn"))
            && !zone.terrain.is_open(zone.spawn.bounds.centre())
        {
            problems.add(file.problem(
                table.span(),
                "the map's centre is a wall, so it needs an object of the class `spawn`",
            ));
        }
        zones.push(Arc::new(zone));
    }
    problems.or(zones)
}

/// A field is a map with no tiles, whose objects come from `world.toml`.
fn load_map(
    reader: &Reader,
    file: &TomlFile,
    table: &Spanned<ZoneSettings>,
) -> Result<Map, Problems> {
    let zone = table.get_ref();
    let Some(map) = &zone.map else {
        let object = |object: &Spanned<ObjectSettings>| {
            object.get_ref().to_map_object(file.line_of(object.span()))
        };
        let terrain = Terrain::field(zone.size.unwrap_or_default().into());
        return Ok(Map {
            path: file.path.clone(),
            terrain,
            scenery: None,
            objects: zone.object.iter().map(object).collect(),
        });
    };
    // A path typed on Windows should load anywhere.
    let path = file.path.with_file_name("").join(map.to_string_lossy().replace('\\', "/"));
    if !reader.files.exists(&path) {
        return Err(
            file.problem(table.span(), format!("the map {} does not exist", path.display()))
        );
    }
    Map::load(reader, &path)
}

impl ObjectSettings {
    fn to_map_object(&self, line: usize) -> MapObject {
        let text =
            |value: &toml::Value| value.as_str().map_or_else(|| value.to_string(), String::from);
        MapObject {
            name: self.name.clone(),
            class: self.class.clone(),
            shape: Shape::new(Rect::centred(self.at.into(), self.size.into()).corners()),
            properties: self
                .properties
                .iter()
                .map(|(key, value)| (key.clone(), text(value)))
                .collect(),
            line: Some(line),
            is_typed: true,
        }
    }
}

impl ZoneSettings {
    fn template(&self, id: ZoneId, map: &Map) -> ZoneTemplate {
        ZoneTemplate {
            id,
            name: self.name.clone(),
            listen: self.listen,
            tick_hz: self.tick_hz,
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

    fn check(&self, earlier: &[Spanned<Self>]) -> Result<(), String> {
        let earlier = || earlier.iter().map(Spanned::get_ref);
        let is_name_char = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
        if !(1..=MAX_NAME_BYTES).contains(&self.name.len()) || !self.name.chars().all(is_name_char)
        {
            return Err(format!(
                "a zone needs a `name` of 1 to {MAX_NAME_BYTES} letters, digits, `_` and `-`"
            ));
        }
        if earlier().any(|other| other.name == self.name) {
            return Err(format!("there are two zones named `{}`", self.name));
        }
        if let Some(address) = self.listen.filter(|address| address.port() != 0)
            && earlier().any(|other| other.listen == self.listen)
        {
            return Err(format!("two zones listen on {address}"));
        }
        match (&self.map, self.size) {
            (Some(_), Some(_)) | (None, None) => Err("a zone needs either `map` or `size`".into()),
            (Some(_), _) if !self.object.is_empty() => {
                Err("[[zone.object]] is for fields; draw the object on the map".into())
            }
            (_, Some(size)) if !size.iter().all(|side| (1.0..=MAX_FIELD_SIDE).contains(side)) => {
                Err(format!("each side of `size` must be from 1 to {MAX_FIELD_SIDE}"))
            }
            _ => Ok(()),
        }
    }
}
