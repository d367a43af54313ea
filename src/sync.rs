//! Locks that outlive a panic.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A zone that panics must not take with it the tables that it shares.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
