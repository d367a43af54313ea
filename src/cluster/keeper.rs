//! The round that each node makes a few times a lease: renew, look at the others, and see that
//! every zone has a home.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::{bail, ensure};
use tokio::time::{Instant, timeout};
use zoneline_content::Content;
use zoneline_model::Refusal;

use super::Cluster;
use super::buckets::Buckets;
use super::directory::{LAYER_WEIGHT, Layer, Node, PARTIES, PROTOCOL, choose, name_of, world_hash};
use super::leases::{Assignment, Leases, ROUNDS_A_LEASE};
use crate::process::Peers;
use crate::sync::lock;

pub(super) struct LeaseKeeper {
    cluster: Arc<Cluster>,
    urls: BTreeMap<String, String>,
    world: (Arc<Content>, String),
    /// Of this node's lease.
    revision: u64,
    /// Since when every renewal has worked. Until that is a whole lease ago, another node's silence
    /// may be NATS's fault, or this node's.
    steady_since: Instant,
    has_had_trouble: bool,
    /// The lease has lapsed, so another node may have taken a zone.
    doubts_homes: bool,
    /// The other nodes that have been seen, until each is fenced off.
    seen: BTreeSet<String>,
    /// When the database was last asked for nodes that play on without NATS.
    looked_for_absent: Instant,
    last_parties_version: Option<u64>,
    rounds_out_of_step: u32,
}

impl LeaseKeeper {
    pub(super) fn new(cluster: Arc<Cluster>, urls: BTreeMap<String, String>) -> Self {
        let content = cluster.services.content();
        Self {
            cluster,
            urls,
            world: (content.clone(), world_hash(&content)),
            revision: 0,
            steady_since: Instant::now(),
            has_had_trouble: false,
            doubts_homes: false,
            seen: BTreeSet::new(),
            looked_for_absent: Instant::now(),
            last_parties_version: None,
            rounds_out_of_step: 0,
        }
    }

    pub(super) async fn run(mut self) {
        let cluster = self.cluster.clone();
        let mut buckets = Buckets::new(&cluster.bus, &cluster.services.settings().cluster);
        loop {
            let _ = timeout(self.lease() / ROUNDS_A_LEASE, cluster.nudge.notified()).await;
            if cluster.kept_seats.free_expired() {
                let (store, node) = (cluster.services.store.clone(), cluster.id.clone());
                tokio::spawn(async move { store.forget_no_shows(node).await });
            }
            let result = self.round().await;
            match (&result, cluster.is_in_touch.swap(result.is_ok(), Ordering::Relaxed)) {
                (Err(cause), true) => tracing::warn!(%cause, "cut off from the cluster"),
                (Ok(()), false) => tracing::info!("back in touch with the cluster"),
                _ => {}
            }
            if result.is_err() {
                self.note_trouble();
                if cluster.bus.is_connected()
                    && let Ok(opened) = buckets.open().await
                {
                    cluster.leases.send_replace(Leases::new(opened));
                }
            } else {
                buckets.note_working();
            }
        }
    }

    pub(super) async fn round(&mut self) -> anyhow::Result<()> {
        ensure!(self.cluster.bus.is_connected(), "NATS is out of reach");
        self.renew().await?;
        let mut others = self.cluster.leases().nodes().await?;
        others.retain(|node| node.id != self.cluster.id);
        self.publish(others.clone());
        self.compare_worlds(&others);
        self.check_homes(&others).await?;

        // What is left for the next round must not cost this node its own lease.
        let chores = async |keeper: &mut Self| {
            keeper.fence_the_fallen(&others).await;
            keeper.house_the_homeless().await?;
            keeper.hand_over_homes().await
        };
        timeout(self.lease() / 3, chores(self)).await.unwrap_or(Ok(()))?;
        self.publish(others.clone());
        self.follow_parties(&others).await;
        Ok(())
    }

    fn lease(&self) -> Duration {
        self.cluster.leases().duration()
    }

    fn note_trouble(&mut self) {
        (self.steady_since, self.has_had_trouble, self.doubts_homes) = (Instant::now(), true, true);
    }

    fn is_steady(&self) -> bool {
        self.steady_since.elapsed() >= self.lease()
            && lock(&self.cluster.renewed_at).elapsed() < self.lease() / 2
    }

    fn describe(&mut self) -> Node {
        let (cluster, content) = (&self.cluster, self.cluster.services.content());
        if !Arc::ptr_eq(&content, &self.world.0) {
            self.world = (content.clone(), world_hash(&content));
        }
        let running = cluster.services.layers.all();
        let further = running.iter().filter(|layer| layer.layer != 0 && layer.is_open());
        let further = further.map(|layer| Layer {
            zone: layer.name.clone(),
            number: layer.layer,
            owner: layer.owner,
            holders: layer.holders(),
        });
        let homes = lock(&cluster.homes).keys().cloned().collect();
        Node {
            id: cluster.id.clone(),
            version: env!("CARGO_PKG_VERSION").into(),
            protocol: PROTOCOL,
            world: self.world.1.clone(),
            urls: self.urls.clone(),
            is_draining: cluster.is_draining(),
            players: running.iter().map(|layer| layer.seats_taken()).sum(),
            homes,
            layers: further.collect(),
            parties_version: cluster.services.roster.parties().version,
        }
    }

    async fn renew(&mut self) -> anyhow::Result<()> {
        let (leases, node) = (self.cluster.leases(), self.describe());
        let mut renewed = leases.renew(&node, self.revision).await?;
        if renewed.is_none() {
            let held = leases.node(node.name()).await?;
            if held.value.is_some_and(|other| other.id != node.id) {
                lock(&self.cluster.homes).clear();
                self.cluster.is_draining.store(true, Ordering::Relaxed);
                bail!("another process has taken this node's name");
            }
            renewed = leases.renew(&node, held.revision).await?;
            if self.revision != 0 {
                tracing::warn!("this node's lease had lapsed");
                self.note_trouble();
            }
        }
        let Some(revision) = renewed else { bail!("another process wants this node's name") };
        (self.revision, *lock(&self.cluster.renewed_at)) = (revision, Instant::now());
        Ok(())
    }

    fn publish(&mut self, mut nodes: Vec<Node>) {
        nodes.push(self.describe());
        nodes.sort_by(|a, b| a.id.cmp(&b.id));
        let layers = &self.cluster.services.layers;
        layers.skip_past(
            nodes.iter().flat_map(|node| &node.layers).map(|layer| layer.number).max().unwrap_or(0),
        );
        let ids = |nodes: &[Node]| nodes.iter().map(|node| node.id.clone()).collect::<Vec<_>>();
        if ids(&self.cluster.nodes.send_replace(nodes.as_slice().into())) != ids(&nodes) {
            layers.all().iter().for_each(|layer| layer.tell_of_endpoints());
        }
    }

    /// A reload reaches the nodes a round or two apart, so only a difference that lasts is reported.
    fn compare_worlds(&mut self, others: &[Node]) {
        let differs = others.iter().any(|node| node.world != self.world.1);
        self.rounds_out_of_step =
            if differs { self.rounds_out_of_step.saturating_add(1) } else { 0 };
        if self.rounds_out_of_step == ROUNDS_A_LEASE {
            tracing::warn!("the nodes run different world files; make them the same, and reload");
        }
    }

    /// Looks up the key of each zone of this node that it may have lost.
    async fn check_homes(&mut self, others: &[Node]) -> anyhow::Result<()> {
        let (cluster, homes) = (&self.cluster, lock(&self.cluster.homes).clone());
        for (zone, is_placed) in homes {
            if !self.doubts_homes && !others.iter().any(|node| node.homes.contains(&zone)) {
                continue;
            }
            let (leases, own) =
                (cluster.leases(), Assignment { node: cluster.id.clone(), is_placed });
            let held = leases.assignment(&zone).await?;
            // With no key at all, NATS has restarted and forgotten it.
            let is_restored =
                held.value.is_none() && leases.assign(&zone, &own, held.revision).await?;
            cluster.follow_assignment(
                &zone,
                if is_restored { Some(&own) } else { held.value.as_ref() },
            );
        }
        self.doubts_homes = false;
        Ok(())
    }

    async fn fence_the_fallen(&mut self, others: &[Node]) {
        self.seen.extend(others.iter().map(|node| node.id.clone()));
        if self.looked_for_absent.elapsed() >= self.lease() {
            self.looked_for_absent = Instant::now();
            let _ = self.look_for_absent(others).await;
        }
        for id in self.seen.clone() {
            let has_fallen = !others.iter().any(|node| node.id == id) && self.is_steady();
            if has_fallen && let Some(characters) = self.cluster.replace(&id).await {
                tracing::info!(node = name_of(&id), characters, "a node has left the cluster");
                self.seen.remove(&id);
            }
        }
    }

    /// Whether a node that is not among `nodes` may still run zones. Such a one is fenced off next.
    async fn look_for_absent(&mut self, nodes: &[Node]) -> Result<bool, Refusal> {
        let mut absent = self.cluster.services.store.absent_nodes().await?;
        absent.retain(|id| *id != self.cluster.id && !nodes.iter().any(|node| node.id == *id));
        self.seen.extend(absent.iter().cloned());
        Ok(!absent.is_empty())
    }

    /// Any node may do this for any other: the key's revision lets only one succeed.
    async fn house_the_homeless(&mut self) -> anyhow::Result<()> {
        let (cluster, content) = (self.cluster.clone(), self.cluster.services.content());
        let (mut nodes, mut has_absent) = (cluster.nodes().to_vec(), None::<bool>);
        let zones = content.zones.iter().filter(|zone| !zone.instanced);
        let zones =
            zones.map(|zone| (zone.name.as_str(), zone.node.as_deref())).chain([(PARTIES, None)]);
        for (zone, pin) in zones {
            if cluster.home_of(zone, &nodes).is_some() {
                continue;
            }
            let held = cluster.leases().assignment(zone).await?;
            cluster.follow_assignment(zone, held.value.as_ref());
            let is_free = match &held.value {
                // NATS may have restarted, and forgotten a home that has not come back to it.
                None if self.has_had_trouble && !self.is_steady() => false,
                None => match has_absent {
                    Some(has_absent) => !has_absent,
                    None => !*has_absent.insert(self.look_for_absent(&nodes).await != Ok(false)),
                },
                Some(assignment) if nodes.iter().any(|node| node.id == assignment.node) => false,
                // Fenced off first, so that the old home has stopped before the new one starts.
                Some(assignment) => {
                    self.is_steady()
                        && cluster
                            .leases()
                            .node(name_of(&assignment.node))
                            .await?
                            .value
                            .is_none_or(|node| node.id != assignment.node)
                        && cluster.replace(&assignment.node).await.is_some()
                }
            };
            let Some(heir) = choose(&nodes, pin).filter(|_| is_free).map(|node| node.id.clone())
            else {
                continue;
            };
            if cluster
                .hand_over(zone, held, Assignment { node: heir.clone(), is_placed: false })
                .await?
            {
                note_home(&mut nodes, &heir, zone);
            }
        }
        Ok(())
    }

    /// Passes on the zones that should be elsewhere: all of a draining node, those pinned to
    /// another, and empty ones that would even out the load.
    async fn hand_over_homes(&mut self) -> anyhow::Result<()> {
        let (cluster, content) = (self.cluster.clone(), self.cluster.services.content());
        let mut others: Vec<_> =
            cluster.nodes().iter().filter(|node| node.id != cluster.id).cloned().collect();
        let mut load = self.describe().load();
        let homes = lock(&cluster.homes).clone();
        let running = cluster.services.layers.all();
        for (zone, is_placed) in homes.into_iter().rev() {
            let template =
                content.zone_named(&zone).map(|id| content.zone(id)).filter(|zone| !zone.instanced);
            if template.is_none() && zone != PARTIES {
                // Not while the others may still have a world with it, or they would hand it back.
                if self.rounds_out_of_step == 0 {
                    cluster.release(&zone).await?;
                }
                continue;
            }
            let pin = template.and_then(|zone| zone.node.as_deref());
            let Some(heir) = choose(&others, pin).filter(|heir| heir.world == self.world.1) else {
                continue;
            };
            let is_free_to_go = template.is_some()
                && pin != Some(name_of(&cluster.id))
                && !is_placed
                && running.iter().all(|layer| layer.name != zone || layer.seats_taken() == 0);
            let evens_out = is_free_to_go && load >= heir.load() + 2 * LAYER_WEIGHT;
            if !(cluster.is_draining() || pin == Some(heir.name()) || evens_out) {
                continue;
            }
            let (heir, held) = (heir.id.clone(), cluster.leases().assignment(&zone).await?);
            cluster.follow_assignment(&zone, held.value.as_ref());
            let assignment = Assignment { node: heir.clone(), is_placed: false };
            if cluster.is_home_of(&zone) && cluster.hand_over(&zone, held, assignment).await? {
                load = load.saturating_sub(LAYER_WEIGHT);
                note_home(&mut others, &heir, &zone);
            }
        }
        Ok(())
    }

    /// A copy that differs from a version which has stood for a whole round has missed something.
    async fn follow_parties(&mut self, others: &[Node]) {
        let version = others
            .iter()
            .find(|node| node.homes.contains(PARTIES))
            .map(|node| node.parties_version);
        let has_stood = std::mem::replace(&mut self.last_parties_version, version) == version;
        let own = self.cluster.services.roster.parties().version;
        if has_stood && version.is_some_and(|version| version != own) {
            self.cluster.are_parties_stale.store(true, Ordering::Relaxed);
        }
        self.cluster.mend_parties().await;
    }
}

/// So that the next choice counts this one.
fn note_home(nodes: &mut [Node], id: &str, zone: &str) {
    if let Some(node) = nodes.iter_mut().find(|node| node.id == id) {
        node.homes.insert(zone.into());
    }
}
