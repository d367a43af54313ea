//! How a thread that serves sockets shares its time out.

use std::time::Duration;

/// Of one player. Then the others get their turn.
pub(super) const FRAMES_A_TURN: usize = 32;
/// Writes are most of a tick, so they go in slices, and requests are answered in between.
pub(super) const WRITES_A_TURN: usize = 128;
/// How many players to bring into the cache at a time.
pub(super) const WARM_GROUP: usize = 16;
/// Being woken costs more than reading an input. So a thread that had this many turns in its last
/// tick lets input gather for a moment, and reads it in one go.
pub(super) const BUSY_TURNS: usize = 24;
pub(super) const GATHER_FOR: Duration = Duration::from_millis(10);
