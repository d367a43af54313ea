//! What an operator can do. The command line, the API and the console share this one list.

use std::sync::Arc;

use clap::Subcommand;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use zoneline_content::{ZoneTemplate, unknown};
use zoneline_model::names::require_plain_text;
use zoneline_model::{ErrorCode, Refusal, Vec2, require};
use zoneline_proto::{ChatChannel, SChat, frame};

use super::local::Task;
use super::refusals::invalid;
use super::{Admin, Grant, Reloaded};
use crate::clock::now_ms;
use crate::cluster::Cluster;
use crate::process::{seating, social};
use crate::store::{ActionRow, Ban, FOREVER_MS, Listed};

/// Of an action's arguments, and of its result.
const MAX_RECORDED_CHARS: usize = 4000;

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
        /// Where in the zone [default: its spawn]
        #[arg(long, num_args = 2, value_names = ["X", "Y"], allow_negative_numbers = true)]
        at: Option<Vec<f32>>,
    },
    #[command(skip)]
    Grant(Grant),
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
    /// Keep a character from chatting
    Mute {
        character: String,
        /// For how long [default: for good]
        #[arg(long)]
        hours: Option<f64>,
    },
    /// Let a character chat again
    Unmute { character: String },
    /// Show every player a message
    Announce { text: String },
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
}

impl Action {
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

impl Admin {
    /// Carries an action out, and records it, however it ends. `source` says who asked.
    pub(crate) async fn perform(
        self: Arc<Self>,
        action: Action,
        source: String,
    ) -> Result<Value, Refusal> {
        let (name, arguments) = action.to_request();
        let result = self.carry_out(action).await;
        let message = match &result {
            Ok(answer) => answer["message"].as_str().unwrap_or_default().to_owned(),
            Err(refusal) => refusal.to_string(),
        };
        // Quoted and escaped, so that nobody's text can pass for a line of the log.
        match result.is_ok() {
            true => {
                tracing::info!(action = name, %arguments, source, result = ?message, "an operator acted")
            }
            false => {
                tracing::warn!(action = name, %arguments, source, result = ?message, "an operator's action failed")
            }
        }
        let cut =
            |text: String| text.chars().filter(|&c| c != '\0').take(MAX_RECORDED_CHARS).collect();
        let row = ActionRow {
            created_at: now_ms().cast_signed(),
            source,
            action: name,
            arguments: cut(arguments.to_string()),
            succeeded: result.is_ok().into(),
            message: cut(message),
        };
        if let Err(cause) = self.services.store.record_action(row).await {
            tracing::warn!(%cause, "that action is recorded in this log alone");
        }
        result
    }

    pub(super) fn cluster(&self) -> Result<&Cluster, Refusal> {
        self.cluster.as_deref().ok_or_else(|| invalid("this server is not in a cluster"))
    }

    async fn carry_out(&self, action: Action) -> Result<Value, Refusal> {
        let message = match action {
            Action::Reload { dry_run } => return self.reload(dry_run).await,
            Action::Grant(grant) => {
                // On the node that has the player, who then hears of it at once.
                let node = self.character(&grant.character).await?.node;
                return self.on(node.as_deref(), Task::Grant(grant)).await;
            }
            Action::Teleport { character, zone, at } => self.teleport(&character, zone, at).await?,
            Action::Kick { character, reason } => {
                reason.as_deref().map(require_plain_text).transpose()?;
                let Listed { id, name, node, .. } = self.character(&character).await?;
                let message = reason
                    .map_or("kicked by an operator".into(), |reason| format!("kicked: {reason}"));
                self.on(node.as_deref(), Task::Kick { character: id, is_ban: false, message })
                    .await?;
                format!("Kicked {name}")
            }
            Action::Ban { character, hours, reason } => self.ban(&character, hours, reason).await?,
            Action::Unban { character } => {
                let Listed { account, name, .. } = self.character(&character).await?;
                self.services.store.ban(account, None).await?;
                format!("The account of {name} is not banned")
            }
            Action::Mute { character, hours } => {
                format!("Muted {}", self.mute(&character, until_ms(hours)?).await?)
            }
            Action::Unmute { character } => {
                format!("{} is not muted", self.mute(&character, 0).await?)
            }
            Action::Announce { text } => {
                require_plain_text(&text)?;
                let chat =
                    SChat { channel: ChatChannel::Announcement.into(), from: String::new(), text };
                social::tell(&self.services, None, frame::to_bytes(0, &chat)).await?;
                "Announced".into()
            }
            Action::Drain { zone, to } => {
                self.zone(&zone)?;
                to.as_deref().map(|to| self.zone(to)).transpose()?;
                let is_open =
                    to.as_ref().is_none_or(|to| *to != zone && self.services.is_wanted(to));
                let has_refuge =
                    is_open && !seating::refuges_from(&self.services, &zone).is_empty();
                require(
                    has_refuge,
                    ErrorCode::InvalidArgument,
                    "its players need another zone that is open",
                )?;
                self.everywhere(Task::Drain { zone: zone.clone(), to }).await?;
                format!("{zone} is closed, and its players are moving out")
            }
            Action::Undrain { zone } => {
                self.zone(&zone)?;
                self.everywhere(Task::Undrain { zone: zone.clone() }).await?;
                format!("{zone} is open")
            }
            Action::Move { zone, node } => {
                self.zone(&zone)?;
                self.cluster()?.move_zone(&zone, &node).await?;
                format!("{zone} is on {node}, and its players are following")
            }
            Action::DrainNode { node } => {
                self.on(Some(&self.cluster()?.node_named(&node)?.id), Task::DrainNode(true))
                    .await?;
                format!("{node} is handing its zones and players over")
            }
            Action::UndrainNode { node } => {
                self.on(Some(&self.cluster()?.node_named(&node)?.id), Task::DrainNode(false))
                    .await?;
                format!("{node} takes zones again")
            }
        };
        Ok(json!({ "message": message }))
    }

    /// In a cluster, every node first checks its own copy of the files, and all must agree.
    async fn reload(&self, dry_run: bool) -> Result<Value, Refusal> {
        let reloaded = async {
            let mut world = None;
            if self.cluster.is_some() {
                let checked = self.everywhere(Task::Reload { dry_run: true, world: None }).await?;
                let is_alike = checked.iter().all(|other| other["world"] == checked[0]["world"]);
                require(
                    is_alike,
                    ErrorCode::InvalidArgument,
                    "the world's files are not the same on every node",
                )?;
                world = checked[0]["world"].as_str().map(String::from);
            }
            let answers = self.everywhere(Task::Reload { dry_run, world }).await?;
            let answers = answers
                .into_iter()
                .filter_map(|answer| serde_json::from_value::<Reloaded>(answer).ok());
            answers.max_by_key(|answer| answer.changes.len()).ok_or(Refusal::INTERNAL)
        };
        let reloaded = reloaded.await;
        let outcome = if reloaded.is_ok() { "applied" } else { "refused" };
        self.reloads.get_or_create(&[("result", outcome)]).inc_by((!dry_run).into());
        let Reloaded { changes, needs_restart, world } = reloaded?;

        let mut lines = vec![match (changes.is_empty(), dry_run) {
            (true, _) => "Nothing has changed.".to_owned(),
            (false, true) => "A reload would change:".into(),
            (false, false) => "Reloaded:".into(),
        }];
        lines.extend(changes.iter().map(|change| format!("  {change}")));
        if !needs_restart.is_empty() {
            lines.push(format!("These need a restart: {}", needs_restart.join(", ")));
        }
        Ok(
            json!({ "message": lines.join("\n"), "changes": changes, "needs_restart": needs_restart, "world": world }),
        )
    }

    async fn teleport(
        &self,
        character: &str,
        zone: String,
        at: Option<Vec<f32>>,
    ) -> Result<String, Refusal> {
        let template = self.zone(&zone)?;
        let at = at.map(<[f32; 2]>::try_from).transpose().map_err(|_| invalid("`at` is [x, y]"))?;
        let is_open = at.is_none_or(|at| template.terrain.is_open(at.into()));
        require(is_open, ErrorCode::InvalidArgument, "nobody can stand at that point")?;
        let Listed { id, name, node, .. } = self.character(character).await?;
        match self
            .on(node.as_deref(), Task::Teleport { character: id, zone: zone.clone(), at })
            .await
        {
            Err(refusal) if refusal.code() == ErrorCode::NotOnline => {
                self.services.store.relocate(id, zone.clone(), at.map(Vec2::from)).await?;
                Ok(format!("{name} is offline, and will enter in {zone}"))
            }
            moved => moved.map(|_| format!("Moved {name} to {zone}")),
        }
    }

    async fn ban(
        &self,
        character: &str,
        hours: Option<f64>,
        reason: Option<String>,
    ) -> Result<String, Refusal> {
        reason.as_deref().map(require_plain_text).transpose()?;
        let ban = Ban { until_ms: until_ms(hours)?, reason: reason.unwrap_or_default() };
        let (Listed { account, name, .. }, store) =
            (self.character(character).await?, &self.services.store);
        store.ban(account, Some(&ban)).await?;
        for Listed { id, node, .. } in store.list_characters(account).await? {
            let kick =
                Task::Kick { character: id, is_ban: true, message: ban.refusal().to_string() };
            // A node that is out of reach may still have it.
            if self.on(node.as_deref(), kick).await.is_err() {
                store.fence(id).await?;
            }
        }
        Ok(format!("Banned the account of {name}"))
    }

    /// Returns the character's name.
    async fn mute(&self, character: &str, until_ms: u64) -> Result<String, Refusal> {
        self.services.store.mute(self.character(character).await?.id, until_ms).await?;
        // Looked up again, since it may have changed node before the mute was stored.
        let Listed { id, name, node, .. } = self.character(character).await?;
        match self.on(node.as_deref(), Task::Mute { character: id, until_ms }).await {
            Err(refusal) if refusal.code() != ErrorCode::NotOnline => Err(refusal),
            _ => Ok(name),
        }
    }

    async fn character(&self, name: &str) -> Result<Listed, Refusal> {
        self.services.store.find_character(name.into()).await?.ok_or(Refusal::NO_SUCH_CHARACTER)
    }

    fn zone(&self, name: &str) -> Result<Arc<ZoneTemplate>, Refusal> {
        let content = self.services.content();
        let names = content.zones.iter().map(|zone| zone.name.as_str());
        Ok(content
            .zone(content.zone_named(name).ok_or_else(|| invalid(unknown("zone", name, names)))?)
            .clone())
    }
}

fn until_ms(hours: Option<f64>) -> Result<u64, Refusal> {
    require(
        hours.is_none_or(|hours| hours > 0.0),
        ErrorCode::InvalidArgument,
        "`hours` must be more than 0",
    )?;
    Ok(hours.map_or(FOREVER_MS, |hours| {
        FOREVER_MS.min(now_ms().saturating_add((hours * 3_600_000.0) as u64))
    }))
}
