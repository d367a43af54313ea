//! A TOML file as it was written, which tells a key from its default, and knows its line.

use core::cell::RefCell;
use core::fmt::Display;

use toml::de::{DeTable, DeValue};

use crate::from_std::PathBuf;
use crate::problem::{Lines, Problems, Warnings};
use crate::world::Content;

/// Is given the whole file.
pub(super) type Review = fn(&Content, Entry<'_>);

struct File {
    path: PathBuf,
    lines: Lines,
    found: RefCell<Warnings>,
}

/// A key, or an element of a list. Warnings about one that was not written are dropped.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    file: &'a File,
    key: &'a str,
    offset: usize,
    value: Option<&'a DeValue<'a>>,
}

/// What `look` warns of in the world's file `name`, if there is one.
pub(super) fn review(content: &Content, name: &str, look: Review) -> Warnings {
    let mut sources = content.sources.iter();
    let source = sources.find(|(path, _)| path.as_os_str().eq_ignore_ascii_case(name));
    let Some((path, text)) = source else { return Warnings::default() };
    let file = File {
        path: content.folder.join(path),
        lines: Lines::new(text),
        found: RefCell::default(),
    };
    let root = DeTable::parse(text).ok().map(|root| DeValue::Table(root.into_inner()));
    look(content, Entry { file: &file, key: "", offset: 0, value: root.as_ref() });
    file.found.into_inner()
}

impl<'a> Entry<'a> {
    pub(super) fn get(self, key: &'a str) -> Self {
        let found = self.value.and_then(DeValue::as_table).and_then(|it| it.get_key_value(key));
        let offset = found.map_or(self.offset, |(key, _)| key.span().start);
        Self { key, offset, value: found.map(|(_, value)| value.get_ref()), ..self }
    }

    /// The elements of a list, or the values of a table.
    pub(super) fn each(self) -> impl Iterator<Item = Self> {
        let list = self.value.and_then(DeValue::as_array).into_iter().flat_map(|list| list.iter());
        let table = self.value.and_then(DeValue::as_table).into_iter().flatten();
        list.map(move |it| Self { offset: it.span().start, value: Some(it.get_ref()), ..self })
            .chain(table.map(move |(key, _)| self.get(key.get_ref())))
    }

    pub(super) fn text(self) -> Option<&'a str> {
        self.value?.as_str()
    }

    pub(super) fn warn(self, message: impl Display) {
        if self.value.is_some() {
            let File { path, lines, found } = self.file;
            found.borrow_mut().add(Problems::one(path, Some(lines.at(self.offset)), message));
        }
    }

    pub(super) fn warn_ignored_if(self, holds: bool, cause: impl Display) {
        if holds {
            self.warn(format_args!("`{}` is ignored: {cause}", self.key));
        }
    }
}
