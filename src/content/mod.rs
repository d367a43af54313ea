//! World files, turned into validated and immutable templates.

mod combat;
mod economy;
mod files;
mod items;
mod limits;
mod map;
mod npcs;
mod objects;
mod problem;
mod quest;
mod reader;
mod schema;
mod settings;
mod table;
mod toml_file;
mod whole_number;
mod zone;
mod zone_settings;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

pub(crate) use combat::{Combat, Deed, STOCK_STATS, Spell, Stats, Summon};
pub(crate) use economy::{Economy, ItemCount, LootTable, Recipe, UpgradeStep, Vendor};
pub(crate) use files::{Files, WORLD_FILE};
pub(crate) use items::{Binding, Catalog, FIRST_CUSTOM_EFFECT, HEAL, ItemTemplate, Wear};
pub(crate) use limits::Limits;
pub(crate) use map::{Legend, Map, Meaning};
pub(crate) use npcs::{
    Behaviour, Bestiary, Machine, NodeTemplate, NpcTemplate, State, Trigger, Weapon,
};
pub(crate) use problem::{Problems, unknown};
pub(crate) use quest::{Argument, Command, Form, Goal, Payment, Quest};
pub(crate) use reader::{Reader, Sources};
pub(crate) use schema::world_schema;
pub(crate) use settings::{
    CharacterSettings, ClusterSettings, DatabaseSettings, JwtSettings, Settings, TlsSettings,
};
pub(crate) use zone::{Fixture, Placed, Spawned, Spawner, ZoneTemplate};

use crate::base::ZoneId;
use quest::Names;
use toml_file::TomlFile;

/// The names that a studio's rules add to the world's files.
#[derive(Default)]
pub(crate) struct Vocabulary {
    pub(crate) behaviours: Vec<String>,
    pub(crate) item_effects: Vec<u32>,
    /// Patterns.
    pub(crate) quest_commands: Vec<String>,
}

/// A whole world, every reference in it checked.
pub(crate) struct Content {
    pub(crate) settings: Settings,
    pub(crate) catalog: Arc<Catalog>,
    pub(crate) economy: Economy,
    pub(crate) combat: Combat,
    pub(crate) bestiary: Bestiary,
    pub(crate) quests: BTreeMap<String, Arc<Quest>>,
    pub(crate) zones: Vec<Arc<ZoneTemplate>>,
    /// Where new characters start.
    pub(crate) start_zone: ZoneId,
    /// Every file that the load read.
    pub(crate) sources: Sources,
}

impl Content {
    /// Loads the world whose `world.toml` is at `path`. The other files lie beside it.
    pub(crate) fn load(
        files: Files,
        path: &Path,
        vocabulary: &Vocabulary,
    ) -> Result<Self, Problems> {
        Problems::gather(|problems| {
            Self::read(Reader::new(files, path), path, vocabulary, problems)
        })
    }

    /// Each part loads as far as it can. References into one that did not load at all go unchecked.
    fn read(
        mut reader: Reader,
        path: &Path,
        vocabulary: &Vocabulary,
        problems: &mut Problems,
    ) -> Option<Self> {
        // With no such file, whatever lies in the folder is no world.
        problems.keep(reader.read(path))?;
        let world = TomlFile::load::<Settings>(&reader, path, problems);
        reader.limits = world.as_ref().map_or(reader.limits, |(_, settings)| settings.limits);
        let catalog = Catalog::load_optional(&reader, vocabulary, problems);
        let economy = Economy::load(&reader, catalog.as_ref(), problems);
        let (combat_file, combat) =
            TomlFile::load_optional::<Combat>(&reader, "combat.toml", problems).unzip();
        let (npcs_file, bestiary) =
            TomlFile::load_optional::<Bestiary>(&reader, "npcs.toml", problems).unzip();
        let (quests, quest_names) =
            Quest::load_all(&reader, catalog.as_ref(), vocabulary, problems);

        let zone_names = world.as_ref().and_then(|(_, settings)| settings.zone_names());
        let names = Names {
            zones: zone_names.as_deref(),
            economy: economy.as_ref(),
            combat: combat.as_ref(),
            bestiary: bestiary.as_ref(),
            quests: &quest_names,
        };
        if let Some((combat, file)) = names.combat.zip(combat_file) {
            combat.check(&file, names.bestiary, problems);
        }
        if let Some((bestiary, file)) = names.bestiary.zip(npcs_file) {
            let Names { zones, economy, combat, .. } = names;
            let known =
                npcs::References { catalog: catalog.as_ref(), economy, combat, zones, vocabulary };
            bestiary.check(&file, &known, problems);
        }
        quest::check_names(&quests, &names, problems);

        let (file, settings) = world.as_ref()?;
        let start_zone = settings.check(file, catalog.as_ref(), problems);
        let stock = zone::Stock { economy: names.economy, bestiary: names.bestiary };
        let zones = zone::load_all(&reader, file, settings, stock, problems)?;
        let surroundings = quest::Surroundings {
            zones: &zones,
            start_zone: start_zone?,
            catalog: catalog.as_ref(),
            combat: names.combat?,
            bestiary: names.bestiary?,
            names: &names,
        };
        if !problems.may_hide("hostile") && !problems.may_hide("summon") {
            quest::check_steps(&quests, &surroundings, problems);
        }
        Some(Self {
            settings: world?.1,
            catalog: Arc::new(catalog?),
            economy: economy?,
            combat: combat?,
            bestiary: bestiary?,
            quests,
            zones,
            start_zone: start_zone?,
            sources: reader.into_sources(),
        })
    }

    pub(crate) fn zone(&self, id: ZoneId) -> &Arc<ZoneTemplate> {
        &self.zones[id.0]
    }

    pub(crate) fn zone_named(&self, name: &str) -> Option<ZoneId> {
        self.zones.iter().position(|zone| zone.name == name).map(ZoneId)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sources_are_keyed_alike_wherever_the_world_lies() {
        let load = |files, path: &Path| Content::load(files, path, &Vocabulary::default()).unwrap();
        let folder = tempfile::TempDir::new().unwrap();
        Files::write_demo(folder.path()).unwrap();
        let sources = load(Files::Disk, &folder.path().join(WORLD_FILE)).sources;
        assert_eq!(sources, load(Files::Demo, Path::new(WORLD_FILE)).sources);
        for name in ["world.toml", "items.csv", "loot.toml", "quests/iron.xmq", "maps/tiles.tsx"] {
            assert!(sources.contains_key(Path::new(name)), "{name}");
        }
    }
}
