//! `zoneline admin`: a client of the admin API.

mod show;

use std::time::Duration;

use anyhow::{Context, anyhow, bail};
use clap::{Args, Subcommand};
use serde_json::Value;
use zoneline_model::TemplateId;

use super::report::Report;
use crate::admin::{Action, ApiError, Grant, TOKEN_VARIABLE};
use show::text;

const EXAMPLES: &str = "Examples:
  zoneline admin status
  zoneline admin reload --dry-run
  zoneline admin character Ann
  zoneline admin teleport Ann forest
  zoneline admin grant Ann 1001 5 --key ticket-4711
  zoneline admin ban Ann --hours 24 --reason 'selling gold'
  zoneline admin drain caves --to town";
const TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Arguments {
    /// The server's admin address
    #[arg(long = "admin", value_name = "ADDR", default_value = "127.0.0.1:7779", global = true)]
    address: String,
    /// Print one JSON object
    #[arg(long, global = true)]
    pub(super) json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Show each zone's players, and in a cluster each node
    Status,
    /// List the characters whose names start like this
    Find { prefix: String },
    /// Show a character, with its items and its latest ledger entries
    Character { name: String },
    /// List what is in a running zone
    Map {
        zone: String,
        #[arg(long, default_value_t = 0)]
        layer: u32,
        /// In a cluster: the node that runs it
        #[arg(long)]
        node: Option<String>,
    },
    /// List the operators' latest actions
    Actions,
    #[command(flatten)]
    Act(Action),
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
    let get = |route, query: &[(&str, &str)]| call(&arguments.address, route, query, None);
    let act = |action: &Action| {
        let (route, body) = action.to_request();
        call(&arguments.address, &route, &[], Some(body))
    };
    let message = |answer: &Value| text(&answer["message"]);
    let (json, show): (_, &dyn Fn(&Value) -> String) = match &arguments.command {
        Command::Status => (get("status", &[])?, &show::status),
        Command::Find { prefix } => (get("characters", &[("name", prefix)])?, &show::characters),
        Command::Character { name } => (get("character", &[("name", name)])?, &show::character),
        Command::Map { zone, layer, node } => {
            let layer = layer.to_string();
            let query = [("zone", zone), ("layer", &layer)]
                .into_iter()
                .chain(node.iter().map(|node| ("node", node)));
            (
                get("map", &query.map(|(key, value)| (key, value.as_str())).collect::<Vec<_>>())?,
                &show::map,
            )
        }
        Command::Actions => (get("actions", &[])?, &show::actions),
        Command::Act(action) => (act(action)?, &message),
        Command::Grant { character, goods, count, key } => {
            let key = key.clone().unwrap_or_else(|| format!("{:016x}", rand::random::<u64>()));
            let (template, count, money) = match *goods {
                Goods::Money => (None, 0, (*count).into()),
                Goods::Items(template) => (Some(template), *count, 0),
            };
            let grant =
                Grant { character: character.clone(), key: key.clone(), template, count, money };
            let granted = act(&Action::Grant(grant));
            (
                granted.map_err(|error| anyhow!("{error:#} (to retry safely, add --key {key})"))?,
                &message,
            )
        }
    };
    Ok(Report { ok: true, text: show(&json), json })
}

fn call(
    address: &str,
    route: &str,
    query: &[(&str, &str)],
    body: Option<Value>,
) -> anyhow::Result<Value> {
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
            .send(body.to_string()),
        None => {
            agent.get(url).query_pairs(query.iter().copied()).header("Authorization", bearer).call()
        }
    };
    let mut response = response.with_context(|| {
        format!("no answer from {address}; is that the server's admin address?")
    })?;
    let text = response.body_mut().read_to_string()?;
    if let Ok(ApiError { error }) = serde_json::from_str(&text) {
        bail!(error);
    }
    serde_json::from_str(&text)
        .ok()
        .filter(Value::is_object)
        .with_context(|| format!("{address} is not a Zoneline admin address"))
}
