//! A table keyed by entity id. Ids are small and dense, so a lookup is an index.

use std::ops::{Index, IndexMut};

use super::EntityId;

pub(crate) struct EntityMap<T> {
    slots: Vec<Option<T>>,
    len: usize,
}

impl<T> Default for EntityMap<T> {
    fn default() -> Self {
        Self { slots: Vec::new(), len: 0 }
    }
}

impl<T> EntityMap<T> {
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// One more than the highest id that the table has held.
    pub(crate) fn id_limit(&self) -> usize {
        self.slots.len()
    }

    pub(crate) fn get(&self, id: EntityId) -> Option<&T> {
        self.slots.get(id.index())?.as_ref()
    }

    pub(crate) fn get_mut(&mut self, id: EntityId) -> Option<&mut T> {
        self.slots.get_mut(id.index())?.as_mut()
    }

    pub(crate) fn insert(&mut self, id: EntityId, value: T) {
        if self.slots.len() <= id.index() {
            self.slots.resize_with(id.index() + 1, || None);
        }
        self.len += usize::from(self.slots[id.index()].replace(value).is_none());
    }

    pub(crate) fn remove(&mut self, id: EntityId) -> Option<T> {
        self.slots.get_mut(id.index())?.take().inspect(|_| self.len -= 1)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (EntityId, &T)> + Clone {
        let slots = self.slots.iter().enumerate();
        slots.filter_map(|(index, slot)| Some((EntityId(index as u32), slot.as_ref()?)))
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = (EntityId, &mut T)> {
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
