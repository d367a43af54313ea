//! Whole messages, for all that the fixed structs leave out.

use std::ffi::c_char;

use prost::Message;
use serde_json::Value;
use zoneline_client::Mirror;
use zoneline_proto::{Framed, SCharacterSheet, SInventorySnapshot, SParty, STrade, SZoneEntered};

use crate::world::{copy, copy_text};
use crate::{ZlClient, ZlMessage, text, with};

/// As `zl_property`, for a field of a reply or a push, by its path in the JSON body, such as
/// `listings/0/price`. A list or a message comes as JSON. A field that is 0 or empty gives "".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zl_field(
    message: *const ZlMessage,
    path: *const c_char,
    value: *mut c_char,
    capacity: usize,
) -> usize {
    let find = |(json, path): (String, String)| {
        let frame: Value = serde_json::from_str(&json).ok()?;
        let field = frame.pointer(&format!("/body/{path}"))?;
        Some(field.as_str().map_or_else(|| field.to_string(), String::from))
    };
    // SAFETY: as the crate says, and the message is one that a callback has been lent.
    unsafe {
        let json = message.as_ref().and_then(|message| text(message.json));
        copy_text(json.zip(text(path)).and_then(find), value, capacity)
    }
}

/// Writes up to `capacity` bytes of an `Entity` of world.proto, with its status and all its
/// properties. Returns its length, which may be more, and is 0 if it is not in view.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zl_entity_message(
    client: *mut ZlClient,
    entity_id: u32,
    body: *mut u8,
    capacity: usize,
) -> usize {
    let encode = |mirror: &Mirror| mirror.entity(entity_id).map(Message::encode_to_vec);
    // SAFETY: as the crate says.
    unsafe { copy_encoded(client, encode, body, capacity) }
}

/// As `zl_entity_message`, for the present `S_ZoneEntered`, `S_InventorySnapshot`,
/// `S_CharacterSheet`, `S_Party` or `S_Trade`, by its opcode. Returns 0 if there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn zl_mirrored_message(
    client: *mut ZlClient,
    opcode: u16,
    body: *mut u8,
    capacity: usize,
) -> usize {
    let encode = |mirror: &Mirror| match opcode {
        SZoneEntered::OPCODE => Some(mirror.zone().encode_to_vec()),
        SInventorySnapshot::OPCODE => Some(mirror.inventory().encode_to_vec()),
        SCharacterSheet::OPCODE => Some(mirror.sheet().encode_to_vec()),
        SParty::OPCODE => Some(mirror.party().encode_to_vec()),
        STrade::OPCODE => mirror.trade().map(Message::encode_to_vec),
        _ => None,
    };
    // SAFETY: as the crate says.
    unsafe { copy_encoded(client, encode, body, capacity) }
}

unsafe fn copy_encoded(
    client: *mut ZlClient,
    encode: impl FnOnce(&Mirror) -> Option<Vec<u8>>,
    body: *mut u8,
    capacity: usize,
) -> usize {
    // SAFETY: as the crate says.
    unsafe {
        let encoded = with(client, None, |session| session.client().ok()?.mirror(encode));
        copy(encoded.unwrap_or_default(), body, capacity)
    }
}
