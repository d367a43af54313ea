//! The id of a body in one zone.

use core::cmp::Ordering;
use core::fmt;
use core::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

/// The generation of an id that names whoever has its number now.
const CURRENT: u32 = 0;

/// A body in one zone. It converts to and from the `entity_id` of the wire.
///
/// An id that the game gave out names one entity for good: once that is gone it finds nothing, and
/// differs from the id of whoever gets the same number. One made by `EntityId::from` names whoever
/// has the number when it is used, and equals every id of that number.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct EntityId {
    number: u32,
    generation: u32,
}

/// For the server's own crates.
#[doc(hidden)]
impl EntityId {
    pub fn number(self) -> u32 {
        self.number
    }

    pub fn index(self) -> usize {
        self.number as usize
    }

    pub fn to_bits(self) -> u64 {
        u64::from(self.generation) << 32 | u64::from(self.number)
    }

    pub fn from_bits(bits: u64) -> Self {
        Self { number: bits as u32, generation: (bits >> 32) as u32 }
    }

    /// The id of the next entity to have this number.
    #[must_use]
    pub fn successor(self) -> Self {
        Self { generation: self.generation.wrapping_add(1).max(CURRENT + 1), ..self }
    }
}

impl From<u32> for EntityId {
    fn from(number: u32) -> Self {
        Self { number, generation: CURRENT }
    }
}

impl From<EntityId> for u32 {
    fn from(id: EntityId) -> Self {
        id.number
    }
}

impl Ord for EntityId {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.number.cmp(&other.number).then_with(|| match (self.generation, other.generation) {
            (CURRENT, _) | (_, CURRENT) => Ordering::Equal,
            (own, theirs) => own.cmp(&theirs),
        })
    }
}

impl PartialOrd for EntityId {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for EntityId {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for EntityId {}

impl Hash for EntityId {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.number.hash(state);
    }
}

impl fmt::Debug for EntityId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("EntityId").field(&self.number).finish()
    }
}

impl fmt::Display for EntityId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.number.fmt(f)
    }
}
