//! What a node does while it cannot renew its lease: it plays on, unless the database says that
//! the others are taking its zones.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use tokio::time::{Instant, sleep};

use super::Cluster;
use super::leases::ROUNDS_A_LEASE;
use crate::process::Peers;
use crate::sync::lock;

impl Cluster {
    /// Apart from the keeper's rounds, which a silent NATS holds up.
    pub(super) async fn watch_for_absence(self: Arc<Self>) {
        let (store, mut last_absent) = (&self.services.store, None);
        loop {
            let lease = self.leases().duration();
            sleep(lease / ROUNDS_A_LEASE).await;
            if lock(&self.renewed_at).elapsed() > lease / 2 {
                last_absent = Some(Instant::now());
                let has_stopped = self.is_replaced() && self.services.layers.all().is_empty();
                if store.report_absence(self.id.clone(), has_stopped).await == Ok(true) {
                    self.give_way();
                }
            } else if let Some(since) = last_absent {
                if self.is_replaced.swap(false, Ordering::Relaxed) {
                    tracing::info!("this node takes zones again");
                }
                // Again and again, since another node may act on an old look for a while yet.
                if store.end_absence(self.id.clone()).await.is_ok() && since.elapsed() > lease * 2 {
                    last_absent = None;
                }
            }
        }
    }

    /// Saves and disconnects every player, to resume on another node.
    fn give_way(&self) {
        if !self.is_replaced.swap(true, Ordering::Relaxed) {
            tracing::warn!("the other nodes have replaced this one, so its zones stop");
        }
        lock(&self.homes).clear();
        self.services.layers.all().iter().for_each(|layer| layer.stop());
    }

    /// Has a node that holds no lease stop its zones. Once it has, or seems dead, ends its writes
    /// and returns how many characters it had.
    pub(super) async fn replace(&self, node: &str) -> Option<usize> {
        let (store, grace_ms) = (&self.services.store, self.leases().duration().as_millis() as u64);
        store.stop_node(node.into(), grace_ms).await.ok().filter(|&has_stopped| has_stopped)?;
        store.fence_node(node.into()).await.ok()
    }
}
