//! What every thread shares.

use std::sync::{Arc, OnceLock, Weak};

use tokio::sync::{Semaphore, broadcast, watch};

use super::{Layers, Metrics, Peers, Roster};
use crate::content::Content;
use crate::game::Setup;
use crate::store::Store;

/// How many world chat messages a zone may be behind.
const SHOUT_BACKLOG: usize = 256;

pub(crate) struct Services {
    content: watch::Sender<Arc<Content>>,
    pub(crate) store: Store,
    pub(crate) roster: Arc<Roster>,
    pub(crate) metrics: Metrics,
    pub(crate) layers: Layers,
    /// One for each connection that may be open.
    pub(crate) places: Arc<Semaphore>,
    max_connections: usize,
    pub(crate) setup: Arc<Setup>,
    pub(super) shouts: broadcast::Sender<Arc<[u8]>>,
    peers: OnceLock<Weak<dyn Peers>>,
}

impl Services {
    pub(crate) fn new(content: Arc<Content>, setup: Setup, store: Store) -> Self {
        let max_connections = content.settings.limits.connections as usize;
        Self {
            places: Arc::new(Semaphore::new(max_connections)),
            max_connections,
            content: watch::Sender::new(content),
            store,
            roster: Arc::default(),
            metrics: Metrics::default(),
            layers: Layers::default(),
            setup: Arc::new(setup),
            shouts: broadcast::Sender::new(SHOUT_BACKLOG),
            peers: OnceLock::new(),
        }
    }

    /// The newest. Each zone has its own copy, which follows a moment later.
    pub(crate) fn content(&self) -> Arc<Content> {
        self.content.borrow().clone()
    }

    pub(crate) fn connections(&self) -> usize {
        self.max_connections - self.places.available_permits()
    }

    /// Gives every zone an edited world, and waits until those that are not stalled have it.
    pub(crate) async fn reload(self: &Arc<Self>, content: Arc<Content>) {
        self.content.send_replace(content);
        // First, so that the players of a zone that is gone have somewhere to go.
        self.reconcile().await;
        let layers = self.layers.all();
        let reloads = layers.iter().map(|layer| layer.ask(super::Zone::reload));
        futures_util::future::join_all(reloads).await;
    }

    /// Call it before any player is let in.
    pub(crate) fn join_cluster(&self, peers: Weak<dyn Peers>) {
        self.roster.share_society();
        let _ = self.peers.set(peers);
    }

    /// `None` outside a cluster.
    pub(crate) fn peers(&self) -> Option<Arc<dyn Peers>> {
        self.peers.get()?.upgrade()
    }
}
