//! What items of one kind have in common.

use alloc::collections::BTreeMap;
use core::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use zoneline_proto::EquipmentSlot;

use crate::TemplateId;
use crate::prelude::*;

/// The `effect_type` that restores health.
pub const HEAL: u32 = 1;

#[derive(Debug, PartialEq)]
pub struct ItemTemplate {
    pub id: TemplateId,
    pub name: String,
    pub max_stack: u32,
    pub usable: bool,
    pub effect_type: u32,
    pub effect_value: u32,
    pub wear: Option<Wear>,
    pub max_durability: u32,
    pub binding: Binding,
    pub value: u32,
    /// How it fights, if it is held in a hand and has an `attack`.
    pub weapon: Weapon,
    /// Each instance rolls its own value in each range.
    pub stats: BTreeMap<String, RangeInclusive<i32>>,
    pub custom: Custom,
    pub kind: String,
    pub rarity: String,
    pub required_level: u32,
    /// What using it casts.
    pub spell: Option<String>,
    /// Of its blows.
    pub damage_type: Option<String>,
    /// It is kept in the purse.
    pub is_currency: bool,
}

/// A studio's own data, by name.
pub type Custom = BTreeMap<String, String>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    Never,
    OnPickup,
    OnEquip,
}

impl Binding {
    pub const NAMED: [(&str, Self); 3] =
        [("never", Self::Never), ("pickup", Self::OnPickup), ("equip", Self::OnEquip)];

    /// Its word in the `bind` column, unless it is the default.
    pub fn name(self) -> Option<&'static str> {
        Self::NAMED[1..].iter().find(|(_, binding)| *binding == self).map(|(name, _)| *name)
    }
}

/// Where a piece of equipment is worn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wear {
    pub name: &'static str,
    pub slots: &'static [EquipmentSlot],
}

impl Wear {
    const TWO_HANDS: Self = Self { name: "two_hands", slots: &[EquipmentSlot::MainHand] };
    pub const ALL: [Self; 10] = [
        Self { name: "hand", slots: &[EquipmentSlot::MainHand, EquipmentSlot::OffHand] },
        Self { name: "main_hand", slots: &[EquipmentSlot::MainHand] },
        Self { name: "off_hand", slots: &[EquipmentSlot::OffHand] },
        Self::TWO_HANDS,
        Self { name: "head", slots: &[EquipmentSlot::Head] },
        Self { name: "body", slots: &[EquipmentSlot::Body] },
        Self { name: "legs", slots: &[EquipmentSlot::Legs] },
        Self { name: "feet", slots: &[EquipmentSlot::Feet] },
        Self { name: "neck", slots: &[EquipmentSlot::Neck] },
        Self { name: "finger", slots: &[EquipmentSlot::Finger] },
    ];
}

impl ItemTemplate {
    pub fn is_two_handed(&self) -> bool {
        self.wear == Some(Wear::TWO_HANDS)
    }

    /// Whether it is for a hand, and has an `attack`.
    pub fn is_weapon(&self) -> bool {
        let hands = [EquipmentSlot::MainHand, EquipmentSlot::OffHand];
        let is_held =
            self.wear.is_some_and(|wear| hands.iter().any(|hand| wear.slots.contains(hand)));
        is_held && self.stats.contains_key("attack")
    }

    /// What a vendor pays for one with this much durability left.
    pub fn sale_price(&self, durability: u32) -> u64 {
        match u64::from(self.max_durability) {
            0 => self.value.into(),
            full => u64::from(self.value) * u64::from(durability).min(full) / full,
        }
    }

    pub fn repair_price(&self, durability: u32) -> u64 {
        let lost = self.max_durability.saturating_sub(durability);
        (u64::from(self.value) * u64::from(lost)).div_ceil(self.max_durability.max(1).into())
    }
}

#[derive(Debug, Default)]
pub struct Catalog {
    templates: BTreeMap<TemplateId, ItemTemplate>,
    /// Designers keep notes in columns of their own, but one of these may be a misspelling.
    pub ignored_columns: Vec<String>,
}

impl Catalog {
    pub fn new(
        templates: BTreeMap<TemplateId, ItemTemplate>,
        ignored_columns: Vec<String>,
    ) -> Self {
        Self { templates, ignored_columns }
    }

    pub fn get(&self, id: TemplateId) -> Option<&ItemTemplate> {
        self.templates.get(&id)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &ItemTemplate> {
        self.templates.values()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weapon {
    /// Added to its bearer's `attack`.
    pub attack: i32,
    pub range: f32,
    pub cooldown_ms: u32,
    pub ammunition: Option<TemplateId>,
    /// Its place among the world's.
    pub damage_type: Option<u8>,
}

/// Bare hands.
impl Default for Weapon {
    fn default() -> Self {
        Self { attack: 0, range: 2.0, cooldown_ms: 1000, ammunition: None, damage_type: None }
    }
}

/// What one step of upgrading costs and does.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct UpgradeTerms {
    pub inputs: Vec<(TemplateId, u32)>,
    pub money: u32,
    pub chance: f64,
    /// Durability lost on failure.
    pub wear: u32,
    /// Added to the item's stats on success.
    pub bonus: i32,
    /// The stats that get the bonus, or `None` for all.
    pub stats: Option<Vec<String>>,
}
