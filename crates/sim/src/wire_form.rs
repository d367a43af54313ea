//! Serializes a client's message as its opcode and its body.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use zoneline_proto::ClientMessage;

pub(crate) fn serialize<S: Serializer>(
    message: &ClientMessage,
    output: S,
) -> Result<S::Ok, S::Error> {
    (message.opcode(), message.encode_to_vec()).serialize(output)
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<ClientMessage, D::Error> {
    let (opcode, body) = <(u16, &[u8])>::deserialize(input)?;
    let message = ClientMessage::decode(opcode, body).map_err(D::Error::custom)?;
    message.ok_or_else(|| D::Error::custom("an unknown opcode"))
}

pub(crate) mod notice {
    use prost::Message;
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};
    use zoneline_model::prelude::*;
    use zoneline_proto::SNotice;

    pub(crate) fn serialize<S: Serializer>(notice: &SNotice, output: S) -> Result<S::Ok, S::Error> {
        output.serialize_bytes(&notice.encode_to_vec())
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<SNotice, D::Error> {
        SNotice::decode(&Vec::<u8>::deserialize(input)?[..]).map_err(D::Error::custom)
    }
}
