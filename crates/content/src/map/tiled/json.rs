//! Reads JSON with the line of each part, and writes the XML that stands for it.

use alloc::collections::BTreeMap;
use core::fmt::{Display, Write};

use serde::Deserialize;
use serde_json::value::RawValue;
use zoneline_model::prelude::*;

use super::xml::LINE_ATTRIBUTE;
use crate::from_std::Path;
use crate::map::json_size::{self, Counted};
use crate::problem::{Lines, Problems};
use crate::reader::Reader;

pub(super) type Fields<'a> = BTreeMap<String, &'a RawValue>;

pub(super) struct JsonFile<'a> {
    pub(super) path: &'a Path,
    text: &'a str,
    lines: Lines,
}

impl<'a> JsonFile<'a> {
    pub(super) fn parse(
        reader: &Reader,
        path: &'a Path,
        text: &'a str,
        counted: Counted,
    ) -> Result<(Self, &'a RawValue), Problems> {
        json_size::check(reader, path, text.as_bytes(), counted)?;
        let root =
            serde_json::from_str(text).map_err(|error| Problems::of_json(path, 1, &error))?;
        Ok((Self { path, text, lines: Lines::new(text) }, root))
    }

    /// `part` is one of this file's.
    pub(super) fn line(&self, part: &RawValue) -> usize {
        self.lines.at(part.get().as_ptr().addr() - self.text.as_ptr().addr())
    }

    pub(super) fn read<T: Deserialize<'a>>(&self, part: &'a RawValue) -> Result<T, Problems> {
        serde_json::from_str(part.get())
            .map_err(|error| Problems::of_json(self.path, self.line(part), &error))
    }
}

/// A text, a number or a truth value, as Tiled's XML has it.
pub(super) fn scalar(value: &RawValue) -> Option<String> {
    match value.get().as_bytes().first()? {
        b'"' => serde_json::from_str(value.get()).ok(),
        b'[' | b'{' | b'n' => None,
        _ => Some(value.get().into()),
    }
}

/// The numbers of a list, as the content of a `<data>`.
pub(super) fn as_csv(list: &RawValue) -> &str {
    list.get().trim_start_matches('[').trim_end_matches(']')
}

#[derive(Default)]
pub(super) struct XmlText(pub(super) String);

/// Writing to a string cannot fail.
impl XmlText {
    pub(super) fn open<N: Display, V: Display>(
        &mut self,
        tag: &str,
        line: usize,
        attributes: impl IntoIterator<Item = (N, V)>,
    ) {
        let _ = write!(self.0, "<{tag} {LINE_ATTRIBUTE}=\"{line}\"");
        for (name, value) in attributes {
            let _ = write!(self.0, " {name}=\"");
            self.text(&value.to_string());
            self.0.push('"');
        }
        self.0.push('>');
    }

    pub(super) fn close(&mut self, tag: &str) {
        let _ = write!(self.0, "</{tag}>");
    }

    pub(super) fn leaf<V: Display>(&mut self, tag: &str, line: usize, attributes: &[(&str, V)]) {
        self.open(tag, line, attributes.iter().map(|(name, value)| (name, value)));
        self.close(tag);
    }

    pub(super) fn properties(
        &mut self,
        line: usize,
        all: impl IntoIterator<Item = (String, String)>,
    ) {
        self.0.push_str("<properties>");
        all.into_iter().for_each(|(name, value)| {
            self.leaf("property", line, &[("name", name), ("value", value)])
        });
        self.close("properties");
    }

    pub(super) fn text(&mut self, text: &str) {
        for letter in text.chars() {
            match letter {
                '&' | '<' | '>' | '"' | '\n' => drop(write!(self.0, "&#{};", u32::from(letter))),
                '\0'..' ' | '\u{fffe}' | '\u{ffff}' => self.0.push(' '),
                _ => self.0.push(letter),
            }
        }
    }
}
