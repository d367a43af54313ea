//! `zoneline admin`: a client of the admin API.

use std::fmt::Write;
use std::time::Duration;

use anyhow::{Context, anyhow, bail};
use clap::{Args, Subcommand};
use serde::de::DeserializeOwned;

use super::Report;
use crate::admin::{ApiError, Grant, Granted, Status, TOKEN_VARIABLE, ZoneStatus};
use crate::base::TemplateId;

const TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Args)]
pub(super) struct Arguments {
    /// The server's admin address
    #[arg(long = "admin", value_name = "ADDR", default_value = "127.0.0.1:7779", global = true)]
    address: String,
    /// Print one JSON object
    #[arg(long, global = true)]
    pub(super) json: bool,
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Show each zone's players
    Status,
    /// Give a character items or money, online or offline
    Grant {
        character: String,
        /// A template id, or `money`
        #[arg(value_name = "TEMPLATE", value_parser = parse_goods)]
        goods: Goods,
        #[arg(value_parser = clap::value_parser!(u32).range(1..))]
        count: u32,
        /// Names the grant. Repeating it under the same key changes nothing [default: a new key]
        #[arg(long)]
        key: Option<String>,
    },
}

#[derive(Clone, Copy)]
enum Goods {
    Money,
    Items(TemplateId),
}

fn parse_goods(word: &str) -> Result<Goods, &'static str> {
    match word {
        "money" => Ok(Goods::Money),
        id => id
            .parse()
            .map(|id| Goods::Items(TemplateId(id)))
            .map_err(|_| "write a template id, or `money`"),
    }
}

pub(super) fn run(arguments: &Arguments) -> anyhow::Result<Report> {
    match &arguments.action {
        Action::Status => {
            let status: Status = call(&arguments.address, "status", None)?;
            let mut text = String::new();
            for ZoneStatus { name, layer, running, players, max_players, tick_hz } in &status.zones
            {
                let state = if *running { format!("{tick_hz} Hz") } else { "stopped".into() };
                let layer = if *layer == 0 { String::new() } else { format!(" (layer {layer})") };
                writeln!(text, "{name}{layer}: {players} of {max_players} players, {state}")?;
            }
            writeln!(text, "database queue: {}", status.database_queue)?;
            Ok(Report { ok: true, text, json: serde_json::to_value(status)? })
        }
        Action::Grant { character, goods, count, key } => {
            let key = key.clone().unwrap_or_else(|| format!("{:016x}", rand::random::<u64>()));
            let (template, count, money) = match *goods {
                Goods::Money => (None, 0, (*count).into()),
                Goods::Items(template) => (Some(template), *count, 0),
            };
            let grant =
                Grant { character: character.clone(), key: key.clone(), template, count, money };
            let granted: Granted =
                call(&arguments.address, "grant", Some(serde_json::to_string(&grant)?))
                    .map_err(|error| anyhow!("{error:#} (to retry safely, add --key {key})"))?;
            let text =
                if granted.duplicate { "Already granted; nothing changed" } else { "Granted" };
            Ok(Report {
                ok: true,
                text: format!("{text} (key {key})"),
                json: serde_json::to_value(granted)?,
            })
        }
    }
}

fn call<T: DeserializeOwned>(
    address: &str,
    route: &str,
    body: Option<String>,
) -> anyhow::Result<T> {
    let token = std::env::var(TOKEN_VARIABLE)
        .map_err(|_| anyhow!("set {TOKEN_VARIABLE} to the server's admin token"))?;
    // No proxy from the environment: the token must go to this address alone.
    let config = ureq::Agent::config_builder()
        .proxy(None)
        .http_status_as_error(false)
        .timeout_global(Some(TIMEOUT));
    let agent = config.build().new_agent();
    let (url, bearer) = (format!("http://{address}/api/{route}"), format!("Bearer {token}"));
    let response = match body {
        Some(body) => agent
            .post(url)
            .header("Authorization", bearer)
            .content_type("application/json")
            .send(body),
        None => agent.get(url).header("Authorization", bearer).call(),
    };
    let mut response = response.with_context(|| {
        format!("no answer from {address}; was the server started with --admin?")
    })?;
    let text = response.body_mut().read_to_string()?;
    if let Ok(ApiError { error }) = serde_json::from_str(&text) {
        bail!(error);
    }
    serde_json::from_str(&text)
        .with_context(|| format!("{address} is not a Zoneline admin address"))
}
