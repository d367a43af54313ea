//! Seats that wait for players who are on the way from other nodes.

use std::collections::HashMap;
use std::sync::Mutex;

use tokio::time::Instant;
use zoneline_model::CharacterId;

use crate::process::{Expected, Seat};
use crate::sync::lock;

#[derive(Default)]
pub(crate) struct KeptSeats(Mutex<HashMap<CharacterId, KeptSeat>>);

struct KeptSeat {
    seat: Seat,
    until: Instant,
    _expected: Expected,
}

impl KeptSeats {
    pub(crate) fn keep(&self, id: CharacterId, seat: Seat, expected: Expected, until: Instant) {
        lock(&self.0).insert(id, KeptSeat { seat, until, _expected: expected });
    }

    pub(crate) fn take(&self, id: CharacterId) -> Option<Seat> {
        let kept = lock(&self.0).remove(&id);
        kept.map(|kept| kept.seat)
    }

    /// Returns whether there were any.
    pub(crate) fn free_expired(&self) -> bool {
        let expired: Vec<_> =
            lock(&self.0).extract_if(|_, kept| kept.until <= Instant::now()).collect();
        !expired.is_empty()
    }
}
