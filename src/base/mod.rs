//! Ids, refusals and geometry.

mod entity_map;
mod ids;
mod refusal;
mod shape;
mod terrain;

pub(crate) use glam::Vec2;
pub(crate) use zoneline_proto::ErrorCode;

pub(crate) use entity_map::EntityMap;
pub(crate) use ids::{AccountId, CharacterId, EntityId, ItemId, TemplateId, ZoneId};
pub(crate) use refusal::{Refusal, require};
pub(crate) use shape::{Rect, Shape};
pub(crate) use terrain::Terrain;

/// A seeded generator whose sequence is the same on every platform.
pub(crate) type Rng = rand::rngs::Xoshiro256PlusPlus;
