//! A studio's own data on items, NPCs and spells, and which of it clients may see.

use alloc::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};
use zoneline_model::prelude::*;
use zoneline_model::{Catalog, Custom};

use crate::from_std::{OnceLock, Path};
use crate::problem::Problems;
use crate::toml_file::TomlFile;

/// Of one NPC or spell.
const MAX_PUBLIC_BYTES: usize = 2048;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CustomSettings {
    /// The names that clients see too. All others stay on the server.
    public: Vec<String>,
    /// The same, since a spreadsheet's headings come in any letter case.
    #[serde(skip)]
    in_lower_case: OnceLock<BTreeSet<String>>,
    /// The keys of a character's state that its owner sees in the list of characters.
    pub public_state: Vec<String>,
}

impl CustomSettings {
    pub fn public_part(&self, all: &Custom) -> Custom {
        let names = self.in_lower_case.get_or_init(|| in_lower_case(self.public.iter()));
        let public = all.iter().filter(|(name, _)| names.contains(&name.to_lowercase()));
        public.map(|(name, value)| (name.clone(), value.clone())).collect()
    }

    pub(crate) fn warn_of_unused<'a>(
        &self,
        catalog: &'a Catalog,
        keys: impl Iterator<Item = &'a String>,
        file: &Path,
        problems: &mut Problems,
    ) {
        let used = in_lower_case(catalog.iter().flat_map(|item| item.custom.keys()).chain(keys));
        for name in &self.public {
            if !used.contains(&name.to_lowercase()) {
                let message = format!("`custom.public` names `{name}`, which nothing has");
                problems.warn(Problems::one(file, None, message));
            }
        }
    }

    pub(crate) fn warn_of_oversized<'a>(
        &self,
        npcs: impl Iterator<Item = (&'a String, &'a Custom)>,
        file: &Path,
        problems: &mut Problems,
    ) {
        for (name, custom) in npcs {
            if self.is_oversized(custom) {
                let message =
                    format!("clients see only 2 KiB of the public `custom` keys of `{name}`");
                problems.warn(Problems::one(file, None, message));
            }
        }
    }

    /// Each item that casts a spell repeats it to clients, as does each sheet of one who knows it.
    pub(crate) fn check_spells<'a>(
        &self,
        spells: impl Iterator<Item = (&'a String, &'a Custom)>,
        file: &TomlFile,
        problems: &mut Problems,
    ) {
        let oversized = spells.filter(|(_, custom)| self.is_oversized(custom));
        let message = "a spell has at most 2 KiB of public `custom` keys";
        let complaints = oversized.map(|(name, _)| (vec!["spell", name, "custom"], message.into()));
        file.complain(complaints.collect(), problems);
    }

    fn is_oversized(&self, custom: &Custom) -> bool {
        let public = self.public_part(custom);
        public.iter().map(|(key, value)| key.len() + value.len() + 8).sum::<usize>()
            > MAX_PUBLIC_BYTES
    }
}

fn in_lower_case<'a>(names: impl Iterator<Item = &'a String>) -> BTreeSet<String> {
    names.map(|name| name.to_lowercase()).collect()
}

/// All is text, as in a spreadsheet. A list or a table becomes JSON.
pub(crate) fn as_texts<'de, D: Deserializer<'de>>(input: D) -> Result<Custom, D::Error> {
    let text = |value| match value {
        toml::Value::String(text) => text,
        toml::Value::Array(_) | toml::Value::Table(_) => serde_json::json!(value).to_string(),
        other => other.to_string(),
    };
    let values = BTreeMap::<String, toml::Value>::deserialize(input)?;
    Ok(values.into_iter().map(|(name, value)| (name, text(value))).collect())
}
