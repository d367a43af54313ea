//! What the autopilot knows from the world's files: where things are, its own zone first.

use zoneline_content::{Content, Fixture, Spawned, ZoneTemplate};
use zoneline_model::prelude::*;
use zoneline_model::{TemplateId, Vec3, ZoneId};

pub(super) type Location = (ZoneId, Vec3);

pub(super) struct Bearings<'a> {
    pub(super) content: &'a Content,
    pub(super) zone: ZoneId,
}

impl Bearings<'_> {
    fn home_of(&self, is_it: impl Fn(&Spawned) -> bool) -> Option<Location> {
        self.zones_from_here().find_map(|zone| {
            Some((zone.id, zone.spawners.iter().find(|spawner| is_it(&spawner.what))?.area.centre))
        })
    }

    pub(super) fn npc_home(&self, npc: &str) -> Option<Location> {
        self.home_of(|spawned| matches!(spawned, Spawned::Npc(name) if name == npc))
    }

    pub(super) fn node_home(&self, item: TemplateId) -> Option<Location> {
        self.home_of(
            |spawned| matches!(spawned, Spawned::Node(_, node) if *node.template.get_ref() == item),
        )
    }

    pub(super) fn seller(&self, item: TemplateId) -> Option<(Location, (u32, Option<TemplateId>))> {
        let offer = |for_money: bool| {
            self.fixture(|fixture| {
                let Fixture::Vendor(vendor) = fixture else { return None };
                let mut offers =
                    vendor.offers().filter(|(.., currency)| currency.is_none() == for_money);
                offers.find(|offer| offer.0 == item).map(|(_, price, currency)| (price, currency))
            })
        };
        offer(true).or_else(|| offer(false))
    }

    pub(super) fn fixture<T>(&self, pick: impl Fn(&Fixture) -> Option<T>) -> Option<(Location, T)> {
        self.zones_from_here().find_map(|zone| {
            zone.fixtures
                .iter()
                .find_map(|placed| Some(((zone.id, placed.position), pick(&placed.fixture)?)))
        })
    }

    fn zones_from_here(&self) -> impl Iterator<Item = &ZoneTemplate> {
        let content = self.content;
        core::iter::once(content.zone(self.zone)).chain(&content.zones).map(|zone| &**zone)
    }

    /// The weakest NPC that gives experience.
    pub(super) fn easiest_prey(&self) -> Result<String, String> {
        let prey = self.content.bestiary.npc.iter().filter(|(name, npc)| {
            npc.hostile && npc.experience > 0 && self.npc_home(name).is_some()
        });
        let weakest = prey.min_by_key(|(_, npc)| npc.stats.get("health"));
        Ok(weakest.ok_or("no NPC in the world gives experience")?.0.clone())
    }

    /// For an NPC that lives nowhere: one that does, and calls it up in a fight.
    pub(super) fn summoner_of(&self, npc: &str) -> Option<String> {
        let content = self.content;
        let summons_it = |spell: &String| {
            content.combat.spell[spell].summon.iter().any(|it| it.npc.get_ref() == npc)
        };
        let mut all = content.bestiary.npc.iter().filter(|_| self.npc_home(npc).is_none());
        let found = all.find(|(name, it)| {
            it.spells.iter().any(|known| summons_it(known.spell.get_ref()))
                && self.npc_home(name).is_some()
        });
        found.map(|(name, _)| name.clone())
    }
}
