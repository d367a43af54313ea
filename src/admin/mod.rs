//! The admin address: metrics and health for anyone, and an API for whoever has the token.

mod grant;

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;
use serde::{Deserialize, Serialize};
use subtle::ConstantTimeEq;

pub(crate) use grant::{Grant, Granted};

use crate::base::{ErrorCode, Refusal};
use crate::zone::Services;

pub(crate) const TOKEN_VARIABLE: &str = "ZONELINE_ADMIN_TOKEN";
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

type Shared = State<Arc<Services>>;

/// Without a `token`, the API refuses everyone.
pub(crate) fn router(services: Arc<Services>, token: Option<String>) -> Router {
    Router::new()
        .route("/api/status", get(status))
        .route("/api/grant", post(grant::handle))
        .route_layer(middleware::from_fn_with_state(token.map(Arc::from), authorize))
        .route("/metrics", get(metrics))
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(readiness))
        .with_state(services)
}

/// The body of every refusal.
#[derive(Deserialize, Serialize)]
pub(crate) struct ApiError {
    pub(crate) error: String,
}

fn refuse(status: StatusCode, error: impl ToString) -> Response {
    (status, Json(ApiError { error: error.to_string() })).into_response()
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status = match self.code {
            ErrorCode::NoSuchCharacter => StatusCode::NOT_FOUND,
            ErrorCode::Busy | ErrorCode::OutcomeUnknown => StatusCode::SERVICE_UNAVAILABLE,
            ErrorCode::Internal => StatusCode::INTERNAL_SERVER_ERROR,
            _ => StatusCode::UNPROCESSABLE_ENTITY,
        };
        refuse(status, self)
    }
}

async fn authorize(
    State(token): State<Option<Arc<str>>>,
    request: Request,
    next: Next,
) -> Response {
    let Some(token) = token else {
        return refuse(
            StatusCode::UNAUTHORIZED,
            format!("the server was started without {TOKEN_VARIABLE}"),
        );
    };
    let given = request.headers().get(header::AUTHORIZATION);
    let given = given.and_then(|value| value.as_bytes().strip_prefix(b"Bearer "));
    if given.is_some_and(|given| given.ct_eq(token.as_bytes()).into()) {
        next.run(request).await
    } else {
        refuse(StatusCode::UNAUTHORIZED, "the admin token is wrong")
    }
}

#[derive(Deserialize, Serialize)]
pub(crate) struct Status {
    pub(crate) zones: Vec<ZoneStatus>,
    pub(crate) database_queue: usize,
}

#[derive(Deserialize, Serialize)]
pub(crate) struct ZoneStatus {
    pub(crate) name: String,
    pub(crate) layer: u32,
    pub(crate) running: bool,
    pub(crate) players: u32,
    pub(crate) max_players: u32,
    pub(crate) tick_hz: u32,
}

async fn status(State(services): Shared) -> Json<Status> {
    let zones = services.layers.all().into_iter().map(|zone| ZoneStatus {
        name: zone.template.name.clone(),
        layer: zone.layer,
        running: !zone.is_stopped(),
        players: zone.seats_taken(),
        max_players: zone.template.max_players,
        tick_hz: zone.template.tick_hz,
    });
    let mut zones: Vec<_> = zones.collect();
    zones.sort_by(|a, b| (&a.name, a.layer).cmp(&(&b.name, b.layer)));
    Json(Status { zones, database_queue: services.store.queued_jobs() })
}

async fn readiness(State(services): Shared) -> (StatusCode, String) {
    match services.layers.all().iter().find(|zone| zone.is_stopped()) {
        Some(zone) => {
            (StatusCode::SERVICE_UNAVAILABLE, format!("{} has stopped\n", zone.template.name))
        }
        None => (StatusCode::OK, "ok\n".into()),
    }
}

async fn metrics(State(services): Shared) -> Result<impl IntoResponse, Refusal> {
    let mut registry = Registry::with_prefix("zoneline");
    services.metrics.register(&mut registry);
    let queued = <Gauge>::default();
    queued.set(services.store.queued_jobs() as i64);
    registry.register("database_queue", "Jobs that wait for a database worker", queued);
    let mut text = String::new();
    prometheus_client::encoding::text::encode(&mut text, &registry)
        .map_err(|_| Refusal::INTERNAL)?;
    Ok(([(header::CONTENT_TYPE, OPEN_METRICS)], text))
}
