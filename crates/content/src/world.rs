//! A whole world: its parts, and the order in which they load and are checked.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;

use zoneline_model::prelude::*;
use zoneline_model::{Asker, Board, Catalog, Inquiry, ItemNames, Refusal, Tally, ZoneId};

use crate::atlas::Atlas;
use crate::catalog_message::{self, Things};
use crate::combat::Combat;
use crate::custom::CustomSettings;
use crate::dialogue_names::DialogueNames;
use crate::economy::Economy;
use crate::files::{Files, Sources};
use crate::from_std::{Path, PathBuf};
use crate::game_settings::{CombatSettings, ItemSettings, QuestSettings};
use crate::hints::Hints;
use crate::items::load_optional_catalog;
use crate::languages::Languages;
use crate::limits::WorldLimits;
use crate::npcs::{self, Bestiary};
use crate::objects::ObjectReferences;
use crate::problem::{Problems, Warnings};
use crate::quest::{self, Names, Quest, QuestIndex};
use crate::reader::Reader;
use crate::scripts::Scripts;
use crate::society::SocietySettings;
use crate::toml_file::TomlFile;
use crate::vocabulary::Vocabulary;
use crate::world_file::{CharacterSettings, WorldFile, WorldSettings};
use crate::zone::ZoneTemplate;
use crate::zone_loader;

/// What a world's folder may hold beside `world.toml` and the maps.
const PARTS: [&str; 8] = [
    "items.csv",
    "vendors.toml",
    "recipes.toml",
    "loot.toml",
    "combat.toml",
    "npcs.toml",
    "quests",
    "scripts",
];

/// A whole world, every reference in it checked.
pub struct Content {
    pub characters: CharacterSettings,
    pub limits: WorldLimits,
    pub catalog: Arc<Catalog>,
    /// The body of `S_Catalog`. Made with the world, since making it would stall a zone.
    pub encoded_catalog: Vec<u8>,
    pub economy: Economy,
    pub combat: Combat,
    pub bestiary: Bestiary,
    pub quests: BTreeMap<String, Arc<Quest>>,
    pub quest_index: QuestIndex,
    /// Empty in a world with no quests.
    pub atlas: Atlas,
    pub languages: Languages,
    pub combat_settings: CombatSettings,
    pub quest_settings: QuestSettings,
    pub society: SocietySettings,
    pub zones: Vec<Arc<ZoneTemplate>>,
    pub scripts: Arc<Scripts>,
    pub custom: CustomSettings,
    /// Where new characters start.
    pub start_zone: ZoneId,
    /// Every file that the load read.
    pub sources: Sources,
    /// Which of them is the `world.toml`.
    pub world_file: PathBuf,
    /// Where the `sources` lay.
    pub folder: PathBuf,
    /// Those that showed during the load. [`warnings`](crate::warnings) finds the rest.
    pub(crate) load_warnings: Warnings,
}

impl Content {
    /// Loads the world whose `world.toml` is at `path`. The other files lie beside it.
    pub fn load(
        files: Arc<dyn Files>,
        path: &Path,
        vocabulary: &Vocabulary,
    ) -> Result<Self, Problems> {
        Self::load_with::<WorldSettings>(files, path, vocabulary).map(|(content, _)| content)
    }

    /// Also returns what else `world.toml` says, whose mistakes are reported along with the rest.
    pub fn load_with<W: WorldFile>(
        files: Arc<dyn Files>,
        path: &Path,
        vocabulary: &Vocabulary,
    ) -> Result<(Self, W), Problems> {
        Problems::gather(|problems| {
            let reader = Reader::new(files, path);
            // With no such file, whatever lies in the folder is no world.
            problems.keep(reader.read(path))?;
            let (file, mut rest) = TomlFile::load::<W>(&reader, path, problems).unzip();
            let world = file.zip(rest.as_mut().map(W::take_world_settings));
            Self::read(reader, world, vocabulary, problems).zip(rest)
        })
    }

    /// Each part loads as far as it can. References into one that did not load at all go unchecked.
    fn read(
        mut reader: Reader,
        mut world: Option<(TomlFile, WorldSettings)>,
        vocabulary: &Vocabulary,
        problems: &mut Problems,
    ) -> Option<Self> {
        reader.limits = world.as_ref().map_or(reader.limits, |(_, settings)| settings.limits);
        reader.warn_of_misnamed(&PARTS, problems);
        let scripts = Scripts::load(&reader, problems);
        let vocabulary = &scripts.added_to(vocabulary);
        if let Some((_, settings)) = world.as_mut().filter(|_| !scripts.is_empty()) {
            settings.legend.know_doors_and_regions();
        }
        let (combat_file, combat) =
            TomlFile::load_optional::<Combat>(&reader, "combat.toml", problems).unzip();
        let no_settings = ItemSettings::default();
        let items = world.as_ref().map_or(&no_settings, |(_, settings)| &settings.items);
        let catalog =
            load_optional_catalog(&reader, (vocabulary, items, combat.as_ref()), problems);
        let economy = Economy::load(&reader, catalog.as_ref(), problems);
        let (npcs_file, bestiary) =
            TomlFile::load_optional::<Bestiary>(&reader, "npcs.toml", problems).unzip();
        let (quests, quest_names) =
            Quest::load_all(&reader, catalog.as_ref(), vocabulary, problems);

        let society = world.as_mut().map(|(_, settings)| settings.take_society());
        let zone_names = world.as_ref().and_then(|(_, settings)| settings.zone_names());
        let names = Names {
            zones: zone_names.as_deref(),
            economy: economy.as_ref(),
            combat: combat.as_ref(),
            bestiary: bestiary.as_ref(),
            quests: &quest_names,
            hints: Hints::default(),
        };
        if let Some((combat, file)) = names.combat.zip(combat_file) {
            combat.check(&file, names.bestiary.map(|it| &it.npc), |npc| npc.hostile, problems);
            if let Some((_, settings)) = &world {
                let spells = combat.spell.iter().map(|(name, spell)| (name, &spell.custom));
                settings.custom.check_spells(spells, &file, problems);
            }
        }
        if let Some((bestiary, file)) = names.bestiary.zip(npcs_file) {
            let Names { zones, economy, combat, .. } = names;
            let (catalog, quests) =
                (catalog.as_ref(), Some(&quests).filter(|it| it.len() == quest_names.len()));
            let known = npcs::References { catalog, economy, combat, zones, vocabulary };
            bestiary.check(&file, &known, problems);
            DialogueNames { file: &file, bestiary, catalog, quests }.check(problems);
        }
        quest::check_names(&quests, &names, problems);

        let ((file, settings), society) = world.as_ref().zip(society)?;
        let start_zone = settings.check(file, catalog.as_ref(), problems);
        if let Some((name, bestiary)) = settings.characters.faction.as_ref().zip(names.bestiary) {
            file.require("faction", name, &bestiary.faction, problems);
        }
        let mut languages = Languages::load(&reader, file, &settings.text, problems);
        let stock = ObjectReferences { economy: names.economy, bestiary: names.bestiary };
        let zones = zone_loader::load_all(&reader, file, settings, stock, problems);
        society.check(file, zones.as_deref(), problems);
        let zones = zones?;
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
        let (world_file, limits): (PathBuf, _) = (file.path.file_name()?.into(), reader.limits);
        let (settings, catalog, economy, combat, bestiary) =
            (world?.1, catalog?, economy?, combat?, bestiary?);
        let WorldSettings { characters, custom, items, .. } = settings;
        let keys = names_of_keys(&combat, &bestiary);
        custom.warn_of_unused(&catalog, keys, &reader.folder.join(&world_file), problems);
        let npcs = bestiary.npc.iter().map(|(name, npc)| (name, &npc.custom));
        custom.warn_of_oversized(npcs, &reader.folder.join("npcs.toml"), problems);
        let atlas = if quests.is_empty() {
            Atlas::default()
        } else {
            Atlas::new(
                &zones,
                &bestiary,
                &economy,
                quests.values().flat_map(|it| it.earnings(&economy)).collect(),
            )
        };
        let things = Things {
            catalog: &catalog,
            economy: &economy,
            combat: &combat,
            bestiary: &bestiary,
            zones: &zones,
        };
        languages.encode_names(|| things.names());
        let spells = catalog_message::spells_of_items(things, &custom, &reader);
        let spells = problems.keep(spells)?;
        Some(Self {
            world_file,
            encoded_catalog: catalog_message::encode(
                things,
                (&custom, &spells),
                characters.reach,
                items.rarities,
                &society,
            ),
            quest_index: QuestIndex::new(&quests, (&bestiary, &economy, &atlas)),
            atlas,
            languages,
            combat_settings: settings.combat,
            quest_settings: settings.quests,
            society,
            scripts: Arc::new(scripts),
            custom,
            characters,
            limits,
            catalog: Arc::new(catalog),
            economy,
            combat,
            bestiary,
            quests,
            zones,
            start_zone: start_zone?,
            folder: reader.folder.clone(),
            load_warnings: problems.take_warnings(),
            sources: reader.into_sources(),
        })
    }

    pub(crate) fn things(&self) -> Things<'_> {
        let Self { catalog, economy, combat, bestiary, zones, .. } = self;
        Things { catalog, economy, combat, bestiary, zones }
    }

    /// Whether clients of the two would get different catalogs.
    pub fn has_another_catalog_than(&self, other: &Self) -> bool {
        let [own, theirs] =
            [self, other].map(|it| it.languages.iter().map(|language| &language.encoded_names));
        self.encoded_catalog != other.encoded_catalog || own.ne(theirs)
    }

    /// The frame that answers one who reads `language`.
    pub fn answer(
        &self,
        asker: &Asker<'_>,
        inquiry: &Inquiry,
        language: &str,
        request_id: u32,
    ) -> Result<Vec<u8>, Refusal> {
        let language = self.languages.get(language);
        asker.ask(
            inquiry,
            request_id,
            ItemNames { catalog: &self.catalog, translate: &|text| language.text(text) },
        )
    }

    /// A leaderboard's period at that time, or one so many before it.
    pub fn board(
        &self,
        name: &str,
        unix_ms: u64,
        periods_ago: u32,
    ) -> Result<(Board, Tally), Refusal> {
        self.society.board(name, self.quest_settings.end_of_day(unix_ms), periods_ago)
    }

    pub fn zone(&self, id: ZoneId) -> &Arc<ZoneTemplate> {
        &self.zones[id.0]
    }

    pub fn zone_named(&self, name: &str) -> Option<ZoneId> {
        self.zones.iter().position(|zone| zone.name == name).map(ZoneId)
    }
}

/// Those of the `custom` tables.
fn names_of_keys<'a>(
    combat: &'a Combat,
    bestiary: &'a Bestiary,
) -> impl Iterator<Item = &'a String> {
    let of_spells = combat.spell.values().flat_map(|spell| spell.custom.keys());
    of_spells.chain(bestiary.npc.values().flat_map(|npc| npc.custom.keys()))
}
