//! A table keyed by entity id. Ids are small and dense, so a lookup is an index.

use core::ops::{Index, IndexMut};

use serde::Serialize;

use crate::entity_id::EntityId;
use crate::prelude::*;

#[derive(Serialize)]
pub struct EntityMap<T> {
    slots: Vec<Option<(EntityId, T)>>,
    len: usize,
}

impl<T> Default for EntityMap<T> {
    fn default() -> Self {
        Self { slots: Vec::new(), len: 0 }
    }
}

impl<T> EntityMap<T> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// One more than the highest number that the table has held.
    pub fn id_limit(&self) -> usize {
        self.slots.len()
    }

    /// The entry that `id` names, with the id that names that entry alone.
    pub fn entry(&self, id: EntityId) -> Option<(EntityId, &T)> {
        let (holder, value) = self.slots.get(id.index())?.as_ref()?;
        (*holder == id).then_some((*holder, value))
    }

    pub fn contains(&self, id: EntityId) -> bool {
        self.entry(id).is_some()
    }

    pub fn get(&self, id: EntityId) -> Option<&T> {
        Some(self.entry(id)?.1)
    }

    pub fn get_mut(&mut self, id: EntityId) -> Option<&mut T> {
        let (holder, value) = self.slots.get_mut(id.index())?.as_mut()?;
        (*holder == id).then_some(value)
    }

    /// Replaces any earlier holder of the number.
    pub fn insert(&mut self, id: EntityId, value: T) {
        if self.slots.len() <= id.index() {
            self.slots.resize_with(id.index() + 1, || None);
        }
        self.len += usize::from(self.slots[id.index()].replace((id, value)).is_none());
    }

    pub fn remove(&mut self, id: EntityId) -> Option<T> {
        let (_, value) = self.slots.get_mut(id.index())?.take_if(|(holder, _)| *holder == id)?;
        self.len -= 1;
        Some(value)
    }

    /// A copy, so that the table can change while they are gone through.
    pub fn ids(&self) -> Vec<EntityId> {
        self.iter().map(|(id, _)| id).collect()
    }

    pub fn iter(&self) -> impl Iterator<Item = (EntityId, &T)> + Clone {
        self.slots.iter().filter_map(|slot| slot.as_ref().map(|(id, value)| (*id, value)))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (EntityId, &mut T)> {
        self.slots.iter_mut().filter_map(|slot| slot.as_mut().map(|(id, value)| (*id, value)))
    }
}

/// For an id that the caller knows to be present. One from a client goes through `get`.
impl<T> Index<EntityId> for EntityMap<T> {
    type Output = T;

    fn index(&self, id: EntityId) -> &T {
        self.get(id).expect("the entity is present")
    }
}

impl<T> IndexMut<EntityId> for EntityMap<T> {
    fn index_mut(&mut self, id: EntityId) -> &mut T {
        self.get_mut(id).expect("the entity is present")
    }
}
