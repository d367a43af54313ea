//! What every feature may read: the world's files, the time, and who is where in what shape.

use alloc::borrow::Cow;
use alloc::sync::Arc;

use zoneline_content::{Content, Language};
use zoneline_model::prelude::*;
use zoneline_model::{
    Effect, EntityId, ErrorCode, Progress, Refusal, Vec3, Vitals, ZoneId, require,
};

use crate::clock::{Cadence, Clock};
use crate::conditions::Conditions;
use crate::doors::Doors;
use crate::npcs::Npcs;
use crate::players::Players;
use crate::scene::{Body, Scene};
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
    /// For each zone, the one whose portal to take from here.
    pub(crate) ways: Vec<Option<ZoneId>>,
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

    pub(crate) fn require_unstunned(&self, id: EntityId) -> Result<(), Refusal> {
        require(!self.conditions.of(id).has(&Effect::Stun), ErrorCode::Stunned, "stunned")
    }

    pub(crate) fn is_held(&self, id: EntityId) -> bool {
        [Effect::Stun, Effect::Root].iter().any(|effect| self.conditions.of(id).has(effect))
    }

    /// The owner of a pet or an escort, and otherwise the entity itself.
    pub(crate) fn side(&self, id: EntityId) -> EntityId {
        self.scene.get(id).and_then(Body::owner).unwrap_or(id)
    }

    /// Who is credited with what it does: its owner, or the player who summoned it, or else itself.
    pub(crate) fn patron(&self, id: EntityId) -> EntityId {
        let leaders = core::iter::successors(Some(id), |&id| self.npcs.leader_of(id));
        let is_friendly = self.npcs.template(id).is_some_and(|npc| !npc.hostile);
        leaders.last().filter(|&last| is_friendly && self.players.contains(last)).unwrap_or(id)
    }

    pub(crate) fn faction(&self, id: EntityId) -> Option<&str> {
        let id = self.side(id);
        let Some(character) = self.players.get(id) else {
            return Some(self.npcs.template(id)?.faction.as_ref()?.get_ref());
        };
        let of_all = self.content.characters.faction.as_ref().map(|name| name.get_ref().as_str());
        character.progress.faction.as_deref().or(of_all)
    }

    pub(crate) fn language(&self, player: EntityId) -> &Language {
        self.content.languages.get(&self.players.progress(player).language)
    }

    /// The players near a place who may know of what `actor` does there.
    pub(crate) fn watchers(&self, actor: EntityId, place: Vec3, radius: f32) -> Vec<EntityId> {
        let audience = self.scene.get(actor).and_then(Body::audience);
        let near = self
            .scene
            .grid()
            .within(place.truncate(), radius)
            .filter(|&id| id != actor)
            .chain([actor]);
        near.filter(|&id| self.players.contains(id) && audience.is_none_or(|only| only == id))
            .collect()
    }

    /// The first tick at or after this game time.
    pub(crate) fn tick_at(&self, game_ms: i64) -> u64 {
        let scaled =
            (game_ms - self.clock.game_ms()).saturating_mul(self.scene.zone().tick_hz.into());
        self.scene.tick().saturating_add_signed(scaled.saturating_add(999).div_euclid(1000))
    }

    /// As it would be saved now.
    pub(crate) fn progress_to_save(&self, player: EntityId) -> Cow<'_, Progress> {
        let progress = self.players.progress(player);
        match self.conditions.packed(player, &self.clock) {
            None => Cow::Borrowed(progress),
            lingering => Cow::Owned(Progress { lingering, ..progress.clone() }),
        }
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
            position: body.next_footing(),
            health: body.health(),
        }
    }

    pub(crate) fn cadence(&self) -> Cadence {
        Cadence::at(self.scene.tick(), self.scene.zone().tick_hz)
    }
}
