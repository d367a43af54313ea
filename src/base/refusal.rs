//! The one error type that reaches players.

use std::borrow::Cow;

use zoneline_proto::{ErrorCode, SError};

/// Why a request was not carried out.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    pub(crate) code: ErrorCode,
    pub(crate) message: Cow<'static, str>,
}

impl Refusal {
    pub(crate) const BUSY: Self = Self::fixed(ErrorCode::Busy, "busy");
    pub(crate) const OUTCOME_UNKNOWN: Self =
        Self::fixed(ErrorCode::OutcomeUnknown, "outcome unknown");
    pub(crate) const INTERNAL: Self = Self::fixed(ErrorCode::Internal, "internal server error");
    pub(crate) const IDLE: Self = Self::fixed(ErrorCode::Idle, "the connection was idle too long");
    pub(crate) const SHUTTING_DOWN: Self =
        Self::fixed(ErrorCode::ShuttingDown, "the server is shutting down");
    pub(crate) const LOGGED_IN_ELSEWHERE: Self =
        Self::fixed(ErrorCode::LoggedInElsewhere, "a newer login took this character");
    pub(crate) const DISPLACED: Self =
        Self::fixed(ErrorCode::ShuttingDown, "this connection has lost the character");
    pub(crate) const LOGGED_OUT: Self = Self::fixed(ErrorCode::LoggedOut, "logged out");
    pub(crate) const RESUME_EXPIRED: Self =
        Self::fixed(ErrorCode::ResumeExpired, "the session is over; log in again");
    pub(crate) const NOT_ONLINE: Self =
        Self::fixed(ErrorCode::NotOnline, "nobody of that name is in the game");
    pub(crate) const NO_SUCH_ENTITY: Self = Self::fixed(ErrorCode::NoSuchEntity, "it is not here");
    pub(crate) const NO_SUCH_CHARACTER: Self =
        Self::fixed(ErrorCode::NoSuchCharacter, "no such character");

    pub(crate) const fn fixed(code: ErrorCode, message: &'static str) -> Self {
        Self { code, message: Cow::Borrowed(message) }
    }

    /// What programs act on.
    pub fn code(&self) -> ErrorCode {
        self.code
    }

    /// `ErrorCode::RefusedByRules` suits a refusal that no stock code describes.
    pub fn new(code: ErrorCode, message: impl Into<Cow<'static, str>>) -> Self {
        Self { code, message: message.into() }
    }

    pub(crate) fn to_wire(&self) -> SError {
        SError { code: self.code.into(), message: self.to_string(), ..SError::default() }
    }

    /// Whether closing a connection for this reason also ends its resume token.
    pub(crate) fn ends_the_session(&self) -> bool {
        matches!(self.code, ErrorCode::LoggedOut | ErrorCode::Kicked | ErrorCode::Banned)
    }

    /// Whether a session whose connection is closed for this reason can go on.
    pub(crate) fn allows_resume(&self) -> bool {
        matches!(self.code, ErrorCode::ShuttingDown | ErrorCode::Idle | ErrorCode::Redirected)
    }
}

/// Refuses with `code` unless `condition` holds.
pub(crate) fn require(
    condition: bool,
    code: ErrorCode,
    message: &'static str,
) -> Result<(), Refusal> {
    if condition { Ok(()) } else { Err(Refusal::fixed(code, message)) }
}

/// Lets a refusal travel between nodes, with serde kept off the public type.
#[derive(serde::Deserialize, serde::Serialize)]
pub(crate) struct Relayed(i32, String);

impl From<Refusal> for Relayed {
    fn from(refusal: Refusal) -> Self {
        Self(refusal.code.into(), refusal.message.into())
    }
}

impl From<Relayed> for Refusal {
    fn from(Relayed(code, message): Relayed) -> Self {
        Self::new(code.try_into().unwrap_or(ErrorCode::Internal), message)
    }
}
