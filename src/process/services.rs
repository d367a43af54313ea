//! What every thread shares.

use std::io;
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::thread::JoinHandle;

use tokio::sync::{broadcast, watch};
use zoneline_content::Content;
use zoneline_model::{GroundItem, Meter};
use zoneline_script::ScriptCost;
use zoneline_sim::NodeHooks;

use super::chat_log::ChatLog;
use super::handle::LayerHandle;
use super::instance_log::InstanceLog;
use super::layers::{Layers, NewLayer};
use super::login_queue::LoginQueue;
use super::metrics::Metrics;
use super::orders::KnownOrders;
use super::parties::Group;
use super::peers::Peers;
use super::roster::Roster;
use super::script_log::ScriptLog;
use crate::journal::Journal;
use crate::net::Gate;
use crate::settings::{Config, Settings};
use crate::setup::Setup;
use crate::store::Store;

/// How many world chat messages a zone may be behind.
const SHOUT_BACKLOG: usize = 256;

/// Sets a layer going, and returns its thread if it has one of its own.
pub(crate) type StartLayer =
    Box<dyn Fn(Arc<Services>, NewLayer) -> io::Result<Option<JoinHandle<()>>> + Send + Sync>;

pub(crate) struct Services {
    pub(crate) setup: Setup,
    pub(crate) store: Store,
    pub(crate) journal: Option<Journal>,
    pub(crate) roster: Arc<Roster>,
    pub(crate) login_queue: LoginQueue,
    pub(crate) metrics: Metrics,
    pub(crate) layers: Layers,
    pub(super) instances: InstanceLog,
    pub(crate) orders: KnownOrders,
    pub(crate) chat_log: ChatLog,
    pub(crate) script_log: ScriptLog,
    pub(super) node_hooks: Arc<tokio::sync::Mutex<NodeHooks>>,
    pub(crate) gate: Arc<Gate>,
    pub(crate) shouts: broadcast::Sender<Arc<[u8]>>,
    pub(super) world_chat: Mutex<Meter>,
    config: watch::Sender<Config>,
    peers: OnceLock<Weak<dyn Peers>>,
    start_layer: StartLayer,
}

impl Services {
    pub(crate) fn new(
        config: Config,
        setup: Setup,
        store: Store,
        journal: Option<Journal>,
        start_layer: StartLayer,
    ) -> Self {
        Self {
            script_log: ScriptLog::default(),
            node_hooks: Arc::new(setup.0.node_hooks().into()),
            setup,
            store,
            journal,
            roster: Arc::default(),
            login_queue: LoginQueue::default(),
            metrics: Metrics::default(),
            layers: Layers::default(),
            instances: InstanceLog::default(),
            orders: KnownOrders::default(),
            chat_log: ChatLog::default(),
            gate: Arc::default(),
            shouts: broadcast::Sender::new(SHOUT_BACKLOG),
            world_chat: Mutex::default(),
            config: watch::Sender::new(config),
            peers: OnceLock::new(),
            start_layer,
        }
    }

    /// The newest. Each layer has its own copy, which follows a moment later.
    pub(crate) fn config(&self) -> Config {
        self.config.borrow().clone()
    }

    pub(crate) fn content(&self) -> Arc<Content> {
        self.config.borrow().content.clone()
    }

    pub(crate) fn settings(&self) -> Arc<Settings> {
        self.config.borrow().settings.clone()
    }

    pub(super) fn replace_config(&self, config: Config) {
        self.journal.iter().for_each(|journal| journal.set_limit(&config.settings.journal));
        self.config.send_replace(config);
    }

    /// Whether the world has the zone, and no operator has closed it.
    pub(crate) fn is_wanted(&self, zone: &str) -> bool {
        self.content().zone_named(zone).is_some() && !self.layers.drained().contains_key(zone)
    }

    pub(crate) fn script_costs(&self) -> Vec<ScriptCost> {
        let content = self.content();
        self.setup.1.read(|script| content.scripts.get(script).is_some())
    }

    /// Call it before any player is let in.
    pub(crate) fn join_cluster(&self, peers: Weak<dyn Peers>) {
        self.roster.share_parties();
        let _ = self.peers.set(peers);
    }

    /// `None` outside a cluster.
    pub(crate) fn peers(&self) -> Option<Arc<dyn Peers>> {
        self.peers.get()?.upgrade()
    }

    /// Starts a layer, for the caller to list. `ground` is what lies in it.
    pub(super) fn open_layer(
        self: &Arc<Self>,
        zone: &str,
        layer: u32,
        owner: Option<Group>,
        key: Option<String>,
        ground: Vec<GroundItem>,
    ) -> io::Result<Arc<LayerHandle>> {
        let (handle, mailbox) = LayerHandle::new(zone.into(), layer, owner);
        let thread = (self.start_layer)(
            self.clone(),
            NewLayer { handle: handle.clone(), mailbox, key, ground },
        )?;
        self.layers.keep_thread(thread);
        Ok(handle)
    }
}
