//! What map objects mean: spawns, portals, fixtures, spawners and places.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;

use toml::Spanned;
use zoneline_model::prelude::*;
use zoneline_model::{Block, Rect, Shape, Spot, Vec2, ZoneId};

use crate::economy::Economy;
use crate::hints::Hints;
use crate::map::{MapObject, Meaning};
use crate::npcs::Bestiary;
use crate::problem::Problems;
use crate::reader::Reader;
use crate::site::Site;
use crate::zone::{
    Door, Fixture, OwnObject, PlacedFixture, Portal, Region, Spawned, Spawner, ZoneTemplate,
};
use crate::zone_settings::ZoneSettings;

const MAX_COUNT: u32 = 100_000;
/// Each step of each body is checked against them all.
const MAX_AREAS: usize = 1000;

pub(crate) struct Linker<'a> {
    reader: &'a Reader,
    zones: BTreeMap<&'a str, usize>,
    /// By the file's name. `None` if several zones use it.
    zones_of_maps: BTreeMap<String, Option<usize>>,
    /// `None` for one that failed to load.
    sites: &'a [Option<Site>],
    stock: ObjectReferences<'a>,
    hints: Hints,
}

/// Why an object has no place in its zone.
enum Fault {
    Wrong(String),
    /// It follows from a mistake that is reported elsewhere.
    Echo,
    /// A mistake elsewhere may have kept this name from loading.
    Unknown {
        name: String,
        message: String,
    },
}

impl<'a> Linker<'a> {
    pub(crate) fn new(
        reader: &'a Reader,
        tables: &'a [Spanned<ZoneSettings>],
        sites: &'a [Option<Site>],
        stock: ObjectReferences<'a>,
    ) -> Self {
        let (mut zones, mut zones_of_maps) = (BTreeMap::new(), BTreeMap::new());
        for (index, zone) in tables.iter().map(Spanned::get_ref).enumerate() {
            zones.entry(zone.name.as_str()).or_insert(index);
            if let Some(map) = &zone.map {
                let entry = zones_of_maps.entry(file_name(&map.to_string_lossy()));
                entry.and_modify(|only| *only = None).or_insert(Some(index));
            }
        }
        Self { reader, zones, zones_of_maps, sites, stock, hints: Hints::default() }
    }

    /// Returns whether all that a quest may depend on is in place.
    pub(crate) fn place_all(
        &self,
        site: &Site,
        zone: &mut ZoneTemplate,
        problems: &mut Problems,
    ) -> bool {
        let mut is_whole = true;
        for object in site.objects() {
            let position = object.shape.centre;
            zone.places.entry(object.name.clone()).or_insert(position);
            let Some(meaning) = object.meaning.filter(|&it| it != Meaning::Wall) else { continue };
            if is_idle_spawn(object, site) {
                let message = "nobody appears here: it is not the first spawn, and has no name of its own for a portal to lead to";
                problems.warn(object.problem(message));
            }
            // A level has checked its own.
            let is_checked = matches!(meaning, Meaning::Door | Meaning::Region)
                || zone.terrain.level().is_some();
            let is_buried = site.is_whole && !is_checked && !zone.terrain.is_open(position);
            let buried = is_buried
                .then(|| Fault::Wrong("its centre is in a wall or outside the map".into()));
            for fault in
                buried.into_iter().chain(self.place((object, meaning), site, zone, problems).err())
            {
                is_whole &= matches!(meaning, Meaning::Vendor | Meaning::Bank | Meaning::Chest);
                match fault {
                    Fault::Echo => {}
                    Fault::Unknown { name, .. } if problems.may_hide(&name) => {}
                    Fault::Unknown { message, .. } | Fault::Wrong(message) => {
                        problems.add(object.problem(message))
                    }
                }
            }
            if problems.is_full() {
                return false;
            }
        }
        is_whole
    }

    fn place(
        &self,
        (object, meaning): (&MapObject, Meaning),
        site: &Site,
        zone: &mut ZoneTemplate,
        problems: &mut Problems,
    ) -> Result<(), Fault> {
        let position = object.shape.centre;
        let mut fix = |own_name: &str, fixture| {
            let name = if object.name.trim().is_empty() { own_name } else { &object.name };
            zone.fixtures.push(PlacedFixture { name: name.to_owned(), position, fixture })
        };
        let spawner = |what| {
            Ok(Spawner {
                name: object.name.clone(),
                what,
                count: count(object)?,
                area: object.shape.clone(),
            })
        };
        match (meaning, self.stock.economy, self.stock.bestiary) {
            (Meaning::Portal, ..) => zone.portals.push(self.portal(object, site, problems)?),
            (Meaning::Door | Meaning::Region, ..) if object.name.trim().is_empty() => {
                return Err(Fault::Wrong("it needs a name, by which scripts know it".into()));
            }
            (Meaning::Door | Meaning::Region, ..)
                if zone.doors.len() + zone.regions.len() == MAX_AREAS =>
            {
                return Err(Fault::Wrong(format!(
                    "a zone has at most {MAX_AREAS} doors and regions"
                )));
            }
            (Meaning::Door, ..) => {
                let drawn = object.shape.block();
                let area = if zone.terrain.level().is_some() {
                    drawn.area
                } else {
                    tiles_under(drawn.area)
                };
                zone.doors.push(Door { name: object.name.clone(), block: Block { area, ..drawn } })
            }
            (Meaning::Region, ..) => {
                zone.regions.push(Region { name: object.name.clone(), shape: object.shape.roomy() })
            }
            (Meaning::Object, ..) => {
                let (class, properties) = (object.class.to_lowercase(), object.properties.clone());
                fix(&object.class, Fixture::Object(Arc::new(OwnObject { class, properties })))
            }
            (Meaning::Bank, ..) => fix("Bank", Fixture::Bank),
            (Meaning::Vendor, Some(economy), _) => {
                let (name, vendor) = self.named(object, "vendor", &economy.vendors)?;
                fix(&name, Fixture::Vendor(vendor))
            }
            (Meaning::Chest, Some(economy), _) => {
                fix("Chest", Fixture::Chest(self.named(object, "loot", &economy.loot)?.1))
            }
            (Meaning::Npc, _, Some(bestiary)) => zone
                .spawners
                .push(spawner(Spawned::Npc(self.named(object, "npc", &bestiary.npc)?.0))?),
            (Meaning::Node, _, Some(bestiary)) => {
                let (name, template) = self.named(object, "node", &bestiary.node)?;
                zone.spawners.push(spawner(Spawned::Node(name, template))?);
            }
            _ => {}
        }
        Ok(())
    }

    fn portal(
        &self,
        object: &MapObject,
        own: &Site,
        problems: &mut Problems,
    ) -> Result<Portal, Fault> {
        let target = self.target(property(object, "zone")?)?;
        let arrival = match (object.properties.get("spawn"), &self.sites[target]) {
            (Some(spawn), Some(site)) if site.is_whole => {
                let missing =
                    || Fault::Wrong(self.hints.unknown("spawn", spawn, site.entrance_names()));
                site.entrance(spawn).ok_or_else(missing)?.shape.clone()
            }
            (None, Some(site)) => match destination(object)?.filter(|_| site.is_whole) {
                Some(spot) => arrival_at(spot, object, [own, site], problems)?,
                None => site.default_spawn(),
            },
            _ => Shape::new(Vec::new()),
        };
        self.reader.spend_bytes(size_of_val(arrival.corners())).map_err(Fault::Wrong)?;
        Ok(Portal { shape: object.shape.roomy(), target: ZoneId(target), arrival })
    }

    /// The zone called `name`, or else the one zone whose map file is.
    fn target(&self, name: &str) -> Result<usize, Fault> {
        if let Some(&index) = self.zones.get(name) {
            return Ok(index);
        }
        match self.zones_of_maps.get(&file_name(name)) {
            Some(&Some(index)) => Ok(index),
            Some(None) => {
                Err(Fault::Wrong(format!("several zones use `{name}`; name one of them")))
            }
            None if self.zones.contains_key("") => Err(Fault::Echo),
            None => Err(self.unknown("zone", name, self.zones.keys().copied())),
        }
    }

    /// The entry of `table` that the object's property `kind` names.
    fn named<T>(
        &self,
        object: &MapObject,
        kind: &str,
        table: &BTreeMap<String, Arc<T>>,
    ) -> Result<(String, Arc<T>), Fault> {
        let name = property(object, kind)?;
        let missing = || self.unknown(kind, name, table.keys().map(String::as_str));
        Ok((name.to_owned(), table.get(name).ok_or_else(missing)?.clone()))
    }

    fn unknown<'n>(&self, kind: &str, name: &str, known: impl Iterator<Item = &'n str>) -> Fault {
        Fault::Unknown { name: name.to_owned(), message: self.hints.unknown(kind, name, known) }
    }
}

/// The point that a portal's properties give.
fn destination(portal: &MapObject) -> Result<Option<Spot>, Fault> {
    let [x, y, z] = ["x", "y", "to_z"].map(|key| {
        let wrong = |text| Fault::Wrong(format!("its `{key}` is `{text}`; write a number"));
        let number = |text: &String| {
            text.parse().ok().filter(|it: &f32| it.is_finite()).ok_or_else(|| wrong(text.clone()))
        };
        portal.properties.get(key).map(number).transpose()
    });
    match (x?, y?, z?) {
        (Some(x), Some(y), z) => Ok(Some(Spot { x, y, z })),
        (None, None, None) => Ok(None),
        _ => Err(Fault::Wrong("it needs both an `x` and a `y` to lead to a point".into())),
    }
}

fn arrival_at(
    spot: Spot,
    portal: &MapObject,
    [own, target]: [&Site; 2],
    problems: &mut Problems,
) -> Result<Shape, Fault> {
    let (terrain, unit) = (
        &target.ground.terrain,
        if own.has_portals_in_pixels { target.tile_size } else { Vec2::ONE },
    );
    let point = spot.flat() / unit;
    let mistake = |cause| format!("it leads to {}, {}, {cause}", point.x, point.y);
    if let Some(floor) = terrain.floor(Spot { z: spot.z, ..point.into() }) {
        return Ok(Shape::point(floor));
    }
    if !terrain.bounds().contains(point) {
        return Err(Fault::Wrong(mistake(
            "outside that zone; `legend.portal_unit` says whether these are tiles or pixels",
        )));
    }
    let beside = terrain.tiles().and_then(|tiles| tiles.nearest_open(point));
    let beside = beside.ok_or_else(|| Fault::Wrong(mistake("where nobody can stand")))?;
    problems.warn(
        portal.problem(mistake("which is a wall, so players arrive on the nearest open tile")),
    );
    Ok(Shape::point(beside.extend(0.0)))
}

/// Routes go from tile to tile, and would miss anything smaller.
fn tiles_under(Rect { min, max }: Rect) -> Rect {
    const OVERHANG: f32 = 0.1;
    let min = (min + OVERHANG).floor();
    Rect { min, max: (max - OVERHANG).ceil().max(min + 1.0) }
}

/// Whether it is a spawn that is not the default, and that no portal could name.
fn is_idle_spawn(object: &MapObject, site: &Site) -> bool {
    let is_it = |other: Option<&MapObject>| other.is_some_and(|it| core::ptr::eq(it, object));
    object.is(Meaning::Spawn)
        && !is_it(site.first_spawn())
        && (object.name.is_empty() || !is_it(site.entrance(&object.name)))
}

fn file_name(path: &str) -> String {
    path.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase()
}

fn property<'a>(object: &'a MapObject, name: &str) -> Result<&'a str, Fault> {
    object
        .properties
        .get(name)
        .map(String::as_str)
        .ok_or_else(|| Fault::Wrong(format!("it needs a property `{name}`")))
}

fn count(object: &MapObject) -> Result<u32, Fault> {
    let Some(text) = object.properties.get("count") else { return Ok(1) };
    // A property of the type `float`.
    text.strip_suffix(".0")
        .unwrap_or(text)
        .parse()
        .ok()
        .filter(|&count| count <= MAX_COUNT)
        .ok_or_else(|| {
            Fault::Wrong(format!("`count` must be a whole number from 0 to {MAX_COUNT}"))
        })
}

/// What a zone's objects refer to. A part that failed to load is `None`, and goes unchecked.
#[derive(Clone, Copy)]
pub(crate) struct ObjectReferences<'a> {
    pub(crate) economy: Option<&'a Economy>,
    pub(crate) bestiary: Option<&'a Bestiary>,
}
