//! The running copies of each zone: its first layer, the layers that open when it fills, and
//! instances. Each has a thread, which it gives back once it has stood empty for a while.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::JoinHandle;

use dashmap::DashMap;
use zoneline_model::GroundItem;

use super::handle::{LayerHandle, Mail};
use super::restarts::Restarts;
use crate::sync::lock;

/// A layer that has a handle, and has yet to run.
pub(crate) struct NewLayer {
    pub(crate) handle: Arc<LayerHandle>,
    pub(crate) mailbox: flume::Receiver<Mail>,
    /// Of an instance that the rules have given one.
    pub(crate) key: Option<String>,
    /// What lies in it.
    pub(crate) ground: Vec<GroundItem>,
}

/// A zone's entry is locked while a seat is taken and while a layer closes, so no layer can close
/// under a traveller.
#[derive(Default)]
pub(crate) struct Layers {
    pub(super) running: DashMap<String, Vec<Arc<LayerHandle>>>,
    /// The zones that an operator has closed, each with where its players go if that was said.
    drained: Mutex<BTreeMap<String, Option<String>>>,
    threads: Mutex<Vec<JoinHandle<()>>>,
    last_number: AtomicU32,
    stopping: AtomicBool,
    pub(crate) restarts: Restarts,
    /// Held while the running layers are brought in line with the wanted ones.
    pub(super) reconciling: tokio::sync::Mutex<()>,
}

impl Layers {
    /// In the order of the zones' names, so that a seed of the simulation repeats.
    pub(crate) fn all(&self) -> Vec<Arc<LayerHandle>> {
        let mut all: Vec<_> = self.running.iter().flat_map(|layers| layers.clone()).collect();
        all.sort_by(|one, other| one.name.cmp(&other.name));
        all
    }

    /// Layer 0, which an instanced zone does not have.
    pub(crate) fn first(&self, zone: &str) -> Option<Arc<LayerHandle>> {
        self.running.get(zone)?.iter().find(|handle| is_first(handle)).cloned()
    }

    /// Changes take effect with `supervisor::reconcile`.
    pub(crate) fn drained(&self) -> MutexGuard<'_, BTreeMap<String, Option<String>>> {
        lock(&self.drained)
    }

    /// Layers that open from now on have higher numbers.
    pub(crate) fn skip_past(&self, number: u32) {
        self.last_number.fetch_max(number, Ordering::Relaxed);
    }

    pub(super) fn next_number(&self) -> u32 {
        self.last_number.fetch_add(1, Ordering::Relaxed).wrapping_add(1).max(1)
    }

    /// Stops every layer, opens no more, and returns their threads.
    pub(crate) fn stop(&self) -> Vec<JoinHandle<()>> {
        self.stopping.store(true, Ordering::SeqCst);
        self.all().iter().for_each(|handle| handle.stop());
        std::mem::take(&mut *lock(&self.threads))
    }

    pub(super) fn keep_thread(&self, thread: Option<JoinHandle<()>>) {
        let mut threads = lock(&self.threads);
        threads.retain(|thread| !thread.is_finished());
        threads.extend(thread);
    }

    pub(super) fn is_stopping(&self) -> bool {
        self.stopping.load(Ordering::SeqCst)
    }

    /// Takes a layer off the list, unless someone is on the way to it.
    pub(crate) fn retire(&self, handle: &Arc<LayerHandle>) -> bool {
        let mut may_go = true;
        self.running.remove_if_mut(&handle.name, |_, layers| {
            may_go = handle.seats_taken() == 0 || handle.is_stopped();
            layers.retain(|other| !(may_go && Arc::ptr_eq(other, handle)));
            layers.is_empty()
        });
        may_go
    }
}

pub(super) fn is_first(handle: &LayerHandle) -> bool {
    handle.layer == 0 && !handle.is_closing()
}
