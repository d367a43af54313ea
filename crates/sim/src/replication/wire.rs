//! Writing `S_WorldUpdate` piece by piece. Protobuf lets a message's fields be joined end to end.

use prost::encoding::{self, WireType};
use zoneline_model::prelude::*;

/// `S_MotionUpdate` has the same number for its motions.
pub(super) mod field {
    pub(crate) const TICK: u32 = 1;
    pub(crate) const INPUT_ACK: u32 = 2;
    pub(crate) const APPEARED: u32 = 3;
    pub(crate) const REMOVED: u32 = 4;
    pub(crate) const MOTIONS: u32 = 5;
    pub(crate) const TURNED_IDS: u32 = 6;
    pub(crate) const TURNED_HEADINGS: u32 = 7;
    pub(crate) const HEALTHS: u32 = 8;
    pub(crate) const PROPERTIES: u32 = 9;
    pub(crate) const STATUSES: u32 = 10;
    pub(crate) const BLOWS: u32 = 11;

    /// Of `Blows`: its targets, sources and amounts.
    pub(crate) const BLOW_LISTS: [u32; 3] = [1, 2, 3];
    pub(crate) const BLOW_SPELL: u32 = 4;
    pub(crate) const BLOW_CRITICAL: u32 = 5;
}

/// Moves an encoded message, or the values of a packed field, to `out`.
pub(super) fn append_delimited(field: u32, bytes: &mut Vec<u8>, out: &mut Vec<u8>) {
    if !bytes.is_empty() {
        encoding::encode_key(field, WireType::LengthDelimited, out);
        encoding::encode_varint(bytes.len() as u64, out);
        out.append(bytes);
    }
}
