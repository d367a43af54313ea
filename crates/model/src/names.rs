//! What players may call themselves, and write to each other.

use crate::prelude::*;
use crate::{ErrorCode, Refusal, require};

/// The form in which a name is looked up.
pub fn key(name: &str) -> String {
    name.to_lowercase()
}

/// Whether an account, or a stored character, could have this name.
pub fn require_possible(name: &str) -> Result<(), Refusal> {
    let is_valid =
        (3..=20).contains(&name.chars().count()) && name.chars().all(char::is_alphanumeric);
    require(is_valid, ErrorCode::InvalidName, "a name needs 3 to 20 letters and digits")
}

/// The name as it is stored and shown, if a character may be given it.
pub fn for_character(name: &str) -> Result<String, Refusal> {
    require_possible(name).map(|()| name.into())
}

/// For all text that one person writes and others read.
pub fn require_plain_text(text: &str) -> Result<(), Refusal> {
    let is_plain = (1..=500).contains(&text.chars().count()) && !text.chars().any(char::is_control);
    let rule = "a message has 1 to 500 characters, and no control characters";
    require(is_plain, ErrorCode::InvalidArgument, rule)
}
