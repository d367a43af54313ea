//! A table keyed by entity id. Ids are small and dense, so a lookup is an index.

use core::ops::{Index, IndexMut};

use crate::EntityId;
use crate::prelude::*;

pub struct EntityMap<T> {
    slots: Vec<Option<T>>,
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

    /// One more than the highest id that the table has held.
    pub fn id_limit(&self) -> usize {
        self.slots.len()
    }

    pub fn get(&self, id: EntityId) -> Option<&T> {
        self.slots.get(id.index())?.as_ref()
    }

    pub fn get_mut(&mut self, id: EntityId) -> Option<&mut T> {
        self.slots.get_mut(id.index())?.as_mut()
    }

    pub fn insert(&mut self, id: EntityId, value: T) {
        if self.slots.len() <= id.index() {
            self.slots.resize_with(id.index() + 1, || None);
        }
        self.len += usize::from(self.slots[id.index()].replace(value).is_none());
    }

    pub fn remove(&mut self, id: EntityId) -> Option<T> {
        self.slots.get_mut(id.index())?.take().inspect(|_| self.len -= 1)
    }

    pub fn iter(&self) -> impl Iterator<Item = (EntityId, &T)> + Clone {
        let slots = self.slots.iter().enumerate();
        slots.filter_map(|(index, slot)| Some((EntityId(index as u32), slot.as_ref()?)))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (EntityId, &mut T)> {
        let slots = self.slots.iter_mut().enumerate();
        slots.filter_map(|(index, slot)| Some((EntityId(index as u32), slot.as_mut()?)))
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
