//! What a spell does to one whom it has reached, and what it calls up.

use zoneline_content::Immunity;
use zoneline_model::{Buff, Effect, EntityId, Stats, Vec2, Vec3};

use super::interruptions::{BROKEN, interrupt};
use super::signals::relay;
use super::systems::Systems;
use super::{companions, harm, spawning};
use crate::bus::Signal;
use crate::combat::{self, Cast, is_immune};
use crate::event::Event;
use crate::scene::Intent;

/// A knockback is away from `origin`.
pub(super) fn apply(layer: &mut Systems, cast: &Cast, target: EntityId, origin: Vec3) {
    let (Cast { caster, name, spell, .. }, Systems { facts, bus, casts, .. }) = (cast, &mut *layer);
    let is_harmful = spell.is_harmful();
    let is_dispelled = |buff: &Buff| buff.is_dispellable && buff.is_harmful != is_harmful;
    facts.conditions.end_buffs(target, spell.dispel as usize, is_dispelled, bus);
    let interrupts = spell.interrupt && !is_immune(facts, target, Immunity::Interrupt);
    let broken = casts.of(target).filter(|it| interrupts && it.spell.interruptible != Some(false));
    broken.inspect(|it| {
        facts.conditions.lock_out(target, &it.name, spell.lockout_seconds, &facts.clock)
    });
    let mut breaks_casts = broken.is_some();
    let renewed = facts
        .conditions
        .of(target)
        .buffs()
        .iter()
        .find(|it| it.name == *name && it.stats().is_some());
    let left_ms = renewed.map_or(0, |buff| buff.until_ms - facts.clock.game_ms());
    facts.conditions.disown(target, |caster| facts.scene.get(caster).is_none());
    for (buff, max_stacks) in combat::buffs_of(cast, target, facts) {
        breaks_casts |= matches!(buff.effect, Effect::Stun | Effect::Silence);
        facts.conditions.add_buff(target, buff, max_stacks, bus);
    }
    if breaks_casts {
        interrupt(layer, target, &BROKEN);
        layer.bus.signal(Signal::SheetChanged(target));
    }
    if is_harmful {
        provoke(layer, cast, target, (spell.buff_seconds - left_ms as f64 / 1000.0).max(0.0));
    }
    relay(layer);
    if !layer.has_stock_rules() {
        layer.bus.announce(
            &layer.facts.scene,
            Event::Affected { caster: *caster, spell: name.clone(), target },
        );
    }
    harm::heal(layer, Some(*caster), target, spell.heal);
    if spell.damage > 0 {
        let damage_type = layer.facts.content.combat.damage_type(spell.damage_type.as_ref());
        harm::hit(layer, *caster, target, (spell.damage, damage_type), name);
    }
    if spell.knockback != 0.0 && layer.facts.scene.is_alive(target) {
        knock_back(layer, target, origin, spell.knockback);
    }
}

/// Any harmful spell counts as a blow: an NPC turns on the caster.
fn provoke(
    Systems { facts, bus, minds, threats, .. }: &mut Systems,
    cast: &Cast,
    target: EntityId,
    added_buff_seconds: f64,
) {
    let Cast { caster, spell, .. } = cast;
    minds.get_mut(target).into_iter().for_each(|mind| mind.hear_blow(*caster, target, facts));
    // A drain hurts without blows, so its caster is credited in advance.
    let drain = spell.buff.get("health_regen").map_or(0, |&rate| rate.min(0).unsigned_abs());
    let drained = (f64::from(drain) * added_buff_seconds).min(facts.scene[target].health().into());
    bus.signal(Signal::Wounded { target, attacker: *caster, damage: drained as u32 });
    threats.add(target, *caster, spell.threat.into(), 0, facts);
    if spell.taunt_seconds > 0.0 && !is_immune(facts, target, Immunity::Taunt) {
        threats.taunt(target, *caster, facts.clock.game_ms_after(spell.taunt_seconds), facts);
    }
}

/// A wall stops it. A pull ends at `origin`.
fn knock_back(layer: &mut Systems, target: EntityId, origin: Vec3, tiles: f32) {
    if is_immune(&layer.facts, target, Immunity::Knockback)
        || layer.facts.scene[target].is_on_a_link()
    {
        return;
    }
    interrupt(layer, target, &BROKEN);
    let Systems { facts, activities, .. } = layer;
    let (here, intent) = (facts.scene[target].next_position(), facts.scene[target].intent());
    let away = (here - origin).truncate().normalize_or(Vec2::X);
    let goal = here.truncate() + away * tiles.max(-(here - origin).truncate().length());
    activities.pause(target, &mut facts.scene);
    facts.scene.teleport(target, facts.scene.zone().terrain.step(here, goal).end);
    // The player still holds the key.
    if matches!(intent, Intent::Steer { .. }) && activities.action(target).is_none() {
        facts.scene[target].restart(intent);
    }
    relay(layer);
}

/// Summons, pets and mounts.
pub(super) fn conjure(layer: &mut Systems, Cast { caster, name, spell, .. }: &Cast, place: Vec3) {
    if !layer.facts.scene.is_alive(*caster) {
        return;
    }
    if let Some(summon) = &spell.summon {
        spawning::summon(layer, *caster, summon, spell.ground.then_some(place));
    }
    if let Some(pet) = spell.pet.as_ref().filter(|_| layer.facts.players.contains(*caster)) {
        relay(layer);
        companions::set_pet(layer, *caster, Some(pet.get_ref()));
    }
    if let Some(mount) = &spell.mount {
        let stats = Stats::from([("speed".into(), mount.speed)]);
        let buff = Buff {
            name: name.clone(),
            effect: Effect::Mount { name: mount.name.clone(), stats },
            until_ms: Buff::FOR_GOOD,
            stacks: 1,
            is_harmful: false,
            is_dispellable: false,
        };
        layer.facts.conditions.dismount(*caster, &mut layer.bus);
        layer.facts.conditions.add_buff(*caster, buff, 1, &mut layer.bus);
    }
    relay(layer);
}
