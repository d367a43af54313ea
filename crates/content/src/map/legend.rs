//! Which of an artist's names mean walls, spawns, portals and the rest.

use alloc::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use zoneline_model::prelude::*;

use super::meaning::Meaning;
use crate::hints::is_slip_for;

/// Custom properties, by their names in lower case.
pub(crate) type Properties = BTreeMap<String, String>;

/// `None` for a list or a table.
pub(super) fn as_text(value: &serde_json::Value) -> Option<String> {
    let is_plain = value.is_number() || value.is_boolean();
    value.as_str().map(|it| it.trim().to_owned()).or_else(|| is_plain.then(|| value.to_string()))
}

pub(super) fn is_true(value: &str) -> bool {
    ["true", "1", "yes"].iter().any(|yes| yes.eq_ignore_ascii_case(value))
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Legend {
    /// The layers, classes and true properties that mean a wall. By default `wall`, `walls`,
    /// `collision` and `collisions`.
    wall: Option<Vec<String>>,
    /// The classes, layers and object names that mean a spawn. By default `spawn`.
    spawn: Option<Vec<String>>,
    /// The classes and layers that mean a portal. By default `portal`.
    portal: Option<Vec<String>>,
    /// The classes and layers that mean a vendor. By default `vendor`.
    vendor: Option<Vec<String>>,
    /// The classes and layers that mean a bank. By default `bank`.
    bank: Option<Vec<String>>,
    /// The classes and layers that mean a chest. By default `chest`.
    chest: Option<Vec<String>>,
    /// The classes and layers that spawn NPCs. By default `npc`.
    npc: Option<Vec<String>>,
    /// The classes and layers that spawn resource nodes. By default `node`.
    node: Option<Vec<String>>,
    /// The classes that mean a door. By default `door`, in a world that has scripts.
    door: Option<Vec<String>>,
    /// The classes that mean a region. By default `region`, in a world that has scripts.
    region: Option<Vec<String>>,
    /// The game's own classes, such as `lever`. Players see and use their objects.
    object: Option<Vec<String>>,
    /// On a level: the classes, and the starts of names, of nodes that nobody walks on or bumps
    /// into. By default `scenery`.
    scenery: Option<Vec<String>>,
    /// What a portal's `x` and `y` are measured in. By default, tiles.
    portal_unit: Option<PortalUnit>,
    /// Whether a tile with a shape from Tiled's collision editor is a wall. By default it is not.
    collision_shapes: Option<bool>,
    /// What the maps call the properties of objects, such as `{ zone = "destination" }`.
    properties: PropertyNames,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum PortalUnit {
    Tiles,
    Pixels,
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct PropertyNames {
    /// The property that names a portal's zone.
    zone: Option<String>,
    /// The property that names where in that zone a portal leads.
    spawn: Option<String>,
    /// The property that names a vendor of `vendors.toml`.
    vendor: Option<String>,
    /// The property that names a chest's table of `loot.toml`.
    loot: Option<String>,
    /// The property that names an NPC of `npcs.toml`.
    npc: Option<String>,
    /// The property that names a resource node of `npcs.toml`.
    node: Option<String>,
    /// The property that says how many NPCs or nodes there are.
    count: Option<String>,
    /// The property that has the x of the point that a portal leads to. A Tiled map has none by default.
    x: Option<String>,
    /// Likewise, for its y.
    y: Option<String>,
}

impl Legend {
    /// A zone's legend, with the world's for each key that it lacks.
    pub(crate) fn or(self, world: Self) -> Self {
        let (own, shared) = (self.properties, world.properties);
        Self {
            wall: self.wall.or(world.wall),
            spawn: self.spawn.or(world.spawn),
            portal: self.portal.or(world.portal),
            vendor: self.vendor.or(world.vendor),
            bank: self.bank.or(world.bank),
            chest: self.chest.or(world.chest),
            npc: self.npc.or(world.npc),
            node: self.node.or(world.node),
            door: self.door.or(world.door),
            region: self.region.or(world.region),
            object: self.object.or(world.object),
            scenery: self.scenery.or(world.scenery),
            portal_unit: self.portal_unit.or(world.portal_unit),
            collision_shapes: self.collision_shapes.or(world.collision_shapes),
            properties: PropertyNames {
                zone: own.zone.or(shared.zone),
                spawn: own.spawn.or(shared.spawn),
                vendor: own.vendor.or(shared.vendor),
                loot: own.loot.or(shared.loot),
                npc: own.npc.or(shared.npc),
                node: own.node.or(shared.node),
                count: own.count.or(shared.count),
                x: own.x.or(shared.x),
                y: own.y.or(shared.y),
            },
        }
    }

    /// A word that the legend lists comes before a stock one.
    pub(super) fn meaning(&self, word: &str) -> Option<Meaning> {
        let lists = [
            (Meaning::Wall, &self.wall),
            (Meaning::Spawn, &self.spawn),
            (Meaning::Portal, &self.portal),
            (Meaning::Vendor, &self.vendor),
            (Meaning::Bank, &self.bank),
            (Meaning::Chest, &self.chest),
            (Meaning::Npc, &self.npc),
            (Meaning::Node, &self.node),
            (Meaning::Place, &None),
        ];
        let word = word.to_lowercase();
        let is_word = |listed: &String| !word.is_empty() && listed.trim().to_lowercase() == word;
        let listed = lists.iter().find(|(_, words)| words.iter().flatten().any(is_word));
        let stock = || {
            lists.iter().find(|(it, words)| words.is_none() && it.stock_words().contains(&&*word))
        };
        listed.or_else(stock).map(|&(meaning, _)| meaning)
    }

    /// For an object that has no other meaning, since older worlds have these words for their own.
    pub(crate) fn scripted_meaning(&self, class: &str) -> Option<Meaning> {
        let lists = [
            (Meaning::Door, &self.door),
            (Meaning::Region, &self.region),
            (Meaning::Object, &self.object),
        ];
        let is_it = |listed: &String| {
            !class.is_empty() && listed.trim().to_lowercase() == class.to_lowercase()
        };
        lists.into_iter().find(|(_, words)| words.iter().flatten().any(is_it)).map(|(it, _)| it)
    }

    pub(crate) fn know_doors_and_regions(&mut self) {
        self.door.get_or_insert_with(|| vec![Meaning::Door.name().into()]);
        self.region.get_or_insert_with(|| vec![Meaning::Region.name().into()]);
    }

    /// Maps that were drawn for release 1 may have an `x` and a `y` of their own.
    pub(super) fn know_coordinates(&mut self) {
        self.properties.x.get_or_insert_with(|| "x".into());
        self.properties.y.get_or_insert_with(|| "y".into());
    }

    pub(crate) fn for_levels(mut self) -> Self {
        self.know_doors_and_regions();
        self.know_coordinates();
        self
    }

    pub(crate) fn level_meaning(&self, class: &str) -> Option<Meaning> {
        let is_link =
            Meaning::Link.stock_words().iter().any(|link| link.eq_ignore_ascii_case(class));
        self.meaning(class).or(self.scripted_meaning(class)).or(is_link.then_some(Meaning::Link))
    }

    pub(super) fn is_scenery(&self, class: &str, name: &str) -> bool {
        let (class, name) = (class.to_lowercase(), name.trim().to_lowercase());
        let means_it = |word: &str| {
            !word.is_empty()
                && if class.is_empty() { name.starts_with(word) } else { class == word }
        };
        let listed = self
            .scenery
            .as_ref()
            .map(|all| all.iter().any(|it| means_it(&it.trim().to_lowercase())));
        class == "scenery" || listed.unwrap_or_else(|| means_it("scenery"))
    }

    pub(crate) fn measures_portals_in_pixels(&self) -> bool {
        self.portal_unit == Some(PortalUnit::Pixels)
    }

    pub(super) fn reads_property(&self, name: &str) -> bool {
        self.property_names().any(|(_, own)| own == name)
    }

    /// Whether a property that means a wall is true.
    pub(super) fn marks_wall(&self, properties: &Properties) -> bool {
        self.wall_marks(properties).next().is_some()
    }

    /// The names of those that do.
    pub(super) fn wall_marks<'a>(
        &self,
        properties: &'a Properties,
    ) -> impl Iterator<Item = &'a String> {
        let set = properties.iter().filter(|(_, value)| is_true(value)).map(|(name, _)| name);
        set.filter(|name| self.meaning(name) == Some(Meaning::Wall))
    }

    pub(super) fn takes_collision_shapes(&self) -> bool {
        self.collision_shapes == Some(true)
    }

    /// Those of `drawn` that `meaning` reads, under their stock names.
    pub(super) fn translate(
        &self,
        meaning: Meaning,
        drawn: &Properties,
    ) -> BTreeMap<String, String> {
        if meaning == Meaning::Object {
            return drawn.clone();
        }
        let entry = |(stock, name): (&str, String)| {
            // Tiled writes a property that was added and left blank.
            let value = drawn.get(&name).filter(|value| !value.is_empty())?;
            Some((stock.to_owned(), value.clone()))
        };
        let is_read = |(stock, _): &(&str, _)| meaning.properties().contains(stock);
        self.property_names().filter(is_read).filter_map(entry).collect()
    }

    /// A warning for each of `drawn` that seems meant for the server, and that nothing reads.
    pub(super) fn unread(&self, meaning: Option<Meaning>, drawn: &Properties) -> Vec<String> {
        if drawn.is_empty() || meaning == Some(Meaning::Object) {
            return Vec::new();
        }
        let stock_names = meaning.map_or(&[][..], Meaning::properties);
        let (read, others): (Vec<_>, Vec<_>) =
            self.property_names().partition(|(stock, _)| stock_names.contains(stock));
        let warning = |name: &String| {
            let is_it = |(_, known): &&(&str, String)| known == name;
            let is_meant = |(_, known): &&(&str, String)| {
                is_slip_for(name, known) && !drawn.contains_key(known)
            };
            let cause = match (others.iter().find(is_it), read.iter().find(is_meant), meaning) {
                _ if read.iter().any(|known| is_it(&known)) => return None,
                (_, Some((_, meant)), _) => format!("; did you mean `{meant}`?"),
                (Some(_), _, Some(_)) => " on this kind of object".into(),
                // Anything may have these.
                (Some((stock, _)), _, None) if !["count", "x", "y", "to"].contains(stock) => {
                    ", since the object has no class that the legend knows".into()
                }
                _ => return None,
            };
            Some(format!("the property `{name}` is ignored{cause}"))
        };
        let filled = drawn.iter().filter(|(_, value)| !value.is_empty());
        filled.filter_map(|(name, _)| warning(name)).collect()
    }

    /// Each stock name, and what the maps call it.
    fn property_names(&self) -> impl Iterator<Item = (&'static str, String)> {
        let PropertyNames { zone, spawn, vendor, loot, npc, node, count, x, y } = &self.properties;
        let names = [
            ("zone", zone),
            ("spawn", spawn),
            ("vendor", vendor),
            ("loot", loot),
            ("npc", npc),
            ("node", node),
            ("count", count),
        ];
        let newer = [("x", x), ("y", y), ("to_z", &None), ("to", &None), ("one_way", &None)];
        let all = names.into_iter().chain(newer.into_iter().filter(|_| x.is_some() || y.is_some()));
        all.map(|(stock, own)| (stock, own.as_deref().unwrap_or(stock).to_lowercase()))
    }
}
