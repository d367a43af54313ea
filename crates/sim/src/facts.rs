//! What every feature may read: the world's files, the time, and who is where in what shape.

use alloc::sync::Arc;

use zoneline_content::Content;
use zoneline_model::{EntityId, ErrorCode, Refusal, Vitals, require};

use crate::clock::{Cadence, Clock};
use crate::conditions::Conditions;
use crate::doors::Doors;
use crate::npcs::Npcs;
use crate::players::Players;
use crate::scene::Scene;
use crate::teams::Teams;

/// A feature gets all of this to read, and only the parts that it has to change as `&mut`.
pub(crate) struct Facts {
    pub(crate) content: Arc<Content>,
    pub(crate) clock: Clock,
    pub(crate) scene: Scene,
    pub(crate) players: Players,
    pub(crate) npcs: Npcs,
    pub(crate) conditions: Conditions,
    pub(crate) doors: Doors,
    pub(crate) teams: Teams,
}

const GONE: Refusal = Refusal::fixed(ErrorCode::NoSuchEntity, "the entity has left the zone");

impl Facts {
    /// An id from the rules, pinned to whoever it names now.
    pub(crate) fn existing(&self, id: EntityId) -> Result<EntityId, Refusal> {
        self.scene.get(id).map(|_| self.scene.resolve(id)).ok_or(GONE)
    }

    /// Likewise, of a player or an NPC.
    pub(crate) fn actor(&self, id: EntityId) -> Result<EntityId, Refusal> {
        let id = self.existing(id)?;
        require(self.scene[id].can_act(), ErrorCode::NoSuchEntity, "it is no player or NPC")
            .map(|()| id)
    }

    pub(crate) fn player(&self, id: EntityId) -> Result<EntityId, Refusal> {
        let id = self.existing(id)?;
        require(self.players.contains(id), ErrorCode::NoSuchEntity, "it is no player").map(|()| id)
    }

    pub(crate) fn require_able(&self, id: EntityId) -> Result<(), Refusal> {
        let body =
            self.scene.get(id).filter(|body| body.can_act()).ok_or(Refusal::NO_SUCH_ENTITY)?;
        require(body.health() > 0, ErrorCode::Dead, "the dead cannot do that")?;
        require(!body.is_leaving(), ErrorCode::WrongState, "leaving the zone")
    }

    pub(crate) fn require_reach(&self, player: EntityId, target: EntityId) -> Result<(), Refusal> {
        let is_near = self.scene.can_reach(player, target, self.content.characters.reach);
        require(is_near, ErrorCode::OutOfRange, "out of reach")
    }

    /// Whether `id` is a player who is not about to leave.
    pub(crate) fn is_staying_player(&self, id: EntityId) -> bool {
        self.players.contains(id) && !self.scene[id].is_leaving()
    }

    /// As they would be saved now.
    pub(crate) fn vitals(&self, player: EntityId) -> Vitals {
        let body = &self.scene[player];
        Vitals {
            zone: self.scene.zone().name.clone(),
            position: body.next_position(),
            health: body.health(),
        }
    }

    pub(crate) fn cadence(&self) -> Cadence {
        Cadence::at(self.scene.tick(), self.scene.zone().tick_hz)
    }
}
