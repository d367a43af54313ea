//! The one way of a spell, for players, NPCs and items: check, veto, wind up, pay, deliver.

use zoneline_content::Goal;
use zoneline_model::prelude::*;
use zoneline_model::{
    ContainerKind, EntityId, ErrorCode, ExchangeTerms, Plan, Refusal, TemplateId, require,
};
use zoneline_proto::SSpellLanded;

use super::signals::relay;
use super::systems::Systems;
use super::{harm, interruptions, spell_effects, vetoes};
use crate::action::Action;
use crate::attempt::Attempt;
use crate::bus::Signal;
use crate::combat::{self, Aim, Cast, Due, Landing};
use crate::event::Event;
use crate::lag::Viewpoint;
use crate::quests;
use crate::transactions::{FollowUp, Work};

/// The rules have been asked about the cast itself.
pub(super) fn check(
    layer: &mut Systems,
    caster: EntityId,
    what: (&str, Option<TemplateId>),
    aim: Aim,
    seen: Viewpoint,
) -> Result<Cast, Refusal> {
    interruptions::require_not_casting(layer, caster)?;
    let cast = combat::check_cast(&layer.facts, caster, what, aim, seen)?;
    if cast.spell.projectile_speed > 0.0 && !layer.projectiles.has_room() {
        return Err(Refusal::BUSY);
    }
    if cast.target != caster && cast.spell.is_harmful() {
        vetoes::permit(layer, caster, &Attempt::Attack { target: cast.target })?;
    }
    Ok(cast)
}

pub(super) fn begin(layer: &mut Systems, cast: Cast, seen: Viewpoint) {
    if cast.spell.cast_seconds == 0.0 {
        return pay(layer, cast, seen);
    }
    stand_to_cast(layer, cast.caster);
    let Systems { facts, bus, casts, .. } = layer;
    let Cast { caster, target, .. } = cast;
    bus.announce(&facts.scene, Event::CastBegan { caster, spell: cast.name.clone(), target });
    casts.wind_up(cast, &facts.clock, bus);
    relay(layer);
}

/// For an item whose spell takes time, once the request to use it has been committed.
pub(super) fn begin_with_item(layer: &mut Systems, cast: Cast) {
    let fit = layer.facts.require_able(cast.caster).and_then(|()| cast.require_means(&layer.facts));
    match fit.and_then(|()| interruptions::require_not_casting(layer, cast.caster)) {
        Ok(()) => begin(layer, cast, Viewpoint::PRESENT),
        Err(why) => interruptions::tell(layer, &cast, &why),
    }
}

/// The item has gone from the bag.
pub(super) fn release_from_item(layer: &mut Systems, cast: Cast) {
    let seen = layer.lags.viewpoint(cast.caster, &layer.facts);
    if !layer.facts.scene.is_alive(cast.caster) {
        return;
    }
    if !cast.spell.takes_time() {
        charge(layer, &cast);
    }
    release(layer, cast, seen);
}

pub(super) fn tick(layer: &mut Systems) {
    // First, so that what is launched in this tick has yet to fly.
    for landing in layer.projectiles.fly(&layer.facts, &mut layer.bus) {
        land(layer, landing, Viewpoint::PRESENT);
    }
    for caster in layer.casts.casters() {
        while let Some(due) = layer.casts.next_due(caster, &layer.facts.clock) {
            if let Err(why) = go_on(layer, caster, due) {
                interruptions::interrupt(layer, caster, &why);
            }
            relay(layer);
        }
    }
}

fn go_on(layer: &mut Systems, caster: EntityId, due: Due) -> Result<(), Refusal> {
    let seen = layer.lags.viewpoint(caster, &layer.facts);
    match due {
        Due::WoundUp(cast) => {
            cast.require_aim(&layer.facts, seen)?;
            cast.require_means(&layer.facts)?;
            let has_item = cast.item.is_none_or(|item| {
                let places = if cast.spell.keeps_item {
                    ContainerKind::CARRIED
                } else {
                    ContainerKind::AT_HAND
                };
                layer
                    .facts
                    .players
                    .inventory(caster)
                    .stacks(&places)
                    .any(|(.., it)| it.template == item)
            });
            require(has_item, ErrorCode::NoSuchItem, "the item is gone")?;
            // A spell that is aimed at a place outlasts whoever stood there.
            let target = layer.facts.scene.get(cast.target).map_or(caster, |_| cast.target);
            let spell = cast.name.clone();
            vetoes::permit(layer, caster, &Attempt::FinishCast { spell, target })?;
            layer.casts.end(caster, &mut layer.bus);
            // Others have had time to see it coming, so it meets them where they are.
            pay(layer, cast, Viewpoint::PRESENT);
        }
        Due::Beat(cast) => {
            cast.require_aim(&layer.facts, seen)?;
            deliver(layer, cast, Viewpoint::PRESENT);
        }
        Due::Spent => drop(layer.casts.end(caster, &mut layer.bus)),
    }
    Ok(())
}

/// An attack waits for the cast. Whatever else a player was doing is over.
fn stand_to_cast(Systems { facts, bus, activities, .. }: &mut Systems, caster: EntityId) {
    let is_attacking = matches!(activities.action(caster), Some(Action::Attack(_)));
    match is_attacking || !facts.players.contains(caster) {
        true => activities.pause(caster, &mut facts.scene),
        false => activities.stop(caster, &mut facts.scene),
    }
    facts.conditions.dismount(caster, bus);
}

fn pay(layer: &mut Systems, cast: Cast, seen: Viewpoint) {
    charge(layer, &cast);
    let Some(item) = cast.item else { return release(layer, cast, seen) };
    let caster = cast.caster;
    let growth = quests::credit(
        &Goal::Use(1, item),
        1,
        layer.facts.players.progress(caster),
        &layer.facts.content,
    );
    let plan = if cast.spell.keeps_item {
        Plan::Exchange(ExchangeTerms::default())
    } else {
        Plan::Shoot(item)
    };
    let debit = Work { growth, ..Work::new("use", plan) };
    if let Err(why) =
        layer.enqueue(caster, debit.then(FollowUp::UseItem(item, Some(Box::new(cast.clone())))))
    {
        interruptions::tell(layer, &cast, &why);
    }
}

fn charge(layer: &mut Systems, cast: &Cast) {
    let Systems { facts, bus, .. } = layer;
    facts.conditions.pay_for_spell(cast.caster, &cast.name, &cast.spell, &facts.clock);
    facts.conditions.dismount(cast.caster, bus);
    bus.signal(Signal::SheetChanged(cast.caster));
    relay(layer);
}

fn release(layer: &mut Systems, cast: Cast, seen: Viewpoint) {
    let Cast { caster, target, .. } = cast;
    layer
        .bus
        .announce(&layer.facts.scene, Event::Cast { caster, spell: cast.name.clone(), target });
    if cast.spell.channel.is_none() {
        deliver(layer, cast, seen);
    } else if layer.facts.require_able(caster).is_ok() {
        stand_to_cast(layer, caster);
        layer.casts.channel(cast, &layer.facts.clock, &mut layer.bus);
        relay(layer);
    }
}

fn deliver(layer: &mut Systems, cast: Cast, seen: Viewpoint) {
    let Systems { facts, bus, projectiles, .. } = layer;
    let struck = if let Aim::Entity(target) = cast.aim { Some(target) } else { None };
    // An item's target may have gone while the item was being taken.
    if struck.is_some_and(|target| facts.scene.get(target).is_none()) {
        return;
    }
    if cast.spell.projectile_speed > 0.0 && struck != Some(cast.caster) {
        return projectiles.launch(cast, facts, bus);
    }
    let place = cast.place(facts, seen);
    let is_telegraphed = cast.spell.is_aimed() || cast.spell.takes_time();
    if let Some(footprint) = cast.footprint(facts).filter(|_| is_telegraphed) {
        let (spell, caster, harmful) =
            (cast.name.clone(), cast.caster.number(), cast.spell.is_harmful());
        let news = SSpellLanded {
            spell,
            caster,
            footprint: Some(footprint),
            harmful,
            ..Default::default()
        };
        let origin = [footprint.x, footprint.y, footprint.z].into();
        bus.broadcast(facts.watchers(cast.caster, origin, facts.scene.zone().view_radius), &news);
    }
    land(layer, Landing { cast, place, struck }, seen);
}

fn land(layer: &mut Systems, Landing { cast, place, struck }: Landing, seen: Viewpoint) {
    let Some(from) = layer.facts.scene.get(cast.caster).map(|body| body.next_position()) else {
        return;
    };
    let footprint = cast.spell.footprint(from, place);
    let origin = if cast.spell.ground { place } else { from };
    for target in combat::affected(&layer.facts, &cast, struck, footprint.as_ref(), seen) {
        // The caster's own summons may have fallen with an earlier target.
        if layer.facts.scene.is_alive(target) && may_affect(layer, &cast, target) {
            spell_effects::apply(layer, &cast, target, origin);
        }
    }
    spell_effects::conjure(layer, &cast, place);
}

fn may_affect(layer: &mut Systems, cast: &Cast, target: EntityId) -> bool {
    let (caster, is_harmful) = (cast.caster, cast.spell.is_harmful());
    // The one whom an instant spell is aimed at has just been asked about.
    let was_asked =
        target == cast.target && !cast.spell.takes_time() && cast.spell.projectile_speed == 0.0;
    let is_vetoed = |layer: &mut Systems, attempt| vetoes::permit(layer, caster, &attempt).is_err();
    !(is_harmful && !was_asked && is_vetoed(layer, Attempt::Attack { target })
        || !layer.has_stock_rules()
            && is_vetoed(layer, Attempt::Affect { spell: cast.name.clone(), target })
        || is_harmful && harm::is_evaded(layer, caster, target))
}
