//! Finds each unknown key and each wrong value, and takes it out so that the rest can be read.

use core::ops::Range;

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeArray, DeTable, DeValue, Deserializer};
use zoneline_model::prelude::*;

use super::explain;
use crate::limits::WorldLimits;
use crate::problem::Problems;

/// `text` is valid TOML. `None` once `passes` run out.
pub(super) fn read<T: DeserializeOwned>(
    locate: &dyn Fn(Range<usize>, String) -> Problems,
    text: &str,
    limits: &WorldLimits,
    passes: &mut Range<usize>,
    problems: &mut Problems,
) -> Option<T> {
    let mut root = DeTable::parse(text).ok()?;
    for (key, value) in root.get_ref() {
        // Other tables have fixed keys, or hold stats.
        let entries = value.get_ref().as_table().into_iter().flat_map(|table| table.values());
        let count = entries.filter(|entry| entry.get_ref().is_table()).count();
        let checked = limits.check_names(&format!("`{}` tables", key.get_ref()), count);
        problems.keep(checked.map_err(|message| locate(key.span(), message)))?;
    }
    // A key that seems to be missing may have stood in a statement that was not TOML.
    let before = problems.hidden_words().clone();
    // The tables and lists that lack something only because it was taken out.
    let mut damaged = Vec::new();
    loop {
        passes.next()?;
        let error = match T::deserialize(Deserializer::from(root.clone())) {
            Ok(value) => return Some(value),
            Err(error) => error,
        };
        let (span, message) = (error.span().unwrap_or_default(), error.message());
        let taken = take_from_table(root.get_mut(), &span);
        // The `toml` crate keeps only the text of serde's errors, and not their kind.
        let missing = message.strip_prefix("missing field `").map(|it| it.trim_end_matches('`'));
        let is_echo = damaged.contains(&span) && !message.starts_with("unknown ");
        if !is_echo && !missing.is_some_and(|key| before.has(key)) {
            let key = taken.as_ref().and_then(|taken| taken.keys.first());
            let message = explain::value(message, key.map(String::as_str));
            // The key that was meant is missing too.
            problems.hide(message.split_once("did you mean").map_or("", |(_, meant)| meant));
            problems.add(locate(span, message));
        }
        let Taken { value, keys, parent } = taken?;
        keys.iter().for_each(|key| problems.hide(key));
        hide_words(value.get_ref(), problems);
        damaged.extend(parent);
    }
}

struct Taken<'a> {
    value: Spanned<DeValue<'a>>,
    /// Those that lead to it, the nearest first.
    keys: Vec<String>,
    parent: Option<Range<usize>>,
}

/// Takes out the innermost entry whose key or value is at `span`.
fn take_from_table<'a>(table: &mut DeTable<'a>, span: &Range<usize>) -> Option<Taken<'a>> {
    let inner =
        table.iter_mut().find_map(|(key, value)| Some((key.clone(), take_from(value, span)?)));
    let (key, mut taken) = inner.or_else(|| {
        let (key, _) = table.iter().find(|(key, it)| key.span() == *span || it.span() == *span)?;
        let key = key.clone();
        let value = table.remove(&key)?;
        Some((key, Taken { value, keys: Vec::new(), parent: None }))
    })?;
    taken.keys.push(key.into_inner().into_owned());
    Some(taken)
}

fn take_from_list<'a>(list: &mut DeArray<'a>, span: &Range<usize>) -> Option<Taken<'a>> {
    list.iter_mut().find_map(|value| take_from(value, span)).or_else(|| {
        let value = list.iter().find(|value| value.span() == *span)?.clone();
        *list = list.iter().filter(|value| value.span() != *span).cloned().collect();
        Some(Taken { value, keys: Vec::new(), parent: None })
    })
}

fn take_from<'a>(value: &mut Spanned<DeValue<'a>>, span: &Range<usize>) -> Option<Taken<'a>> {
    let mut taken = match value.get_mut() {
        DeValue::Table(table) => take_from_table(table, span),
        DeValue::Array(list) => take_from_list(list, span),
        _ => None,
    }?;
    taken.parent.get_or_insert(value.span());
    Some(taken)
}

fn hide_words(value: &DeValue<'_>, problems: &mut Problems) {
    match value {
        DeValue::String(text) => problems.hide(text),
        DeValue::Array(list) => list.iter().for_each(|it| hide_words(it.get_ref(), problems)),
        DeValue::Table(table) => table.iter().for_each(|(key, value)| {
            problems.hide(key.get_ref());
            hide_words(value.get_ref(), problems);
        }),
        _ => {}
    }
}
