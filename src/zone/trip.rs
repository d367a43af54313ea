//! A transfer to another zone, as the zone that it starts from keeps track of it.

use tokio::sync::oneshot;
use tokio::time::Instant;
use zoneline_model::Refusal;
use zoneline_sim::Entrance;

pub(super) struct Trip {
    pub(super) entrance: Entrance,
    pub(super) cause: Cause,
    /// Set by the rules, for players who are to share a new instance.
    pub(super) together: Option<u64>,
    pub(super) asked_at: Instant,
}

impl Trip {
    pub(super) fn new(entrance: Entrance, cause: Cause) -> Self {
        Self { entrance, cause, together: None, asked_at: Instant::now() }
    }
}

/// Who is to hear how it went.
pub(super) enum Cause {
    /// The player, who walked into the portal to this zone.
    Portal(String),
    Operator(oneshot::Sender<Result<(), Refusal>>),
    /// Nobody: its layer closes, or it has been renamed.
    Server,
}
