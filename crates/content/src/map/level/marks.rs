//! What a designer has said about a node, in its `extras` or in its name.

use zoneline_model::prelude::*;

use super::document::Node;
use crate::map::legend::{Legend, Properties, as_text};
use crate::map::meaning::Meaning;

/// `ZL_portal_North__zone_forest` is for exporters that write no `extras`.
const PREFIX: &str = "zl_";
const BETWEEN_PARTS: &str = "__";

pub(super) struct Mark {
    pub(super) name: String,
    /// Empty if it has none.
    pub(super) class: String,
    pub(super) properties: Properties,
    /// Its class can be no artist's own.
    pub(super) is_meant_for_us: bool,
}

impl Mark {
    pub(super) fn of(node: &Node, legend: &Legend) -> Self {
        let (name, mut properties) = (node.name.trim(), Properties::new());
        let mut mark = match name.split_at_checked(PREFIX.len()) {
            Some((prefix, rest)) if prefix.eq_ignore_ascii_case(PREFIX) => {
                let mut parts = without_copy_number(rest).split(BETWEEN_PARTS);
                let first = parts.next().unwrap_or_default();
                properties.extend(
                    parts.map(|part| split_off_known(part, |key| legend.reads_property(key))),
                );
                let (class, name) =
                    split_off_known(first, |class| legend.level_meaning(class).is_some());
                // Godot and Unreal call a copy `ZL_door2`.
                let bare = class.trim_end_matches(|it: char| it.is_ascii_digit());
                let class =
                    if legend.level_meaning(&class).is_some() { class } else { bare.into() };
                Self { name, class, properties, is_meant_for_us: true }
            }
            _ => {
                Self { name: name.into(), class: String::new(), properties, is_meant_for_us: false }
            }
        };
        let extras = node.extras.as_object().into_iter().flatten();
        mark.properties
            .extend(extras.filter_map(|(key, it)| Some((key.trim().to_lowercase(), as_text(it)?))));
        mark.class = mark.properties.remove("class").unwrap_or(mark.class);
        mark.name = mark.properties.remove("name").unwrap_or(mark.name);
        if mark.class.is_empty()
            && legend.meaning(without_copy_number(name)) == Some(Meaning::Spawn)
        {
            mark.class = Meaning::Spawn.name().into();
        }
        mark
    }

    /// A size in metres.
    pub(super) fn length(&self, key: &str) -> Result<Option<f32>, String> {
        let parse = |text: &String| text.parse().ok().filter(|it: &f32| (0.0..1e5).contains(it));
        let length = |text| {
            parse(text).ok_or_else(|| format!("`{key}` is `{text}`; write a number of metres"))
        };
        self.properties.get(key).map(length).transpose()
    }
}

/// Blender calls a copy `Wolves.001`, and Unity `Wolves (1)`.
fn without_copy_number(name: &str) -> &str {
    let is_number = |it: &str| it.bytes().all(|it| it.is_ascii_digit());
    let blender = name.rsplit_once('.').filter(|(_, end)| end.len() == 3 && end.starts_with('0'));
    let unity = name.strip_suffix(')').and_then(|it| it.rsplit_once(" ("));
    blender.or(unity).filter(|(_, end)| is_number(end)).map_or(name, |(start, _)| start)
}

/// The longest start of `part` that is known, or else its first word, and the rest.
fn split_off_known(part: &str, is_known: impl Fn(&str) -> bool) -> (String, String) {
    let ends: Vec<_> =
        part.match_indices('_').map(|(at, _)| at).chain([part.len()]).take(8).collect();
    let end = *ends.iter().rfind(|&&end| is_known(&part[..end].to_lowercase())).unwrap_or(&ends[0]);
    (part[..end].to_lowercase(), part.get(end + 1..).unwrap_or_default().into())
}
