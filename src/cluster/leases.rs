//! The two JetStream buckets: one whose keys expire, for nodes, and one for zones.
//!
//! A zone's key names a node, and is as good as that node's lease. So a node renews one key,
//! however many zones it has.

use std::time::Duration;

use anyhow::{Context, anyhow};
use async_nats::jetstream;
use async_nats::jetstream::kv::{Operation, Store, UpdateErrorKind};
use async_nats::jetstream::stream::{Config, DiscardPolicy, StorageType};
use futures_util::TryStreamExt;
use futures_util::future::try_join_all;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::bus::{Bus, encode};
use super::directory::Node;
use crate::process::Group;
use crate::settings::ClusterSettings;

const REQUEST_TIMEOUT: Duration = Duration::from_secs(1);
/// Enough to outlive one NATS server. A lone server gets one.
const REPLICAS: usize = 3;
const SET_UP_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Clone, Deserialize, Serialize)]
pub(super) struct Assignment {
    pub(super) node: String,
    /// An operator chose the node, so the zone is not moved to even out the load.
    pub(super) is_placed: bool,
}

/// A key's value, if it has one, and the revision that a change of it must name.
pub(super) struct Held<T> {
    pub(super) value: Option<T>,
    pub(super) revision: u64,
}

#[derive(Clone)]
pub(super) struct Leases {
    nodes: Store,
    zones: Store,
}

impl Leases {
    /// Creates the buckets if NATS lacks them, as it does after it has restarted.
    pub(super) async fn open(bus: &Bus, settings: &ClusterSettings) -> anyhow::Result<Self> {
        let mut jetstream = jetstream::new(bus.client.clone());
        jetstream.set_timeout(REQUEST_TIMEOUT);
        let replicas = if bus.is_replicated() { REPLICAS } else { 1 };
        let open = async |kind: &str, max_age| {
            let name = format!("{}_{kind}", settings.name);
            if let Ok(store) = jetstream.get_key_value(&name).await {
                return Ok(store);
            }
            // As a stream, since the library's own way needs NATS 2.10.
            let config = Config {
                name: format!("KV_{name}"),
                subjects: vec![format!("$KV.{name}.>")],
                max_messages_per_subject: 1,
                max_age,
                storage: StorageType::Memory,
                discard: DiscardPolicy::New,
                allow_rollup: true,
                deny_delete: true,
                num_replicas: replicas,
                ..Config::default()
            };
            let mut patient = jetstream.clone();
            patient.set_timeout(SET_UP_TIMEOUT);
            let created = patient.create_stream(config).await;
            created.map_err(|error| {
                anyhow!("cannot create the bucket {name}; is JetStream on? {error}")
            })?;
            jetstream
                .get_key_value(&name)
                .await
                .with_context(|| format!("cannot open the bucket {name}"))
        };
        Ok(Self {
            nodes: open("nodes", settings.lease()).await?,
            zones: open("zones", Duration::ZERO).await?,
        })
    }

    /// As the bucket has it, which is what the first node ever asked for.
    pub(super) fn duration(&self) -> Duration {
        self.nodes.stream.cached_info().config.max_age
    }

    /// Every node whose lease holds.
    pub(super) async fn nodes(&self) -> anyhow::Result<Vec<Node>> {
        let subjects = self.nodes.stream.info_with_subjects(format!("{}node.*", self.nodes.prefix));
        let subjects: Vec<_> = subjects.await?.try_collect().await?;
        let keys =
            subjects.iter().filter_map(|(subject, _)| subject.strip_prefix(&self.nodes.prefix));
        let nodes = try_join_all(keys.map(|key| read(&self.nodes, key.into()))).await?;
        Ok(nodes.into_iter().filter_map(|held| held.value).collect())
    }

    pub(super) async fn node(&self, name: &str) -> anyhow::Result<Held<Node>> {
        read(&self.nodes, format!("node.{name}")).await
    }

    /// Returns the new revision, or `None` if the key is no longer at `revision`.
    pub(super) async fn renew(&self, node: &Node, revision: u64) -> anyhow::Result<Option<u64>> {
        swap(&self.nodes, format!("node.{}", node.name()), node, revision).await
    }

    pub(super) async fn give_up(&self, name: &str) -> anyhow::Result<()> {
        Ok(self.nodes.delete(format!("node.{name}")).await?)
    }

    pub(super) async fn assignment(&self, zone: &str) -> anyhow::Result<Held<Assignment>> {
        read(&self.zones, hex::encode(zone.as_bytes())).await
    }

    /// Returns whether the key was still at `revision`.
    pub(super) async fn assign(
        &self,
        zone: &str,
        assignment: &Assignment,
        revision: u64,
    ) -> anyhow::Result<bool> {
        Ok(swap(&self.zones, hex::encode(zone.as_bytes()), assignment, revision).await?.is_some())
    }

    pub(super) async fn release(&self, zone: &str, revision: u64) -> anyhow::Result<()> {
        Ok(self.zones.delete_expect_revision(hex::encode(zone.as_bytes()), Some(revision)).await?)
    }

    /// The node for a party's instance: `wanted`, unless another member has just chosen one.
    /// By the time that the key expires, that node's lease lists the instance.
    pub(super) async fn instance_node(
        &self,
        zone: &str,
        group: Group,
        wanted: &str,
    ) -> anyhow::Result<String> {
        let Group::Party(party) = group else { return Ok(wanted.into()) };
        let key = format!("instance.{}.{party}", hex::encode(zone.as_bytes()));
        if swap(&self.nodes, key.clone(), &wanted, 0).await?.is_some() {
            return Ok(wanted.into());
        }
        Ok(read(&self.nodes, key).await?.value.unwrap_or_else(|| wanted.into()))
    }
}

async fn read<T: DeserializeOwned>(bucket: &Store, key: String) -> anyhow::Result<Held<T>> {
    let Some(entry) = bucket.entry(key).await? else {
        return Ok(Held { value: None, revision: 0 });
    };
    let value = (entry.operation == Operation::Put).then(|| serde_json::from_slice(&entry.value));
    Ok(Held { value: value.transpose()?, revision: entry.revision })
}

async fn swap(
    bucket: &Store,
    key: String,
    value: &impl Serialize,
    revision: u64,
) -> anyhow::Result<Option<u64>> {
    match bucket.update(key, encode(value), revision).await {
        Err(error) if error.kind() == UpdateErrorKind::WrongLastRevision => Ok(None),
        updated => Ok(Some(updated?)),
    }
}
