//! The running copies of each zone: its first layer, the layers that open when it fills, and
//! instances. Each has a thread, which it gives back once it has stood empty for a while.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;

use dashmap::DashMap;

use super::handle::Group;
use super::society::MAX_PARTY;
use super::{Claim, Seat, Services, ZoneHandle};
use crate::base::{Refusal, ZoneId};
use crate::items::GroundItem;

/// A zone's entry is locked while a seat is taken and while a layer closes, so no layer can close
/// under a traveller.
#[derive(Default)]
pub(crate) struct Layers {
    running: DashMap<ZoneId, Vec<Arc<ZoneHandle>>>,
    threads: Mutex<Vec<JoinHandle<()>>>,
    last_number: AtomicU32,
    stopping: AtomicBool,
}

impl Layers {
    pub(crate) fn all(&self) -> Vec<Arc<ZoneHandle>> {
        self.running.iter().flat_map(|layers| layers.clone()).collect()
    }

    /// Layer 0, which an instanced zone does not have.
    pub(crate) fn first(&self, zone: ZoneId) -> Option<Arc<ZoneHandle>> {
        self.running.get(&zone)?.iter().find(|handle| handle.layer == 0).cloned()
    }

    /// Stops every layer, opens no more, and returns their threads.
    pub(crate) fn stop(&self) -> Vec<JoinHandle<()>> {
        self.stopping.store(true, Ordering::SeqCst);
        self.all().iter().for_each(|handle| handle.stop());
        std::mem::take(&mut *self.threads.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Takes a further layer off the list, unless someone is on the way to it.
    pub(super) fn retire(&self, handle: &Arc<ZoneHandle>) -> bool {
        let mut layers = self.running.entry(handle.template.id).or_default();
        let may_go = handle.layer != 0 && (handle.seats_taken() == 0 || handle.is_stopped());
        layers.retain(|other| !(may_go && Arc::ptr_eq(other, handle)));
        may_go
    }
}

impl Services {
    /// Starts a zone's layer 0, which runs until the server stops. `ground` is what lies in it.
    pub(crate) fn open_zone(
        self: &Arc<Self>,
        zone: ZoneId,
        ground: Vec<GroundItem>,
    ) -> std::io::Result<()> {
        let handle = self.open(zone, 0, None, ground)?;
        self.layers.running.entry(zone).or_default().push(handle);
        Ok(())
    }

    /// Finds the player a seat: with its party, or else where there is room, or else in a new layer.
    pub(crate) fn reserve(self: &Arc<Self>, zone: ZoneId, claim: &Claim) -> Result<Seat, Refusal> {
        let template = self.content.zone(zone);
        let (group, with_party) = self.roster.company(claim, zone);
        let owner = template.instanced.then_some(group);
        let mut layers = self.layers.running.entry(zone).or_default();

        // Where layers could part a party, a full one still takes the rest of it.
        let spare_seats = if template.max_layers > 1 { MAX_PARTY as u32 - 1 } else { 0 };
        let joined = layers
            .iter()
            .filter(|handle| with_party.contains(&handle.layer))
            .map(|handle| handle.reserve(spare_seats));
        let others =
            layers.iter().filter(|handle| handle.owner == owner).map(|handle| handle.reserve(0));
        let mut attempt = Err(ZoneHandle::full(template));
        for next in joined.chain(others) {
            attempt = next;
            if attempt.is_ok() {
                break;
            }
        }
        let has_own_instance = owner.is_some() && layers.iter().any(|handle| handle.owner == owner);
        let may_open = layers.len() < template.max_layers as usize
            && template.max_players > 0
            && !has_own_instance;
        if attempt.is_err() && may_open && !self.layers.stopping.load(Ordering::SeqCst) {
            let number =
                self.layers.last_number.fetch_add(1, Ordering::Relaxed).wrapping_add(1).max(1);
            let handle = self
                .open(zone, number, owner, Vec::new())
                .map_err(|_| ZoneHandle::unavailable(template))?;
            attempt = handle.reserve(0);
            layers.push(handle);
        }
        attempt.inspect(|seat| claim.set_place(zone, seat.zone.layer))
    }

    fn open(
        self: &Arc<Self>,
        zone: ZoneId,
        layer: u32,
        owner: Option<Group>,
        ground: Vec<GroundItem>,
    ) -> std::io::Result<Arc<ZoneHandle>> {
        let (handle, mailbox) = ZoneHandle::new(self.content.zone(zone).clone(), layer, owner);
        let thread = super::spawn(self.clone(), handle.clone(), mailbox, ground)?;
        let mut threads = self.layers.threads.lock().unwrap_or_else(PoisonError::into_inner);
        threads.retain(|thread| !thread.is_finished());
        threads.push(thread);
        Ok(handle)
    }
}
