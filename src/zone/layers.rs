//! The running copies of each zone: its first layer, the layers that open when it fills, and
//! instances. Each has a thread, which it gives back once it has stood empty for a while.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;

use dashmap::DashMap;
use serde::{Deserialize, Serialize};

use super::handle::Group;
use super::society::MAX_PARTY;
use super::supervisor::Supervision;
use super::{Seat, Services, ZoneHandle};
use crate::base::{CharacterId, Refusal};
use crate::items::GroundItem;

/// How far a search for a seat goes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub(crate) enum Willing {
    /// Only where the player's party is.
    JoinTheParty,
    JoinAnyone,
    OpenALayer,
}

/// A zone's entry is locked while a seat is taken and while a layer closes, so no layer can close
/// under a traveller.
#[derive(Default)]
pub(crate) struct Layers {
    running: DashMap<String, Vec<Arc<ZoneHandle>>>,
    /// The zones that an operator has closed, each with where its players go if that was said.
    drained: Mutex<BTreeMap<String, Option<String>>>,
    /// When an operator last changed that. In a cluster, the latest change wins.
    pub(crate) drained_at_ms: AtomicU64,
    threads: Mutex<Vec<JoinHandle<()>>>,
    last_number: AtomicU32,
    stopping: AtomicBool,
    pub(super) supervision: Supervision,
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
        self.drained.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Layers that open from now on have higher numbers.
    pub(crate) fn skip_past(&self, number: u32) {
        self.last_number.fetch_max(number, Ordering::Relaxed);
    }

    /// Stops every layer, opens no more, and returns their threads.
    pub(crate) fn stop(&self) -> Vec<JoinHandle<()>> {
        self.stopping.store(true, Ordering::SeqCst);
        self.all().iter().for_each(|handle| handle.stop());
        std::mem::take(&mut *self.threads.lock().unwrap_or_else(PoisonError::into_inner))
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

fn is_first(handle: &ZoneHandle) -> bool {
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

    /// Finds the player a seat in this process: with its party, or else where there is room, or
    /// else in a new layer.
    pub(crate) fn reserve(
        self: &Arc<Self>,
        zone: &str,
        player: CharacterId,
        willing: Willing,
    ) -> Result<Seat, Refusal> {
        let content = self.content();
        let template =
            content.zone_named(zone).filter(|_| !self.layers.drained().contains_key(zone));
        let template = content.zone(template.ok_or_else(|| ZoneHandle::unavailable(zone))?);
        let (group, with_party) = self.roster.company(player, zone);
        let owner = template.instanced.then_some(group);
        let peers = self.peers();
        let is_at_home = peers.as_ref().is_none_or(|peers| peers.is_home_of(zone));
        let is_draining = peers.is_some_and(|peers| peers.is_draining());
        let mut layers = self.layers.running.entry(zone.into()).or_default();
        // A first layer that is about to start again is worth waiting for.
        let is_missing = match is_at_home {
            true => !layers.iter().any(|handle| is_first(handle)),
            false => willing < Willing::OpenALayer && !layers.iter().any(|handle| handle.is_open()),
        };
        if is_missing && !template.instanced {
            return Err(ZoneHandle::unavailable(zone));
        }

        // Where layers could part a party, a full one still takes the rest of it.
        let spare_seats = if template.max_layers > 1 { MAX_PARTY as u32 - 1 } else { 0 };
        let open = || layers.iter().filter(|handle| !handle.is_closing());
        let joined = open()
            .filter(|handle| with_party.contains(&handle.layer))
            .map(|handle| handle.reserve(template.max_players + spare_seats));
        let others = open()
            .filter(|handle| handle.owner == owner && willing >= Willing::JoinAnyone)
            .map(|handle| handle.reserve(template.max_players));
        let mut attempt = Err(ZoneHandle::full(zone));
        for next in joined.chain(others) {
            attempt = next;
            if attempt.is_ok() {
                break;
            }
        }
        let has_own_instance = owner.is_some() && open().any(|handle| handle.owner == owner);
        let may_open = open().count() < template.max_layers as usize
            && template.max_players > 0
            && willing == Willing::OpenALayer
            && !is_draining
            && !has_own_instance;
        if attempt.is_err() && may_open && !self.layers.is_stopping() {
            let number =
                self.layers.last_number.fetch_add(1, Ordering::Relaxed).wrapping_add(1).max(1);
            let handle = self
                .open(zone, number, owner, Vec::new())
                .map_err(|_| ZoneHandle::unavailable(zone))?;
            attempt = handle.reserve(template.max_players);
            layers.push(handle);
        }
        attempt.inspect(|seat| self.roster.set_place(player, &seat.zone))
    }

    /// Where the players of `zone` can go if they cannot be in it, the best first.
    pub(crate) fn refuges_from(&self, zone: &str) -> Vec<String> {
        const MAX_REFUGES: usize = 4;
        let (content, drained) = (self.content(), self.layers.drained());
        let chosen = drained.get(zone).cloned().flatten().and_then(|to| content.zone_named(&to));
        let zones = chosen.into_iter().chain([content.start_zone]).map(|id| content.zone(id));
        let zones = zones.chain(content.zones.iter().filter(|other| !other.instanced));
        let mut refuges = Vec::new();
        for other in zones.map(|other| &other.name).filter(|&other| other != zone) {
            if refuges.len() < MAX_REFUGES
                && !drained.contains_key(other)
                && !refuges.contains(other)
            {
                refuges.push(other.clone());
            }
        }
        refuges
    }

    /// Whether the world has the zone, and no operator has closed it.
    pub(crate) fn is_wanted(&self, zone: &str) -> bool {
        self.content().zone_named(zone).is_some() && !self.layers.drained().contains_key(zone)
    }

    fn open(
        self: &Arc<Self>,
        zone: &str,
        layer: u32,
        owner: Option<Group>,
        ground: Vec<GroundItem>,
    ) -> std::io::Result<Arc<ZoneHandle>> {
        let (handle, mailbox) = ZoneHandle::new(zone.into(), layer, owner);
        let thread = super::spawn(self.clone(), handle.clone(), mailbox, ground)?;
        let mut threads = self.layers.threads.lock().unwrap_or_else(PoisonError::into_inner);
        threads.retain(|thread| !thread.is_finished());
        threads.push(thread);
        Ok(handle)
    }
}
