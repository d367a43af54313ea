//! `/metrics` and `/readyz`.

use std::sync::Arc;

use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::registry::Registry;
use zoneline_model::Refusal;

use super::Admin;
use super::refusals::Refused;
use crate::process::{Peers, supervisor};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub(super) async fn readiness(State(admin): State<Arc<Admin>>) -> (StatusCode, String) {
    let missing = supervisor::missing_zones(&admin.services)
        .into_iter()
        .map(|zone| format!("{zone} is not running\n"));
    let layers = admin.services.layers.all();
    let stalled = layers.iter().filter(|layer| layer.readings.is_stalled());
    let draining = admin.cluster.iter().filter(|cluster| cluster.is_draining());
    let draining = draining.map(|cluster| match cluster.is_replaced() {
        true => "this node has lost NATS, and the others have replaced it\n".into(),
        false => "this node is draining\n".into(),
    });
    let troubles: String = missing
        .chain(stalled.map(|layer| format!("{} is stalled\n", layer.name)))
        .chain(draining)
        .chain(admin.services.store.health.trouble().map(|trouble| format!("{trouble}\n")))
        .collect();
    if troubles.is_empty() {
        (StatusCode::OK, "ok\n".into())
    } else {
        (StatusCode::SERVICE_UNAVAILABLE, troubles)
    }
}

pub(super) async fn metrics(State(admin): State<Arc<Admin>>) -> Result<impl IntoResponse, Refused> {
    let (services, mut registry) = (&admin.services, Registry::with_prefix("zoneline"));
    services.metrics.register(&mut registry);
    services.store.health.register(&mut registry);
    services.journal.iter().for_each(|journal| journal.register(&mut registry));
    registry.register("reloads", "Reloads that were asked of this process", admin.reloads.clone());
    let [calls, steps, errors] =
        [(); 3].map(|()| Family::<[(&str, String); 1], Counter>::default());
    for cost in services.script_costs() {
        // A label's value is written as it is.
        let label = [("script", cost.script.replace(['"', '\\', '\n'], "_"))];
        for (family, count) in [(&calls, cost.calls), (&steps, cost.steps), (&errors, cost.errors)]
        {
            family.get_or_create(&label).inc_by(count);
        }
    }
    registry.register("script_calls", "Handlers and tasks that were started or resumed", calls);
    registry.register("script_steps", "Steps that scripts have taken", steps);
    registry.register("script_errors", "Errors of scripts", errors);
    let layers = services.layers.all();
    let mut gauge =
        |name, help, value: usize| registry.register(name, help, ConstGauge::new(value as i64));
    gauge("database_queue", "Jobs that wait for a database worker", services.store.queued_jobs());
    gauge("connections", "Open connections", services.gate.connections());
    gauge("login_queue", "Accounts that wait to enter the world", services.login_queue.len());
    gauge("layers", "Running layers and instances, each with a thread", layers.len());
    gauge(
        "stalled_layers",
        "Layers that are stalled now",
        layers.iter().filter(|layer| layer.readings.is_stalled()).count(),
    );
    if let Some(cluster) = &admin.cluster {
        gauge("cluster_nodes", "Nodes that held a lease at the last look", cluster.nodes().len());
        gauge("cluster_in_touch", "1 while this node reaches NATS", cluster.is_in_touch().into());
    }
    let mut text = String::new();
    prometheus_client::encoding::text::encode(&mut text, &registry)
        .map_err(|_| Refusal::INTERNAL)?;
    Ok(([(header::CONTENT_TYPE, OPEN_METRICS)], text))
}
