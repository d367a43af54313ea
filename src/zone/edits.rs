//! What an operator does to a running zone: edits its world, or closes it.

use std::time::Duration;

use zoneline_model::EntityId;
use zoneline_proto::{SCatalogChanged, frame};

use super::Zone;
use super::transfer::{Cause, Trip};
use crate::game::Entrance;

/// How soon those for whom there was no room elsewhere try again.
const EVACUATION_RETRY: Duration = Duration::from_millis(500);

impl Zone {
    /// A zone that the new world lacks keeps the old one until its players have left.
    pub(super) fn reload(&mut self) {
        let content = self.services.content();
        let Some(zone) = content.zone_named(&self.handle.name) else { return };
        let is_redrawn = self.game.reload(content.clone(), zone);
        (self.content, self.settings) = (content, self.services.settings());
        self.carry_out_outputs();
        let notice = frame::to_bytes(0, &SCatalogChanged {});
        for id in self.player_ids() {
            self.players[id].connection.outbox().extend_from_slice(&notice);
            if is_redrawn {
                self.start_view_afresh(id);
            }
        }
    }

    /// Sends everyone to the same zone elsewhere if it goes on, and otherwise to a refuge.
    pub(super) fn evacuate(&mut self) {
        self.evacuation_due = Some(self.now + EVACUATION_RETRY);
        let name = self.handle.name.clone();
        let zones = if self.services.is_wanted(&name) {
            vec![name]
        } else {
            self.services.refuges_from(&name)
        };
        for id in self.player_ids() {
            self.begin_transfer(id, zones.clone(), Trip::new(Entrance::Resume, Cause::Evacuation));
        }
    }

    pub(super) fn player_ids(&self) -> Vec<EntityId> {
        self.players.iter().map(|(id, _)| id).collect()
    }
}
