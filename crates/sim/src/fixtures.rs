//! What stands on the map for players to deal with: vendors, banks, chests and a studio's objects.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;
use core::mem::discriminant;

use zoneline_content::{Fixture, LootTable, OwnObject, PlacedFixture, Vendor, ZoneTemplate};
use zoneline_model::prelude::*;
use zoneline_model::{EntityId, ErrorCode, HolderId, Refusal, require};
use zoneline_proto::EntityKind;

use crate::facts::Facts;
use crate::scene::{Body, Scene};

#[derive(Default)]
pub(crate) struct Fixtures {
    all: BTreeMap<EntityId, Fixture>,
    tax: Option<Tax>,
}

/// What the vendors add to a price in money, for a guild.
#[derive(Clone, Copy)]
pub(crate) struct Tax {
    pub(crate) guild: HolderId,
    millionths: u64,
}

impl Tax {
    pub(crate) fn new(guild: HolderId, percent: f64) -> Result<Self, Refusal> {
        let is_sane = (0.0..=100.0).contains(&percent);
        require(is_sane, ErrorCode::InvalidArgument, "a tax is from 0 to 100 percent")?;
        Ok(Self { guild, millionths: (percent * 10_000.0 + 0.5) as u64 })
    }

    /// Rounded up, as far as a price can go.
    pub(crate) fn on(self, price: u32) -> u32 {
        let share = (u64::from(price) * self.millionths).div_ceil(1_000_000);
        (share as u32).min(u32::MAX - price)
    }
}

impl Fixtures {
    /// Updates those that stand as `zone` has them, and removes the others.
    pub(crate) fn refit(&mut self, zone: &ZoneTemplate, scene: &mut Scene) {
        self.all.retain(|&id, fixture| {
            let is_it = |placed: &&PlacedFixture| {
                stands_as(&scene[id], placed)
                    && discriminant(&placed.fixture) == discriminant(fixture)
            };
            let same = zone.fixtures.iter().find(is_it);
            match same {
                Some(placed) => *fixture = placed.fixture.clone(),
                None => scene.remove(id),
            }
            same.is_some()
        });
    }

    /// Places those of the scene's zone that are not there yet.
    pub(crate) fn place_missing(&mut self, scene: &mut Scene) {
        let standing: Vec<_> = self.all.keys().copied().collect();
        for placed in &scene.zone().clone().fixtures {
            if standing.iter().any(|&id| stands_as(&scene[id], placed)) {
                continue;
            }
            let kind = match placed.fixture {
                Fixture::Vendor(_) => EntityKind::Vendor,
                Fixture::Bank => EntityKind::Bank,
                Fixture::Chest(_) => EntityKind::Chest,
                Fixture::Object(_) => EntityKind::Object,
            };
            let id = scene.spawn(kind, placed.name.clone(), placed.position, None);
            if let Fixture::Object(object) = &placed.fixture {
                let _ = scene[id].properties_mut().set("class", &object.class);
            }
            self.all.insert(id, placed.fixture.clone());
        }
    }

    pub(crate) fn tax(&self) -> Option<Tax> {
        self.tax
    }

    pub(crate) fn set_tax(&mut self, tax: Option<Tax>) {
        self.tax = tax;
    }

    pub(crate) fn forget(&mut self, id: EntityId) {
        self.all.remove(&id);
    }

    pub(crate) fn object(&self, id: EntityId) -> Option<&OwnObject> {
        match self.all.get(&id)? {
            Fixture::Object(object) => Some(object),
            _ => None,
        }
    }

    pub(crate) fn objects_of(&self, class: &str) -> impl Iterator<Item = EntityId> {
        self.all
            .keys()
            .copied()
            .filter(move |&id| self.object(id).is_some_and(|it| it.class == class))
    }

    pub(crate) fn chests(&self) -> impl Iterator<Item = (EntityId, &Arc<LootTable>)> {
        self.all.iter().filter_map(|(&id, fixture)| match fixture {
            Fixture::Chest(table) => Some((id, table)),
            _ => None,
        })
    }

    /// The vendor of this number, if the player can reach it.
    pub(crate) fn vendor(
        &self,
        player: EntityId,
        number: u32,
        facts: &Facts,
    ) -> Result<&Vendor, Refusal> {
        let Some(Fixture::Vendor(vendor)) = self.all.get(&number.into()) else {
            return Err(Refusal::fixed(ErrorCode::NoSuchEntity, "no such vendor"));
        };
        facts.require_reach(player, number.into())?;
        Ok(vendor)
    }

    pub(crate) fn require_bank(&self, player: EntityId, facts: &Facts) -> Result<(), Refusal> {
        let mut banks = self.all.iter().filter(|(_, fixture)| matches!(fixture, Fixture::Bank));
        let is_near = banks.any(|(&bank, _)| facts.require_reach(player, bank).is_ok());
        require(is_near, ErrorCode::OutOfRange, "no bank is within reach")
    }
}

fn stands_as(body: &Body, placed: &PlacedFixture) -> bool {
    body.name() == placed.name && body.position() == placed.position
}
