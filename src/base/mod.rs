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
pub(crate) use refusal::require;
pub(crate) use shape::{Rect, Shape};
pub(crate) use terrain::Terrain;

/// A seeded generator whose sequence is the same on every platform.
pub(crate) type Rng = rand::rngs::Xoshiro256PlusPlus;
