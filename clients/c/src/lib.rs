//! The Zoneline client as a C library. `include/zoneline.h` is generated from this crate.
//!
//! Every function needs of its caller what C usually does: a client from `zl_new` that is not yet
//! freed, used by one thread at a time; strings that end in NUL; buffers as long as they are said
//! to be. A null pointer is refused.

#![allow(unsafe_code, reason = "this crate is the C boundary")]
#![allow(clippy::missing_safety_doc, reason = "one rule covers them all, and stands above")]

mod calls;
mod messages;
mod session;
mod types;
mod world;

use std::ffi::{CStr, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::time::Duration;

pub use calls::*;
pub use messages::*;
pub use types::*;
pub use world::*;

use session::Session;

/// One player's connection, and the thread that drives it.
pub struct ZlClient(Rc<Session>);

/// Null if the system has no thread to spare.
#[unsafe(no_mangle)]
pub extern "C" fn zl_new() -> *mut ZlClient {
    let session = catch_unwind(Session::start).ok().and_then(Result::ok);
    session
        .map_or(std::ptr::null_mut(), |session| Box::into_raw(Box::new(ZlClient(Rc::new(session)))))
}

/// Logs out. Each call that is still open gets its callback first, with `ZL_STATUS_CANCELLED`.
/// It waits up to half a second for the server, and may be called from a callback.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zl_free(client: *mut ZlClient) {
    // SAFETY: the caller gives up a pointer that came from `zl_new`.
    unsafe {
        if with(client, false, Session::close) {
            drop(Box::from_raw(client));
        }
    }
}

/// Call it once a frame. It runs the callbacks that are due, on this thread, and moves the poses
/// of `zl_entities` up to this moment. It never waits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zl_poll(client: *mut ZlClient) {
    // SAFETY: as the crate says.
    unsafe { with(client, (), Session::poll) }
}

/// How long later calls may take before they end with `ZL_STATUS_TIMEOUT`. It starts at 10,000.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zl_set_timeout(client: *mut ZlClient, milliseconds: u32) {
    // SAFETY: as the crate says.
    unsafe {
        with(client, (), |session| session.timeout.set(Duration::from_millis(milliseconds.into())))
    }
}

/// The number of the game's own build, for a world that asks for a lowest one. Set it before
/// `zl_connect`. It starts at 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zl_set_client_build(client: *mut ZlClient, build: u32) {
    // SAFETY: as the crate says.
    unsafe { with(client, (), |session| session.client_build.set(build)) }
}

/// Has `zl_poll` report pushes, and what happens to the connection. Null stops that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zl_on_event(
    client: *mut ZlClient,
    callback: ZlEventCallback,
    user: *mut c_void,
) {
    // SAFETY: as the crate says.
    unsafe { with(client, (), |session| session.listener.set((callback, user))) }
}

/// Gives `fallback` for a null client, and for a panic.
unsafe fn with<T>(client: *mut ZlClient, fallback: T, act: impl FnOnce(&Session) -> T) -> T {
    // SAFETY: the pointer is null or live. The clone outlives a `zl_free` from within a callback.
    let Some(session) = (unsafe { client.as_ref() }).map(|client| client.0.clone()) else {
        return fallback;
    };
    catch_unwind(AssertUnwindSafe(move || act(&session))).unwrap_or(fallback)
}

/// `None` for null, and for what is not UTF-8.
unsafe fn text(pointer: *const c_char) -> Option<String> {
    // SAFETY: the caller's string ends in NUL.
    (!pointer.is_null())
        .then(|| unsafe { CStr::from_ptr(pointer) })?
        .to_str()
        .ok()
        .map(String::from)
}
