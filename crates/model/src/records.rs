//! Text that a studio's rules store for the whole world, each under a key and with a revision.

use serde::{Deserialize, Serialize};

use crate::prelude::*;
use crate::{ErrorCode, Refusal, require};

const MAX_KEY_BYTES: usize = 200;
const MAX_VALUE_BYTES: usize = 65_535;
const MAX_IN_A_COMMIT: usize = 16;

/// What is stored under a key.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[non_exhaustive]
pub struct Record {
    /// `None` if nothing is.
    pub value: Option<String>,
    /// 0 for a new key, and one more for each write.
    pub revision: u64,
}

#[doc(hidden)]
impl Record {
    /// An empty text is none. Its row stays, so that a revision never comes back.
    pub fn stored(value: String, revision: u64) -> Self {
        Self { value: Some(value).filter(|value| !value.is_empty()), revision }
    }

    pub fn check_key(key: &str) -> Result<(), Refusal> {
        let fits = (1..=MAX_KEY_BYTES).contains(&key.len()) && !key.contains('\0');
        require(fits, ErrorCode::InvalidArgument, "a record's key has 1 to 200 bytes, and no NUL")
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct RecordWrite {
    pub key: String,
    pub value: String,
    /// The one that it replaces.
    pub revision: u64,
}

impl RecordWrite {
    pub fn check(writes: &[Self]) -> Result<(), Refusal> {
        let check = |holds, rule| require(holds, ErrorCode::InvalidArgument, rule);
        check(writes.len() <= MAX_IN_A_COMMIT, "one commit writes at most 16 records")?;
        for (index, Self { key, value, .. }) in writes.iter().enumerate() {
            Record::check_key(key)?;
            let fits = value.len() <= MAX_VALUE_BYTES && !value.contains('\0');
            check(fits, "a record has at most 65,535 bytes, and no NUL")?;
            check(
                writes[..index].iter().all(|other| other.key != *key),
                "a record is named twice",
            )?;
        }
        Ok(())
    }

    pub fn require_current(
        writes: &[Self],
        revision_of: impl Fn(&str) -> u64,
    ) -> Result<(), Refusal> {
        let are_current = writes.iter().all(|write| write.revision == revision_of(&write.key));
        require(are_current, ErrorCode::RevisionMismatch, "a record has changed since it was read")
    }
}
