//! The Zoneline wire protocol: messages, frames and motion evaluation.
//!
//! The messages are generated from the `.proto` files beside this crate: `C_LoginReq` becomes
//! [`CLoginReq`]. They gain fields over time, so build them with `..Default::default()`.

pub mod frame;
mod motion;

#[allow(missing_docs, clippy::large_enum_variant)]
mod generated {
    use crate::{Framed, Operation, Request};

    include!(concat!(env!("OUT_DIR"), "/zoneline.rs"));
    include!(concat!(env!("OUT_DIR"), "/opcodes.rs"));
}

pub use generated::*;

/// The value of `C_LoginReq.protocol_version`.
pub const PROTOCOL_VERSION: u32 = 1;

/// A message that travels in a frame of its own.
pub trait Framed: prost::Message + Default + 'static {
    /// Names the message in a frame's header.
    const OPCODE: u16;
}

/// A client's message that gets exactly one reply.
pub trait Request: Framed {
    /// What answers it, unless `S_Error` does.
    type Reply: Framed;
}

/// A request that changes an inventory exactly once.
pub trait Operation: Request {
    /// Its `client_request_id` and `expected_revision`.
    fn stamp_mut(&mut self) -> (&mut Vec<u8>, &mut u64);
}
