//! Overload, taken gently: far entities are brought up to date once a second, and near ones stay exact.

/// The share of the view radius within which everything stays exact.
pub(super) const NEAR: f32 = 1.0 / 3.0;
/// How many seconds of its budget a client may use at once, as on entering a crowd.
const BURST_SECONDS: i64 = 2;

/// What a view's update may leave for later.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relief {
    None,
    /// The client is past its bytes. Others' blows may take this many as frames of their own.
    Bytes {
        for_blows: usize,
    },
    /// The zone is past its time.
    Time,
}

impl Relief {
    pub(super) fn bytes_for_blows(self) -> Option<usize> {
        let Self::Bytes { for_blows } = self else { return None };
        Some(for_blows)
    }
}

/// A client's byte budget, as a bucket that fills with each tick.
#[derive(Default)]
pub struct ByteBudget {
    /// How far the bucket is from full.
    used_bytes: i64,
    is_spent: bool,
}

impl ByteBudget {
    /// Call once a tick, with the size of the last update. Relief lasts until half is back.
    pub fn spend(&mut self, bytes: usize, bytes_a_second: u32, tick_hz: u32) {
        let bucket = i64::from(bytes_a_second) * BURST_SECONDS;
        let refill = i64::from(bytes_a_second / tick_hz);
        self.used_bytes = (self.used_bytes + bytes as i64 - refill).clamp(0, 2 * bucket);
        self.is_spent = self.used_bytes > if self.is_spent { bucket / 2 } else { bucket };
    }

    pub fn relief(&self, is_overloaded: bool, bytes_a_second: u32, tick_hz: u32) -> Relief {
        match (self.is_spent, is_overloaded) {
            (true, _) => Relief::Bytes { for_blows: (bytes_a_second / tick_hz / 4) as usize },
            (false, true) => Relief::Time,
            (false, false) => Relief::None,
        }
    }

    pub fn is_spent(&self) -> bool {
        self.is_spent
    }
}
