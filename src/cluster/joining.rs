//! Reaching NATS at start, and seeing whether the nodes there are of a release to work with.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use anyhow::{bail, ensure};
use tokio::time::{Instant, sleep};

use super::buckets::{BucketError, Buckets};
use super::bus::Bus;
use super::directory::PROTOCOL;
use super::leases::{Leases, ROUNDS_A_LEASE};
use crate::settings::ClusterSettings;
use crate::waiting::Waiting;

/// In a cluster of NATS servers, those that have JetStream may not be up yet.
const JETSTREAM_PATIENCE: Duration = Duration::from_secs(30);

/// From the command line.
pub(crate) struct Membership {
    pub(crate) nats_urls: String,
    pub(crate) node: String,
    /// Public host names, or whole URLs.
    pub(crate) advertise: Vec<String>,
}

/// Waits for as long as NATS is not up. `id` names this node there.
pub(super) async fn reach(
    membership: &Membership,
    id: &str,
    settings: &ClusterSettings,
    folder: &Path,
) -> anyhow::Result<(Bus, Leases)> {
    for (what, name) in [("--node", &membership.node), ("cluster.name", &settings.name)] {
        let is_plain =
            name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
        ensure!(
            is_plain && (1..=64).contains(&name.len()),
            "{what} needs 1 to 64 of a-z, A-Z, 0-9, _ and -"
        );
    }
    let bus = Bus::connect(&membership.nats_urls, id, settings, folder).await?;
    let (mut buckets, mut waiting) = (Buckets::new(&bus, settings), Waiting::default());
    let patience = Instant::now() + JETSTREAM_PATIENCE;
    loop {
        let cause = match buckets.open().await {
            Ok(buckets) => return Ok((bus, Leases::new(buckets))),
            Err(cause @ BucketError::NotYet(_)) => cause,
            Err(cause @ BucketError::NoJetStream)
                if bus.is_replicated() && Instant::now() < patience =>
            {
                cause
            }
            Err(cause) => return Err(cause.into()),
        };
        waiting.pause("NATS".into(), cause.to_string()).await;
    }
}

/// Refuses to run beside nodes whose messages or tables differ. It must come before the database
/// is upgraded under them.
pub(crate) async fn check_release(
    membership: &Membership,
    settings: &ClusterSettings,
    folder: &Path,
) -> anyhow::Result<()> {
    let (_bus, leases) = reach(membership, &membership.node, settings, folder).await?;
    // A node that has crashed leaves a lease, which is not renewed.
    let mut first_revisions = BTreeMap::new();
    loop {
        let mut strangers = leases.nodes().await?;
        strangers.retain(|node| node.protocol != PROTOCOL);
        if strangers.is_empty() {
            return Ok(());
        }
        for node in strangers {
            let held = leases.node(node.name()).await?;
            let first = *first_revisions.entry(node.id.clone()).or_insert(held.revision);
            if held.revision == first || held.value.is_none() {
                continue;
            }
            let name = node.name();
            if node.protocol > PROTOCOL {
                bail!("the node {name} runs a newer release; upgrade this node to it");
            }
            bail!(
                "the node {name} runs release 1, which this release cannot run beside. Stop every \
                 node, back the database up, and then start the new nodes. Nothing has been changed"
            );
        }
        sleep(leases.duration() / ROUNDS_A_LEASE).await;
    }
}
