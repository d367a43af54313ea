//! Two nodes, with the calls between them in place of NATS. Who has which zone is the storm's to
//! say. Seats, tickets, evictions and fences are the server's own.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use rand::{RngExt, SeedableRng};
use tokio::time::{Instant, sleep};
use zoneline_model::{CharacterId, Notices, Refusal, Rng};
use zoneline_sim::Publication;

use crate::cluster::KeptSeats;
use crate::process::{
    Answer, Booking, Claimant, Member, PartyChange, Peers, Placement, RemoteSeat, Seat, SeatSearch,
    Services, seating,
};
use crate::store::support::reports::ChatLine;
use crate::sync::lock;

pub(super) struct Node {
    /// Its process, which is also its URL.
    index: usize,
    pub(super) id: String,
    services: Arc<Services>,
    pub(super) other: Mutex<Weak<Self>>,
    /// Both nodes may take a zone for their own.
    pub(super) homes: Mutex<BTreeSet<&'static str>>,
    pub(super) is_cut_off: AtomicBool,
    kept_seats: KeptSeats,
    rng: Mutex<Rng>,
}

impl Node {
    pub(super) fn join(index: usize, services: &Arc<Services>, seed: u64) -> Arc<Self> {
        let (other, homes, is_cut_off, kept_seats) = Default::default();
        let node = Arc::new(Self {
            index,
            id: format!("node{index}~{seed:x}"),
            services: services.clone(),
            other,
            homes,
            is_cut_off,
            kept_seats,
            rng: Rng::seed_from_u64(seed).into(),
        });
        services.join_cluster(Arc::downgrade(&node) as Weak<dyn Peers>);
        node
    }

    pub(super) async fn free_seats(self: Arc<Self>) {
        loop {
            sleep(Duration::from_secs(1)).await;
            if self.kept_seats.free_expired() {
                let _ = self.services.store.forget_no_shows(self.id.clone()).await;
            }
        }
    }

    /// One way of a call, which takes its time and is now and then lost.
    async fn reach_other(&self) -> Result<Arc<Self>, Refusal> {
        let (delay_ms, is_lost) = {
            let rng = &mut *lock(&self.rng);
            (rng.random_range(0..40), rng.random_ratio(1, 30))
        };
        sleep(Duration::from_millis(delay_ms)).await;
        let is_in_touch = |node: &Self| !node.is_cut_off.load(Ordering::Relaxed);
        let other = lock(&self.other).upgrade();
        other
            .filter(|other| is_in_touch(self) && is_in_touch(other) && !is_lost)
            .ok_or(Refusal::BUSY)
    }

    fn reserve(&self, zone: &str, player: &Member, booking: &Booking) -> Result<Seat, Refusal> {
        if !self.is_home_of(zone) {
            return Err(Refusal::BUSY);
        }
        seating::reserve(&self.services, zone, player, booking, SeatSearch::OpenALayer)
    }

    async fn keep_seat_abroad(
        &self,
        zone: &str,
        player: &Member,
        booking: &Booking,
    ) -> Result<RemoteSeat, Refusal> {
        let other = self.reach_other().await?;
        other.kept_seats.take(player.id);
        let expected = other.services.roster.expect(player);
        let seat = other.reserve(zone, player, booking)?;
        let patience = other.services.settings().cluster.ticket() + other.services.store.timeout;
        other.kept_seats.keep(player.id, seat, expected, Instant::now() + patience);
        let urls = [("tcp".into(), other.index.to_string())].into();
        let seat = RemoteSeat { node: other.id.clone(), urls };
        drop(other);
        self.reach_other().await.map(|_| seat)
    }
}

/// The clients neither chat nor form parties, and ask for what a notice would tell them.
fn unused<T: Send + 'static>() -> Answer<T> {
    Box::pin(async { Err(Refusal::BUSY) })
}

impl Peers for Node {
    fn node(&self) -> String {
        self.id.clone()
    }

    fn is_home_of(&self, zone: &str) -> bool {
        lock(&self.homes).contains(zone)
    }

    fn is_draining(&self) -> bool {
        false
    }

    fn is_replaced(&self) -> bool {
        false
    }

    fn endpoints(&self, _: &str) -> Vec<String> {
        Vec::new()
    }

    fn players_elsewhere(&self) -> BTreeMap<String, u32> {
        lock(&self.other).upgrade().iter().map(|other| (other.id.clone(), 0)).collect()
    }

    fn take_kept_seat(&self, id: CharacterId) -> Option<Seat> {
        self.kept_seats.take(id)
    }

    fn place(self: Arc<Self>, zone: String, player: Member, booking: Booking) -> Answer<Placement> {
        Box::pin(async move {
            match self.is_home_of(&zone) {
                true => self.reserve(&zone, &player, &booking).map(Placement::Here),
                false => {
                    self.keep_seat_abroad(&zone, &player, &booking).await.map(Placement::Abroad)
                }
            }
        })
    }

    fn evict(self: Arc<Self>, node: String, player: Member, claimant: Claimant) -> Answer<()> {
        Box::pin(async move {
            let other = self.reach_other().await?;
            let Services { roster, store, .. } = &*other.services;
            if other.id == node {
                other.kept_seats.take(player.id);
                if roster.is_present(player.id) {
                    roster.claim(&player, claimant, store.timeout).await;
                }
            }
            Ok(())
        })
    }

    fn find(self: Arc<Self>, _: String) -> Answer<CharacterId> {
        unused()
    }

    fn tell(self: Arc<Self>, _: Option<Vec<CharacterId>>, _: Vec<u8>) -> Answer<()> {
        unused()
    }

    fn publish(self: Arc<Self>, _: Publication) -> Answer<()> {
        unused()
    }

    fn notify(self: Arc<Self>, _: Notices) -> Answer<()> {
        unused()
    }

    fn chat_between(self: Arc<Self>, _: [CharacterId; 2]) -> Answer<Vec<ChatLine>> {
        unused()
    }

    fn change_party(self: Arc<Self>, _: PartyChange) -> Answer<()> {
        unused()
    }
}
