//! What a character owns. Cloning an inventory is cheap: containers are copied on write.

use std::collections::BTreeMap;
use std::sync::Arc;

use rand::RngExt;
use zoneline_proto::{InventoryItem, SBank, SInventorySnapshot};

use crate::base::{CharacterId, ItemId, Rng, TemplateId, Vec2};
use crate::content::ItemTemplate;

/// One stack.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Item {
    /// [`Item::UNBORN`] until the stack is first put somewhere.
    pub(crate) id: ItemId,
    pub(crate) template: TemplateId,
    pub(crate) quantity: u32,
    pub(crate) durability: u32,
    pub(crate) bound: bool,
    pub(crate) upgrade_level: u32,
    pub(crate) stats: BTreeMap<String, i32>,
    /// Rises with each change.
    pub(crate) version: u64,
    pub(crate) created_ms: u64,
}

impl Item {
    pub(crate) const UNBORN: ItemId = ItemId(0);

    pub(crate) fn roll(template: &ItemTemplate, quantity: u32, rng: &mut Rng) -> Self {
        let stats = template.stats.iter();
        Self {
            id: Self::UNBORN,
            template: template.id,
            quantity,
            durability: template.max_durability,
            bound: false,
            upgrade_level: 0,
            stats: stats
                .map(|(name, range)| (name.clone(), rng.random_range(range.clone())))
                .collect(),
            version: 0,
            created_ms: 0,
        }
    }

    pub(crate) fn to_wire(&self, slot_index: u32) -> InventoryItem {
        InventoryItem {
            item_instance_id: self.id.0,
            template_id: self.template.0,
            quantity: self.quantity,
            slot_index,
            durability: self.durability,
            bound: self.bound,
            upgrade_level: self.upgrade_level,
            stats: self.stats.clone(),
        }
    }
}

/// The numbers are those of `item_instances.container_type`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Bag = 1,
    Equipment = 2,
    Bank = 3,
}

impl Kind {
    pub(crate) const ALL: [Self; 3] = [Self::Bag, Self::Equipment, Self::Bank];
    pub(crate) const CARRIED: [Self; 2] = [Self::Bag, Self::Equipment];
}

/// Items by slot.
pub(crate) type Container = BTreeMap<u32, Item>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Inventory {
    pub(crate) owner: CharacterId,
    pub(crate) revision: u64,
    pub(crate) money: u64,
    pub(crate) bag_slots: u32,
    pub(crate) bank_slots: u32,
    containers: [Arc<Container>; 3],
}

impl Inventory {
    pub(crate) fn empty(owner: CharacterId, bag_slots: u32, bank_slots: u32) -> Self {
        Self { owner, revision: 0, money: 0, bag_slots, bank_slots, containers: Default::default() }
    }

    pub(crate) fn container(&self, kind: Kind) -> &Container {
        &self.containers[kind as usize - 1]
    }

    pub(crate) fn container_mut(&mut self, kind: Kind) -> &mut Container {
        Arc::make_mut(&mut self.containers[kind as usize - 1])
    }

    pub(crate) fn capacity(&self, kind: Kind) -> u32 {
        match kind {
            Kind::Bag => self.bag_slots,
            Kind::Equipment => u32::MAX,
            Kind::Bank => self.bank_slots,
        }
    }

    pub(crate) fn find(&self, kind: Kind, id: ItemId) -> Option<(u32, &Item)> {
        self.container(kind)
            .iter()
            .find(|(_, item)| item.id == id)
            .map(|(&slot, item)| (slot, item))
    }

    /// How many units of a template the bag holds.
    pub(crate) fn units(&self, template: TemplateId) -> u64 {
        self.container(Kind::Bag)
            .values()
            .filter(|item| item.template == template)
            .map(|item| u64::from(item.quantity))
            .sum()
    }

    /// The items that `other` does not have in the same slot and state.
    pub(crate) fn items_not_in<'a>(
        &'a self,
        other: &'a Self,
    ) -> impl Iterator<Item = (Kind, u32, &'a Item)> {
        let touched = Kind::ALL
            .into_iter()
            .filter(|&kind| !std::ptr::eq(self.container(kind), other.container(kind)));
        touched.flat_map(move |kind| {
            let differs =
                move |&(slot, item): &(&u32, &Item)| other.container(kind).get(slot) != Some(item);
            self.container(kind).iter().filter(differs).map(move |(&slot, item)| (kind, slot, item))
        })
    }

    pub(crate) fn snapshot(&self) -> SInventorySnapshot {
        SInventorySnapshot {
            success: true,
            message: String::new(),
            revision: self.revision,
            capacity: self.bag_slots,
            items: self.wire_items(Kind::Bag),
            equipment: self.wire_items(Kind::Equipment),
            money: self.money,
        }
    }

    pub(crate) fn bank(&self) -> SBank {
        SBank {
            revision: self.revision,
            capacity: self.bank_slots,
            items: self.wire_items(Kind::Bank),
        }
    }

    fn wire_items(&self, kind: Kind) -> Vec<InventoryItem> {
        self.container(kind).iter().map(|(&slot, item)| item.to_wire(slot)).collect()
    }
}

/// A dropped stack. It is stored like any other, so a crash does not lose it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct GroundItem {
    pub(crate) item: Item,
    pub(crate) spot: Spot,
}

/// Where a dropped stack lies, for whom, and for how long.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Spot {
    pub(crate) zone: String,
    pub(crate) position: Vec2,
    pub(crate) owner: CharacterId,
    /// From when anybody may take it.
    pub(crate) public_ms: u64,
    pub(crate) expires_ms: u64,
}
