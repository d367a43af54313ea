//! Ids, refusals and geometry.

mod entity_map;
mod ids;
mod refusal;
mod shape;
mod terrain;

pub(crate) use glam::Vec2;
pub(crate) use zoneline_proto::ErrorCode;

pub(crate) use entity_map::EntityMap;
pub use ids::EntityId;
pub(crate) use ids::{AccountId, CharacterId, ItemId, TemplateId, ZoneId};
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

/// A secret that nobody can guess.
pub(crate) fn random_secret() -> String {
    hex(&rand::random::<[u8; 32]>())
}
