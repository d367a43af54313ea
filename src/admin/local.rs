//! The part of an operator's request that one process carries out, and getting it to that process.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::oneshot;
use tokio::task::JoinSet;
use zoneline_model::Spot;
use zoneline_model::{AccountId, CharacterId, ErrorCode, Refusal};
use zoneline_sim::Entrance;

use super::orders::obey_orders;
use super::refusals::invalid;
use super::{Admin, Reload};
use crate::cluster::name_of;
use crate::process::{Member, OperatorCommand, Phase};

const TOPIC: &str = "admin";
const TASKS_AT_ONCE: usize = 64;
const GLANCE_TIMEOUT: Duration = Duration::from_secs(1);
const NEWS_TIMEOUT: Duration = Duration::from_secs(5);
const TASK_TIMEOUT: Duration = Duration::from_secs(20);

#[derive(Clone, Deserialize, Serialize)]
pub(super) enum Task {
    Status,
    Scripts,
    Map {
        zone: String,
        layer: u32,
    },
    Locate(CharacterId),
    Kick(CharacterId, Refusal),
    KickAllBut(Vec<AccountId>, Refusal),
    Mute {
        character: CharacterId,
        until_ms: u64,
    },
    Teleport {
        character: CharacterId,
        zone: String,
        at: Option<[f32; 2]>,
        /// A node of release 1 sends none.
        #[serde(default)]
        z: Option<f32>,
    },
    /// Its inventory has changed in the database.
    Refresh(CharacterId),
    Rename(Member),
    /// The account has been erased.
    Forget(AccountId),
    ObeyOrders,
    DrainNode(bool),
    Reload {
        dry_run: bool,
        world: Option<String>,
    },
}

impl Admin {
    /// In a cluster, lets the other nodes' operators reach this one.
    pub(crate) async fn serve_other_nodes(
        self: &Arc<Self>,
        tasks: &mut JoinSet<()>,
    ) -> anyhow::Result<()> {
        let (Some(cluster), admin) = (&self.cluster, self.clone()) else { return Ok(()) };
        let answer = move |task| {
            let admin = admin.clone();
            async move { admin.here(task).await }
        };
        tasks.spawn(cluster.bus.serve(TOPIC, TASKS_AT_ONCE, answer).await?);
        Ok(())
    }

    /// On the node of this id. Outside a cluster, and for a node that is not up, here.
    pub(super) async fn on(&self, node: Option<&str>, task: Task) -> Result<Value, Refusal> {
        let patience = match task {
            Task::Status | Task::Scripts | Task::Locate(_) => GLANCE_TIMEOUT,
            Task::ObeyOrders | Task::Refresh(_) | Task::Rename(_) | Task::Forget(_) => NEWS_TIMEOUT,
            _ => TASK_TIMEOUT,
        };
        match self.cluster.as_ref().zip(node) {
            Some((cluster, id))
                if id != cluster.id && cluster.nodes().iter().any(|node| node.id == id) =>
            {
                cluster.bus.call((id, TOPIC), &task, patience).await
            }
            _ => self.here(task).await,
        }
    }

    /// Fails, with the node's name, if any node does.
    pub(super) async fn everywhere(&self, task: Task) -> Result<Vec<Value>, Refusal> {
        let Some(cluster) = &self.cluster else { return Ok(vec![self.here(task).await?]) };
        let nodes = cluster.nodes();
        let answers =
            join_all(nodes.iter().map(|node| self.on(Some(&node.id), task.clone()))).await;
        let named = nodes.iter().zip(answers).map(|(node, answer)| {
            answer.map_err(|why| {
                Refusal::new(why.code(), format!("on the node {}: {why}", node.name()))
            })
        });
        named.collect()
    }

    /// A node that does not answer goes without.
    pub(super) async fn tell_the_others(&self, task: Task) {
        let Some(cluster) = &self.cluster else { return };
        let nodes = cluster.nodes();
        let others = nodes.iter().filter(|node| node.id != cluster.id);
        join_all(others.map(|node| self.on(Some(&node.id), task.clone()))).await;
    }

    /// Has every node read the standing orders now. One that is out of reach does within seconds.
    pub(super) async fn spread_orders(&self) -> Result<(), Refusal> {
        tokio::join!(obey_orders(&self.services), self.tell_the_others(Task::ObeyOrders)).0
    }

    async fn here(&self, task: Task) -> Result<Value, Refusal> {
        let (services, roster) = (&self.services, &self.services.roster);
        match task {
            Task::Status => return Ok(self.status_here()),
            Task::Scripts => {
                return Ok(json!((services.script_costs(), services.script_log.errors())));
            }
            Task::Map { zone, layer } => {
                let found = services
                    .layers
                    .all()
                    .into_iter()
                    .find(|running| running.name == zone && running.layer == layer);
                let found = found.ok_or_else(|| invalid("that layer is not running"))?;
                return Ok(found.map().await?.to_json(layer));
            }
            Task::Locate(character) => {
                let (zone, layer) = roster.place(character).unzip();
                return Ok(json!({ "zone": zone, "layer": layer }));
            }
            Task::Reload { dry_run, world } => return self.reload_here(dry_run, world).await,
            Task::Kick(character, why) => roster.command(character, OperatorCommand::Kick(why))?,
            Task::KickAllBut(allowed, why) => {
                roster.kick(|member| !allowed.contains(&member.account), &why)
            }
            Task::Mute { character, until_ms } => {
                roster.command(character, OperatorCommand::Mute { until_ms })?
            }
            Task::Teleport { character, zone, at, z } => {
                let (done, result) = oneshot::channel();
                let entrance =
                    at.map_or(Entrance::Spawn, |at| Entrance::At(Spot { z, ..at.into() }));
                roster.command(character, OperatorCommand::Teleport { zone, entrance, done })?;
                let result = tokio::time::timeout(TASK_TIMEOUT / 2, result).await;
                let has_left =
                    Refusal::fixed(ErrorCode::Busy, "the player has just left; try again");
                result.map_err(|_| Refusal::OUTCOME_UNKNOWN)?.map_err(|_| has_left)??;
            }
            Task::Refresh(character) if roster.is_present(character) => {
                roster.announce(services.store.inventory(character).await?)
            }
            Task::Refresh(_) => {}
            Task::Rename(renamed) => roster.rename(renamed),
            Task::Forget(account) => {
                let why = Refusal::fixed(ErrorCode::Kicked, "the account has been erased");
                roster.kick(|member| member.account == account, &why);
                services.chat_log.forget(account);
            }
            Task::ObeyOrders => obey_orders(services).await?,
            Task::DrainNode(is_draining) => self.cluster()?.set_draining(is_draining)?,
        }
        Ok(Value::Null)
    }

    async fn reload_here(&self, dry_run: bool, world: Option<String>) -> Result<Value, Refusal> {
        let (done, result) = oneshot::channel();
        self.reloader.try_send(Reload { dry_run, world, done }).map_err(|_| Refusal::BUSY)?;
        Ok(json!(result.await.map_err(|_| Refusal::SHUTTING_DOWN)??))
    }

    fn status_here(&self) -> Value {
        let (services, content) = (&self.services, self.services.content());
        let layers = services.layers.all();
        let zones = layers.iter().map(|layer| {
            let (readings, template) =
                (&layer.readings, content.zone_named(&layer.name).map(|id| content.zone(id)));
            let seconds = Phase::ALL.map(|phase| (phase.name(), readings.seconds_in(phase)));
            json!({
                "name": layer.name,
                "layer": layer.layer,
                "node": self.cluster.as_ref().map(|cluster| name_of(&cluster.id)),
                "running": layer.is_open(),
                "stalled": readings.is_stalled(),
                "players": layer.seats_taken(),
                "max_players": template.map_or(0, |zone| zone.max_players),
                "tick_hz": template.map_or(0, |zone| zone.tick_hz),
                "mailbox": layer.unread_mail(),
                "ticks": readings.ticks.load(Relaxed),
                "seconds": Value::from_iter(seconds),
                "bytes_in": readings.bytes_in.load(Relaxed),
                "bytes_out": readings.bytes_out.load(Relaxed),
            })
        });
        json!({
            "zones": zones.collect::<Value>(),
            "connections": services.gate.connections(),
            "database_queue": services.store.queued_jobs(),
            "login_queue": services.login_queue.len(),
        })
    }
}
