//! `zoneline admin`: a client of the admin API.

mod goods;
mod show;

use std::time::Duration;

use anyhow::{Context, anyhow, bail};
use clap::{Args, Subcommand};
use serde_json::Value;

use super::report::Report;
use crate::admin::{Action, ApiError, Role, TOKEN_VARIABLE};
use goods::{GoodsArguments, HolderArguments, MailArguments};

const EXAMPLES: &str = "Examples:
  zoneline admin status
  zoneline admin reload --dry-run
  zoneline admin character Ann
  zoneline admin teleport Ann forest
  zoneline admin grant Ann 1001 5 --key ticket-4711
  zoneline admin mail --all --subject 'Sorry for the outage' --item 1001:5 --key outage-12
  zoneline admin holders letter --character Ann
  zoneline admin ban Ann --hours 24 --reason 'selling gold'
  zoneline admin token create mia --role moderator
  zoneline admin maintenance on --message 'Back at 10' --allow mia --kick
  zoneline admin drain caves --to town";
const TIMEOUT: Duration = Duration::from_secs(120);
/// An export can be large.
const MAX_ANSWER_BYTES: u64 = 1 << 30;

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
    /// Show a character's account: its characters, former names, sanctions and reports
    Account {
        /// A character, or `account:` and the login
        character: String,
    },
    /// List the reports that wait for a moderator, with their chat
    Reports {
        /// The last that were closed, instead
        #[arg(long)]
        closed: bool,
    },
    /// Show what was made and destroyed each day, by reason
    Economy {
        /// `money`, `items`, or a template id
        #[arg(default_value = "money")]
        of: String,
        #[arg(long, default_value_t = 7)]
        days: u32,
    },
    /// List letters, listings, orders, guilds or chests, with what they hold
    Holders(HolderArguments),
    /// Show the top of a leaderboard
    Leaderboard {
        board: String,
        #[arg(long, default_value_t = 0)]
        periods_ago: u32,
    },
    /// Show what each script has cost, and their latest errors
    Scripts,
    /// List the operators' latest actions
    Actions,
    /// Give a character items or money, online or offline
    Grant(GoodsArguments),
    /// Take items or money from a character, online or offline: all of it, or nothing
    Revoke(GoodsArguments),
    /// Send a letter to a character or to all, with items or money that are made for it
    Mail(MailArguments),
    #[command(flatten)]
    Act(Action),
    /// Make, list and revoke the tokens of staff
    #[command(subcommand)]
    Token(TokenCommand),
}

#[derive(Subcommand)]
enum TokenCommand {
    /// Make a token, and print it
    Create {
        /// Whose it is, for the log of actions
        name: String,
        #[arg(long, ignore_case = true)]
        role: Role,
    },
    /// End a token, on every node
    Revoke { name: String },
    /// List the names and roles
    List,
}

pub(super) fn run(arguments: &Arguments) -> anyhow::Result<Report> {
    let get = |route: &str, query: &[(&str, &str)]| call(&arguments.address, route, query, None);
    let act = |action: &Action| {
        let (route, body) = action.to_request();
        call(&arguments.address, &route, &[], Some(body))
    };
    let act_once = |key: &Option<String>, action: &dyn Fn(String) -> Action| {
        let key = key.clone().unwrap_or_else(|| format!("{:016x}", rand::random::<u64>()));
        act(&action(key.clone()))
            .map_err(|error| anyhow!("{error:#} (to retry safely, add --key {key})"))
    };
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
        Command::Scripts => (get("scripts", &[])?, &show::scripts),
        Command::Actions => (get("actions", &[])?, &show::actions),
        Command::Account { character } => (get("account", &[("name", character)])?, &show::account),
        Command::Reports { closed } => {
            (get("reports", &[("state", if *closed { "closed" } else { "open" })])?, &show::reports)
        }
        Command::Economy { of, days } => {
            (get("economy", &[("of", of), ("days", &days.to_string())])?, &show::economy)
        }
        Command::Grant(goods) => {
            (act_once(&goods.key, &|key| Action::Grant(goods.under(key)))?, &show::outcome)
        }
        Command::Revoke(goods) => {
            (act_once(&goods.key, &|key| Action::Revoke(goods.under(key)))?, &show::outcome)
        }
        Command::Mail(letter) => {
            (act_once(&letter.key, &|key| Action::Mail(letter.under(key)))?, &show::outcome)
        }
        Command::Holders(search) => (get("holders", &search.query())?, &show::holders),
        Command::Leaderboard { board, periods_ago } => (
            get("leaderboard", &[("board", board), ("periods_ago", &periods_ago.to_string())])?,
            &show::leaderboard,
        ),
        Command::Act(export @ Action::Export { .. }) => (act(export)?, &|data| format!("{data:#}")),
        Command::Act(action) => (act(action)?, &show::outcome),
        Command::Token(TokenCommand::Create { name, role }) => {
            (act(&Action::TokenCreate { name: name.clone(), role: *role })?, &show::outcome)
        }
        Command::Token(TokenCommand::Revoke { name }) => {
            (act(&Action::TokenRevoke { name: name.clone() })?, &show::outcome)
        }
        Command::Token(TokenCommand::List) => (get("tokens", &[])?, &show::tokens),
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
    let text = response.body_mut().with_config().limit(MAX_ANSWER_BYTES).read_to_string()?;
    if let Ok(ApiError { error }) = serde_json::from_str(&text) {
        bail!(error);
    }
    serde_json::from_str(&text)
        .ok()
        .filter(Value::is_object)
        .with_context(|| format!("{address} is not a Zoneline admin address"))
}
