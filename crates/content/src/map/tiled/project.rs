//! What holds for all of a map's files: the legend, and the classes of its Tiled project.

use alloc::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use zoneline_model::prelude::*;

use crate::from_std::Path;
use crate::map::legend::{Legend, Properties, as_text};
use crate::problem::Problems;
use crate::reader::Reader;

/// How many folders above a map's own may hold its project.
const FOLDERS_UP: usize = 3;

pub(super) struct Conventions {
    pub(super) legend: Legend,
    /// By class. A map has only the properties that differ from these.
    defaults: BTreeMap<String, Properties>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Project {
    property_types: Vec<Entry>,
}

/// A class, or one of its members.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    name: String,
    members: Vec<Entry>,
    value: Value,
}

impl Conventions {
    pub(super) fn find(
        reader: &Reader,
        map: &Path,
        legend: Legend,
        problems: &mut Problems,
    ) -> Self {
        let folders =
            core::iter::successors(Some(map.with_file_name("")), |it| Some(it.join("..")));
        let path = folders.take(1 + FOLDERS_UP).find_map(|folder| reader.project_in(&folder));
        let project = path.and_then(|path| {
            let text = reader.read_map(&path).map_err(|error| Problems::unreadable(&path, &error));
            let read = |text: &str| {
                serde_json::from_str(text).map_err(|it| Problems::of_json(&path, 1, &it))
            };
            // It may belong to another game altogether.
            text.and_then(|text| read(&text)).map_err(|unread| problems.warn(unread)).ok()
        });
        let Project { property_types } = project.unwrap_or_default();
        let member = |Entry { name, value, .. }| Some((name.to_lowercase(), as_text(&value)?));
        let class = |it: Entry| (it.name, it.members.into_iter().filter_map(member).collect());
        Self { legend, defaults: property_types.into_iter().map(class).collect() }
    }

    /// `own`, and for the rest the defaults of `class`.
    pub(super) fn complete(&self, class: &str, mut own: Properties) -> Properties {
        for (name, value) in self.defaults.get(class).into_iter().flatten() {
            own.entry(name.clone()).or_insert_with(|| value.clone());
        }
        own
    }
}
