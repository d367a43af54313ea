//! Stats and growth: sums, levels, achievements, regeneration, and the sheet that shows them.

use std::collections::BTreeSet;
use std::sync::Arc;

use zoneline_content::{Feat, Spell, Stats};
use zoneline_model::{ContainerKind, EntityId, Item, Progress, Weapon};
use zoneline_proto::{EquipmentSlot, SCharacterSheet};

use super::{Event, Game};

/// What a fight leaves on a player or an NPC. It crosses zones, but is not saved.
#[derive(Clone, Default)]
pub(crate) struct Condition {
    pub(super) mana_spent: u32,
    pub(super) buffs: Vec<Buff>,
    /// When each is ready again.
    pub(super) cooldowns: Vec<(Cooldown, i64)>,
}

#[derive(Clone)]
pub(super) struct Buff {
    pub(super) name: String,
    pub(super) spell: Arc<Spell>,
    pub(super) until_ms: i64,
}

#[derive(Clone, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
pub(super) enum Cooldown {
    /// By its slot, so that swapping weapons does not reset it.
    Weapon(u32),
    Spell(String),
}

impl Condition {
    /// Moves the deadlines from one zone's clock to another's.
    pub(super) fn shifted(mut self, by_ms: i64) -> Self {
        self.buffs.iter_mut().for_each(|buff| buff.until_ms += by_ms);
        self.cooldowns.iter_mut().for_each(|(_, ready_ms)| *ready_ms += by_ms);
        self
    }

    pub(super) fn is_ready(&self, what: &Cooldown, clock_ms: i64) -> bool {
        self.cooldowns.iter().all(|(other, ready_ms)| other != what || *ready_ms <= clock_ms)
    }

    pub(super) fn start_cooldown(&mut self, what: Cooldown, clock_ms: i64, duration_ms: i64) {
        self.cooldowns.retain(|(_, ready_ms)| *ready_ms > clock_ms);
        self.cooldowns.push((what, clock_ms + duration_ms));
    }
}

impl Game {
    /// A weapon's `attack` is left out: it counts for that weapon's blows alone.
    pub(crate) fn stat(&self, id: EntityId, name: &str) -> i32 {
        let mut sum = 0i64;
        self.for_each_source(id, |stats, times, is_weapon| {
            let value = stats.get(name).filter(|_| !(is_weapon && name == "attack"));
            sum = sum.saturating_add(i64::from(value.copied().unwrap_or(0)) * i64::from(times));
        });
        if name == "health" && self.players.get(id).is_some() {
            sum += i64::from(self.content.characters.max_health);
        }
        sum.clamp(i32::MIN.into(), i32::MAX.into()) as i32
    }

    pub(super) fn unsigned_stat(&self, id: EntityId, name: &str) -> u32 {
        self.stat(id, name).max(0).cast_unsigned()
    }

    /// Visits each set of stats that counts, with how often, and whether it is a weapon's.
    fn for_each_source<'a>(&'a self, id: EntityId, mut visit: impl FnMut(&'a Stats, u32, bool)) {
        let combat = &self.content.combat;
        if let Some(npc) = self.npcs.get(id) {
            visit(&npc.template.stats, 1, false);
        } else if let Some(player) = self.players.get(id) {
            visit(&combat.base, 1, false);
            visit(&combat.levels.stats, self.level(id) - 1, false);
            for (slot, item) in self.working_equipment(id) {
                visit(&item.stats, 1, self.weapon_in(slot, item).is_some());
            }
            for (skill, &rank) in &player.character.progress.skills {
                combat.skill.get(skill).into_iter().for_each(|stats| visit(stats, rank, false));
            }
        }
        self.conditions
            .get(id)
            .into_iter()
            .flat_map(|condition| &condition.buffs)
            .for_each(|buff| visit(&buff.spell.buff, 1, false));
    }

    /// Each with the slot that its cooldown goes by. Bare hands stand in for none.
    pub(crate) fn weapons(&self, id: EntityId) -> Vec<(u32, Weapon)> {
        let mut weapons: Vec<_> = match self.npcs.get(id) {
            Some(npc) => (1..).zip(npc.template.weapons.iter().map(Weapon::from)).collect(),
            None => self
                .working_equipment(id)
                .filter_map(|(slot, item)| Some((slot, self.weapon_in(slot, item)?)))
                .collect(),
        };
        if weapons.is_empty() {
            weapons.push((EquipmentSlot::MainHand as u32, Weapon::default()));
        }
        weapons
    }

    fn working_equipment(&self, id: EntityId) -> impl Iterator<Item = (u32, &Item)> {
        let worn = self
            .players
            .get(id)
            .into_iter()
            .flat_map(|player| player.character.inventory.container(ContainerKind::Equipment));
        let works = |item: &Item| {
            item.durability > 0
                || self.content.catalog.get(item.template).is_some_and(|t| t.max_durability == 0)
        };
        worn.filter(move |(_, item)| works(item)).map(|(&slot, item)| (slot, item))
    }

    /// A weapon is an item in a hand that has an `attack`.
    fn weapon_in(&self, slot: u32, item: &Item) -> Option<Weapon> {
        let is_in_hand = [EquipmentSlot::MainHand, EquipmentSlot::OffHand]
            .map(|hand| hand as u32)
            .contains(&slot);
        let attack = *item.stats.get("attack").filter(|_| is_in_hand)?;
        Some(Weapon { attack, ..self.content.catalog.get(item.template)?.weapon })
    }

    pub(crate) fn level(&self, player: EntityId) -> u32 {
        self.content.combat.levels.level(self.progress(player).experience)
    }

    pub(crate) fn progress(&self, player: EntityId) -> &Progress {
        &self.players[player].character.progress
    }

    pub(super) fn mana(&self, id: EntityId) -> u32 {
        self.unsigned_stat(id, "mana").saturating_sub(self.conditions[id].mana_spent)
    }

    pub(super) fn knows_spell(&self, id: EntityId, name: &str, spell: &Spell) -> bool {
        match self.npcs.get(id) {
            Some(npc) => npc.template.spells.iter().any(|entry| entry.spell.get_ref() == name),
            None => {
                spell.level.is_some_and(|level| level <= self.level(id))
                    || self.progress(id).spells.contains(name)
            }
        }
    }

    /// Brings the body in line with the stats, after one of their sources has changed.
    pub(super) fn refresh_stats(&mut self, id: EntityId) {
        let base_speed =
            self.npcs.get(id).map_or(self.content.characters.speed, |npc| npc.template.speed);
        let speed = base_speed * (1.0 + self.stat(id, "speed") as f32 / 100.0).clamp(0.0, 10.0);
        let max_health = self.unsigned_stat(id, "health").max(1);
        self.world.bodies[id].set_limits(speed, max_health);
        self.mark_sheet(id);
    }

    pub(super) fn mark_sheet(&mut self, id: EntityId) {
        if self.players.get(id).is_some() {
            self.stale_sheets.insert(id);
        }
    }

    /// Changes a player's progress, and follows up on a new level.
    pub(super) fn grow(&mut self, player: EntityId, change: impl FnOnce(&mut Progress)) {
        let before = self.level(player);
        change(&mut self.players[player].character.progress);
        self.refresh_stats(player);
        (before + 1..=self.level(player))
            .for_each(|level| self.announce(Event::LevelReached { player, level }));
    }

    pub(super) fn count_deed(&mut self, player: EntityId, event: &Event) {
        let (deed, victim) = match event {
            Event::Killed { npc, .. } => (Feat::Kill, Some(npc)),
            Event::Gathered { .. } => (Feat::Gather, None),
            Event::Crafted { .. } => (Feat::Craft, None),
            Event::Traded { .. } => (Feat::Trade, None),
            Event::QuestFinished { .. } => (Feat::Quest, None),
            Event::LevelReached { .. } => (Feat::Level, None),
            _ => return,
        };
        for (name, achievement) in &self.content.clone().combat.achievement {
            let (level, progress) =
                (self.level(player), &mut self.players[player].character.progress);
            let counts = achievement.on == deed
                && achievement.npc.as_ref().is_none_or(|npc| Some(npc.get_ref()) == victim);
            if !counts || progress.achievements.contains(name) {
                continue;
            }
            let count = progress.deeds.entry(name.clone()).or_default();
            *count = if deed == Feat::Level { level } else { count.saturating_add(1) };
            if *count >= achievement.count {
                progress.deeds.remove(name);
                progress.achievements.insert(name.clone());
                self.mark_sheet(player);
                self.announce(Event::Achieved { player, achievement: name.clone() });
            }
        }
    }

    pub(super) fn expire_buffs(&mut self, id: EntityId) {
        let (clock_ms, buffs) = (self.clock_ms(), &mut self.conditions[id].buffs);
        if buffs.extract_if(.., |buff| buff.until_ms <= clock_ms).count() > 0 {
            self.refresh_stats(id);
        }
    }

    /// Called once a second.
    pub(super) fn regenerate(&mut self, id: EntityId) {
        let body = &self.world.bodies[id];
        if body.health < body.max_health {
            self.heal(id, self.unsigned_stat(id, "health_regen"));
        }
        let spent = self.conditions[id].mana_spent;
        let regained = if spent > 0 { self.unsigned_stat(id, "mana_regen").min(spent) } else { 0 };
        if regained > 0 {
            self.conditions[id].mana_spent -= regained;
            self.mark_sheet(id);
        }
    }

    pub(crate) fn sheet(&self, player: EntityId) -> SCharacterSheet {
        let (combat, progress) = (&self.content.combat, self.progress(player));
        let mut names = BTreeSet::from(["health"]);
        self.for_each_source(player, |stats, _, _| names.extend(stats.keys().map(String::as_str)));
        let known =
            combat.spell.iter().filter(|(name, spell)| self.knows_spell(player, name, spell));
        let spells = known.map(|(name, spell)| zoneline_proto::Spell {
            name: name.clone(),
            mana: spell.mana,
            range: spell.range,
            cooldown_seconds: spell.cooldown_seconds as f32,
            harmful: spell.is_harmful(),
        });
        SCharacterSheet {
            level: self.level(player),
            experience: progress.experience,
            next_level_experience: combat.levels.next_threshold(progress.experience).unwrap_or(0),
            mana: self.mana(player),
            stats: names
                .into_iter()
                .map(|name| (name.to_owned(), self.stat(player, name)))
                .collect(),
            speed: self.world.bodies[player].speed,
            spells: spells.collect(),
            skills: progress.skills.clone(),
            buffs: self.conditions[player].buffs.iter().map(|buff| buff.name.clone()).collect(),
            achievements: progress.achievements.iter().cloned().collect(),
            finished_quests: progress.finished.iter().cloned().collect(),
        }
    }
}
