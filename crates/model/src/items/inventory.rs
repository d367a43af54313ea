//! What a character owns. Cloning an inventory is cheap: containers are copied on write.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;

use rand::RngExt;
use serde::{Deserialize, Serialize};
use zoneline_proto::{InventoryItem, SBank, SInventorySnapshot};

use super::templates::ItemTemplate;
use crate::prelude::*;
use crate::{AccountId, CharacterId, ItemId, Rng, TemplateId, Vec3};

/// One stack.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Item {
    /// [`Item::UNBORN`] until the stack is first put somewhere.
    pub id: ItemId,
    pub template: TemplateId,
    pub quantity: u32,
    pub durability: u32,
    pub bound: bool,
    pub upgrade_level: u32,
    pub stats: BTreeMap<String, i32>,
    pub text: ItemText,
    /// Rises with each change.
    pub version: u64,
    pub created_ms: u64,
}

impl Item {
    pub const UNBORN: ItemId = ItemId(0);

    pub fn roll(template: &ItemTemplate, quantity: u32, rng: &mut Rng) -> Self {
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
            text: ItemText::new(),
            version: 0,
            created_ms: 0,
        }
    }

    /// Whether the two can be one stack. Raising a `max_stack` must not merge texts away.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        self.template == other.template && self.text == other.text
    }

    pub fn to_wire(&self, slot_index: u32) -> InventoryItem {
        InventoryItem {
            item_instance_id: self.id.0,
            template_id: self.template.0,
            quantity: self.quantity,
            slot_index,
            durability: self.durability,
            bound: self.bound,
            upgrade_level: self.upgrade_level,
            stats: self.stats.clone(),
            text: self.text.clone(),
        }
    }
}

pub type ItemText = BTreeMap<String, String>;

/// What a vendor took, and paid for all of it.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Sale {
    pub item: Item,
    pub price: u64,
}

/// The numbers are those of `item_instances.container_type`, in which 4 is the ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum ContainerKind {
    Bag = 1,
    Equipment = 2,
    Bank = 3,
    /// A stack for each currency, in the slot of its template's number.
    Purse = 5,
}

impl ContainerKind {
    pub const ALL: [Self; 4] = [Self::Bag, Self::Equipment, Self::Bank, Self::Purse];
    /// What can be spent or traded.
    pub const AT_HAND: [Self; 2] = [Self::Bag, Self::Purse];
    pub const CARRIED: [Self; 2] = [Self::Bag, Self::Equipment];

    pub fn name(self) -> &'static str {
        match self {
            Self::Bag => "bag",
            Self::Equipment => "equipment",
            Self::Bank => "bank",
            Self::Purse => "purse",
        }
    }

    fn index(self) -> usize {
        (self as usize - 1).min(3)
    }
}

/// Items by slot.
pub(super) type Container = BTreeMap<u32, Item>;

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Inventory {
    pub owner: CharacterId,
    pub revision: u64,
    pub money: u64,
    pub bag_slots: u32,
    pub bank_slots: u32,
    containers: [Arc<Container>; 4],
}

impl Inventory {
    pub fn empty(owner: CharacterId, bag_slots: u32, bank_slots: u32) -> Self {
        Self { owner, revision: 0, money: 0, bag_slots, bank_slots, containers: Default::default() }
    }

    pub fn container(&self, kind: ContainerKind) -> &Container {
        &self.containers[kind.index()]
    }

    pub fn container_mut(&mut self, kind: ContainerKind) -> &mut Container {
        Arc::make_mut(&mut self.containers[kind.index()])
    }

    pub fn capacity(&self, kind: ContainerKind) -> u32 {
        match kind {
            ContainerKind::Bag => self.bag_slots,
            ContainerKind::Equipment | ContainerKind::Purse => u32::MAX,
            ContainerKind::Bank => self.bank_slots,
        }
    }

    pub fn find(&self, kind: ContainerKind, id: ItemId) -> Option<(u32, &Item)> {
        self.container(kind)
            .iter()
            .find(|(_, item)| item.id == id)
            .map(|(&slot, item)| (slot, item))
    }

    pub fn stacks<'a>(
        &'a self,
        kinds: &'a [ContainerKind],
    ) -> impl Iterator<Item = (ContainerKind, u32, &'a Item)> + Clone {
        let of = |&kind| self.container(kind).iter().map(move |(&slot, item)| (kind, slot, item));
        kinds.iter().flat_map(of)
    }

    /// How many units of a template the bag and the purse hold.
    pub fn units(&self, template: TemplateId) -> u64 {
        self.units_in(&ContainerKind::AT_HAND, template)
    }

    /// With those that are worn, and in the bank.
    pub fn units_owned(&self, template: TemplateId) -> u64 {
        self.units_in(&ContainerKind::ALL, template)
    }

    fn units_in(&self, kinds: &[ContainerKind], template: TemplateId) -> u64 {
        let alike = self.stacks(kinds).filter(|(.., item)| item.template == template);
        alike.map(|(.., item)| u64::from(item.quantity)).sum()
    }

    /// The items that `other` does not have in the same slot and state.
    pub fn items_not_in<'a>(
        &'a self,
        other: &'a Self,
    ) -> impl Iterator<Item = (ContainerKind, u32, &'a Item)> {
        let touched = ContainerKind::ALL
            .into_iter()
            .filter(|&kind| !core::ptr::eq(self.container(kind), other.container(kind)));
        touched.flat_map(move |kind| {
            let differs =
                move |&(slot, item): &(&u32, &Item)| other.container(kind).get(slot) != Some(item);
            self.container(kind).iter().filter(differs).map(move |(&slot, item)| (kind, slot, item))
        })
    }

    pub fn snapshot(&self) -> SInventorySnapshot {
        SInventorySnapshot {
            success: true,
            message: String::new(),
            revision: self.revision,
            capacity: self.bag_slots,
            items: self.wire_items(ContainerKind::Bag),
            equipment: self.wire_items(ContainerKind::Equipment),
            money: self.money,
            purse: self.wire_items(ContainerKind::Purse),
        }
    }

    pub fn bank(&self) -> SBank {
        SBank {
            revision: self.revision,
            capacity: self.bank_slots,
            items: self.wire_items(ContainerKind::Bank),
        }
    }

    fn wire_items(&self, kind: ContainerKind) -> Vec<InventoryItem> {
        self.container(kind).iter().map(|(&slot, item)| item.to_wire(slot)).collect()
    }
}

/// A dropped stack. It is stored like any other, so a crash does not lose it.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct GroundItem {
    pub item: Item,
    pub spot: GroundSpot,
}

/// Where a dropped stack lies, for whom, and for how long.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct GroundSpot {
    pub zone: String,
    pub position: Vec3,
    pub owner: CharacterId,
    /// Whose share of the ground it takes, even once its owner is deleted.
    pub account: AccountId,
    /// From when anybody may take it.
    pub public_ms: u64,
    pub expires_ms: u64,
}
