//! A zone as other threads see it: a mailbox, and a count of its places.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use tokio::sync::watch;

use super::handoff::{Parcel, Traveller};
use crate::base::{CharacterId, ErrorCode, Refusal};
use crate::content::ZoneTemplate;
use crate::game::{Entrance, Migrant};

/// Each player in the mail holds a seat. NPCs get no more than half of this further room.
pub(super) const SPARE_MAIL: usize = 64;

/// Whose instance a layer is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Group {
    Party(u64),
    Solo(CharacterId),
}

pub(super) enum Mail {
    Player(Parcel<Box<Traveller>>, Seat, Entrance),
    Npc(Parcel<Migrant>, Entrance),
    /// Lets a test stall the zone's thread, or make it panic.
    #[cfg(test)]
    Run(Box<dyn FnOnce() + Send>),
}

pub(crate) struct ZoneHandle {
    pub(crate) template: Arc<ZoneTemplate>,
    pub(crate) layer: u32,
    pub(super) owner: Option<Group>,
    pub(super) mailbox: flume::Sender<Mail>,
    pub(super) stopped: watch::Sender<bool>,
    seats_taken: AtomicU32,
}

/// One of a zone's `max_players` places, held from before the handoff until the player leaves.
pub(crate) struct Seat {
    pub(super) zone: Arc<ZoneHandle>,
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.zone.seats_taken.fetch_sub(1, Ordering::AcqRel);
    }
}

impl ZoneHandle {
    pub(super) fn new(
        template: Arc<ZoneTemplate>,
        layer: u32,
        owner: Option<Group>,
    ) -> (Arc<Self>, flume::Receiver<Mail>) {
        let (mailbox, mail) = flume::bounded(template.max_players as usize + SPARE_MAIL);
        (
            Arc::new(Self {
                template,
                layer,
                owner,
                mailbox,
                stopped: watch::Sender::new(false),
                seats_taken: AtomicU32::new(0),
            }),
            mail,
        )
    }

    pub(super) fn reserve(self: &Arc<Self>, spare_seats: u32) -> Result<Seat, Refusal> {
        if self.is_stopped() {
            return Err(Self::unavailable(&self.template));
        }
        let one_more =
            |taken| (taken < self.template.max_players + spare_seats).then_some(taken + 1);
        match self.seats_taken.fetch_update(Ordering::AcqRel, Ordering::Acquire, one_more) {
            Ok(_) => Ok(Seat { zone: self.clone() }),
            Err(_) => Err(Self::full(&self.template)),
        }
    }

    /// Mail that finds no room is dropped, which its sender notices.
    pub(super) fn post(&self, mail: Mail) {
        let _ = self.mailbox.try_send(mail);
    }

    pub(crate) fn seats_taken(&self) -> u32 {
        self.seats_taken.load(Ordering::Acquire)
    }

    /// The zone saves and disconnects its players, and its thread ends.
    pub(crate) fn stop(&self) {
        self.stopped.send_replace(true);
    }

    pub(crate) fn is_stopped(&self) -> bool {
        *self.stopped.borrow()
    }

    pub(super) fn full(zone: &ZoneTemplate) -> Refusal {
        Refusal::new(ErrorCode::ZoneFull, format!("{} is full", zone.name))
    }

    pub(super) fn unavailable(zone: &ZoneTemplate) -> Refusal {
        Refusal::new(ErrorCode::ZoneUnavailable, format!("{} is not available", zone.name))
    }

    #[cfg(test)]
    pub(crate) fn run_on_thread(&self, action: impl FnOnce() + Send + 'static) {
        assert!(self.mailbox.try_send(Mail::Run(Box::new(action))).is_ok());
    }

    #[cfg(test)]
    pub(crate) fn has_ended(&self) -> bool {
        self.mailbox.is_disconnected()
    }

    #[cfg(test)]
    pub(crate) fn unread_mail(&self) -> usize {
        self.mailbox.len()
    }
}
