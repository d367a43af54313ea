//! What operators do to the whole world, its zones and its nodes.

use serde_json::{Value, json};
use zoneline_model::names::require_plain_text;
use zoneline_model::{ErrorCode, Refusal, require};

use super::local::Task;
use super::{Admin, Reloaded};
use crate::process::seating;
use crate::store::support::logins::stored_login;
use crate::store::support::orders::Maintenance;

const MAX_ALLOWED_ACCOUNTS: usize = 1000;
const MAX_LOGIN_BYTES: usize = 300;

type Told = Result<String, Refusal>;

pub(super) async fn drain(admin: &Admin, zone: &str, to: Option<String>) -> Told {
    admin.zone(zone)?;
    to.as_deref().map(|to| admin.zone(to)).transpose()?;
    let is_open = to.as_ref().is_none_or(|to| to != zone && admin.services.is_wanted(to));
    let has_refuge = is_open && !seating::refuges_from(&admin.services, zone).is_empty();
    require(has_refuge, ErrorCode::InvalidArgument, "its players need another zone that is open")?;
    admin.store().drain(zone, to).await?;
    admin.spread_orders().await?;
    Ok(format!("{zone} is closed, and its players are moving out"))
}

pub(super) async fn undrain(admin: &Admin, zone: &str) -> Told {
    admin.zone(zone)?;
    admin.store().undrain(zone).await?;
    admin.spread_orders().await?;
    Ok(format!("{zone} is open"))
}

pub(super) async fn move_zone(admin: &Admin, zone: &str, node: &str) -> Told {
    admin.zone(zone)?;
    admin.cluster()?.move_zone(zone, node).await?;
    Ok(format!("{zone} is on {node}, and its players are following"))
}

pub(super) async fn drain_node(admin: &Admin, node: &str, is_draining: bool) -> Told {
    admin.on(Some(&admin.cluster()?.node_named(node)?.id), Task::DrainNode(is_draining)).await?;
    let state =
        if is_draining { "is handing its zones and players over" } else { "takes zones again" };
    Ok(format!("{node} {state}"))
}

pub(super) async fn begin_maintenance(
    admin: &Admin,
    message: Option<String>,
    accounts: Vec<String>,
    kick: bool,
) -> Told {
    let message = message.filter(|message| !message.is_empty());
    let message = message.unwrap_or_else(|| "the world is closed for maintenance".into());
    require_plain_text(&message)?;
    let fits = accounts.len() <= MAX_ALLOWED_ACCOUNTS
        && accounts.iter().all(|login| login.len() <= MAX_LOGIN_BYTES);
    require(fits, ErrorCode::InvalidArgument, "list at most 1,000 accounts, of 300 bytes each")?;
    let accounts: Vec<_> = accounts.iter().map(|login| stored_login(login.trim())).collect();
    let terms = Maintenance { message, accounts };
    let (known, allowed): (Vec<_>, _) =
        admin.store().accounts_of(terms.accounts.clone()).await?.into_iter().unzip();
    admin.store().set_maintenance(Some(terms.clone())).await?;
    admin.spread_orders().await?;
    if kick {
        admin.everywhere(Task::KickAllBut(allowed, terms.refusal())).await?;
    }
    let mut told = format!("The world is closed. Accounts that get in: {}.", terms.accounts.len());
    for login in terms.accounts.iter().filter(|login| !known.contains(login)) {
        told += &format!("\nThere is no account {login:?} yet. Whoever makes it gets in.");
    }
    Ok(told)
}

pub(super) async fn end_maintenance(admin: &Admin) -> Told {
    admin.store().set_maintenance(None).await?;
    admin.spread_orders().await?;
    Ok("The world is open".into())
}

/// In a cluster, every node first checks its own copy of the files, and all must agree.
pub(super) async fn reload(admin: &Admin, dry_run: bool) -> Result<Value, Refusal> {
    let drained: Vec<_> = admin.services.layers.drained().keys().cloned().collect();
    let reloaded = async {
        let mut world = None;
        if admin.cluster.is_some() {
            let checked = admin.everywhere(Task::Reload { dry_run: true, world: None }).await?;
            let is_alike = checked.iter().all(|other| other["world"] == checked[0]["world"]);
            require(
                is_alike,
                ErrorCode::InvalidArgument,
                "the world's files are not the same on every node",
            )?;
            world = checked[0]["world"].as_str().map(String::from);
        }
        let answers = admin.everywhere(Task::Reload { dry_run, world }).await?;
        let answers = answers
            .into_iter()
            .filter_map(|answer| serde_json::from_value::<Reloaded>(answer).ok());
        answers.max_by_key(|answer| answer.changes.len()).ok_or(Refusal::INTERNAL)
    };
    let reloaded = reloaded.await;
    let outcome = if reloaded.is_ok() { "applied" } else { "refused" };
    admin.reloads.get_or_create(&[("result", outcome)]).inc_by((!dry_run).into());
    let Reloaded { changes, needs_restart, world } = reloaded?;
    for zone in drained.iter().filter(|zone| admin.zone(zone).is_err()) {
        // Otherwise a later zone of that name would start closed.
        let _ = admin.store().undrain(zone).await;
    }

    let mut lines = vec![match (changes.is_empty(), dry_run) {
        (true, _) => "Nothing has changed.".to_owned(),
        (false, true) => "A reload would change:".into(),
        (false, false) => "Reloaded:".into(),
    }];
    lines.extend(changes.iter().map(|change| format!("  {change}")));
    if !needs_restart.is_empty() {
        lines.push(format!("These need a restart: {}", needs_restart.join(", ")));
    }
    Ok(
        json!({ "message": lines.join("\n"), "changes": changes, "needs_restart": needs_restart, "world": world }),
    )
}
