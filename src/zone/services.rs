//! What every thread shares.

use std::sync::{Arc, Mutex, OnceLock, Weak};

use tokio::sync::{broadcast, watch};
use zoneline_content::Content;
use zoneline_model::Meter;

use super::{Layers, Metrics, Peers, Roster};
use crate::game::Setup;
use crate::net::Gate;
use crate::settings::{Config, Settings};
use crate::store::Store;

/// How many world chat messages a zone may be behind.
const SHOUT_BACKLOG: usize = 256;

pub(crate) struct Services {
    config: watch::Sender<Config>,
    pub(crate) store: Store,
    pub(crate) roster: Arc<Roster>,
    pub(crate) metrics: Metrics,
    pub(crate) layers: Layers,
    pub(crate) gate: Arc<Gate>,
    pub(crate) setup: Arc<Setup>,
    pub(super) shouts: broadcast::Sender<Arc<[u8]>>,
    pub(super) world_chat: Mutex<Meter>,
    peers: OnceLock<Weak<dyn Peers>>,
}

impl Services {
    pub(crate) fn new(config: Config, setup: Setup, store: Store) -> Self {
        Self {
            gate: Arc::default(),
            world_chat: Mutex::default(),
            config: watch::Sender::new(config),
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
        self.config.borrow().content.clone()
    }

    pub(crate) fn settings(&self) -> Arc<Settings> {
        self.config.borrow().settings.clone()
    }

    /// Gives every zone an edited world, and waits until those that are not stalled have it.
    pub(crate) async fn reload(self: &Arc<Self>, config: Config) {
        self.config.send_replace(config);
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
