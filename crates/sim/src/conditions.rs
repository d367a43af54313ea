//! The mana, buffs and cooldowns of every player and NPC.

use serde::Serialize;
use zoneline_content::Spell;
use zoneline_model::prelude::*;
use zoneline_model::{Buff, Condition, Cooldown, EntityId, EntityMap, Stats, Weapon};

use crate::bus::{Bus, Signal};
use crate::clock::Clock;

#[derive(Default, Serialize)]
pub(crate) struct Conditions {
    /// One that has never fought has none.
    all: EntityMap<Condition>,
}

impl Conditions {
    pub(crate) fn of(&self, id: EntityId) -> &Condition {
        static FRESH: Condition = Condition::FRESH;
        self.all.get(id).unwrap_or(&FRESH)
    }

    pub(crate) fn arrive(&mut self, id: EntityId, condition: Condition, clock: &Clock) {
        self.all.insert(id, condition.shifted(clock.game_ms()));
    }

    /// With its deadlines counted from now.
    pub(crate) fn depart(&mut self, id: EntityId, clock: &Clock) -> Condition {
        self.all.remove(id).unwrap_or_default().shifted(-clock.game_ms())
    }

    pub(crate) fn pay_for_blow(&mut self, id: EntityId, slot: u32, weapon: &Weapon, clock: &Clock) {
        self.of_mut(id).start_cooldown(
            Cooldown::Weapon(slot),
            clock.game_ms(),
            weapon.cooldown_ms.into(),
        );
    }

    pub(crate) fn pay_for_spell(&mut self, id: EntityId, name: &str, spell: &Spell, clock: &Clock) {
        // At most one cast of a spell for each tick, however short its cooldown.
        let cooldown_ms = ((spell.cooldown_seconds * 1000.0) as i64).max(1);
        let condition = self.of_mut(id);
        condition.start_cooldown(Cooldown::Spell(name.to_owned()), clock.game_ms(), cooldown_ms);
        condition.spend_mana(spell.mana);
    }

    pub(crate) fn regain_mana(&mut self, id: EntityId, amount: u32) {
        self.all.get_mut(id).into_iter().for_each(|condition| condition.regain_mana(amount));
    }

    pub(crate) fn lose_mana(&mut self, id: EntityId, amount: u32) {
        self.of_mut(id).spend_mana(amount);
    }

    pub(crate) fn buff(
        &mut self,
        id: EntityId,
        name: &str,
        spell: &Spell,
        clock: &Clock,
        bus: &mut Bus,
    ) {
        if !spell.buff.is_empty() {
            let until_ms = clock.game_ms_after(spell.buff_seconds);
            self.set_buff(id, name, spell.buff.clone(), Some(until_ms), bus);
        }
    }

    /// With no time, it ends the buff of that name.
    pub(crate) fn set_buff(
        &mut self,
        id: EntityId,
        name: &str,
        stats: Stats,
        until_ms: Option<i64>,
        bus: &mut Bus,
    ) {
        match until_ms {
            Some(until_ms) => {
                self.of_mut(id).add_buff(Buff { name: name.to_owned(), stats, until_ms })
            }
            None => self.of_mut(id).remove_buff(name),
        }
        bus.signal(Signal::StatsChanged(id));
    }

    /// Ends the buffs that last no longer than `game_ms`.
    pub(crate) fn expire_buffs(&mut self, id: EntityId, game_ms: i64, bus: &mut Bus) {
        if self.all.get_mut(id).is_some_and(|condition| condition.expire_buffs(game_ms)) {
            bus.signal(Signal::StatsChanged(id));
        }
    }

    fn of_mut(&mut self, id: EntityId) -> &mut Condition {
        if !self.all.contains(id) {
            self.all.insert(id, Condition::default());
        }
        &mut self.all[id]
    }
}
