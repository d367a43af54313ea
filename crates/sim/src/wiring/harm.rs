//! Health that is taken or given back: by a blow, by a spell, and over time.

use zoneline_model::{Buff, EntityId};
use zoneline_proto::{NoticeKind, SNotice};

use super::events::send_notice;
use super::signals::relay;
use super::systems::Systems;
use crate::combat::{self, Hit};

/// An NPC shrugs off what it could never answer. If it does, those nearby are told.
pub(super) fn is_evaded(
    Systems { facts, bus, minds, .. }: &mut Systems,
    attacker: EntityId,
    target: EntityId,
) -> bool {
    let Some(mind) =
        minds.get(target).filter(|_| facts.npcs.template(target).is_some_and(|npc| npc.evades))
    else {
        return false;
    };
    let is_by_a_player = facts.players.contains(facts.patron(attacker));
    let is_evaded = is_by_a_player
        && (mind.is_retreating() || combat::is_out_of_its_reach(facts, target, attacker));
    if is_evaded {
        let (kind, source) = (NoticeKind::Hit.into(), attacker.number());
        let notice =
            SNotice { kind, source, target: target.number(), evaded: true, ..SNotice::default() };
        let body = &facts.scene[target];
        send_notice(facts, bus, notice, [attacker, target], (body.position(), body.audience()));
    }
    is_evaded
}

/// `spell` is empty for a weapon's blow.
pub(super) fn hit(
    layer: &mut Systems,
    attacker: EntityId,
    target: EntityId,
    (power, damage_type): (u32, Option<u8>),
    spell: &str,
) {
    let critical = combat::roll(&layer.facts, attacker, &mut layer.rng);
    deal(layer, Hit::new(&layer.facts, attacker, target, power, damage_type, critical), spell);
}

fn deal(layer: &mut Systems, hit: Hit, spell: &str) {
    let damage = layer.hooks().damage(layer, &hit);
    let Systems { facts, bus, .. } = layer;
    let damage = facts.conditions.absorb(hit.target, damage, bus);
    wound(layer, hit, damage, spell);
}

/// Past armour and shields.
pub(super) fn wound(layer: &mut Systems, hit: Hit, damage: u32, spell: &str) {
    let Systems { facts, bus, threats, .. } = layer;
    if facts.scene[hit.target].health() == facts.scene[hit.target].max_health() && damage > 0 {
        threats.note_whole(hit.target);
    }
    combat::wound(hit, (damage, spell), &mut facts.scene, bus);
    relay(layer);
}

/// What it really gives back draws threat, and the healer into the patient's fight.
pub(super) fn heal(layer: &mut Systems, healer: Option<EntityId>, patient: EntityId, amount: u32) {
    let Systems { facts, bus, threats, .. } = layer;
    let before = facts.scene[patient].health();
    facts.scene.heal(patient, amount);
    let healed = facts.scene[patient].health() - before;
    let is_fighting = facts.conditions.of(patient).is_fighting(facts.clock.game_ms());
    if let Some(healer) = healer.filter(|_| healed > 0) {
        threats.add_healing(healer, patient, healed, facts);
        if is_fighting && healer != patient {
            facts.conditions.note_fight(healer, &facts.clock, bus);
            relay(layer);
        }
    }
}

/// The beats of what works over time, and then the ends of all buffs.
pub(super) fn tick(layer: &mut Systems) {
    for id in layer.facts.conditions.due(&layer.facts.clock) {
        // Nothing reaches one who is leaving, so its beats wait for wherever it goes.
        if layer.facts.scene.get(id).is_none_or(|body| body.is_leaving()) {
            continue;
        }
        while let Some(buff) = layer.facts.conditions.next_beat(id, &layer.facts.clock) {
            beat(layer, id, &buff);
        }
        let Systems { facts, bus, .. } = layer;
        let game_ms = facts.clock.game_ms();
        facts.conditions.end_buffs(id, usize::MAX, |buff| buff.until_ms <= game_ms, bus);
        relay(layer);
    }
}

/// It is never critical. With its caster gone, whoever dies of it is their own killer.
fn beat(layer: &mut Systems, target: EntityId, buff: &Buff) {
    let facts = &layer.facts;
    let Some(pulse) = buff.pulse().filter(|_| facts.scene.is_alive(target)) else { return };
    let (amount, combat) = (pulse.amount.saturating_mul(buff.stacks), &facts.content.combat);
    let caster = pulse.caster.filter(|&caster| facts.scene.get(caster).is_some());
    if !buff.is_harmful {
        return heal(layer, caster, target, amount);
    }
    let damage_type =
        combat.damage_type(combat.spell.get(&buff.name).and_then(|it| it.damage_type.as_ref()));
    let hit = Hit::new(facts, caster.unwrap_or(target), target, amount, damage_type, false);
    if !caster.is_some_and(|caster| is_evaded(layer, caster, target)) {
        deal(layer, hit, &buff.name);
    }
}
