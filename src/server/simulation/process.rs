//! One server process, whose threads are tasks.

use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::pin::pin;
use std::rc::Rc;
use std::sync::{Arc, Once};
use std::task::{Poll, ready};

use tokio::io::DuplexStream;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};
use zoneline_model::CharacterId;
use zoneline_test_support::JWT_SECRET;

use super::Run;
use super::cluster::Node;
use super::toll::Watcher;
use super::world::CHARACTERS;
use crate::net::{Connection, Stream, Wire};
use crate::process::{LayerHandle, NewLayer, Services, StartLayer, supervisor};
use crate::server::accounts::Accounts;
use crate::server::lobby::Lobby;
use crate::server::passwords::Passwords;
use crate::server::sweeper;
use crate::server::tokens::Tokens;
use crate::setup::Setup;
use crate::store::{Store, simulated};
use crate::zone::live;

/// A layer, and until when its thread gets no turn.
type Layer = (Arc<LayerHandle>, Rc<Cell<Instant>>);

pub(super) struct Process {
    /// Set in a cluster.
    pub(super) node: Option<Arc<Node>>,
    accounts: Arc<Accounts>,
    stopping: watch::Sender<bool>,
    tasks: RefCell<JoinSet<()>>,
    layers: RefCell<Vec<Layer>>,
}

impl Process {
    pub(super) fn start(run: &Rc<Run>, index: usize) -> Rc<Self> {
        let (store, store_work) =
            simulated::open(&run.database, &run.config, run.seed(), run.removed);
        let (opener, new_layers) = flume::bounded(64);
        // Layers are tasks of the simulation's one thread.
        let start_layer: StartLayer = Box::new(move |_, layer| {
            opener.send(layer).map(|()| None).map_err(|_| std::io::ErrorKind::BrokenPipe.into())
        });
        let setup = Setup::new(Watcher(run.toll.clone()));
        let services = Arc::new(Services::new(run.config.clone(), setup, store, None, start_layer));
        let node = run.is_a_cluster.then(|| Node::join(index, &services, run.seed()));
        let jwt = &run.config.settings.accounts.jwt;
        let accounts = Accounts {
            services: services.clone(),
            passwords: Passwords::new(1, Default::default()).unwrap(),
            tokens: Tokens::new(jwt, Some(JWT_SECRET), ".".as_ref()).unwrap(),
            resume_salt: "salt".into(),
        };
        let (stopping, tasks, layers) = Default::default();
        let process = Rc::new(Self { node, accounts: Arc::new(accounts), stopping, tasks, layers });
        process.spawn(store_work);
        process.node.iter().for_each(|node| process.spawn(node.clone().free_seats()));
        process.spawn(sweeper::sweep(services.clone()));
        process.spawn(supervisor::supervise(services));
        let (host, run) = (process.clone(), run.clone());
        process.spawn(async move {
            while let Ok(layer) = new_layers.recv_async().await {
                host.run_layer(layer, run.seed());
            }
        });
        process
    }

    pub(super) fn connect(&self) -> DuplexStream {
        let (client, server) = tokio::io::duplex(1 << 16);
        let limits = self.accounts.services.settings().limits;
        let connection = Connection::new(Wire::Stream(Stream::Memory(server)), limits, None);
        let deadline = Instant::now() + limits.time_to_log_in();
        self.spawn(
            Lobby::new(connection, self.accounts.clone(), self.stopping.subscribe(), deadline)
                .run(),
        );
        client
    }

    pub(super) fn store(&self) -> Store {
        self.accounts.services.store.clone()
    }

    /// Nothing of it runs again.
    pub(super) fn crash(&self) {
        self.tasks.take();
    }

    pub(super) fn panic_a_zone(&self, run: &Run) {
        if let Some((layer, _)) = self.some_layer(run) {
            // This way round the hook, which counts the panics that are not meant.
            layer.run_on_thread(|| std::panic::resume_unwind(Box::new(())));
        }
    }

    pub(super) fn stall_a_zone(&self, run: &Run) {
        if let Some((_, stalled_until)) = self.some_layer(run) {
            stalled_until.set(Instant::now() + run.up_to_ms(4000));
        }
    }

    /// What it still holds for players who have all left long ago.
    pub(super) fn leftovers(&self) -> Vec<String> {
        let (layers, roster) = (self.layers.borrow(), &self.accounts.services.roster);
        let seats = layers.iter().filter(|(layer, _)| layer.seats_taken() > 0);
        let seats =
            seats.map(|(layer, _)| format!("a seat of {} was never given back", layer.name));
        let present = (1..=CHARACTERS as u64).filter(|&id| roster.is_present(CharacterId(id)));
        seats.chain(present.map(|id| format!("character {id} never left the roster"))).collect()
    }

    fn spawn(&self, task: impl Future<Output = ()> + 'static) {
        self.tasks.borrow_mut().spawn_local(task);
    }

    fn some_layer(&self, run: &Run) -> Option<Layer> {
        let layers = self.layers.borrow();
        let running: Vec<_> = layers.iter().filter(|(layer, _)| !layer.is_stopped()).collect();
        (!running.is_empty()).then(|| running[run.pick(running.len())].clone())
    }

    fn run_layer(&self, layer: NewLayer, seed: u64) {
        let stalled_until = Rc::new(Cell::new(Instant::now()));
        self.layers.borrow_mut().push((layer.handle.clone(), stalled_until.clone()));
        let life = live(self.accounts.services.clone(), layer, seed);
        self.spawn(async move {
            let (mut life, mut stall) = (pin!(life), pin!(sleep_until(Instant::now())));
            poll_fn(|context| -> Poll<()> {
                if stalled_until.get() > Instant::now() {
                    stall.as_mut().reset(stalled_until.get());
                    ready!(stall.as_mut().poll(context));
                }
                life.as_mut().poll(context)
            })
            .await;
        });
    }
}

/// The server survives many panics, so they are collected. Returns what takes this thread's.
pub(super) fn watch_for_panics() -> impl FnOnce() -> Vec<String> {
    static HOOK: Once = Once::new();
    thread_local!(static PANICS: RefCell<Vec<String>> = RefCell::default());
    HOOK.call_once(|| {
        let usual = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            PANICS.with_borrow_mut(|panics| panics.push(panic.to_string()));
            usual(panic);
        }));
    });
    || PANICS.take()
}
