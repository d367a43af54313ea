//! The entities in view. Every turn of every one of them looks it up, so that takes one index.

use zoneline_proto::Entity;

use crate::Error;

/// A zone numbers its entities from 1 and reuses the numbers, so they stay far below this.
const MAX_ENTITY_ID: u32 = 1 << 24;

#[derive(Debug, Default)]
pub(crate) struct Entities {
    /// By id: its place in `all`, counted from 1.
    places: Vec<u32>,
    all: Vec<Entity>,
}

impl Entities {
    pub(crate) fn all(&self) -> &[Entity] {
        &self.all
    }

    pub(crate) fn get(&self, id: u32) -> Option<&Entity> {
        self.all.get(self.index(id)?)
    }

    pub(crate) fn get_mut(&mut self, id: u32) -> Result<&mut Entity, Error> {
        let index = self.index(id).ok_or_else(|| not_in_view(id))?;
        Ok(&mut self.all[index])
    }

    pub(crate) fn insert(&mut self, entity: Entity) -> Result<(), Error> {
        let id = entity.entity_id;
        if id > MAX_ENTITY_ID || self.index(id).is_some() {
            return Err(Error::Protocol(format!("entity {id} appeared twice, or has no such id")));
        }
        self.places.resize(self.places.len().max(id as usize + 1), 0);
        self.all.push(entity);
        self.places[id as usize] = self.all.len() as u32;
        Ok(())
    }

    pub(crate) fn remove(&mut self, id: u32) -> Result<(), Error> {
        let index = self.index(id).ok_or_else(|| not_in_view(id))?;
        self.all.swap_remove(index);
        self.places[id as usize] = 0;
        if let Some(moved) = self.all.get(index) {
            self.places[moved.entity_id as usize] = index as u32 + 1;
        }
        Ok(())
    }

    fn index(&self, id: u32) -> Option<usize> {
        (*self.places.get(id as usize)? as usize).checked_sub(1)
    }
}

fn not_in_view(id: u32) -> Error {
    Error::Protocol(format!("news of entity {id}, which is not in view"))
}
