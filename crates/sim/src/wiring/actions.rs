//! An action, from the veto to its last blow. Players, NPCs and rules all go through `act`.

use zoneline_model::prelude::*;
use zoneline_model::{EntityId, ErrorCode, Plan, Refusal, require};
use zoneline_proto::{SActionEnded, SDone};

use super::signals::relay;
use super::systems::Systems;
use super::{effects, spawning, vetoes};
use crate::action::Action;
use crate::activities::Activity;
use crate::attempt::Attempt;
use crate::bus::Signal;
use crate::door::Entrance;
use crate::event::Event;
use crate::exchange::Exchange;
use crate::scene::{Body, Intent};
use crate::transactions::{FollowUp, Work};
use crate::{combat, stats};

pub(crate) fn act(layer: &mut Systems, id: EntityId, action: Action) -> Result<(), Refusal> {
    layer.facts.require_able(id)?;
    let (id, action) = (
        layer.facts.scene.resolve(id),
        action.with_target(|target| layer.facts.scene.resolve(target)),
    );
    vetoes::allow(layer, id, &action)?;
    match action {
        Action::Strike(target) => strike(layer, id, target),
        Action::Cast { spell, target } => cast(layer, id, &spell, target),
        Action::Stop => {
            layer.activities.stop(id, &mut layer.facts.scene);
            Ok(())
        }
        _ => {
            let takes_portals =
                layer.facts.players.contains(id) || matches!(action, Action::UsePortal(_));
            let mut activity = Activity::new(id, action);
            // The first move is made now, so that what cannot begin is refused and ends nothing.
            let is_done = advance(layer, &mut activity)?;
            layer.facts.scene[id].set_takes_portals(takes_portals);
            layer.activities.put(activity);
            if is_done {
                end_activity(layer, id, Ok(()));
            }
            Ok(())
        }
    }
}

pub(super) fn drive_activities(layer: &mut Systems) {
    for id in layer.activities.due(&layer.facts.scene) {
        let Some(mut activity) = layer.activities.take(id) else { continue };
        match advance(layer, &mut activity) {
            Ok(false) => layer.activities.put(activity),
            end => end_activity(layer, id, end.map(drop)),
        }
    }
}

/// A veto that has begun to hold stops one who is already walking.
pub(super) fn review_walk(layer: &mut Systems, id: EntityId) {
    if layer.has_stock_rules() || !layer.facts.scene.is_under_way(id) {
        return;
    }
    if let Err(veto) = vetoes::allow_walk(layer, id, layer.facts.scene[id].intent()) {
        end_activity(layer, id, Err(veto));
    }
}

pub(super) fn respawn(layer: &mut Systems, player: EntityId) -> Result<SDone, Refusal> {
    require(!layer.facts.scene.is_alive(player), ErrorCode::WrongState, "only the dead respawn")?;
    vetoes::permit(layer, player, &Attempt::Respawn {})?;
    let spawn = Entrance::Spawn.point(layer.facts.scene.zone(), None, &mut layer.rng);
    layer.facts.scene.teleport(player, spawn);
    effects::revive(layer, player).map(|()| SDone {})
}

fn end_activity(
    Systems { facts, bus, activities, minds, .. }: &mut Systems,
    id: EntityId,
    result: Result<(), Refusal>,
) {
    activities.take(id);
    if result.is_err() || facts.scene.is_under_way(id) {
        facts.scene[id].intend(Intent::Rest);
    }
    if let Some(mind) = minds.get_mut(id) {
        mind.end_action(result.is_ok());
    } else if facts.players.contains(id) {
        let (code, message) = result.err().as_ref().map(Refusal::to_fields).unwrap_or_default();
        bus.push(id, &SActionEnded { code, message });
    }
}

/// One tick of an activity. Returns whether it is done.
fn advance(layer: &mut Systems, activity: &mut Activity) -> Result<bool, Refusal> {
    let id = activity.actor();
    let is_done = match *activity.action() {
        Action::Attack(target) => attack(layer, activity, target),
        Action::Gather(node) => gather(layer, activity, node),
        _ => activity.travel(&layer.facts.content, &mut layer.facts.scene, &mut layer.bus),
    }?;
    // Whatever the action, each new leg of its walk is a move.
    let leg = layer.facts.scene.get(id).filter(|body| body.has_new_intent()).map(Body::intent);
    if let Some(Err(veto)) = leg.map(|leg| vetoes::allow_walk(layer, id, leg)) {
        layer.facts.scene[id].intend(Intent::Rest);
        return Err(veto);
    }
    Ok(is_done)
}

fn attack(layer: &mut Systems, activity: &mut Activity, target: EntityId) -> Result<bool, Refusal> {
    let (id, Systems { facts, bus, transactions, .. }) = (activity.actor(), &mut *layer);
    combat::require_enemy(facts, id, target)?;
    if !activity.close_in(target, stats::longest_range(facts, id), &mut facts.scene, bus)? {
        return Ok(false);
    }
    match combat::ready_weapons(facts, transactions, id, target) {
        Err(refusal) if refusal.code() == ErrorCode::Cooldown => return Ok(false),
        ready => ready?,
    };
    vetoes::allow(layer, id, &Action::Strike(target))?;
    strike(layer, id, target)?;
    Ok(!layer.facts.scene.is_alive(target))
}

fn gather(layer: &mut Systems, activity: &mut Activity, node: EntityId) -> Result<bool, Refusal> {
    let (gatherer, Systems { facts, bus, nodes, transactions, .. }) =
        (activity.actor(), &mut *layer);
    let template = nodes.template(node)?;
    let is_there =
        activity.close_in(node, facts.content.characters.reach / 2.0, &mut facts.scene, bus)?;
    // Waiting for the last unit to land keeps the look at the bag's room true.
    if !is_there
        || !activity.work(template.gather_seconds, transactions.is_settled(gatherer), &facts.clock)
    {
        return Ok(false);
    }
    let item = template.template.get_ref().0;
    let event = Event::Gathered { gatherer, node, template: item };
    if facts.players.contains(gatherer) {
        let exchange = Exchange::new("gather").give(item, 1);
        exchange.rehearse(gatherer, facts)?;
        layer.exchange(gatherer, exchange, FollowUp::Announce(event))?;
    } else {
        bus.announce(&facts.scene, event);
    }
    let is_used_up = layer.nodes.take_unit(node, &mut layer.facts.scene, &mut layer.bus);
    relay(layer);
    Ok(is_used_up)
}

fn strike(layer: &mut Systems, id: EntityId, target: EntityId) -> Result<(), Refusal> {
    combat::require_enemy(&layer.facts, id, target)?;
    for (slot, weapon) in combat::ready_weapons(&layer.facts, &layer.transactions, id, target)? {
        let Systems { facts, transactions, .. } = &*layer;
        if !facts.scene.is_alive(target)
            || !combat::has_ammunition(facts, transactions, id, &weapon)
        {
            continue;
        }
        if let Some(template) = weapon.ammunition {
            layer.enqueue(
                id,
                Work::new("ammunition", Plan::Shoot(template)).then(FollowUp::Shot(template)),
            )?;
        }
        layer.facts.conditions.pay_for_blow(id, slot, &weapon, &layer.facts.clock);
        let power = stats::stat(&layer.facts, id, "attack").saturating_add(weapon.attack);
        hit(layer, id, target, power.max(0).cast_unsigned());
    }
    Ok(())
}

fn cast(
    layer: &mut Systems,
    caster: EntityId,
    name: &str,
    target: EntityId,
) -> Result<(), Refusal> {
    let (spell, target) = combat::check_cast(&layer.facts, caster, name, target)?;
    let may_reach = |layer: &mut Systems, target| match spell.is_harmful() {
        true => vetoes::permit(layer, caster, &Attempt::Attack { target }),
        false => Ok(()),
    };
    if target != caster {
        may_reach(layer, target)?;
    }
    let Systems { facts, bus, .. } = &mut *layer;
    facts.conditions.pay_for_spell(caster, name, &spell, &facts.clock);
    bus.signal(Signal::SheetChanged(caster));
    bus.announce(&facts.scene, Event::Cast { caster, spell: name.to_owned(), target });
    relay(layer);
    for other in combat::affected(&layer.facts, caster, target, &spell) {
        // The caster's own summons may have fallen with an earlier target.
        if !layer.facts.scene.is_alive(other)
            || (other != target && may_reach(layer, other).is_err())
        {
            continue;
        }
        layer.facts.conditions.buff(other, name, &spell, &layer.facts.clock, &mut layer.bus);
        if spell.is_harmful() && spell.buff.get("health_regen").is_some_and(|&rate| rate < 0) {
            // Poison counts as a blow: an NPC turns on the caster, who shares in the kill.
            if let Some(mind) = layer.minds.get_mut(other) {
                mind.hear_blow(caster, other, &layer.facts);
            }
            layer.bus.signal(Signal::Wounded { target: other, attacker: caster });
        }
        relay(layer);
        layer.facts.scene.heal(other, spell.heal);
        if spell.damage > 0 {
            hit(layer, caster, other, spell.damage);
        }
    }
    spell.summon.iter().for_each(|summon| spawning::summon(layer, caster, summon));
    relay(layer);
    Ok(())
}

fn hit(layer: &mut Systems, attacker: EntityId, target: EntityId, power: u32) {
    let hit = combat::roll(&layer.facts, attacker, target, power, &mut layer.rng);
    let damage = layer.hooks().damage(layer, &hit);
    combat::wound(hit, damage, &mut layer.facts.scene, &mut layer.bus);
    relay(layer);
}
