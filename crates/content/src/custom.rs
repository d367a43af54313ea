//! A studio's own data on items, NPCs and spells, and which of it clients may see.

use alloc::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};
use zoneline_model::prelude::*;
use zoneline_model::{Catalog, Custom};

use crate::from_std::Path;
use crate::problem::Problems;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CustomSettings {
    /// The names that clients see too. All others stay on the server.
    public: Vec<String>,
    /// The keys of a character's state that its owner sees in the list of characters.
    pub public_state: Vec<String>,
}

impl CustomSettings {
    pub fn public_part(&self, all: &Custom) -> Custom {
        let public = all.iter().filter(|(name, _)| self.public.iter().any(|it| is_same(it, name)));
        public.map(|(name, value)| (name.clone(), value.clone())).collect()
    }

    pub(crate) fn warn_of_unused<'a>(
        &self,
        catalog: &'a Catalog,
        keys: impl Iterator<Item = &'a String> + Clone,
        file: &Path,
        problems: &mut Problems,
    ) {
        for name in &self.public {
            let columns = catalog.iter().flat_map(|item| item.custom.keys());
            if !columns.chain(keys.clone()).any(|key| is_same(name, key)) {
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
            let public = self.public_part(custom);
            if public.iter().map(|(key, value)| key.len() + value.len() + 8).sum::<usize>() > 2048 {
                let message =
                    format!("clients see only 2 KiB of the public `custom` keys of `{name}`");
                problems.warn(Problems::one(file, None, message));
            }
        }
    }
}

/// A spreadsheet's headings come in any letter case.
fn is_same(name: &str, other: &str) -> bool {
    name.to_lowercase() == other.to_lowercase()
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
