//! What runs beside a layer's loop: logouts, handoffs, searches for paths, and the rules' outside work.

use zoneline_sim::{Answer, Migrant, PathSearch};
use zoneline_space::Waypoint;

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
    Answered(u64, Answer),
    /// A message to the other nodes has gone.
    Sent,
    Searched(PathSearch, Option<Vec<Waypoint>>),
}
