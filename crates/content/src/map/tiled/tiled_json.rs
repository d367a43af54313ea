//! Tiled's JSON as its XML. The two have the same names for nearly everything.

use alloc::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;
use zoneline_model::prelude::*;

use super::json::{Fields, JsonFile, XmlText, as_csv, scalar};
use crate::from_std::Path;
use crate::map::json_size::Counted;
use crate::problem::Problems;
use crate::reader::Reader;

/// A little more than groups may have, so that the message is theirs.
const MAX_DEPTH: usize = 70;
/// All that the reader of the XML looks at.
const ATTRIBUTES: [&str; 25] = [
    "class",
    "firstgid",
    "gid",
    "height",
    "id",
    "infinite",
    "name",
    "objectalignment",
    "offsetx",
    "offsety",
    "orientation",
    "rotation",
    "source",
    "staggeraxis",
    "staggerindex",
    "template",
    "tileheight",
    "tilewidth",
    "type",
    "visible",
    "width",
    "x",
    "y",
    "imagewidth",
    "imageheight",
];

struct Translation<'a> {
    file: JsonFile<'a>,
    xml: XmlText,
}

#[derive(Deserialize)]
struct Property<'a> {
    name: String,
    #[serde(borrow)]
    value: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Corner {
    x: f64,
    y: f64,
}

/// `expected` is the root's tag, unless the file says that it is something else.
pub(super) fn to_xml(
    reader: &Reader,
    path: &Path,
    text: &str,
    expected: &str,
) -> Result<String, Problems> {
    let (file, root) = JsonFile::parse(reader, path, text, Counted::Keys)?;
    let fields: Fields<'_> = file.read(root)?;
    let kind = fields.get("type").and_then(|it| scalar(it));
    let tag = kind
        .as_deref()
        .filter(|it| ["map", "tileset", "template"].contains(it))
        .unwrap_or(expected);
    if tag == "map" && !fields.contains_key("layers") {
        return Err(Problems::one(path, Some(1), "this JSON is no Tiled map: it has no `layers`"));
    }
    let mut translation = Translation { file, xml: XmlText::default() };
    translation.element(tag, root, fields, 0)?;
    Ok(translation.xml.0)
}

impl<'a> Translation<'a> {
    fn element(
        &mut self,
        tag: &str,
        own: &'a RawValue,
        fields: Fields<'a>,
        depth: usize,
    ) -> Result<(), Problems> {
        let line = self.file.line(own);
        if depth > MAX_DEPTH {
            return Err(Problems::one(self.file.path, Some(line), "it is nested too deep"));
        }
        self.xml.open(tag, line, attributes(tag, &fields));
        for (key, &value) in fields.iter().filter(|(_, value)| value.get() != "null") {
            match (tag, key.as_str()) {
                (_, "properties") => self.properties(value)?,
                ("map", "tilesets") => self.list("tileset", value, depth)?,
                ("map" | "group", "layers") => self.list("", value, depth)?,
                ("objectgroup", "objects") => self.list("object", value, depth)?,
                ("tileset", "tiles") if value.get().starts_with('[') => {
                    self.list("tile", value, depth)?
                }
                ("tileset", "tileoffset")
                | ("tile", "objectgroup")
                | ("template", "object" | "tileset") => {
                    self.element(key, value, self.file.read(value)?, depth + 1)?
                }
                ("object", "ellipse" | "point" | "capsule") if value.get() == "true" => {
                    self.xml.leaf::<&str>(key, line, &[])
                }
                ("object", "polygon" | "polyline") => {
                    let corners: Vec<Corner> = self.file.read(value)?;
                    let points: String =
                        corners.iter().map(|it| format!("{},{} ", it.x, it.y)).collect();
                    self.xml.leaf(key, line, &[("points", points)]);
                }
                _ => {}
            }
        }
        match tag {
            "layer" => self.tiles(&fields, line)?,
            "tileset" => self.numbered_tiles(&fields)?,
            _ => {}
        }
        self.xml.close(tag);
        Ok(())
    }

    /// With no `tag`, they are layers.
    fn list(&mut self, tag: &str, list: &'a RawValue, depth: usize) -> Result<(), Problems> {
        for own in self.file.read::<Vec<&RawValue>>(list)? {
            let fields: Fields<'_> = self.file.read(own)?;
            let tag = match (tag, fields.get("type").and_then(|it| scalar(it)).as_deref()) {
                ("", Some("tilelayer")) => "layer",
                ("", Some("objectgroup")) => "objectgroup",
                ("", Some("group")) => "group",
                ("", _) => continue,
                _ => tag,
            };
            self.element(tag, own, fields, depth + 1)?;
        }
        Ok(())
    }

    /// Before Tiled 1.2, they were an object.
    fn properties(&mut self, list: &'a RawValue) -> Result<(), Problems> {
        let all: Vec<_> = match list.get().starts_with('{') {
            true => self
                .file
                .read::<Fields<'_>>(list)?
                .into_iter()
                .map(|(name, it)| (name, Some(it)))
                .collect(),
            false => self
                .file
                .read::<Vec<Property<'_>>>(list)?
                .into_iter()
                .map(|it| (it.name, it.value))
                .collect(),
        };
        let texts =
            all.into_iter().map(|(name, value)| (name, value.and_then(scalar).unwrap_or_default()));
        self.xml.properties(self.file.line(list), texts);
        Ok(())
    }

    /// Before Tiled 1.2, a tileset had its tiles and their properties by number.
    fn numbered_tiles(&mut self, tileset: &Fields<'a>) -> Result<(), Problems> {
        let mut tiles = BTreeMap::<String, (&RawValue, Fields<'_>)>::new();
        for key in ["tiles", "tileproperties"] {
            let Some(table) = tileset.get(key).filter(|it| it.get().starts_with('{')) else {
                continue;
            };
            for (id, value) in self.file.read::<Fields<'_>>(table)? {
                let (_, fields) = tiles.entry(id).or_insert((value, Fields::new()));
                match key {
                    "tiles" => fields.extend(self.file.read::<Fields<'_>>(value)?),
                    _ => drop(fields.insert("properties".into(), value)),
                }
            }
        }
        for (id, (own, fields)) in tiles {
            let line = self.file.line(own);
            let class = fields.get("type").and_then(|it| scalar(it)).unwrap_or_default();
            self.xml.open("tile", line, [("id", id), ("type", class)]);
            fields.get("properties").map(|it| self.properties(it)).transpose()?;
            fields
                .get("objectgroup")
                .map(|it| self.element("objectgroup", it, self.file.read(it)?, 1))
                .transpose()?;
            self.xml.close("tile");
        }
        Ok(())
    }

    fn tiles(&mut self, layer: &Fields<'a>, line: usize) -> Result<(), Problems> {
        let text = |key| layer.get(key).and_then(|it| scalar(it));
        let encoding = text("encoding").unwrap_or_else(|| "csv".into());
        self.xml.open(
            "data",
            line,
            [("encoding", encoding), ("compression", text("compression").unwrap_or_default())],
        );
        self.data(layer);
        let chunks: Option<Vec<&RawValue>> =
            layer.get("chunks").map(|it| self.file.read(it)).transpose()?;
        for chunk in chunks.into_iter().flatten() {
            let fields: Fields<'_> = self.file.read(chunk)?;
            self.xml.open("chunk", self.file.line(chunk), attributes("chunk", &fields));
            self.data(&fields);
            self.xml.close("chunk");
        }
        self.xml.close("data");
        Ok(())
    }

    fn data(&mut self, holder: &Fields<'_>) {
        if let Some(data) = holder.get("data") {
            self.xml.text(&scalar(data).unwrap_or_else(|| as_csv(data).replace('\n', " ")));
        }
    }
}

fn attributes(tag: &str, fields: &Fields<'_>) -> Vec<(&'static str, String)> {
    let attribute = |key: &'static str| {
        let value = fields.get(key)?;
        let name = match key {
            // Elsewhere it says what kind of element this is, and is no class.
            "type" if !matches!(tag, "object" | "tile") => return None,
            "imagewidth" | "imageheight" => Some(&key["image".len()..])
                .filter(|it| tag == "tile" && !fields.contains_key(*it))?,
            _ => key,
        };
        match value.get() {
            truth @ ("true" | "false") => Some((name, u8::from(truth == "true").to_string())),
            _ => Some((name, scalar(value)?)),
        }
    };
    ATTRIBUTES.into_iter().filter_map(attribute).collect()
}
