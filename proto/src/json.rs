//! The JSON form of a frame: `{"type": "C_LoginReq", "id": 1, "body": {...}}`, with the body in the
//! canonical protobuf JSON mapping.

use std::sync::LazyLock;

use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage, MessageDescriptor};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::frame::{self, Frame};
use crate::{ErrorCode, Kind};

pub(crate) static SCHEMAS: LazyLock<DescriptorPool> = LazyLock::new(|| {
    let compiled = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
    DescriptorPool::decode(compiled.as_slice()).expect("the build script compiled them")
});

/// Why a text is not a frame.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct BadJson {
    /// The text's `id`, or 0 if that cannot be read.
    pub request_id: u32,
    /// `UnknownOpcode` or `Malformed`.
    pub code: ErrorCode,
    /// For people.
    pub message: String,
}

/// Appends the frame that `text` stands for to `out`. A missing `id` is 0, and a missing `body` empty.
pub fn to_frame(text: &str, out: &mut Vec<u8>) -> Result<(), BadJson> {
    let malformed =
        |request_id, message| BadJson { request_id, code: ErrorCode::Malformed, message };
    let mut envelope: Map<String, Value> = serde_json::from_str(text)
        .map_err(|error| malformed(0, format!("a text message is a JSON object: {error}")))?;
    let request_id = match envelope.remove("id") {
        None | Some(Value::Null) => 0,
        Some(id) => serde_json::from_value(id)
            .map_err(|_| malformed(0, format!("`id` is a whole number from 0 to {}", u32::MAX)))?,
    };
    let Some(Value::String(name)) = envelope.remove("type") else {
        return Err(malformed(request_id, "`type` names a message, such as C_LoginReq".into()));
    };
    let Some((kind, schema)) = Kind::named(&name).and_then(with_schema) else {
        let message = format!("unknown message type {name:.64}");
        return Err(BadJson { request_id, code: ErrorCode::UnknownOpcode, message });
    };
    let body = envelope.remove("body").filter(|body| !body.is_null());
    let body = DynamicMessage::deserialize(schema, body.unwrap_or_else(|| Map::new().into()))
        .map_err(|error| malformed(request_id, format!("{name}: {:.200}", error.to_string())))?;
    frame::encode_with(out, kind.opcode, request_id, |out| {
        body.encode(out).expect("a Vec grows to fit");
    });
    Ok(())
}

/// `None` if the opcode is unknown, or the body does not decode.
pub fn from_frame(frame: Frame<'_>) -> Option<String> {
    #[derive(Serialize)]
    struct Envelope {
        r#type: &'static str,
        id: u32,
        body: DynamicMessage,
    }
    let (kind, schema) = Kind::of(frame.opcode).and_then(with_schema)?;
    let body = DynamicMessage::decode(schema, frame.body).ok()?;
    serde_json::to_string(&Envelope { r#type: kind.name, id: frame.request_id, body }).ok()
}

fn with_schema(kind: Kind) -> Option<(Kind, MessageDescriptor)> {
    Some((kind, SCHEMAS.get_message_by_name(&format!("zoneline.{}", kind.name))?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{CInventoryUseReq, SEnterGameRes};

    #[test]
    fn both_spellings_of_a_field_and_of_a_long_number_are_read() {
        let text = r#"{"type": "C_InventoryUseReq", "id": 7, "body": {"clientRequestId": "AQI=",
            "expected_revision": 3, "itemInstanceId": "9007199254740993", "slotIndex": null}}"#;
        let mut bytes = Vec::new();
        to_frame(text, &mut bytes).unwrap();
        let request = CInventoryUseReq {
            client_request_id: vec![1, 2],
            expected_revision: 3,
            item_instance_id: 9_007_199_254_740_993,
            ..CInventoryUseReq::default()
        };
        assert_eq!(bytes, frame::to_bytes(7, &request));
    }

    #[test]
    fn a_frame_is_written_in_the_canonical_mapping() {
        let reply =
            SEnterGameRes { character_id: 5, code: ErrorCode::Busy.into(), ..Default::default() };
        let bytes = frame::to_bytes(2, &reply);
        assert_eq!(
            from_frame(Frame::parse(&bytes, 100).unwrap().unwrap()).unwrap(),
            r#"{"type":"S_EnterGameRes","id":2,"body":{"characterId":"5","code":"ERROR_CODE_BUSY"}}"#
        );
    }

    #[test]
    fn a_refusal_keeps_the_request_id_if_there_is_one() {
        for (text, request_id, code) in [
            ("[1]", 0, ErrorCode::Malformed),
            (r#"{"id": -1, "type": "C_PingReq"}"#, 0, ErrorCode::Malformed),
            (r#"{"id": 4}"#, 4, ErrorCode::Malformed),
            (r#"{"id": 4, "type": "C_Nothing"}"#, 4, ErrorCode::UnknownOpcode),
            (
                r#"{"id": 4, "type": "C_LoginReq", "body": {"acount": "a"}}"#,
                4,
                ErrorCode::Malformed,
            ),
        ] {
            let refusal = to_frame(text, &mut Vec::new()).unwrap_err();
            assert_eq!((refusal.request_id, refusal.code), (request_id, code), "{text}");
        }
    }
}
