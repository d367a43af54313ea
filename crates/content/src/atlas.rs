//! Where in the world each NPC is, and each item is to be had.

use alloc::collections::{BTreeMap, BTreeSet, VecDeque};
use alloc::sync::Arc;

use zoneline_model::prelude::*;
use zoneline_model::{Inventory, TemplateId, Vec3, ZoneId};
use zoneline_proto::LeadKind;

use crate::economy::{Economy, LootTable};
use crate::npcs::Bestiary;
use crate::zone::{Fixture, Spawned, ZoneTemplate};

/// Of one kind, for one item or NPC. A quest's marker needs no more.
const MAX_ZONES: usize = 8;

#[derive(Default)]
pub struct Atlas {
    npcs: BTreeMap<String, Vec<Source>>,
    items: BTreeMap<TemplateId, Vec<Source>>,
    /// What can be had again and again, also by crafting.
    renewable: BTreeSet<TemplateId>,
    /// For each item that is crafted, a recipe: one that can be made again and again, if any can.
    recipes: BTreeMap<TemplateId, String>,
    /// The weakest NPC that gives experience.
    pub easy_prey: Option<String>,
}

#[derive(Clone)]
pub struct Source {
    pub kind: LeadKind,
    /// That of the entity.
    pub name: Arc<str>,
    pub zone: ZoneId,
    pub place: Vec3,
    /// A vendor's, with its currency unless that is money.
    price: (u32, Option<TemplateId>),
}

impl Source {
    pub fn is_affordable(&self, inventory: &Inventory) -> bool {
        let (price, currency) = self.price;
        currency.map_or(inventory.money, |currency| inventory.units(currency)) >= price.into()
    }
}

impl Atlas {
    /// `earned` is what repeatable quests pay.
    pub(crate) fn new(
        zones: &[Arc<ZoneTemplate>],
        bestiary: &Bestiary,
        economy: &Economy,
        earned: BTreeSet<TemplateId>,
    ) -> Self {
        let mut atlas = Self { renewable: earned, ..Self::default() };
        zones.iter().for_each(|zone| atlas.survey(zone, bestiary, economy));
        atlas.items.values_mut().for_each(|all| all.sort_by_key(|source| effort(source.kind)));
        atlas.add_wares_for_currencies();
        atlas.add_recipes(economy);
        // A currency may be crafted.
        atlas.add_wares_for_currencies();
        let prey = bestiary.npc.iter().filter(|(name, npc)| {
            npc.hostile && npc.experience > 0 && atlas.npcs.contains_key(*name)
        });
        atlas.easy_prey =
            prey.min_by_key(|(_, npc)| npc.stats.get("health")).map(|it| it.0.clone());
        atlas
    }

    pub fn homes(&self, npc: &str) -> &[Source] {
        self.npcs.get(npc).map_or(&[], Vec::as_slice)
    }

    /// The easiest kinds first.
    pub fn sources(&self, item: TemplateId) -> &[Source] {
        self.items.get(&item).map_or(&[], Vec::as_slice)
    }

    pub fn recipe_for(&self, item: TemplateId) -> Option<&String> {
        self.recipes.get(&item)
    }

    pub fn is_renewable(&self, item: TemplateId) -> bool {
        self.renewable.contains(&item)
    }

    fn survey(&mut self, zone: &ZoneTemplate, bestiary: &Bestiary, economy: &Economy) {
        let source = |kind, name: &str, place| Source {
            kind,
            name: name.into(),
            zone: zone.id,
            place,
            price: (0, None),
        };
        // Each table is read once for a zone, however many have it.
        let mut tables = BTreeSet::new();
        for spawner in &zone.spawners {
            let place = spawner.area.centre;
            match &spawner.what {
                Spawned::Node(name, node) => {
                    self.add(*node.template.get_ref(), source(LeadKind::Gather, name, place))
                }
                Spawned::Npc(name) => {
                    add_to(
                        self.npcs.entry(name.clone()).or_default(),
                        source(LeadKind::Talk, name, place),
                    );
                    let npc = bestiary.npc.get(name).filter(|npc| npc.can_be_fought());
                    let table = npc.and_then(|npc| economy.loot.get(npc.loot.as_ref()?.get_ref()));
                    if let Some(table) =
                        table.filter(|table| tables.insert(Arc::as_ptr(table).addr()))
                    {
                        self.add_loot(table, &source(LeadKind::Kill, name, place));
                    }
                }
            }
        }
        for placed in &zone.fixtures {
            let source = |kind| source(kind, &placed.name, placed.position);
            match &placed.fixture {
                Fixture::Chest(table) if tables.insert(Arc::as_ptr(table).addr()) => {
                    self.add_loot(table, &source(LeadKind::Chest))
                }
                Fixture::Vendor(vendor) if tables.insert(Arc::as_ptr(vendor).addr()) => {
                    for (item, price, currency) in vendor.offers() {
                        self.add(
                            item,
                            Source { price: (price, currency), ..source(LeadKind::Buy) },
                        );
                    }
                }
                _ => {}
            }
        }
    }

    fn add_loot(&mut self, table: &LootTable, source: &Source) {
        let possible = table.items.iter().filter(|entry| entry.chance > 0.0);
        possible.for_each(|entry| self.add(entry.template(), source.clone()));
    }

    fn add(&mut self, item: TemplateId, source: Source) {
        self.renewable.extend(source.price.1.is_none().then_some(item));
        add_to(self.items.entry(item).or_default(), source);
    }

    fn add_wares_for_currencies(&mut self) {
        for (&item, sources) in &self.items {
            if sources.iter().any(|it| it.price.1.is_some_and(|it| self.renewable.contains(&it))) {
                self.renewable.insert(item);
            }
        }
    }

    /// A recipe becomes renewable when the last of its inputs does.
    fn add_recipes(&mut self, economy: &Economy) {
        let (mut waiting, mut lacking) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::new());
        let mut ready = VecDeque::new();
        for (name, recipe) in &economy.recipes {
            let inputs = recipe.inputs.iter().map(|input| input.template());
            let rare: BTreeSet<_> = inputs.filter(|&item| !self.is_renewable(item)).collect();
            rare.iter().for_each(|&item| waiting.entry(item).or_default().push(name));
            ready.extend(rare.is_empty().then_some(name));
            lacking.insert(name, rare.len());
        }
        while let Some(name) = ready.pop_front() {
            for item in economy.recipes[name].outputs.iter().map(|output| output.template()) {
                self.renewable.insert(item);
                self.recipes.entry(item).or_insert_with(|| name.clone());
                for other in waiting.remove(&item).unwrap_or_default() {
                    let left = lacking.entry(other).and_modify(|left| *left -= 1).or_default();
                    ready.extend((*left == 0).then_some(other));
                }
            }
        }
        for (name, recipe) in &economy.recipes {
            for output in &recipe.outputs {
                self.recipes.entry(output.template()).or_insert_with(|| name.clone());
            }
        }
    }
}

fn add_to(all: &mut Vec<Source>, source: Source) {
    let alike = || all.iter().filter(|other| other.kind == source.kind);
    if alike().count() < MAX_ZONES && alike().all(|other| other.zone != source.zone) {
        all.push(source);
    }
}

fn effort(kind: LeadKind) -> usize {
    let order = [LeadKind::Gather, LeadKind::Buy, LeadKind::Kill];
    order.iter().position(|&other| other == kind).unwrap_or(order.len())
}

/// For each zone, the one whose portal to take in `from` to get there.
pub fn ways_from(from: ZoneId, zones: &[Arc<ZoneTemplate>]) -> Vec<Option<ZoneId>> {
    let (mut ways, mut unexplored) = (vec![None; zones.len()], VecDeque::from([from]));
    while let Some(zone) = unexplored.pop_front() {
        for target in zones[zone.0].portals.iter().map(|portal| portal.target) {
            if target != from && ways[target.0].is_none() {
                ways[target.0] = ways[zone.0].or(Some(target));
                unexplored.push_back(target);
            }
        }
    }
    ways
}
