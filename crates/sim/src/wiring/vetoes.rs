//! Asking the rules whether something may be done. Every way to a thing leads through here.

use zoneline_model::prelude::*;
use zoneline_model::{EntityId, Refusal};

use super::systems::Systems;
use crate::action::Action;
use crate::attempt::Attempt;
use crate::scene::Intent;

pub(super) fn permit(
    layer: &mut Systems,
    actor: EntityId,
    attempt: &Attempt,
) -> Result<(), Refusal> {
    if layer.has_stock_rules() { Ok(()) } else { layer.hooks().permit(layer, actor, attempt) }
}

pub(super) fn allow(layer: &mut Systems, actor: EntityId, action: &Action) -> Result<(), Refusal> {
    if layer.has_stock_rules() {
        return Ok(());
    }
    if let Action::CastAt { spell, .. } = action {
        return allow(layer, actor, &Action::Cast { spell: spell.clone(), target: actor });
    }
    if let Action::MoveToFloor([x, y, _]) = *action {
        return allow(layer, actor, &Action::MoveTo([x, y]));
    }
    layer.hooks().allow(layer, actor, action)?;
    let is_gone = |id| layer.facts.scene.get(id).is_none();
    let attempt = match Attempt::of_action(action) {
        None => return Ok(()),
        // A client can name anything. The action itself refuses what is not here.
        Some(Attempt::Attack { target: id } | Attempt::Gather { node: id }) if is_gone(id) => {
            return Ok(());
        }
        // A spell that is centred on its caster needs no target.
        Some(Attempt::Cast { spell, target }) if is_gone(target) => {
            Attempt::Cast { spell, target: actor }
        }
        Some(attempt) => attempt,
    };
    permit(layer, actor, &attempt)
}

/// Steering counts as a walk to where it leads in a second. Standing needs no leave.
pub(super) fn allow_walk(
    layer: &mut Systems,
    actor: EntityId,
    intent: Intent,
) -> Result<(), Refusal> {
    if layer.has_stock_rules() {
        return Ok(());
    }
    let Some(goal) = layer.facts.scene[actor].goal_of(intent) else { return Ok(()) };
    layer.hooks().allow(layer, actor, &Action::MoveTo(goal.into()))?;
    permit(layer, actor, &Attempt::Move { x: goal.x, y: goal.y })
}

pub(super) fn allow_portal(
    layer: &mut Systems,
    actor: EntityId,
    zone: &str,
) -> Result<(), Refusal> {
    allow(layer, actor, &Action::UsePortal(zone.to_owned()))
}
