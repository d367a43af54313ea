//! A zone as it was designed, with its portals linked to their destinations.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;
use core::net::SocketAddr;
use core::ops::Deref;
use core::time::Duration;

use bytes::Bytes;
use rand::RngExt;
use zoneline_model::prelude::*;
use zoneline_model::{Block, Custom, Rect, Rng, Shape, Vec2, Vec3, ZoneId};
use zoneline_proto::{Area, Point};
use zoneline_space::Terrain;

use crate::economy::{LootTable, Vendor};
use crate::npcs::NodeTemplate;

#[derive(Clone)]
pub struct ZoneTemplate {
    pub id: ZoneId,
    pub name: String,
    pub listen: Option<SocketAddr>,
    pub tick_hz: u32,
    pub tick_budget: Duration,
    /// Beside each layer's own, for its sockets and updates.
    pub threads: u32,
    pub view_radius: f32,
    pub max_players: u32,
    /// How many copies may run at once: layers, or instances.
    pub max_layers: u32,
    /// How long a further copy stays open once it is empty.
    pub linger: Duration,
    /// Each party, and each player in none, gets a copy of its own.
    pub instanced: bool,
    /// For one account. 0 is no limit.
    pub instances_per_hour: u32,
    /// For one who has left the instance's party. Zero is never.
    pub expel_after: Duration,
    /// The share of its full durability that each worn item loses at a death.
    pub death_wear: f64,
    pub mounts: bool,
    pub pvp: bool,
    pub node: Option<String>,
    pub ground: Arc<Ground>,
    /// Where players appear who have no other place to go. Its centre is open.
    pub spawn: Shape,
    pub portals: Vec<Portal>,
    pub fixtures: Vec<PlacedFixture>,
    pub spawners: Vec<Spawner>,
    /// `terrain` has them open.
    pub doors: Vec<Door>,
    pub regions: Vec<Region>,
    /// The centre of each named object.
    pub places: BTreeMap<String, Vec3>,
}

/// The part of a zone that all zones on one map share. Its fields read as the zone's own.
#[derive(Clone)]
pub struct Ground {
    pub terrain: Terrain,
    /// Made once: scanning a large map for each arrival would stall the zone.
    pub wall_runs: Arc<[u32]>,
    pub fences: Arc<[Area]>,
    /// What its map looks like, as JSON. A field has none.
    pub scenery: Option<Bytes>,
}

impl Deref for ZoneTemplate {
    type Target = Ground;

    fn deref(&self) -> &Ground {
        &self.ground
    }
}

/// Keeps `count` of something in an area, and replaces each that is gone.
#[derive(Clone)]
pub struct Spawner {
    /// Its object's.
    pub name: String,
    pub what: Spawned,
    pub count: u32,
    pub area: Shape,
}

#[derive(Clone)]
pub enum Spawned {
    Npc(String),
    Node(String, Arc<NodeTemplate>),
}

#[derive(Clone)]
pub struct Portal {
    pub shape: Shape,
    pub target: ZoneId,
    /// Where in the target it leads. Its centre is open.
    pub arrival: Shape,
}

#[derive(Clone)]
pub struct PlacedFixture {
    pub name: String,
    pub position: Vec3,
    pub fixture: Fixture,
}

/// Something on the map that players deal with.
#[derive(Clone)]
pub enum Fixture {
    Vendor(Arc<Vendor>),
    Bank,
    Chest(Arc<LootTable>),
    Object(Arc<OwnObject>),
}

/// Of a studio's own class.
pub struct OwnObject {
    /// In lower case, as the names of its properties are.
    pub class: String,
    pub properties: Custom,
}

#[derive(Clone, PartialEq)]
pub struct Door {
    pub name: String,
    /// On a flat map, whole tiles.
    pub block: Block,
}

#[derive(Clone)]
pub struct Region {
    pub name: String,
    pub shape: Shape,
}

impl ZoneTemplate {
    /// A copy for one layer, in which the doors that are shut are walls.
    pub fn with_doors_shut(&self, is_shut: impl Fn(&Door) -> bool) -> Self {
        let shut: Vec<_> =
            self.doors.iter().filter(|door| is_shut(door)).map(|door| door.block).collect();
        let terrain = self.terrain.with_doors_shut(&shut);
        Self { ground: Arc::new(Ground { terrain, ..Ground::clone(self) }), ..self.clone() }
    }

    /// For the wire. Only on a level has it a height.
    pub fn to_point(&self, Vec3 { x, y, z }: Vec3) -> Point {
        Point { x, y, z: self.terrain.level().map(|_| z) }
    }

    /// A random open point in `area`, or else its centre.
    pub fn point_in(&self, area: &Shape, rng: &mut Rng) -> Vec3 {
        let Rect { min, max } = area.bounds;
        let tries = (0..16).map(|_| min + (max - min) * Vec2::new(rng.random(), rng.random()));
        tries
            .filter(|&point| area.covers(point))
            .find_map(|point| self.floor_in(area, point))
            .unwrap_or(area.centre)
    }

    /// The floor of `area` at `point`. On a hillside, that may lie above or below the area itself.
    pub fn floor_in(&self, area: &Shape, point: Vec2) -> Option<Vec3> {
        let Some(level) = self.terrain.level() else { return self.terrain.floor(point) };
        let is_its_own = |floor: &Vec3| {
            (area.heights[0]..=area.heights[1]).contains(&floor.z)
                && level.is_connected(area.centre, *floor)
        };
        let walked = || {
            Some(level.step(area.centre, point))
                .filter(|step| !step.is_blocked)
                .map(|step| step.end)
        };
        level.floor(point.into(), Some(area.centre.z)).filter(is_its_own).or_else(walked)
    }
}
