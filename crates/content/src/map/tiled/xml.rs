//! The XML of Tiled's files, with errors that name the line.

use alloc::sync::Arc;
use core::fmt::Display;

use roxmltree::{Document, Error, Node, ParsingOptions};
use zoneline_model::Vec2;
use zoneline_model::prelude::*;

use crate::from_std::Path;
use crate::map::legend::Properties;
use crate::problem::{Lines, Problems};
use crate::reader::Reader;

/// A parsed node takes about 80 bytes, however short its text.
const FILE_BYTES_PER_NODE: u32 = 16;
/// Leaves room to add a few such numbers up.
const MAX_NUMBER: f64 = 1e8;

/// In XML that stands for JSON: the line of the original.
pub(super) const LINE_ATTRIBUTE: &str = "json-line";

pub(super) struct XmlFile<'a> {
    path: Arc<Path>,
    document: Document<'a>,
    lines: Lines,
    /// The lines above the XML declaration, which the parser would refuse.
    blank_lines: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Element<'a> {
    file: &'a XmlFile<'a>,
    node: Node<'a, 'a>,
}

impl<'a> XmlFile<'a> {
    pub(super) fn parse(
        reader: &Reader,
        path: &Path,
        whole: &'a str,
        root_tag: &str,
    ) -> Result<Self, Problems> {
        let text = whole.trim_start();
        let blank_lines = whole[..whole.len() - text.len()].matches('\n').count();
        let lines = Lines::new(text);
        let problem = |line, message: &str| Problems::one(path, Some(blank_lines + line), message);
        if let Some(offset) = text.find("<!ENTITY").filter(|_| text.contains("<!DOCTYPE")) {
            return Err(problem(lines.at(offset), "XML entities are not supported"));
        }
        let nodes_limit = reader.limits.map_file_bytes / FILE_BYTES_PER_NODE;
        let too_many = format!("it has over {nodes_limit} XML nodes (`limits.map_file_bytes`)");
        // The parser reserves room for each of these before it looks at its limit.
        let count = |sign| text.bytes().filter(|&byte| byte == sign).count();
        if count(b'<').max(count(b'=')) > nodes_limit as usize {
            return Err(problem(1, &too_many));
        }
        // Early versions of Tiled write a DOCTYPE.
        let options = ParsingOptions { allow_dtd: true, nodes_limit, ..Default::default() };
        let document = Document::parse_with_options(text, options).map_err(|error| {
            let line = match error {
                Error::NodesLimitReached => return problem(1, &too_many),
                Error::UnexpectedEndOfStream | Error::UnclosedRootNode => text.lines().count(),
                _ => error.pos().row as usize,
            };
            problem(line, &format!("not valid XML: {error}"))
        })?;
        let file = Self { path: path.into(), document, lines, blank_lines };
        let root = file.root();
        if root.tag() != root_tag {
            return Err(
                root.problem(format!("found <{}> where <{root_tag}> should be", root.tag()))
            );
        }
        Ok(file)
    }

    pub(super) fn root(&self) -> Element<'_> {
        Element { file: self, node: self.document.root_element() }
    }
}

impl<'a> Element<'a> {
    pub(super) fn tag(self) -> &'a str {
        self.node.tag_name().name()
    }

    pub(super) fn path(self) -> &'a Arc<Path> {
        &self.file.path
    }

    pub(super) fn line(self) -> usize {
        let own = || self.file.blank_lines + self.file.lines.at(self.node.range().start);
        self.text(LINE_ATTRIBUTE).and_then(|line| line.parse().ok()).unwrap_or_else(own)
    }

    pub(super) fn problem(self, message: impl Display) -> Problems {
        Problems::one(self.path(), Some(self.line()), message)
    }

    pub(super) fn children(self) -> impl Iterator<Item = Self> {
        self.node.children().filter(Node::is_element).map(move |node| Self { node, ..self })
    }

    pub(super) fn all(self, tag: &'static str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.tag() == tag)
    }

    /// The pieces of text directly inside it.
    pub(super) fn content(self) -> impl Iterator<Item = &'a str> {
        self.node.children().filter(Node::is_text).filter_map(|node| node.text())
    }

    pub(super) fn text(self, attribute: &str) -> Option<&'a str> {
        self.node.attribute(attribute).map(str::trim)
    }

    /// Tiled 1.9 writes `class`. For objects and tiles, all other versions write `type`.
    pub(super) fn class(self) -> Option<&'a str> {
        ["type", "class"].into_iter().filter_map(|name| self.text(name)).find(|it| !it.is_empty())
    }

    pub(super) fn number<T: Number>(self, attribute: &str) -> Result<Option<T>, Problems> {
        let parse = |text| {
            T::parse(text).ok_or_else(|| {
                self.problem(format!("`{attribute}` is `{text}`; write {}", T::KIND))
            })
        };
        self.text(attribute).map(parse).transpose()
    }

    pub(super) fn required<T: Number>(self, attribute: &str) -> Result<T, Problems> {
        self.number(attribute)?
            .ok_or_else(|| self.problem(format!("<{}> needs `{attribute}`", self.tag())))
    }

    pub(super) fn properties(self) -> Properties {
        let entry = |property: Self| {
            // Text of several lines is the element's content.
            let value = property.text("value").or_else(|| property.content().next());
            Some((property.text("name")?.to_lowercase(), value.unwrap_or("").trim().to_owned()))
        };
        self.all("properties").flat_map(|list| list.all("property")).filter_map(entry).collect()
    }

    pub(super) fn pair(self, [x, y]: [&str; 2]) -> Result<Vec2, Problems> {
        Ok(Vec2::new(self.number(x)?.unwrap_or(0.0), self.number(y)?.unwrap_or(0.0)))
    }
}

pub(super) trait Number: Sized {
    const KIND: &str;

    fn parse(text: &str) -> Option<Self>;
}

impl Number for f32 {
    const KIND: &str = "a number of up to 8 digits, with a point before any decimals";

    fn parse(text: &str) -> Option<Self> {
        text.parse().ok().filter(|number: &Self| f64::from(number.abs()) < MAX_NUMBER)
    }
}

impl Number for i32 {
    const KIND: &str = "a whole number of up to 9 digits";

    fn parse(text: &str) -> Option<Self> {
        text.strip_suffix(".0").unwrap_or(text).parse().ok()
    }
}

impl Number for u32 {
    const KIND: &str = "the number of a tile";

    /// Some exporters write the number of a flipped tile as a negative one.
    fn parse(text: &str) -> Option<Self> {
        text.parse().ok().or_else(|| text.parse().ok().map(i32::cast_unsigned))
    }
}
