//! What map objects mean: spawns, portals, fixtures, spawners and places.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;

use toml::Spanned;
use zoneline_model::prelude::*;
use zoneline_model::{Rect, Shape, Vec2, ZoneId};

use crate::economy::Economy;
use crate::map::{Map, MapObject, Meaning};
use crate::npcs::Bestiary;
use crate::problem::{Problems, unknown};
use crate::zone::{Fixture, PlacedFixture, Portal, Spawned, Spawner, ZoneTemplate};
use crate::zone_settings::ZoneSettings;

const MAX_COUNT: u32 = 100_000;

pub(crate) struct Linker<'a> {
    pub(crate) zones: &'a [Spanned<ZoneSettings>],
    /// `None` for one that failed to load.
    pub(crate) maps: &'a [Option<Map>],
    pub(crate) stock: ObjectReferences<'a>,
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

impl Fault {
    fn unknown<'a>(kind: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Self {
        Self::Unknown { name: name.to_owned(), message: unknown(kind, name, known) }
    }
}

/// A map's first spawn, or else its middle.
pub(crate) fn default_spawn(map: &Map) -> Shape {
    let drawn = map.objects.iter().find(|object| object.is(Meaning::Spawn));
    drawn.map_or_else(
        || Shape::new(vec![map.terrain.bounds.centre()]),
        |object| object.shape.clone(),
    )
}

impl Linker<'_> {
    /// Returns whether all that a quest may depend on is in place.
    pub(crate) fn place_all(
        &self,
        map: &Map,
        zone: &mut ZoneTemplate,
        problems: &mut Problems,
    ) -> bool {
        let mut is_whole = true;
        for object in &map.objects {
            let position = object.shape.bounds.centre();
            zone.places.entry(object.name.clone()).or_insert(position);
            let Some(meaning) = object.meaning.filter(|&it| it != Meaning::Wall) else { continue };
            let is_buried = map.is_whole && !zone.terrain.is_open(position);
            let buried = is_buried
                .then(|| Fault::Wrong("its centre is in a wall or outside the map".into()));
            for fault in buried.into_iter().chain(self.place(object, meaning, zone).err()) {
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
        object: &MapObject,
        meaning: Meaning,
        zone: &mut ZoneTemplate,
    ) -> Result<(), Fault> {
        let position = object.shape.bounds.centre();
        let mut fix = |fixture| {
            zone.fixtures.push(PlacedFixture { name: object.name.clone(), position, fixture })
        };
        let spawner =
            |what| Ok(Spawner { what, count: count(object)?, area: object.shape.clone() });
        match (meaning, self.stock.economy, self.stock.bestiary) {
            (Meaning::Portal, ..) => zone.portals.push(self.portal(object)?),
            (Meaning::Bank, ..) => fix(Fixture::Bank),
            (Meaning::Vendor, Some(economy), _) => {
                fix(Fixture::Vendor(named(object, "vendor", &economy.vendors)?.1))
            }
            (Meaning::Chest, Some(economy), _) => {
                fix(Fixture::Chest(named(object, "loot", &economy.loot)?.1))
            }
            (Meaning::Npc, _, Some(bestiary)) => {
                zone.spawners.push(spawner(Spawned::Npc(named(object, "npc", &bestiary.npc)?.0))?)
            }
            (Meaning::Node, _, Some(bestiary)) => {
                let (name, template) = named(object, "node", &bestiary.node)?;
                zone.spawners.push(spawner(Spawned::Node(name, template))?);
            }
            _ => {}
        }
        Ok(())
    }

    fn portal(&self, object: &MapObject) -> Result<Portal, Fault> {
        let target = self.target(property(object, "zone")?)?;
        let arrival = match (object.properties.get("spawn"), &self.maps[target]) {
            (Some(spawn), Some(map)) if map.is_whole => {
                let places = || {
                    map.objects.iter().filter(|it| it.is(Meaning::Spawn) || it.is(Meaning::Portal))
                };
                let missing = || {
                    Fault::Wrong(unknown("spawn", spawn, places().map(|place| place.name.as_str())))
                };
                places().find(|place| place.name == *spawn).ok_or_else(missing)?.shape.clone()
            }
            (None, Some(map)) => default_spawn(map),
            _ => Shape::new(Vec::new()),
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

    /// The zone called `name`, or else the one zone whose map file is.
    fn target(&self, name: &str) -> Result<usize, Fault> {
        let zones = || self.zones.iter().map(Spanned::get_ref);
        if let Some(index) = zones().position(|zone| zone.name == name) {
            return Ok(index);
        }
        let file_name = |path: &str| path.rsplit(['/', '\\']).next().map(str::to_lowercase);
        let has_map = |zone: &ZoneSettings| {
            zone.map
                .as_ref()
                .is_some_and(|map| file_name(&map.to_string_lossy()) == file_name(name))
        };
        let mut users = zones().enumerate().filter(|(_, zone)| has_map(zone));
        match (users.next(), users.next()) {
            (Some((index, _)), None) => Ok(index),
            (Some(_), Some(_)) => {
                Err(Fault::Wrong(format!("several zones use `{name}`; name one of them")))
            }
            (None, _) if zones().any(|zone| zone.name.is_empty()) => Err(Fault::Echo),
            (None, _) => Err(Fault::unknown("zone", name, zones().map(|zone| zone.name.as_str()))),
        }
    }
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

/// The entry of `table` that the object's property `kind` names.
fn named<T>(
    object: &MapObject,
    kind: &str,
    table: &BTreeMap<String, Arc<T>>,
) -> Result<(String, Arc<T>), Fault> {
    let name = property(object, kind)?;
    let entry = table
        .get(name)
        .ok_or_else(|| Fault::unknown(kind, name, table.keys().map(String::as_str)))?;
    Ok((name.to_owned(), entry.clone()))
}

/// What a zone's objects refer to. A part that failed to load is `None`, and goes unchecked.
#[derive(Clone, Copy)]
pub(crate) struct ObjectReferences<'a> {
    pub(crate) economy: Option<&'a Economy>,
    pub(crate) bestiary: Option<&'a Bestiary>,
}
