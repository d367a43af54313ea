//! What one player has been told.

use zoneline_model::EntityId;
use zoneline_model::prelude::*;
use zoneline_proto::ClientMessage;

use super::id_set::{IdSet, Number};
use super::repeats::Repeats;
use super::snapshot::Forms;

/// Whom an `S_ZoneEntered` has just shown the zone.
#[derive(Clone, Copy)]
pub struct Entry {
    pub id: EntityId,
    pub visit: u32,
}

pub struct Observer {
    pub(super) id: Number,
    pub(super) visible: IdSet,
    /// Those in view whose news has been held back. It has no words while there are none.
    pub(super) stale: IdSet,
    pub(super) input_ack: u32,
    /// It holds all that was in range at its last update, as it then was.
    pub(super) is_complete: bool,
    pub(super) forms: Forms,
    /// Set if its motions go in datagrams.
    pub(super) repeats: Option<Box<Repeats>>,
}

impl Observer {
    /// It knows of nothing but its own entity.
    pub fn new(Entry { id, visit }: Entry, has_datagrams: bool, has_packed_blows: bool) -> Self {
        let (id, mut visible) = (id.number(), IdSet::default());
        visible.grow(IdSet::words_for(id as usize + 1));
        visible.insert(id);
        Self {
            id,
            visible,
            stale: IdSet::default(),
            input_ack: 0,
            is_complete: false,
            forms: Forms { has_datagrams, has_packed_blows },
            repeats: has_datagrams.then(|| Box::new(Repeats::new(visit))),
        }
    }

    /// Reads what its update will, so that it is in the cache by then.
    pub fn warm(&self) -> u64 {
        self.visible.words().step_by(8).take(8).fold(0, |sum, word| sum ^ word)
    }

    /// Whether `message` concerns only the datagrams, so that the game need not see it.
    pub fn absorbs(&mut self, message: &ClientMessage) -> bool {
        self.repeats.as_mut().is_some_and(|repeats| repeats.absorbs(message))
    }

    pub(super) fn forget(&mut self, id: Number) {
        self.visible.remove(id);
        self.stale.remove(id);
        self.repeats.iter_mut().for_each(|repeats| repeats.forget(id));
    }
}
