//! The two JetStream buckets: one whose keys expire, for nodes, and one for zones.
//!
//! A zone's key names a node, and is as good as that node's lease. So a node renews one key,
//! however many zones it has.

use std::time::Duration;

use async_nats::jetstream::kv::{Operation, Store};
use futures_util::TryStreamExt;
use futures_util::future::try_join_all;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::buckets::is_lost_race;
use super::bus::encode;
use super::directory::Node;
use crate::process::Group;

pub(super) const ROUNDS_A_LEASE: u32 = 10;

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
    pub(super) fn new([nodes, zones]: [Store; 2]) -> Self {
        Self { nodes, zones }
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
        match self.zones.delete_expect_revision(hex::encode(zone.as_bytes()), Some(revision)).await
        {
            Err(error) if is_lost_race(&error) => Ok(()),
            deleted => Ok(deleted?),
        }
    }

    /// The node for a party's instance: `wanted`, unless another member has just chosen one.
    /// By the time that the key expires, that node's lease lists the instance.
    pub(super) async fn instance_node(
        &self,
        zone: &str,
        group: Group,
        wanted: &str,
    ) -> anyhow::Result<String> {
        let (Group::Party(party) | Group::Chosen(party)) = group else { return Ok(wanted.into()) };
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
        Err(error) if is_lost_race(&error) => Ok(None),
        updated => Ok(Some(updated?)),
    }
}
