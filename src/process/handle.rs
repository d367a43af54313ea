//! A layer as other threads see it: a mailbox, a count of its places, and its readings.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use tokio::sync::{oneshot, watch};
use zoneline_model::{AccountId, ErrorCode, Refusal};
use zoneline_sim::{Entrance, Migrant, Publication};

use super::handoff::Parcel;
use super::map_snapshot::MapSnapshot;
use super::metrics::Readings;
use super::parties::Group;
use super::tenants::{Tenant, Tenants};
use super::topics::{Delivery, TopicInbox};
use super::traveller::Traveller;
use crate::sync::lock;

/// Each player in the mail holds a seat, so this is the most that `max_players` allows, and a few more.
const MAILBOX: usize = 100_100;
/// Mail that can wait, such as an NPC, is not sent to a zone that has more than this unread.
const CROWDED_MAILBOX: usize = 32;
const ANSWER_TIMEOUT: Duration = Duration::from_secs(2);

pub(crate) enum Mail {
    Player(Parcel<Box<Traveller>>, Seat, Entrance),
    Npc(Parcel<Migrant>, Entrance),
    /// Take the newest world, and then drop this.
    Reload(oneshot::Sender<()>),
    Map(oneshot::Sender<MapSnapshot>),
    EndpointsChanged,
    /// Something waits among its publications.
    Published,
    /// Move the players elsewhere.
    Close,
    #[cfg(test)]
    Run(Box<dyn FnOnce() + Send>),
}

pub(crate) struct LayerHandle {
    pub(crate) name: String,
    pub(crate) layer: u32,
    pub(crate) owner: Option<Group>,
    /// Unlike `layer`, no other run or node has it.
    pub(crate) instance: u64,
    pub(crate) readings: Arc<Readings>,
    mailbox: flume::Sender<Mail>,
    stopped: watch::Sender<bool>,
    closing: AtomicBool,
    seats_taken: AtomicU32,
    /// Only an instance has any.
    tenants: Mutex<Tenants>,
    topics: Mutex<TopicInbox>,
}

/// One of a zone's `max_players` places, held from before the handoff until the player leaves.
pub(crate) struct Seat {
    pub(crate) zone: Arc<LayerHandle>,
    tenant: Option<Tenant>,
}

impl Seat {
    /// A second one for its holder, who is to leave the layer and enter it anew.
    pub(crate) fn again(&self) -> Result<Self, Refusal> {
        self.zone.seat(self.tenant, u32::MAX)
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.tenant.inspect(|&tenant| self.zone.tenants().remove(tenant));
        self.zone.seats_taken.fetch_sub(1, Ordering::AcqRel);
    }
}

impl LayerHandle {
    pub(super) fn new(
        name: String,
        layer: u32,
        owner: Option<Group>,
    ) -> (Arc<Self>, flume::Receiver<Mail>) {
        let (mailbox, mail) = flume::bounded(MAILBOX);
        let handle = Self {
            name,
            layer,
            owner,
            instance: rand::random::<u64>() >> 11,
            readings: Arc::default(),
            mailbox,
            stopped: watch::Sender::new(false),
            closing: AtomicBool::new(false),
            seats_taken: AtomicU32::new(0),
            tenants: Mutex::default(),
            topics: Mutex::default(),
        };
        (Arc::new(handle), mail)
    }

    pub(super) fn reserve(self: &Arc<Self>, player: Tenant, seats: u32) -> Result<Seat, Refusal> {
        self.seat(self.owner.map(|_| player), seats)
    }

    fn seat(self: &Arc<Self>, tenant: Option<Tenant>, seats: u32) -> Result<Seat, Refusal> {
        if !self.is_open() {
            return Err(Self::unavailable(&self.name));
        }
        let one_more = |taken| (taken < seats).then_some(taken + 1);
        let taken = self.seats_taken.fetch_update(Ordering::AcqRel, Ordering::Acquire, one_more);
        taken.map_err(|_| Self::full(&self.name))?;
        tenant.inspect(|&tenant| self.tenants().add(tenant));
        Ok(Seat { zone: self.clone(), tenant })
    }

    pub(super) fn tenants(&self) -> MutexGuard<'_, Tenants> {
        lock(&self.tenants)
    }

    /// The accounts for which this counts as one of their instances.
    pub(crate) fn holders(&self) -> Vec<AccountId> {
        self.tenants().holders()
    }

    /// Mail that finds no room is dropped, which its sender notices.
    pub(super) fn post(&self, mail: Mail) {
        let _ = self.mailbox.try_send(mail);
    }

    /// Returns once the layer has the newest world, has ended, or seems stalled.
    pub(super) async fn reload(&self) {
        let (sender, done) = oneshot::channel();
        self.post(Mail::Reload(sender));
        let _ = tokio::time::timeout(ANSWER_TIMEOUT, done).await;
    }

    pub(crate) async fn map(&self) -> Result<MapSnapshot, Refusal> {
        let (sender, answer) = oneshot::channel();
        self.has_room_for_mail().then(move || self.post(Mail::Map(sender)));
        let answer = tokio::time::timeout(ANSWER_TIMEOUT, answer).await;
        answer.ok().and_then(Result::ok).ok_or_else(|| Self::unavailable(&self.name))
    }

    pub(crate) fn subscribe(&self, topic: String) {
        lock(&self.topics).subscribe(topic);
    }

    /// Returns false if the layer wanted it, and is too far behind.
    pub(super) fn offer(&self, publication: &Publication) -> bool {
        let delivery = lock(&self.topics).deliver(publication);
        if matches!(delivery, Delivery::First) {
            self.post(Mail::Published);
        }
        !matches!(delivery, Delivery::Lost)
    }

    pub(crate) fn take_publications(&self) -> Vec<Publication> {
        lock(&self.topics).take()
    }

    /// Tells its players where they can resume, now that nodes have come or gone.
    pub(crate) fn tell_of_endpoints(&self) {
        self.post(Mail::EndpointsChanged);
    }

    pub(super) fn has_room_for_mail(&self) -> bool {
        self.unread_mail() < CROWDED_MAILBOX
    }

    pub(crate) fn unread_mail(&self) -> usize {
        self.mailbox.len()
    }

    pub(crate) fn seats_taken(&self) -> u32 {
        self.seats_taken.load(Ordering::Acquire)
    }

    /// The zone saves and disconnects its players, and its thread ends.
    /// Such as `zone-town`, and `zone-town-2` for a further layer.
    pub(crate) fn thread_name(&self, job: &str) -> String {
        match self.layer {
            0 => format!("{job}-{}", self.name),
            layer => format!("{job}-{}-{layer}", self.name),
        }
    }

    pub(crate) fn stop(&self) {
        self.stopped.send_replace(true);
    }

    pub(crate) async fn stopped(&self) {
        let _ = self.stopped.subscribe().wait_for(|&stopped| stopped).await;
    }

    pub(crate) fn is_stopped(&self) -> bool {
        *self.stopped.borrow()
    }

    /// The zone lets nobody in, moves its players elsewhere, and then ends.
    pub(super) fn close(&self) {
        if !self.closing.swap(true, Ordering::AcqRel) {
            self.post(Mail::Close);
        }
    }

    pub(crate) fn is_closing(&self) -> bool {
        self.closing.load(Ordering::Acquire)
    }

    pub(crate) fn is_open(&self) -> bool {
        !self.is_stopped() && !self.is_closing()
    }

    pub(crate) fn full(zone: &str) -> Refusal {
        Refusal::new(ErrorCode::ZoneFull, format!("{zone} is full"))
    }

    pub(crate) fn unavailable(zone: &str) -> Refusal {
        Refusal::new(ErrorCode::ZoneUnavailable, format!("{zone} is not available"))
    }

    #[cfg(test)]
    pub(crate) fn run_on_thread(&self, action: impl FnOnce() + Send + 'static) {
        self.post(Mail::Run(Box::new(action)));
    }

    #[cfg(test)]
    pub(crate) fn has_ended(&self) -> bool {
        self.mailbox.is_disconnected()
    }
}
