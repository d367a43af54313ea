//! A zone as it was designed, with its portals linked to their destinations.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;
use core::net::SocketAddr;
use core::ops::Deref;
use core::time::Duration;

use bytes::Bytes;
use rand::RngExt;
use zoneline_model::prelude::*;
use zoneline_model::{Rect, Rng, Shape, Vec2, ZoneId};
use zoneline_space::Terrain;

use crate::economy::{LootTable, Vendor};
use crate::npcs::NodeTemplate;

pub struct ZoneTemplate {
    pub id: ZoneId,
    pub name: String,
    pub listen: Option<SocketAddr>,
    pub tick_hz: u32,
    pub tick_budget: Duration,
    pub view_radius: f32,
    pub max_players: u32,
    /// How many copies may run at once: layers, or instances.
    pub max_layers: u32,
    /// How long a further copy stays open once it is empty.
    pub linger: Duration,
    /// Each party, and each player in none, gets a copy of its own.
    pub instanced: bool,
    pub pvp: bool,
    pub node: Option<String>,
    pub ground: Arc<Ground>,
    /// Where players appear who have no other place to go. Its centre is open.
    pub spawn: Shape,
    pub portals: Vec<Portal>,
    pub fixtures: Vec<PlacedFixture>,
    pub spawners: Vec<Spawner>,
    /// The centre of each named object.
    pub places: BTreeMap<String, Vec2>,
}

/// The part of a zone that all zones on one map share. Its fields read as the zone's own.
pub struct Ground {
    pub terrain: Terrain,
    /// Made once: scanning a large map for each arrival would stall the zone.
    pub wall_runs: Vec<u32>,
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
pub struct Spawner {
    pub what: Spawned,
    pub count: u32,
    pub area: Shape,
}

pub enum Spawned {
    Npc(String),
    Node(String, Arc<NodeTemplate>),
}

pub struct Portal {
    pub shape: Shape,
    pub target: ZoneId,
    /// Where in the target it leads. Its centre is open.
    pub arrival: Shape,
}

pub struct PlacedFixture {
    pub name: String,
    pub position: Vec2,
    pub fixture: Fixture,
}

/// Something on the map that players deal with.
#[derive(Clone)]
pub enum Fixture {
    Vendor(Arc<Vendor>),
    Bank,
    Chest(Arc<LootTable>),
}

impl ZoneTemplate {
    /// A random open point in `area`, or else its centre.
    pub fn point_in(&self, area: &Shape, rng: &mut Rng) -> Vec2 {
        let Rect { min, max } = area.bounds;
        let mut tries = (0..16).map(|_| min + (max - min) * Vec2::new(rng.random(), rng.random()));
        let found = tries.find(|&point| area.contains(point) && self.terrain.is_open(point));
        found.unwrap_or(area.bounds.centre())
    }
}
