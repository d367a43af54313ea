//! World files, turned into validated and immutable templates.

mod economy;
mod files;
mod items;
mod map;
mod problem;
mod settings;
mod table;
mod toml_file;
mod zone;

use std::path::Path;
use std::sync::Arc;

pub(crate) use economy::{Economy, ItemCount, LootTable, Recipe, UpgradeStep, Vendor};
pub(crate) use files::{Files, WORLD_FILE};
pub(crate) use items::{Binding, Catalog, Effect, ItemTemplate, Wear};
pub(crate) use map::Map;
pub(crate) use problem::Problems;
pub(crate) use settings::{DatabaseSettings, JwtSettings, Limits, Settings};
pub(crate) use zone::{Fixture, ZoneTemplate};

use crate::base::ZoneId;
use toml_file::TomlFile;

/// A whole world, every reference in it checked.
pub(crate) struct Content {
    pub(crate) settings: Settings,
    pub(crate) catalog: Arc<Catalog>,
    pub(crate) economy: Economy,
    pub(crate) zones: Vec<Arc<ZoneTemplate>>,
    /// Where new characters start.
    pub(crate) start_zone: ZoneId,
}

impl Content {
    /// Loads the world whose `world.toml` is at `path`. The other files lie beside it.
    pub(crate) fn load(files: Files, path: &Path) -> Result<Self, Problems> {
        let folder = path.parent().unwrap_or(Path::new(""));
        let file = TomlFile::read(files, path)?;
        let settings: Settings = file.parse()?;
        let mut problems = Problems::default();

        // References into a file that failed to load go unchecked: they would all be false alarms.
        let catalog = problems.keep(Catalog::load_if_present(files, &folder.join("items.csv")));
        let economy = problems.keep(Economy::load(files, folder, catalog.as_ref()));
        let start_zone = settings.check(&file, catalog.as_ref(), &mut problems);
        let zones = problems.keep(zone::load_all(files, &file, &settings.zone, economy.as_ref()));

        match (catalog, economy, zones) {
            (Some(catalog), Some(economy), Some(zones)) => problems.or(Self {
                settings,
                catalog: Arc::new(catalog),
                economy,
                zones,
                start_zone,
            }),
            _ => Err(problems),
        }
    }

    pub(crate) fn zone(&self, id: ZoneId) -> &Arc<ZoneTemplate> {
        &self.zones[id.0]
    }

    pub(crate) fn zone_named(&self, name: &str) -> Option<ZoneId> {
        self.zones.iter().position(|zone| zone.name == name).map(ZoneId)
    }
}
