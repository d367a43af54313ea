//! The admin API's answers, as lines for people.

use std::time::{Duration, UNIX_EPOCH};

use serde_json::Value;

use crate::store::FOREVER_MS;

/// Control characters are dropped, so that nobody's text can steer the terminal.
pub(super) fn text(value: &Value) -> String {
    let text = value.as_str().map_or_else(|| value.to_string(), String::from);
    text.chars().filter(|&c| c == '\n' || !c.is_control()).collect()
}

/// `pattern` with each `{key}` replaced by that entry of `value`.
fn fill(pattern: &str, value: &Value) -> String {
    let mut parts = pattern.split('{');
    let start = parts.next().unwrap_or_default().to_owned();
    parts
        .filter_map(|part| part.split_once('}'))
        .fold(start, |line, (key, rest)| line + &text(&value[key]) + rest)
}

fn lines(list: &Value, line: impl Fn(&Value) -> String) -> String {
    list.as_array().into_iter().flatten().map(|entry| line(entry) + "\n").collect()
}

fn when(condition: bool, words: String) -> String {
    if condition { words } else { String::new() }
}

fn time(ms: &Value) -> String {
    match ms.as_u64().unwrap_or_default() {
        FOREVER_MS.. => "further notice".into(),
        ms => humantime::format_rfc3339_seconds(UNIX_EPOCH + Duration::from_millis(ms)).to_string(),
    }
}

pub(super) fn status(status: &Value) -> String {
    let nodes = lines(&status["nodes"], |node| {
        let drain = if node["players"] == 0 { "drained" } else { "draining" };
        fill("node {name}: {players} players, version {version}, world {world}", node)
            + &when(node["draining"] == true, format!(", {drain}"))
            + &when(node["reachable"] == false, ", NOT ANSWERING".into())
    });
    let zones = lines(&status["zones"], |zone| {
        text(&zone["name"])
            + &when(zone["layer"] != 0, fill(" (layer {layer})", zone))
            + &fill(": {players} of {max_players} players, {tick_hz} Hz", zone)
            + &when(!zone["node"].is_null(), fill(", on {node}", zone))
            + &when(zone["running"] == false, ", closing".into())
            + &when(zone["stalled"] == true, ", STALLED".into())
    });
    let drained = lines(&status["drained"], |zone| text(zone) + ": drained");
    nodes
        + &zones
        + &drained
        + &fill("connections: {connections}\ndatabase queue: {database_queue}", status)
}

fn summary(character: &Value) -> String {
    fill("{name} (character {id}), in {zone}", character)
        + if character["online"] == true { ", online" } else { ", offline" }
        + &when(!character["node"].is_null(), fill(" on {node}", character))
}

pub(super) fn characters(found: &Value) -> String {
    Some(lines(&found["characters"], summary))
        .filter(|lines| !lines.is_empty())
        .unwrap_or("Nobody.".into())
}

pub(super) fn character(character: &Value) -> String {
    let until = |key, words| {
        when(!character[key].is_null(), format!("{words} until {}\n", time(&character[key])))
    };
    let entry = |entry: &Value| {
        let what = if entry["template_id"] == 0 {
            "money"
        } else {
            "item {item_instance_id} (template {template_id})"
        };
        format!("  {}  ", time(&entry["created_at"]))
            + &fill(&format!("{{delta}} of {what}, {{kind}}: {{reason}}"), entry)
    };
    summary(character)
        + &fill("\naccount {account}, money {money}, revision {revision}\n", character)
        + &until("banned_until", "banned")
        + &until("muted_until", "muted")
        + "items:\n"
        + &lines(&character["items"], |item| {
            fill("  {container} {slot}: {quantity} of template {template} (item {id})", item)
        })
        + "ledger:\n"
        + &lines(&character["ledger"], entry)
}

pub(super) fn map(map: &Value) -> String {
    fill("{zone}, layer {layer}, tick {tick}: {entity_count} entities\n", map)
        + &lines(&map["entities"], |entity| fill("  {kind} {name} at {x}, {y}", entity))
}

pub(super) fn actions(record: &Value) -> String {
    let actions = lines(&record["actions"], |action| {
        let outcome = text(&action["message"]).replace('\n', "\n    ");
        time(&action["created_at"])
            + &fill("  {source}  {action} {arguments}: ", action)
            + &when(action["ok"] == false, "FAILED: ".into())
            + &outcome
    });
    Some(actions).filter(|lines| !lines.is_empty()).unwrap_or("None yet.".into())
}
