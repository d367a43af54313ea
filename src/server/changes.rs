//! Says in words how one world differs from another.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use toml::Value;
use zoneline_content::{Content, Sources};

const MAX_LINES: usize = 200;
const MAX_VALUE_CHARS: usize = 60;
/// Keys of the world file, or whole tables, that are read only as the server starts.
const READ_AT_START: &[&str] = &[
    "server.listen",
    "server.quic",
    "server.http",
    "server.admin",
    "database.url",
    "database.workers",
    "database.queue",
    "database.batch",
    "database.timeout_ms",
    "database.busy_ms",
    "accounts.hash_workers",
    "accounts.jwt",
    "webhook",
    "cluster.name",
    "cluster.lease_seconds",
    "cluster.replicas",
    "cluster.credentials_file",
    "cluster.tls_roots",
    "cluster.tls_certificate",
    "cluster.tls_key",
];

/// One line for each change that a reload applies.
pub(super) fn describe(old: &Content, new: &Content) -> Vec<String> {
    let mut lines = Vec::new();
    for path in old.sources.keys().chain(new.sources.keys()).collect::<BTreeSet<_>>() {
        let details = match (old.sources.get(path), new.sources.get(path)) {
            (before, after) if before == after => continue,
            _ if has_extension(path, "csv") => describe_items(old, new),
            (before, after) if has_extension(path, "toml") => {
                let edits = edits(before.map_or("", |text| text), after.map_or("", |text| text));
                edits
                    .into_iter()
                    .filter(|(key, _)| !is_read_at_start(key))
                    .map(|(key, how)| format!("{key} {how}"))
                    .collect()
            }
            (None, _) => vec!["added".into()],
            (_, None) => vec!["removed".into()],
            _ => vec!["edited".into()],
        };
        lines.extend(details.iter().map(|detail| format!("{}: {detail}", path.display())));
    }
    if lines.len() > MAX_LINES {
        let more = lines.split_off(MAX_LINES).len();
        lines.push(format!("and {more} more"));
    }
    lines
}

/// The keys that differ from those that the server started with, and that it cannot change.
/// Never their values, one of which may hold a password.
pub(super) fn needing_restart(at_start: &Sources, new: &Sources) -> Vec<String> {
    let files = at_start.iter().filter(|(path, _)| has_extension(path, "toml"));
    let edits =
        files.flat_map(|(path, before)| edits(before, new.get(path).map_or("", |text| text)));
    edits.map(|(key, _)| key).filter(|key| is_read_at_start(key)).collect()
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

fn is_read_at_start(key: &str) -> bool {
    READ_AT_START
        .iter()
        .filter_map(|start| key.strip_prefix(start))
        .any(|rest| rest.is_empty() || rest.starts_with('.'))
}

fn describe_items(old: &Content, new: &Content) -> Vec<String> {
    let removed = old
        .catalog
        .iter()
        .filter(|item| new.catalog.get(item.id).is_none())
        .map(|item| (item, "removed"));
    let others = new.catalog.iter().filter_map(|item| match old.catalog.get(item.id) {
        None => Some((item, "added")),
        Some(before) => (before != item).then_some((item, "edited")),
    });
    removed.chain(others).map(|(item, how)| format!("{} ({}) {how}", item.id, item.name)).collect()
}

/// Each key that differs, and how.
fn edits(before: &str, after: &str) -> Vec<(String, String)> {
    let parse = |text: &str| Value::Table(text.parse().unwrap_or_default());
    let mut edits = Vec::new();
    compare("", Some(&parse(before)), Some(&parse(after)), &mut edits);
    edits
}

fn compare(
    key: &str,
    before: Option<&Value>,
    after: Option<&Value>,
    edits: &mut Vec<(String, String)>,
) {
    let show = |value: Option<&Value>| value.map_or("unset".into(), Value::to_string);
    // A zone or an NPC comes and goes as a whole, but a table of settings key by key.
    let is_a_thing = key.contains('.') && !is_read_at_start(key);
    let how = match (before.map(parts), after.map(parts)) {
        _ if before == after => return,
        (None, Some(Some(_))) if is_a_thing => "added".into(),
        (Some(Some(_)), None) if is_a_thing => "removed".into(),
        (old @ (None | Some(Some(_))), new @ (None | Some(Some(_)))) => {
            let [old, new] = [old, new].map(|parts| parts.flatten().unwrap_or_default());
            for name in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
                let key = format!("{key}{}{name}", if key.is_empty() { "" } else { "." });
                compare(&key, old.get(name).copied(), new.get(name).copied(), edits);
            }
            return;
        }
        _ if show(before).len().max(show(after).len()) > MAX_VALUE_CHARS => "edited".into(),
        _ => format!("{} -> {}", show(before), show(after)),
    };
    edits.push((key.into(), how));
}

/// The entries of a table, or of a list of tables that each have a name of their own.
fn parts(value: &Value) -> Option<BTreeMap<&str, &Value>> {
    match value {
        Value::Table(table) => {
            Some(table.iter().map(|(key, value)| (key.as_str(), value)).collect())
        }
        Value::Array(list) if !list.is_empty() => {
            let named = list.iter().map(|entry| Some((entry.get("name")?.as_str()?, entry)));
            named.collect::<Option<BTreeMap<_, _>>>().filter(|named| named.len() == list.len())
        }
        _ => None,
    }
}
