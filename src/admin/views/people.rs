//! Characters and accounts, and what players and staff have said and done about them.

use axum::Json;
use axum::extract::State;
use serde::Deserialize;
use serde_json::{Value, json};
use zoneline_model::ContainerKind;

use super::{Asked, Shared, View};
use crate::admin::Admin;
use crate::admin::local::Task;
use crate::admin::moderation::until_ms;
use crate::admin::refusals::invalid;
use crate::clock::now_ms;
use crate::cluster::name_of;
use crate::store::Listed;
use crate::store::support::action_log::LoggedAction;
use crate::store::support::records::{AccountRecord, AccountRow, CharacterRecord};

#[derive(Deserialize)]
pub(crate) struct Name {
    name: String,
}

#[derive(Deserialize)]
pub(crate) struct Queue {
    #[serde(default)]
    state: ReportState,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum ReportState {
    #[default]
    Open,
    Closed,
}

pub(crate) async fn characters(State(admin): Shared, asked: Asked<Name>) -> View {
    let found = admin.store().search_characters(asked.map_err(invalid)?.0.name).await?;
    let found = found.iter().map(|listed| summary(&admin, listed));
    Ok(Json(json!({ "characters": found.collect::<Value>() })))
}

pub(crate) async fn character(State(admin): Shared, asked: Asked<Name>) -> View {
    let CharacterRecord { listed, account, muted_until, inventory, ledger } =
        admin.store().character_record(asked.map_err(invalid)?.0.name).await?;
    let catalog = &admin.services.content().catalog;
    let items = ContainerKind::ALL.into_iter().flat_map(|kind| {
        inventory.container(kind).iter().map(move |(slot, item)| {
            json!({
                "id": item.id.0,
                "template": item.template,
                "container": kind.name(),
                "slot": slot,
                "quantity": item.quantity,
                "durability": item.durability,
                "max_durability": catalog.get(item.template).map_or(0, |template| template.max_durability),
                "bound": item.bound,
                "upgrade_level": item.upgrade_level,
                "text": item.text,
            })
        })
    });
    let mut view = summary(&admin, &listed);
    add_standing(&mut view, &account, muted_until);
    for (key, value) in [
        ("account", account.login.into()),
        ("money", inventory.money.into()),
        ("revision", inventory.revision.into()),
        ("capacity", inventory.bag_slots.into()),
        ("items", items.collect()),
        ("ledger", json!(ledger)),
        ("circle", admin.store().circle_record(listed.id).await?),
    ] {
        view[key] = value;
    }
    let place = admin.on(listed.node.as_deref(), Task::Locate(listed.id)).await.unwrap_or_default();
    view["layer"] = place["layer"].clone();
    if place["zone"].is_string() {
        // The stored one is as old as the last save.
        view["zone"] = place["zone"].clone();
    }
    Ok(Json(view))
}

pub(crate) async fn account(State(admin): Shared, asked: Asked<Name>) -> View {
    let id = admin.store().account_named(asked.map_err(invalid)?.0.name).await?;
    let AccountRecord { account, characters, former_names, actions, reports } =
        admin.store().account_record(id).await?;
    let mut view = json!({
        "id": account.account_id,
        "login": account.login,
        "has_password": account.has_password(),
        "created_at": account.created_at,
        "characters": characters.iter().map(|listed| summary(&admin, listed)).collect::<Value>(),
        "former_names": former_names,
        "sanctions": actions.iter().filter_map(sanction).collect::<Value>(),
        "reports": reports,
    });
    add_standing(&mut view, &account, account.muted_until);
    Ok(Json(view))
}

pub(crate) async fn reports(State(admin): Shared, asked: Asked<Queue>) -> View {
    let are_open = asked.map_err(invalid)?.state == ReportState::Open;
    let (open, reports) = admin.store().reports(are_open).await?;
    Ok(Json(json!({ "open": open, "reports": reports })))
}

pub(crate) async fn actions(State(admin): Shared) -> View {
    Ok(Json(json!({ "actions": admin.store().actions().await? })))
}

fn summary(admin: &Admin, Listed { id, name, zone, node, .. }: &Listed) -> Value {
    let nodes = admin.cluster.as_ref().map(|cluster| cluster.nodes()).unwrap_or_default();
    let node = node.as_ref().filter(|id| nodes.iter().any(|node| node.id == **id));
    let is_online = node.is_some() || admin.services.roster.is_present(*id);
    json!({ "id": id, "name": name, "zone": zone, "online": is_online, "node": node.map(|id| name_of(id)) })
}

fn add_standing(view: &mut Value, account: &AccountRow, muted_until: i64) {
    let ban = account.ban(now_ms());
    view["banned_until"] = json!(ban.as_ref().map(|ban| ban.until_ms));
    view["ban_reason"] = ban.map(|ban| ban.reason).unwrap_or_default().into();
    view["muted_until"] = json!(Some(muted_until).filter(|&until| until > now_ms().cast_signed()));
}

fn sanction(LoggedAction { id, row }: &LoggedAction) -> Option<Value> {
    let arguments: Value = serde_json::from_str(&row.arguments).unwrap_or_default();
    let until = match row.action.as_str() {
        "ban" | "mute" => {
            until_ms(arguments["hours"].as_f64(), row.created_at.cast_unsigned()).ok()
        }
        "unban" | "unmute" | "kick" => None,
        _ => return None,
    };
    Some(json!({
        "id": id,
        "created_at": row.created_at,
        "kind": row.action,
        "character": arguments["character"].as_str().filter(|name| !name.contains(':')),
        "until": until,
        "reason": arguments["reason"].as_str().unwrap_or_default(),
        "staff": row.staff,
    }))
}
