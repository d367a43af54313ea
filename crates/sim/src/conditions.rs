//! The mana, buffs and cooldowns of every player and NPC.

use alloc::collections::BTreeMap;

use serde::Serialize;
use zoneline_content::Spell;
use zoneline_model::prelude::*;
use zoneline_model::{Buff, Condition, Cooldown, Effect, EntityId, EntityMap, Lingering, Weapon};
use zoneline_proto::EquipmentSlot;

use crate::bus::{Bus, Signal};
use crate::clock::Clock;

/// A fight is over when nothing has happened in it for this long.
const FIGHT_SECONDS: f64 = 5.0;

#[derive(Default, Serialize)]
pub(crate) struct Conditions {
    /// One that has never fought has none.
    all: EntityMap<Condition>,
    /// When a buff of each next ends or beats.
    due_ms: BTreeMap<EntityId, i64>,
}

impl Conditions {
    pub(crate) fn of(&self, id: EntityId) -> &Condition {
        static FRESH: Condition = Condition::FRESH;
        self.all.get(id).unwrap_or(&FRESH)
    }

    pub(crate) fn arrive(&mut self, id: EntityId, lingering: Option<Lingering>, clock: &Clock) {
        let Some(Lingering { unix_ms, condition }) = lingering else { return };
        let away_ms = clock.unix_ms().saturating_sub(unix_ms).cast_signed();
        self.all.insert(id, condition.unpacked(clock.game_ms(), away_ms));
        self.reschedule(id);
    }

    /// As it is saved, or carried to another zone. `None` if there is nothing to it.
    pub(crate) fn packed(&self, id: EntityId, clock: &Clock) -> Option<Lingering> {
        let condition = self.all.get(id)?.clone().packed(clock.game_ms());
        (condition != Condition::FRESH).then(|| Lingering { unix_ms: clock.unix_ms(), condition })
    }

    pub(crate) fn forget(&mut self, id: EntityId) {
        self.all.remove(id);
        self.due_ms.remove(&id);
    }

    pub(crate) fn pay_for_blow(&mut self, id: EntityId, slot: u32, weapon: &Weapon, clock: &Clock) {
        let cooldown_ms = weapon.cooldown_ms.into();
        self.of_mut(id).start_cooldown(Cooldown::Weapon(slot), clock.game_ms(), cooldown_ms);
    }

    /// Both hands wait for the slower, so that moving a weapon across buys no blow.
    pub(crate) fn change_weapons(&mut self, id: EntityId, clock: &Clock) {
        let Some(condition) = self.all.get_mut(id) else { return };
        let hands =
            [EquipmentSlot::MainHand, EquipmentSlot::OffHand].map(|it| Cooldown::Weapon(it as u32));
        let latest_ms = hands.iter().filter_map(|hand| condition.ready_ms(hand)).max();
        let left_ms = latest_ms.map_or(0, |ready_ms| ready_ms - clock.game_ms());
        for hand in hands.into_iter().filter(|_| left_ms > 0) {
            condition.start_cooldown(hand, clock.game_ms(), left_ms);
        }
    }

    pub(crate) fn pay_for_spell(&mut self, id: EntityId, name: &str, spell: &Spell, clock: &Clock) {
        let condition = self.of_mut(id);
        for (cooldown, seconds) in cooldowns(name, spell) {
            // At most one cast of a spell for each tick, however short its cooldown.
            let least_ms = matches!(cooldown, Cooldown::Spell(_)).into();
            condition.start_cooldown(
                cooldown,
                clock.game_ms(),
                ((seconds * 1000.0) as i64).max(least_ms),
            );
        }
        condition.spend_mana(spell.mana);
    }

    pub(crate) fn lock_out(&mut self, id: EntityId, spell: &str, seconds: f64, clock: &Clock) {
        let cooldown = Cooldown::Spell(spell.to_owned());
        self.of_mut(id).start_cooldown(cooldown, clock.game_ms(), (seconds * 1000.0) as i64);
    }

    /// `None` if the spell is ready now.
    pub(crate) fn spell_ready_ms(
        &self,
        id: EntityId,
        name: &str,
        spell: &Spell,
        clock: &Clock,
    ) -> Option<i64> {
        let condition = self.all.get(id)?;
        let latest_ms = cooldowns(name, spell).filter_map(|(it, _)| condition.ready_ms(&it)).max();
        latest_ms.filter(|&ready_ms| ready_ms > clock.game_ms())
    }

    pub(crate) fn regain_mana(&mut self, id: EntityId, amount: u32) {
        self.all.get_mut(id).into_iter().for_each(|condition| condition.regain_mana(amount));
    }

    pub(crate) fn lose_mana(&mut self, id: EntityId, amount: u32) {
        self.of_mut(id).spend_mana(amount);
    }

    /// It has given or taken harm, or is being hunted.
    pub(crate) fn note_fight(&mut self, id: EntityId, clock: &Clock, bus: &mut Bus) {
        self.of_mut(id).fight_until(Some(clock.game_ms_after(FIGHT_SECONDS)));
        self.dismount(id, bus);
    }

    pub(crate) fn end_fight(&mut self, id: EntityId) {
        self.all.get_mut(id).into_iter().for_each(|condition| condition.fight_until(None));
    }

    pub(crate) fn dismount(&mut self, id: EntityId, bus: &mut Bus) {
        self.end_buffs(id, usize::MAX, |buff| matches!(buff.effect, Effect::Mount { .. }), bus);
    }

    pub(crate) fn add_buff(&mut self, id: EntityId, buff: Buff, max_stacks: u32, bus: &mut Bus) {
        self.of_mut(id).add_buff(buff, max_stacks);
        self.reschedule(id);
        bus.signal(Signal::StatsChanged(id));
    }

    /// What works over time on it no longer has its caster, if that `is_gone`.
    pub(crate) fn disown(&mut self, id: EntityId, is_gone: impl Fn(EntityId) -> bool) {
        self.all.get_mut(id).into_iter().for_each(|condition| condition.disown(&is_gone));
    }

    /// Up to `most` of those that `goes`, the latest first.
    pub(crate) fn end_buffs(
        &mut self,
        id: EntityId,
        most: usize,
        goes: impl Fn(&Buff) -> bool,
        bus: &mut Bus,
    ) {
        if self.all.get_mut(id).is_some_and(|condition| condition.end_buffs(most, goes) > 0) {
            self.reschedule(id);
            bus.signal(Signal::StatsChanged(id));
        }
    }

    /// Returns what its shields let through.
    pub(crate) fn absorb(&mut self, id: EntityId, damage: u32, bus: &mut Bus) -> u32 {
        let left = self.all.get_mut(id).map_or(damage, |condition| condition.absorb(damage));
        if left != damage {
            self.reschedule(id);
            bus.signal(Signal::StatsChanged(id));
        }
        left
    }

    /// Those who have a buff that has come to a beat, or to its end.
    pub(crate) fn due(&self, clock: &Clock) -> Vec<EntityId> {
        self.due_ms
            .iter()
            .filter(|&(_, &due_ms)| due_ms <= clock.game_ms())
            .map(|(&id, _)| id)
            .collect()
    }

    pub(crate) fn next_beat(&mut self, id: EntityId, clock: &Clock) -> Option<Buff> {
        self.all.get_mut(id)?.next_beat(clock.game_ms()).inspect(|_| self.reschedule(id))
    }

    fn reschedule(&mut self, id: EntityId) {
        match self.of(id).due_ms() {
            Some(due_ms) => self.due_ms.insert(id, due_ms),
            None => self.due_ms.remove(&id),
        };
    }

    fn of_mut(&mut self, id: EntityId) -> &mut Condition {
        if !self.all.contains(id) {
            self.all.insert(id, Condition::default());
        }
        &mut self.all[id]
    }
}

/// Each with its seconds.
fn cooldowns(name: &str, spell: &Spell) -> impl Iterator<Item = (Cooldown, f64)> {
    let shared = spell
        .shared_cooldowns
        .iter()
        .map(|(group, &seconds)| (Cooldown::Shared(group.clone()), seconds));
    shared.chain([(Cooldown::Spell(name.to_owned()), spell.cooldown_seconds)])
}
