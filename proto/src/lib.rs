//! The Zoneline wire protocol: messages, frames and motion evaluation.
//!
//! The messages are generated from the `.proto` files beside this crate: `C_LoginReq` becomes
//! [`CLoginReq`]. They gain fields over time, so build them with `..Default::default()`.

pub mod frame;
#[cfg(feature = "json")]
pub mod json;
mod motion;
#[cfg(all(test, feature = "json"))]
mod released;

#[allow(missing_docs, clippy::large_enum_variant)]
mod generated {
    use crate::sealed::Sealed;
    use crate::{Framed, Kind, Operation, Request};

    include!(concat!(env!("OUT_DIR"), "/zoneline.rs"));
    include!(concat!(env!("OUT_DIR"), "/opcodes.rs"));
}

mod sealed {
    pub trait Sealed {}
}

pub use generated::*;
/// The version that the messages are built on, for its `Message` trait.
pub use prost;

/// The value of `C_LoginReq.protocol_version`.
pub const PROTOCOL_VERSION: u32 = 1;

/// The application protocol that a QUIC client asks for.
pub const QUIC_ALPN: &[u8] = b"zoneline";

/// A message that travels in a frame of its own.
pub trait Framed: sealed::Sealed + prost::Message + Default + 'static {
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
    #[doc(hidden)]
    fn stamp_mut(&mut self) -> (&mut Vec<u8>, &mut u64);
}

/// What the schemas say of a message, for code that meets it only at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Kind {
    /// Names the message in a frame's header.
    pub opcode: u16,
    /// As in the `.proto` files, such as `C_LoginReq`.
    pub name: &'static str,
    /// It gets a reply.
    pub is_request: bool,
    /// It is an [`Operation`].
    pub is_operation: bool,
    /// Sending it twice does no harm.
    pub is_repeatable: bool,
}

impl Kind {
    /// The message with this opcode.
    pub fn of(opcode: u16) -> Option<Self> {
        KINDS.binary_search_by_key(&opcode, |kind| kind.opcode).ok().map(|index| KINDS[index])
    }

    /// The message with this name.
    pub fn named(name: &str) -> Option<Self> {
        KINDS.iter().find(|kind| kind.name == name).copied()
    }
}
