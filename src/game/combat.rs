//! Blows, spells, death and respawning.

use rand::RngExt;
use zoneline_content::Spell;
use zoneline_model::{
    ContainerKind, EntityId, ErrorCode, Outcome, Refusal, TemplateId, Weapon, commerce, equipment,
    require,
};
use zoneline_proto::SDone;

use super::navigation::Route;
use super::operations::Order;
use super::stats::{Buff, Cooldown};
use super::{Action, Event, Game, Hit, Zone};

/// The share of its full durability that each worn item loses on death.
const DEATH_WEAR: f64 = 0.1;
const MAX_SPELL_TARGETS: usize = 64;
const NOT_READY: Refusal = Refusal::fixed(ErrorCode::Cooldown, "not ready yet");

impl Game {
    /// Whether `attacker` may fight `target`, wherever they stand.
    pub(super) fn require_enemy(
        &self,
        attacker: EntityId,
        target: EntityId,
    ) -> Result<(), Refusal> {
        self.sighted(attacker, target)?;
        require(
            self.conditions.get(target).is_some(),
            ErrorCode::CannotHarm,
            "that cannot be fought",
        )?;
        require(self.world.bodies[target].health > 0, ErrorCode::Dead, "the target is dead")?;
        let template = |id| self.npcs.get(id).map(|npc| &npc.template);
        let is_enemy = match (template(attacker), template(target)) {
            (None, None) => self.world.zone.pvp && !self.are_in_one_party(attacker, target),
            (None, Some(npc)) | (Some(npc), None) => npc.hostile,
            // Monsters fight guards, and leave unarmed townsfolk alone.
            (Some(one), Some(other)) => {
                one.hostile != other.hostile && (other.hostile || !other.weapons.is_empty())
            }
        };
        // Killing its summoner would remove the attacker in the middle of its own blow.
        let mut summoners = std::iter::successors(self.summoner_of(attacker), |&summoner| {
            self.summoner_of(summoner)
        });
        require(
            is_enemy && !summoners.any(|summoner| summoner == target),
            ErrorCode::CannotHarm,
            "that is not an enemy here",
        )
    }

    pub(super) fn are_in_one_party(&self, one: EntityId, other: EntityId) -> bool {
        let party = |id| self.players.get(id)?.party;
        party(one).is_some() && party(one) == party(other)
    }

    pub(super) fn longest_range(&self, id: EntityId) -> f32 {
        self.weapons(id).iter().map(|(_, weapon)| weapon.range).fold(0.0, f32::max)
    }

    /// One tick of an attack. Returns whether the target has fallen.
    pub(super) fn press_attack(
        &mut self,
        id: EntityId,
        route: &mut Route,
        target: EntityId,
    ) -> Result<bool, Refusal> {
        self.require_enemy(id, target)?;
        if !self.close_in(id, route, target, self.longest_range(id))? {
            return Ok(false);
        }
        match self.ready_weapons(id, target) {
            Err(refusal) if refusal == NOT_READY => return Ok(false),
            ready => ready?,
        };
        self.setup.clone().rules.allow(&Zone(self), id, &Action::Strike(target))?;
        self.strike(id, target)?;
        Ok(!self.is_alive(target))
    }

    pub(super) fn strike(&mut self, id: EntityId, target: EntityId) -> Result<(), Refusal> {
        self.require_enemy(id, target)?;
        for (slot, weapon) in self.ready_weapons(id, target)? {
            if !self.is_alive(target) || !self.has_ammunition(id, &weapon) {
                continue;
            }
            weapon.ammunition.map_or(Ok(()), |template| self.spend_ammunition(id, template))?;
            let clock_ms = self.clock_ms();
            self.conditions[id].start_cooldown(
                Cooldown::Weapon(slot),
                clock_ms,
                weapon.cooldown_ms.into(),
            );
            self.hit(
                id,
                target,
                self.stat(id, "attack").saturating_add(weapon.attack).max(0).cast_unsigned(),
            );
        }
        Ok(())
    }

    /// Checks range, line of sight, cooldown and ammunition, in that order.
    fn ready_weapons(&self, id: EntityId, target: EntityId) -> Result<Vec<(u32, Weapon)>, Refusal> {
        let mut weapons = self.weapons(id);
        self.require_clear_shot(id, target, self.longest_range(id))?;
        let distance = self.position(id).distance(self.position(target));
        // Any other transaction in flight may be taking the ammunition away.
        let is_bag_certain = self
            .players
            .get(id)
            .is_none_or(|player| player.job.is_none() || !player.shots.is_empty());
        weapons.retain(|(slot, weapon)| {
            distance <= weapon.range
                && (weapon.ammunition.is_none() || is_bag_certain)
                && self.conditions[id].is_ready(&Cooldown::Weapon(*slot), self.clock_ms())
        });
        if weapons.is_empty() {
            return Err(NOT_READY);
        }
        weapons.retain(|(_, weapon)| self.has_ammunition(id, weapon));
        require(!weapons.is_empty(), ErrorCode::NoAmmunition, "out of ammunition")?;
        Ok(weapons)
    }

    fn require_clear_shot(
        &self,
        id: EntityId,
        target: EntityId,
        range: f32,
    ) -> Result<(), Refusal> {
        require(
            self.position(id).distance(self.position(target)) <= range,
            ErrorCode::OutOfRange,
            "out of range",
        )?;
        require(
            self.world.can_reach(id, target, range),
            ErrorCode::NoLineOfSight,
            "a wall is in the way",
        )
    }

    fn has_ammunition(&self, id: EntityId, weapon: &Weapon) -> bool {
        let Some((template, player)) = weapon.ammunition.zip(self.players.get(id)) else {
            return true;
        };
        player.character.inventory.units(template)
            > player.shots.iter().filter(|&&shot| shot == template).count() as u64
    }

    /// The shot does not wait for its debit, but counts against the bag until that has landed.
    fn spend_ammunition(&mut self, player: EntityId, template: TemplateId) -> Result<(), Refusal> {
        let order = Order::new(move |draft| {
            commerce::use_up(draft, template, 1, None)
                .map(|()| Outcome { quantity_delta: -1, ..Outcome::default() })
        });
        self.run_errand(
            player,
            "ammunition",
            order.then(move |game, _| {
                game.players[player].shots.pop_front();
            }),
        )?;
        self.players[player].shots.push_back(template);
        Ok(())
    }

    pub(super) fn cast(
        &mut self,
        id: EntityId,
        name: &str,
        target: EntityId,
    ) -> Result<(), Refusal> {
        let spell = self
            .content
            .combat
            .spell
            .get(name)
            .filter(|spell| self.knows_spell(id, name, spell))
            .cloned();
        let spell = spell
            .ok_or(Refusal::fixed(ErrorCode::UnknownSpell, "the spell is not in the spell book"))?;
        // A spell of no range is centred on its caster, whoever it is aimed at.
        let target = if spell.range == 0.0 { id } else { target };
        if target != id || (spell.is_harmful() && spell.radius == 0.0) {
            self.require_affected(id, target, &spell)?;
            self.require_clear_shot(id, target, spell.range)?;
        }
        let (cooldown, clock_ms) = (Cooldown::Spell(name.to_owned()), self.clock_ms());
        if !self.conditions[id].is_ready(&cooldown, clock_ms) {
            return Err(NOT_READY);
        }
        require(self.mana(id) >= spell.mana, ErrorCode::NoMana, "not enough mana")?;
        // At most one cast of a spell for each tick, however short its cooldown.
        self.conditions[id].start_cooldown(
            cooldown,
            clock_ms,
            ((spell.cooldown_seconds * 1000.0) as i64).max(1),
        );
        self.conditions[id].mana_spent += spell.mana;
        self.mark_sheet(id);
        self.announce(Event::Cast { caster: id, spell: name.to_owned(), target });

        let around =
            if spell.radius > 0.0 { self.nearby(target, spell.radius) } else { Vec::new() };
        let in_the_open =
            around.into_iter().filter(|&other| self.world.can_reach(target, other, spell.radius));
        let affected = std::iter::once(target)
            .chain(in_the_open)
            .filter(|&other| self.require_affected(id, other, &spell).is_ok());
        for other in affected.take(MAX_SPELL_TARGETS).collect::<Vec<_>>() {
            self.affect(id, other, name, &spell);
        }
        spell.summon.iter().for_each(|summon| self.summon(id, summon));
        Ok(())
    }

    fn require_affected(
        &self,
        caster: EntityId,
        target: EntityId,
        spell: &Spell,
    ) -> Result<(), Refusal> {
        if spell.is_harmful() {
            return self.require_enemy(caster, target);
        }
        if caster != target {
            self.sighted(caster, target)?;
        }
        let is_hostile = |id| self.npcs.get(id).is_some_and(|npc| npc.template.hostile);
        let is_friend = self.is_alive(target)
            && self.conditions.get(target).is_some()
            && is_hostile(caster) == is_hostile(target);
        require(is_friend, ErrorCode::CannotHarm, "the spell is for living friends")
    }

    fn affect(
        &mut self,
        caster: EntityId,
        target: EntityId,
        name: &str,
        spell: &std::sync::Arc<Spell>,
    ) {
        // The caster's own summons may have fallen with an earlier target.
        if !self.is_alive(target) {
            return;
        }
        if !spell.buff.is_empty() {
            let until_ms = self.clock_ms() + (spell.buff_seconds * 1000.0) as i64;
            let buffs = &mut self.conditions[target].buffs;
            buffs.retain(|buff| buff.name != name);
            buffs.push(Buff { name: name.to_owned(), spell: spell.clone(), until_ms });
            self.refresh_stats(target);
        }
        self.heal(target, spell.heal);
        if spell.damage > 0 {
            self.hit(caster, target, spell.damage);
        }
    }

    pub(crate) fn is_alive(&self, id: EntityId) -> bool {
        self.world.bodies.get(id).is_some_and(|body| body.health > 0)
    }

    pub(super) fn heal(&mut self, id: EntityId, amount: u32) {
        if let Some(body) = self.world.bodies.get_mut(id).filter(|body| body.health > 0) {
            body.set_health(body.health.saturating_add(amount));
        }
    }

    fn hit(&mut self, attacker: EntityId, target: EntityId, power: u32) {
        let critical = self.rng.random_range(0..100) < self.stat(attacker, "critical");
        let hit =
            Hit { attacker, target, power, armour: self.unsigned_stat(target, "armour"), critical };
        let damage = self.setup.clone().rules.damage(&Zone(self), &hit);
        let body = &mut self.world.bodies[target];
        body.set_health(body.health.saturating_sub(damage));
        self.announce(Event::Hit { attacker, target, damage, critical });
        self.note_attacker(target, attacker);
        if self.is_alive(target) {
            return;
        }
        self.announce(Event::Died { entity: target, killer: attacker });
        if self.npcs.get(target).is_some() {
            self.npc_dies(target);
        } else {
            self.player_dies(target);
        }
    }

    fn player_dies(&mut self, player: EntityId) {
        self.stop(player);
        self.cancel_trades_of(player);
        self.conditions[player].buffs.clear();
        self.refresh_stats(player);
        if self
            .inventory(player)
            .container(ContainerKind::Equipment)
            .values()
            .any(|item| item.durability > 0)
        {
            // With the store overloaded, the wear is forgiven.
            let _ = self.run_errand(
                player,
                "death",
                Order::new(|draft| equipment::wear_out(draft, DEATH_WEAR)),
            );
        }
    }

    pub(super) fn respawn(&mut self, player: EntityId) -> Result<SDone, Refusal> {
        require(!self.is_alive(player), ErrorCode::WrongState, "only the dead respawn")?;
        let zone = self.world.zone.clone();
        let body = &mut self.world.bodies[player];
        body.teleport(zone.point_in(&zone.spawn, &mut self.rng), &zone);
        body.set_health(body.max_health);
        self.conditions[player].mana_spent = 0;
        self.mark_sheet(player);
        Ok(SDone {})
    }
}
