//! What observers are shown of a fighter, besides its place and its health.

use zoneline_model::prelude::*;
use zoneline_model::{Buff, Effect, EntityId};
use zoneline_proto::{EffectKind, Status};

use super::casts::Casts;
use crate::facts::Facts;
use crate::npcs::{Origin, Role};

const MAX_EFFECTS: usize = 32;

pub(crate) fn status_of(id: EntityId, casts: &Casts, facts: &Facts) -> Status {
    let condition = facts.conditions.of(id);
    let of_one_sort =
        |is_harmful| condition.buffs().iter().filter(move |it| it.is_harmful == is_harmful);
    let effects =
        of_one_sort(true).chain(of_one_sort(false)).filter_map(|buff| effect(buff, facts));
    Status {
        entity_id: 0,
        casting: casts.to_wire(id, facts),
        effects: effects.take(MAX_EFFECTS).collect(),
        mount: condition.mount().unwrap_or_default().to_owned(),
        owner: facts.scene[id].owner().map_or(0, EntityId::number),
        escort: facts.npcs.get(id).is_some_and(|npc| {
            matches!(npc.origin(), Origin::Companion { role: Role::Escort(_), .. })
        }),
        team: facts.teams.of(facts.side(id)).unwrap_or_default().to_owned(),
        faction: facts.faction(id).unwrap_or_default().to_owned(),
    }
}

fn effect(buff: &Buff, facts: &Facts) -> Option<zoneline_proto::Effect> {
    let (kind, amount) = match buff.effect {
        Effect::Mount { .. } => return None,
        Effect::Stats(_) => (EffectKind::Buff, 0),
        Effect::Stun => (EffectKind::Stun, 0),
        Effect::Root => (EffectKind::Root, 0),
        Effect::Silence => (EffectKind::Silence, 0),
        Effect::Shield(left) => (EffectKind::Shield, left),
        Effect::OverTime(_) => (EffectKind::OverTime, 0),
    };
    Some(zoneline_proto::Effect {
        name: buff.name.clone(),
        kind: kind.into(),
        harmful: buff.is_harmful,
        stacks: buff.stacks,
        end_tick: facts.tick_at(buff.until_ms),
        amount,
    })
}
