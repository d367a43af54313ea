//! The running world, and its economy.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use axum::Json;
use axum::extract::{Query, State};
use futures_util::future::join_all;
use serde::Deserialize;
use serde_json::{Value, json};
use zoneline_script::ScriptCost;

use super::{Asked, Shared, View};
use crate::admin::local::Task;
use crate::admin::refusals::invalid;
use crate::clock::now_ms;
use crate::process::ScriptError;
use crate::store::flows::{DAY_MS, DAYS_KEPT, Economy};

const SHOWN_TEMPLATES: usize = 50;

#[derive(Deserialize)]
pub(crate) struct Period {
    days: Option<i64>,
    of: Option<String>,
}

#[derive(Deserialize)]
pub(crate) struct Layer {
    zone: String,
    #[serde(default)]
    layer: u32,
    node: Option<String>,
}

pub(crate) async fn status(State(admin): Shared) -> View {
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
        "login_queue": total("login_queue"),
        "maintenance": admin.services.orders.maintenance(),
        "open_reports": admin.services.orders.open_reports(),
        "nodes": nodes.collect::<Value>(),
    })))
}

pub(crate) async fn map(State(admin): Shared, asked: Asked<Layer>) -> View {
    let Query(Layer { zone, layer, node }) = asked.map_err(invalid)?;
    let node = node.map(|name| admin.cluster()?.node_named(&name)).transpose()?;
    Ok(Json(admin.on(node.as_ref().map(|node| &*node.id), Task::Map { zone, layer }).await?))
}

pub(crate) async fn scenery(State(admin): Shared, asked: Asked<Layer>) -> View {
    let Query(Layer { zone, .. }) = asked.map_err(invalid)?;
    let json = admin.zone(&zone)?.scenery.clone().ok_or_else(|| invalid("that zone has no map"))?;
    Ok(Json(serde_json::from_slice(&json).map_err(invalid)?))
}

/// Summed over the nodes that answer.
pub(crate) async fn scripts(State(admin): Shared) -> Json<Value> {
    let nodes = admin.cluster.as_ref().map(|cluster| cluster.nodes()).unwrap_or_default();
    let ids = nodes
        .iter()
        .map(|node| Some(node.id.as_str()))
        .chain(admin.cluster.is_none().then_some(None));
    let (mut costs, mut errors) = (BTreeMap::<_, ScriptCost>::new(), Vec::<ScriptError>::new());
    for answer in join_all(ids.map(|id| admin.on(id, Task::Scripts))).await.into_iter().flatten() {
        let (own, latest): (Vec<ScriptCost>, Vec<_>) =
            serde_json::from_value(answer).unwrap_or_default();
        errors.extend(latest);
        for ScriptCost { script, calls, steps, errors } in own {
            let sum = costs.entry(script.clone()).or_default();
            *sum = ScriptCost {
                script,
                calls: sum.calls + calls,
                steps: sum.steps + steps,
                errors: sum.errors + errors,
            };
        }
    }
    errors.sort_by_key(|error| Reverse(error.at));
    Json(json!({ "scripts": Vec::from_iter(costs.into_values()), "errors": errors }))
}

pub(crate) async fn templates(State(admin): Shared) -> Json<Value> {
    let content = admin.services.content();
    let templates =
        content.catalog.iter().map(|template| json!({ "id": template.id, "name": template.name }));
    Json(json!({ "templates": templates.collect::<Value>() }))
}

pub(crate) async fn economy(State(admin): Shared, asked: Asked<Period>) -> View {
    let Query(Period { days, of }) = asked.map_err(invalid)?;
    let days = Some(days.unwrap_or(30)).filter(|days| (1..=DAYS_KEPT).contains(days));
    let days = days.ok_or_else(|| invalid(format!("`days` must be from 1 to {DAYS_KEPT}")))?;
    let templates = match of.unwrap_or("money".into()).to_lowercase().as_str() {
        "money" => 0..=0,
        "items" => 1..=i32::MAX,
        id => id
            .parse()
            .map(|id| id..=id)
            .map_err(|_| invalid("`of` is money, items or a template id"))?,
    };
    let today = now_ms().cast_signed() / DAY_MS;
    let days = (today - days + 1) as i32..=today as i32;
    let Economy { by_day_and_reason, by_template } =
        admin.store().economy(days.clone(), templates).await?;

    let start_ms = |day| i64::from(day) * DAY_MS;
    let whole = |sum: f64| if sum < u64::MAX as f64 { json!(sum as u64) } else { json!(sum) };
    let flows = by_day_and_reason.0.into_iter().map(|((day, reason), [made, destroyed])| {
        json!({ "day": start_ms(day), "reason": reason, "made": whole(made), "destroyed": whole(destroyed) })
    });
    let mut templates = Vec::from_iter(by_template.0);
    templates.sort_by(|(_, [a, _]), (_, [b, _])| b.total_cmp(a));
    let templates = templates.into_iter().take(SHOWN_TEMPLATES).map(|(id, [made, destroyed])| {
        json!({ "id": id, "made": whole(made), "destroyed": whole(destroyed) })
    });
    Ok(Json(json!({
        "days": days.map(start_ms).collect::<Value>(),
        "flows": flows.collect::<Value>(),
        "templates": templates.collect::<Value>(),
    })))
}
