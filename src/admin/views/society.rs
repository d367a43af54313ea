//! Letters, the market, guilds, chests, leaderboards, and what waits for the webhook.

use axum::Json;
use axum::extract::State;
use serde::Deserialize;
use serde_json::json;
use zoneline_model::{Placing, TemplateId};

use super::{Asked, Shared, View};
use crate::admin::refusals::invalid;
use crate::clock::now_ms;
use crate::store::support::holdings::HolderSearch;

const MAX_EVENTS: i64 = 50;
const MAX_DAYS: usize = 90;

#[derive(Deserialize)]
pub(crate) struct Period {
    board: String,
    #[serde(default)]
    periods_ago: u32,
}

#[derive(Deserialize)]
pub(crate) struct Template {
    template: TemplateId,
}

pub(crate) async fn overview(State(admin): Shared) -> View {
    let (content, (waiting, events)) =
        (admin.services.content(), admin.store().backend_events(MAX_EVENTS).await?);
    let society = &content.society;
    Ok(Json(json!({
        "mail": society.mail.is_some(),
        "market": society.market.is_some(),
        "guilds": society.guilds.is_some(),
        "leaderboards": Vec::from_iter(society.leaderboards.keys().map(|name| name.get_ref())),
        "webhook": { "is_set": admin.services.settings().webhook.url.is_some(), "waiting": waiting, "events": events },
    })))
}

pub(crate) async fn holders(State(admin): Shared, asked: Asked<HolderSearch>) -> View {
    Ok(Json(admin.store().holders(asked.map_err(invalid)?.0).await?))
}

pub(crate) async fn prices(State(admin): Shared, asked: Asked<Template>) -> View {
    let template = asked.map_err(invalid)?.template;
    let days = admin.store().consult(move |books, _| books.prices(template, MAX_DAYS)).await?;
    let days = days.iter().map(|it| json!({ "day": it.day, "units": it.units, "money": it.money, "lowest": it.lowest, "highest": it.highest }));
    Ok(Json(json!({ "days": Vec::from_iter(days) })))
}

pub(crate) async fn leaderboard(State(admin): Shared, asked: Asked<Period>) -> View {
    let Period { board, periods_ago } = asked.map_err(invalid)?.0;
    let (board, _) = admin.services.content().board(&board, now_ms(), periods_ago)?;
    let ends_at = Some(board.ends_ms).filter(|&ends_ms| ends_ms > 0);
    let placings =
        admin.store().consult(move |books, _| Placing::read(books, &board, None)).await?;
    Ok(Json(json!({ "ends_at": ends_at, "placings": placings })))
}
