//! Zones: a `[[zone]]` table and its map, with portals linked to their destinations.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rand::RngExt;
use rayon::prelude::*;
use serde::Deserialize;
use toml::Spanned;

use super::map::MapObject;
use super::problem::unknown;
use super::toml_file::{TomlFile, within};
use super::{Economy, Files, LootTable, Map, Problems, Vendor};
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
    spawn_size: Option<[f32; 2]>,
    listen: Option<SocketAddr>,
    #[serde(deserialize_with = "within::<_, _, 1, 240>")]
    tick_hz: u32,
    #[serde(deserialize_with = "within::<_, _, 1, 1_000_000>")]
    view_radius: f32,
    #[serde(deserialize_with = "within::<_, _, 0, 100_000>")]
    max_players: u32,
}

impl Default for ZoneSettings {
    fn default() -> Self {
        Self {
            name: String::new(),
            map: None,
            size: None,
            spawn_size: None,
            listen: None,
            tick_hz: 20,
            view_radius: 50.0,
            max_players: 5000,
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
    pub(crate) terrain: Terrain,
    /// Made once: scanning a large map for each arrival would stall the zone.
    pub(crate) wall_runs: Vec<u32>,
    /// Where players appear who have no other place to go. Its centre is open.
    pub(crate) spawn: Shape,
    pub(crate) portals: Vec<Portal>,
    pub(crate) fixtures: Vec<Placed>,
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

pub(super) fn load_all(
    files: Files,
    file: &TomlFile,
    settings: &[Spanned<ZoneSettings>],
    economy: Option<&Economy>,
) -> Result<Vec<Arc<ZoneTemplate>>, Problems> {
    if !(1..=MAX_ZONES).contains(&settings.len()) {
        return Err(file.problem(0..0, format!("a world needs 1 to {MAX_ZONES} [[zone]] tables")));
    }
    let mut problems = Problems::default();
    let loaded: Vec<_> = settings.par_iter().map(|zone| load_map(files, file, zone)).collect();
    let maps: Vec<_> = loaded.into_iter().map(|map| problems.keep(map).flatten()).collect();
    let linker = Linker { file, settings, maps: &maps, economy };
    let zones = (0..settings.len()).filter_map(|index| problems.keep(linker.zone(index)).flatten());
    let zones = zones.map(Arc::new).collect();
    problems.or(zones)
}

fn load_map(
    files: Files,
    file: &TomlFile,
    zone: &Spanned<ZoneSettings>,
) -> Result<Option<Map>, Problems> {
    let Some(map) = &zone.get_ref().map else { return Ok(None) };
    // A path typed on Windows should load anywhere.
    let map = map.to_string_lossy().replace('\\', "/");
    let path = file.path.parent().unwrap_or(Path::new("")).join(map);
    if !files.exists(&path) {
        return Err(file.problem(zone.span(), format!("the map {} does not exist", path.display())));
    }
    Map::load(files, &path).map(Some)
}

struct Linker<'a> {
    file: &'a TomlFile,
    settings: &'a [Spanned<ZoneSettings>],
    /// `None` for a field, and for a map that failed to load.
    maps: &'a [Option<Map>],
    economy: Option<&'a Economy>,
}

impl Linker<'_> {
    /// `None` if its map failed to load.
    fn zone(&self, index: usize) -> Result<Option<ZoneTemplate>, Problems> {
        let settings = self.settings[index].get_ref();
        self.check_table(index)
            .map_err(|message| self.file.problem(self.settings[index].span(), message))?;
        let terrain = match (&self.maps[index], settings.size) {
            (Some(map), _) => map.terrain.clone(),
            (None, Some(size)) => Terrain::field(size.into()),
            (None, None) => return Ok(None),
        };
        let mut zone = ZoneTemplate {
            id: ZoneId(index),
            name: settings.name.clone(),
            listen: settings.listen,
            tick_hz: settings.tick_hz,
            view_radius: settings.view_radius,
            max_players: settings.max_players,
            wall_runs: terrain.wall_runs(),
            terrain,
            spawn: self.default_spawn(index),
            portals: Vec::new(),
            fixtures: Vec::new(),
        };
        let mut problems = Problems::default();
        let Some(map) = &self.maps[index] else { return Ok(Some(zone)) };
        for object in &map.objects {
            problems.keep(
                self.place(object, &mut zone).map_err(|message| map.problem(object, message)),
            );
        }
        if !map.objects.iter().any(|o| o.is("spawn"))
            && !zone.terrain.is_open(zone.spawn.bounds.centre())
        {
            let message = "the map's centre is a wall, so it needs an object of the class `spawn`";
            problems.add(self.file.problem(self.settings[index].span(), message));
        }
        problems.or(Some(zone))
    }

    fn check_table(&self, index: usize) -> Result<(), String> {
        let zone = self.settings[index].get_ref();
        let earlier = || self.settings[..index].iter().map(Spanned::get_ref);
        let is_name_char = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
        let fits = |size: [f32; 2], min: f32, max: [f32; 2]| {
            (0..2).all(|n| (min..=max[n]).contains(&size[n]))
        };
        if !(1..=MAX_NAME_BYTES).contains(&zone.name.len()) || !zone.name.chars().all(is_name_char)
        {
            return Err(format!(
                "a zone needs a `name` of 1 to {MAX_NAME_BYTES} letters, digits, `_` and `-`"
            ));
        }
        if earlier().any(|other| other.name == zone.name) {
            return Err(format!("there are two zones named `{}`", zone.name));
        }
        if let Some(address) = zone.listen.filter(|address| address.port() != 0)
            && earlier().any(|other| other.listen == zone.listen)
        {
            return Err(format!("two zones listen on {address}"));
        }
        match (&zone.map, zone.size, zone.spawn_size) {
            (Some(_), Some(_), _) | (None, None, _) => {
                Err("a zone needs either `map` or `size`".into())
            }
            (Some(_), _, Some(_)) => {
                Err("`spawn_size` is for fields; draw a spawn on the map".into())
            }
            (_, Some(size), _) if !fits(size, 1.0, [MAX_FIELD_SIDE; 2]) => {
                Err(format!("each side of `size` must be from 1 to {MAX_FIELD_SIDE}"))
            }
            (_, Some(size), Some(spawn)) if !fits(spawn, 0.0, size) => {
                Err("`spawn_size` must fit inside `size`".into())
            }
            _ => Ok(()),
        }
    }

    /// A map's first spawn, or else the middle.
    fn default_spawn(&self, index: usize) -> Shape {
        let Some(map) = &self.maps[index] else {
            let size = self.settings[index].get_ref().spawn_size.unwrap_or_default();
            return Shape::new(Rect::centred(Vec2::ZERO, size.into()).corners());
        };
        let drawn = map.objects.iter().find(|object| object.is("spawn"));
        drawn.map_or_else(|| Shape::new(vec![map.terrain.bounds.centre()]), |o| o.shape.clone())
    }

    fn place(&self, object: &MapObject, zone: &mut ZoneTemplate) -> Result<(), String> {
        let position = object.shape.bounds.centre();
        let fixture = match (object.class.to_lowercase().as_str(), self.economy) {
            ("portal", _) => {
                zone.portals.push(self.portal(object)?);
                None
            }
            ("spawn", _) | ("vendor" | "chest", None) => None,
            ("bank", _) => Some(Fixture::Bank),
            ("vendor", Some(economy)) => {
                Some(Fixture::Vendor(named(object, "vendor", &economy.vendors)?))
            }
            ("chest", Some(economy)) => Some(Fixture::Chest(named(object, "loot", &economy.loot)?)),
            _ => return Ok(()),
        };
        if !zone.terrain.is_open(position) {
            return Err("its centre is in a wall or outside the map".into());
        }
        zone.fixtures.extend(fixture.map(|fixture| Placed {
            name: object.name.clone(),
            position,
            fixture,
        }));
        Ok(())
    }

    fn portal(&self, object: &MapObject) -> Result<Portal, String> {
        let name = property(object, "zone")?;
        let names = || self.settings.iter().map(|zone| zone.get_ref().name.as_str());
        let target =
            names().position(|zone| zone == name).ok_or_else(|| unknown("zone", name, names()))?;
        let arrival = match (object.properties.get("spawn"), &self.maps[target]) {
            (Some(spawn), Some(map)) => {
                let places = || map.objects.iter().filter(|o| o.is("spawn") || o.is("portal"));
                let place = places().find(|place| place.name == *spawn);
                let missing = || unknown("spawn", spawn, places().map(|place| place.name.as_str()));
                place.ok_or_else(missing)?.shape.clone()
            }
            (Some(_), None) if self.settings[target].get_ref().map.is_none() => {
                return Err(format!("`{name}` is an open field, which has no named spawns"));
            }
            _ => self.default_spawn(target),
        };
        // Nobody could step on a point or a hairline.
        let bounds = object.shape.bounds;
        let shape = if bounds.size().min_element() < 0.5 {
            Shape::new(Rect::centred(bounds.centre(), bounds.size().max(Vec2::ONE)).corners())
        } else {
            object.shape.clone()
        };
        Ok(Portal { shape, target: ZoneId(target), arrival })
    }
}

fn property<'a>(object: &'a MapObject, name: &str) -> Result<&'a str, String> {
    let value = object.properties.get(name).map(String::as_str);
    value.ok_or_else(|| format!("it needs a text property `{name}`"))
}

/// The entry of `table` that the object's property `kind` names.
fn named<T>(
    object: &MapObject,
    kind: &str,
    table: &std::collections::BTreeMap<String, Arc<T>>,
) -> Result<Arc<T>, String> {
    let name = property(object, kind)?;
    table.get(name).cloned().ok_or_else(|| unknown(kind, name, table.keys().map(String::as_str)))
}
