//! What a WebSocket's close frame says.

use tokio_tungstenite::tungstenite::protocol::frame::coding::CloseCode;
use zoneline_model::ErrorCode;

use super::incoming::End;

/// RFC 6455 leaves the codes from here on to applications.
const FIRST_OWN_CODE: u16 = 4000;
const MAX_REASON_BYTES: usize = 123;

/// The code, and then the reason. `known` is the code for a cause that only the transport saw.
pub(super) fn payload(end: &End, known: Option<CloseCode>) -> Vec<u8> {
    let (code, mut reason) = match end {
        End::Refused(refusal) => (code_for(refusal.code()), refusal.to_string()),
        _ => (CloseCode::Normal, String::new()),
    };
    while reason.len() > MAX_REASON_BYTES {
        reason.pop();
    }
    [&u16::from(known.unwrap_or(code)).to_be_bytes(), reason.as_bytes()].concat()
}

/// The code that answers the payload of a client's close frame: its own, if that is valid.
pub(super) fn answer_to(payload: &[u8]) -> CloseCode {
    match payload {
        [] => CloseCode::Normal,
        [_, _, reason @ ..] if str::from_utf8(reason).is_err() => CloseCode::Invalid,
        &[high, low, ..] => Some(CloseCode::from(u16::from_be_bytes([high, low])))
            .filter(|code| code.is_allowed())
            .unwrap_or(CloseCode::Protocol),
        [_] => CloseCode::Protocol,
    }
}

fn code_for(cause: ErrorCode) -> CloseCode {
    match cause {
        ErrorCode::LoggedOut => CloseCode::Normal,
        ErrorCode::ShuttingDown => CloseCode::Away,
        ErrorCode::Malformed => CloseCode::Protocol,
        ErrorCode::BadFrameLength => CloseCode::Size,
        ErrorCode::Internal => CloseCode::Error,
        own => CloseCode::Library(FIRST_OWN_CODE + own as u16),
    }
}
