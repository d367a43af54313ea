//! The routes of the admin address.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{ConnectInfo, Path, Request, State};
use axum::http::{StatusCode, Uri, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use serde_json::{Value, json};
use zoneline_model::Refusal;

use super::refusals::{Refused, invalid, refuse};
use super::{Action, Admin, Operator, health, perform, views};
use crate::pages;

/// `token_hash` is the fingerprint of the admin token.
pub(crate) fn router(admin: Arc<Admin>, token_hash: String) -> Router {
    Router::new()
        .route("/api/me", get(me))
        .route("/api/tokens", get(tokens))
        .route("/api/status", get(views::world::status))
        .route("/api/map", get(views::world::map))
        .route("/api/scenery", get(views::world::scenery))
        .route("/api/templates", get(views::world::templates))
        .route("/api/scripts", get(views::world::scripts))
        .route("/api/economy", get(views::world::economy))
        .route("/api/characters", get(views::people::characters))
        .route("/api/character", get(views::people::character))
        .route("/api/account", get(views::people::account))
        .route("/api/reports", get(views::people::reports))
        .route("/api/actions", get(views::people::actions))
        .route("/api/society", get(views::society::overview))
        .route("/api/holders", get(views::society::holders))
        .route("/api/prices", get(views::society::prices))
        .route("/api/leaderboard", get(views::society::leaderboard))
        .route("/api/{action}", post(act))
        .route_layer(middleware::from_fn_with_state((admin.clone(), token_hash.into()), authorize))
        .route("/metrics", get(health::metrics))
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(health::readiness))
        .fallback(get(async |uri: Uri| pages::console(uri.path())))
        .with_state(admin)
}

async fn authorize(
    State((admin, token_hash)): State<(Arc<Admin>, Arc<str>)>,
    ConnectInfo(address): ConnectInfo<SocketAddr>,
    mut request: Request,
    next: Next,
) -> Response {
    let operator = request.headers().get(header::AUTHORIZATION).and_then(|value| {
        let token = str::from_utf8(value.as_bytes()).ok()?.strip_prefix("Bearer ")?;
        let staff = admin.services.orders.staff();
        Operator::with_token(token, address.ip().to_string(), &token_hash, &staff)
    });
    let Some(operator) = operator else {
        return refuse(StatusCode::UNAUTHORIZED, "the admin token is wrong");
    };
    request.extensions_mut().insert(operator);
    next.run(request).await
}

async fn me(Extension(Operator { name, role, .. }): Extension<Operator>) -> Json<Value> {
    let mut actions = Action::names();
    actions.retain(|action| role.may(action));
    Json(json!({ "name": name, "role": role, "actions": actions }))
}

async fn tokens(
    State(admin): State<Arc<Admin>>,
    Extension(operator): Extension<Operator>,
) -> Response {
    if !operator.role.may("token-create") {
        return refuse(StatusCode::FORBIDDEN, past_role(&operator));
    }
    Json(json!({ "tokens": admin.services.orders.staff() })).into_response()
}

async fn act(
    State(admin): State<Arc<Admin>>,
    Extension(operator): Extension<Operator>,
    Path(name): Path<String>,
    body: Bytes,
) -> Response {
    let arguments = if body.is_empty() { Ok(json!({})) } else { serde_json::from_slice(&body) };
    let action =
        arguments.and_then(|arguments| serde_json::from_value(json!({ &name: arguments })));
    if !operator.role.may(&name) {
        let why = past_role(&operator);
        if let Ok(action) = action {
            let refused = Err(invalid(&why));
            let record = async move { perform::record(&admin, &action, operator, &refused).await };
            let _ = tokio::spawn(record).await;
        }
        return refuse(StatusCode::FORBIDDEN, why);
    }
    // A task of its own, so that an operator who hangs up leaves no action half done or unrecorded.
    let done = tokio::spawn(async { admin.perform(action.map_err(invalid)?, operator).await });
    done.await.unwrap_or(Err(Refusal::INTERNAL)).map(Json).map_err(Refused::from).into_response()
}

fn past_role(operator: &Operator) -> String {
    format!("a {}'s token cannot do this", operator.role.name())
}
