//! World files, turned into validated and immutable templates.

#![no_std]
#![allow(missing_docs)]

extern crate alloc;
#[cfg(test)]
extern crate std;

mod catalog_message;
mod combat;
mod custom;
mod economy;
mod files;
mod from_std;
mod hints;
mod items;
mod limits;
mod map;
mod npcs;
mod objects;
mod problem;
mod quest;
mod reader;
mod scripts;
mod site;
mod table;
mod text;
mod toml_file;
mod vocabulary;
mod warnings;
mod whole_number;
mod within;
mod world;
mod world_file;
mod zone;
mod zone_loader;
mod zone_settings;

pub use combat::{Combat, Feat, STOCK_STATS, Spell, Summon};
pub use custom::CustomSettings;
pub use economy::{Economy, ItemCount, LootTable, Recipe, Vendor};
pub use files::{Files, MemoryFiles, Sources, Unreadable};
pub use hints::unknown;
pub use items::{FIRST_CUSTOM_EFFECT, load_catalog};
pub use limits::{MAX_NPCS, WorldLimits};
pub use map::{Legend, Map, Meaning};
pub use npcs::{AiMachine, AiState, Behaviour, Bestiary, NodeTemplate, NpcTemplate, Trigger};
pub use problem::{Problems, Warnings};
pub use quest::{Argument, Command, Form, Goal, Payment, Quest, QuestStepSource};
pub use reader::Reader;
pub use scripts::{SCRIPTS, Script, Scripts};
pub use text::text_of;
pub use vocabulary::Vocabulary;
pub use warnings::warnings;
pub use within::Within;
pub use world::Content;
pub use world_file::{CharacterSettings, WorldFile, WorldSettings};
pub use zone::{
    Door, Fixture, Ground, OwnObject, PlacedFixture, Region, Spawned, Spawner, ZoneTemplate,
};
pub use zone_settings::ZoneSettings;
