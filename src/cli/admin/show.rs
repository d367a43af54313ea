//! The admin API's answers, as lines for people.

use std::time::{Duration, UNIX_EPOCH};

use serde_json::Value;

use crate::store::FOREVER_MS;

/// Control characters are dropped, so that nobody's text can steer the terminal.
fn text(value: &Value) -> String {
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

fn or_else(lines: String, instead: &str) -> String {
    if lines.is_empty() { instead.into() } else { lines }
}

fn time(ms: &Value) -> String {
    match ms.as_u64().unwrap_or_default() {
        FOREVER_MS.. => "further notice".into(),
        ms => humantime::format_rfc3339_seconds(UNIX_EPOCH + Duration::from_millis(ms)).to_string(),
    }
}

pub(super) fn holders(page: &Value) -> String {
    let name =
        |id: &Value| page["names"].get(id.to_string()).map_or_else(|| format!("#{id}"), text);
    let all = lines(&page["holders"], |holder| {
        let terms = &holder["terms"];
        let about = match holder["kind"].as_str().unwrap_or_default() {
            "letter" => {
                let sender =
                    when(!terms["from"].is_null(), format!(" from {}", name(&terms["from"])));
                format!("to {}{sender}: {}", name(&terms["to"]), text(&terms["subject"]))
            }
            "listing" => format!(
                "of {} for {}, until {}",
                name(&terms["seller"]),
                terms["price"],
                time(&terms["expires_ms"])
            ),
            "order" => {
                format!("of {}", name(&terms["buyer"]))
                    + &fill(" for {quantity} of template {template} at {unit_price} each", terms)
            }
            "guild" => {
                let members = terms["members"]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .map(|member| name(&member["id"]));
                format!("{}: {}", text(&terms["name"]), Vec::from_iter(members).join(", "))
            }
            "mailing" => {
                fill("{key}, ", terms) + if terms["left"].is_null() { "sent" } else { "being sent" }
            }
            _ => text(terms),
        };
        let items = lines(&holder["items"], |item| {
            fill("  {quantity} of template {template} (item {id})", item)
        });
        let contents = items + &when(holder["money"] != 0, fill("  {money} money\n", holder));
        format!("{} {about}\n{contents}", fill("{kind} {id}", holder)).trim_end().into()
    });
    or_else(all, "There is none.\n")
        + &when(!page["next"].is_null(), fill("For more, add --after {next}\n", page))
}

pub(super) fn leaderboard(board: &Value) -> String {
    or_else(
        lines(&board["placings"], |placing| fill("{place}. {name}: {score}", placing)),
        "Nobody has a score.\n",
    )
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
        + &when(
            !status["maintenance"].is_null(),
            fill("maintenance: {message}\n", &status["maintenance"]),
        )
        + &when(
            status["login_queue"].as_u64() > Some(0),
            fill("login queue: {login_queue}\n", status),
        )
        + &when(
            status["open_reports"].as_u64() > Some(0),
            fill("open reports: {open_reports}\n", status),
        )
        + &fill("connections: {connections}\ndatabase queue: {database_queue}", status)
}

fn summary(character: &Value) -> String {
    fill("{name} (character {id}), in {zone}", character)
        + if character["online"] == true { ", online" } else { ", offline" }
        + &when(!character["node"].is_null(), fill(" on {node}", character))
}

pub(super) fn characters(found: &Value) -> String {
    or_else(lines(&found["characters"], summary), "Nobody.")
}

pub(super) fn character(character: &Value) -> String {
    let entry = |entry: &Value| {
        let what = if entry["template_id"] == 0 {
            "money"
        } else {
            "item {item_instance_id} (template {template_id})"
        };
        let with = match (&entry["counterpart"], entry["counterpart_id"].as_i64()) {
            (Value::String(_), _) => ", with {counterpart}",
            (_, Some(1..)) => ", with character {counterpart_id}",
            _ => "",
        };
        format!("  {}  ", time(&entry["created_at"]))
            + &fill(
                &format!("{{delta}} of {what}, {{kind}}: {{reason}}{with} (entry {{entry_id}})"),
                entry,
            )
    };
    summary(character)
        + &when(character["layer"].as_u64() > Some(0), fill(", layer {layer}", character))
        + &fill("\naccount {account}, money {money}, revision {revision}\n", character)
        + &standing(character)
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
            + &fill("  {staff} at {source}  {action} {arguments}: ", action)
            + &when(action["ok"] == false, "FAILED: ".into())
            + &outcome
    });
    or_else(actions, "None yet.")
}

fn standing(of: &Value) -> String {
    let until =
        |key, words| when(!of[key].is_null(), format!("{words} until {}\n", time(&of[key])));
    until("banned_until", "banned") + &until("muted_until", "muted")
}

pub(super) fn account(account: &Value) -> String {
    let part = |key: &str, line: &dyn Fn(&Value) -> String| {
        let lines = lines(&account[key], |entry| format!("  {}", line(entry)));
        when(!lines.is_empty(), format!("{}:\n{lines}", key.replace('_', " ")))
    };
    let sanction = |sanction: &Value| {
        time(&sanction["created_at"])
            + &fill("  {kind} by {staff}", sanction)
            + &when(!sanction["until"].is_null(), format!(", until {}", time(&sanction["until"])))
            + &when(sanction["reason"] != "", fill(": {reason}", sanction))
    };
    fill("{login} (account {id}), since ", account)
        + &time(&account["created_at"])
        + "\n"
        + &standing(account)
        + &part("characters", &summary)
        + &part("former_names", &|former| {
            fill("{name} (character {character_id}), until ", former) + &time(&former["until"])
        })
        + &part("sanctions", &sanction)
        + &part("reports", &report)
}

fn report(report: &Value) -> String {
    let name =
        |key| if report[key].is_null() { "a deleted character".into() } else { text(&report[key]) };
    time(&report["created_at"])
        + &format!("  report {} by {} of {}", report["id"], name("reporter"), name("accused"))
        + &fill(" (account {accused_account}), in {zone}: {text}", report)
        + &when(!report["closed_at"].is_null(), fill(" [closed by {closed_by}]", report))
        + &when(report["note"] != "", fill(" {note}", report))
}

pub(super) fn reports(queue: &Value) -> String {
    let line = |line: &Value| {
        format!("    {}", time(&line["at"]))
            + &fill("  [{channel}] {from}", line)
            + &when(!line["to"].is_null(), fill(" to {to}", line))
            + &fill(": {text}", line)
    };
    lines(&queue["reports"], |entry| report(entry) + "\n" + &lines(&entry["chat"], line))
        + &fill("open reports: {open}", queue)
}

pub(super) fn economy(economy: &Value) -> String {
    let flows = lines(&economy["flows"], |flow| {
        let day: String = time(&flow["day"]).chars().take_while(|&c| c != 'T').collect();
        day + &fill("  {reason}: made {made}, destroyed {destroyed}", flow)
    });
    or_else(flows, "None was made or destroyed.")
}

pub(super) fn scripts(answer: &Value) -> String {
    let cost =
        |script: &Value| fill("{script}: {calls} calls, {steps} steps, {errors} errors", script);
    let error = |error: &Value| {
        time(&error["at"])
            + &fill("  {script}", error)
            + &when(!error["line"].is_null(), fill(":{line}", error))
            + &fill(": {message} ({count} in all)", error)
    };
    or_else(lines(&answer["scripts"], cost), "No script has run.")
        + &lines(&answer["errors"], error)
}

pub(super) fn tokens(staff: &Value) -> String {
    let line = |token: &Value| fill("{name}: {role}, since ", token) + &time(&token["created_at"]);
    or_else(lines(&staff["tokens"], line), "None yet.")
}

/// A new secret has a line of its own.
pub(super) fn outcome(answer: &Value) -> String {
    let shown = ["message", "token", "password"].into_iter().filter_map(|key| answer.get(key));
    shown.map(text).collect::<Vec<_>>().join("\n")
}
