//! What `world.toml` says of the game. Its other tables are the server's.
//!
//! Editors show the doc comment of each field, through the JSON Schema.

use alloc::collections::BTreeMap;
use core::mem;

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;
use zoneline_model::prelude::*;
use zoneline_model::{Catalog, Plan, ZoneId};

use crate::custom::CustomSettings;
use crate::economy::{ItemCount, check_templates};
use crate::game_settings::{CombatSettings, ItemSettings, QuestSettings, TextSettings};
use crate::hints::unknown;
use crate::limits::WorldLimits;
use crate::map::Legend;
use crate::problem::Problems;
use crate::society::{BoardSettings, GuildSettings, MailSettings, MarketSettings, SocietySettings};
use crate::toml_file::TomlFile;
use crate::within::Within;
use crate::zone_settings::ZoneSettings;

/// A whole `world.toml`, as some reader of it understands it.
pub trait WorldFile: DeserializeOwned {
    fn take_world_settings(&mut self) -> WorldSettings;
}

/// Read as a whole file, it passes over the server's tables.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct WorldSettings {
    pub characters: CharacterSettings,
    pub limits: WorldLimits,
    pub legend: Legend,
    pub custom: CustomSettings,
    pub combat: CombatSettings,
    pub quests: QuestSettings,
    pub items: ItemSettings,
    pub text: TextSettings,
    pub mail: Option<MailSettings>,
    pub market: Option<Spanned<MarketSettings>>,
    pub guilds: Option<GuildSettings>,
    pub leaderboards: BTreeMap<Spanned<String>, BoardSettings>,
    pub zone: Vec<Spanned<ZoneSettings>>,
}

impl WorldFile for WorldSettings {
    fn take_world_settings(&mut self) -> Self {
        mem::take(self)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CharacterSettings {
    /// Where new characters start. By default, in the first zone.
    #[schemars(with = "Option<String>")]
    start_zone: Option<Spanned<String>>,
    /// One of `npcs.toml`, which players are of unless the rules give them another.
    #[schemars(with = "Option<String>")]
    pub faction: Option<Spanned<String>>,
    /// In tiles a second.
    #[serde(with = "Within::<f32, 0, 1000>")]
    pub speed: f32,
    /// Hit points, before levels and equipment.
    #[serde(with = "Within::<u32, 1, 1_000_000_000>")]
    pub max_health: u32,
    /// The size of the bag. It is fixed when the character is created.
    #[serde(with = "Within::<u32, 1, 500>")]
    pub bag_slots: u32,
    /// The size of the bank. It is fixed when the character is created.
    #[serde(with = "Within::<u32, 0, 2000>")]
    pub bank_slots: u32,
    /// The money of a new character.
    #[serde(with = "Within::<u32, 0, 4_294_967_295>")]
    pub money: u32,
    /// The items of a new character, such as `[{ template = 1001, quantity = 10 }]`.
    pub items: Vec<ItemCount>,
    /// How near, in tiles, a vendor, bank, container or trading partner must be.
    #[serde(with = "Within::<f32, 1, 100_000>")]
    pub reach: f32,
    /// How long only its owner may take what lies on the ground.
    #[serde(with = "Within::<f64, 0, 86_400>")]
    pub loot_owner_seconds: f64,
    /// How long things lie on the ground.
    #[serde(with = "Within::<f64, 1, 31_536_000>")]
    pub loot_seconds: f64,
}

impl CharacterSettings {
    /// Gives a new character what it starts with.
    pub fn outfit(&self) -> Plan {
        Plan::Outfit { items: self.starting_items(), money: self.money.into() }
    }

    pub fn starting_items(&self) -> Vec<(zoneline_model::TemplateId, u32)> {
        ItemCount::pairs(&self.items)
    }
}

impl Default for CharacterSettings {
    fn default() -> Self {
        Self {
            start_zone: None,
            faction: None,
            speed: 5.0,
            max_health: 100,
            bag_slots: 40,
            bank_slots: 200,
            money: 0,
            items: Vec::new(),
            reach: 4.0,
            loot_owner_seconds: 30.0,
            loot_seconds: 600.0,
        }
    }
}

impl WorldSettings {
    pub(crate) fn take_society(&mut self) -> SocietySettings {
        let (mail, market, guilds) = (self.mail.take(), self.market.take(), self.guilds.take());
        SocietySettings { mail, market, guilds, leaderboards: mem::take(&mut self.leaderboards) }
    }

    /// `None` if there are none or one is missing, since any name may then be meant.
    pub(crate) fn zone_names(&self) -> Option<Vec<&str>> {
        let names: Vec<_> = self.zone.iter().map(|zone| zone.get_ref().name.as_str()).collect();
        (!names.is_empty() && !names.contains(&"")).then_some(names)
    }

    /// Checks what refers to zones and items, and returns the start zone if it is known.
    pub(crate) fn check(
        &self,
        file: &TomlFile,
        catalog: Option<&Catalog>,
        problems: &mut Problems,
    ) -> Option<ZoneId> {
        let CharacterSettings { start_zone, items, bag_slots, .. } = &self.characters;
        let templates = items.iter().map(|item| &item.template).chain(&self.items.currencies);
        check_templates(templates, file, catalog, problems);
        let stacks = |item: &ItemCount| {
            let template = catalog?.get(item.template()).filter(|it| !it.is_currency)?;
            Some(u64::from(item.quantity.div_ceil(template.max_stack)))
        };
        let needed: u64 = items.iter().filter_map(stacks).sum();
        if needed > u64::from(*bag_slots) && !problems.may_hide("bag_slots") {
            let message =
                format!("the starting items need {needed} slots, and a bag has {bag_slots}");
            problems.add(file.problem(items[0].template.span(), message));
        }

        let Some(wanted) = start_zone else {
            return (!problems.may_hide("start_zone")).then_some(ZoneId(0));
        };
        let names = self.zone_names()?;
        let found = names.iter().position(|name| name == wanted.get_ref());
        if found.is_none() && !problems.may_hide(wanted.get_ref()) {
            problems.add(file.problem(wanted.span(), unknown("zone", wanted.get_ref(), names)));
        }
        found.map(ZoneId)
    }
}
