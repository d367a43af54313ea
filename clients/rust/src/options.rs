//! How to connect.

use std::time::Duration;

/// Settings for [`Client::connect_with`](crate::Client::connect_with).
#[derive(Clone, Debug)]
pub struct Options {
    pub(crate) resume_for: Duration,
    pub(crate) roots_pem: Option<Vec<u8>>,
    pub(crate) client_build: u32,
    pub(crate) packed_blows: bool,
}

impl Default for Options {
    fn default() -> Self {
        let resume_for = Duration::from_secs(120);
        Self { resume_for, roots_pem: None, client_build: 0, packed_blows: true }
    }
}

impl Options {
    /// How long to try to resume after a dropped connection: two minutes, unless set. With zero,
    /// the session ends with its connection.
    #[must_use]
    pub fn resume_for(self, resume_for: Duration) -> Self {
        Self { resume_for, ..self }
    }

    /// The number of the game's own build, for a world that asks for a lowest one. It goes with
    /// each login and resume, and is 0 unless set.
    #[must_use]
    pub fn client_build(self, client_build: u32) -> Self {
        Self { client_build, ..self }
    }

    /// For load tests: asks for no form on the wire that release 1 lacks.
    #[doc(hidden)]
    #[must_use]
    pub fn released_forms(self) -> Self {
        Self { packed_blows: false, ..self }
    }

    /// Trusts these PEM certificates, in place of those that the operating system trusts.
    #[must_use]
    pub fn trust(self, roots_pem: impl Into<Vec<u8>>) -> Self {
        Self { roots_pem: Some(roots_pem.into()), ..self }
    }
}
