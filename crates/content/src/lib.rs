//! World files, turned into validated and immutable templates.

#![no_std]
#![allow(missing_docs)]

extern crate alloc;
#[cfg(test)]
extern crate std;

mod atlas;
mod catalog_message;
mod combat;
mod custom;
mod dialogue;
mod dialogue_names;
mod economy;
mod files;
mod from_std;
mod game_settings;
mod hints;
mod item_columns;
mod items;
mod languages;
mod limits;
mod map;
mod npcs;
mod objects;
mod problem;
mod quest;
mod reader;
mod scripts;
mod site;
mod society;
mod spell;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod toml_file;
mod translatable;
mod vocabulary;
mod warnings;
mod whole_number;
mod within;
mod world;
mod world_file;
mod zone;
mod zone_loader;
mod zone_settings;

pub use atlas::{Atlas, Source, ways_from};
pub use combat::{Combat, Feat, STOCK_STATS};
pub use custom::CustomSettings;
pub use dialogue::{Dialogue, Line, Reply, Requirement};
pub use economy::{Economy, ItemCount, LootTable, Recipe, Vendor};
pub use files::{Files, MemoryFiles, Sources, Unreadable};
pub use game_settings::{CombatSettings, ItemSettings, QuestSettings, TextSettings};
pub use hints::unknown;
pub use items::{FIRST_CUSTOM_EFFECT, load_catalog};
pub use languages::{Language, Phrase};
pub use limits::{MAX_NPCS, WorldLimits};
pub use map::{Legend, Map, MapOptions, Meaning};
pub use npcs::{
    AiMachine, AiState, Behaviour, Bestiary, Immunity, NodeTemplate, NpcTemplate, Trigger,
};
pub use problem::{Problems, Warnings};
pub use quest::{
    Argument, Command, Flow, Form, Goal, Payment, Quest, QuestIndex, QuestStepSource, Repeat, Step,
};
pub use reader::Reader;
pub use scripts::{SCRIPTS, Script, Scripts};
pub use site::load_terrain;
pub use society::{BoardSettings, GuildSettings, MailSettings, MarketSettings, SocietySettings};
pub use spell::{Spell, Summon};
pub use text::text_of;
pub use toml::Spanned;
pub use translatable::po_file;
pub use vocabulary::Vocabulary;
pub use warnings::warnings;
pub use within::Within;
pub use world::Content;
pub use world_file::{CharacterSettings, WorldFile, WorldSettings};
pub use zone::{
    Door, Fixture, Ground, OwnObject, PlacedFixture, Region, Spawned, Spawner, ZoneTemplate,
};
pub use zone_settings::ZoneSettings;
