//! What holds for all of a map's files: the legend, and the classes of its Tiled project.

use alloc::collections::BTreeMap;
use alloc::rc::Rc;

use serde::Deserialize;
use serde_json::Value;
use zoneline_model::prelude::*;

use crate::from_std::Path;
use crate::map::json_size::{self, Counted};
use crate::map::legend::{Legend, Properties, as_text};
use crate::problem::Problems;
use crate::reader::Reader;

/// How many folders above a map's own may hold its project.
const FOLDERS_UP: usize = 3;

pub(super) struct Conventions {
    pub(super) legend: Legend,
    classes: BTreeMap<String, Rc<Class>>,
}

/// Shared by all that are of it, which may be every tile.
pub(super) struct Class {
    /// A map has only the properties that differ from these.
    pub(super) defaults: Properties,
    /// The names of those that mean a wall.
    wall_marks: Vec<String>,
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
                json_size::check(reader, &path, text.as_bytes(), Counted::Values)?;
                serde_json::from_str(text).map_err(|it| Problems::of_json(&path, 1, &it))
            };
            // It may belong to another game altogether.
            text.and_then(|text| read(&text)).map_err(|unread| problems.warn(unread)).ok()
        });
        let Project { property_types } = project.unwrap_or_default();
        let member = |Entry { name, value, .. }| Some((name.to_lowercase(), as_text(&value)?));
        let class = |it: Entry| {
            let defaults: Properties = it.members.into_iter().filter_map(member).collect();
            let wall_marks = legend.wall_marks(&defaults).cloned().collect();
            (it.name, Rc::new(Class { defaults, wall_marks }))
        };
        let classes = property_types.into_iter().map(class).collect();
        Self { legend, classes }
    }

    pub(super) fn class(&self, name: &str) -> Option<&Rc<Class>> {
        self.classes.get(name)
    }

    /// Whether one of `own` means a wall, or a default of `class` that they leave as it is.
    pub(super) fn marks_wall(&self, class: &str, own: &Properties) -> bool {
        let mut by_default = self.class(class).into_iter().flat_map(|it| &it.wall_marks);
        self.legend.marks_wall(own) || by_default.any(|name| !own.contains_key(name))
    }

    /// `own`, and for the rest the defaults of `class`.
    pub(super) fn complete(&self, class: &str, mut own: Properties) -> Properties {
        for (name, value) in self.class(class).into_iter().flat_map(|it| &it.defaults) {
            own.entry(name.clone()).or_insert_with(|| value.clone());
        }
        own
    }
}
