//! An action, from the veto to its last blow. Players, NPCs and rules all go through `act`.

use zoneline_model::{EntityId, ErrorCode, Plan, Refusal, require};
use zoneline_proto::{SActionEnded, SDone};

use super::interruptions::{MOVED, interrupt, require_not_casting};
use super::signals::relay;
use super::systems::Systems;
use super::{abilities, effects, harm, vetoes};
use crate::action::Action;
use crate::activities::Activity;
use crate::attempt::Attempt;
use crate::combat::{self, Aim};
use crate::door::Entrance;
use crate::event::Event;
use crate::exchange::Exchange;
use crate::lag::Viewpoint;
use crate::scene::{Body, Intent};
use crate::stats;
use crate::transactions::{FollowUp, Work};
use crate::weapons;

pub(crate) fn act(layer: &mut Systems, id: EntityId, action: Action) -> Result<(), Refusal> {
    act_as_seen(layer, id, action, Viewpoint::PRESENT)
}

/// A client aims at the world as it has seen it.
pub(super) fn act_as_seen(
    layer: &mut Systems,
    id: EntityId,
    action: Action,
    seen: Viewpoint,
) -> Result<(), Refusal> {
    layer.facts.require_able(id)?;
    let (id, action) = (
        layer.facts.scene.resolve(id),
        action.with_target(|target| layer.facts.scene.resolve(target)),
    );
    vetoes::allow(layer, id, &action)?;
    let cast = |layer: &mut Systems, spell: &str, aim| {
        abilities::check(layer, id, (spell, None), aim, seen)
            .map(|cast| abilities::begin(layer, cast, seen))
    };
    match action {
        Action::Strike(target) => strike(layer, id, target, seen),
        Action::Cast { spell, target } => cast(layer, &spell, Aim::Entity(target)),
        Action::CastAt { spell, at } => {
            let aim = Aim::at(at, id, &layer.facts.scene);
            cast(layer, &spell, aim)
        }
        Action::Stop => {
            layer.activities.stop(id, &mut layer.facts.scene);
            interrupt(layer, id, &MOVED);
            relay(layer);
            Ok(())
        }
        // It begins once its actor is free.
        Action::Attack(target) if is_occupied(layer, id) => {
            combat::require_enemy(&layer.facts, id, target)?;
            layer.activities.put(Activity::new(id, action));
            Ok(())
        }
        _ => begin_activity(layer, id, action),
    }
}

fn begin_activity(layer: &mut Systems, id: EntityId, action: Action) -> Result<(), Refusal> {
    let is_to_a_portal = matches!(action, Action::UsePortal(_));
    require(!(is_to_a_portal && layer.facts.is_held(id)), ErrorCode::Stunned, "held in place")?;
    let mut activity = Activity::new(id, action);
    // The first move is made now, so that what cannot begin is refused and ends nothing.
    let is_done = advance(layer, &mut activity)?;
    let takes_portals = is_to_a_portal || layer.facts.players.contains(id);
    layer.facts.scene[id].set_takes_portals(takes_portals);
    layer.activities.put(activity);
    if is_done {
        end_activity(layer, id, Ok(()));
    }
    interrupt(layer, id, &MOVED);
    relay(layer);
    Ok(())
}

fn is_occupied(layer: &Systems, id: EntityId) -> bool {
    layer.casts.of(id).is_some() || layer.facts.require_unstunned(id).is_err()
}

pub(super) fn drive_activities(layer: &mut Systems) {
    for id in layer.activities.due(&layer.facts.scene) {
        let free = (!is_occupied(layer, id)).then(|| layer.activities.take(id));
        let Some(mut activity) = free.flatten() else { continue };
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
    match weapons::ready_weapons(facts, transactions, id, facts.scene[target].position()) {
        Err(refusal) if refusal.code() == ErrorCode::Cooldown => return Ok(false),
        ready => ready?,
    };
    vetoes::allow(layer, id, &Action::Strike(target))?;
    strike(layer, id, target, Viewpoint::PRESENT)?;
    Ok(!layer.facts.scene.is_alive(target))
}

fn gather(layer: &mut Systems, activity: &mut Activity, node: EntityId) -> Result<bool, Refusal> {
    let (gatherer, Systems { facts, bus, nodes, transactions, .. }) =
        (activity.actor(), &mut *layer);
    let template = nodes.template(node)?;
    facts.require_unstunned(gatherer)?;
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

fn strike(
    layer: &mut Systems,
    id: EntityId,
    target: EntityId,
    seen: Viewpoint,
) -> Result<(), Refusal> {
    layer.facts.require_unstunned(id)?;
    require_not_casting(layer, id)?;
    combat::require_enemy(&layer.facts, id, target)?;
    let place = seen.position(target, &layer.facts.scene);
    for (slot, weapon) in weapons::ready_weapons(&layer.facts, &layer.transactions, id, place)? {
        let Systems { facts, transactions, .. } = &*layer;
        if !facts.scene.is_alive(target)
            || !weapons::has_ammunition(facts, transactions, id, &weapon)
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
        if !harm::is_evaded(layer, id, target) {
            harm::hit(layer, id, target, (power.max(0).cast_unsigned(), weapon.damage_type), "");
        }
    }
    Ok(())
}
