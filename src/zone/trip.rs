//! A transfer to another zone, as the zone that it starts from keeps track of it.

use tokio::sync::oneshot;
use tokio::time::Instant;
use zoneline_model::Refusal;
use zoneline_proto::ArrivalCause;
use zoneline_sim::Entrance;

use crate::process::Booking;

pub(super) struct Trip {
    pub(super) entrance: Entrance,
    pub(super) cause: Cause,
    pub(super) booking: Booking,
    pub(super) asked_at: Instant,
}

impl Trip {
    pub(super) fn new(entrance: Entrance, cause: Cause) -> Self {
        Self { entrance, cause, booking: Booking::Sent, asked_at: Instant::now() }
    }
}

/// Who is to hear how it went.
pub(super) enum Cause {
    /// The player, who walked into the portal to this zone.
    Portal(String),
    Operator(oneshot::Sender<Result<(), Refusal>>),
    /// Nobody. The client hears this when it arrives.
    Server(ArrivalCause),
}

impl Cause {
    pub(super) fn on_arrival(&self) -> ArrivalCause {
        match self {
            Self::Portal(_) => ArrivalCause::Unspecified,
            Self::Operator(_) => ArrivalCause::Operator,
            Self::Server(cause) => *cause,
        }
    }
}
