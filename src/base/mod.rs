//! Ids, refusals, rates and geometry.

mod entity_map;
mod ids;
mod rate;
mod refusal;
mod shape;
mod terrain;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) use glam::Vec2;
pub(crate) use zoneline_proto::ErrorCode;

pub(crate) use entity_map::EntityMap;
pub use ids::EntityId;
pub(crate) use ids::{AccountId, CharacterId, ItemId, TemplateId, ZoneId};
pub(crate) use rate::{Meter, Rate};
pub use refusal::Refusal;
pub(crate) use refusal::{Relayed, require};
pub(crate) use shape::{Rect, Shape};
pub(crate) use terrain::Terrain;

/// A seeded generator whose sequence is the same on every platform.
pub(crate) type Rng = rand::rngs::Xoshiro256PlusPlus;

pub(crate) fn hex(bytes: &[u8]) -> String {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
}

/// What is stored in place of a token.
pub(crate) fn fingerprint(secret: &str) -> String {
    hex(&<sha2::Sha256 as sha2::Digest>::digest(secret))
}

/// A zone that panics must not take with it the tables that it shares.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
