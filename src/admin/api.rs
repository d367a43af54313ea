//! The routes of the admin address.

use super::refusals::{Refused, invalid, refuse};
use std::net::SocketAddr;
use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{ConnectInfo, Path, Request, State};
use axum::http::{StatusCode, Uri, header};
use axum::middleware::{self, Next};
use axum::response::Response;
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::{Value, json};
use subtle::ConstantTimeEq;
use zoneline_model::Refusal;

use super::{Action, Admin, health, views};
use crate::pages;
use crate::secret::fingerprint;

/// `token_hash` is the fingerprint of the one token that the API takes.
pub(crate) fn router(admin: Arc<Admin>, token_hash: String) -> Router {
    Router::new()
        .route("/api/status", get(views::status))
        .route("/api/map", get(views::map))
        .route("/api/characters", get(views::characters))
        .route("/api/character", get(views::character))
        .route("/api/templates", get(views::templates))
        .route("/api/actions", get(views::actions))
        .route("/api/{action}", post(act))
        .route_layer(middleware::from_fn_with_state(Arc::from(token_hash), authorize))
        .route("/metrics", get(health::metrics))
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(health::readiness))
        .fallback(get(async |uri: Uri| pages::console(uri.path())))
        .with_state(admin)
}

async fn authorize(State(token_hash): State<Arc<str>>, request: Request, next: Next) -> Response {
    let given = request.headers().get(header::AUTHORIZATION);
    let given =
        given.and_then(|value| str::from_utf8(value.as_bytes()).ok()?.strip_prefix("Bearer "));
    if given.is_some_and(|given| fingerprint(given).as_bytes().ct_eq(token_hash.as_bytes()).into())
    {
        next.run(request).await
    } else {
        refuse(StatusCode::UNAUTHORIZED, "the admin token is wrong")
    }
}

async fn act(
    State(admin): State<Arc<Admin>>,
    Path(name): Path<String>,
    ConnectInfo(operator): ConnectInfo<SocketAddr>,
    body: Bytes,
) -> Result<Json<Value>, Refused> {
    let arguments =
        if body.is_empty() { json!({}) } else { serde_json::from_slice(&body).map_err(invalid)? };
    let action: Action = serde_json::from_value(json!({ name: arguments })).map_err(invalid)?;
    // A task of its own, so that an operator who hangs up leaves no action half done or unrecorded.
    let done = tokio::spawn(admin.perform(action, operator.ip().to_string())).await;
    Ok(Json(done.unwrap_or(Err(Refusal::INTERNAL))?))
}
