//! `zoneline audit`.

use std::fmt::Write;

use anyhow::anyhow;
use clap::Args;

use super::report::Report;
use super::world::WorldArguments;
use crate::setup::Setup;
use crate::store::{self, Audit, Difference, EntryRow, Holding, Trace, TraceEntry};

#[derive(Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    world: WorldArguments,
    /// Check only this item instance, and list its ledger entries
    #[arg(long, value_name = "ID", conflicts_with = "character")]
    item: Option<i64>,
    /// Check only this character, by name or id, and list its ledger entries
    #[arg(long, value_name = "NAME")]
    character: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    pub(super) json: bool,
}

pub(super) fn run(arguments: &Arguments, setup: &Setup) -> anyhow::Result<Report> {
    let database = arguments.world.database_alone(setup)?;
    let trace =
        arguments.item.map(Trace::Item).or(arguments.character.clone().map(Trace::Character));
    let failed = |error| anyhow!("cannot audit {database}: {error}");
    // A trace reads a few rows by their index, and must not cost a pass over the file.
    let damage = if trace.is_none() { store::damage(&database).map_err(failed)? } else { vec![] };
    if !damage.is_empty() {
        let text = format!(
            "{}\nThe file is damaged, so its rows cannot be trusted. Restore a backup.",
            damage.join("\n")
        );
        return Ok(Report { ok: false, text, json: serde_json::json!({ "damage": damage }) });
    }
    let audit = store::audit(&database, trace.as_ref()).map_err(failed)?;
    let Audit { characters, items, ledger_entries, pruned_entries, differences, trace } = &audit;

    let mut text = String::new();
    for TraceEntry { row, counterpart } in trace.iter().flatten() {
        let EntryRow {
            character_id, item_instance_id, template_id, delta, reason, created_at, ..
        } = row;
        let other = counterpart.clone().or(row.counterpart_id.map(holder));
        let (kind, with) =
            (row.kind(), other.map(|other| format!(", with {other}")).unwrap_or_default());
        let time = std::time::UNIX_EPOCH
            + std::time::Duration::from_millis(
                created_at.clamp(&0, &store::FOREVER_MS.cast_signed()).cast_unsigned(),
            );
        let (time, holder, what) = (
            humantime::format_rfc3339_millis(time),
            holder(*character_id),
            holding(*item_instance_id, *template_id),
        );
        writeln!(text, "{time}  {holder}  {delta:+} of {what}, {kind}: {reason}{with}")?;
    }
    if trace.as_ref().is_some_and(Vec::is_empty) {
        writeln!(text, "The ledger has no entry to trace.")?;
    }
    differences.iter().try_for_each(|difference| writeln!(text, "{}", describe(difference)))?;
    writeln!(
        text,
        "Checked {characters} characters and {items} stacks against {ledger_entries} ledger entries and the sums of {pruned_entries} pruned ones."
    )?;
    match differences.len() {
        0 => writeln!(text, "No differences."),
        count => writeln!(text, "Differences: {count}."),
    }?;
    Ok(Report { ok: differences.is_empty(), text, json: serde_json::to_value(&audit)? })
}

fn describe(difference: &Difference) -> String {
    match *difference {
        Difference::Holding(Holding {
            character_id,
            item_instance_id,
            template_id,
            stored,
            expected,
        }) => {
            let (holder, what) = (holder(character_id), holding(item_instance_id, template_id));
            format!("{holder} has {stored} of {what}, and the ledger says {expected}")
        }
        Difference::Unbalanced { template_id, excess } => {
            let what =
                if template_id == 0 { "money".into() } else { format!("template {template_id}") };
            format!("the ledger's moves of {what} do not cancel out, by {excess:+}")
        }
        Difference::Edited { item_instance_id, character_id, template_id } => {
            let (holder, what) = (holder(character_id), holding(item_instance_id, template_id));
            format!("the row of {what}, held by {holder}, is not as the server wrote it")
        }
    }
}

fn holder(character_id: i64) -> String {
    if character_id == 0 { "the ground".into() } else { format!("character {character_id}") }
}

fn holding(item: i64, template: i32) -> String {
    if item == 0 { "money".into() } else { format!("item {item} (template {template})") }
}
