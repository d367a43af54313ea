//! A studio's own values on a body, and which of them observers have yet to hear of.

use alloc::collections::BTreeSet;
use core::mem;

use serde::Serialize;
use zoneline_model::prelude::*;
use zoneline_model::{Custom, EntityId, ErrorCode, Refusal, require};
use zoneline_proto::PropertyChange;

/// So that a crowd's worth fits a client's backlog.
const MAX_BYTES: usize = 2048;
/// What an entry takes on the wire besides its text.
const BYTES_AROUND_TEXT: usize = 8;

#[derive(Default, Serialize)]
pub(crate) struct Properties {
    values: Custom,
    changed: BTreeSet<String>,
    /// What the last step found changed.
    news: BTreeSet<String>,
}

impl Properties {
    pub(crate) fn values(&self) -> &Custom {
        &self.values
    }

    /// An empty value removes the key.
    pub(crate) fn set(&mut self, key: &str, value: &str) -> Result<(), Refusal> {
        if self.values.get(key).map_or("", String::as_str) == value {
            return Ok(());
        }
        let others = self
            .values
            .keys()
            .chain(self.changed.iter().filter(|it| !self.values.contains_key(*it)));
        let others = others.filter(|other| *other != key);
        let size = |key: &str, value: &str| key.len() + value.len() + BYTES_AROUND_TEXT;
        let bytes: usize =
            others.map(|key| size(key, self.values.get(key).map_or("", String::as_str))).sum();
        let fits = value.is_empty() || bytes + size(key, value) <= MAX_BYTES;
        require(fits, ErrorCode::NoRoom, "an entity's properties take at most 2 KiB")?;
        match value.is_empty() {
            true => self.values.remove(key),
            false => self.values.insert(key.to_owned(), value.to_owned()),
        };
        self.changed.insert(key.to_owned());
        Ok(())
    }

    pub(super) fn is_restless(&self) -> bool {
        !self.changed.is_empty() || !self.news.is_empty()
    }

    pub(super) fn step(&mut self) {
        self.news = mem::take(&mut self.changed);
    }

    pub(crate) fn news(&self, id: EntityId) -> Option<PropertyChange> {
        let value = |key: &String| (key.clone(), self.values.get(key).cloned().unwrap_or_default());
        let values = self.news.iter().map(value).collect();
        (!self.news.is_empty()).then_some(PropertyChange {
            entity_id: id.number(),
            values,
            whole: false,
        })
    }

    pub(crate) fn whole(&self, id: EntityId) -> PropertyChange {
        PropertyChange { entity_id: id.number(), values: self.values.clone(), whole: true }
    }
}
