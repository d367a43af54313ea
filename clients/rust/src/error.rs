//! How a call can fail.

use std::io;
use std::sync::Arc;

use zoneline_proto::{ErrorCode, SError};

/// Why a call failed, or the connection ended.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The server said no.
    #[error("{message}")]
    #[non_exhaustive]
    Refused {
        /// `Internal` also stands for a code that this client does not know.
        code: ErrorCode,
        /// For people.
        message: String,
    },
    /// No reply came in time. The request may still take effect.
    #[error("no reply in time")]
    Timeout,
    /// The connection dropped with this call under way, and it is not one that can be repeated.
    /// It may have taken effect. The client is resuming.
    #[error("the connection dropped before the reply")]
    Interrupted,
    /// A URL, an option or a message cannot be used. Nothing was sent.
    #[error("{0}")]
    Invalid(String),
    /// Too many calls or bytes are outstanding. Nothing was sent.
    #[error("too much is waiting to be sent or answered")]
    Overloaded,
    /// The connection ended, and the server gave no reason.
    #[error("the connection is closed")]
    Closed,
    /// The connection failed.
    #[error(transparent)]
    Io(Arc<io::Error>),
    /// The server broke the protocol.
    #[error("the server broke the protocol: {0}")]
    Protocol(String),
}

impl Error {
    /// The server's code, if it refused.
    pub fn code(&self) -> Option<ErrorCode> {
        match self {
            Self::Refused { code, .. } => Some(*code),
            _ => None,
        }
    }

    /// The inventory had changed, so the operation was refused. The mirror now has the new one.
    pub fn is_stale(&self) -> bool {
        self.code() == Some(ErrorCode::RevisionMismatch)
    }

    pub(crate) fn refused(code: i32, message: String) -> Self {
        Self::Refused { code: code.try_into().unwrap_or(ErrorCode::Internal), message }
    }
}

impl From<SError> for Error {
    fn from(error: SError) -> Self {
        Self::refused(error.code, error.message)
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Io(Arc::new(error))
    }
}
