//! What an operator can do. The command line, the API and the console share this one list.

use clap::Subcommand;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::goods::Goods;
use super::mail::Letter;
use super::staff::Role;

/// Wherever an action concerns a whole account, `character` may also be `account:` and its login.
#[derive(Clone, Subcommand, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub(crate) enum Action {
    /// Apply the edited files of the world, whole or not at all, with nobody disconnected
    Reload {
        /// Only say what would change
        #[arg(long)]
        #[serde(default)]
        dry_run: bool,
    },
    /// Move a character to a zone, online or offline
    Teleport {
        character: String,
        zone: String,
        /// Where in the zone, and on a level at which height [default: its spawn]
        #[arg(long, num_args = 2..=3, value_names = ["X", "Y", "Z"], allow_negative_numbers = true)]
        at: Option<Vec<f32>>,
    },
    #[command(skip)]
    Grant(Goods),
    #[command(skip)]
    Revoke(Goods),
    #[command(skip)]
    Mail(Letter),
    /// Undo a trade, whole or not at all
    ReverseTrade {
        /// The number of any of its ledger entries
        entry: i64,
    },
    /// Disconnect a player, who can log in again
    Kick {
        character: String,
        /// Shown to the player
        #[arg(long)]
        reason: Option<String>,
    },
    /// Keep a character's whole account out of the game
    Ban {
        character: String,
        /// For how long [default: for good]
        #[arg(long)]
        hours: Option<f64>,
        /// Shown to the player
        #[arg(long)]
        reason: Option<String>,
    },
    /// Lift the ban on a character's account
    Unban { character: String },
    /// Keep a character's account from chatting and inviting
    Mute {
        character: String,
        /// For how long [default: for good]
        #[arg(long)]
        hours: Option<f64>,
        /// For the record
        #[arg(long)]
        reason: Option<String>,
    },
    /// Let a character's account chat again
    Unmute { character: String },
    /// Take a report out of the queue
    CloseReport {
        report: i64,
        /// What was done about it
        #[arg(long)]
        note: Option<String>,
    },
    /// Give a character's account a new password, and end its sessions
    ResetPassword { character: String },
    /// Give a character another name, online or offline
    Rename { character: String, name: String },
    /// Print all that is stored about a character's account, as JSON
    Export { character: String },
    /// Remove a character's account, all its characters, and every trace of their names
    Erase { character: String },
    /// Show every player a message
    Announce { text: String },
    /// Call a command of the game's own, which a script or its rules answer
    Call {
        name: String,
        /// Any text, which the command gets
        #[arg(default_value = "", hide_default_value = true, allow_hyphen_values = true)]
        #[serde(default)]
        argument: String,
    },
    /// Close the world to all but some accounts, or open it again
    Maintenance {
        #[arg(value_name = "on|off", action = clap::ArgAction::Set, hide_possible_values = true)]
        #[arg(value_parser = clap::builder::BoolishValueParser::new())]
        on: bool,
        /// Shown to those who are kept out
        #[arg(long)]
        message: Option<String>,
        /// An account that still gets in: its name, or `token:` and its subject
        #[arg(long = "allow", value_name = "LOGIN")]
        #[serde(default)]
        accounts: Vec<String>,
        /// Also disconnect the others who are playing
        #[arg(long)]
        #[serde(default)]
        kick: bool,
    },
    /// Move a zone's players out, and let nobody in
    Drain {
        zone: String,
        /// Where they go [default: the start zone]
        #[arg(long, value_name = "ZONE")]
        to: Option<String>,
    },
    /// Open a drained zone again
    Undrain { zone: String },
    /// In a cluster: move a zone and its players to another node
    Move { zone: String, node: String },
    /// In a cluster: move all zones and players off a node
    DrainNode { node: String },
    /// In a cluster: let a drained node take zones again
    UndrainNode { node: String },
    #[command(skip)]
    TokenCreate { name: String, role: Role },
    #[command(skip)]
    TokenRevoke { name: String },
}

impl Action {
    /// Of all actions, as the API has them.
    pub(super) fn names() -> Vec<String> {
        let commands = Self::augment_subcommands(clap::Command::new(""));
        let listed = commands.get_subcommands().map(clap::Command::get_name);
        listed
            .chain(["grant", "revoke", "mail", "token-create", "token-revoke"])
            .map(String::from)
            .collect()
    }

    /// Its name in the API, and its arguments.
    pub(crate) fn to_request(&self) -> (String, Value) {
        let Value::Object(tagged) = json!(self) else { unreachable!("every variant has fields") };
        let (name, mut arguments) = tagged.into_iter().next().unwrap_or_default();
        arguments
            .as_object_mut()
            .into_iter()
            .for_each(|all| all.retain(|_, value| !value.is_null()));
        (name, arguments)
    }
}
