//! What map objects mean: spawns, portals, fixtures, spawners and places.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::map::MapObject;
use super::problem::unknown;
use super::zone::{Placed, Portal, Spawner, Stock};
use super::{Fixture, Map, Spawned, ZoneTemplate};
use crate::base::{Rect, Shape, Vec2, ZoneId};

/// Each class, with the properties that it reads.
const CLASSES: [(&str, &[&str]); 8] = [
    ("spawn", &[]),
    ("place", &[]),
    ("portal", &["zone", "spawn"]),
    ("vendor", &["vendor"]),
    ("bank", &[]),
    ("chest", &["loot"]),
    ("npc", &["npc", "count"]),
    ("node", &["node", "count"]),
];
const MAX_COUNT: u32 = 100_000;

pub(super) struct Linker<'a> {
    pub(super) names: &'a [&'a str],
    /// `None` for one that failed to load.
    pub(super) maps: &'a [Option<Map>],
    pub(super) stock: Stock<'a>,
}

/// A map's first spawn, or else its middle.
pub(super) fn default_spawn(map: &Map) -> Shape {
    let drawn = map.objects.iter().find(|object| object.is("spawn"));
    drawn.map_or_else(
        || Shape::new(vec![map.terrain.bounds.centre()]),
        |object| object.shape.clone(),
    )
}

impl Linker<'_> {
    pub(super) fn place(&self, object: &MapObject, zone: &mut ZoneTemplate) -> Result<(), String> {
        let position = object.shape.bounds.centre();
        zone.places.entry(object.name.clone()).or_insert(position);
        let Some(&(class, keys)) = CLASSES.iter().find(|(class, _)| object.is(class)) else {
            return if object.is_typed {
                Err(unknown("class", &object.class, CLASSES.map(|(class, _)| class)))
            } else {
                Ok(())
            };
        };
        if let Some(stranger) =
            object.properties.keys().find(|key| object.is_typed && !keys.contains(&key.as_str()))
        {
            return Err(unknown("key", stranger, keys.iter().copied().chain(["name", "size"])));
        }
        if !zone.terrain.is_open(position) {
            return Err("its centre is in a wall or outside the map".into());
        }
        let mut fix =
            |fixture| zone.fixtures.push(Placed { name: object.name.clone(), position, fixture });
        let spawner = |what| {
            Ok::<_, String>(Spawner { what, count: count(object)?, area: object.shape.clone() })
        };
        match (class, self.stock.economy, self.stock.bestiary) {
            ("portal", ..) => zone.portals.push(self.portal(object)?),
            ("bank", ..) => fix(Fixture::Bank),
            ("vendor", Some(economy), _) => {
                fix(Fixture::Vendor(named(object, "vendor", &economy.vendors)?.1))
            }
            ("chest", Some(economy), _) => {
                fix(Fixture::Chest(named(object, "loot", &economy.loot)?.1))
            }
            ("npc", _, Some(bestiary)) => {
                zone.spawners.push(spawner(Spawned::Npc(named(object, "npc", &bestiary.npc)?.0))?)
            }
            ("node", _, Some(bestiary)) => {
                let (name, template) = named(object, "node", &bestiary.node)?;
                zone.spawners.push(spawner(Spawned::Node(name, template))?);
            }
            _ => {}
        }
        Ok(())
    }

    fn portal(&self, object: &MapObject) -> Result<Portal, String> {
        let name = property(object, "zone")?;
        let target = self
            .names
            .iter()
            .position(|zone| *zone == name)
            .ok_or_else(|| unknown("zone", name, self.names.iter().copied()))?;
        let arrival = match (object.properties.get("spawn"), &self.maps[target]) {
            (Some(spawn), Some(map)) => {
                let places =
                    || map.objects.iter().filter(|other| other.is("spawn") || other.is("portal"));
                let missing = || unknown("spawn", spawn, places().map(|place| place.name.as_str()));
                places().find(|place| place.name == *spawn).ok_or_else(missing)?.shape.clone()
            }
            (None, Some(map)) => default_spawn(map),
            (_, None) => Shape::new(Vec::new()),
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
    object
        .properties
        .get(name)
        .map(String::as_str)
        .ok_or_else(|| format!("it needs a text property `{name}`"))
}

fn count(object: &MapObject) -> Result<u32, String> {
    let Some(text) = object.properties.get("count") else { return Ok(1) };
    text.parse()
        .ok()
        .filter(|&count| count <= MAX_COUNT)
        .ok_or_else(|| format!("`count` must be from 0 to {MAX_COUNT}"))
}

/// The entry of `table` that the object's property `kind` names.
fn named<T>(
    object: &MapObject,
    kind: &str,
    table: &BTreeMap<String, Arc<T>>,
) -> Result<(String, Arc<T>), String> {
    let name = property(object, kind)?;
    let entry =
        table.get(name).ok_or_else(|| unknown(kind, name, table.keys().map(String::as_str)))?;
    Ok((name.to_owned(), entry.clone()))
}
