//! What players and NPCs do with their bodies.

use serde::Serialize;
use zoneline_model::prelude::*;
use zoneline_model::{EntityId, ErrorCode, Refusal, Spot};
use zoneline_proto::CActReq;

/// Something to do with a body.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Action {
    /// Stands still.
    Stop,
    /// Walks to a point, around walls. On a level, to its floor that is nearest to the walker's.
    MoveTo([f32; 2]),
    /// Keeps close to an entity.
    Follow(EntityId),
    /// Circles an entity.
    Orbit { target: EntityId, radius: f32 },
    /// Closes in, and strikes whenever a weapon is ready.
    Attack(EntityId),
    /// One blow with each weapon that is ready. It leaves the present action running.
    Strike(EntityId),
    /// Casts a spell. One with no cast time leaves the present action running.
    Cast { spell: String, target: EntityId },
    /// Works a resource node until it is empty.
    Gather(EntityId),
    /// Walks into the nearest portal to the zone of this name.
    UsePortal(String),
    /// Casts a spell at a place, or in its direction. `Rules::allow` sees it as a `Cast` at the caster.
    CastAt { spell: String, at: Spot },
    /// Walks to the floor nearest to a point of a level. `Rules::allow` sees it as a `MoveTo`.
    MoveToFloor([f32; 3]),
}

impl Action {
    /// `MoveTo`, or with a height, `MoveToFloor`.
    #[doc(hidden)]
    pub fn walk_to(spot: impl Into<Spot>) -> Self {
        let Spot { x, y, z } = spot.into();
        z.map_or(Self::MoveTo([x, y]), |z| Self::MoveToFloor([x, y, z]))
    }

    pub(crate) fn destination(&self) -> Option<Spot> {
        match *self {
            Self::MoveTo(point) => Some(point.into()),
            Self::MoveToFloor(point) => Some(point.into()),
            _ => None,
        }
    }

    pub(crate) fn with_target(mut self, change: impl FnOnce(EntityId) -> EntityId) -> Self {
        if let Some(target) = self.target_mut() {
            *target = change(*target);
        }
        self
    }

    fn target_mut(&mut self) -> Option<&mut EntityId> {
        match self {
            Self::Stop
            | Self::MoveTo(_)
            | Self::MoveToFloor(_)
            | Self::UsePortal(_)
            | Self::CastAt { .. } => None,
            Self::Follow(target)
            | Self::Attack(target)
            | Self::Strike(target)
            | Self::Gather(target)
            | Self::Orbit { target, .. }
            | Self::Cast { target, .. } => Some(target),
        }
    }

    pub(crate) fn requested(player: EntityId, request: CActReq) -> Result<Self, Refusal> {
        use zoneline_proto::c_act_req::Action as Wire;
        Ok(match request.action {
            Some(Wire::MoveTo(point)) => Self::walk_to(point),
            Some(Wire::Follow(target)) => Self::Follow(target.into()),
            Some(Wire::Orbit(orbit)) => {
                Self::Orbit { target: orbit.entity_id.into(), radius: orbit.radius }
            }
            Some(Wire::Attack(target)) => Self::Attack(target.into()),
            Some(Wire::Strike(target)) => Self::Strike(target.into()),
            Some(Wire::Cast(zoneline_proto::Cast { spell, at: Some(at), .. })) => {
                Self::CastAt { spell, at: at.into() }
            }
            Some(Wire::Cast(cast)) => Self::Cast {
                spell: cast.spell,
                target: if cast.entity_id == 0 { player } else { cast.entity_id.into() },
            },
            Some(Wire::Gather(node)) => Self::Gather(node.into()),
            Some(Wire::UsePortal(zone)) => Self::UsePortal(zone),
            Some(Wire::Stop(_)) => Self::Stop,
            _ => {
                return Err(Refusal::fixed(
                    ErrorCode::InvalidArgument,
                    "no action, or an unknown one",
                ));
            }
        })
    }
}
