//! The time of day, and a clock that nobody can set.

use std::sync::LazyLock;
use std::time::{Instant, SystemTime};

/// Tells the milliseconds since 1970, as every stored time is.
pub(crate) type WallClock = fn() -> u64;

pub(crate) fn now_ms() -> u64 {
    #[cfg(test)]
    if let Some(started) = VIRTUAL_START.get() {
        return 1_000_000_000_000 + started.elapsed().as_millis() as u64;
    }
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as u64)
}

/// Milliseconds since about this process's start, for lengths of time.
pub(crate) fn steady_ms() -> u64 {
    static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);
    #[cfg(test)]
    if is_virtual() {
        return now_ms();
    }
    1 + ORIGIN.elapsed().as_millis() as u64
}

#[cfg(test)]
thread_local!(static VIRTUAL_START: std::cell::Cell<Option<tokio::time::Instant>> = const { std::cell::Cell::new(None) });

#[cfg(test)]
pub(crate) fn is_virtual() -> bool {
    VIRTUAL_START.get().is_some()
}

/// From now on, this thread's time of day follows tokio's clock, which a test can pause.
#[cfg(test)]
pub(crate) fn follow_tokio() {
    VIRTUAL_START.set(Some(tokio::time::Instant::now()));
}
