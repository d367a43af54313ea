//! One world on many nodes. NATS holds the leases and carries the messages.
//!
//! Safety rests on none of this, but on the epochs in SQL: whatever a lease or a directory says,
//! only a character's newest login can write.

mod absence;
mod address;
mod buckets;
mod bus;
mod directory;
mod joining;
mod keeper;
mod kept_seats;
mod leases;
mod parties;
mod placement;
mod start;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use anyhow::{bail, ensure};
use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use tokio::sync::{Notify, watch};
use tokio::time::{Instant, sleep};
use zoneline_model::{CharacterId, ErrorCode, Notices, Refusal, require};
use zoneline_sim::Publication;

use crate::process::{
    Answer, Booking, Claimant, Member, PartyChange, Peers, Placement, Seat, Services,
};
use crate::store::support::reports::ChatLine;
use crate::sync::lock;
use leases::Leases;

pub(crate) use bus::Bus;
pub(crate) use directory::{Node, name_of, world_hash};
pub(crate) use joining::{Membership, check_release};
pub(crate) use kept_seats::KeptSeats;
pub(crate) use start::start;

/// For a question that the other node answers from memory.
const CALL_TIMEOUT: Duration = Duration::from_secs(1);
const POLL_INTERVAL: Duration = Duration::from_millis(100);

pub(crate) struct Cluster {
    pub(crate) bus: Bus,
    pub(crate) id: String,
    services: Arc<Services>,
    leases: watch::Sender<Leases>,
    /// Every node as of the last round, this one included.
    nodes: watch::Sender<Arc<[Node]>>,
    /// The zones whose first layer belongs here, each with whether an operator chose that.
    homes: Mutex<BTreeMap<String, bool>>,
    kept_seats: KeptSeats,
    is_draining: AtomicBool,
    is_replaced: AtomicBool,
    /// Of this node's lease.
    renewed_at: Mutex<Instant>,
    /// The last round reached NATS.
    is_in_touch: AtomicBool,
    are_parties_stale: AtomicBool,
    /// Brings the keeper's next round forward.
    nudge: Notify,
}

#[derive(Deserialize, Serialize)]
struct Tell {
    from: String,
    to: Option<Vec<CharacterId>>,
    frame: Vec<u8>,
}

impl Cluster {
    /// Checks that this node may join. It takes no part until [`start()`].
    pub(crate) async fn connect(
        membership: &Membership,
        services: &Arc<Services>,
        folder: &Path,
    ) -> anyhow::Result<Arc<Self>> {
        let (name, content) = (&membership.node, services.content());
        let settings = &services.settings().cluster;
        let id = format!("{name}~{:08x}", rand::random::<u32>());
        let (bus, leases) = joining::reach(membership, &id, settings, folder).await?;
        if leases.duration() != settings.lease() {
            let lease = leases.duration();
            tracing::warn!(
                "leases last {lease:?}, as the bucket {}_nodes was made with",
                settings.name
            );
        }

        // After a crash, the last run's lease is still there for a while.
        let given_up_by = Instant::now() + leases.duration() * 3 / 2;
        while leases.node(name).await?.value.is_some() {
            ensure!(Instant::now() < given_up_by, "a node named {name} is already running");
            sleep(POLL_INTERVAL).await;
        }
        let (others, world) = (leases.nodes().await?, world_hash(&content));
        if let Some(other) = others.iter().find(|other| other.world != world) {
            bail!(
                "the world's files differ from those that the node {} runs; copy them here, or \
                 put the new ones on every node and run `zoneline admin reload` first",
                other.name()
            );
        }

        let cluster = Arc::new(Self {
            bus,
            id,
            services: services.clone(),
            leases: watch::Sender::new(leases),
            nodes: watch::Sender::new(others.into()),
            homes: Mutex::default(),
            kept_seats: KeptSeats::default(),
            is_draining: AtomicBool::new(false),
            is_replaced: AtomicBool::new(false),
            renewed_at: Instant::now().into(),
            is_in_touch: AtomicBool::new(false),
            are_parties_stale: AtomicBool::new(true),
            nudge: Notify::new(),
        });
        services.join_cluster(Arc::downgrade(&cluster) as Weak<dyn Peers>);
        Ok(cluster)
    }

    pub(crate) fn nodes(&self) -> Arc<[Node]> {
        self.nodes.borrow().clone()
    }

    pub(crate) fn node_named(&self, name: &str) -> Result<Node, Refusal> {
        let found = self.nodes().iter().find(|node| node.name() == name).cloned();
        found.ok_or_else(|| {
            Refusal::new(ErrorCode::InvalidArgument, format!("no node named {name} is up"))
        })
    }

    pub(crate) fn is_in_touch(&self) -> bool {
        self.is_in_touch.load(Ordering::Relaxed) && self.bus.is_connected()
    }

    /// A draining node hands its zones and players to the others, and takes no more.
    pub(crate) fn set_draining(&self, is_draining: bool) -> Result<(), Refusal> {
        let has_heir = self.nodes().iter().any(|node| node.id != self.id && !node.is_draining);
        require(
            has_heir || !is_draining,
            ErrorCode::InvalidArgument,
            "no other node could take its zones",
        )?;
        self.is_draining.store(is_draining, Ordering::Relaxed);
        self.nudge.notify_one();
        Ok(())
    }

    /// Hands everything over if there is someone to take it, and waits until that is done.
    pub(crate) async fn drain(&self) {
        let has_work = || !self.services.layers.all().is_empty() || !lock(&self.homes).is_empty();
        while has_work() && self.is_in_touch() && self.set_draining(true).is_ok() {
            sleep(POLL_INTERVAL).await;
        }
    }

    /// Frees this node's name and zones at once. Call it after the last save.
    pub(crate) async fn leave(&self) {
        let (leases, homes) = (self.leases(), std::mem::take(&mut *lock(&self.homes)));
        let release = async {
            for zone in homes.keys() {
                self.release(zone).await?;
            }
            let lease = leases.node(name_of(&self.id)).await?.value;
            if lease.is_some_and(|node| node.id == self.id) {
                leases.give_up(name_of(&self.id)).await?;
            }
            anyhow::Ok(())
        };
        // Otherwise the lease expires.
        let _ = tokio::time::timeout(CALL_TIMEOUT, release).await;
    }

    fn leases(&self) -> Leases {
        self.leases.borrow().clone()
    }

    async fn end_login(
        self: Arc<Self>,
        (player, claimant): (Member, Claimant),
    ) -> Result<(), Refusal> {
        let Services { roster, store, .. } = &*self.services;
        self.kept_seats.take(player.id);
        if roster.is_present(player.id) {
            roster.claim(&player, claimant, store.timeout).await;
        }
        Ok(())
    }
}

impl Peers for Cluster {
    fn node(&self) -> String {
        self.id.clone()
    }

    fn is_home_of(&self, zone: &str) -> bool {
        lock(&self.homes).contains_key(zone)
    }

    fn is_draining(&self) -> bool {
        self.is_draining.load(Ordering::Relaxed) || self.is_replaced()
    }

    fn is_replaced(&self) -> bool {
        self.is_replaced.load(Ordering::Relaxed)
    }

    fn endpoints(&self, scheme: &str) -> Vec<String> {
        self.nodes().iter().filter_map(|node| node.urls.get(scheme).cloned()).collect()
    }

    fn players_elsewhere(&self) -> BTreeMap<String, u32> {
        let nodes = self.nodes();
        let others = nodes.iter().filter(|node| node.id != self.id);
        others.map(|node| (node.id.clone(), node.players)).collect()
    }

    fn take_kept_seat(&self, id: CharacterId) -> Option<Seat> {
        self.kept_seats.take(id)
    }

    fn place(self: Arc<Self>, zone: String, player: Member, booking: Booking) -> Answer<Placement> {
        Box::pin(async move { self.find_place(&zone, &player, &booking).await })
    }

    fn evict(self: Arc<Self>, node: String, player: Member, claimant: Claimant) -> Answer<()> {
        Box::pin(async move {
            self.bus.call((&node, "evict"), &(player, claimant), self.services.store.timeout).await
        })
    }

    fn find(self: Arc<Self>, name: String) -> Answer<CharacterId> {
        Box::pin(async move {
            let found = self.services.store.find_character(name).await?;
            let is_held =
                |id: &String| self.nodes().iter().any(|node| node.id == *id && node.id != self.id);
            let found = found.filter(|found| found.node.as_ref().is_some_and(is_held));
            Ok(found.ok_or(Refusal::NOT_ONLINE)?.id)
        })
    }

    fn tell(self: Arc<Self>, to: Option<Vec<CharacterId>>, frame: Vec<u8>) -> Answer<()> {
        Box::pin(async move {
            self.bus.broadcast("tell", &Tell { from: self.id.clone(), to, frame }).await
        })
    }

    fn publish(self: Arc<Self>, publication: Publication) -> Answer<()> {
        Box::pin(async move { self.bus.broadcast("topic", &(&self.id, publication)).await })
    }

    fn notify(self: Arc<Self>, notices: Notices) -> Answer<()> {
        Box::pin(async move { self.bus.broadcast("notices", &(&self.id, notices)).await })
    }

    fn chat_between(self: Arc<Self>, pair: [CharacterId; 2]) -> Answer<Vec<ChatLine>> {
        Box::pin(async move {
            let nodes = self.nodes();
            let others = nodes.iter().filter(|node| node.id != self.id);
            let asked =
                others.map(|node| self.bus.call::<Vec<_>>((&node.id, "chat"), &pair, CALL_TIMEOUT));
            Ok(join_all(asked).await.into_iter().flatten().flatten().collect())
        })
    }

    fn change_party(self: Arc<Self>, change: PartyChange) -> Answer<()> {
        Box::pin(async move { self.propose(change).await })
    }
}
