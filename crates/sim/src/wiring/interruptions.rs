//! A cast that ends before its time. No rule runs here, so a signal can end one too.

use zoneline_model::{EntityId, ErrorCode, Refusal, require};
use zoneline_proto::SCastInterrupted;

use super::systems::Systems;
use crate::combat::Cast;
use crate::event::Event;

pub(super) const MOVED: Refusal = Refusal::fixed(ErrorCode::CastBroken, "the caster moved");
pub(super) const BROKEN: Refusal = Refusal::fixed(ErrorCode::CastBroken, "the cast was broken");

pub(super) fn require_not_casting(layer: &Systems, id: EntityId) -> Result<(), Refusal> {
    require(layer.casts.of(id).is_none(), ErrorCode::Casting, "in the middle of a cast")
}

/// Takes any id. Relay the signals afterwards.
pub(super) fn interrupt(layer: &mut Systems, caster: EntityId, why: &Refusal) {
    if let Some(cast) = layer.casts.end(caster, &mut layer.bus) {
        tell(layer, &cast, why);
    }
}

pub(super) fn tell(Systems { facts, bus, .. }: &mut Systems, cast: &Cast, why: &Refusal) {
    let (caster, (code, message)) = (cast.caster, why.to_fields());
    let Some(place) = facts.scene.get(caster).map(|body| body.position()) else { return };
    let news =
        SCastInterrupted { caster: caster.number(), spell: cast.name.clone(), code, message };
    bus.broadcast(facts.watchers(caster, place, facts.scene.zone().view_radius / 2.0), &news);
    bus.announce(&facts.scene, Event::CastInterrupted { caster, spell: cast.name.clone() });
}
