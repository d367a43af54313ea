//! What operators and support staff keep in the database, and look up in it.

pub(crate) mod action_log;
mod erasure;
mod export;
pub(crate) mod grants;
pub(crate) mod holdings;
mod identity;
mod json;
pub(crate) mod logins;
pub(crate) mod orders;
pub(crate) mod records;
pub(crate) mod reports;
mod scrubber;
pub(crate) mod trades;

pub(crate) use scrubber::ERASED;
