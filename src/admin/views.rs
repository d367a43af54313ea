//! What the API shows, without changing anything.

use std::sync::Arc;

use axum::Json;
use axum::extract::rejection::QueryRejection;
use axum::extract::{Query, State};
use futures_util::future::join_all;
use serde::Deserialize;
use serde_json::{Value, json};
use zoneline_model::ContainerKind;

use super::Admin;
use super::local::Task;
use super::refusals::{Refused, invalid};
use crate::clock::now_ms;
use crate::cluster::name_of;
use crate::store::{CharacterRecord, Listed};

type Shared = State<Arc<Admin>>;
type Asked<T> = Result<Query<T>, QueryRejection>;
type View = Result<Json<Value>, Refused>;

#[derive(Deserialize)]
pub(super) struct Name {
    name: String,
}

#[derive(Deserialize)]
pub(super) struct Layer {
    zone: String,
    #[serde(default)]
    layer: u32,
    node: Option<String>,
}

pub(super) async fn status(State(admin): Shared) -> View {
    let nodes = admin.cluster.as_ref().map(|cluster| cluster.nodes()).unwrap_or_default();
    let ids = nodes
        .iter()
        .map(|node| Some(node.id.as_str()))
        .chain(admin.cluster.is_none().then_some(None));
    let answers = join_all(ids.map(|id| admin.on(id, Task::Status))).await;
    let reached = || answers.iter().flatten();
    let total = |key| reached().filter_map(|answer| answer[key].as_u64()).sum::<u64>();
    let mut zones: Vec<_> =
        reached().filter_map(|answer| answer["zones"].as_array()).flatten().collect();
    zones.sort_by_key(|zone| (zone["name"].as_str(), zone["layer"].as_u64()));

    let nodes = nodes.iter().zip(&answers).map(|(node, answer)| {
        let figure = |key| answer.as_ref().map_or(0.into(), |answer: &Value| answer[key].clone());
        json!({
            "name": node.name(),
            "reachable": answer.is_ok(),
            "draining": node.is_draining,
            "players": node.players,
            "connections": figure("connections"),
            "database_queue": figure("database_queue"),
            "world": node.world,
            "version": node.version,
            "endpoints": node.urls.values().collect::<std::collections::BTreeSet<_>>(),
        })
    });
    let drained: Vec<_> = admin.services.layers.drained().keys().cloned().collect();
    Ok(Json(json!({
        "zones": zones,
        "zone_names": admin.services.content().zones.iter().map(|zone| &zone.name).collect::<Vec<_>>(),
        "drained": drained,
        "connections": total("connections"),
        "database_queue": total("database_queue"),
        "nodes": nodes.collect::<Value>(),
    })))
}

pub(super) async fn map(State(admin): Shared, asked: Asked<Layer>) -> View {
    let Query(Layer { zone, layer, node }) = asked.map_err(invalid)?;
    let node = node.map(|name| admin.cluster()?.node_named(&name)).transpose()?;
    Ok(Json(admin.on(node.as_ref().map(|node| &*node.id), Task::Map { zone, layer }).await?))
}

pub(super) async fn characters(State(admin): Shared, asked: Asked<Name>) -> View {
    let found = admin.services.store.search_characters(asked.map_err(invalid)?.0.name).await?;
    let found = found.iter().map(|listed| admin.summary(listed));
    Ok(Json(json!({ "characters": found.collect::<Value>() })))
}

pub(super) async fn character(State(admin): Shared, asked: Asked<Name>) -> View {
    let CharacterRecord { listed, account, ban, muted_until_ms, inventory, ledger } =
        admin.services.store.character_record(asked.map_err(invalid)?.0.name).await?;
    let containers = [
        (ContainerKind::Bag, "bag"),
        (ContainerKind::Equipment, "equipment"),
        (ContainerKind::Bank, "bank"),
    ];
    let items = containers.into_iter().flat_map(|(kind, container)| {
        inventory.container(kind).iter().map(move |(slot, item)| {
            json!({
                "id": item.id.0,
                "template": item.template,
                "container": container,
                "slot": slot,
                "quantity": item.quantity,
                "durability": item.durability,
                "bound": item.bound,
                "upgrade_level": item.upgrade_level,
            })
        })
    });
    let mut view = admin.summary(&listed);
    for (key, value) in [
        ("account", account.into()),
        ("banned_until", json!(ban.as_ref().map(|ban| ban.until_ms))),
        ("ban_reason", ban.map(|ban| ban.reason).unwrap_or_default().into()),
        ("muted_until", json!(Some(muted_until_ms).filter(|&until| until > now_ms()))),
        ("money", inventory.money.into()),
        ("revision", inventory.revision.into()),
        ("capacity", inventory.bag_slots.into()),
        ("items", items.collect()),
        ("ledger", json!(ledger)),
    ] {
        view[key] = value;
    }
    Ok(Json(view))
}

pub(super) async fn templates(State(admin): Shared) -> Json<Value> {
    let content = admin.services.content();
    let templates =
        content.catalog.iter().map(|template| json!({ "id": template.id, "name": template.name }));
    Json(json!({ "templates": templates.collect::<Value>() }))
}

pub(super) async fn actions(State(admin): Shared) -> View {
    let actions = admin.services.store.actions().await?.into_iter().map(|(id, row)| {
        let mut entry = json!(row);
        entry["id"] = id.into();
        entry
    });
    Ok(Json(json!({ "actions": actions.collect::<Value>() })))
}

impl Admin {
    fn summary(&self, Listed { id, name, zone, node, .. }: &Listed) -> Value {
        let nodes = self.cluster.as_ref().map(|cluster| cluster.nodes()).unwrap_or_default();
        let node = node.as_ref().filter(|id| nodes.iter().any(|node| node.id == **id));
        let is_online = node.is_some() || self.services.roster.is_present(*id);
        json!({ "id": id, "name": name, "zone": zone, "online": is_online, "node": node.map(|id| name_of(id)) })
    }
}
