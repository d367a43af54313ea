//! What runs beside a layer's loop: logouts, handoffs and searches for paths.

use zoneline_model::Vec2;
use zoneline_sim::{Migrant, PathSearch};

use super::trip::Cause;
use crate::process::{Returned, Seat};

/// The result of such a task.
pub(super) enum Finished {
    Done,
    /// A transfer has failed. The zone has kept the player's seat.
    PlayerReturned {
        returned: Returned,
        seat: Seat,
        cause: Cause,
    },
    NpcReturned(Migrant),
    Searched(PathSearch, Option<Vec<Vec2>>),
}
