//! What reading a connection gives: a message, or its end.

use zoneline_model::{ErrorCode, Refusal};
use zoneline_proto::frame::Frame;
use zoneline_proto::{
    CLagEchoInput, CMotionAckInput, CMoveToInput, CSteerInput, ClientMessage, Framed,
};

/// The opcodes that get no reply.
pub(super) const INPUTS: [u16; 4] =
    [CSteerInput::OPCODE, CMoveToInput::OPCODE, CMotionAckInput::OPCODE, CLagEchoInput::OPCODE];

/// A frame's request id, and its message unless that cannot be understood.
pub(crate) type Incoming = (u32, Result<ClientMessage, Refusal>);

/// Why a connection ends.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum End {
    #[error("closed by the client")]
    Closed,
    #[error("connection lost")]
    Lost,
    #[error("the client stopped reading")]
    Backlog,
    #[error(transparent)]
    Refused(#[from] Refusal),
}

pub(super) fn decode(Frame { opcode, request_id, body }: Frame<'_>) -> Incoming {
    let message = match ClientMessage::decode(opcode, body) {
        Ok(Some(message)) => Ok(message),
        Ok(None) => {
            Err(Refusal::new(ErrorCode::UnknownOpcode, format!("unknown opcode {opcode:#06x}")))
        }
        Err(error) => Err(Refusal::new(ErrorCode::Malformed, error.to_string())),
    };
    (request_id, message)
}
