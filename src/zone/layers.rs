//! The running copies of each zone: its first layer, the layers that open when it fills, and
//! instances. Each has a thread, which it gives back once it has stood empty for a while.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::JoinHandle;

use dashmap::DashMap;
use zoneline_model::GroundItem;

use super::handle::Group;
use super::supervisor::Supervision;
use super::{NewLayer, Services, ZoneHandle};
use crate::sync::lock;

/// A zone's entry is locked while a seat is taken and while a layer closes, so no layer can close
/// under a traveller.
#[derive(Default)]
pub(crate) struct Layers {
    pub(super) running: DashMap<String, Vec<Arc<ZoneHandle>>>,
    /// The zones that an operator has closed, each with where its players go if that was said.
    drained: Mutex<BTreeMap<String, Option<String>>>,
    /// When an operator last changed that. In a cluster, the latest change wins.
    pub(crate) drained_at_ms: AtomicU64,
    threads: Mutex<Vec<JoinHandle<()>>>,
    last_number: AtomicU32,
    stopping: AtomicBool,
    pub(super) supervision: Supervision,
    /// The simulation runs layers as tasks of its one thread.
    #[cfg(test)]
    pub(crate) unthreaded: std::sync::OnceLock<flume::Sender<NewLayer>>,
}

impl Layers {
    pub(crate) fn all(&self) -> Vec<Arc<ZoneHandle>> {
        self.running.iter().flat_map(|layers| layers.clone()).collect()
    }

    /// Layer 0, which an instanced zone does not have.
    pub(crate) fn first(&self, zone: &str) -> Option<Arc<ZoneHandle>> {
        self.running.get(zone)?.iter().find(|handle| is_first(handle)).cloned()
    }

    /// Changes take effect with [`Services::reconcile`].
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

    pub(super) fn is_stopping(&self) -> bool {
        self.stopping.load(Ordering::SeqCst)
    }

    /// Takes a layer off the list, unless someone is on the way to it.
    pub(super) fn retire(&self, handle: &Arc<ZoneHandle>) -> bool {
        let mut may_go = true;
        self.running.remove_if_mut(&handle.name, |_, layers| {
            may_go = handle.seats_taken() == 0 || handle.is_stopped();
            layers.retain(|other| !(may_go && Arc::ptr_eq(other, handle)));
            layers.is_empty()
        });
        may_go
    }
}

pub(super) fn is_first(handle: &ZoneHandle) -> bool {
    handle.layer == 0 && !handle.is_closing()
}

impl Services {
    /// Starts a zone's layer 0, which stays open while it is empty. `ground` is what lies in it.
    pub(super) fn open_first_layer(
        self: &Arc<Self>,
        zone: &str,
        ground: Vec<GroundItem>,
    ) -> std::io::Result<()> {
        let mut layers = self.layers.running.entry(zone.into()).or_default();
        if !self.layers.is_stopping() {
            layers.insert(0, self.open(zone, 0, None, ground)?);
        }
        Ok(())
    }

    /// Whether the world has the zone, and no operator has closed it.
    pub(crate) fn is_wanted(&self, zone: &str) -> bool {
        self.content().zone_named(zone).is_some() && !self.layers.drained().contains_key(zone)
    }

    pub(super) fn open(
        self: &Arc<Self>,
        zone: &str,
        layer: u32,
        owner: Option<Group>,
        ground: Vec<GroundItem>,
    ) -> std::io::Result<Arc<ZoneHandle>> {
        let (handle, mailbox) = ZoneHandle::new(zone.into(), layer, owner);
        let new = NewLayer { services: self.clone(), handle: handle.clone(), mailbox, ground };
        #[cfg(test)]
        if let Some(simulation) = self.layers.unthreaded.get() {
            return simulation
                .send(new)
                .map(|()| handle)
                .map_err(|_| std::io::ErrorKind::BrokenPipe.into());
        }
        let thread = new.spawn()?;
        let mut threads = lock(&self.layers.threads);
        threads.retain(|thread| !thread.is_finished());
        threads.push(thread);
        Ok(handle)
    }
}
