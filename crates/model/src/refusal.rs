//! The one error type that reaches players.

use alloc::borrow::Cow;

use serde::{Deserialize, Serialize};
use zoneline_proto::{ErrorCode, SError};

use crate::prelude::*;

/// Why a request was not carried out.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    code: ErrorCode,
    message: Cow<'static, str>,
}

impl Refusal {
    /// What programs act on.
    pub fn code(&self) -> ErrorCode {
        self.code
    }

    /// `ErrorCode::RefusedByRules` suits a refusal that no stock code describes.
    pub fn new(code: ErrorCode, message: impl Into<Cow<'static, str>>) -> Self {
        Self { code, message: message.into() }
    }
}

/// For the server's own crates.
#[doc(hidden)]
impl Refusal {
    pub const BUSY: Self = Self::fixed(ErrorCode::Busy, "busy");
    pub const OUTCOME_UNKNOWN: Self = Self::fixed(ErrorCode::OutcomeUnknown, "outcome unknown");
    pub const INTERNAL: Self = Self::fixed(ErrorCode::Internal, "internal server error");
    pub const IDLE: Self = Self::fixed(ErrorCode::Idle, "the connection was idle too long");
    pub const SHUTTING_DOWN: Self =
        Self::fixed(ErrorCode::ShuttingDown, "the server is shutting down");
    pub const LOGGED_IN_ELSEWHERE: Self =
        Self::fixed(ErrorCode::LoggedInElsewhere, "a newer login took this character");
    pub const DISPLACED: Self =
        Self::fixed(ErrorCode::ShuttingDown, "this connection has lost the character");
    pub const BLOCKED: Self = Self::fixed(ErrorCode::Blocked, "that character has blocked you");
    pub const NO_GUILD: Self = Self::fixed(ErrorCode::NoGuild, "you are in no guild");
    pub const LOGGED_OUT: Self = Self::fixed(ErrorCode::LoggedOut, "logged out");
    pub const RESUME_EXPIRED: Self =
        Self::fixed(ErrorCode::ResumeExpired, "the session is over; log in again");
    pub const NOT_ONLINE: Self =
        Self::fixed(ErrorCode::NotOnline, "nobody of that name is in the game");
    pub const NO_SUCH_ENTITY: Self = Self::fixed(ErrorCode::NoSuchEntity, "it is not here");
    pub const NO_SUCH_CHARACTER: Self =
        Self::fixed(ErrorCode::NoSuchCharacter, "no such character");

    pub const fn fixed(code: ErrorCode, message: &'static str) -> Self {
        Self { code, message: Cow::Borrowed(message) }
    }

    /// The `code` and `message` of a reply that has both.
    pub fn to_fields(&self) -> (i32, String) {
        (self.code.into(), self.to_string())
    }

    pub fn to_wire(&self) -> SError {
        SError { code: self.code.into(), message: self.to_string(), ..SError::default() }
    }

    /// Whether closing a connection for this reason also ends its resume token.
    pub fn ends_the_session(&self) -> bool {
        matches!(self.code, ErrorCode::LoggedOut | ErrorCode::Kicked | ErrorCode::Banned)
    }

    /// Whether a session whose connection is closed for this reason can go on.
    pub fn allows_resume(&self) -> bool {
        matches!(self.code, ErrorCode::ShuttingDown | ErrorCode::Idle | ErrorCode::Redirected)
    }
}

/// Refuses with `code` unless `condition` holds.
pub fn require(condition: bool, code: ErrorCode, message: &'static str) -> Result<(), Refusal> {
    if condition { Ok(()) } else { Err(Refusal::fixed(code, message)) }
}

/// As its code and its message, which is how nodes of every release send it.
#[doc(hidden)]
impl Serialize for Refusal {
    fn serialize<S: serde::Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        (i32::from(self.code), &self.message).serialize(output)
    }
}

#[doc(hidden)]
impl<'de> Deserialize<'de> for Refusal {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let (code, message) = <(i32, String)>::deserialize(input)?;
        Ok(Self::new(code.try_into().unwrap_or(ErrorCode::Internal), message))
    }
}
