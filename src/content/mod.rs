//! World files, turned into validated and immutable templates.

mod combat;
mod economy;
mod files;
mod items;
mod map;
mod npcs;
mod objects;
mod problem;
mod quest;
mod reader;
mod scenery;
mod settings;
mod table;
mod tmx;
mod toml_file;
mod zone;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

pub(crate) use combat::{Combat, Deed, Spell, Stats, Summon};
pub(crate) use economy::{Economy, ItemCount, LootTable, Recipe, UpgradeStep, Vendor};
pub(crate) use files::{Files, WORLD_FILE};
pub(crate) use items::{Binding, Catalog, FIRST_CUSTOM_EFFECT, HEAL, ItemTemplate, Wear};
pub(crate) use map::Map;
pub(crate) use npcs::{
    Behaviour, Bestiary, Machine, NodeTemplate, NpcTemplate, State, Trigger, Weapon,
};
pub(crate) use problem::{Problems, unknown};
pub(crate) use quest::{Argument, Command, Form, Goal, Payment, Quest};
pub(crate) use reader::{Reader, Sources};
pub(crate) use settings::{
    CharacterSettings, ClusterSettings, DatabaseSettings, JwtSettings, Limits, Settings,
    TlsSettings,
};
pub(crate) use zone::{Fixture, Placed, Spawned, Spawner, ZoneTemplate};

use crate::base::ZoneId;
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
        let folder = path.parent().unwrap_or(Path::new(""));
        let reader = Reader::new(files, path);
        let file = TomlFile::read(&reader, path)?;
        let settings: Settings = file.parse()?;
        let mut problems = Problems::default();

        // References into a file that failed to load go unchecked: they would all be false alarms.
        let catalog =
            problems.keep(Catalog::load_if_present(&reader, &folder.join("items.csv"), vocabulary));
        let economy = problems.keep(Economy::load(&reader, folder, catalog.as_ref()));
        let (combat_file, combat) =
            problems.keep(TomlFile::load::<Combat>(&reader, &folder.join("combat.toml"))).unzip();
        let (npcs_file, bestiary) =
            problems.keep(TomlFile::load::<Bestiary>(&reader, &folder.join("npcs.toml"))).unzip();
        let start_zone = settings.check(&file, catalog.as_ref(), &mut problems);
        if let Some((combat, file)) = combat.as_ref().zip(combat_file) {
            combat.check(&file, bestiary.as_ref(), &mut problems);
        }
        if let Some((bestiary, file)) = bestiary.as_ref().zip(npcs_file) {
            let zones: Vec<_> =
                settings.zone.iter().map(|zone| zone.get_ref().name.as_str()).collect();
            let known = npcs::References {
                catalog: catalog.as_ref(),
                economy: economy.as_ref(),
                combat: combat.as_ref(),
                zones: &zones,
                vocabulary,
            };
            bestiary.check(&file, &known, &mut problems);
        }
        let stock = zone::Stock { economy: economy.as_ref(), bestiary: bestiary.as_ref() };
        let zones = problems.keep(zone::load_all(&reader, &file, &settings.zone, stock));
        let quest_paths = files.list(&folder.join("quests"), "xmq");
        let quests = quest_paths.iter().filter_map(|path| {
            problems.keep(Quest::load(&reader, path, catalog.as_ref(), vocabulary))
        });
        let quests = quests.map(|quest| (quest.name.clone(), Arc::new(quest))).collect();

        let (Some(catalog), Some(economy), Some(combat), Some(bestiary), Some(zones)) =
            (catalog, economy, combat, bestiary, zones)
        else {
            return Err(problems);
        };
        let quest_names: Vec<_> = quest_paths
            .iter()
            .filter_map(|path| Some(path.file_stem()?.to_string_lossy().into_owned()))
            .collect();
        let world = quest::Surroundings {
            zones: &zones,
            start_zone,
            economy: &economy,
            combat: &combat,
            bestiary: &bestiary,
            quest_names: &quest_names,
        };
        problems.add(quest::check_all(&quests, &world));
        problems.or(Self {
            settings,
            catalog: Arc::new(catalog),
            economy,
            combat,
            bestiary,
            quests,
            zones,
            start_zone,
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
