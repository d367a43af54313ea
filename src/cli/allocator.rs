//! Having glibc give large blocks back to the system.
//!
//! Once it has freed one, it would keep the next for the thread that asked. Reloads and long routes
//! run on many threads, so each would come to hold a map's worth of unused memory.

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "no safe crate calls mallopt")]
pub(super) fn give_back_large_blocks() {
    const LARGE_BYTES: libc::c_int = 1 << 20;
    // SAFETY: each call only sets a number, before the server has started any thread.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGE_BYTES);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 2 * LARGE_BYTES);
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub(super) fn give_back_large_blocks() {}
