//! What the Tiled loader leaves undone in a map's XML: lines, limits, and its oldest encoding.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, Cursor};
use std::path::Path;

use super::problem::line_at;
use super::{Problems, Reader};

pub(super) const MAX_SIDE_TILES: i32 = 4096;

/// Hands the loader its files, with any layer of `<tile>` elements rewritten as CSV.
pub(super) struct Resources<'a>(pub(super) &'a Reader);

impl tiled::ResourceReader for Resources<'_> {
    type Resource = Cursor<String>;
    type Error = io::Error;

    fn read_from(&mut self, path: &Path) -> io::Result<Self::Resource> {
        let text = self.0.read_text(path)?;
        Ok(Cursor::new(with_csv_layers(&text).unwrap_or_else(|| text.to_string())))
    }
}

fn with_csv_layers(text: &str) -> Option<String> {
    let document = parse_xml(text).ok()?;
    let gids = |parent: roxmltree::Node<'_, '_>| {
        let tiles = parent.children().filter(|child| child.has_tag_name("tile"));
        tiles.map(|tile| tile.attribute("gid").unwrap_or("0")).collect::<Vec<_>>().join(",")
    };
    let (source, mut rewritten, mut copied) = (document.input_text(), String::new(), 0);
    let is_plain_xml = |node: &roxmltree::Node<'_, '_>| {
        node.has_tag_name("data") && node.has_children() && !node.has_attribute("encoding")
    };
    for data in document.descendants().filter(is_plain_xml) {
        rewritten += source.get(copied..data.range().start)?;
        rewritten += &format!(r#"<data encoding="csv">{}"#, gids(data));
        for chunk in data.children().filter(|child| child.has_tag_name("chunk")) {
            let [x, y, width, height] =
                ["x", "y", "width", "height"].map(|name| chunk.attribute(name).unwrap_or("0"));
            rewritten += &format!(
                r#"<chunk x="{x}" y="{y}" width="{width}" height="{height}">{}</chunk>"#,
                gids(chunk)
            );
        }
        rewritten += "</data>";
        copied = data.range().end;
    }
    (copied > 0).then(|| rewritten + &source[copied..])
}

pub(super) fn bad_size(width: impl Display, height: impl Display) -> String {
    format!("the map is {width} by {height} tiles; a side may have 1 to {MAX_SIDE_TILES}")
}

fn parse_xml(text: &str) -> Result<roxmltree::Document<'_>, roxmltree::Error> {
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    roxmltree::Document::parse_with_options(text.trim_start(), options)
}

/// Finds what the Tiled loader would report without a line, or allocate for without a limit.
pub(super) fn check_outline(path: &Path, text: &str) -> Result<(), Problems> {
    let document = parse_xml(text).map_err(|error| {
        let line = match error {
            roxmltree::Error::UnexpectedEndOfStream | roxmltree::Error::UnclosedRootNode => {
                text.lines().count()
            }
            _ => error.pos().row as usize,
        };
        Problems::one(path, Some(line), format!("not valid XML: {error}"))
    })?;
    for node in document.descendants() {
        let problem =
            |message| Problems::one(path, Some(line_at(text, node.range().start)), message);
        let side =
            |name| node.attribute(name).and_then(|side| side.parse::<i64>().ok()).unwrap_or(0);
        let is_sized = ["map", "layer", "chunk"].iter().any(|tag| node.has_tag_name(*tag));
        if is_sized && side("width").max(side("height")) > MAX_SIDE_TILES.into() {
            return Err(problem(bad_size(side("width"), side("height"))));
        }
        let orientation = node.attribute("orientation").filter(|_| node.has_tag_name("map"));
        if let Some(other) = orientation.filter(|&orientation| orientation != "orthogonal") {
            return Err(problem(format!("the map is {other}; only orthogonal maps are supported")));
        }
    }
    Ok(())
}

/// The line of each object, by its Tiled id.
pub(super) fn object_lines(text: &str) -> BTreeMap<u32, usize> {
    let Ok(document) = parse_xml(text) else { return BTreeMap::new() };
    let line_ends: Vec<_> = text.match_indices('\n').map(|(offset, _)| offset).collect();
    let line_of = |node: roxmltree::Node<'_, '_>| {
        let line = 1 + line_ends.partition_point(|&end| end < node.range().start);
        Some((node.attribute("id")?.parse().ok()?, line))
    };
    document.descendants().filter(|node| node.has_tag_name("object")).filter_map(line_of).collect()
}
