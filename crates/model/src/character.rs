//! A logged-in character, as it travels between zones and nodes.

use serde::{Deserialize, Serialize};

use crate::circle::Circle;
use crate::items::{Inventory, Sale};
use crate::prelude::*;
use crate::progress::Progress;
use crate::{AccountId, CharacterId, Vec3};

const MAX_SALES: usize = 12;

/// What lives in memory between saves.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Vitals {
    pub zone: String,
    pub position: Vec3,
    pub health: u32,
}

/// It holds nothing of its login, so it can be recorded.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Character {
    pub id: CharacterId,
    pub account: AccountId,
    pub name: String,
    pub vitals: Vitals,
    pub progress: Progress,
    pub inventory: Inventory,
    pub muted_until_ms: u64,
    pub has_seen_inventory: bool,
    /// How many `S_ZoneEntered` this login has been sent.
    pub visit: u32,
    /// An `ArrivalCause`, for the next of them.
    pub arrival: i32,
    pub sales: Sales,
    pub circle: Circle,
}

/// What this login can buy back. It is not saved, so no crash can bring a sale back twice.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Sales {
    /// Each with its number, the latest first.
    all: Vec<(u32, Sale)>,
    last_number: u32,
}

impl Sales {
    pub fn iter(&self) -> impl Iterator<Item = &(u32, Sale)> {
        self.all.iter()
    }

    pub fn add(&mut self, sale: Sale) {
        self.last_number = self.last_number.wrapping_add(1);
        self.all.truncate(MAX_SALES - 1);
        self.all.insert(0, (self.last_number, sale));
    }

    pub fn remove(&mut self, number: u32) {
        self.all.retain(|(other, _)| *other != number);
    }
}

/// What a character takes from one process to another, besides what is saved.
///
/// Nodes of different versions exchange this during an upgrade: add fields, and never rename one.
#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
struct Baggage {
    visit: u32,
    arrival: i32,
    sales: Sales,
}

impl Character {
    pub fn loaded(name: String, vitals: Vitals, progress: Progress, inventory: Inventory) -> Self {
        Self {
            id: inventory.owner,
            // Until its real one is set, it counts as an account of its own.
            account: AccountId(inventory.owner.0),
            name,
            vitals,
            progress,
            inventory,
            muted_until_ms: 0,
            has_seen_inventory: false,
            visit: 0,
            arrival: 0,
            sales: Sales::default(),
            circle: Circle::default(),
        }
    }

    pub fn pack(&self) -> String {
        let baggage =
            Baggage { visit: self.visit, arrival: self.arrival, sales: self.sales.clone() };
        serde_json::to_string(&baggage).expect("lists, texts and numbers always serialize")
    }

    /// Nothing in it is precious, so what cannot be read is left behind.
    pub fn unpack(&mut self, baggage: &str) {
        Baggage { visit: self.visit, arrival: self.arrival, sales: self.sales } =
            serde_json::from_str(baggage).unwrap_or_default();
    }
}
